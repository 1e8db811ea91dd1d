/* Where one figure of a mapping comes from: `SELECTOR`, `SELECTOR / 1000`, `LABEL of SELECTOR`, or a number. */
#pragma once

#include "core/metrics/selector.h"

typedef struct {
    JtSelector *selector; /* it has a name. NULL for a number */
    char *label;          /* whose text is wanted in place of the value; or NULL */
    double factor;        /* of the sum of the selected series; or the number */
} JtTerm;

JtTerm *jt_term_parse(const char *text, GError **error);
void jt_term_free(JtTerm *term);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtTerm, jt_term_free)

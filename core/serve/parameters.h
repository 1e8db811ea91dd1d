/* The query of GET /v1/snapshot. */
#pragma once

#include "core/model/json.h"

typedef struct {
    GPtrArray *targets, *panes; /* of char *; they end with NULL */
    JtSelection selection;      /* with no schemas yet */
    bool lenient;               /* unknown panes, and unknown parameters after this one, are passed over */
    bool attach;
} JtParameters;

/* `query` is name, value, name, value... The parameters borrow from it, and must be cleared also after a failure. */
bool jt_parameters_read(JtParameters *parameters, const GPtrArray *query, GError **error);
void jt_parameters_clear(JtParameters *parameters);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JtParameters, jt_parameters_clear)

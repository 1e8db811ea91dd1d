/* What the ceilings plugin offers to its own files, to other plugins and to the `ceiling` command. */
#pragma once

#include "core/collect/sample.h"
#include "core/runtime/hotspot/limits/directives.h"

#define JT_OWNER_JITTOP "jittop"
/* The state of a limit for C2 where Graal is the top tier. */
#define JT_INEFFECTIVE "ineffective"
#define JT_GRAAL_IGNORES "Graal is this JVM's top-tier compiler, and it ignores ceilings"

/* The JVM's directives, a moment old at most. */
JtDirectives *jt_ceilings_read(JtSample *sample, GError **error);

/* The same from a given reply to `Compiler.directives_print`. */
JtDirectives *jt_ceilings_parse(JtSample *sample, const char *reply, GError **error);

/* A "ceiling.set" request; `value` is ignored for JT_EXCLUDE, and `compiler` may be NULL. */
json_t *jt_ceiling_set_request(const char *pattern, JtKind kind, double value, const char *compiler);

/* Fails if one of jittop's rows of a ceilings pane would do nothing at the next launch either. */
bool jt_ceilings_check_exportable(const JtTable *pane, GError **error);

/* The launch flags, of char *, that repeat jittop's rows of a ceilings pane. Where a flag cannot say exactly what
 * the ceiling does, a note says how it differs. */
GPtrArray *jt_ceilings_export(const JtTable *pane, JtOutcome *outcome);

/* The same ceilings as the text of a directives file, which says exactly what they do. */
char *jt_ceilings_export_directives(const JtTable *pane, bool *needs_arming, GError **error);

extern const JtAction jt_ceiling_actions[];
extern const JtControl jt_ceiling_control;

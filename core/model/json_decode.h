/* Snapshots from the JSON of docs/json.md, whoever wrote it. Unknown panes, columns and fields are passed over, and a
 * value of the wrong type is unknown. */
#pragma once

#include "core/model/json.h"

/* The JtSnapshots of a document, with those panes of `schemas` that it has. */
GPtrArray *jt_json_decode(const json_t *document, const GPtrArray *schemas, GError **error);
/* `schemas` may be NULL. */
JtSnapshot *jt_json_decode_snapshot(const json_t *object, gint64 time, const GPtrArray *schemas, GError **error);
JtTable *jt_json_decode_table(const json_t *object, const JtSchema *schema);
JtAlert *jt_json_decode_alert(const json_t *object);
/* Borrows its text from the object. */
JtIdentity jt_json_decode_identity(const json_t *object);

/* Snapshots from the JSON of docs/json.md, whoever wrote it. Unknown panes, columns and fields are passed over, and a
 * value of the wrong type is unknown. */
#pragma once

#include "core/model/json.h"

/* `schemas` may be NULL. */
JtSnapshot *jt_json_decode_snapshot(const json_t *object, gint64 time, const GPtrArray *schemas, GError **error);
JtTable *jt_json_decode_table(const json_t *object, const JtSchema *schema);
/* All of a table but its rows. */
void jt_json_decode_table_state(JtTable *table, const json_t *object);
/* Appends the row. Its place among the rows stands in for a missing key. */
void jt_json_decode_row(JtTable *table, const json_t *object, size_t index);
/* 0 if it is missing. */
gint64 jt_json_decode_time(const json_t *object, const char *key);
JtAlert *jt_json_decode_alert(const json_t *object);
/* Borrows its text from the object. */
JtIdentity jt_json_decode_identity(const json_t *object);

/* Snapshots from the text of a document, of which only a row at a time becomes a tree. */
#pragma once

#include "core/model/json_cursor.h"

/* Starts zeroed. */
typedef struct {
    json_t *head; /* its members, with null for an object or an array */
    bool has_targets;
    size_t target_count;
    GPtrArray *snapshots;
    GError *bad_target; /* the first */
} JtJsonDocument;

/* Keeps those panes of `schemas` that it has. False only if the text is no JSON. */
bool jt_json_document_read(JtJsonDocument *document, JtJsonCursor *cursor, const GPtrArray *schemas);
/* Its JtSnapshots, or why it is no snapshot. */
GPtrArray *jt_json_document_snapshots(const JtJsonDocument *document, GError **error);
void jt_json_document_clear(JtJsonDocument *document);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JtJsonDocument, jt_json_document_clear)

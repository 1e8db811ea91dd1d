/* Snapshots as JSON, in the shape that docs/json.md fixes. */
#pragma once

#include "core/model/query.h"
#include "core/model/snapshot.h"

#include <jansson.h>

#define JT_JSON_SCHEMA 1

/* What to print of a snapshot. */
typedef struct {
    const GPtrArray *schemas; /* the panes, of JtSchema */
    JtQuery query;
    guint detail; /* how many rows of each pane, from the first, have their child tables */
} JtSelection;

#define JT_EVERY_ROW G_MAXUINT

json_t *jt_json_document(const GPtrArray *snapshots, gint64 time, const JtSelection *selection);

/* The same as one line, which is built a target at a time, since a tree of thousands is ten times the size. */
GString *jt_json_document_begin(gint64 time);
/* Takes over the target. */
void jt_json_document_add(GString *document, json_t *target);
/* Takes over the document. The line ends with a newline. */
char *jt_json_document_end(GString *document);

/* Without a selection it has no pane. */
json_t *jt_json_snapshot(const JtSnapshot *snapshot, const JtSelection *selection);
json_t *jt_json_table(const JtTable *table, const JtQuery *query, guint detail);
json_t *jt_json_alert(const JtAlert *alert);
json_t *jt_json_identity(const JtIdentity *identity);

/* Any JSON text. Numbers that no integer holds are read too. */
json_t *jt_json_parse(const char *text, size_t length, GError **error);
/* One line of ASCII, so that no byte from a target reaches a terminal as it is. */
char *jt_json_line(const json_t *value);

/* A string from any bytes, or null. */
json_t *jt_json_text(const char *text);
/* An integer where the number is whole, and null for NAN. */
json_t *jt_json_number(double number);

/* A member of an object, or NULL / NAN where it is missing or of another type. */
const char *jt_json_get_text(const json_t *object, const char *key);
double jt_json_get_number(const json_t *object, const char *key);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

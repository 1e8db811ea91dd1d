/* Figures kept by name, in bounded memory, and the table that shows them. */
#pragma once

#include "core/model/table.h"

/* A longer key is cut. */
#define JT_TALLY_KEY 1024

/* Every entry begins with this. */
typedef struct {
    guint64 hash;
    guint64 touched;
    char *key;
    JtRow *row; /* NULL if it has none */
    bool described;
    bool is_active;
} JtEntry;

typedef struct {
    const JtSchema *schema;
    size_t size;
    guint limit; /* at this many entries, the quarter of least worth is dropped, the oldest first */
    double (*worth)(const void *entry);
    void (*clear)(void *entry); /* optional */
    /* Whether an entry that has not been touched needs a new row all the same. Optional. */
    bool (*is_outdated)(const void *entry, const void *context);
    /* NULL for an entry that deserves no row. */
    JtRow *(*describe)(void *entry, const void *context);
} JtTallyKind;

/* Starts zeroed. */
typedef struct {
    const JtTallyKind *kind;
    GHashTable *index;
    GPtrArray *entries;
    GPtrArray *active; /* those of them that have a row or may need one, so that a table need not go through all */
    guint64 touches;
    bool dropped;
    JtTable *table; /* the latest */
} JtTally;

/* The entry of a key, for the caller to change. A new one is zeroed. */
void *jt_tally_touch(JtTally *tally, const JtTallyKind *kind, const char *key, size_t length);
void *jt_tally_find(const JtTally *tally, const char *key, size_t length);
/* The same table as the last time, if nothing has changed. `reason` is used if it has no rows. */
JtTable *jt_tally_table(JtTally *tally, const JtTallyKind *kind, const void *context, const char *partial,
                        const char *reason);
void jt_tally_clear(JtTally *tally);

#define JT_TOP_SLOTS 8

/* The commonest of many texts. With all slots taken, a new text replaces the rarest, so counts are lower bounds. */
typedef struct {
    struct {
        char *text;
        double count;
    } slots[JT_TOP_SLOTS];
} JtTop;

/* These take a NULL top as an empty one. */
void jt_top_add(JtTop **top, const char *text, double count);
const char *jt_top_first(const JtTop *top);
enum { JT_TOP_COUNT, JT_TOP_TEXT };

/* Adds a child table, whose schema has those two columns. */
void jt_top_describe(const JtTop *top, const JtSchema *schema, JtRow *row);
void jt_top_free(JtTop *top);

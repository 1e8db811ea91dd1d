/* Where the constants of one type are in a chunk, by their keys. They are hashed only once one is looked for. */
#pragma once

#include <glib.h>

typedef struct {
    guint64 key;
    const guint8 *at;
    guint32 room; /* from there to the end of its checkpoint */
    guint32 mark; /* the caller's own */
} JtJfrConstant;

/* A GHashTable's calls to hash and compare would take a fifth of the time of reading a recording. */
typedef struct {
    guint64 type;
    JtJfrConstant *all;
    size_t count, capacity;
    size_t hashed;  /* how many of them the slots know */
    guint32 *slots; /* one more than an index of `all`, or 0 */
    guint bits;     /* of a slot's number */
} JtJfrConstants;

JtJfrConstants *jt_jfr_constants_new(guint64 type);
void jt_jfr_constants_free(JtJfrConstants *constants);
/* Keeps its memory for the next chunk. */
void jt_jfr_constants_empty(JtJfrConstants *constants);
/* The latest with this key, or NULL. It lasts until the next one is added. */
JtJfrConstant *jt_jfr_constants_find(JtJfrConstants *constants, guint64 key);

static inline void jt_jfr_constants_add(JtJfrConstants *constants, JtJfrConstant constant)
{
    if (constants->count == constants->capacity) {
        constants->capacity = 2 * constants->capacity + 1;
        constants->all = g_renew(JtJfrConstant, constants->all, constants->capacity);
    }
    constants->all[constants->count++] = constant;
}

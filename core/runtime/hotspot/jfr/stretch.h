/* Which types of event a stretch of a chunk holds, so that one with none that is wanted is not read again. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Type ids below this are told apart. HotSpot's own events are far below it. */
#define JT_JFR_BOUND_TYPES 1024

/* Starts zeroed. All ids from JT_JFR_BOUND_TYPES on count as one. */
typedef struct {
    guint64 bits[JT_JFR_BOUND_TYPES / 64 + 1];
} JtJfrTypeSet;

typedef struct {
    guint64 end; /* of its last record */
    JtJfrTypeSet types;
} JtJfrStretch;

static inline void jt_jfr_type_set_add(JtJfrTypeSet *set, guint64 type)
{
    guint64 place = MIN(type, JT_JFR_BOUND_TYPES);
    set->bits[place / 64] |= 1ULL << place % 64;
}

static inline bool jt_jfr_type_sets_meet(const JtJfrTypeSet *left, const JtJfrTypeSet *right)
{
    for (size_t i = 0; i < G_N_ELEMENTS(left->bits); i++)
        if (left->bits[i] & right->bits[i])
            return true;
    return false;
}

#include "core/runtime/hotspot/jfr/constants.h"

#include "core/model/text.h"

JtJfrConstants *jt_jfr_constants_new(guint64 type)
{
    JtJfrConstants *constants = g_new0(JtJfrConstants, 1);
    constants->type = type;
    return constants;
}

void jt_jfr_constants_free(JtJfrConstants *constants)
{
    g_free(constants->all);
    g_free(constants->slots);
    g_free(constants);
}

void jt_jfr_constants_empty(JtJfrConstants *constants)
{
    constants->count = 0;
    constants->hashed = 0;
    constants->bits = 0;
}

/* The key's own, or the free one where it belongs. */
static inline guint32 *find_slot(const JtJfrConstants *constants, guint64 key)
{
    static const char seed; /* its address is random, so no file can choose keys that collide */
    size_t last = ((size_t)1 << constants->bits) - 1;
    size_t place = jt_hash_mix(jt_hash_mix((guintptr)&seed, key), 0) >> (64 - constants->bits);
    while (constants->slots[place] && constants->all[constants->slots[place] - 1].key != key)
        place = (place + 1) & last;
    return &constants->slots[place];
}

/* Less than half of the slots is taken. */
static void hash_the_rest(JtJfrConstants *constants)
{
    if (constants->bits <= g_bit_storage(constants->count)) {
        constants->bits = g_bit_storage(constants->count) + 1;
        constants->hashed = 0;
        g_free(constants->slots);
        constants->slots = g_new0(guint32, (size_t)1 << constants->bits);
    }
    for (size_t i = constants->hashed; i < constants->count; i++)
        *find_slot(constants, constants->all[i].key) = (guint32)i + 1;
    constants->hashed = constants->count;
}

JtJfrConstant *jt_jfr_constants_find(JtJfrConstants *constants, guint64 key)
{
    if (constants->count == 0)
        return NULL;
    if (constants->hashed < constants->count)
        hash_the_rest(constants);
    guint32 slot = *find_slot(constants, key);
    return slot ? &constants->all[slot - 1] : NULL;
}

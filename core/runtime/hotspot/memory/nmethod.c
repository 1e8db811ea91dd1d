#include "core/runtime/hotspot/memory/nmethod.h"

#define HIGHEST_TIER 4
#define NAME "nmethod"

enum { IN_USE = 0 }; /* below it, the code is not yet installed */

static bool is_nmethod(const JtLayout *layout, JtPeeker *peeker, JtAddress blob)
{
    char name[sizeof NAME];
    return jt_peek_text(peeker, jt_peek_field(peeker, blob, layout->nmethod.name), name, sizeof name) &&
           g_str_equal(name, NAME);
}

static JtBlockKind read_block(const JtVm *vm, JtPeeker *peeker, JtAddressRange block, guint segment_shift,
                              JtNmethodHeader *header)
{
    const JtLayout *layout = &vm->layout;
    guint64 size = block.end - block.start;
    if (jt_peek_field(peeker, block.start, layout->block.length) << segment_shift != size)
        return JT_BLOCK_UNSETTLED;
    if (!jt_peek_field(peeker, block.start, layout->block.used))
        return JT_BLOCK_FREE;
    JtAddress blob = block.start + layout->block.size;
    if (!is_nmethod(layout, peeker, blob))
        return JT_BLOCK_OTHER;

    gint8 state = (gint8)jt_peek_field(peeker, blob, layout->nmethod.state);
    guint64 code_start = jt_peek_field(peeker, blob, layout->nmethod.code_start);
    guint64 code_end = jt_peek_field(peeker, blob, layout->nmethod.code_end);
    *header = (JtNmethodHeader){
        .id = (guint32)jt_peek_field(peeker, blob, layout->nmethod.id),
        .code_size = (guint32)(code_end - code_start),
        .osr_bci = (gint32)jt_peek_field(peeker, blob, layout->nmethod.osr_bci),
        .tier = (guint8)jt_peek_field(peeker, blob, layout->nmethod.tier),
        .in_use = state == IN_USE,
        .method = jt_peek_field(peeker, blob, layout->nmethod.method),
    };
    bool fits = jt_peek_field(peeker, blob, layout->nmethod.size) <= size && header->code_size <= size;
    if (state < IN_USE || !fits || header->tier > HIGHEST_TIER || header->id > G_MAXINT32)
        return JT_BLOCK_UNSETTLED;
    return header->method && header->tier > 0 ? JT_BLOCK_NMETHOD : JT_BLOCK_OTHER;
}

JtBlockKind jt_block_read(const JtVm *vm, JtPeeker *peeker, JtAddressRange block, guint segment_shift,
                          JtNmethodHeader *header)
{
    JtBlockKind kind = read_block(vm, peeker, block, segment_shift, header);
    /* The zeros that follow the deadline would pass for free space or a stub. */
    return jt_peeker_has_expired(peeker) ? JT_BLOCK_UNSETTLED : kind;
}

#include "core/store/chain.h"

#include "core/model/allocation.h"

#include <string.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

/* How far back a frame can refer, as powers of two. Each side holds that much in memory. */
#define SMALLEST_WINDOW 20
#define LARGEST_WINDOW 24
/* jittop writes no chain near this, before compression. */
#define LARGEST_CHAIN ((size_t)6 * JT_LARGEST_FRAME)

/* Little-endian. zstd's own checksum comes only at a stream's end, which a chain never reaches. */
typedef struct {
    guint32 checksum; /* of all that follows it */
    guint32 size;     /* of the frame */
} Head;

static const struct {
    int level;
    int largest_window;
} packings[] = {
    [JT_PACK_SMALL] = {.level = 9, .largest_window = LARGEST_WINDOW},
    [JT_PACK_IN_LITTLE_MEMORY] = {.level = 3, .largest_window = 21},
};

struct JtPacker {
    ZSTD_CCtx *stream;
    JtPacking packing;
};

struct JtUnpacker {
    ZSTD_DCtx *stream;
    size_t unpacked; /* of this chain; 0 if there is none to go on with */
};

static guint32 checksum_of(const guchar *packed, size_t length)
{
    return GUINT32_TO_LE((guint32)crc32_z(0, packed + sizeof(guint32), length - sizeof(guint32)));
}

/* Returns zstd's result, unless that is a lack of memory, which must not pass for damage. */
static size_t check_memory(size_t result)
{
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        jt_out_of_memory();
    return result;
}

JtPacker *jt_packer_new(JtPacking packing)
{
    JtPacker *packer = g_new(JtPacker, 1);
    *packer = (JtPacker){.stream = jt_allocated(ZSTD_createCCtx()), .packing = packing};
    return packer;
}

void jt_packer_free(JtPacker *packer)
{
    ZSTD_freeCCtx(packer->stream);
    g_free(packer);
}

/* The window holds the first frame, which has every name, and as much again. */
static void begin_chain(JtPacker *packer, size_t size)
{
    int window = CLAMP((int)g_bit_storage(size) + 1, SMALLEST_WINDOW, packings[packer->packing].largest_window);
    ZSTD_CCtx_reset(packer->stream, ZSTD_reset_session_only);
    ZSTD_CCtx_setParameter(packer->stream, ZSTD_c_compressionLevel, packings[packer->packing].level);
    ZSTD_CCtx_setParameter(packer->stream, ZSTD_c_windowLog, window);
    ZSTD_CCtx_setParameter(packer->stream, ZSTD_c_hashLog, window - 3);
}

GBytes *jt_packer_pack(JtPacker *packer, const GString *frame, JtChainPlace place)
{
    if (frame->len > JT_LARGEST_FRAME)
        return NULL;
    if (place == JT_CHAIN_STARTS)
        begin_chain(packer, frame->len);
    size_t room = sizeof(Head) + ZSTD_compressBound(frame->len);
    g_autofree guchar *packed = g_malloc(room);
    ZSTD_outBuffer out = {.dst = packed, .size = room, .pos = sizeof(Head)};
    ZSTD_inBuffer in = {.src = frame->str, .size = frame->len};
    if (check_memory(ZSTD_compressStream2(packer->stream, &out, &in, ZSTD_e_flush)) != 0)
        return NULL;
    Head *head = (void *)packed;
    head->size = GUINT32_TO_LE((guint32)frame->len);
    head->checksum = checksum_of(packed, out.pos);
    return g_bytes_new_take(g_steal_pointer(&packed), out.pos);
}

JtUnpacker *jt_unpacker_new(void)
{
    JtUnpacker *unpacker = g_new0(JtUnpacker, 1);
    unpacker->stream = jt_allocated(ZSTD_createDCtx());
    ZSTD_DCtx_setParameter(unpacker->stream, ZSTD_d_windowLogMax, LARGEST_WINDOW);
    return unpacker;
}

void jt_unpacker_free(JtUnpacker *unpacker)
{
    ZSTD_freeDCtx(unpacker->stream);
    g_free(unpacker);
}

GBytes *jt_unpacker_unpack(JtUnpacker *unpacker, const void *packed, size_t length, JtChainPlace place)
{
    bool first = place == JT_CHAIN_STARTS;
    size_t before = first ? 0 : unpacker->unpacked;
    unpacker->unpacked = 0;
    Head head;
    if (length < sizeof head || (!first && before == 0))
        return NULL;
    memcpy(&head, packed, sizeof head);
    size_t size = GUINT32_FROM_LE(head.size);
    if (head.checksum != checksum_of(packed, length) || size > JT_LARGEST_FRAME || before + size > LARGEST_CHAIN)
        return NULL;
    if (first)
        ZSTD_DCtx_reset(unpacker->stream, ZSTD_reset_session_only);
    /* A byte to spare shows a frame that is longer than it says. */
    g_autofree char *frame = g_malloc(size + 1);
    ZSTD_outBuffer out = {.dst = frame, .size = size + 1};
    ZSTD_inBuffer in = {.src = packed, .size = length, .pos = sizeof head};
    size_t result = check_memory(ZSTD_decompressStream(unpacker->stream, &out, &in));
    if (ZSTD_isError(result) || out.pos != size || in.pos != length)
        return NULL;
    unpacker->unpacked = before + size;
    return g_bytes_new_take(g_steal_pointer(&frame), size);
}

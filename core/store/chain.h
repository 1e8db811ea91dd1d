/* Compresses a chain's frames as one stream, so that a name costs little once any earlier frame has held it.
 * docs/recording-format.md has the layout. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define JT_LARGEST_FRAME (256 << 20)

/* A chain starts with a frame that stands alone. Each later one cannot be read without those before it. */
typedef enum { JT_CHAIN_CONTINUES, JT_CHAIN_STARTS } JtChainPlace;

typedef enum { JT_PACK_SMALL, JT_PACK_IN_LITTLE_MEMORY } JtPacking;

typedef struct JtPacker JtPacker;

JtPacker *jt_packer_new(JtPacking packing);
void jt_packer_free(JtPacker *packer);
/* NULL if the frame is too large. */
GBytes *jt_packer_pack(JtPacker *packer, const GString *frame, JtChainPlace place);

typedef struct JtUnpacker JtUnpacker;

JtUnpacker *jt_unpacker_new(void);
void jt_unpacker_free(JtUnpacker *unpacker);
/* Takes a chain's frames in order. NULL if this one is damaged. */
GBytes *jt_unpacker_unpack(JtUnpacker *unpacker, const void *packed, size_t length, JtChainPlace place);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtPacker, jt_packer_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtUnpacker, jt_unpacker_free)

/* Compresses a chain's frames as one stream, so that a name costs little once any earlier frame has held it.
 * docs/recording-format.md has the layout. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define JT_LARGEST_FRAME (256 << 20)

typedef struct JtPacker JtPacker;

/* A thrifty one makes larger chains, with less memory. */
JtPacker *jt_packer_new(bool thrifty);
void jt_packer_free(JtPacker *packer);
/* `first` begins a new chain. Later frames of the chain cannot be read without this one. NULL if it is too large. */
GBytes *jt_packer_pack(JtPacker *packer, const GString *frame, bool first);

typedef struct JtUnpacker JtUnpacker;

JtUnpacker *jt_unpacker_new(void);
void jt_unpacker_free(JtUnpacker *unpacker);
/* Takes a chain's frames in order. NULL if this one is damaged. */
GBytes *jt_unpacker_unpack(JtUnpacker *unpacker, const void *packed, size_t length, bool first);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtPacker, jt_packer_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtUnpacker, jt_unpacker_free)

/* A sample as bytes: all of it, or how it differs from the one before. docs/recording-format.md has the layout. */
#pragma once

#include "core/model/snapshot.h"
#include "core/store/chain.h"
#include "core/store/weight.h"

/* Remembers what the frames of a chain have held. */
typedef struct JtFrameWriter JtFrameWriter;

JtFrameWriter *jt_frame_writer_new(void);
void jt_frame_writer_free(JtFrameWriter *writer);
/* `snapshots` is a list of JtSnapshot. NULL if they are too heavy, alone or for this chain. After a frame that is not
 * kept, a chain must start. */
GString *jt_frame_writer_encode(JtFrameWriter *writer, const GPtrArray *snapshots, JtChainPlace place);

/* Follows frames, from one that stands alone. */
typedef struct JtFrameReader JtFrameReader;

/* `version` is that of the recording's format. */
JtFrameReader *jt_frame_reader_new(gint64 version);
void jt_frame_reader_free(JtFrameReader *reader);
/* Declares the next column of a pane, or of "PANE/CHILD", as the recording has it. */
void jt_frame_reader_declare(JtFrameReader *reader, const char *table, const char *column, bool is_text);
/* Follows only the panes of `schemas`, and keeps the frame while it needs it. False if that is damaged. */
bool jt_frame_reader_apply(JtFrameReader *reader, GBytes *frame, JtChainPlace place, const GPtrArray *schemas);
/* The JtSnapshots as of the latest frame, with those of the panes that they have. NULL if they are damaged. */
GPtrArray *jt_frame_reader_snapshots(const JtFrameReader *reader, gint64 time, const GPtrArray *schemas);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtFrameWriter, jt_frame_writer_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtFrameReader, jt_frame_reader_free)

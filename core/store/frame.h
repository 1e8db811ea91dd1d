/* A sample as bytes: all of it, or how it differs from the one before. docs/recording-format.md has the layout. */
#pragma once

#include "core/model/snapshot.h"
#include "core/store/chain.h"

typedef enum { JT_PANE_SAME, JT_PANE_WHOLE, JT_PANE_CHANGES } JtPaneForm;
enum { JT_CELL_UNKNOWN, JT_CELL_DOUBLE, JT_CELL_INTEGER };

/* Both are lists of JtSnapshot. Without `before`, the frame stands alone. */
GString *jt_frame_encode(const GPtrArray *snapshots, const GPtrArray *before);

/* Follows frames, from one that stands alone. Rows stay bytes until they are asked for. */
typedef struct JtFrameReader JtFrameReader;

JtFrameReader *jt_frame_reader_new(void);
void jt_frame_reader_free(JtFrameReader *reader);
/* Declares the next column of a pane, or of "PANE/CHILD", as the recording has it. */
void jt_frame_reader_declare(JtFrameReader *reader, const char *table, const char *column, bool is_text);
/* Follows only the panes of `schemas`, and keeps the frame while it needs it. False if that is damaged. */
bool jt_frame_reader_apply(JtFrameReader *reader, GBytes *frame, JtChainPlace place, const GPtrArray *schemas);
/* The JtSnapshots as of the latest frame, with those of the panes that they have. NULL if they are damaged. */
GPtrArray *jt_frame_reader_snapshots(const JtFrameReader *reader, gint64 time, const GPtrArray *schemas);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtFrameReader, jt_frame_reader_free)

/* Writes samples to a recording, within a size. docs/recording-format.md has the format. */
#pragma once

#include "core/collect/plugin.h"

#define JT_SMALLEST_RECORDING (256 << 10)

typedef struct JtRecording JtRecording;

/* The file appears with the first sample. Without a path, the recording stays in memory. */
JtRecording *jt_recording_new(const char *path, double max_size, const JtPlugin *const *plugins, GError **error);
void jt_recording_free(JtRecording *recording);
/* One sample: a JtSnapshot for each target. It is in the file on return. If a reader held the file too long, that is
 * JT_ERROR_TIMEOUT, and later samples can still be added. A time that is not after the last one is moved there. */
bool jt_recording_add(JtRecording *recording, const GPtrArray *snapshots, gint64 time, GError **error);
/* Copies one that is in memory to a new file. */
bool jt_recording_save(JtRecording *recording, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtRecording, jt_recording_free)

/* Writes samples to a recording, within a size. docs/recording-format.md has the format. */
#pragma once

#include "core/poll/plugin.h"

#define JT_SMALLEST_RECORDING (256 << 10)

typedef struct JtRecording JtRecording;

/* The file appears with the first sample. Without a path, the recording stays in memory. */
JtRecording *jt_recording_new(const char *path, double max_size, const JtPlugin *const *plugins, GError **error);
void jt_recording_free(JtRecording *recording);
/* One sample: a JtSnapshot for each target. It is in the file on return, unless a reader held the file too long. */
bool jt_recording_add(JtRecording *recording, const GPtrArray *snapshots, GError **error);
/* Copies one that is in memory to a new file. */
bool jt_recording_save(JtRecording *recording, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtRecording, jt_recording_free)

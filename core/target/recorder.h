/* A thread that writes a fleet's snapshots to a recording, so that a slow disk holds up nothing. */
#pragma once

#include "core/collect/settings.h"

typedef struct JtRecorder JtRecorder;

/* Without a path, the recording stays in memory. */
JtRecorder *jt_recorder_new(const char *path, double max_size, const JtSettings *settings, GError **error);
/* Writes what is waiting, and ends the thread. */
void jt_recorder_stop(JtRecorder *recorder);
void jt_recorder_free(JtRecorder *recorder);
/* Takes over a list of every recorded target's latest JtSnapshot. Those that come at one tick make one sample. */
void jt_recorder_offer(JtRecorder *recorder, GPtrArray *snapshots);
/* Why it has stopped recording, or NULL. */
const GError *jt_recorder_failure(const JtRecorder *recorder);
gint64 jt_recorder_samples(const JtRecorder *recorder);
/* Samples that a locked file or a stalled disk kept out. */
gint64 jt_recorder_lost(const JtRecorder *recorder);
/* Has the thread copy a recording in memory to a new file. */
void jt_recorder_save(JtRecorder *recorder, const char *path);
/* The path of a save that has ended, with *error set if it failed; otherwise NULL. */
char *jt_recorder_take_saved(JtRecorder *recorder, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtRecorder, jt_recorder_free)

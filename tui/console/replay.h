/* Moving through a recording. In each call, `member` is the selected target, and its snapshot has a timeline. */
#pragma once

#include "core/target/member.h"
#include "tui/console/status.h"

/* Starts zeroed: paused at the last sample. */
typedef struct {
    JtPosition position; /* where the user wants to be; the worker follows */
    bool playing;
    gint64 stepped_at; /* g_get_monotonic_time() */
} JtReplayCursor;

/* Does a JtKeyAction from JT_DO_PLAY to JT_DO_LAST_MOMENT. */
void jt_replay_act(JtReplayCursor *replay, const JtMember *member, int action, JtStatusLine *status);
/* Goes to a share of the timeline. */
void jt_replay_seek(JtReplayCursor *replay, const JtMember *member, double share);
/* While it plays, takes one step in each `interval` seconds. */
void jt_replay_play_on(JtReplayCursor *replay, const JtMember *member, double interval);

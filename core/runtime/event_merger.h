/* Takes a target's JIT events from every origin, puts them on one clock, and tells each once. */
#pragma once

#include "core/model/activity.h"
#include "core/runtime/look.h"
#include "core/runtime/source.h"

/* What has been heard so far. */
typedef struct {
    JtClock clock;
    unsigned kinds;   /* a bit for each */
    unsigned vouched; /* what their origins vouch for, but for a guest's */
    /* The origin of the latest event of each kind, or NULL. A guest's gives way to its host's. */
    const JtOrigin *latest[JT_JIT_KINDS];
    guint runs;           /* processes that have written to the log, one after another */
    bool guest_is_logged; /* a running guest's own log has told of a compile, and now replaces its other origins */
} JtHeard;

typedef struct JtEventMerger JtEventMerger;

/* Borrows the source. `interval` is the time between two looks. */
JtEventMerger *jt_event_merger_new(const JtSource *source, double interval);
void jt_event_merger_free(JtEventMerger *merger);

/* For the subject. A look's events go to `out`, whose data must last for the look. */
void jt_event_merger_begin(JtEventMerger *merger, JtMoment now, JtJitSink out);
/* Moves the clock to the look's time: before a running target's events are read, and before a file's. */
void jt_event_merger_tick(JtEventMerger *merger);
/* A file has given a line. */
void jt_event_merger_note_line(JtEventMerger *merger);
/* A file has been read as far as this look goes. */
void jt_event_merger_note_reading(JtEventMerger *merger, JtExtent extent);

/* For the runtimes: where their readers put events. */
const JtJitSink *jt_event_merger_sink(const JtEventMerger *merger);
/* Adds to the kinds that the plugins want, for this look. */
void jt_event_merger_want(JtEventMerger *merger, unsigned kinds);
/* Tells the plugins of something that jittop itself has done. It has no time, and does not count as heard. */
void jt_event_merger_announce(const JtEventMerger *merger, JtJitKind kind, const JtOrigin *origin);

const JtHeard *jt_event_merger_heard(const JtEventMerger *merger);
bool jt_event_merger_has_heard_from(const JtEventMerger *merger, const JtOrigin *origin);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtEventMerger, jt_event_merger_free)

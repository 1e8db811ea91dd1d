#include "core/runtime/event_merger.h"

/* A log's time that falls back further than this belongs to another run. */
#define NEW_RUN_SECONDS 5
/* An origin is passed over for this long after a better one has told of the same kind of event. */
#define OUTRANKED_SECONDS 5
/* So many of the latest compiles are remembered as told, a bit each. */
#define TOLD_IDS (1 << 17)

/* What is kept of an origin from its first event on. */
typedef struct {
    const JtOrigin *origin;
    bool heard;                       /* some event of it has been passed on */
    double offset;                    /* from its times in a file to the clock; NAN until one has had a time */
    guint run;                        /* of its latest compile in a file */
    double leads_until[JT_JIT_KINDS]; /* on the looks' clock */
} Stream;

struct JtEventMerger {
    const JtSource *source;
    JtHeard heard;
    JtJitSink in, out;
    GArray *streams;
    JtMoment now;
    double ticked_at; /* on the looks' clock */

    bool filed;
    bool caught_up; /* the file has been read to its end once */
    bool growing;   /* and has had lines since */

    double start; /* of a running target, on the looks' clock */
    guint8 *told;
    guint64 newest_id;
    bool guest_is_found; /* a look at its host has told of a compile */
};

static Stream *find_stream(const JtEventMerger *merger, const JtOrigin *origin)
{
    for (guint i = 0; i < merger->streams->len; i++) {
        Stream *stream = &g_array_index(merger->streams, Stream, i);
        if (stream->origin == origin)
            return stream;
    }
    return NULL;
}

/* The origins of one recording have one clock. */
static double shared_offset(const JtEventMerger *merger, const JtOrigin *origin)
{
    for (guint i = 0; i < merger->streams->len && origin->timing == JT_TIMED_BY_EPOCH; i++) {
        const Stream *other = &g_array_index(merger->streams, Stream, i);
        if (other->origin->timing == JT_TIMED_BY_EPOCH)
            return other->offset;
    }
    return NAN;
}

static Stream *stream_of(JtEventMerger *merger, const JtOrigin *origin)
{
    Stream *known = find_stream(merger, origin);
    if (known)
        return known;
    Stream stream = {.origin = origin, .offset = shared_offset(merger, origin)};
    g_array_append_val(merger->streams, stream);
    return find_stream(merger, origin);
}

static void advance(JtClock *clock, double time)
{
    if (time > clock->now || isnan(clock->now))
        clock->now = time;
    if (time < clock->since || isnan(clock->since))
        clock->since = time;
}

/* An event that is a whole number of seconds after the first must not fall just short of that. Never negative. */
static double to_microseconds(double time)
{
    if (!(time > 0))
        return 0;
    return time < G_MAXINT ? (double)(gint64)(time * G_USEC_PER_SEC + 0.5) / G_USEC_PER_SEC : time;
}

/* Where a run begins on the clock. Each JVM has bins of its own, however short its life. */
static double start_of_run(const JtClock *clock, bool is_another_jvm)
{
    if (isnan(clock->now))
        return 0;
    return is_another_jvm ? floor(clock->now) + 1 : clock->now;
}

/* A file's clock starts at its first event, and a later run in the same file goes on where the last one ended. */
static void stamp_filed(JtClock *clock, Stream *stream, JtJitEvent *event)
{
    if (isnan(event->time)) {
        event->time = clock->now; /* that of the event before it */
        return;
    }
    bool is_another_jvm = event->run > stream->run;
    bool fell_back = event->time + stream->offset < clock->now - NEW_RUN_SECONDS;
    if (isnan(stream->offset) || is_another_jvm || (fell_back && event->origin->timing == JT_TIMED_BY_LINE))
        stream->offset = start_of_run(clock, is_another_jvm) - event->time;
    if (is_another_jvm)
        stream->run = event->run;
    event->time = to_microseconds(event->time + stream->offset);
    advance(clock, event->time);
}

/* A running target's clock is its uptime. */
static double live_time(const JtEventMerger *merger, const JtJitEvent *event)
{
    double now = merger->heard.clock.now;
    double since_start = event->time - (double)merger->source->identity.started / G_USEC_PER_SEC;
    switch (event->origin->timing) {
    case JT_TIMED_BY_EPOCH:
        return since_start;
    case JT_TIMED_BY_LINE:
        return event->backlog ? since_start : now;
    case JT_TIMED_BY_LOOK:
        return isnan(event->time) ? NAN : now;
    default:
        return event->time;
    }
}

static void stamp_live(const JtEventMerger *merger, JtJitEvent *event)
{
    event->time = live_time(merger, event);
    if (!isnan(event->time))
        event->time = CLAMP(event->time, 0, merger->heard.clock.now);
}

static guint8 *byte_of(const JtEventMerger *merger, guint64 id)
{
    return &merger->told[id % TOLD_IDS / 8];
}

static guint8 bit_of(guint64 id)
{
    return (guint8)(1U << id % 8);
}

/* Marks a compile as told, and returns whether it had been. */
static bool mark_told(JtEventMerger *merger, double number)
{
    guint64 id = number < 0x1p52 ? (guint64)fmax(number, 0) : 0;
    if (!id || id + TOLD_IDS <= merger->newest_id)
        return false;
    if (!merger->told)
        merger->told = g_malloc0(TOLD_IDS / 8);
    /* The bits are a ring, so those of the ids that are new to it still belong to old ones. */
    guint64 last_known = MAX(merger->newest_id, id - MIN(id, TOLD_IDS));
    for (guint64 fresh = last_known + 1; fresh <= id; fresh++)
        *byte_of(merger, fresh) &= (guint8)~bit_of(fresh);
    merger->newest_id = MAX(merger->newest_id, id);
    bool was_told = *byte_of(merger, id) & bit_of(id);
    *byte_of(merger, id) |= bit_of(id);
    return was_told;
}

static bool is_outranked(const JtEventMerger *merger, const JtJitEvent *event)
{
    for (guint i = 0; i < merger->streams->len; i++) {
        const Stream *other = &g_array_index(merger->streams, Stream, i);
        if (other->origin->rank > event->origin->rank && merger->now.seconds < other->leads_until[event->kind])
            return true;
    }
    return false;
}

/* Whether the event is worth passing on, where several origins tell of one running target. A compile always is,
 * since each origin knows other things of it, but it is marked as repeated. */
static bool reconcile(JtEventMerger *merger, Stream *stream, JtJitEvent *event)
{
    bool outranked = is_outranked(merger, event);
    stream->leads_until[event->kind] = merger->now.seconds + OUTRANKED_SECONDS;
    if (event->kind != JT_JIT_COMPILED)
        return !outranked || event->kind == JT_JIT_FAILED;
    event->repeated |= mark_told(merger, event->id);
    return true;
}

/* The same for a guest, whose origins have no id of a compile or of a call target in common. Its log has all there is.
 * Otherwise the looks count its compiles, by name, and a recording adds the reasons to those names. */
static bool reconcile_guest(JtEventMerger *merger, JtJitEvent *event)
{
    if (!(JT_DEOPT_KINDS & 1U << event->kind))
        return true;
    JtTiming timing = event->origin->timing;
    merger->heard.guest_is_logged |= timing == JT_TIMED_BY_LINE;
    merger->guest_is_found |= timing == JT_TIMED_BY_LOOK;
    if (merger->heard.guest_is_logged)
        return timing == JT_TIMED_BY_LINE;
    if (merger->guest_is_found && timing != JT_TIMED_BY_LOOK) {
        event->instance = NULL;
        event->repeated = event->kind == JT_JIT_COMPILED;
    }
    return true;
}

static void take(JtJitEvent *event, void *data)
{
    JtEventMerger *merger = data;
    JtHeard *heard = &merger->heard;
    Stream *stream = stream_of(merger, event->origin);
    if (merger->filed) {
        event->backlog = !merger->growing;
        stamp_filed(&heard->clock, stream, event);
    } else {
        stamp_live(merger, event);
        bool is_news = event->origin->guest ? reconcile_guest(merger, event) : reconcile(merger, stream, event);
        if (!is_news)
            return;
    }
    stream->heard = true;
    heard->runs = MAX(heard->runs, event->run + 1);
    heard->kinds |= 1U << event->kind;
    if (!event->origin->guest)
        heard->vouched |= event->origin->vouches;
    if (!event->origin->guest || !heard->latest[event->kind])
        heard->latest[event->kind] = event->origin;
    jt_jit_emit(&merger->out, event);
}

JtEventMerger *jt_event_merger_new(const JtSource *source, double interval)
{
    bool filed = jt_source_is_stream(source);
    JtEventMerger *merger = g_new(JtEventMerger, 1);
    *merger = (JtEventMerger){
        .source = source,
        .heard.clock = {.now = NAN, .since = NAN, .bin = filed ? 1 : fmax(1, interval)},
        .in = {.take = take, .data = merger},
        .streams = g_array_new(FALSE, FALSE, sizeof(Stream)),
        .filed = filed,
        .start = NAN,
    };
    return merger;
}

void jt_event_merger_free(JtEventMerger *merger)
{
    g_array_unref(merger->streams);
    g_free(merger->told);
    g_free(merger);
}

void jt_event_merger_begin(JtEventMerger *merger, JtMoment now, JtJitSink out)
{
    merger->now = now;
    merger->out = out;
    merger->in.kinds = out.kinds;
}

static void tick_live(JtEventMerger *merger)
{
    gint64 started = merger->source->identity.started;
    if (isnan(merger->start)) {
        double uptime = started ? (double)(merger->now.time - started) / G_USEC_PER_SEC : 0;
        merger->start = merger->now.seconds - fmax(uptime, 0);
    }
    advance(&merger->heard.clock, merger->now.seconds - merger->start);
}

void jt_event_merger_tick(JtEventMerger *merger)
{
    JtClock *clock = &merger->heard.clock;
    if (!merger->filed)
        tick_live(merger);
    else if (merger->growing && !clock->finished) /* time passes in a growing log even while it is silent */
        clock->now += merger->now.seconds - merger->ticked_at;
    merger->ticked_at = merger->now.seconds;
}

void jt_event_merger_note_line(JtEventMerger *merger)
{
    if (!merger->caught_up || merger->growing)
        return;
    merger->growing = true;
    advance(&merger->heard.clock, 0);
}

void jt_event_merger_note_reading(JtEventMerger *merger, JtExtent extent)
{
    const JtReading *reading = &merger->source->reading;
    JtClock *clock = &merger->heard.clock;
    merger->caught_up |= reading->caught_up;
    bool expects_no_more = reading->settled || extent == JT_TO_THE_END || clock->finished;
    if (reading->piped)
        clock->finished = reading->settled;
    else
        clock->finished = reading->caught_up && !merger->growing && expects_no_more;
}

const JtJitSink *jt_event_merger_sink(const JtEventMerger *merger)
{
    return &merger->in;
}

void jt_event_merger_want(JtEventMerger *merger, unsigned kinds)
{
    merger->in.kinds |= kinds;
}

void jt_event_merger_announce(const JtEventMerger *merger, JtJitKind kind, const JtOrigin *origin)
{
    JtJitEvent event = jt_jit_event(kind, origin, NAN);
    jt_jit_emit(&merger->out, &event);
}

const JtHeard *jt_event_merger_heard(const JtEventMerger *merger)
{
    return &merger->heard;
}

bool jt_event_merger_has_heard_from(const JtEventMerger *merger, const JtOrigin *origin)
{
    const Stream *stream = find_stream(merger, origin);
    return stream && stream->heard;
}

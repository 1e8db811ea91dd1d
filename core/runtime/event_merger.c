#include "core/runtime/event_merger.h"

#include "core/collect/sample.h"
#include "core/model/text.h"
#include "core/runtime/hotspot/events/ring_sampler.h"
#include "core/runtime/hotspot/limits/leftovers.h"
#include "core/runtime/hotspot/logs/hotspot_log.h"
#include "core/runtime/hotspot/logs/own_logs.h"
#include "core/runtime/java_launch.h"
#include "core/runtime/truffle/log.h"

#include <fcntl.h>

#define ORIGINS (JT_FROM_TRUFFLE + 1)
#define SLICE_SECONDS 0.5
#define WHOLE_SECONDS 1e6
/* A log's time that falls back further than this belongs to another run. */
#define NEW_RUN_SECONDS 5
/* An origin is passed over for this long after a better one has told of the same kind of event. */
#define OUTRANKED_SECONDS 5
/* A JVM's threads are searched for a recorder this often. */
#define RECORDER_SECONDS 5
/* The compiles that have been told, a bit each. */
#define TOLD_IDS (1 << 17)

struct JtIntake {
    JtHeard heard;
    JtSource *source;
    const JtJitSink *sink; /* the collector's */
    JtLineReader other_lines;
    JtJitSink own;  /* stamps an event, and passes it on to that */
    unsigned done;  /* the hearings of this sample */
    double seconds; /* of this sample */

    JtTruffleLog truffle;
    JtHotspotLog hotspot, inlining;
    double offsets[ORIGINS]; /* from a file's times to the clock */
    bool caught_up, growing;

    double start; /* of a running target, on the sample's clock */
    bool backlog; /* the lines being read were written before jittop looked */
    double told_at[JT_JIT_KINDS][ORIGINS];
    guint8 *told;
    guint64 newest_id;
    JtGlimpses glimpses;
    bool searched, swept;
    JtTail *truffle_lines;
    JtJitReader *recording;
    int repository;     /* its folder, or -1 */
    bool own_recording; /* jittop's was on at the last search */
    bool had_lines;     /* of the trace being read */
    double searched_at;
    GPtrArray *compilation_logs;
};

static void advance(JtClock *clock, double time)
{
    clock->now = fmax(clock->now, time);
    clock->since = fmin(clock->since, time);
}

/* An event without a time borrows that of the one before it. */
static void stamp_filed(JtIntake *intake, JtJitEvent *event)
{
    JtClock *clock = &intake->heard.clock;
    double *offset = &intake->offsets[event->origin];
    if (isnan(*offset) || (event->origin >= JT_FROM_LOG && event->time + *offset < clock->now - NEW_RUN_SECONDS))
        *offset = isnan(event->time) ? *offset : fmax(clock->now, 0) - event->time;
    event->time = isnan(event->time) ? clock->now : fmax(event->time + *offset, 0);
    advance(clock, event->time);
}

/* Rings and lines are timed as they arrive, since they may have no time, or another clock's. */
static void stamp_live(JtIntake *intake, JtJitEvent *event)
{
    JtClock *clock = &intake->heard.clock;
    if (event->origin == JT_FROM_JFR)
        event->time -= (double)intake->source->identity.started / G_USEC_PER_SEC;
    else if (event->origin >= JT_FROM_LOG)
        event->time = intake->backlog ? NAN : clock->now;
    else if (event->origin != JT_FROM_XML && !isnan(event->time))
        event->time = clock->now;
    if (!isnan(event->time))
        event->time = CLAMP(event->time, 0, clock->now);
}

static bool has_been_told(JtIntake *intake, double number)
{
    guint64 id = number < 0x1p52 ? (guint64)fmax(number, 0) : 0;
    if (!id || id + TOLD_IDS <= intake->newest_id)
        return false;
    intake->told = intake->told ? intake->told : g_malloc0(TOLD_IDS / 8);
    for (guint64 i = MAX(intake->newest_id, id - MIN(id, TOLD_IDS)) + 1; i <= id; i++)
        intake->told[i % TOLD_IDS / 8] &= (guint8) ~(1U << i % 8);
    intake->newest_id = MAX(intake->newest_id, id);
    bool told = intake->told[id % TOLD_IDS / 8] >> id % 8 & 1;
    intake->told[id % TOLD_IDS / 8] |= (guint8)(1U << id % 8);
    return told;
}

/* Whether the event is news, where several origins tell of one JVM. */
static bool reconcile(JtIntake *intake, JtJitEvent *event)
{
    bool outranked = false;
    for (JtOrigin better = event->origin + 1; better < JT_FROM_TRUFFLE; better++)
        outranked |= intake->seconds < intake->told_at[event->kind][better];
    intake->told_at[event->kind][event->origin] = intake->seconds + OUTRANKED_SECONDS;
    if (event->kind != JT_JIT_COMPILED)
        return !outranked || event->kind == JT_JIT_FAILED;
    event->repeated = has_been_told(intake, event->id);
    event->weight = outranked ? 1 : event->weight;
    return true;
}

static void identify(JtIntake *intake, const JtJitEvent *launch)
{
    JtIdentity *identity = &intake->source->identity;
    if (launch->reason && !intake->heard.options)
        intake->heard.options = g_strdup(launch->reason);
    /* A vendor's own version can come first: "Zulu 8.90) (1.8.0_472-b08)". */
    const char *version =
        launch->action && !g_ascii_isdigit(*launch->action) ? jt_after(launch->action, ") (") : launch->action;
    if (version && !identity->version)
        identity->version = g_strndup(version, MIN(strcspn(version, "+-)"), 32));
    if (launch->id >= 1 && launch->id < G_MAXINT && !identity->pid)
        identity->pid = (int)launch->id;
}

static void take(JtJitEvent *event, void *data)
{
    JtIntake *intake = data;
    JtSource *source = intake->source;
    if (source->ops->read)
        stamp_filed(intake, event);
    else
        stamp_live(intake, event);
    if (!source->ops->read && event->origin != JT_FROM_TRUFFLE && !reconcile(intake, event))
        return;
    if (event->kind == JT_JIT_LAUNCH)
        identify(intake, event);
    if (!source->identity.runtime)
        source->identity.runtime = g_strdup(event->origin == JT_FROM_TRUFFLE ? "truffle" : "hotspot");
    intake->heard.origins |= 1U << event->origin;
    intake->heard.kinds |= 1U << event->kind;
    jt_jit_emit(intake->sink, event);
}

JtIntake *jt_intake_new(JtSource *source, const JtSettings *settings)
{
    JtIntake *intake = g_new(JtIntake, 1);
    *intake = (JtIntake){.heard = {{NAN, NAN, source->ops->read ? 1 : fmax(1, settings->interval)},
                                   .taps = jt_taps_new(source, settings)},
                         .source = source,
                         .own = {take, intake},
                         .start = NAN,
                         .repository = -1,
                         .searched_at = -INFINITY};
    for (int i = 0; i < ORIGINS; i++)
        intake->offsets[i] = NAN;
    jt_truffle_log_init(&intake->truffle);
    jt_hotspot_log_init(&intake->hotspot);
    jt_hotspot_log_init(&intake->inlining);
    return intake;
}

void jt_intake_free(JtIntake *intake)
{
    jt_taps_free(intake->heard.taps);
    jt_truffle_log_clear(&intake->truffle);
    jt_hotspot_log_clear(&intake->hotspot);
    jt_hotspot_log_clear(&intake->inlining);
    g_clear_pointer(&intake->truffle_lines, jt_tail_free);
    g_clear_pointer(&intake->recording, jt_jit_reader_free);
    g_clear_pointer(&intake->compilation_logs, g_ptr_array_unref);
    g_free(intake->heard.truffle_log);
    g_free(intake->heard.options);
    jt_close(&intake->repository);
    g_free(intake->told);
    g_free(intake);
}

const JtHeard *jt_intake_heard(const JtIntake *intake)
{
    return &intake->heard;
}

static bool read_truffle_line(const JtLine *line, void *data)
{
    JtIntake *intake = data;
    return jt_truffle_log_line(&intake->truffle, line->text, &intake->own);
}

static bool read_hotspot_line(const JtLine *line, void *data)
{
    JtIntake *intake = data;
    intake->had_lines = true;
    return jt_hotspot_log_line(&intake->hotspot, line->text, &intake->own);
}

static void take_call(JtJitEvent *event, void *intake)
{
    if (event->kind == JT_JIT_CALL)
        take(event, intake);
}

/* This log has the compiles only so that calls can be tied to them. */
static bool read_inlining_line(const JtLine *line, void *data)
{
    JtIntake *intake = data;
    intake->had_lines = true;
    return jt_hotspot_log_line(&intake->inlining, line->text, &(JtJitSink){take_call, intake, JT_JIT(CALL)});
}

static bool read_filed_line(const JtLine *line, void *data)
{
    JtIntake *intake = data;
    if (intake->caught_up && !intake->growing) {
        intake->growing = true;
        advance(&intake->heard.clock, 0);
    }
    return read_truffle_line(line, data) || read_hotspot_line(line, data) ||
           intake->other_lines(line, intake->sink->data);
}

/* Once a log has been seen to grow, time passes in it even while it is silent. */
static bool read_file(JtIntake *intake, const JtSample *sample, double elapsed, GError **error)
{
    JtSource *source = intake->source;
    const JtReading *reading = &source->reading;
    JtClock *clock = &intake->heard.clock;
    if (intake->growing && !clock->finished)
        clock->now += elapsed;
    if (!sample->demand.halted &&
        !source->ops->read(source, sample->demand.whole, read_filed_line, &intake->own, error))
        return false;
    intake->caught_up |= reading->caught_up;
    clock->finished = reading->piped ? reading->settled
                                     : reading->caught_up && !intake->growing &&
                                           (reading->settled || sample->demand.whole || clock->finished);
    return true;
}

static int open_truffle_log(void *data)
{
    const JtIntake *intake = data;
    return jt_truffle_log_open(intake->source->process, intake->heard.truffle_log);
}

static void search_launch(JtIntake *intake)
{
    const JtProcess *process = intake->source->process;
    g_autoptr(GPtrArray) options = jt_launch_options(process, NULL);
    if (options) {
        g_ptr_array_add(options, NULL);
        intake->heard.options = g_strjoinv(" ", (char **)options->pdata);
    }
    intake->heard.truffle_log = jt_truffle_log_path(process);
    intake->backlog = true;
    intake->searched = true;
}

static JtDeadline slice(const JtSample *sample)
{
    return jt_deadline(sample->demand.whole ? WHOLE_SECONDS : SLICE_SECONDS, sample->source->cancelled);
}

static void follow_trace(JtIntake *intake, JtSample *sample, JtTap tap, JtLineReader reader)
{
    JtTail *lines = jt_taps_lines(intake->heard.taps, tap);
    if (!lines)
        return;
    double compiles = jt_glimpse_progress(sample); /* first, so that all it counts have written their lines */
    JtDeadline deadline = jt_deadline(SLICE_SECONDS, sample->source->cancelled);
    intake->had_lines = false;
    jt_tail_read(lines, false, &deadline, reader, intake, NULL);
    jt_taps_check_flow(intake->heard.taps, tap, intake->had_lines, compiles);
}

static void follow_logs(JtIntake *intake, JtSample *sample)
{
    JtDeadline deadline = slice(sample);
    if (!intake->searched)
        search_launch(intake);
    int fd = intake->heard.truffle_log && !intake->truffle_lines ? open_truffle_log(intake) : -1;
    if (fd >= 0)
        intake->truffle_lines = jt_tail_new(fd, open_truffle_log, intake);
    if ((intake->heard.follows_truffle = intake->truffle_lines != NULL))
        jt_tail_read(intake->truffle_lines, false, &deadline, read_truffle_line, intake, NULL);
    bool backlog = intake->backlog && intake->truffle_lines && !jt_tail_reading(intake->truffle_lines).caught_up;

    intake->backlog = false;
    follow_trace(intake, sample, JT_TAP_COMPILES, read_hotspot_line);
    follow_trace(intake, sample, JT_TAP_INLINING, read_inlining_line);
    intake->backlog = backlog;
}

static void search_recording(JtIntake *intake)
{
    bool own = jt_taps_is_on(intake->heard.taps, JT_TAP_RECORDING);
    bool has_changed = own != intake->own_recording || (own && !intake->heard.recording);
    if (!has_changed && intake->seconds - intake->searched_at < RECORDER_SECONDS)
        return;
    intake->searched_at = intake->seconds;
    intake->own_recording = own;
    g_auto(JtFd) found = jt_own_repository_open(intake->source->process, NULL);
    intake->heard.recording = found >= 0;
    if (found < 0 || jt_same_file(found, intake->repository))
        return;
    g_clear_pointer(&intake->recording, jt_jit_reader_free);
    intake->recording = jt_jfr_repository_new(fcntl(found, F_DUPFD_CLOEXEC, 0));
    jt_close(&intake->repository);
    intake->repository = g_steal_fd(&found);
}

/* The reader holds the last chunk open, and so keeps its room taken after the JVM has removed it. */
static void read_recording(JtIntake *intake, const JtDeadline *deadline)
{
    JtJitReader *reader = intake->recording;
    if (!reader)
        return;
    reader->read(reader, deadline, &intake->own);
    if (!intake->heard.recording && !jt_deadline_passed(deadline)) {
        g_clear_pointer(&intake->recording, jt_jit_reader_free);
        jt_close(&intake->repository);
    }
}

static void read_files(JtIntake *intake, const JtSample *sample)
{
    const JtProcess *process = intake->source->process;
    JtDeadline deadline = slice(sample);
    search_recording(intake);
    read_recording(intake, &deadline);
    if (!intake->compilation_logs) {
        g_autoptr(GPtrArray) options = jt_launch_options(process, NULL);
        intake->compilation_logs = jt_own_compilation_logs_open(process, options);
    }
    for (guint i = 0; i < intake->compilation_logs->len; i++) {
        JtJitReader *reader = intake->compilation_logs->pdata[i];
        reader->read(reader, &deadline, &intake->own);
    }
}

bool jt_intake_hear(JtIntake *intake, JtSample *sample, unsigned hearings, GError **error)
{
    const JtSource *source = intake->source;
    const JtTaps *taps = intake->heard.taps;
    hearings &= ~intake->done;
    intake->done |= hearings;
    if (!intake->sink) /* an action before any sample */
        return true;
    if (hearings & JT_HEAR_FILES && source->jvm && sample->demand.open)
        read_files(intake, sample);
    unsigned kinds =
        (jt_taps_is_on(taps, JT_TAP_COMPILES) ? 0 : JT_JIT(COMPILED)) | (jt_taps_log_traps(taps) ? 0 : JT_JIT(TRAPPED));
    bool heard = !(hearings & JT_HEAR_RINGS) || !source->ops->command ||
                 jt_glimpse(&intake->glimpses, sample, kinds, &intake->own, error);
    intake->heard.ringless = intake->glimpses.ringless;
    return heard;
}

bool jt_intake_begin(JtIntake *intake, JtSample *sample, const JtJitSink *sink, JtLineReader other_lines,
                     GError **error)
{
    const JtSource *source = intake->source;
    double elapsed = sample->now.seconds - intake->seconds;
    intake->seconds = sample->now.seconds;
    intake->sink = sink;
    intake->own.kinds = sink->kinds | JT_JIT(LAUNCH);
    intake->other_lines = other_lines;
    intake->done = 0;
    if (source->ops->read)
        return read_file(intake, sample, elapsed, error);
    if (!sample->demand.open)
        return true;

    if (isnan(intake->start))
        intake->start =
            intake->seconds - (source->identity.started
                                   ? fmax(0, (double)(sample->now.time - source->identity.started) / G_USEC_PER_SEC)
                                   : 0);
    advance(&intake->heard.clock, intake->seconds - intake->start);
    JtJitEvent total = jt_jit_event(JT_JIT_TOTAL, JT_FROM_COUNTERS, 0);
    if (!isnan(total.weight = jt_perfdata_number(jt_sample_counters(sample), "sun.ci.totalCompiles")))
        take(&total, intake);
    if (source->jvm && !sample->settings->readonly && jt_sample_can_attach(sample, NULL)) {
        jt_taps_sweep(intake->heard.taps);
        intake->swept = intake->swept || jt_leftovers_sweep(sample);
    }
    jt_taps_review(intake->heard.taps);
    if (source->process && sink->kinds)
        follow_logs(intake, sample);
    bool records = jt_taps_is_on(intake->heard.taps, JT_TAP_RECORDING) || intake->own_recording;
    return jt_intake_hear(intake, sample, records ? JT_HEAR_FILES : 0, error);
}

#include "core/poll/taps.h"

#include "core/model/error.h"
#include "core/model/text.h"
#include "core/poll/intake.h"
#include "core/poll/sample.h"
#include "core/source/launch.h"
#include "core/source/lease.h"
#include "core/source/own_logs.h"
#include "core/source/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

/* The first start loads hundreds of classes. */
#define RECORDING_TIMEOUTS 4
#define FIRST_LIVE_RECORDING 17
#define FIRST_HARMLESS_RECORDING 23

#define RECORDED_EVENTS                                                                                                \
    "+jdk.ExecutionSample#enabled=true +jdk.ExecutionSample#period=10ms +jdk.ObjectAllocationSample#enabled=true "     \
    "+jdk.ObjectAllocationSample#throttle=150/s +jdk.ObjectAllocationSample#stackTrace=true "                          \
    "+jdk.Compilation#enabled=true +jdk.Compilation#threshold=0ms +jdk.CompilationFailure#enabled=true "               \
    "+jdk.Deoptimization#enabled=true +jdk.Deoptimization#stackTrace=false"

/* Each has a file in the lease's directory. That of the recording is empty, and only tells a later jittop of it. */
static const struct {
    const char *file, *what, *selection;
} kinds[JT_TAP_COUNT] = {
    [JT_TAP_COMPILES] = {"compiles.log", "the trace of compiles", "jit+compilation=debug"},
    [JT_TAP_INLINING] = {"inlining.log", "the trace of inlining", "jit+compilation=debug,jit+inlining=debug"},
    [JT_TAP_RECORDING] = {"recording", "a flight recording", NULL},
};

typedef struct {
    JtTaps *taps;
    bool on; /* or it may be, after a request that went unanswered */
    JtTail *lines;
} Tap;

struct JtTaps {
    JtSource *source;
    const JtSettings *settings;
    JtLease *lease;
    bool swept, logs_traps;
    int fresh_recordings;
    Tap each[JT_TAP_COUNT];
};

JtTaps *jt_taps_new(JtSource *source, const JtSettings *settings)
{
    JtTaps *taps = g_new(JtTaps, 1);
    *taps = (JtTaps){source, settings, .each = {{taps}, {taps}, {taps}}};
    return taps;
}

bool jt_taps_is_on(const JtTaps *taps, JtTap tap)
{
    return taps->each[tap].on;
}

bool jt_taps_log_traps(const JtTaps *taps)
{
    return taps->each[JT_TAP_COMPILES].on && taps->logs_traps;
}

int jt_taps_fresh_recordings(const JtTaps *taps)
{
    return taps->fresh_recordings;
}

JtTail *jt_taps_lines(const JtTaps *taps, JtTap tap)
{
    return taps->each[tap].lines;
}

/* It is not cancelled, since it also runs while jittop ends. */
static char *G_GNUC_PRINTF(4, 5) send(const JtTaps *taps, int timeouts, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    JtDeadline deadline = jt_deadline(timeouts * taps->settings->timeout, NULL);
    return taps->source->ops->command(taps->source, command, &deadline, error);
}

/* Any JFR command starts Flight Recorder, which before JDK 23 throws compiled code away; its thread tells without one.
 */
static bool recorder_runs(const JtTaps *taps)
{
    JtStat thread;
    return jt_process_find_thread(taps->source->process, "JFR Recorder Thread", &thread);
}

static bool records_on_disk(const JtTaps *taps)
{
    g_autofree char *path = NULL;
    JtJitReader *recording = recorder_runs(taps) ? jt_own_recording_open(taps->source->process, &path) : NULL;
    g_clear_pointer(&recording, jt_jit_reader_free);
    return path != NULL;
}

/* A recording on disk takes what one in memory has gathered, and that one never gets it back. */
bool jt_taps_check_history(const JtTaps *taps, GError **error)
{
    g_autoptr(GPtrArray) options = jt_launch_options(taps->source->process, NULL);
    for (guint i = 0; options && i < options->len; i++)
        if (g_regex_match_simple("StartFlightRecording.*[=:,]disk=(?i)false", options->pdata[i], G_REGEX_RAW, 0) &&
            !records_on_disk(taps))
            return jt_fail(error, JT_ERROR_REFUSED,
                           "this JVM records in memory (disk=false), and a recording of jittop's would empty that "
                           "history. Open the file of `jcmd %d JFR.dump filename=app.jfr`",
                           taps->source->identity.pid);
    return true;
}

/* `VM.log disable` would end the owner's logging too, so the one output is emptied, which removes it. */
static bool stop(const JtTaps *taps, const JtLease *lease, JtTap tap, GError **error)
{
    g_autofree char *output = g_strdup_printf("file=%s/%s ", lease->path, kinds[tap].file);
    g_autofree char *reply = NULL;
    if (tap == JT_TAP_RECORDING) {
        reply = recorder_runs(taps) ? send(taps, RECORDING_TIMEOUTS, error, "JFR.stop name=jittop-%d", lease->slot)
                                    : g_strdup("");
    } else if (jt_after(reply = send(taps, 1, error, "VM.log list"), output)) {
        g_free(reply);
        reply = send(taps, 1, error, "VM.log output=%swhat=all=off", output);
    }
    if (reply)
        jt_lease_remove_files(lease, kinds[tap].file);
    return reply != NULL;
}

/* If the JVM does not answer, the lease stays behind, and the next jittop tries again. */
static void end_lease(const JtTaps *taps, JtLease *lease, const bool *on)
{
    g_autoptr(GError) error = NULL;
    for (JtTap tap = 0; tap < JT_TAP_COUNT && !error; tap++)
        if (on ? on[tap]
               : tap != JT_TAP_RECORDING ||
                     faccessat(lease->directory, kinds[tap].file, F_OK, AT_SYMLINK_NOFOLLOW) == 0)
            stop(taps, lease, tap, &error);
    jt_lease_free(lease, !error || !jt_process_refresh(taps->source->process, NULL));
}

void jt_taps_free(JtTaps *taps)
{
    bool on[JT_TAP_COUNT];
    for (JtTap tap = 0; tap < JT_TAP_COUNT; tap++) {
        on[tap] = taps->each[tap].on;
        g_clear_pointer(&taps->each[tap].lines, jt_tail_free);
    }
    if (taps->lease)
        end_lease(taps, taps->lease, on);
    g_free(taps);
}

void jt_taps_sweep(JtTaps *taps)
{
    for (int slot = 0; !taps->swept && slot < JT_LEASE_SLOTS; slot++) {
        JtLease *abandoned = jt_lease_adopt(taps->source->process, slot);
        if (abandoned)
            end_lease(taps, abandoned, NULL);
    }
    taps->swept = true;
}

static int open_log(void *data)
{
    const Tap *tap = data;
    const JtTaps *taps = tap->taps;
    return jt_sandbox_reopen(
        jt_sandbox_entry(taps->source->process, taps->lease->directory, kinds[tap - taps->each].file, S_IFREG),
        O_RDONLY);
}

/* The JVM reports failure as text with status 0, so success is read back. */
static bool start_log(JtTaps *taps, JtTap tap, GError **error)
{
    g_autofree char *before = send(taps, 1, error, "VM.log list");
    if (!before)
        return false;
    bool traps = tap == JT_TAP_COMPILES && strstr(before, " deoptimization,"); /* one unknown tag fails the command */
    taps->logs_traps |= traps;
    g_autofree char *reply =
        send(taps, 1, error,
             "VM.log output=file=%s/%s output_options=filecount=2,filesize=8m what=%s%s decorators=uptime,tid",
             taps->lease->path, kinds[tap].file, kinds[tap].selection, traps ? ",deoptimization=debug" : "");
    int fd = reply ? open_log(&taps->each[tap]) : -1;
    if (fd >= 0)
        taps->each[tap].lines = jt_tail_new(fd, open_log, &taps->each[tap]);
    return fd >= 0 ||
           (reply && jt_fail(error, JT_ERROR_REFUSED, "the JVM did not open the log: %.200s", g_strstrip(reply)));
}

static bool start_recording(JtTaps *taps, GError **error)
{
    taps->fresh_recordings += !records_on_disk(taps);
    g_auto(JtFd) marker =
        jt_sandbox_create(taps->source->process, taps->lease->directory, kinds[JT_TAP_RECORDING].file);
    if (marker < 0)
        return jt_fail(error, JT_ERROR_FAILED, "cannot write in the JVM's %s: %s", taps->lease->path,
                       g_strerror(errno));
    g_autofree char *reply =
        send(taps, RECORDING_TIMEOUTS, error, "JFR.start name=jittop-%d settings=none maxsize=50m " RECORDED_EVENTS,
             taps->lease->slot);
    return reply &&
           (strstr(reply, "Started recording") ||
            jt_fail(error, JT_ERROR_REFUSED, "the JVM did not start the recording: %.200s", g_strstrip(reply)));
}

static bool switch_off(JtTaps *taps, JtTap tap, GError **error)
{
    if (taps->each[tap].on && !stop(taps, taps->lease, tap, error))
        return false;
    g_clear_pointer(&taps->each[tap].lines, jt_tail_free);
    taps->each[tap].on = false;
    return true;
}

static bool switch_on(JtTaps *taps, JtTap tap, GError **error)
{
    if (taps->each[tap].on)
        return true;
    jt_taps_sweep(taps);
    if (!taps->lease && !(taps->lease = jt_lease_new(taps->source->process, error)))
        return false;
    taps->each[tap].on = true;
    if (tap == JT_TAP_RECORDING ? start_recording(taps, error) : start_log(taps, tap, error))
        return true;
    switch_off(taps, tap, NULL);
    return false;
}

static bool check_possible(JtSample *sample, JtTap tap, GError **error)
{
    const JtSource *source = sample->source;
    int release = jt_java_release(source->identity.version);
    if (source->has_mbeans)
        return jt_fail(error, JT_ERROR_REFUSED,
                       "the JVM would write %s to a file on its own host, which Jolokia cannot read. Run `jittop serve "
                       "--allow-changes` there",
                       kinds[tap].what);
    if (!source->jvm)
        return jt_fail(error, JT_ERROR_UNSUPPORTED, "%s needs a running JVM", kinds[tap].what);
    if (tap == JT_TAP_RECORDING && release && release < FIRST_LIVE_RECORDING)
        return jt_fail(
            error, JT_ERROR_REFUSED,
            "before JDK 17 a recording cannot be read while it runs. Make one with `jcmd %d JFR.start settings=profile "
            "duration=30s filename=app.jfr`, which discards the JVM's compiled code, and open that file",
            source->identity.pid);
    if (release == 8)
        return jt_fail(error, JT_ERROR_REFUSED,
                       "JDK 8 has no VM.log; launch it with -XX:+PrintCompilation, and open its output");
    g_autoptr(GError) cause = NULL;
    g_autofree char *version = jt_sample_query(sample, "VM.version", INFINITY, &cause);
    return version || jt_fail(error, jt_error_is(cause, JT_ERROR_UNSUPPORTED) ? JT_ERROR_REFUSED : cause->code, "%s",
                              cause->message);
}

static void explain(const JtTaps *taps, JtTap tap, JtOutcome *outcome)
{
    int release = jt_java_release(taps->source->identity.version);
    if (tap == JT_TAP_RECORDING) {
        if (release < FIRST_HARMLESS_RECORDING && !recorder_runs(taps))
            jt_outcome_note(outcome, "WARNING: on JDK 22 and older the JVM will discard its compiled code, and run "
                                     "slowly until it has warmed up again.");
        /* Only JFR.check could tell. */
        if (recorder_runs(taps) && !taps->fresh_recordings && !records_on_disk(taps))
            jt_outcome_note(outcome, "WARNING: Flight Recorder has been used here. If a recording is running in memory "
                                     "(disk=false), it loses its history; save that first with JFR.dump.");
        jt_outcome_note(outcome, "The first start costs the JVM about 2 s of CPU and 20M. It then samples every 10 ms, "
                                 "and keeps up to 50M in its /tmp.");
    } else {
        jt_outcome_note(outcome,
                        "The JVM writes a line for each %s to a file in its /tmp, which rotates and takes up to 24M. "
                        "Its own logging stays as it is.",
                        tap == JT_TAP_COMPILES ? "compile and trap" : "call that it compiles");
    }
    if (tap == JT_TAP_INLINING)
        jt_outcome_note(outcome,
                        "That slows compiles, and covers only those from now on: a method that is warm shows nothing.");
    jt_outcome_note(outcome, "jittop switches it off when it ends, and removes its files.");
}

bool jt_taps_switch(JtSample *sample, JtTap tap, const char *action, const json_t *arguments, bool dry_run,
                    JtOutcome *outcome, GError **error)
{
    JtTaps *taps = sample->heard->taps;
    const json_t *wish = json_object_get(arguments, "on");
    if (wish && !json_is_boolean(wish))
        return jt_fail(error, JT_ERROR_USAGE, "`on` is true or false");
    if (!check_possible(sample, tap, error))
        return false;
    bool was = taps->each[tap].on;
    bool on = wish ? json_is_true(wish) : !was;
    if (on && !was && tap == JT_TAP_RECORDING && !jt_taps_check_history(taps, error))
        return false;
    outcome->summary = g_strdup_printf("%s %s", on ? "start" : "stop", kinds[tap].what);
    outcome->undo = jt_request_new(action, json_pack("{sb}", "on", was));
    if (on && !was) {
        json_object_set_new(outcome->undo, JT_ON_EXIT, json_true());
        explain(taps, tap, outcome);
    }
    return dry_run || (on ? switch_on(taps, tap, error) : switch_off(taps, tap, error));
}

const char *jt_trace_label(const JtSnapshot *snapshot)
{
    return jt_snapshot_is_hotspot(snapshot) ? "trace" : NULL;
}

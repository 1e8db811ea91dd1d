#include "core/runtime/hotspot/traces/switch.h"

#include "core/collect/sample.h"
#include "core/os/room.h"
#include "core/os/sandbox.h"
#include "core/runtime/hotspot/logs/own_logs.h"
#include "core/runtime/hotspot/traces/flight_guard.h"

#define FIRST_LIVE_RECORDING 17
#define FIRST_HARMLESS_RECORDING 23

/* Where a tap's files would go, and how large they may grow. */
typedef struct {
    char *folder;
    double size;
} Place;

static void clear_place(Place *place)
{
    g_free(place->folder);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Place, clear_place)

static bool check_possible(JtSample *sample, JtTap tap, GError **error)
{
    const JtSource *source = sample->source;
    int release = jt_java_release(source->identity.version);
    if (source->has_mbeans)
        return jt_fail(error, JT_ERROR_REFUSED,
                       "the JVM would write %s to a file on its own host, which Jolokia cannot read. Run `jittop serve "
                       "--allow-changes` there",
                       jt_tap_kinds[tap].what);
    if (!source->jvm)
        return jt_fail(error, JT_ERROR_UNSUPPORTED, "%s needs a running JVM", jt_tap_kinds[tap].what);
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

static bool find_place(JtSample *sample, JtTap tap, Place *place, GError **error)
{
    const JtProcess *process = sample->source->process;
    const JtTapKind *kind = &jt_tap_kinds[tap];
    bool recording = tap == JT_TAP_RECORDING;
    place->folder = recording ? jt_flight_find_folder(sample, error) : g_strdup(jt_sandbox_tmp_path(process));
    g_autoptr(JtRoom) room = place->folder ? jt_room_new(process, place->folder, error) : NULL;
    if (!room)
        return false;
    double bytes = jt_room_bytes(room);
    place->size = jt_tap_size(tap, bytes);
    if (bytes >= kind->least_room)
        return true;
    g_autofree char *shortage = jt_room_describe(room);
    return jt_fail(error, JT_ERROR_REFUSED, "%s, and %s needs %s of room: %s", shortage, kind->what,
                   jt_format(JT_BYTES, kind->least_room).text,
                   recording ? "a JVM that cannot write its recording ends itself. Make room first"
                             : "a log that cannot be written counts nothing. Make room, or go without the trace");
}

static bool check_start(JtSample *sample, JtTap tap, Place *place, GError **error)
{
    if (tap != JT_TAP_RECORDING)
        return find_place(sample, tap, place, error);
    return jt_flight_check_history(sample->source->process, error) && jt_flight_check_memory(sample, error) &&
           find_place(sample, tap, place, error);
}

static void explain_recording(const JtSample *sample, const Place *place, JtOutcome *outcome)
{
    const JtProcess *process = sample->source->process;
    bool has_recorder = jt_recorder_runs(process);
    if (jt_java_release(sample->source->identity.version) < FIRST_HARMLESS_RECORDING && !has_recorder)
        jt_outcome_note(outcome, "WARNING: on JDK 22 and older the JVM will discard its compiled code, and run "
                                 "slowly until it has warmed up again.");
    /* Only JFR.check could tell. */
    if (has_recorder && !jt_taps_fresh_recordings(sample->heard->taps) && !jt_records_on_disk(process))
        jt_outcome_note(outcome, "WARNING: Flight Recorder has been used here. If a recording is running in memory "
                                 "(disk=false), it loses its history; save that first with JFR.dump.");
    jt_outcome_note(outcome,
                    "The first start costs the JVM about 2 s of CPU and 20M. It then samples every 10 ms, and keeps "
                    "the latest %s in its %.200s.",
                    jt_format(JT_BYTES, place->size).text, place->folder);
}

static void explain_log(JtTap tap, const Place *place, JtOutcome *outcome)
{
    jt_outcome_note(outcome,
                    "The JVM writes a line for each %s to a file in its %.200s, which rotates within %s. Its own "
                    "logging stays as it is.",
                    tap == JT_TAP_COMPILES ? "compile and trap" : "call that it compiles", place->folder,
                    jt_format(JT_BYTES, place->size).text);
    if (tap == JT_TAP_INLINING)
        jt_outcome_note(outcome,
                        "That slows compiles, and covers only those from now on: a method that is warm shows nothing.");
}

bool jt_tap_action_run(JtSample *sample, JtTap tap, const char *action, const json_t *arguments, bool dry_run,
                       JtOutcome *outcome, GError **error)
{
    JtTaps *taps = sample->heard->taps;
    const json_t *wish = json_object_get(arguments, "on");
    if (wish && !json_is_boolean(wish))
        return jt_fail(error, JT_ERROR_USAGE, "`on` is true or false");
    if (!check_possible(sample, tap, error))
        return false;
    jt_taps_review(taps);
    bool was = jt_taps_is_on(taps, tap);
    bool on = wish ? json_is_true(wish) : !was;
    bool starts = on && !was;
    g_auto(Place) place = {0};
    if (starts && !check_start(sample, tap, &place, error))
        return false;

    outcome->summary = g_strdup_printf("%s %s", on ? "start" : "stop", jt_tap_kinds[tap].what);
    outcome->undo = jt_request_new(action, json_pack("{sb}", "on", was));
    if (starts) {
        json_object_set_new(outcome->undo, JT_ON_EXIT, json_true());
        if (tap == JT_TAP_RECORDING)
            explain_recording(sample, &place, outcome);
        else
            explain_log(tap, &place, outcome);
        jt_outcome_note(outcome, "jittop switches it off when it ends or the room runs short, and removes its files.");
    }
    if (dry_run)
        return true;
    return on ? jt_taps_switch_on(taps, tap, place.size, error) : jt_taps_switch_off(taps, tap, error);
}

const char *jt_trace_label(const JtSnapshot *snapshot)
{
    return jt_snapshot_is_hotspot(snapshot) ? "trace" : NULL;
}

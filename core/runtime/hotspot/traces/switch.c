#include "core/runtime/hotspot/traces/switch.h"

#include "core/os/room.h"
#include "core/os/sandbox.h"
#include "core/runtime/hotspot/logs/own_logs.h"
#include "core/runtime/hotspot/traces/flight_guard.h"

/* Where a trace's files would go, and how large they may grow. */
typedef struct {
    char *folder;
    double size;
} Place;

static void clear_place(Place *place)
{
    g_free(place->folder);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Place, clear_place)

static bool check_possible(JtLink *link, JtTrace trace, GError **error)
{
    int release = jt_link_release(link);
    if (jt_link_has_mbeans(link))
        return jt_fail(error, JT_ERROR_REFUSED,
                       "the JVM would write %s to a file on its own host, which Jolokia cannot read. Run `jittop serve "
                       "--allow-changes` there",
                       jt_trace_name(trace));
    if (!link->jvm)
        return jt_fail(error, JT_ERROR_UNSUPPORTED, "%s needs a running JVM", jt_trace_name(trace));
    if (trace == JT_TRACE_RECORDING && release && release < JT_FIRST_LIVE_RECORDING)
        return jt_fail(
            error, JT_ERROR_REFUSED,
            "before JDK 17 a recording cannot be read while it runs. Make one with `jcmd %d JFR.start settings=profile "
            "duration=30s filename=app.jfr`, which discards the JVM's compiled code, and open that file",
            jt_link_identity(link)->pid);
    if (release == 8)
        return jt_fail(error, JT_ERROR_REFUSED,
                       "JDK 8 has no VM.log; launch it with -XX:+PrintCompilation, and open its output");
    g_autoptr(GError) cause = NULL;
    g_autofree char *version = jt_link_query(link, "VM.version", INFINITY, &cause);
    return version || jt_fail(error, jt_error_is(cause, JT_ERROR_UNSUPPORTED) ? JT_ERROR_REFUSED : cause->code, "%s",
                              cause->message);
}

static bool find_place(JtLink *link, JtTrace trace, Place *place, GError **error)
{
    const JtProcess *process = jt_link_process(link);
    const JtTraceKind *kind = &jt_trace_kinds[trace];
    bool recording = trace == JT_TRACE_RECORDING;
    place->folder = recording ? jt_flight_find_folder(link, error) : g_strdup(jt_sandbox_tmp_path(process));
    g_autoptr(JtRoom) room = place->folder ? jt_room_new(process, place->folder, error) : NULL;
    if (!room)
        return false;
    double bytes = jt_room_bytes(room);
    place->size = jt_trace_size(trace, bytes);
    if (bytes >= kind->least_room)
        return true;
    g_autofree char *shortage = jt_room_describe(room);
    return jt_fail(error, JT_ERROR_REFUSED, "%s, and %s needs %s of room: %s", shortage, jt_trace_name(trace),
                   jt_format(JT_BYTES, kind->least_room).text,
                   recording ? "a JVM that cannot write its recording ends itself. Make room first"
                             : "a log that cannot be written counts nothing. Make room, or go without the trace");
}

static void explain_recording(const JtLink *link, const JtTraces *traces, const Place *place, JtOutcome *outcome)
{
    const JtProcess *process = jt_link_process(link);
    bool has_recorder = link->jvm->compilers->has_recorder;
    if (jt_link_release(link) < JT_FIRST_HARMLESS_RECORDING && !has_recorder)
        jt_outcome_note(outcome, "WARNING: on JDK 22 and older the JVM will discard its compiled code, and run "
                                 "slowly until it has warmed up again.");
    /* Only JFR.check could tell. */
    if (has_recorder && !jt_traces_have_started_recorder(traces) && !jt_records_on_disk(process))
        jt_outcome_note(outcome, "WARNING: Flight Recorder has been used here. If a recording is running in memory "
                                 "(disk=false), it loses its history; save that first with JFR.dump.");
    jt_outcome_note(outcome,
                    "The first start costs the JVM about 2 s of CPU and 20M. It then samples every 10 ms, and keeps "
                    "the latest %s in its %.200s.",
                    jt_format(JT_BYTES, place->size).text, place->folder);
}

static void explain_log(JtTrace trace, const Place *place, JtOutcome *outcome)
{
    jt_outcome_note(outcome,
                    "The JVM writes a line for each %s to a file in its %.200s, which rotates within %s. Its own "
                    "logging stays as it is.",
                    trace == JT_TRACE_COMPILES ? "compile and trap" : "call that it compiles", place->folder,
                    jt_format(JT_BYTES, place->size).text);
    if (trace == JT_TRACE_INLINING)
        jt_outcome_note(outcome,
                        "That slows compiles, and covers only those from now on: a method that is warm shows nothing.");
}

static bool is_forced(const JtRequest *request)
{
    return json_is_true(json_object_get(jt_request_arguments(request), "force"));
}

/* This comes last of the guards, so that force is offered only where it would work. */
static bool check_risk(const JtLink *link, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    if (jt_flight_check_guest(link, NULL))
        return true;
    if (is_forced(request)) {
        jt_outcome_note(outcome, "WARNING: some of Truffle's compiles may fail and repeat until a restart.");
        return true;
    }
    outcome->offer = jt_request_new(jt_request_action(request), json_pack("{sb sb}", "on", true, "force", true));
    return jt_flight_check_guest(link, error);
}

static bool check_recording(JtLink *link, const JtRequest *request, Place *place, JtOutcome *outcome, GError **error)
{
    return jt_flight_check_history(jt_link_process(link), error) && jt_flight_check_memory(link, error) &&
           find_place(link, JT_TRACE_RECORDING, place, error) && check_risk(link, request, outcome, error);
}

static bool switch_trace(JtLink *link, JtTraces *traces, JtTrace trace, bool on, const JtRequest *request,
                         JtOutcome *outcome, GError **error)
{
    bool was = jt_traces_is_on(traces, trace);
    bool starts = on && !was;
    g_auto(Place) place = {0};
    if (starts && trace == JT_TRACE_RECORDING) {
        if (!check_recording(link, request, &place, outcome, error))
            return false;
        explain_recording(link, traces, &place, outcome);
    } else if (starts) {
        if (!find_place(link, trace, &place, error))
            return false;
        explain_log(trace, &place, outcome);
    }
    if (request->mode == JT_DRY_RUN)
        return true;
    if (!on)
        return jt_traces_switch_off(traces, trace, error);
    return jt_traces_switch_on(traces, trace, jt_request_action(request), place.size, error);
}

static bool guest_needs_recording(const JtLink *link)
{
    const JtGuest *guest = &link->context->guest;
    return guest->is_present && g_strcmp0(guest->route, JT_BY_GUEST_LOG) != 0 &&
           !jt_records_on_disk(jt_link_process(link));
}

/* Returns whether it has started one, or would. The log of compiles is of use without it. */
static bool add_guest_recording(JtLink *link, JtTraces *traces, const JtRequest *request, JtOutcome *outcome)
{
    if (!guest_needs_recording(link))
        return false;
    g_autoptr(GError) cause = NULL;
    if (check_possible(link, JT_TRACE_RECORDING, &cause) &&
        switch_trace(link, traces, JT_TRACE_RECORDING, true, request, outcome, &cause))
        return true;
    jt_outcome_note(outcome, "WARNING: this leaves out the flight recording that has Truffle's reasons: %s.",
                    cause->message);
    return false;
}

bool jt_trace_switch(JtLink *link, JtTraces *traces, JtTrace trace, const JtRequest *request, JtOutcome *outcome,
                     GError **error)
{
    const json_t *wish = json_object_get(jt_request_arguments(request), "on");
    const char *action = jt_request_action(request);
    if (!check_possible(link, trace, error))
        return false;
    jt_traces_review(traces);
    bool was = jt_traces_is_on(traces, trace);
    bool on = wish ? json_is_true(wish) : !was;
    if (!switch_trace(link, traces, trace, on, request, outcome, error))
        return false;

    bool with_recording = false;
    if (trace == JT_TRACE_COMPILES && on)
        with_recording = add_guest_recording(link, traces, request, outcome);
    else if (trace == JT_TRACE_COMPILES)
        with_recording = jt_traces_is_on_for(traces, JT_TRACE_RECORDING, action);
    if (with_recording && !on && !switch_trace(link, traces, JT_TRACE_RECORDING, false, request, outcome, error))
        return false;

    outcome->summary = g_strdup_printf("%s %s%s", on ? "start" : "stop", jt_trace_name(trace),
                                       with_recording ? ", and a flight recording of Truffle" : "");
    outcome->undo = jt_request_new(action, json_pack("{sb}", "on", was));
    if (on && !was) {
        json_object_set_new(outcome->undo, JT_ON_EXIT, json_true());
        jt_outcome_note(outcome, "jittop switches it off when it ends or the room runs short, and removes its files.");
    }
    return true;
}

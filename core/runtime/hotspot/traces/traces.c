#include "core/runtime/hotspot/traces/traces.h"

#include "core/model/undo_log.h"
#include "core/os/room_watch.h"
#include "core/os/sandbox.h"
#include "core/runtime/hotspot/logs/own_logs.h"
#include "core/runtime/hotspot/origins/origins.h"

#include <fcntl.h>
#include <math.h>

/* A compile is logged as it starts and counted as it ends, so each compiler thread may add one without a line. */
#define SILENT_COMPILES 16

typedef struct {
    JtTraces *traces;
    JtTrace id;
    bool is_on;
    json_t *undo; /* its entry in the undo log, from the moment that its start is asked for; otherwise NULL */
    JtTail *lines;
    JtRoomWatch *watch;
    double silent_since; /* the count of compiles when its log fell silent, or NAN */
    char *ending;
} Trace;

struct JtTraces {
    JtLink *link;
    JtLease *lease;
    JtUndoLog *on_exit;
    bool swept, logs_traps, started_recorder;
    Trace each[JT_TRACE_COUNT];
};

JtTraces *jt_traces_new(JtLink *link)
{
    JtTraces *traces = g_new(JtTraces, 1);
    *traces = (JtTraces){.link = link, .on_exit = jt_undo_log_new(NULL)};
    for (JtTrace id = 0; id < JT_TRACE_COUNT; id++)
        traces->each[id] = (Trace){.traces = traces, .id = id};
    return traces;
}

bool jt_traces_is_on(const JtTraces *traces, JtTrace trace)
{
    return traces->each[trace].is_on;
}

bool jt_traces_is_on_for(const JtTraces *traces, JtTrace trace, const char *action)
{
    const Trace *each = &traces->each[trace];
    return each->is_on && g_strcmp0(jt_json_get_text(each->undo, "action"), action) == 0;
}

const char *jt_traces_ending(const JtTraces *traces, JtTrace trace)
{
    return traces->each[trace].ending;
}

bool jt_traces_log_traps(const JtTraces *traces)
{
    return jt_traces_is_on(traces, JT_TRACE_COMPILES) && traces->logs_traps;
}

bool jt_traces_have_started_recorder(const JtTraces *traces)
{
    return traces->started_recorder;
}

JtTail *jt_traces_lines(const JtTraces *traces, JtTrace trace)
{
    return traces->each[trace].lines;
}

static JtTraceLine line_of(const JtTraces *traces, const JtLease *lease)
{
    JtLink *link = traces->link;
    return (JtTraceLine){
        .jvm = link->jvm, .attach = &link->attach, .timeout = link->context->policy.timeout, .lease = lease};
}

static void mark_off(Trace *trace)
{
    g_clear_pointer(&trace->watch, jt_room_watch_free);
    g_clear_pointer(&trace->lines, jt_tail_free);
    trace->is_on = false;
    JtUndoLog *log = trace->traces->on_exit;
    if (trace->undo)
        jt_undo_log_remove(log, jt_undo_log_find(log, trace->undo));
    trace->undo = NULL;
}

/* Its start failed, and so did the stop after that. Nothing reads it, and the JVM may yet start it. */
static bool is_in_doubt(const Trace *trace)
{
    return trace->undo && !trace->is_on;
}

bool jt_traces_switch_off(JtTraces *traces, JtTrace trace, GError **error)
{
    JtTraceLine line = line_of(traces, traces->lease);
    if (traces->each[trace].undo && !jt_trace_stop(&line, trace, error))
        return false;
    mark_off(&traces->each[trace]);
    return true;
}

/* Takes over the cause. */
static void note_ending(Trace *trace, char *cause)
{
    g_free(trace->ending);
    trace->ending = g_strdup_printf("jittop ended %s, since %s", jt_trace_name(trace->id), cause);
    g_free(cause);
    g_autofree char *who = jt_identity_describe(jt_link_identity(trace->traces->link));
    jt_policy_notify(&trace->traces->link->context->policy, JT_NOTICE_ENDED, "%s: %s", who, trace->ending);
}

void jt_traces_review(JtTraces *traces)
{
    for (Trace *trace = traces->each; trace < traces->each + JT_TRACE_COUNT; trace++) {
        const char *shortage = trace->watch ? jt_room_watch_shortage(trace->watch) : NULL;
        if (shortage) {
            note_ending(trace, g_strdup(shortage));
            mark_off(trace);
        }
    }
}

void jt_traces_check_flow(JtTraces *traces, JtTrace id, bool had_lines, double compiles)
{
    Trace *trace = &traces->each[id];
    if (had_lines)
        trace->silent_since = NAN;
    else if (isnan(trace->silent_since))
        trace->silent_since = compiles;
    double unlogged = compiles - trace->silent_since;
    if (unlogged > SILENT_COMPILES + traces->link->jvm->compilers->threads->len &&
        jt_traces_switch_off(traces, id, NULL))
        note_ending(trace, g_strdup("the JVM went on compiling and wrote nothing to it"));
}

typedef struct {
    JtTraces *traces;
    GError *error;
    GString *left_on; /* their names */
} Leaving;

/* After a failure the JVM is not asked again. */
static void run_undo(const JtRequest *undo, void *data)
{
    Leaving *leaving = data;
    Trace *trace = leaving->traces->each;
    while (trace->undo != undo->body)
        trace++;
    if (!leaving->error && jt_traces_switch_off(leaving->traces, trace->id, &leaving->error))
        return;
    g_string_append_printf(leaving->left_on, "%s%s", leaving->left_on->len ? " and " : "", jt_trace_name(trace->id));
    mark_off(trace);
}

/* The logs go first. A recording is slower to stop, and a failure to stop it must not leave them on. */
static void put_undos_in_order(JtTraces *traces)
{
    for (JtTrace trace = 0; trace < JT_TRACE_COUNT; trace++) {
        json_t *undo = json_incref(traces->each[trace].undo);
        if (!undo)
            continue;
        jt_undo_log_remove(traces->on_exit, jt_undo_log_find(traces->on_exit, undo));
        jt_undo_log_add(traces->on_exit, undo, NULL);
    }
}

/* If something stays on, the lease stays behind for the next jittop. */
static void end_own_lease(JtTraces *traces)
{
    g_autoptr(GString) left_on = g_string_new(NULL);
    Leaving leaving = {.traces = traces, .left_on = left_on};
    put_undos_in_order(traces);
    jt_undo_log_run(traces->on_exit, run_undo, &leaving);
    g_autoptr(GError) error = leaving.error;
    bool stays = error && jt_process_refresh(jt_link_process(traces->link), NULL);
    g_autofree char *who = jt_identity_describe(jt_link_identity(traces->link));
    if (stays)
        jt_policy_notify(&traces->link->context->policy, JT_NOTICE_LEFT_ON,
                         "cannot switch off %s in %s: %s.\n  Once it answers:   jittop snapshot %d", left_on->str, who,
                         error->message, jt_link_identity(traces->link)->pid);
    jt_lease_free(traces->lease, !stays);
}

void jt_traces_free(JtTraces *traces)
{
    jt_traces_review(traces);
    if (traces->lease)
        end_own_lease(traces);
    for (JtTrace trace = 0; trace < JT_TRACE_COUNT; trace++)
        g_free(traces->each[trace].ending);
    jt_undo_log_free(traces->on_exit);
    g_free(traces);
}

/* Returns whether the JVM answered. */
static bool end_abandoned_lease(const JtTraces *traces, JtLease *lease)
{
    JtTraceLine line = line_of(traces, lease);
    bool recorded =
        faccessat(lease->directory, jt_trace_kinds[JT_TRACE_RECORDING].file, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
    bool stopped = jt_trace_stop(&line, JT_TRACE_COMPILES, NULL) && jt_trace_stop(&line, JT_TRACE_INLINING, NULL) &&
                   (!recorded || jt_trace_stop(&line, JT_TRACE_RECORDING, NULL));
    jt_lease_free(lease, stopped || !jt_process_refresh(jt_link_process(traces->link), NULL));
    return stopped;
}

void jt_traces_sweep(JtTraces *traces)
{
    for (JtTrace trace = 0; trace < JT_TRACE_COUNT; trace++)
        if (is_in_doubt(&traces->each[trace]) && !jt_traces_switch_off(traces, trace, NULL))
            return;
    for (int slot = 0; !traces->swept && slot < JT_LEASE_SLOTS; slot++) {
        JtLease *abandoned = jt_lease_adopt(jt_link_process(traces->link), slot);
        if (abandoned && !end_abandoned_lease(traces, abandoned))
            return;
    }
    traces->swept = true;
}

/* On the thread of the room's watch. A link serves one thread, so this opens the JVM again. */
static bool stop_for_lack_of_room(void *data)
{
    const Trace *trace = data;
    const JtIdentity *identity = jt_link_identity(trace->traces->link);
    g_autoptr(JtProcess) process = jt_process_open(identity->pid, NULL);
    if (!process)
        return false;
    g_autofree char *unique = jt_process_unique(process);
    g_autofree char *id = jt_identity_digest(unique);
    JtTraceLine line = line_of(trace->traces, trace->traces->lease);
    line.attach = &(JtAttach){0};
    line.jvm = g_str_equal(id, identity->id) ? jt_jvm_open(process) : NULL;
    if (!line.jvm)
        return false;
    jt_jvm_refresh_counters(line.jvm);
    bool stopped = jt_trace_stop(&line, trace->id, NULL);
    jt_jvm_free(line.jvm);
    return stopped;
}

static bool watch_room(Trace *trace, const char *folder, const char *files, GError **error)
{
    JtRoom *room = jt_room_new(jt_link_process(trace->traces->link), folder, error);
    if (room)
        trace->watch = jt_room_watch_new(room, files, stop_for_lack_of_room, trace);
    return room != NULL;
}

static int open_log(void *data)
{
    const Trace *trace = data;
    const JtTraces *traces = trace->traces;
    return jt_sandbox_reopen(jt_sandbox_entry(jt_link_process(traces->link), traces->lease->directory,
                                              jt_trace_kinds[trace->id].file, S_IFREG),
                             O_RDONLY);
}

static bool start_log(Trace *trace, double size, GError **error)
{
    JtTraces *traces = trace->traces;
    JtTraceLine line = line_of(traces, traces->lease);
    bool traps = false;
    g_autofree char *reply = jt_trace_start_log(&line, trace->id, size, &traps, error);
    if (!reply)
        return false;
    int fd = open_log(trace);
    if (fd < 0)
        return jt_fail(error, JT_ERROR_REFUSED, "the JVM did not open the log: %.200s", g_strstrip(reply));
    traces->logs_traps |= traps;
    trace->lines = jt_tail_new(fd, open_log, trace);
    trace->silent_since = NAN;
    return watch_room(trace, traces->lease->path, jt_trace_kinds[trace->id].file, error);
}

static bool start_recording(Trace *trace, double size, GError **error)
{
    JtTraces *traces = trace->traces;
    JtTraceLine line = line_of(traces, traces->lease);
    if (!jt_records_on_disk(jt_link_process(traces->link))) {
        traces->started_recorder = true;
        jt_event_merger_announce(traces->link->context->events, JT_JIT_NEW_RECORDING, &jt_from_jfr);
    }
    if (!jt_trace_start_recording(&line, size, error))
        return false;
    g_autofree char *repository = NULL;
    g_auto(JtFd) folder = jt_own_repository_open(jt_link_process(traces->link), &repository);
    if (folder < 0)
        return jt_fail(error, JT_ERROR_REFUSED, "cannot find the folder in which the JVM records, to watch its room");
    return watch_room(trace, repository, "*.jfr", error);
}

bool jt_traces_switch_on(JtTraces *traces, JtTrace id, const char *action, double size, GError **error)
{
    Trace *trace = &traces->each[id];
    if (trace->is_on)
        return true;
    if (!jt_traces_switch_off(traces, id, error))
        return false;
    jt_traces_sweep(traces);
    if (!traces->lease)
        traces->lease = jt_lease_new(jt_link_process(traces->link), error);
    if (!traces->lease)
        return false;
    g_clear_pointer(&trace->ending, g_free);
    /* One action can start two traces, and the log finds an entry by its content. */
    trace->undo = jt_request_new(action, json_pack("{sb si}", "on", false, "trace", (int)id));
    jt_undo_log_add(traces->on_exit, trace->undo, NULL);
    bool started = id == JT_TRACE_RECORDING ? start_recording(trace, size, error) : start_log(trace, size, error);
    trace->is_on = started;
    if (!started) {
        g_clear_pointer(&trace->lines, jt_tail_free);
        jt_traces_switch_off(traces, id, NULL);
    }
    return started;
}

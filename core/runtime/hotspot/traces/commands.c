#include "core/runtime/hotspot/traces/commands.h"

#include "core/model/text.h"
#include "core/os/sandbox.h"
#include "core/runtime/hotspot/logs/own_logs.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#define MIB (1 << 20)
/* The first start loads hundreds of classes. */
#define RECORDING_TIMEOUTS 4
/* Keeps one jittop from removing the empty repository while another starts a recording in it. */
#define RECORDING_LOCK "recording"
#define LARGEST_RECORDING (50 * MIB)
#define LARGEST_LOG (24 * MIB)
/* The one being written, and those that rotation keeps. */
#define LOG_FILES 3
/* A recording has a chunk of 12M in hand beside its size, and blocks are reserved past the end of every file. */
#define SHARE_OF_ROOM 0.25

#define RECORDED_EVENTS                                                                                                \
    "+jdk.ExecutionSample#enabled=true +jdk.ExecutionSample#period=10ms +jdk.ObjectAllocationSample#enabled=true "     \
    "+jdk.ObjectAllocationSample#throttle=150/s +jdk.ObjectAllocationSample#stackTrace=true "                          \
    "+jdk.Compilation#enabled=true +jdk.Compilation#threshold=0ms +jdk.CompilationFailure#enabled=true "               \
    "+jdk.Deoptimization#enabled=true +jdk.Deoptimization#stackTrace=false"

const JtTraceKind jt_trace_kinds[JT_TRACE_COUNT] = {
    [JT_TRACE_COMPILES] = {.file = "compiles.log", .least_room = 24 * MIB},
    [JT_TRACE_INLINING] = {.file = "inlining.log", .least_room = 24 * MIB},
    [JT_TRACE_RECORDING] = {.file = "recording", .least_room = 48 * MIB},
};

double jt_trace_size(JtTrace trace, double room)
{
    double largest = trace == JT_TRACE_RECORDING ? LARGEST_RECORDING : LARGEST_LOG;
    return fmin(largest, floor(room * SHARE_OF_ROOM / MIB) * MIB);
}

static char *G_GNUC_PRINTF(4, 5) send(const JtTraceLine *line, int timeouts, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    JtDeadline deadline = jt_deadline(timeouts * line->timeout, NULL);
    return jt_attach_command(line->attach, line->jvm, command, &deadline, error);
}

char *jt_trace_start_log(const JtTraceLine *line, JtTrace trace, double size, bool *traps, GError **error)
{
    g_autofree char *listed = send(line, 1, error, "VM.log list");
    if (!listed)
        return NULL;
    *traps = trace == JT_TRACE_COMPILES && strstr(listed, " deoptimization,"); /* one unknown tag fails the command */
    const char *more_tags = "";
    if (trace == JT_TRACE_INLINING)
        more_tags = ",jit+inlining=debug";
    else if (*traps)
        more_tags = ",deoptimization=debug";
    return send(line, 1, error,
                "VM.log output=file=%s/%s output_options=filecount=%d,filesize=%.0f what=jit+compilation=debug%s "
                "decorators=uptime,tid",
                line->lease->path, jt_trace_kinds[trace].file, LOG_FILES - 1, floor(size / LOG_FILES), more_tags);
}

/* `VM.log disable` would end the owner's logging too, so the one output is emptied, which removes it. */
static bool stop_log(const JtTraceLine *line, JtTrace trace, GError **error)
{
    g_autofree char *output = g_strdup_printf("file=%s/%s ", line->lease->path, jt_trace_kinds[trace].file);
    g_autofree char *listed = send(line, 1, error, "VM.log list");
    if (!listed || !strstr(listed, output))
        return listed != NULL;
    g_autofree char *reply = send(line, 1, error, "VM.log output=%swhat=all=off", output);
    return reply != NULL;
}

bool jt_trace_start_recording(const JtTraceLine *line, double size, GError **error)
{
    const JtProcess *process = line->jvm->process;
    JtDeadline deadline = jt_deadline(RECORDING_TIMEOUTS * line->timeout, NULL);
    g_autoptr(JtTargetFile) lock = jt_target_file_lock(process, RECORDING_LOCK, &deadline, error);
    if (!lock)
        return false;
    g_auto(JtFd) marker = jt_sandbox_create(process, line->lease->directory, jt_trace_kinds[JT_TRACE_RECORDING].file);
    if (marker < 0)
        return jt_fail(error, JT_ERROR_FAILED, "cannot write in the JVM's %s: %s", line->lease->path,
                       jt_sandbox_creation_failure(errno));
    g_autofree char *reply =
        send(line, RECORDING_TIMEOUTS, error, "JFR.start name=jittop-%d settings=none maxsize=%.0f " RECORDED_EVENTS,
             line->lease->slot, size);
    return reply &&
           (strstr(reply, "Started recording") ||
            jt_fail(error, JT_ERROR_REFUSED, "the JVM did not start the recording: %.200s", g_strstrip(reply)));
}

/* That fails while another recording has a chunk there. The JVM makes a new folder for its next recording. */
static void remove_empty_repository(const JtProcess *process, const char *path)
{
    JtDeadline at_once = jt_deadline(0, NULL);
    g_autoptr(JtTargetFile) lock = jt_target_file_lock(process, RECORDING_LOCK, &at_once, NULL);
    if (!lock || !path)
        return;
    g_autofree char *parent_path = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_auto(JtFd) parent = jt_sandbox_resolve(process, parent_path);
    jt_sandbox_remove(process, parent, name, S_IFDIR);
}

/* Any JFR command starts Flight Recorder, which before JDK 23 throws compiled code away. */
static bool stop_recording(const JtTraceLine *line, GError **error)
{
    const JtProcess *process = line->jvm->process;
    /* The JVM takes requests in order, so after this answer no start that timed out can still be waiting. */
    g_autofree char *answer = send(line, RECORDING_TIMEOUTS, error, "VM.version");
    if (!answer)
        return false;
    g_autofree char *repository = NULL;
    if (jt_recorder_runs(process)) {
        int folder = jt_own_repository_open(process, &repository); /* only its path is needed */
        jt_close(&folder);
        g_autofree char *reply = send(line, RECORDING_TIMEOUTS, error, "JFR.stop name=jittop-%d", line->lease->slot);
        if (!reply)
            return false;
    }
    remove_empty_repository(process, repository);
    return true;
}

bool jt_trace_stop(const JtTraceLine *line, JtTrace trace, GError **error)
{
    bool stopped = trace == JT_TRACE_RECORDING ? stop_recording(line, error) : stop_log(line, trace, error);
    if (stopped)
        jt_lease_remove_files(line->lease, jt_trace_kinds[trace].file);
    return stopped;
}

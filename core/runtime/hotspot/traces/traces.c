#include "core/runtime/hotspot/traces/traces.h"

#include "core/collect/settings.h"
#include "core/os/room_watch.h"
#include "core/os/sandbox.h"
#include "core/runtime/hotspot/logs/own_logs.h"

#include <fcntl.h>
#include <math.h>

/* A compile is logged as it starts and counted as it ends, so each compiler thread may add one without a line. */
#define SILENT_COMPILES 16

typedef enum {
    OFF,
    ON,
    IN_DOUBT, /* its start failed, and so did the stop after that. Nothing reads it, and the JVM may yet start it */
} State;

typedef struct {
    JtTaps *taps;
    JtTap id;
    State state;
    JtTail *lines;
    JtRoomWatch *watch;
    double silent_since; /* the count of compiles when its log fell silent, or NAN */
    char *ending;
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
    *taps = (JtTaps){.source = source, .settings = settings};
    for (JtTap id = 0; id < JT_TAP_COUNT; id++)
        taps->each[id] = (Tap){.taps = taps, .id = id};
    return taps;
}

bool jt_taps_is_on(const JtTaps *taps, JtTap tap)
{
    return taps->each[tap].state == ON;
}

const char *jt_taps_ending(const JtTaps *taps, JtTap tap)
{
    return taps->each[tap].ending;
}

bool jt_taps_log_traps(const JtTaps *taps)
{
    return jt_taps_is_on(taps, JT_TAP_COMPILES) && taps->logs_traps;
}

int jt_taps_fresh_recordings(const JtTaps *taps)
{
    return taps->fresh_recordings;
}

JtTail *jt_taps_lines(const JtTaps *taps, JtTap tap)
{
    return taps->each[tap].lines;
}

static JtTapLine line_of(const JtTaps *taps, const JtLease *lease)
{
    return (JtTapLine){taps->source, taps->settings->timeout, lease};
}

static void mark_off(Tap *tap)
{
    g_clear_pointer(&tap->watch, jt_room_watch_free);
    g_clear_pointer(&tap->lines, jt_tail_free);
    tap->state = OFF;
}

bool jt_taps_switch_off(JtTaps *taps, JtTap tap, GError **error)
{
    JtTapLine line = line_of(taps, taps->lease);
    if (taps->each[tap].state != OFF && !jt_tap_stop(&line, tap, error))
        return false;
    mark_off(&taps->each[tap]);
    return true;
}

/* Takes over the cause. */
static void note_ending(Tap *tap, char *cause)
{
    g_free(tap->ending);
    tap->ending = g_strdup_printf("jittop ended %s, since %s", jt_tap_kinds[tap->id].what, cause);
    g_free(cause);
    g_autofree char *who = jt_identity_describe(&tap->taps->source->identity);
    jt_settings_notify(tap->taps->settings, JT_NOTICE_ENDED, "%s: %s", who, tap->ending);
}

void jt_taps_review(JtTaps *taps)
{
    for (Tap *tap = taps->each; tap < taps->each + JT_TAP_COUNT; tap++) {
        const char *shortage = tap->watch ? jt_room_watch_shortage(tap->watch) : NULL;
        if (shortage) {
            note_ending(tap, g_strdup(shortage));
            mark_off(tap);
        }
    }
}

void jt_taps_check_flow(JtTaps *taps, JtTap id, bool had_lines, double compiles)
{
    Tap *tap = &taps->each[id];
    if (had_lines)
        tap->silent_since = NAN;
    else if (isnan(tap->silent_since))
        tap->silent_since = compiles;
    double unlogged = compiles - tap->silent_since;
    if (unlogged > SILENT_COMPILES + taps->source->jvm->compilers->threads->len && jt_taps_switch_off(taps, id, NULL))
        note_ending(tap, g_strdup("the JVM went on compiling and wrote nothing to it"));
}

/* After a failure the JVM is not asked again, and the lease stays behind for the next jittop. */
static void end_own_lease(JtTaps *taps)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) left_on = g_string_new(NULL);
    for (JtTap tap = 0; tap < JT_TAP_COUNT; tap++) {
        if (!error)
            jt_taps_switch_off(taps, tap, &error);
        if (taps->each[tap].state != OFF)
            g_string_append_printf(left_on, "%s%s", left_on->len ? " and " : "", jt_tap_kinds[tap].what);
        mark_off(&taps->each[tap]);
    }
    bool stays = error && jt_process_refresh(taps->source->process, NULL);
    g_autofree char *who = jt_identity_describe(&taps->source->identity);
    if (stays)
        jt_settings_notify(taps->settings, JT_NOTICE_LEFT_ON,
                           "cannot switch off %s in %s: %s.\n  Once it answers:   jittop snapshot %d", left_on->str,
                           who, error->message, taps->source->identity.pid);
    jt_lease_free(taps->lease, !stays);
}

void jt_taps_free(JtTaps *taps)
{
    jt_taps_review(taps);
    if (taps->lease)
        end_own_lease(taps);
    for (JtTap tap = 0; tap < JT_TAP_COUNT; tap++)
        g_free(taps->each[tap].ending);
    g_free(taps);
}

/* Returns whether the JVM answered. */
static bool end_abandoned_lease(const JtTaps *taps, JtLease *lease)
{
    JtTapLine line = line_of(taps, lease);
    bool recorded = faccessat(lease->directory, jt_tap_kinds[JT_TAP_RECORDING].file, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
    bool stopped = jt_tap_stop(&line, JT_TAP_COMPILES, NULL) && jt_tap_stop(&line, JT_TAP_INLINING, NULL) &&
                   (!recorded || jt_tap_stop(&line, JT_TAP_RECORDING, NULL));
    jt_lease_free(lease, stopped || !jt_process_refresh(taps->source->process, NULL));
    return stopped;
}

void jt_taps_sweep(JtTaps *taps)
{
    for (JtTap tap = 0; tap < JT_TAP_COUNT; tap++)
        if (taps->each[tap].state == IN_DOUBT && !jt_taps_switch_off(taps, tap, NULL))
            return;
    for (int slot = 0; !taps->swept && slot < JT_LEASE_SLOTS; slot++) {
        JtLease *abandoned = jt_lease_adopt(taps->source->process, slot);
        if (abandoned && !end_abandoned_lease(taps, abandoned))
            return;
    }
    taps->swept = true;
}

/* On the thread of the room's watch. A source serves one thread, so this opens another. */
static bool stop_for_lack_of_room(void *data)
{
    const Tap *tap = data;
    const JtTaps *taps = tap->taps;
    g_autoptr(JtSource) source = jt_local_source_open(taps->source->identity.pid, true, NULL);
    if (!source || !source->jvm || !g_str_equal(source->identity.id, taps->source->identity.id))
        return false;
    return jt_tap_stop(&(JtTapLine){source, taps->settings->timeout, taps->lease}, tap->id, NULL);
}

static bool watch_room(Tap *tap, const char *folder, const char *files, GError **error)
{
    JtRoom *room = jt_room_new(tap->taps->source->process, folder, error);
    if (room)
        tap->watch = jt_room_watch_new(room, files, stop_for_lack_of_room, tap);
    return room != NULL;
}

static int open_log(void *data)
{
    const Tap *tap = data;
    const JtTaps *taps = tap->taps;
    return jt_sandbox_reopen(
        jt_sandbox_entry(taps->source->process, taps->lease->directory, jt_tap_kinds[tap->id].file, S_IFREG), O_RDONLY);
}

static bool start_log(Tap *tap, double size, GError **error)
{
    JtTaps *taps = tap->taps;
    JtTapLine line = line_of(taps, taps->lease);
    bool traps = false;
    g_autofree char *reply = jt_tap_start_log(&line, tap->id, size, &traps, error);
    if (!reply)
        return false;
    int fd = open_log(tap);
    if (fd < 0)
        return jt_fail(error, JT_ERROR_REFUSED, "the JVM did not open the log: %.200s", g_strstrip(reply));
    taps->logs_traps |= traps;
    tap->lines = jt_tail_new(fd, open_log, tap);
    tap->silent_since = NAN;
    return watch_room(tap, taps->lease->path, jt_tap_kinds[tap->id].file, error);
}

static bool start_recording(Tap *tap, double size, GError **error)
{
    JtTaps *taps = tap->taps;
    JtTapLine line = line_of(taps, taps->lease);
    taps->fresh_recordings += !jt_records_on_disk(taps->source->process);
    if (!jt_tap_start_recording(&line, size, error))
        return false;
    g_autofree char *repository = NULL;
    g_auto(JtFd) folder = jt_own_repository_open(taps->source->process, &repository);
    if (folder < 0)
        return jt_fail(error, JT_ERROR_REFUSED, "cannot find the folder in which the JVM records, to watch its room");
    return watch_room(tap, repository, "*.jfr", error);
}

bool jt_taps_switch_on(JtTaps *taps, JtTap id, double size, GError **error)
{
    Tap *tap = &taps->each[id];
    if (tap->state == ON)
        return true;
    if (!jt_taps_switch_off(taps, id, error))
        return false;
    jt_taps_sweep(taps);
    if (!taps->lease)
        taps->lease = jt_lease_new(taps->source->process, error);
    if (!taps->lease)
        return false;
    g_clear_pointer(&tap->ending, g_free);
    bool started = id == JT_TAP_RECORDING ? start_recording(tap, size, error) : start_log(tap, size, error);
    tap->state = started ? ON : IN_DOUBT;
    if (!started) {
        g_clear_pointer(&tap->lines, jt_tail_free);
        jt_taps_switch_off(taps, id, NULL);
    }
    return started;
}

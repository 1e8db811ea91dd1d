/* A hub of two stand-ins whose actions are switches. A thread updates it, as `jittop serve` does, and its wishes lapse
 * by a clock that only the test moves. There is one rig at a time. */
#pragma once

#include "core/os/lock.h"
#include "core/serve/hub.h"
#include "plugins/registry.h"
#include "tests/unit/stand_in.h"
#include "tests/unit/unit.h"

#include <poll.h>
#include <sys/eventfd.h>

#define TRACE "deopts.trace"
#define RECORDING "profile.record"

typedef struct {
    JtSettings *settings;
    StandIn *shop, *till; /* "app-shop" with pid 11, and "app-till" with pid 12 */
    JtHub *hub;
    int wake;
    GThread *updater;
    atomic_bool stopping;
} Rig;

static _Atomic gint64 rig_time;
static GMutex rig_log_mutex;
static GString *rig_log_text;

static inline gint64 rig_clock(void)
{
    return rig_time;
}

static inline void rig_log_line(const char *line)
{
    JT_LOCK(&rig_log_mutex);
    g_string_append_printf(rig_log_text, "%s\n", line);
}

static inline char *rig_log(void)
{
    JT_LOCK(&rig_log_mutex);
    return g_strdup(rig_log_text->str);
}

static inline void *rig_update(void *data)
{
    Rig *rig = data;
    while (!rig->stopping) {
        jt_hub_update(rig->hub);
        eventfd_t news = 0;
        poll(&(struct pollfd){.fd = rig->wake, .events = POLLIN}, 1, 1000);
        eventfd_read(rig->wake, &news);
    }
    return NULL;
}

static inline Rig *rig_new(void)
{
    Rig *rig = g_new0(Rig, 1);
    rig->settings = jt_settings_new(jt_plugins);
    rig->shop = stand_in_new(rig->settings, "app-shop", 11);
    rig->till = stand_in_new(rig->settings, "app-till", 12);
    stand_in_act_as_switches(rig->shop);
    stand_in_act_as_switches(rig->till);
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    g_ptr_array_add(targets, stand_in_target(rig->shop));
    g_ptr_array_add(targets, stand_in_target(rig->till));
    JtFleet *fleet = jt_fleet_new(rig->settings, (JtFleetPlan){.targets = targets});
    rig_log_text = g_string_new(NULL);
    rig->wake = fleet->wake;
    rig->hub = jt_hub_new(fleet, rig_log_line);
    jt_hub_set_clock(rig->hub, rig_clock);
    rig->updater = g_thread_new("updater", rig_update, rig);
    return rig;
}

static inline void rig_free(Rig *rig)
{
    rig->stopping = true;
    eventfd_write(rig->wake, 1);
    g_thread_join(rig->updater);
    jt_hub_free(rig->hub);
    stand_in_free(rig->shop);
    stand_in_free(rig->till);
    jt_settings_free(rig->settings);
    g_string_free(rig_log_text, TRUE);
    g_free(rig);
}

/* Returns once the hub has seen the new time. */
static inline void rig_pass(Rig *rig, int seconds)
{
    rig_time += (gint64)seconds * G_USEC_PER_SEC;
    jt_hub_update(rig->hub);
}

typedef enum { OFF, ON } Position;

static inline json_t *switch_body(const char *target, const char *action, Position position)
{
    return json_pack("{ss s{sb} ss}", "action", action, "arguments", "on", position == ON, "target", target);
}

/* As a client of the server would. Takes over the body. NULL if that picks no single target. */
static inline JtReceipt *rig_request(Rig *rig, json_t *taken, JtRequestMode mode, GError **error)
{
    g_autoptr(json_t) body = taken;
    JtRequest request = jt_request_issue(body, mode, JT_FROM_HTTP);
    g_auto(JtIdentity) picked = {0};
    return jt_hub_act(rig->hub, &request, &picked, error);
}

/* What a target has been asked for real, such as "deopts.trace on, deopts.trace off (cleanup)". A worker takes
 * requests in their order, so a dry run goes first, to wait for all that are queued. */
static inline char *rig_changes(Rig *rig, StandIn *stand_in)
{
    jt_receipt_free(rig_request(rig, switch_body(stand_in_identity(stand_in)->id, TRACE, OFF), JT_DRY_RUN, NULL));
    GString *changes = g_string_new(NULL);
    for (guint i = 0; i < stand_in_count(stand_in, STAND_IN_REQUEST); i++) {
        const JtRequest *request = stand_in_request(stand_in, i);
        if (request->mode == JT_DRY_RUN)
            continue;
        if (changes->len)
            g_string_append(changes, ", ");
        g_string_append(changes, jt_request_action(request));
        g_string_append(changes, jt_request_switches_off(request) ? " off" : " on");
        if (request->origin == JT_FROM_CLEANUP)
            g_string_append(changes, " (cleanup)");
    }
    return g_string_free(changes, FALSE);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

/* The targets of a server, shared by all its clients. Workers poll them once an interval for whatever any client has
 * asked for lately, and a request takes the latest snapshots. Any thread may call. */
#pragma once

#include "core/target/fleet.h"

typedef struct JtHub JtHub;

typedef struct {
    char *const *selectors; /* see jt_snapshots_pick; ends with NULL. With none, all targets */
    guint32 panes;
    bool opens; /* what the selectors pick is opened */
    bool detail;
    bool scrapes; /* it is for metrics, and will be repeated at some long interval */
} JtWish;

/* Takes over the fleet. */
JtHub *jt_hub_new(JtFleet *fleet, void (*log)(const char *line));
void jt_hub_free(JtHub *hub);
/* Wishes lapse by this clock, which is g_get_monotonic_time unless a test gives another. Waits do not use it. */
void jt_hub_set_clock(JtHub *hub, gint64 (*clock)(void));

/* Takes in the workers' news. Call it when the fleet's `wake` is readable. */
void jt_hub_update(JtHub *hub);

typedef enum { JT_NO_PROMETHEUS, JT_SOME_PROMETHEUS, JT_ONLY_PROMETHEUS } JtPrometheusShare;

/* How many of the targets have turned out to be a Prometheus's JVMs. Those are never served: Prometheus would scrape
 * its own data back, and a client could reach other hosts with this one's tokens. */
JtPrometheusShare jt_hub_prometheus_share(JtHub *hub);

/* JtSnapshots that have every pane of the wish. It waits a little for those that were not being polled. */
GPtrArray *jt_hub_read(JtHub *hub, const JtWish *wish, GError **error);

/* Runs a request from JT_FROM_HTTP on the one target that its "target" picks, which *picked then describes. NULL if
 * there is none. After a change it waits a little for a snapshot that shows it. */
JtReceipt *jt_hub_act(JtHub *hub, const JtRequest *request, JtIdentity *picked, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtHub, jt_hub_free)

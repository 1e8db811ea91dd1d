/* The JVMs that come through a Prometheus, which can be thousands: which they are, and how many stand how. */
#pragma once

#include "core/model/snapshot.h"

/* Worst first. */
typedef enum {
    JT_STANDS_CRITICAL,
    JT_STANDS_WARNED,
    JT_STANDS_UNJUDGED, /* also one without an alert whose figures are stale, or that has ended */
    JT_STANDS_QUIET,
    JT_STANDINGS,
} JtStanding;

typedef struct {
    guint total;
    guint of[JT_STANDINGS];
    guint unknown; /* of the quiet ones, those with that verdict, as most have that are known by their own metrics */
    guint stale;   /* of the total, those whose latest figures could not be had */
} JtCensus;

typedef struct {
    const char *rule;    /* borrowed from an alert */
    JtSeverity severity; /* the worst that it has anywhere */
    guint jvms;
} JtRuleCount;

/* Whether a Prometheus has listed it, even if it has since been opened on its own host. */
bool jt_snapshot_is_from_prometheus(const JtSnapshot *snapshot);
/* Whether it is such a one and is not open, so that it has only its row of `targets`, alerts and a verdict. */
bool jt_snapshot_is_only_listed(const JtSnapshot *snapshot);
/* Of one from Prometheus. */
JtStanding jt_snapshot_standing(const JtSnapshot *snapshot);
/* As jt_identity_describe, but for one from Prometheus "shop (pid 7) in shop-5d8f on 10.1.2.3:8080". */
char *jt_snapshot_describe(const JtSnapshot *snapshot);

/* Leaves out a snapshot that is not from Prometheus. */
void jt_census_add(JtCensus *census, const JtSnapshot *snapshot);
JtCensus jt_census_of(const GPtrArray *snapshots);
/* JtRuleCounts of the snapshots' alerts: the gravest first, and then the most common. */
GArray *jt_census_of_rules(const GPtrArray *snapshots);
guint jt_census_alerting(const JtCensus *census);
/* "12 critical", or NULL if none stands so. */
char *jt_census_describe_one(const JtCensus *census, JtStanding standing);
/* "5000 JVMs: 12 critical, 100 not judged, 4888 with no alert" */
char *jt_census_describe(const JtCensus *census);

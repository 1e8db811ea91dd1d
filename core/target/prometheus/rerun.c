#include "core/target/prometheus/rerun.h"

#include "core/runtime/page_source.h"
#include "core/target/prometheus/own_page.h"
#include "core/target/target.h"

#define ROUTE "prometheus"
/* Some programs work their start out anew for each page. */
#define START_WOBBLE_US ((gint64)2 * G_USEC_PER_SEC)

typedef enum { EARLIER_RUN, THIS_RUN, LATER_RUN } Run;

struct JtRerun {
    const JtSettings *settings;
    JtIdentity identity;
    JtTarget *target;     /* NULL before the first page */
    JtPageSource *source; /* the target's */
    JtSnapshot *latest;
};

JtRerun *jt_rerun_new(const JtIdentity *identity, const JtSettings *settings)
{
    JtRerun *rerun = g_new0(JtRerun, 1);
    rerun->settings = settings;
    jt_identity_copy(&rerun->identity, identity);
    return rerun;
}

void jt_rerun_free(JtRerun *rerun)
{
    g_clear_pointer(&rerun->latest, jt_snapshot_unref);
    g_clear_pointer(&rerun->target, jt_target_free);
    jt_identity_clear(&rerun->identity);
    g_free(rerun);
}

static Run run_of(const JtRerun *rerun, const JtMetricPage *page)
{
    g_auto(JtIdentity) scraped = {0};
    jt_page_identify(page, rerun->settings->policy.mappings, &scraped);
    if (scraped.started <= 0 || rerun->identity.started <= 0)
        return THIS_RUN;
    gint64 later_by = scraped.started - rerun->identity.started;
    if (later_by > START_WOBBLE_US)
        return LATER_RUN;
    return later_by < -START_WOBBLE_US ? EARLIER_RUN : THIS_RUN;
}

static void note_restart(JtRerun *rerun)
{
    if (!rerun->latest || rerun->latest->state == JT_TARGET_GONE)
        return;
    g_autoptr(JtSnapshot) before = rerun->latest;
    g_autofree char *who = jt_identity_describe(&rerun->identity);
    rerun->latest = jt_snapshot_copy(before);
    rerun->latest->state = JT_TARGET_GONE;
    rerun->latest->ending = g_strdup_printf("%s has ended, and another process has taken its place.", who);
}

/* Takes over the page. Without a start to tell runs apart, a restart only begins the rates anew. */
static void put_page(JtRerun *rerun, JtMetricPage *page)
{
    if (rerun->target && jt_page_is_of_another_run(rerun->source->page, page, rerun->settings->policy.mappings))
        g_clear_pointer(&rerun->target, jt_target_free);
    if (rerun->target) {
        jt_page_source_put(rerun->source, page);
        return;
    }
    rerun->source = jt_page_source_new(&rerun->identity, ROUTE, page);
    rerun->target = jt_target_of_source(&rerun->source->source, rerun->settings);
}

bool jt_rerun_look(JtRerun *rerun, const JtMetricPage *scrape, JtMoment then)
{
    const JtSettings *settings = rerun->settings;
    g_autoptr(JtMetricPage) page = jt_own_page_new(scrape, settings->policy.mappings);
    Run run = run_of(rerun, page);
    if (run == LATER_RUN)
        note_restart(rerun);
    if (run != THIS_RUN)
        return false;
    put_page(rerun, g_steal_pointer(&page));
    g_clear_pointer(&rerun->source->damage, g_free);
    if (jt_metric_page_dropped(scrape) > 0)
        rerun->source->damage =
            g_strdup_printf("only the first %d series of the scrape were read", JT_MOST_KEPT_SERIES);

    /* There is no other look until the next scrape, whichever pane the user turns to. */
    JtDemand demand = {.open = true, .detail = true};
    for (int i = 0; settings->plugins[i]; i++)
        demand.panes |= JT_PANE_BIT(i);
    g_autoptr(GPtrArray) snapshots = jt_target_sample(rerun->target, &demand, then);
    g_clear_pointer(&rerun->latest, jt_snapshot_unref);
    rerun->latest = jt_snapshot_ref(snapshots->pdata[0]);
    return true;
}

const JtSnapshot *jt_rerun_latest(const JtRerun *rerun)
{
    return rerun->latest;
}

#include "core/collect/alerts.h"
#include "plugins/registry.h"
#include "tests/unit/unit.h"

/* One letter a second: F while the alert fires, r once it has resolved, and . before. NAN makes the pane stale. */
static char *play(const char *level, const double *occupancies, int count)
{
    g_autoptr(JtSettings) settings = jt_settings_new(jt_plugins);
    assert_true(jt_settings_set_level(settings, "code-cache", level, NULL));
    JtAlerter *alerter = jt_alerter_new(settings);
    GString *states = g_string_new(NULL);
    for (int second = 0; second < count; second++) {
        const JtSchema *schema = jt_codecache_plugin.schema;
        g_autoptr(JtSnapshot) snapshot =
            jt_snapshot_new(&(JtIdentity){.name = (char *)"x"}, JT_TARGET_LIVE, (gint64)(second + 1) * G_USEC_PER_SEC);
        JtTable *pane = jt_table_new(schema);
        jt_row_set(jt_table_add(pane, "heap"), jt_schema_find(schema, "occupancy"), occupancies[second]);
        pane->state = isnan(occupancies[second]) ? JT_PANE_STALE : JT_PANE_OK;
        g_ptr_array_add(snapshot->panes, pane);
        jt_alerter_run(alerter, snapshot);
        const JtAlert *last = snapshot->alerts->len ? snapshot->alerts->pdata[snapshot->alerts->len - 1] : NULL;
        g_string_append_c(states, !last ? '.' : last->until ? 'r' : 'F');
    }
    jt_alerter_free(alerter);
    return g_string_free(states, FALSE);
}

#define PLAY(level, ...) play(level, (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))

TEST(an_alert_holds_near_its_level_and_resolves_after_a_quiet_while)
{
    assert_text(PLAY("on", .85, .95, .85, .85, .85, .85, .85, .85, .5, .5, .5, .5, .5, .85, .95), ".FFFFFFFFFFFrrF");
}

TEST(stale_data_resolves_nothing)
{
    assert_text(PLAY("on", .95, NAN, NAN, NAN, NAN, NAN, NAN, .1), "FFFFFFFr");
}

TEST(a_level_can_be_changed_or_switched_off)
{
    assert_text(PLAY("50%", .4, .6), ".F");
    assert_text(PLAY("off", .4, 1), "..");
}

RUN(T(an_alert_holds_near_its_level_and_resolves_after_a_quiet_while), T(stale_data_resolves_nothing),
    T(a_level_can_be_changed_or_switched_off))

/* The keys that turn a knob, on its own row and on any row that names one. */
#include "plugins/knobs/knobs.h"
#include "plugins/knobs/pane.h"
#include "plugins/registry.h"

static const JtRow *knob_of(const JtScene *scene)
{
    const JtTable *knobs = jt_snapshot_pane(scene->snapshot, jt_knobs_plugin.schema);
    const char *name = jt_role_text(scene->row, JT_ROLE_KNOB);
    if (knobs && scene->pane->schema == knobs->schema)
        return scene->row;
    for (guint i = 0; name && i < jt_table_length(knobs); i++)
        if (g_str_equal(jt_row_name(jt_table_row(knobs, i)), name))
            return jt_table_row(knobs, i);
    return NULL;
}

static JtUnit unit_of(const JtRow *knob)
{
    return jt_row_unit(knob, JT_KNOBS_VALUE);
}

static double within_range(const JtRow *knob, double value)
{
    return fmax(jt_row_number(knob, JT_KNOBS_MINIMUM), fmin(jt_row_number(knob, JT_KNOBS_MAXIMUM), value));
}

static bool applies(const JtScene *scene, JtIntent intent)
{
    return intent != JT_INTENT_EXCLUDE && intent != JT_INTENT_REMOVE && knob_of(scene);
}

/* For a job, half its peak. For the rest, twice the value, or what a ring needs if that is more. */
static char *question(const JtScene *scene, char **suggestion)
{
    const JtRow *knob = knob_of(scene);
    JtUnit unit = unit_of(knob);
    double value = jt_row_number(knob, JT_KNOBS_VALUE);
    double peak = jt_role_number(scene->row, JT_ROLE_PEAK);
    double wanted = peak > 0 ? jt_step(unit, peak / 2, -1)
                             : jt_step(unit, fmax(2 * value, jt_role_number(scene->row, JT_ROLE_NEEDED)) * 0.999, 1);
    *suggestion = g_strdup(jt_format_exact(unit, within_range(knob, wanted)).text);
    const char *help = jt_row_text(knob, JT_KNOBS_HELP);
    return g_strdup_printf("%s, now %s\n%s%sFrom %s to %s.", jt_row_name(knob), jt_format_exact(unit, value).text,
                           help ? help : "", help ? ". " : "",
                           jt_format_exact(unit, jt_row_number(knob, JT_KNOBS_MINIMUM)).text,
                           jt_format_exact(unit, jt_row_number(knob, JT_KNOBS_MAXIMUM)).text);
}

static json_t *request(const JtScene *scene, JtIntent intent, const char *typed, GError **error)
{
    const JtRow *knob = knob_of(scene);
    if (!knob)
        return jt_fail_null(error, JT_ERROR_NOT_FOUND, "the knob has gone");
    double now = jt_row_number(knob, JT_KNOBS_VALUE);
    double value = within_range(knob, jt_step(unit_of(knob), now, intent == JT_INTENT_RAISE ? 1 : -1));
    if (typed && !jt_parse(unit_of(knob), typed, &value, error))
        return NULL;
    if (!typed && now == 0 && unit_of(knob) == JT_BYTES)
        return jt_fail_null(error, JT_ERROR_USAGE,
                            "%s is not set, so there is nothing to adjust; give it a value first", jt_row_name(knob));
    if (!typed && (intent == JT_INTENT_RAISE ? value <= now : value >= now))
        return jt_fail_null(error, JT_ERROR_USAGE, "%s is at the end of its range", jt_row_name(knob));
    return jt_knob_request(jt_row_name(knob), jt_json_number(value));
}

const JtControl jt_knob_control = {
    .label = "change",
    .applies = applies,
    .question = question,
    .request = request,
};

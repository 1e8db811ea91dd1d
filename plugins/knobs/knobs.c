/* The knobs pane: the values that a program with a probe lets the user change. */
#include "plugins/knobs/knobs.h"

#include "core/collect/sample.h"
#include "core/runtime/changes.h"
#include "plugins/knobs/pane.h"
#include "plugins/registry.h"

static const JtWord state_words[] = {{"pending", JT_STYLE_WARNING}, {"applied", JT_STYLE_GOOD}, {0}};

static const JtColumn columns[] = {
    [JT_KNOBS_VALUE] = {"value", "VALUE", JT_COUNT, .keep = 9, .unit_by = &columns[JT_KNOBS_UNIT],
                        .caption = "In force", .help = "What the program has acknowledged"},
    [JT_KNOBS_REQUESTED] = {"requested", "ASKED", JT_COUNT, .keep = 6, .unit_by = &columns[JT_KNOBS_UNIT],
                            .caption = "Last asked for", .help = "What it was last asked for"},
    [JT_KNOBS_MINIMUM] = {"minimum", "MIN", JT_COUNT, .keep = 4, .unit_by = &columns[JT_KNOBS_UNIT],
                          .caption = "Least allowed", .help = "The least that it takes"},
    [JT_KNOBS_MAXIMUM] = {"maximum", "MAX", JT_COUNT, .keep = 4, .unit_by = &columns[JT_KNOBS_UNIT],
                          .caption = "Most allowed", .help = "The most that it takes"},
    [JT_KNOBS_UNIT] = {"unit", "UNIT", JT_TEXT, .label = true, .unlisted = true, .help = "count, bytes or seconds"},
    [JT_KNOBS_STATE] = {"state", "STATE", JT_TEXT, .keep = 7, .words = state_words, .caption = "State",
                        .help = "pending until the program answers"},
    [JT_KNOBS_HELP] = {"help", "HELP", JT_TEXT, .unlisted = true, .help = "The program's own description"},
    [JT_KNOBS_NAME] = {"name", "KNOB", JT_TEXT, .keep = 9, .help = "Its name"},
};

static const JtSchema schema = {
    .id = "knobs",
    .help = "Values that a program lets you change",
    JT_COLUMNS(columns),
    .name = JT_KNOBS_NAME,
    .sort = JT_UNSORTED,
};

static JtTable *collect(G_GNUC_UNUSED void *state, JtSample *sample, GError **error)
{
    const JtKnobs *knobs = jt_ask_knobs(sample->subject, error);
    if (!knobs)
        return NULL;
    JtTable *table = jt_table_new(&schema);
    for (guint i = 0; i < knobs->list->len; i++) {
        const JtKnob *knob = &g_array_index(knobs->list, JtKnob, i);
        JtRow *row = jt_table_add(table, jt_format(JT_ID, i).text);
        jt_row_set(row, JT_KNOBS_VALUE, knob->value);
        jt_row_set(row, JT_KNOBS_REQUESTED, knob->requested);
        jt_row_set(row, JT_KNOBS_MINIMUM, knob->minimum);
        jt_row_set(row, JT_KNOBS_MAXIMUM, knob->maximum);
        jt_row_set_text(row, JT_KNOBS_UNIT, jt_unit_name(knob->unit));
        jt_row_set_text(row, JT_KNOBS_STATE, knob->pending ? "pending" : "applied");
        jt_row_set_text(row, JT_KNOBS_HELP, knob->help);
        jt_row_set_text(row, JT_KNOBS_NAME, knob->name);
    }
    jt_table_explain(table, &knobs->basis);
    return table;
}

json_t *jt_knob_request(const char *name, json_t *value)
{
    return jt_request_new("knob.set", json_pack("{so so}", "name", jt_json_text(name), "value", value));
}

/* The index of the knob of this name or, failing that, of one in another letter case. Otherwise -1. */
static int find_knob(const GArray *knobs, const char *name, GError **error)
{
    int alike = -1;
    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; i < (int)knobs->len; i++) {
        const char *own = g_array_index(knobs, JtKnob, i).name;
        if (g_str_equal(own, name))
            return i;
        if (g_ascii_strcasecmp(own, name) == 0)
            alike = i;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", own);
    }
    if (alike < 0)
        g_set_error(error, JT_ERROR, JT_ERROR_NOT_FOUND, "it has no knob '%s'; it has %.500s", name,
                    names->len ? names->str : "none");
    return alike;
}

static bool read_value(const JtKnob *knob, const json_t *arguments, double *value, GError **error)
{
    JtUnit unit = knob->unit;
    const char *typed = jt_json_get_text(arguments, "value");
    *value = jt_json_get_number(arguments, "value");
    if (typed && !jt_parse(unit, typed, value, error))
        return false;
    if (isnan(*value))
        return jt_fail(error, JT_ERROR_USAGE, "a value is missing");
    *value = unit == JT_SECONDS ? round(*value * 1000) / 1000 : round(*value);
    double minimum = knob->minimum;
    double maximum = fmin(knob->maximum, 0x1p53);
    return (*value >= minimum && *value <= maximum) ||
           jt_fail(error, JT_ERROR_REFUSED, "%s takes %s to %s, not %s", knob->name,
                   jt_format_exact(unit, minimum).text, jt_format_exact(unit, maximum).text,
                   jt_format_exact(unit, *value).text);
}

static bool run_set(JtSample *sample, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    const json_t *arguments = jt_request_arguments(request);
    const char *typed_name = jt_json_get_text(arguments, "name");
    if (!typed_name)
        return jt_fail(error, JT_ERROR_USAGE, "a knob's name is missing");
    const JtKnobs *knobs = jt_ask_knobs(sample->subject, error);
    int index = knobs ? find_knob(knobs->list, typed_name, error) : -1;
    if (index < 0)
        return false;
    JtKnob knob = g_array_index(knobs->list, JtKnob, index);
    g_autofree char *name = g_strdup(knob.name); /* the list does not outlast the change */
    double value = 0;
    if (!read_value(&knob, arguments, &value, error))
        return false;

    outcome->undo = jt_knob_request(name, jt_json_number(knob.value));
    double taken = value;
    if (request->mode == JT_FOR_REAL && !jt_turn_knob(sample->subject, index, value, &taken, error))
        return false;
    if (taken != value)
        jt_outcome_note(outcome, "It was asked for %s, and chose this.", jt_format_exact(knob.unit, value).text);
    outcome->summary = g_strdup_printf("set %s to %s (was %s)", name, jt_format_exact(knob.unit, taken).text,
                                       jt_format_exact(knob.unit, knob.value).text);
    jt_outcome_note(outcome,
                    "The program applies it itself, to all that this knob governs, and keeps it after jittop ends.");
    return true;
}

static void draw_detail(JtPen *pen, const JtScene *scene)
{
    if (scene->row->cells[JT_KNOBS_HELP].text)
        jt_pen_paragraph(pen, JT_STYLE_PLAIN, scene->row->cells[JT_KNOBS_HELP].text);
}

static char *describe_setting(const JtRow *row)
{
    return g_strdup_printf("%s to %s", jt_row_name(row),
                           jt_format_exact(jt_row_unit(row, JT_KNOBS_VALUE), row->cells[JT_KNOBS_VALUE].number).text);
}

static const JtAction actions[] = {{"knob.set", run_set}, {0}};

const JtPlugin jt_knobs_plugin = {
    .schema = &schema,
    .tab = {.key = "K", .rare = true},
    .traits = JT_CONTINUOUS,
    .needs = {.questions = JT_ASKS_KNOBS},
    .collect = collect,
    .draw = {.detail = draw_detail},
    .actions = actions,
    .editing = {.control = &jt_knob_control, .describe = describe_setting},
};

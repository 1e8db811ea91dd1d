/* The knobs pane: the values that a program with a probe lets the user change. */
#include "plugins/knobs/knobs.h"

#include "core/collect/sample.h"
#include "plugins/registry.h"

#define LONGEST_WAIT_SECONDS 3

enum { VALUE, REQUESTED, MINIMUM, MAXIMUM, UNIT, STATE, HELP, NAME };

static const JtWord state_words[] = {{"pending", JT_STYLE_WARNING}, {"applied", JT_STYLE_GOOD}, {0}};

static const JtColumn columns[] = {
    [VALUE] = {"value", "VALUE", JT_COUNT, .keep = 9, .unit_by = "unit", .help = "What the program has acknowledged"},
    [REQUESTED] = {"requested", "ASKED", JT_COUNT, .keep = 6, .unit_by = "unit", .help = "What it was last asked for"},
    [MINIMUM] = {"minimum", "MIN", JT_COUNT, .keep = 4, .unit_by = "unit", .help = "The least that it takes"},
    [MAXIMUM] = {"maximum", "MAX", JT_COUNT, .keep = 4, .unit_by = "unit", .help = "The most that it takes"},
    [UNIT] = {"unit", "UNIT", JT_TEXT, .label = true, .help = "count, bytes or seconds"},
    [STATE] = {"state", "STATE", JT_TEXT, .keep = 7, .words = state_words, .help = "pending until the program answers"},
    [HELP] = {"help", "HELP", JT_TEXT, .help = "The program's own description"},
    [NAME] = {"name", "KNOB", JT_TEXT, .keep = 9, .help = "Its name"},
};

static const JtSchema schema = {"knobs", "Values that a program lets you change", JT_COLUMNS(columns), NAME,
                                .sort = JT_UNSORTED};

static JtTable *collect(G_GNUC_UNUSED void *state, JtSample *sample, GError **error)
{
    const JtSegment *segment = jt_sample_segment(sample, error);
    if (!segment)
        return NULL;
    JtTable *table = jt_table_new(&schema);
    for (const JtProbeRecord *knob = NULL; (knob = jt_segment_next(segment, JT_TYPE_KNOB, knob));) {
        JtRow *row = jt_table_add(table, jt_format(JT_ID, table->rows->len).text); /* knobs never go away */
        g_autofree char *help = jt_record_text(knob, JT_EXTRA, JT_EXTRA_WORDS);
        jt_row_set(row, VALUE, jt_knob_figure(knob, JT_KNOB_VALUE));
        jt_row_set(row, REQUESTED, knob->words[JT_KNOB_REQUEST] ? jt_knob_figure(knob, JT_KNOB_REQUESTED) : NAN);
        jt_row_set(row, MINIMUM, jt_knob_figure(knob, JT_KNOB_MINIMUM));
        jt_row_set(row, MAXIMUM, jt_knob_figure(knob, JT_KNOB_MAXIMUM));
        jt_row_set_text(row, UNIT, jt_unit_name(jt_knob_unit(knob)));
        jt_row_set_text(row, STATE,
                        knob->words[JT_KNOB_REQUEST] == knob->words[JT_KNOB_ACKNOWLEDGED] ? "applied" : "pending");
        jt_row_set_text(row, HELP, *help ? help : NULL);
        jt_row_set_text(row, NAME, jt_record_name(knob));
    }
    if (table->rows->len == 0)
        table->reason = g_strdup("the program has published no knob");
    return table;
}

json_t *jt_knob_request(const char *name, json_t *value)
{
    return jt_request_new("knob.set", json_pack("{so so}", "name", jt_json_text(name), "value", value));
}

static const JtProbeRecord *find_knob(const JtSample *sample, const char *name, GError **error)
{
    const JtSegment *segment = jt_sample_segment(sample, error);
    const JtProbeRecord *alike = NULL;
    g_autoptr(GString) names = g_string_new(NULL);
    for (const JtProbeRecord *knob = NULL; segment && (knob = jt_segment_next(segment, JT_TYPE_KNOB, knob));) {
        if (g_str_equal(jt_record_name(knob), name))
            return knob;
        alike = g_ascii_strcasecmp(jt_record_name(knob), name) == 0 ? knob : alike;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", jt_record_name(knob));
    }
    if (segment && !alike)
        g_set_error(error, JT_ERROR, JT_ERROR_NOT_FOUND, "it has no knob '%s'; it has %.500s", name,
                    names->len ? names->str : "none");
    return alike;
}

static bool read_value(const JtProbeRecord *knob, const json_t *arguments, double *value, GError **error)
{
    JtUnit unit = jt_knob_unit(knob);
    const char *typed = jt_json_get_text(arguments, "value");
    *value = jt_json_get_number(arguments, "value");
    if (typed && !jt_parse(unit, typed, value, error))
        return false;
    if (isnan(*value))
        return jt_fail(error, JT_ERROR_USAGE, "a value is missing");
    *value = unit == JT_SECONDS ? round(*value * 1000) / 1000 : round(*value);
    double minimum = jt_knob_figure(knob, JT_KNOB_MINIMUM);
    double maximum = fmin(jt_knob_figure(knob, JT_KNOB_MAXIMUM), 0x1p53);
    return (*value >= minimum && *value <= maximum) ||
           jt_fail(error, JT_ERROR_REFUSED, "%s takes %s to %s, not %s", jt_record_name(knob),
                   jt_format_exact(unit, minimum).text, jt_format_exact(unit, maximum).text,
                   jt_format_exact(unit, *value).text);
}

/* The knob as it is once the program has answered. */
static const JtProbeRecord *await_answer(JtSample *sample, const char *name, uint64_t request, GError **error)
{
    JtDeadline deadline = jt_deadline(MIN(sample->settings->timeout, LONGEST_WAIT_SECONDS), NULL);
    do {
        jt_segment_refresh(sample->source->segment);
        const JtProbeRecord *knob = find_knob(sample, name, error);
        if (!knob || (gint64)(knob->words[JT_KNOB_ACKNOWLEDGED] - request) >= 0)
            return knob;
    } while (jt_deadline_pause(&deadline));
    return jt_fail_null(error, JT_ERROR_TIMEOUT,
                        "the program has not acknowledged the request yet. It stays pending, and `jittop knob list` "
                        "shows when it is taken");
}

static bool run_set(G_GNUC_UNUSED void *state, JtSample *sample, const json_t *arguments, bool dry_run,
                    JtOutcome *outcome, GError **error)
{
    const char *name = jt_json_get_text(arguments, "name");
    if (!name)
        return jt_fail(error, JT_ERROR_USAGE, "a knob's name is missing");
    const JtProbeRecord *knob = find_knob(sample, name, error);
    double value = 0;
    if (!knob || !read_value(knob, arguments, &value, error))
        return false;
    JtUnit unit = jt_knob_unit(knob);
    double former = jt_knob_figure(knob, JT_KNOB_VALUE);
    outcome->undo = jt_knob_request(jt_record_name(knob), jt_json_number(former));
    if (!dry_run) {
        uint64_t request = 0;
        if (!jt_segment_request(sample->source->segment, knob, (uint64_t)round(value * (unit == JT_SECONDS ? 1000 : 1)),
                                &request, error) ||
            !(knob = await_answer(sample, name, request, error)))
            return false;
        if (jt_knob_figure(knob, JT_KNOB_VALUE) != value)
            jt_outcome_note(outcome, "It was asked for %s, and chose this.", jt_format_exact(unit, value).text);
        value = jt_knob_figure(knob, JT_KNOB_VALUE);
    }
    outcome->summary = g_strdup_printf("set %s to %s (was %s)", jt_record_name(knob), jt_format_exact(unit, value).text,
                                       jt_format_exact(unit, former).text);
    jt_outcome_note(outcome,
                    "The program applies it itself, to all that this knob governs, and keeps it after jittop ends.");
    return true;
}

static void draw_detail(JtPen *pen, const JtScene *scene)
{
    if (scene->row->cells[HELP].text)
        jt_pen_paragraph(pen, JT_STYLE_PLAIN, scene->row->cells[HELP].text);
}

static char *describe_setting(const JtRow *row)
{
    return g_strdup_printf("%s to %s", jt_row_name(row),
                           jt_format_exact(jt_row_unit(row, VALUE), row->cells[VALUE].number).text);
}

static const JtAction actions[] = {{"knob.set", run_set}, {0}};

const JtPlugin jt_knobs_plugin = {
    .schema = &schema,
    .key = "K",
    .continuous = true,
    .collect = collect,
    .draw_detail = draw_detail,
    .describe_setting = describe_setting,
    .actions = actions,
    .control = &jt_knob_control,
};

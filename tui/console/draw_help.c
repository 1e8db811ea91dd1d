#include "tui/console/draw_help.h"

#include "core/model/text.h"
#include "tui/console/draw_rule.h"
#include "tui/console/draw_table.h"

#define STEP_WIDTH 7
#define PART_WIDTH 9
#define TITLE_WIDTH 13
#define KEYS_WIDTH 16
#define RULE_WIDTH 19
#define BINDING_WIDTH 26
#define LEAST_TEXT_WIDTH 24

/* A job has the actions from its first up to the next job's first, so a new action is in the job of its neighbours. */
static const struct {
    int first;
    const char *title;
} jobs[] = {
    {JT_DO_STOP, "Keys that make a change"},       {JT_DO_OPEN, "Keys for the rows"},
    {JT_DO_PANE, "Keys that go to a pane"},        {JT_DO_NEXT_PANE, "Keys that move among panes and targets"},
    {JT_DO_ALERTS, "Keys for the console itself"}, {JT_DO_PLAY, "Keys in a recording"},
    {JT_DO_UP, "Keys that move the selection"},
};

/* A term that is wider than its field pushes the text along. */
static void draw_entry(JtPen *pen, const char *term, int term_width, const char *text)
{
    pen->x = 1;
    jt_pen_text(pen, JT_STYLE_ACCENT, term);
    pen->x = MAX(pen->x + 1, 1 + term_width);
    if (jt_pen_room(pen) < LEAST_TEXT_WIDTH) {
        jt_pen_newline(pen);
        pen->x = 3;
    }
    jt_pen_paragraph(pen, JT_STYLE_PLAIN, text);
}

static void draw_remark(JtPen *pen, const char *text)
{
    pen->x = 1;
    jt_pen_paragraph(pen, JT_STYLE_DIM, text);
}

static void draw_step(JtPen *pen, const JtKeys *keys, int action, const char *text)
{
    JtFigure key = jt_keys_first(keys, action);
    if (*key.text)
        draw_entry(pen, key.text, STEP_WIDTH, text);
}

/* Why no key can change the selected target, or NULL. */
static const char *find_obstacle(const JtFocus *focus)
{
    if (jt_focus_timeline(focus) || jt_focus_target_is(focus, JT_TARGET_FILE))
        return "This is a file or a recording, so no key changes anything in it.";
    if (jt_focus_target_is(focus, JT_TARGET_GONE))
        return "The target has ended, and the panes hold what was last seen of it.";
    if (focus->settings->policy.readonly)
        return "jittop was started with --readonly, so no key changes the target.";
    return NULL;
}

static void draw_remedies(const JtFocus *focus, const JtKeys *keys, JtPen *pen)
{
    if (focus->member && !jt_snapshot_is_hotspot(focus->member->snapshot)) {
        draw_step(pen, keys, JT_DO_CEILING, "Set the knob that governs the selected row, if it has one");
        draw_step(pen, keys, JT_DO_UNDO, "Undo that. Every change asks you first");
        return;
    }
    if (!focus->settings->policy.no_memory)
        draw_step(pen, keys, JT_DO_STOP, "Stop a compile that is running away with the memory");
    draw_step(pen, keys, JT_DO_CEILING, "Cap the selected method, so that its later compiles stay small");
    draw_step(pen, keys, JT_DO_UNDO, "Undo a cap. Every change asks you first");
}

static void draw_first_steps(const JtFocus *focus, const JtKeys *keys, JtPen *pen)
{
    jt_draw_rule(pen, "What to do first");
    draw_step(pen, keys, JT_DO_PANE + focus->overview,
              "Read the verdict: is it the JIT? The findings follow, worst first");
    if (jt_focus_pane(focus) == JT_LIST_PANE)
        draw_step(pen, keys, JT_DO_OPEN, "Open the selected target; then, on a finding, see its evidence");
    else
        draw_step(pen, keys, JT_DO_OPEN, "See the evidence behind a finding, or all that is known of a row");
    const char *obstacle = find_obstacle(focus);
    if (obstacle)
        draw_remark(pen, obstacle);
    else
        draw_remedies(focus, keys, pen);
}

/* Those that the pane shows at this width. A pen without height draws nothing. */
static JtColumns find_shown_columns(const JtFocus *focus, const JtPen *pen)
{
    const JtView *view = jt_focus_view(focus);
    JtPen trial = {.canvas = pen->canvas, .box.width = pen->box.width};
    JtTableLook look = {
        .schema = view->schema,
        .rows = view->rows,
        .first = view->scroll,
        .count = pen->canvas->height,
        .selected = -1,
        .sort = view->sort,
    };
    return jt_draw_table(&trial, &look);
}

static bool is_among(const JtColumns *columns, int column)
{
    for (int i = 0; i < columns->count; i++)
        if (columns->at[i].column == column)
            return true;
    return false;
}

/* A filter takes a column's title too, if that is one word. */
static void draw_column(JtPen *pen, const JtColumn *column)
{
    GString *help = g_string_new(column->help);
    if (strchr(column->title, ' '))
        g_string_append_printf(help, " (in a filter, %s)", column->id);
    g_autofree char *text = g_string_free(help, FALSE);
    draw_entry(pen, column->title, TITLE_WIDTH, text);
}

static void draw_columns(const JtFocus *focus, JtPen *pen)
{
    const JtSchema *schema = jt_focus_view(focus)->schema;
    g_autofree char *title = g_strdup_printf("Columns of %s", schema->id);
    jt_draw_rule(pen, title);
    JtColumns shown = find_shown_columns(focus, pen);
    for (int i = 0; i < shown.count; i++)
        draw_column(pen, &schema->columns[shown.at[i].column]);
    draw_remark(pen, "In a cell, - is unknown and ~ an estimate. ! marks a row past a threshold.");
    if (shown.count < schema->width)
        jt_draw_rule(pen, "Its other columns, for filters and the detail view");
    for (int column = 0; column < schema->width; column++)
        if (!is_among(&shown, column))
            draw_column(pen, &schema->columns[column]);
}

/* The overview is drawn as no table, so its parts take the place of columns. */
static void draw_overview_parts(const JtFocus *focus, JtPen *pen)
{
    jt_draw_rule(pen, "What the overview shows");
    draw_entry(pen, "Verdict", PART_WIDTH, "The JIT is at fault, is warming up or is clear; or jittop cannot tell");
    draw_entry(pen, "CPU", PART_WIDTH, "Whose threads use it; 100% is one core");
    draw_entry(pen, "RSS", PART_WIDTH, "Resident memory, its limit, and where it is; ~ is an estimate");
    draw_entry(pen, "JIT", PART_WIDTH, "How busy the compilers are, and how full the code cache is");
    draw_entry(pen, "! * -", PART_WIDTH,
               "A finding: an alert, a note, or an alert that is over. Under it are the evidence and the next step");
    jt_draw_rule(pen, "A finding's columns, for filters");
    const JtSchema *schema = jt_focus_view(focus)->schema;
    for (int column = 0; column < schema->width; column++)
        draw_column(pen, &schema->columns[column]);
}

static size_t find_job(int action)
{
    size_t found = G_N_ELEMENTS(jobs) - 1;
    for (size_t job = 0; job < G_N_ELEMENTS(jobs); job++)
        if (jobs[job].first <= action && jobs[job].first > jobs[found].first)
            found = job;
    return found;
}

static char *describe_action(const JtFocus *focus, const JtKeys *keys, int action)
{
    const char *help = jt_keys_action_help(keys, action);
    if (action < JT_DO_PANE)
        return g_strdup(help);
    const JtPlugin *plugin = focus->settings->plugins[action - JT_DO_PANE];
    return g_strdup_printf("%s: %s", plugin->tab.label ? plugin->tab.label : plugin->schema->id, help);
}

static void draw_job(const JtFocus *focus, const JtKeys *keys, size_t job, JtPen *pen)
{
    jt_draw_rule(pen, jobs[job].title);
    int term_width = jobs[job].first == JT_DO_PANE ? STEP_WIDTH : KEYS_WIDTH;
    for (int action = 0; action < jt_keys_action_count(keys); action++) {
        if (find_job(action) != job)
            continue;
        g_autofree char *bound = jt_keys_all(keys, action);
        g_autofree char *text = describe_action(focus, keys, action);
        if (*bound)
            draw_entry(pen, bound, term_width, text);
    }
}

static char *describe_rule(const JtRule *rule, double level)
{
    if (isnan(level))
        return g_strdup_printf("off: %s", rule->help);
    const char *side = rule->below ? "under" : "over";
    return g_strdup_printf("%s %s: %s", side, jt_format_exact(rule->unit, level).text, rule->help);
}

static void draw_rules(const JtSettings *settings, JtPen *pen)
{
    jt_draw_rule(pen, "Alert rules, and their levels under [alerts] in config.ini");
    for (const JtPlugin *const *plugin = settings->plugins; *plugin; plugin++) {
        for (const JtRule *rule = (*plugin)->rules; rule && rule->id; rule++) {
            g_autofree char *text = describe_rule(rule, jt_settings_level(settings, rule));
            draw_entry(pen, rule->id, RULE_WIDTH, text);
        }
    }
}

/* As config.ini would have them, several to a line. */
static void draw_bindings(const JtKeys *keys, JtPen *pen)
{
    jt_draw_rule(pen, "To change a key, under [keys] in config.ini");
    for (int action = 0; action < jt_keys_action_count(keys); action++) {
        g_autofree char *bound = jt_keys_all(keys, action);
        g_autofree char *binding =
            g_strdup_printf(" %s = %s ", jt_keys_action_name(keys, action), *bound ? bound : "none");
        if (pen->x > 0 && jt_text_width(binding) > jt_pen_room(pen))
            jt_pen_newline(pen);
        jt_pen_text(pen, JT_STYLE_PLAIN, binding);
        pen->x = (pen->x + BINDING_WIDTH - 1) / BINDING_WIDTH * BINDING_WIDTH;
    }
    jt_pen_newline(pen);
}

void jt_draw_help(const JtFocus *focus, const JtKeys *keys, JtPen *pen)
{
    draw_first_steps(focus, keys, pen);
    if (jt_focus_pane(focus) == focus->overview)
        draw_overview_parts(focus, pen);
    else
        draw_columns(focus, pen);
    for (size_t job = 0; job < G_N_ELEMENTS(jobs); job++)
        draw_job(focus, keys, job, pen);
    draw_rules(focus->settings, pen);
    draw_bindings(keys, pen);
}

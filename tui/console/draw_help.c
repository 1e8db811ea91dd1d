#include "tui/console/draw_help.h"

#include "tui/console/draw_rule.h"

#define FIELD_WIDTH 17
#define SECOND_FIELD_NEEDS_WIDTH 70

static void draw_entry(JtPen *pen, const char *first, const char *second, const char *help)
{
    pen->x = 1;
    jt_pen_field(pen, JT_STYLE_ACCENT, first, FIELD_WIDTH, JT_LEFT);
    if (pen->box.width >= SECOND_FIELD_NEEDS_WIDTH)
        jt_pen_field(pen, JT_STYLE_DIM, second, FIELD_WIDTH, JT_LEFT);
    jt_pen_paragraph(pen, JT_STYLE_PLAIN, help);
}

static void draw_keys(const JtKeys *keys, JtPen *pen)
{
    jt_draw_rule(pen, "Keys, and their names under [keys] in config.ini");
    /* The keys that are jittop's own come before the ones that everybody guesses. */
    int count = jt_keys_action_count(keys);
    for (int i = 0; i < count; i++) {
        int action = (i + JT_DO_SPLIT) % count;
        g_autofree char *bound = jt_keys_all(keys, action);
        draw_entry(pen, bound, jt_keys_action_name(keys, action), jt_keys_action_help(keys, action));
    }
}

static void draw_columns(const JtSchema *schema, JtPen *pen)
{
    g_autofree char *title = g_strdup_printf("Columns of %s, and their names in a filter", schema->id);
    jt_draw_rule(pen, title);
    for (const JtColumn *column = schema->columns; column < schema->columns + schema->width; column++)
        draw_entry(pen, column->title, column->id, column->help);
    draw_entry(pen, "-  ~  !", "", "Unknown; an estimate; past a threshold");
}

static char *describe_level(const JtRule *rule, double level)
{
    if (isnan(level))
        return g_strdup("off");
    const char *side = rule->below ? "under" : "over";
    return g_strdup_printf("%s %s", side, jt_format_exact(rule->unit, level).text);
}

static void draw_rules(const JtSettings *settings, JtPen *pen)
{
    jt_draw_rule(pen, "Alert rules, and their levels under [alerts]");
    for (const JtPlugin *const *plugin = settings->plugins; *plugin; plugin++) {
        for (const JtRule *rule = (*plugin)->rules; rule && rule->id; rule++) {
            g_autofree char *shown = describe_level(rule, jt_settings_level(settings, rule));
            draw_entry(pen, rule->id, shown, rule->help);
        }
    }
}

void jt_draw_help(const JtKeys *keys, const JtSchema *schema, const JtSettings *settings, JtPen *pen)
{
    draw_keys(keys, pen);
    jt_pen_newline(pen);
    draw_columns(schema, pen);
    jt_pen_newline(pen);
    draw_rules(settings, pen);
}

/* The help page, made from the key bindings, the pane's columns and the alert rules. */
#include "tui/console/draw.h"

static void draw_entry(JtPen *pen, const char *first, const char *second, const char *help)
{
    pen->x = 1;
    jt_pen_field(pen, JT_STYLE_ACCENT, first, 17, JT_LEFT);
    if (pen->box.width >= 70)
        jt_pen_field(pen, JT_STYLE_DIM, second, 17, JT_LEFT);
    jt_pen_paragraph(pen, JT_STYLE_PLAIN, help);
}

static void draw_keys(const JtConsole *console, JtPen *pen)
{
    jt_draw_rule(pen, "Keys, and their names under [keys] in config.ini");
    /* The keys that are jittop's own come before the ones that everybody guesses. */
    int count = jt_keys_action_count(console->keys);
    for (int i = 0; i < count; i++) {
        int action = (i + JT_DO_SPLIT) % count;
        g_autofree char *keys = jt_keys_all(console->keys, action);
        draw_entry(pen, keys, jt_keys_action_name(console->keys, action), jt_keys_action_help(console->keys, action));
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

static void draw_rules(const JtSettings *settings, JtPen *pen)
{
    jt_draw_rule(pen, "Alert rules, and their levels under [alerts]");
    for (const JtPlugin *const *plugin = settings->plugins; *plugin; plugin++) {
        for (const JtRule *rule = (*plugin)->rules; rule && rule->id; rule++) {
            double level = jt_settings_level(settings, rule);
            g_autofree char *shown = isnan(level) ? g_strdup("off")
                                                  : g_strconcat(rule->below ? "under " : "over ",
                                                                jt_format_exact(rule->unit, level).text, NULL);
            draw_entry(pen, rule->id, shown, rule->help);
        }
    }
}

void jt_draw_help(const JtConsole *console, JtPen *pen)
{
    draw_keys(console, pen);
    jt_pen_newline(pen);
    draw_columns(jt_console_view(console)->schema, pen);
    jt_pen_newline(pen);
    draw_rules(console->settings, pen);
}

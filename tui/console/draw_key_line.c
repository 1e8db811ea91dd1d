#include "tui/console/draw_key_line.h"

#include "tui/console/spots.h"

#define ALWAYS_KEPT 9

typedef struct {
    int action;
    int opposite; /* an action whose key is shown beside the first's, or JT_DO_NOTHING */
    const char *label;
    int keep; /* 1 to 9: the higher, the longer it stays on a narrowing screen */
} Prompt;

/* From left to right. No action has two. */
typedef struct {
    int count;
    Prompt at[JT_DO_PANE];
} Prompts;

static void add_pair(Prompts *prompts, int action, int opposite, const char *label, int keep)
{
    prompts->at[prompts->count++] = (Prompt){.action = action, .opposite = opposite, .label = label, .keep = keep};
}

static void add(Prompts *prompts, int action, const char *label, int keep)
{
    add_pair(prompts, action, JT_DO_NOTHING, label, keep);
}

static void add_replay_prompts(Prompts *prompts, const JtScreen *screen)
{
    add(prompts, JT_DO_PLAY, screen->playing ? "pause" : "play", 8);
    add_pair(prompts, JT_DO_STEP_BACK, JT_DO_STEP, "step", 8);
    add_pair(prompts, JT_DO_SEEK_BACK, JT_DO_SEEK, "seek", 7);
    add_pair(prompts, JT_DO_PREVIOUS_MARK, JT_DO_NEXT_MARK, "marks", 7);
    add(prompts, JT_DO_LAST_MOMENT, "last", 7);
}

static bool can_change_target(const JtFocus *focus)
{
    if (focus->settings->policy.readonly || jt_focus_target_is_metrics(focus))
        return false;
    return jt_focus_shows_row(focus) && jt_focus_target_is(focus, JT_TARGET_LIVE);
}

static bool calls_for_stop(const JtFocus *focus)
{
    const JtStopping *stopping = jt_focus_stopping(focus);
    if (!stopping || !can_change_target(focus) || focus->settings->policy.no_memory)
        return false;
    JtScene scene = jt_focus_scene(focus, jt_focus_pane(focus));
    return stopping->is_called_for(&scene);
}

static void add_setting_prompts(Prompts *prompts, const JtFocus *focus)
{
    const JtControl *control = jt_focus_control(focus, JT_INTENT_SET);
    if (control)
        add(prompts, JT_DO_CEILING, control->label, 8);
    const JtPlugin *plugin = jt_focus_plugin(focus);
    const char *exact = plugin->exact.label ? plugin->exact.label(focus->member->snapshot) : NULL;
    if (exact)
        add(prompts, JT_DO_EXACT, exact, 7);
}

static void add_adjusting_prompts(Prompts *prompts, const JtFocus *focus)
{
    bool changeable = can_change_target(focus);
    bool on_threshold = focus->page == JT_PAGE_PANES && jt_focus_is_on_threshold(focus);
    if (on_threshold || (changeable && jt_focus_control(focus, JT_INTENT_RAISE)))
        add_pair(prompts, JT_DO_RAISE, JT_DO_LOWER, "adjust", 4);
    if (changeable && jt_focus_control(focus, JT_INTENT_EXCLUDE))
        add(prompts, JT_DO_EXCLUDE, "exclude", 3);
    if (on_threshold || (changeable && jt_focus_control(focus, JT_INTENT_REMOVE))) {
        bool pane_lists_settings = jt_focus_plugin(focus)->editing.control != NULL;
        add(prompts, JT_DO_REMOVE, "remove", pane_lists_settings ? 7 : 1);
    }
}

static void add_opening_prompt(Prompts *prompts, const JtFocus *focus)
{
    if (jt_focus_would_open_target(focus))
        add(prompts, JT_DO_OPEN, "open", 8);
    else if (jt_focus_pane(focus) != focus->overview)
        add(prompts, JT_DO_OPEN, "detail", 5);
    else if (jt_view_row(jt_focus_view(focus)))
        add(prompts, JT_DO_OPEN, "evidence", ALWAYS_KEPT);
}

static Prompts choose_prompts(const JtScreen *screen)
{
    const JtFocus *focus = screen->focus;
    bool on_panes = focus->page == JT_PAGE_PANES;
    bool on_overview = on_panes && jt_focus_pane(focus) == focus->overview;
    bool on_table = on_panes && !on_overview;
    const JtView *view = jt_focus_view(focus);
    Prompts prompts = {0};
    if (!on_panes)
        add(&prompts, JT_DO_BACK, "back", ALWAYS_KEPT);
    else if (focus->from_overview && !view->filter_text)
        add(&prompts, JT_DO_BACK, "back", 8);
    if (jt_focus_timeline(focus))
        add_replay_prompts(&prompts, screen);
    else if (jt_focus_target_is(focus, JT_TARGET_GONE))
        add(&prompts, JT_DO_SAVE, "save", 8);
    if (calls_for_stop(focus))
        add(&prompts, JT_DO_STOP, "stop", ALWAYS_KEPT);
    if (on_table || (on_overview && jt_table_length(view->table)))
        add(&prompts, JT_DO_FILTER, "filter", 6);
    if (on_table)
        add_pair(&prompts, JT_DO_SORT_LEFT, JT_DO_SORT_RIGHT, "sort", 5);
    if (can_change_target(focus))
        add_setting_prompts(&prompts, focus);
    if (!jt_plugin_is(jt_focus_plugin(focus), JT_FLEET_WIDE) && focus->views[JT_LIST_PANE].rows->len > 1)
        add(&prompts, JT_DO_NEXT_TARGET, "next target", 6);
    add_adjusting_prompts(&prompts, focus);
    if (on_table)
        add(&prompts, JT_DO_THRESHOLD, "threshold", 2);
    bool has_alerts = focus->member && focus->member->snapshot->alerts->len;
    if (on_panes && (has_alerts || jt_census_alerting(&focus->fleet->census)))
        add(&prompts, JT_DO_ALERTS, "alerts", on_overview ? 2 : 6);
    if (screen->can_undo)
        add(&prompts, JT_DO_UNDO, "undo", 7);
    if (on_panes)
        add_opening_prompt(&prompts, focus);
    else if (focus->page == JT_PAGE_PANE_LIST)
        add(&prompts, JT_DO_OPEN, "show", 8);
    if (on_overview)
        add(&prompts, JT_DO_PANE_LIST, "panes", 1);
    add(&prompts, JT_DO_HELP, "help", ALWAYS_KEPT);
    add(&prompts, JT_DO_QUIT, "quit", ALWAYS_KEPT);
    return prompts;
}

static void draw_prompts(const Prompts *prompts, const JtKeys *keys, int least_keep, JtPen *pen, GArray *spots)
{
    for (int i = 0; i < prompts->count; i++) {
        const Prompt *prompt = &prompts->at[i];
        JtFigure key = jt_keys_first(keys, prompt->action);
        if (prompt->keep < least_keep || !*key.text)
            continue;
        int from = pen->x;
        jt_pen_printf(pen, JT_STYLE_ACCENT, " %s%s", key.text, jt_keys_first(keys, prompt->opposite).text);
        jt_pen_printf(pen, JT_STYLE_PLAIN, " %s ", prompt->label);
        jt_spots_add(spots, pen, from, (JtSpot){.kind = JT_SPOT_ACTION, .action = prompt->action});
    }
}

/* The blank after the last label need not fit. */
static bool fits(const Prompts *prompts, const JtKeys *keys, int least_keep, const JtPen *pen)
{
    JtPen trial = {.canvas = pen->canvas, .box.width = pen->box.width};
    draw_prompts(prompts, keys, least_keep, &trial, NULL);
    return trial.x <= pen->box.width + 1;
}

void jt_draw_key_line(const JtScreen *screen, JtPen *pen, GArray *spots)
{
    Prompts prompts = choose_prompts(screen);
    int least_keep = 1;
    while (least_keep < ALWAYS_KEPT && !fits(&prompts, screen->keys, least_keep, pen))
        least_keep++;
    draw_prompts(&prompts, screen->keys, least_keep, pen, spots);
    jt_pen_newline(pen);
}

#include "tui/console/threshold_editor.h"

#include "core/store/config.h"

JtThreshold jt_threshold_editor_selected(const JtFocus *focus)
{
    const JtView *view = jt_focus_view(focus);
    JtThreshold listed;
    if (jt_limits_threshold_of(focus->settings, jt_view_row(view), &listed))
        return listed;
    return jt_thresholds_get(focus->settings->thresholds, view->schema, view->sort);
}

/* A round level that the selected row is just past. */
static void suggest_level(JtThreshold *threshold, const JtView *view)
{
    const JtColumn *column = &threshold->schema->columns[threshold->column];
    const JtRow *row = jt_view_row(view);
    double value = row ? row->cells[view->sort].number : NAN;
    if (value > 0) {
        threshold->below = column->low_is_bad;
        threshold->level = jt_step(column->unit, value, threshold->below ? 1 : -1);
    }
}

bool jt_threshold_editor_ask(const JtFocus *focus, JtDialog *dialog, JtThreshold *threshold)
{
    *threshold = jt_threshold_editor_selected(focus);
    if (threshold->column == JT_UNSORTED)
        return false;
    const JtColumn *column = &threshold->schema->columns[threshold->column];
    if (!jt_unit_is_quantity(column->unit))
        return false;
    if (isnan(threshold->level))
        suggest_level(threshold, jt_focus_view(focus));
    const char *sides = column->low_is_bad ? "under it, >value those over it" : "over it, <value those under it";
    jt_dialog_open(dialog, JT_DIALOG_THRESHOLD, focus->member);
    dialog->question = g_strdup_printf(
        "Alert threshold on %s of %s\nA value marks the rows %s, and off removes it. The target is not changed.",
        column->title, threshold->schema->id, sides);
    if (!isnan(threshold->level))
        dialog->suggestion = g_strdup(jt_threshold_format(threshold).text);
    return true;
}

void jt_threshold_editor_adjust(JtThreshold *threshold, JtIntent intent)
{
    JtUnit unit = threshold->schema->columns[threshold->column].unit;
    if (intent == JT_INTENT_RAISE)
        threshold->level = jt_step(unit, threshold->level, 1);
    else if (intent == JT_INTENT_LOWER)
        threshold->level = jt_step(unit, threshold->level, -1);
    else
        threshold->level = NAN;
}

void jt_threshold_editor_apply(const JtFocus *focus, const JtThreshold *threshold, JtStatusLine *status)
{
    const char *title = threshold->schema->columns[threshold->column].title;
    jt_thresholds_set(focus->settings->thresholds, threshold);
    g_autoptr(GError) error = NULL;
    if (!jt_config_keep_threshold(threshold, &error)) {
        jt_status_say(status, JT_STYLE_BAD, "The threshold holds for this run only: %s", error->message);
    } else if (isnan(threshold->level)) {
        jt_status_say(status, JT_STYLE_GOOD, "No threshold on %s.", title);
    } else {
        const char *alerts =
            jt_focus_timeline(focus) ? "; a replay shows the alerts of its time" : " and raise an alert";
        jt_status_say(status, JT_STYLE_GOOD, "Threshold on %s: %s. Rows past it are marked !%s.", title,
                      jt_threshold_format(threshold).text, alerts);
    }
}

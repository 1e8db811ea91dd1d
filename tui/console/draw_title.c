#include "tui/console/draw_title.h"

#include "core/model/targets_pane.h"
#include "core/model/text.h"

#define PACE_NEEDS_WIDTH 70
#define UPTIME_NEEDS_ROOM 11

static bool has_lost_connection(const JtFocus *focus)
{
    const JtSnapshot *snapshot = focus->member->snapshot;
    const JtTable *overview = jt_snapshot_pane(snapshot, focus->views[JT_LIST_PANE].schema);
    return overview && overview->failed && snapshot->identity.address;
}

static char *describe_reading(const JtMember *member, const JtKeys *keys)
{
    double percent = floor(100 * (1 - member->snapshot->unread));
    JtFigure key = jt_keys_first(keys, JT_DO_BACK);
    if (member->halted)
        return g_strdup_printf("STOPPED at %.0f%%, %s goes on", percent, key.text);
    return g_strdup_printf("READING %.0f%%, %s stops", percent, key.text);
}

/* What is wrong with the selected target's data, or NULL. */
static char *describe_trouble(const JtFocus *focus, const JtKeys *keys)
{
    const JtMember *member = focus->member;
    if (jt_focus_target_is(focus, JT_TARGET_GONE))
        return g_strdup_printf("GONE since %s", jt_format_clock(member->ended_at).text);
    if (member && has_lost_connection(focus))
        return g_strdup("NO CONNECTION");
    if (member && member->snapshot->unread > 0)
        return describe_reading(member, keys);
    if (focus->paused)
        return g_strdup("PAUSED");
    if (!member)
        return NULL;
    double silence = (double)(g_get_monotonic_time() - member->heard_at) / G_USEC_PER_SEC;
    if (silence > 2 * focus->settings->policy.interval + 1)
        return g_strdup_printf("STALE for %s", jt_format(JT_SECONDS, floor(silence)).text);
    return NULL;
}

/* When a recorded sample was taken, or else how jittop polls and what time it is. */
static char *describe_pace(const JtFocus *focus, gint64 time)
{
    if (jt_focus_timeline(focus)) {
        g_autoptr(GDateTime) then = g_date_time_new_from_unix_local(focus->member->snapshot->time / G_USEC_PER_SEC);
        if (then)
            return g_date_time_format(then, "recorded %F %T ");
    }
    const JtSettings *settings = focus->settings;
    GString *pace = g_string_new(NULL);
    if (settings->policy.readonly)
        g_string_append(pace, "read-only  ");
    if (settings->policy.no_attach)
        g_string_append(pace, "no-attach  ");
    if (settings->policy.no_memory)
        g_string_append(pace, "no-memory  ");
    g_string_append_printf(pace, "every %s  ", jt_format(JT_SECONDS, settings->policy.interval).text);
    g_string_append_printf(pace, "%s ", jt_format_clock(time).text);
    return g_string_free(pace, FALSE);
}

static void draw_identity(const JtFocus *focus, JtPen *pen)
{
    const JtIdentity *who = &focus->member->snapshot->identity;
    if (who->pid)
        jt_pen_printf(pen, JT_STYLE_STRONG, "%d ", who->pid);
    jt_pen_text(pen, JT_STYLE_STRONG, who->name);
    if (who->address && who->host)
        jt_pen_printf(pen, JT_STYLE_STRONG, " on %s", who->host);
    if (who->runtime)
        jt_pen_printf(pen, JT_STYLE_PLAIN, "  %s", who->runtime);
    if (who->runtime && who->version)
        jt_pen_printf(pen, JT_STYLE_PLAIN, " %s", who->version);
    double uptime = jt_row_number(jt_view_row(&focus->views[JT_LIST_PANE]), JT_TARGETS_UPTIME);
    if (!isnan(uptime) && jt_pen_room(pen) >= UPTIME_NEEDS_ROOM)
        jt_pen_printf(pen, JT_STYLE_PLAIN, "  up %s", jt_format(JT_SECONDS, uptime).text);
}

void jt_draw_title(const JtFocus *focus, const JtKeys *keys, gint64 time, JtPen *pen)
{
    g_autofree char *trouble = describe_trouble(focus, keys);
    g_autofree char *pace = describe_pace(focus, time);
    int pace_width = pen->box.width >= PACE_NEEDS_WIDTH ? jt_text_width(pace) : 0;
    JtRect left_box = pen->box;
    left_box.width -= pace_width + 1;
    JtPen left = jt_pen(pen->canvas, left_box);
    jt_pen_text(&left, JT_STYLE_ACCENT, " jittop  ");
    if (trouble)
        jt_pen_printf(&left, JT_STYLE_BAD, "%s  ", trouble);
    if (focus->member)
        draw_identity(focus, &left);
    pen->x = pen->box.width - pace_width;
    jt_pen_text(pen, JT_STYLE_DIM, pace);
}

void jt_draw_vitals(const JtFocus *focus, JtPen *pen)
{
    const JtMember *member = focus->member;
    if (!member)
        return;
    pen->x = 1;
    for (int i = 0; i < focus->pane_count; i++) {
        const JtPlugin *plugin = focus->settings->plugins[i];
        JtScene scene = {
            .snapshot = member->snapshot,
            .history = jt_member_history(member),
            .pane = jt_snapshot_pane(member->snapshot, plugin->schema),
            .row = jt_snapshot_first_row(member->snapshot, plugin->schema),
        };
        if (plugin->draw.header && scene.row)
            plugin->draw.header(pen, &scene);
    }
}

#include "tui/console/draw_title.h"

#include "core/model/targets_pane.h"
#include "core/model/text.h"
#include "tui/console/shorten.h"

#define GAP 2
#define CLOCK_NEEDS_WIDTH 60
#define LEAST_NAME_WIDTH 14
#define USUAL_INTERVAL 1

/* The parts of the title, in the order in which they go once the name is as short as it may be. */
enum { INTERVAL, UPTIME, CLOCK, BRAND, HOST, POLICY, RECORDED, RUNTIME, PID, TROUBLE, PART_COUNT };

/* A part that is left out is NULL. */
typedef struct {
    char *parts[PART_COUNT];
} Title;

static void clear_title(Title *title)
{
    for (int part = 0; part < PART_COUNT; part++)
        g_free(title->parts[part]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Title, clear_title)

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

static char *describe_policy(const JtSettings *settings)
{
    GString *words = g_string_new(NULL);
    if (settings->policy.readonly)
        g_string_append(words, "read-only ");
    if (settings->policy.no_attach)
        g_string_append(words, "no-attach ");
    if (settings->policy.no_memory)
        g_string_append(words, "no-memory ");
    if (words->len == 0)
        return g_string_free(words, TRUE);
    return g_strchomp(g_string_free(words, FALSE));
}

/* When a recorded sample was taken, or else how jittop polls and what time it is. */
static void describe_pace(Title *title, const JtFocus *focus, gint64 time)
{
    if (jt_focus_timeline(focus)) {
        g_autoptr(GDateTime) then = g_date_time_new_from_unix_local(focus->member->snapshot->time / G_USEC_PER_SEC);
        if (then)
            title->parts[RECORDED] = g_date_time_format(then, "recorded %F %T");
        return;
    }
    double interval = focus->settings->policy.interval;
    if (interval != USUAL_INTERVAL)
        title->parts[INTERVAL] = g_strdup_printf("every %s", jt_format(JT_SECONDS, interval).text);
    title->parts[POLICY] = describe_policy(focus->settings);
    title->parts[CLOCK] = g_strdup(jt_format_clock(time).text);
}

static char *describe_runtime(const JtIdentity *who)
{
    if (!who->runtime || !who->version)
        return g_strdup(who->runtime);
    return g_strdup_printf("%s %s", jt_identity_is_hotspot(who) ? "JDK" : who->runtime, who->version);
}

static void describe_identity(Title *title, const JtFocus *focus)
{
    const JtIdentity *who = &focus->member->snapshot->identity;
    if (who->pid)
        title->parts[PID] = g_strdup_printf("%d", who->pid);
    if (who->address && who->host && !g_str_equal(who->host, who->name))
        title->parts[HOST] = g_strconcat("on ", who->host, NULL);
    title->parts[RUNTIME] = describe_runtime(who);
    double uptime = jt_row_number(jt_view_row(&focus->views[JT_LIST_PANE]), JT_TARGETS_UPTIME);
    if (!isnan(uptime))
        title->parts[UPTIME] = g_strconcat("up ", jt_format(JT_SECONDS, uptime).text, NULL);
}

/* With the blanks that part it from its neighbour. The pid and the host stand closer to the name. */
static int measure_part(const Title *title, int part)
{
    if (!title->parts[part])
        return 0;
    return jt_text_width(title->parts[part]) + (part == PID || part == HOST ? 1 : GAP);
}

/* Leaves out parts until the name has its least width, and returns the width that it may have. */
static int make_room(Title *title, const char *name, int width)
{
    int room = width - 2; /* a blank at each edge */
    for (int part = 0; part < PART_COUNT; part++)
        room -= measure_part(title, part);
    int least = MIN(jt_text_width(name), LEAST_NAME_WIDTH);
    for (int part = 0; part < TROUBLE && room < least; part++) {
        room += measure_part(title, part);
        g_clear_pointer(&title->parts[part], g_free);
    }
    return room;
}

static void draw_part(JtPen *pen, JtStyle style, const char *text, int gap)
{
    if (!text)
        return;
    if (pen->x > 1)
        pen->x += gap;
    g_autofree char *fitting = jt_shorten_text(text, jt_pen_room(pen));
    jt_pen_text(pen, style, fitting);
}

static void draw_right_parts(const Title *title, JtPen *pen)
{
    static const int from_the_right[] = {CLOCK, RECORDED, INTERVAL, POLICY};
    int x = pen->box.width - 1 + GAP;
    for (size_t i = 0; i < G_N_ELEMENTS(from_the_right); i++) {
        const char *text = title->parts[from_the_right[i]];
        if (!text)
            continue;
        x -= jt_text_width(text) + GAP;
        pen->x = x;
        jt_pen_text(pen, JT_STYLE_DIM, text);
    }
}

void jt_draw_title(const JtFocus *focus, const JtKeys *keys, gint64 time, JtPen *pen)
{
    g_auto(Title) title = {.parts = {[BRAND] = g_strdup("jittop"), [TROUBLE] = describe_trouble(focus, keys)}};
    describe_pace(&title, focus, time);
    if (pen->box.width < CLOCK_NEEDS_WIDTH)
        g_clear_pointer(&title.parts[CLOCK], g_free);
    const char *name = "";
    if (focus->member) {
        describe_identity(&title, focus);
        name = focus->member->snapshot->identity.name;
    }
    g_autofree char *short_name = jt_shorten_name(name, make_room(&title, name, pen->box.width));

    pen->x = 1;
    draw_part(pen, JT_STYLE_ACCENT, title.parts[BRAND], GAP);
    draw_part(pen, JT_STYLE_BAD, title.parts[TROUBLE], GAP);
    draw_part(pen, JT_STYLE_STRONG, title.parts[PID], GAP);
    draw_part(pen, JT_STYLE_STRONG, short_name, title.parts[PID] ? 1 : GAP);
    draw_part(pen, JT_STYLE_STRONG, title.parts[HOST], 1);
    draw_part(pen, JT_STYLE_PLAIN, title.parts[RUNTIME], GAP);
    draw_part(pen, JT_STYLE_PLAIN, title.parts[UPTIME], GAP);
    draw_right_parts(&title, pen);
}

/* Two blanks part one figure from the next. Takes away the last one on a line that has overflowed. */
static void erase_cut_figure(JtPen *pen)
{
    if (pen->x <= pen->box.width || pen->box.height < 1)
        return;
    const JtCell *line = &pen->canvas->cells[pen->box.y * pen->canvas->width + pen->box.x];
    int x = pen->box.width - 1;
    while (x > 0 && (line[x].character != ' ' || line[x - 1].character != ' '))
        x--;
    pen->x = x;
    jt_pen_repeat(pen, JT_STYLE_PLAIN, " ", jt_pen_room(pen));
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
    erase_cut_figure(pen);
}

#include "tui/console/draw_alerts.h"

#include "core/model/text.h"
#include "tui/console/key_names.h"
#include "tui/console/shorten.h"

#define WIDEST_TARGET 16
#define USUAL_SUBJECT_WIDTH 24
#define LEAST_GIST_WIDTH 8
#define COUNT_IN_WORDS_NEEDS_WIDTH 60

/* The alerts that get a line at the foot. */
typedef struct {
    struct {
        const JtAlert *alert;
        const JtMember *member;
    } lines[JT_MOST_ALERT_LINES];
    int line_count;
    int firing;           /* all that fire, with a line or without */
    bool of_other_target; /* some of them */
} Digest;

/* The user's own thresholds also show in their rows, so they come last. */
static int rank_of(const JtAlert *alert)
{
    return g_str_has_prefix(alert->rule, "threshold:") ? -1 : (int)alert->severity;
}

int jt_alerts_latest_first(const void *left, const void *right)
{
    const JtAlert *a = *(const JtAlert *const *)left;
    const JtAlert *b = *(const JtAlert *const *)right;
    return (b->since > a->since) - (b->since < a->since);
}

static int gravest_first(const void *left, const void *right)
{
    const JtAlert *a = *(const JtAlert *const *)left;
    const JtAlert *b = *(const JtAlert *const *)right;
    if (rank_of(a) != rank_of(b))
        return rank_of(b) - rank_of(a);
    return jt_alerts_latest_first(left, right);
}

JtStyle jt_alert_style(const JtAlert *alert)
{
    return alert->severity == JT_CRITICAL ? JT_STYLE_BAD : JT_STYLE_WARNING;
}

static bool has_rule(const GPtrArray *alerts, const char *rule)
{
    for (guint i = 0; i < alerts->len; i++)
        if (g_str_equal(((const JtAlert *)alerts->pdata[i])->rule, rule))
            return true;
    return false;
}

/* Each rule's worst stands for the others. */
static void add_to_digest(Digest *digest, const JtMember *member)
{
    const GPtrArray *alerts = member->snapshot->alerts;
    g_autoptr(GPtrArray) worst = g_ptr_array_new();
    for (guint i = 0; i < alerts->len; i++) {
        const JtAlert *alert = alerts->pdata[i];
        if (alert->until)
            continue;
        digest->firing++;
        if (!has_rule(worst, alert->rule))
            g_ptr_array_add(worst, alerts->pdata[i]);
    }
    g_ptr_array_sort(worst, gravest_first);
    for (guint i = 0; i < worst->len && digest->line_count < JT_MOST_ALERT_LINES; i++) {
        digest->lines[digest->line_count].alert = worst->pdata[i];
        digest->lines[digest->line_count].member = member;
        digest->line_count++;
    }
}

static bool shows_findings(const JtFocus *focus)
{
    if (focus->page != JT_PAGE_PANES || !jt_focus_shows(focus, focus->overview))
        return false;
    const JtView *view = &focus->views[focus->overview];
    return view->rows->len > 0 && !view->filter_text;
}

bool jt_is_other_with_alerts(const JtFocus *focus, const JtMember *member)
{
    const JtSnapshot *snapshot = member->snapshot;
    return member != focus->member && snapshot->alerts->len > 0 && !jt_snapshot_is_from_prometheus(snapshot);
}

static Digest make_digest(const JtFocus *focus, JtAlertScope scope)
{
    Digest digest = {0};
    if (focus->member && !shows_findings(focus))
        add_to_digest(&digest, focus->member);
    int own = digest.firing;
    const GPtrArray *members = focus->fleet->members;
    for (guint i = 0; scope == JT_ALERTS_OF_ALL && i < members->len; i++)
        if (jt_is_other_with_alerts(focus, members->pdata[i]))
            add_to_digest(&digest, members->pdata[i]);
    digest.of_other_target = digest.firing > own;
    return digest;
}

/* The overview has only the selected target's alerts, once that is open, and the history has all. "" if neither has a
 * key. */
static JtFigure key_to_more(const JtFocus *focus, const JtKeys *keys, bool of_other_target)
{
    JtFigure key = {0};
    if (!of_other_target && focus->member->open)
        key = jt_keys_first(keys, JT_DO_PANE + focus->overview);
    return *key.text ? key : jt_keys_first(keys, JT_DO_ALERTS);
}

static char *describe_more(int others, const char *key, int width)
{
    GString *more = g_string_new(NULL);
    if (others > 0)
        g_string_append_printf(more, " +%d%s", others, width >= COUNT_IN_WORDS_NEEDS_WIDTH ? " more" : "");
    if (*key)
        g_string_append_printf(more, "%s see %s", others > 0 ? "," : "", key);
    return g_string_free(more, FALSE);
}

char *jt_word_alert_text(const JtFocus *focus, const JtKeys *keys, const JtMember *member, const char *text)
{
    if (member != focus->member)
        return g_strdup(text);
    return jt_name_keys_in_pane(keys, focus, JT_NO_PANE, text);
}

/* The text, with the alert's subject shortened for a line of `room` cells. */
static char *shorten_subject(const JtAlert *alert, const char *whole, int room)
{
    int subject_width = MAX(room / 2, MIN(room - 1, USUAL_SUBJECT_WIDTH));
    g_autofree char *subject = jt_shorten_name(alert->subject, subject_width);
    GString *text = g_string_new(whole);
    if (*alert->subject)
        g_string_replace(text, alert->subject, subject, 1);
    return g_string_free(text, FALSE);
}

static void draw_line(const JtFocus *focus, const JtKeys *keys, const Digest *digest, int line, JtPen *pen)
{
    const JtAlert *alert = digest->lines[line].alert;
    const JtMember *member = digest->lines[line].member;
    bool is_selected = member == focus->member;
    int others = line == digest->line_count - 1 ? digest->firing - digest->line_count : 0;
    JtFigure key = key_to_more(focus, keys, !is_selected || (others > 0 && digest->of_other_target));
    g_autofree char *more = describe_more(others, key.text, pen->box.width);

    JtStyle style = jt_alert_style(alert);
    jt_pen_text(pen, style, " ! ");
    if (!is_selected) {
        int target_width = MIN(WIDEST_TARGET, pen->box.width / 5);
        g_autofree char *target = jt_shorten_name(member->snapshot->identity.name, target_width);
        jt_pen_printf(pen, style, "%s ", target);
    }
    g_autofree char *rule = jt_shorten_text(alert->rule, jt_pen_room(pen) - jt_text_width(more) - 1);
    jt_pen_printf(pen, style, "%s: ", rule);

    /* An alert of an earlier jittop has only its message. */
    g_autofree char *text = jt_word_alert_text(focus, keys, member, alert->evidence ? alert->evidence : alert->message);
    int room = jt_pen_room(pen) - jt_text_width(more) - 1;
    g_autofree char *gist = shorten_subject(alert, text, room);
    bool says_all = others == 0 && !alert->advice && jt_text_width(gist) <= jt_pen_room(pen);
    if (says_all) {
        jt_pen_text(pen, style, gist);
    } else {
        g_autofree char *start = jt_shorten_text(gist, room >= LEAST_GIST_WIDTH ? room : 0);
        jt_pen_text(pen, style, start);
        pen->x = MAX(0, pen->box.width - jt_text_width(more) - 1);
        jt_pen_text(pen, JT_STYLE_ACCENT, more);
    }
    jt_pen_newline(pen);
}

/* For a screen without the list, which has its own count. */
static void draw_rest_of_fleet(const JtFocus *focus, const JtKeys *keys, JtPen *pen)
{
    if (focus->page == JT_PAGE_ALERTS || (focus->page == JT_PAGE_PANES && jt_focus_shows(focus, JT_LIST_PANE)))
        return;
    JtCensus selected = {0};
    if (focus->member && focus->member->listed)
        jt_census_add(&selected, focus->member->snapshot);
    guint others = jt_census_alerting(&focus->fleet->census) - jt_census_alerting(&selected);
    if (others == 0)
        return;
    g_autofree char *more = describe_more(0, jt_keys_first(keys, JT_DO_PANE + JT_LIST_PANE).text, pen->box.width);
    jt_pen_printf(pen, JT_STYLE_WARNING, " ! %u other %s alerts", others, others == 1 ? "JVM has" : "JVMs have");
    pen->x = MAX(pen->x, pen->box.width - jt_text_width(more) - 1);
    jt_pen_text(pen, JT_STYLE_ACCENT, more);
    jt_pen_newline(pen);
}

void jt_draw_alerts(const JtFocus *focus, const JtKeys *keys, JtAlertScope scope, JtPen *pen)
{
    Digest digest = make_digest(focus, scope);
    if (pen->box.height > 0) /* a pen without height only counts lines */
        digest.line_count = MIN(digest.line_count, pen->box.height);
    for (int line = 0; line < digest.line_count; line++)
        draw_line(focus, keys, &digest, line, pen);
    draw_rest_of_fleet(focus, keys, pen);
}

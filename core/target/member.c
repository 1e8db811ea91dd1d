#include "core/target/member.h"

#include "core/model/census.h"

JtMember *jt_member_new(const JtIdentity *identity, gint64 now)
{
    JtMember *member = g_new0(JtMember, 1);
    member->snapshot = jt_snapshot_new(identity, JT_TARGET_LIVE, g_get_real_time());
    member->heard_at = now;
    member->listed = true;
    return member;
}

void jt_member_free(JtMember *member)
{
    jt_snapshot_unref(member->snapshot);
    g_clear_pointer(&member->history, jt_history_free);
    for (int pane = 0; pane < JT_MOST_PANES; pane++)
        g_free(member->needs[pane]);
    g_free(member);
}

void jt_member_take_snapshot(JtMember *member, const JtSnapshot *snapshot, const JtDemand *served, gint64 now)
{
    bool had_ended = jt_member_has_ended(member);
    if (!had_ended || snapshot->state != JT_TARGET_GONE)
        member->heard_at = now;
    if (!had_ended || snapshot->time < member->ended_at) /* a replay can go back */
        member->ended_at = snapshot->time;
    if (served->open && !snapshot->closed)
        member->open = true;
    /* A replayed snapshot brings its own history. */
    if (member->history && snapshot != member->snapshot && !snapshot->timeline)
        jt_snapshot_add_to_history(snapshot, member->history);
    member->served = *served;
    jt_snapshot_unref(member->snapshot);
    member->snapshot = jt_snapshot_ref(snapshot);
}

void jt_member_keep_history(JtMember *member, const JtSnapshot *next)
{
    if (!member->holds && jt_snapshot_is_only_listed(next))
        g_clear_pointer(&member->history, jt_history_free);
    else if (!member->history)
        member->history = jt_history_new();
}

bool jt_member_has_ended(const JtMember *member)
{
    return member->snapshot->state == JT_TARGET_GONE;
}

const JtHistory *jt_member_history(const JtMember *member)
{
    return member->snapshot->history ? member->snapshot->history : member->history;
}

bool jt_member_was_asked(const JtMember *member, int pane)
{
    const JtDemand *served = &member->served;
    guint32 panes = served->panes & ~served->unseen;
    bool another_has_focus = *served->server.focus && !g_str_equal(served->server.focus, member->snapshot->identity.id);
    if (another_has_focus)
        panes &= ~served->server.focus_only;
    return panes & JT_PANE_BIT(pane);
}

void jt_member_hold(JtMember **slot, JtMember *member)
{
    if (*slot)
        (*slot)->holds--;
    if (member)
        member->holds++;
    *slot = member;
}

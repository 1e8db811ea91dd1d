#include "core/serve/interest.h"

#define MOST_PANES 32
/* A pane that nobody has asked for in this many intervals, of a second at least, is no longer polled. */
#define WISH_INTERVALS 10
/* Longer than a client's back-off, so that a short loss of the network stops nothing. */
#define ABANDONED_INTERVALS 60

struct JtInterest {
    double wish_seconds;
    double abandoned_seconds;
    gint64 panes_until[MOST_PANES];
    gint64 detail_until;
    gint64 abandoned_at;
    JtUndoLog *undos;
};

JtInterest *jt_interest_new(double interval)
{
    JtInterest *interest = g_new0(JtInterest, 1);
    interest->wish_seconds = WISH_INTERVALS * MAX(interval, 1);
    interest->abandoned_seconds = MAX(interest->wish_seconds, ABANDONED_INTERVALS * interval);
    interest->undos = jt_undo_log_new(NULL);
    return interest;
}

void jt_interest_free(JtInterest *interest)
{
    jt_undo_log_free(interest->undos);
    g_free(interest);
}

static gint64 after(gint64 now, double seconds)
{
    return now + (gint64)(seconds * G_USEC_PER_SEC);
}

void jt_interest_renew(JtInterest *interest, guint32 panes, gint64 now)
{
    for (int i = 0; i < MOST_PANES; i++)
        if (panes & (1U << i))
            interest->panes_until[i] = after(now, interest->wish_seconds);
    interest->abandoned_at = after(now, interest->abandoned_seconds);
}

void jt_interest_renew_detail(JtInterest *interest, gint64 now)
{
    interest->detail_until = after(now, interest->wish_seconds);
}

void jt_interest_note_change(JtInterest *interest, const JtRequest *request, JtOutcome *outcome, gint64 now)
{
    jt_interest_renew(interest, 0, now);
    bool switches_on = jt_outcome_is_undone_on_exit(outcome);
    if (switches_on)
        jt_outcome_note(outcome, "So does the server, once no client has read this target for %s.",
                        jt_format(JT_SECONDS, interest->abandoned_seconds).text);
    if (request->mode == JT_DRY_RUN)
        return;
    if (switches_on)
        jt_undo_log_add_switch(interest->undos, request, json_deep_copy(outcome->undo));
    else if (jt_request_switches_off(request))
        jt_undo_log_remove_switch(interest->undos, request);
}

guint32 jt_interest_panes(const JtInterest *interest, gint64 now)
{
    guint32 panes = 0;
    for (int i = 0; i < MOST_PANES; i++)
        if (interest->panes_until[i] > now)
            panes |= 1U << i;
    return panes;
}

bool jt_interest_wants_detail(const JtInterest *interest, gint64 now)
{
    return interest->detail_until > now;
}

bool jt_interest_is_abandoned(const JtInterest *interest, gint64 now)
{
    return interest->abandoned_at <= now;
}

JtUndoLog *jt_interest_undos(JtInterest *interest)
{
    return interest->undos;
}

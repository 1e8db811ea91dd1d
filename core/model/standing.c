#include "core/model/standing.h"

#include "core/model/targets_pane.h"

#define NO_ALERT "none"

const JtWord jt_standing_words[] = {
    {"critical", JT_STYLE_BAD},
    {"warning", JT_STYLE_WARNING},
    {NO_ALERT, JT_STYLE_DIM},
    {0},
};

typedef enum { FIRING, ALL } Counted;

static void describe_alerts(JtRow *row, const JtSnapshot *snapshot, Counted counted)
{
    const JtAlert *worst = NULL;
    int count = 0;
    for (guint i = 0; i < snapshot->alerts->len; i++) {
        const JtAlert *alert = snapshot->alerts->pdata[i];
        if (alert->until && counted == FIRING)
            continue;
        count++;
        if (!worst || alert->severity > worst->severity)
            worst = alert;
    }
    bool is_judged = worst || snapshot->diagnosis != JT_UNDIAGNOSED;
    const char *severity = worst ? jt_severity_name(worst->severity) : NO_ALERT;
    jt_row_set_text(row, JT_TARGETS_SEVERITY, is_judged ? severity : NULL);
    jt_row_set(row, JT_TARGETS_ALERTS, is_judged ? (double)count : NAN);
    jt_row_set_text(row, JT_TARGETS_ALERT, worst ? worst->rule : NULL);
}

static void put_standing(JtSnapshot *snapshot, const JtSchema *targets, Counted counted)
{
    const JtTable *pane = jt_snapshot_pane(snapshot, targets);
    if (jt_table_length(pane) != 1)
        return;
    g_autoptr(JtRow) row = jt_row_copy(jt_table_row(pane, 0));
    jt_row_set_text(row, JT_TARGETS_VERDICT, jt_diagnosis_name(snapshot->diagnosis));
    describe_alerts(row, snapshot, counted);
    jt_snapshot_put_pane(snapshot, jt_table_new_with_row(pane, row));
}

void jt_snapshot_put_standing(JtSnapshot *snapshot, const JtSchema *targets)
{
    put_standing(snapshot, targets, FIRING);
}

void jt_snapshot_put_standing_of_watch(JtSnapshot *snapshot, const JtSchema *targets)
{
    put_standing(snapshot, targets, ALL);
}

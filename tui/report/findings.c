#include "tui/report/findings.h"

#include "core/model/overview_pane.h"
#include "plugins/registry.h"

void jt_add_verdict(JtPage *page, const JtSnapshot *snapshot)
{
    if (snapshot->diagnosis != JT_UNDIAGNOSED)
        jt_page_add(page, JT_BLOCK_VERDICT, snapshot->summary)->diagnosis = snapshot->diagnosis;
}

/* One of three words, whatever a server has sent. */
static const char *known_severity(const char *word)
{
    for (JtSeverity each = JT_WARNING; each <= JT_CRITICAL; each++)
        if (g_strcmp0(word, jt_severity_name(each)) == 0)
            return jt_severity_name(each);
    return JT_NOTE;
}

static const char *text_or_empty(const JtRow *row, int column)
{
    const char *text = jt_row_text(row, column);
    return text ? text : "";
}

void jt_add_finding(JtPage *page, const JtRow *row)
{
    jt_page_add(page, JT_BLOCK_FINDING, text_or_empty(row, JT_OVERVIEW_SUBJECT))->finding = (JtFinding){
        .severity = known_severity(jt_row_text(row, JT_OVERVIEW_SEVERITY)),
        .resolved = g_str_equal(text_or_empty(row, JT_OVERVIEW_STATE), "resolved"),
        .rule = jt_page_text(text_or_empty(row, JT_OVERVIEW_RULE)),
        .evidence = jt_page_text(jt_row_text(row, JT_OVERVIEW_EVIDENCE)),
        .advice = jt_page_text(jt_row_text(row, JT_OVERVIEW_ADVICE)),
    };
}

static void add_alert(JtPage *page, const JtAlert *alert)
{
    jt_page_add(page, JT_BLOCK_FINDING, alert->subject)->finding = (JtFinding){
        .severity = jt_severity_name(alert->severity),
        .resolved = alert->until != 0,
        .rule = jt_page_text(alert->rule),
        .evidence = jt_page_text(alert->evidence ? alert->evidence : alert->message),
        .advice = jt_page_text(alert->advice),
    };
}

/* False if that rule was told of that subject before. */
static bool note_told(GHashTable *told, const char *rule, const char *subject)
{
    return g_hash_table_add(told, g_strconcat(rule, "\n", subject, NULL));
}

void jt_add_findings(JtPage *page, const JtSnapshot *snapshot)
{
    const JtTable *overview = jt_snapshot_pane(snapshot, jt_overview_plugin.schema);
    if (!jt_table_length(overview) && !snapshot->alerts->len)
        return;
    jt_page_add(page, JT_BLOCK_HEADING, "Findings");
    g_autoptr(GHashTable) told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < jt_table_length(overview); i++) {
        const JtRow *row = jt_table_row(overview, i);
        note_told(told, text_or_empty(row, JT_OVERVIEW_RULE), text_or_empty(row, JT_OVERVIEW_SUBJECT));
        jt_add_finding(page, row);
    }
    for (guint i = snapshot->alerts->len; i-- > 0;) {
        const JtAlert *alert = snapshot->alerts->pdata[i];
        if (note_told(told, alert->rule, alert->subject))
            add_alert(page, alert);
    }
}

static int compare_starts(const void *left, const void *right)
{
    const JtAlert *a = *(const JtAlert *const *)left;
    const JtAlert *b = *(const JtAlert *const *)right;
    return (a->since > b->since) - (a->since < b->since);
}

void jt_add_alert_times(JtPage *page, const JtSnapshot *snapshot)
{
    static const JtGridColumn columns[] = {
        {"Began (UTC)", JT_CELLS_WORDS}, {"Lasted", JT_CELLS_WORDS},  {"Severity", JT_CELLS_WORDS},
        {"Rule", JT_CELLS_WORDS},        {"Subject", JT_CELLS_NAMES},
    };
    if (!snapshot->alerts->len)
        return;
    g_autoptr(GPtrArray) alerts = g_ptr_array_new();
    g_ptr_array_extend(alerts, snapshot->alerts, NULL, NULL);
    g_ptr_array_sort(alerts, compare_starts);
    jt_page_add(page, JT_BLOCK_HEADING, "When the alerts fired");
    JtGrid *grid = jt_page_add_grid(page, columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < alerts->len; i++) {
        const JtAlert *alert = alerts->pdata[i];
        double since = (double)alert->since / G_USEC_PER_SEC;
        double until = (double)alert->until / G_USEC_PER_SEC;
        JtFigure began = jt_format_utc(since, "%F %T");
        JtFigure lasted = jt_format(JT_SECONDS, fmax(until - since, 0));
        const char *cells[] = {
            alert->since ? began.text : NULL,
            alert->until ? lasted.text : "to the end",
            jt_severity_name(alert->severity),
            alert->rule,
            alert->subject,
        };
        jt_grid_add_row(grid, cells, NAN);
    }
}

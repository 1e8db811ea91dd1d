#include "plugins/overview/draw.h"

#include "core/model/overview_pane.h"
#include "plugins/overview/draw_gauges.h"
#include "plugins/overview/draw_glances.h"

static JtFindingCard read_finding(const JtRow *row)
{
    const char *severity = jt_row_text(row, JT_OVERVIEW_SEVERITY);
    const char *subject = jt_row_text(row, JT_OVERVIEW_SUBJECT);
    JtFindingCard finding = {
        .subject = subject ? subject : "",
        .is_method = !jt_row_is_null(row, JT_OVERVIEW_METHOD),
        .label = jt_row_text(row, JT_OVERVIEW_RULE),
        .mark = "!",
        .style = JT_STYLE_WARNING,
        .evidence = jt_row_text(row, JT_OVERVIEW_EVIDENCE),
        .advice = jt_row_text(row, JT_OVERVIEW_ADVICE),
        .pane = jt_row_text(row, JT_OVERVIEW_PANE),
        .row = jt_row_text(row, JT_OVERVIEW_ROW),
    };
    if (g_strcmp0(jt_row_text(row, JT_OVERVIEW_STATE), "resolved") == 0) {
        finding.mark = "-";
        finding.style = JT_STYLE_DIM;
        finding.is_over = true;
    } else if (g_strcmp0(severity, JT_NOTE) == 0) {
        finding.mark = "*";
        finding.style = JT_STYLE_STRONG;
    } else if (g_strcmp0(severity, jt_severity_name(JT_CRITICAL)) == 0) {
        finding.style = JT_STYLE_BAD;
    }
    return finding;
}

const JtOverviewDrawing jt_overview_drawing = {
    .gauges = jt_overview_draw_gauges,
    .finding = read_finding,
    .glances = jt_overview_glances,
};

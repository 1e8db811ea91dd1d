/* The overview pane's columns. A row is a finding, and the worst comes first. */
#pragma once

enum {
    JT_OVERVIEW_SEVERITY,
    JT_OVERVIEW_RULE,
    JT_OVERVIEW_STATE,
    JT_OVERVIEW_EVIDENCE,
    JT_OVERVIEW_ADVICE,
    JT_OVERVIEW_PANE,
    JT_OVERVIEW_ROW,
    JT_OVERVIEW_METHOD,
    JT_OVERVIEW_COMPILER,
    JT_OVERVIEW_PEAK,
    JT_OVERVIEW_SUBJECT,
};

/* The `severity` of a finding that is no alert. */
#define JT_NOTE "note"

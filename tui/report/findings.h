/* The verdict and the findings of a snapshot, as blocks. */
#pragma once

#include "tui/report/page.h"

/* Nothing, if the snapshot has no verdict. */
void jt_add_verdict(JtPage *page, const JtSnapshot *snapshot);
/* One row of the overview. */
void jt_add_finding(JtPage *page, const JtRow *row);
/* Every row of the overview, and then each alert that none of them tells of. */
void jt_add_findings(JtPage *page, const JtSnapshot *snapshot);
/* When each alert began and ended. */
void jt_add_alert_times(JtPage *page, const JtSnapshot *snapshot);

/* What the overview does besides being a pane: it shows parts of other panes, and leads to the row behind a finding. */
#pragma once

#include "tui/console/tabs.h"

/* The panes whose top rows it shows where there is room, the best first. */
JtPaneList jt_overview_previews(const JtFocus *focus);
/* The panes that it reads of the selected target, one bit each. None costs that target anything more. */
guint32 jt_overview_sources(const JtFocus *focus);

/* Goes from the selected finding to the row behind it or, without one, to the finding's detail. */
void jt_overview_open_finding(JtFocus *focus);
/* Selects that row once its pane has arrived. Call it after each update. */
void jt_overview_await_row(JtFocus *focus);

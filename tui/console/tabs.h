/* Which panes the selected target can fill, and in what order they stand. Most panes are read only while they are
 * shown, so a member remembers what has been seen of each. */
#pragma once

#include "tui/console/focus.h"

typedef struct {
    int count;
    int at[JT_MOST_PANES];
} JtPaneList;

/* Notes what the selected target's latest snapshot tells. */
void jt_tabs_learn(JtFocus *focus);
/* Whether the selected target should be asked for a pane, just to learn whether it fills that. */
bool jt_tabs_would_learn(const JtFocus *focus, int pane);
/* Whether asking the selected target for a pane costs it nothing more than being watched does. */
bool jt_tabs_is_free(const JtFocus *focus, int pane);

/* Every pane, the most important first. */
JtPaneList jt_tabs_order(const JtFocus *focus);
/* Whether the target fills the pane, or can be expected to. Once it has, that stays so. */
bool jt_tabs_has_tab(const JtFocus *focus, int pane);
/* What the target would need to fill the pane. NULL if it can, or if that is not known. */
const char *jt_tabs_need(const JtFocus *focus, int pane);
/* The next pane (1) or the previous (-1) that the target may fill, and that is not shown. JT_NO_PANE if there is none.
 */
int jt_tabs_neighbour(const JtFocus *focus, int direction);

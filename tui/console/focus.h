/* What the user is looking at: a target, one pane or two, a row in each, and perhaps a page over them. */
#pragma once

#include "core/target/fleet.h"
#include "tui/console/limits.h"
#include "tui/console/view.h"

/* A pane is known by its plugin's index. */
enum { JT_NO_PANE = -1, JT_LIST_PANE = 0 /* the list of targets */ };

typedef enum { JT_PAGE_PANES, JT_PAGE_DETAIL, JT_PAGE_ALERTS, JT_PAGE_HELP, JT_PAGE_PANE_LIST } JtPage;

typedef struct {
    const JtSettings *settings;
    const JtFleet *fleet;
    JtMember *member; /* the selected target, or NULL */
    bool opened;      /* the user has opened a target by key */
    bool paused;      /* no new snapshots are taken in */

    int pane_count;
    JtView *views;       /* one a pane */
    int shown[2];        /* the pane in each half; the second is JT_NO_PANE unless the screen is split */
    int half;            /* the one that takes keys */
    bool pane_undecided; /* the one target may yet turn out to hold many */
    int overview;        /* the pane that concludes */
    bool from_overview;  /* a finding has led to the pane, so going back leads there */
    char *awaited_row;   /* the key of the row behind that finding, until its pane has arrived */
    JtLimitsTable limits;

    JtPage page;
    int page_scroll;
    int page_rows;   /* how far a page key moves, as of the last drawing */
    int listed_pane; /* the selected one in the list of panes */
} JtFocus;

/* Where the row behind a finding is. */
typedef struct {
    int pane;        /* or JT_NO_PANE */
    const char *row; /* its key, or NULL for the pane as a whole */
} JtEvidence;

/* Selects the fleet's first member. With JT_NO_PANE, a single target opens on its overview, and several on
 * their list. The fleet must outlive the focus. */
void jt_focus_init(JtFocus *focus, const JtFleet *fleet, int pane);
void jt_focus_clear(JtFocus *focus);

/* The pane that takes keys, its plugin and its view. */
int jt_focus_pane(const JtFocus *focus);
const JtPlugin *jt_focus_plugin(const JtFocus *focus);
const JtView *jt_focus_view(const JtFocus *focus);
JtView *jt_focus_edit_view(JtFocus *focus);

/* The pane in the half that does not take keys, or JT_NO_PANE. */
int jt_focus_other_pane(const JtFocus *focus);
bool jt_focus_is_split(const JtFocus *focus);
bool jt_focus_shows(const JtFocus *focus, int pane);
/* Whether the page shows the selected row, so that keys may act on it. */
bool jt_focus_shows_row(const JtFocus *focus);
/* Whether the key that opens things would open the selected target, rather than the selected row's detail. */
bool jt_focus_would_open_target(const JtFocus *focus);

/* Whether the selected target is open and has answered, so that the overview has something to draw. */
bool jt_focus_has_overview(const JtFocus *focus);

/* The selected target's, or NULL. */
const JtSnapshot *jt_focus_snapshot(const JtFocus *focus);
/* Whether there is a selected target, and it is in that state. */
bool jt_focus_target_is(const JtFocus *focus, JtTargetState state);
/* Whether only the selected target's metrics are read, from its page or from Prometheus. */
bool jt_focus_target_is_metrics(const JtFocus *focus);
/* The selected target's, or NULL if it is not replayed. */
const JtTimeline *jt_focus_timeline(const JtFocus *focus);
/* What a plugin may see of one pane and the selected target. */
JtScene jt_focus_scene(const JtFocus *focus, int pane);
/* The method that the detail view is about, or NULL. */
const char *jt_focus_method(const JtFocus *focus);
/* Whether the selected row stands for one of the user's thresholds. */
bool jt_focus_is_on_threshold(const JtFocus *focus);
/* Of the overview's selected finding. */
JtEvidence jt_focus_evidence(const JtFocus *focus);
/* What a control works on: the selected row or, for a finding, the row behind it if that has a knob. */
JtScene jt_focus_control_scene(const JtFocus *focus);
/* The control that would take this intent there, or NULL. */
const JtControl *jt_focus_control(const JtFocus *focus, JtIntent intent);
/* NULL while there is no target. */
const JtStopping *jt_focus_stopping(const JtFocus *focus);

/* Leaves any page. If the other half has that pane, the keys go there. */
void jt_focus_show_pane(JtFocus *focus, int pane);

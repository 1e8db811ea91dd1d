/* The console's state. It knows nothing of the terminal: keys come in, and a canvas goes out. */
#pragma once

#include "core/target/fleet.h"
#include "tui/console/keys.h"
#include "tui/console/limits.h"
#include "tui/console/view.h"

typedef enum { JT_PAGE_PANES, JT_PAGE_DETAIL, JT_PAGE_ALERTS, JT_PAGE_HELP } JtPage;

typedef enum {
    JT_DIALOG_NONE,
    JT_DIALOG_FILTER,
    JT_DIALOG_CONTROL, /* asks for the value of a change */
    JT_DIALOG_THRESHOLD,
    JT_DIALOG_SAVE,
    JT_DIALOG_WAITING,  /* an undo waits for the change that it is to reverse */
    JT_DIALOG_CHECKING, /* waits for the dry run */
    JT_DIALOG_OFFER,    /* the change was refused, and another would work */
    JT_DIALOG_CONFIRM,
} JtDialogKind;

/* A dialog holds on to the target and the row that it was opened on, whatever the table does meanwhile. */
typedef struct {
    JtDialogKind kind;
    char *question; /* lines after the first are hints */
    char *suggestion;
    GString *typed;
    char *problem; /* with what was typed */
    JtMember *member;
    JtTable *pane;
    JtRow *row;
    const JtControl *control;
    JtThreshold threshold;
    json_t *request;
    JtTicket ticket; /* of its dry run */
    bool undoing;
    bool confirmed_early; /* `y` came while the dry run was under way */
    char *notes;
} JtDialog;

/* A change that `u` can reverse: a request to a target, or a threshold's former state. */
typedef struct {
    JtMember *member;
    json_t *request;
    JtThreshold threshold;
} JtUndo;

/* A change that has been confirmed, and that its target has not answered yet. */
typedef struct {
    json_t *request;
    bool undoing;
    JtTicket ticket;
} JtPendingChange;

/* Where a click means something. */
typedef enum { JT_SPOT_ACTION, JT_SPOT_ROWS, JT_SPOT_HEADING, JT_SPOT_TIMELINE } JtSpotKind;

typedef struct {
    JtRect box;
    JtSpotKind kind;
    int half;  /* which of two panes */
    int value; /* an action, or a column */
} JtSpot;

typedef struct {
    const JtSettings *settings;
    const JtKeys *keys;
    JtFleet *fleet;
    JtMember *member; /* the selected target, or NULL */
    int pane_count;
    JtView *views;       /* one a plugin */
    int shown[2];        /* plugin indexes; the second is -1 unless the screen is split */
    int half;            /* the one that takes keys */
    bool pane_undecided; /* the first snapshot picks the pane */
    bool opened;         /* the user has opened a target by key */
    JtPage page;
    int page_scroll;
    int page_rows;       /* how far a page key moves, as of the last drawing */
    JtRecorder *history; /* of the open targets, in memory */
    bool playing;        /* a recording */
    gint64 stepped_at;
    JtLimitsTable limits;
    JtDialog dialog;
    GArray *undo;
    GArray *applying;  /* of JtPendingChange */
    JtMember *changed; /* the target of the latest change */
    gint64 changed_at; /* when that was done */
    char *message;     /* stays until the next key, or for a while */
    JtStyle message_style;
    gint64 message_until;
    const char *(*hint)(const JtSnapshot *selected); /* shown while there is no message, until the first change */
    GArray *spots;
    bool paused;
    bool redraw;
    bool quit;
} JtConsole;

/* `pane` is a plugin's index, or -1 to choose by the targets. */
JtConsole *jt_console_new(const JtSettings *settings, const JtKeys *keys, GPtrArray *targets, int pane);
void jt_console_free(JtConsole *console);

/* Takes in the workers' news, and tells them what the screen needs. Call it before drawing and after each key. */
void jt_console_update(JtConsole *console);

JtView *jt_console_view(const JtConsole *console);
/* What a plugin may see of one pane and the selected target. */
JtScene jt_console_scene(const JtConsole *console, int pane);
/* The method that the detail view is about, or NULL. */
const char *jt_console_method(const JtConsole *console);
void jt_console_show_pane(JtConsole *console, int pane);
/* Allows attaching to the selected target. From the list of targets, also moves to its most useful pane. */
void jt_console_open_target(JtConsole *console);
void jt_console_next_target(JtConsole *console);
void jt_console_say(JtConsole *console, JtStyle style, const char *format, ...) G_GNUC_PRINTF(3, 4);

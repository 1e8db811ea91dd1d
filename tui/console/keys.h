/* Keys are bound to named actions. The footer and the help are made from the bindings. */
#pragma once

#include "core/collect/plugin.h"

/* A key is a Unicode character or one of these. */
enum {
    JT_KEY_TAB = '\t',
    JT_KEY_ENTER = '\n',
    JT_KEY_ESCAPE = 27,
    JT_KEY_BACKSPACE = 127,
    JT_KEY_UP = 0x110000,
    JT_KEY_DOWN,
    JT_KEY_LEFT,
    JT_KEY_RIGHT,
    JT_KEY_PAGE_UP,
    JT_KEY_PAGE_DOWN,
    JT_KEY_HOME,
    JT_KEY_END,
    JT_KEY_BACK_TAB,
    JT_KEY_DELETE,
    JT_KEY_F1, /* F2 to F12 follow */
};

#define JT_KEY_CONTROL(letter) ((letter)&0x1F)

typedef enum {
    JT_DO_NOTHING = -1,
    JT_DO_UP,
    JT_DO_DOWN,
    JT_DO_PAGE_UP,
    JT_DO_PAGE_DOWN,
    JT_DO_FIRST,
    JT_DO_LAST,
    JT_DO_NEXT_PANE,
    JT_DO_PREVIOUS_PANE,
    JT_DO_PANE_LIST,
    JT_DO_SPLIT,
    JT_DO_OTHER_PANE,
    JT_DO_NEXT_TARGET,
    JT_DO_OPEN,
    JT_DO_BACK,
    JT_DO_FILTER,
    JT_DO_SORT_LEFT,
    JT_DO_SORT_RIGHT,
    JT_DO_INVERT,
    JT_DO_STOP, /* from here to the threshold, they make a change */
    JT_DO_CEILING,
    JT_DO_RAISE,
    JT_DO_LOWER,
    JT_DO_EXCLUDE,
    JT_DO_REMOVE,
    JT_DO_EXACT,
    JT_DO_UNDO,
    JT_DO_THRESHOLD,
    JT_DO_ALERTS,
    JT_DO_SAVE,
    JT_DO_PAUSE,
    JT_DO_REDRAW,
    JT_DO_HELP,
    JT_DO_QUIT,
    JT_DO_PLAY, /* from here to the last moment, they move in a recording */
    JT_DO_STEP_BACK,
    JT_DO_STEP,
    JT_DO_SEEK_BACK,
    JT_DO_SEEK,
    JT_DO_PREVIOUS_MARK,
    JT_DO_NEXT_MARK,
    JT_DO_LAST_MOMENT,
    JT_DO_PANE, /* plus a plugin's index */
} JtKeyAction;

static inline bool jt_keys_action_changes(int action)
{
    return action >= JT_DO_STOP && action <= JT_DO_THRESHOLD;
}

static inline bool jt_keys_action_replays(int action)
{
    return action >= JT_DO_PLAY && action <= JT_DO_LAST_MOMENT;
}

typedef struct JtKeys JtKeys;

JtKeys *jt_keys_new(const JtPlugin *const *plugins);
void jt_keys_free(JtKeys *keys);

/* Replaces an action's keys with a list such as "q F10 Ctrl-X", or "none". Each is taken from any other action. */
bool jt_keys_bind(JtKeys *keys, const char *action, const char *list, GError **error);

int jt_keys_action(const JtKeys *keys, int key);
int jt_keys_action_count(const JtKeys *keys);
const char *jt_keys_action_name(const JtKeys *keys, int action);
const char *jt_keys_action_help(const JtKeys *keys, int action);

/* An action's first key, or "" when it has none. */
JtFigure jt_keys_first(const JtKeys *keys, int action);
char *jt_keys_all(const JtKeys *keys, int action);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtKeys, jt_keys_free)

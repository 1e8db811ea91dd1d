#include "tui/console/keys.h"

#include "core/model/text.h"

#include <string.h>

#define FUNCTION_KEYS 12

static const struct {
    const char *name;
    const char *keys;
    const char *help;
} actions[JT_DO_PANE] = {
    [JT_DO_UP] = {"up", "Up k", "Move up"},
    [JT_DO_DOWN] = {"down", "Down j", "Move down"},
    [JT_DO_PAGE_UP] = {"page-up", "PgUp", "Move up a page"},
    [JT_DO_PAGE_DOWN] = {"page-down", "PgDn Space", "Move down a page"},
    [JT_DO_FIRST] = {"first", "Home g", "Move to the first row, and stay on top"},
    [JT_DO_LAST] = {"last", "End G", "Move to the last row"},
    [JT_DO_NEXT_PANE] = {"next-pane", "Tab Right", "Next pane"},
    [JT_DO_PREVIOUS_PANE] = {"previous-pane", "Shift-Tab Left", "Previous pane"},
    [JT_DO_PANE_LIST] = {"panes", "m", "List all panes, and what each would need"},
    [JT_DO_SPLIT] = {"split", "|", "Show two panes at once, or one again"},
    [JT_DO_OTHER_PANE] = {"other-pane", "o", "Move to the other of two panes"},
    [JT_DO_NEXT_TARGET] = {"next-target", "n", "Show the next target in this pane"},
    [JT_DO_OPEN] = {"open", "Enter", "Open a target, a finding's evidence, or all that is known of a row"},
    [JT_DO_BACK] = {"back", "Esc", "Go back, drop the filter, or stop a long read"},
    [JT_DO_FILTER] = {"filter", "/ F4", "Filter as you type: text, !text, a|b, peak>10M, method~REGEX"},
    [JT_DO_SORT_LEFT] = {"sort-left", "<", "Sort by the column to the left"},
    [JT_DO_SORT_RIGHT] = {"sort-right", ">", "Sort by the column to the right"},
    [JT_DO_INVERT] = {"invert", "I", "Invert the order"},
    [JT_DO_STOP] = {"stop", "X", "Stop the row's running C2 compile, or the one that has run away"},
    [JT_DO_CEILING] = {"ceiling", "c", "Set a ceiling on the selected row, or its knob"},
    [JT_DO_RAISE] = {"raise", "+ =", "Raise the row's ceiling or, without one, the sort column's threshold"},
    [JT_DO_LOWER] = {"lower", "-", "Lower it"},
    [JT_DO_EXCLUDE] = {"exclude", "x", "Exclude the method from C2"},
    [JT_DO_REMOVE] = {"remove", "d Delete", "Remove the row's ceiling or, without one, that threshold"},
    [JT_DO_EXACT] = {"exact", "e",
                     "Get exact figures for this pane, at some cost to the target: a trace, recording or dump"},
    [JT_DO_UNDO] = {"undo", "u", "Undo the last change"},
    [JT_DO_THRESHOLD] = {"threshold", "t", "Set an alert threshold on the sort column"},
    [JT_DO_ALERTS] = {"alerts", "a", "The history of alerts"},
    [JT_DO_SAVE] = {"save", "S", "Save the history in memory as a recording"},
    [JT_DO_PAUSE] = {"pause", "Z", "Freeze the screen, or go on"},
    [JT_DO_REDRAW] = {"redraw", "Ctrl-L", "Draw the screen afresh"},
    [JT_DO_HELP] = {"help", "? F1", "This help"},
    [JT_DO_QUIT] = {"quit", "q F10", "Quit"},
    [JT_DO_PLAY] = {"play", "p", "In a recording: play, or pause"},
    [JT_DO_STEP_BACK] = {"step-back", ",", "One sample back"},
    [JT_DO_STEP] = {"step", ".", "One sample on"},
    [JT_DO_SEEK_BACK] = {"seek-back", "[", "A fortieth of the recording back, and at least 10 s"},
    [JT_DO_SEEK] = {"seek", "]", "As far on"},
    [JT_DO_PREVIOUS_MARK] = {"previous-mark", "{", "To the previous alert (!), change (c) or death (X)"},
    [JT_DO_NEXT_MARK] = {"next-mark", "}", "To the next"},
    [JT_DO_LAST_MOMENT] = {"last-moment", "L", "To the last sample with data, and stay there as the file grows"},
};

/* The first name of a key is the one that is shown. */
static const struct {
    const char *name;
    int key;
} key_names[] = {
    {"Up", JT_KEY_UP},
    {"Down", JT_KEY_DOWN},
    {"Left", JT_KEY_LEFT},
    {"Right", JT_KEY_RIGHT},
    {"PgUp", JT_KEY_PAGE_UP},
    {"PageUp", JT_KEY_PAGE_UP},
    {"PgDn", JT_KEY_PAGE_DOWN},
    {"PageDown", JT_KEY_PAGE_DOWN},
    {"Home", JT_KEY_HOME},
    {"End", JT_KEY_END},
    {"Tab", JT_KEY_TAB},
    {"Shift-Tab", JT_KEY_BACK_TAB},
    {"Enter", JT_KEY_ENTER},
    {"Return", JT_KEY_ENTER},
    {"Esc", JT_KEY_ESCAPE},
    {"Escape", JT_KEY_ESCAPE},
    {"Space", ' '},
    {"Backspace", JT_KEY_BACKSPACE},
    {"Delete", JT_KEY_DELETE},
    {"Del", JT_KEY_DELETE},
    {"Semicolon", ';'},
    {"Hash", '#'},
};

typedef struct {
    int key;
    int action;
} Binding;

struct JtKeys {
    const JtPlugin *const *plugins;
    GPtrArray *pane_actions; /* their names */
    GArray *bindings;
};

JtKeys *jt_keys_new(const JtPlugin *const *plugins)
{
    JtKeys *keys = g_new(JtKeys, 1);
    keys->plugins = plugins;
    keys->pane_actions = g_ptr_array_new_with_free_func(g_free);
    keys->bindings = g_array_new(FALSE, FALSE, sizeof(Binding));
    for (int i = 0; plugins[i]; i++)
        g_ptr_array_add(keys->pane_actions, g_strconcat("pane-", plugins[i]->schema->id, NULL));
    for (int action = 0; action < jt_keys_action_count(keys); action++) {
        const char *list = action < JT_DO_PANE ? actions[action].keys : plugins[action - JT_DO_PANE]->tab.key;
        jt_keys_bind(keys, jt_keys_action_name(keys, action), list ? list : "none", NULL);
    }
    return keys;
}

void jt_keys_free(JtKeys *keys)
{
    g_ptr_array_unref(keys->pane_actions);
    g_array_unref(keys->bindings);
    g_free(keys);
}

int jt_keys_action_count(const JtKeys *keys)
{
    return JT_DO_PANE + (int)keys->pane_actions->len;
}

const char *jt_keys_action_name(const JtKeys *keys, int action)
{
    return action < JT_DO_PANE ? actions[action].name : keys->pane_actions->pdata[action - JT_DO_PANE];
}

const char *jt_keys_action_help(const JtKeys *keys, int action)
{
    return action < JT_DO_PANE ? actions[action].help : keys->plugins[action - JT_DO_PANE]->schema->help;
}

/* 0 for a word that names no key. */
static int parse_key(const char *word)
{
    static const char *const control_prefixes[] = {"Ctrl-", "Ctrl+", "C-", "^"};
    gint64 number = 0;
    if (g_utf8_validate(word, -1, NULL) && g_utf8_strlen(word, -1) == 1)
        return (int)g_utf8_get_char(word);
    for (size_t i = 0; i < G_N_ELEMENTS(key_names); i++)
        if (g_ascii_strcasecmp(word, key_names[i].name) == 0)
            return key_names[i].key;
    for (size_t i = 0; i < G_N_ELEMENTS(control_prefixes); i++) {
        size_t length = strlen(control_prefixes[i]);
        if (g_ascii_strncasecmp(word, control_prefixes[i], length) == 0 && g_ascii_isalpha(word[length]) &&
            !word[length + 1])
            return JT_KEY_CONTROL(word[length]);
    }
    if (g_ascii_toupper(*word) == 'F' && g_ascii_string_to_signed(word + 1, 10, 1, FUNCTION_KEYS, &number, NULL))
        return JT_KEY_F1 + (int)number - 1;
    return 0;
}

static JtFigure name_key(int key)
{
    JtFigure name = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(key_names); i++) {
        if (key_names[i].key == key) {
            g_strlcpy(name.text, key_names[i].name, sizeof name.text);
            return name;
        }
    }
    if (key >= JT_KEY_F1)
        g_snprintf(name.text, sizeof name.text, "F%d", key - JT_KEY_F1 + 1);
    else if (key < ' ')
        g_snprintf(name.text, sizeof name.text, "Ctrl-%c", key + '@');
    else
        g_unichar_to_utf8(key, name.text);
    return name;
}

/* Removes the bindings of a key, which may be 0, and of an action, which may be JT_DO_NOTHING. */
static void unbind(JtKeys *keys, int key, int action)
{
    for (guint i = keys->bindings->len; i-- > 0;) {
        Binding binding = g_array_index(keys->bindings, Binding, i);
        if (binding.key == key || binding.action == action)
            g_array_remove_index(keys->bindings, i);
    }
}

bool jt_keys_bind(JtKeys *keys, const char *name, const char *list, GError **error)
{
    g_autofree char *wanted = g_strdelimit(g_ascii_strdown(name, -1), "_", '-');
    int action = jt_keys_action_count(keys) - 1;
    while (action >= 0 && !g_str_equal(jt_keys_action_name(keys, action), wanted))
        action--;
    if (action < 0)
        return jt_fail(error, JT_ERROR_USAGE,
                       "there is no action '%s'; write `action = keys`, with a name from the console's help", name);
    unbind(keys, 0, action);
    g_autofree char *copy = g_strdup(list);
    char *cursor = copy;
    for (char *word = jt_next_word(&cursor); word; word = jt_next_word(&cursor)) {
        if (g_ascii_strcasecmp(word, "none") == 0)
            break;
        if (word[1] && g_str_has_suffix(word, ","))
            word[strlen(word) - 1] = '\0';
        Binding binding = {.key = parse_key(word), .action = action};
        if (!binding.key)
            return jt_fail(error, JT_ERROR_USAGE,
                           "'%s' is no key; write a character, or a name such as Enter, PgUp, F2 or Ctrl-X", word);
        unbind(keys, binding.key, JT_DO_NOTHING);
        g_array_append_val(keys->bindings, binding);
    }
    return true;
}

int jt_keys_action(const JtKeys *keys, int key)
{
    for (guint i = 0; i < keys->bindings->len; i++)
        if (g_array_index(keys->bindings, Binding, i).key == key)
            return g_array_index(keys->bindings, Binding, i).action;
    return JT_DO_NOTHING;
}

JtFigure jt_keys_first(const JtKeys *keys, int action)
{
    for (guint i = 0; i < keys->bindings->len; i++)
        if (g_array_index(keys->bindings, Binding, i).action == action)
            return name_key(g_array_index(keys->bindings, Binding, i).key);
    return (JtFigure){0};
}

char *jt_keys_all(const JtKeys *keys, int action)
{
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < keys->bindings->len; i++) {
        Binding binding = g_array_index(keys->bindings, Binding, i);
        if (binding.action != action)
            continue;
        if (names->len)
            g_string_append_c(names, ' ');
        g_string_append(names, name_key(binding.key).text);
    }
    return g_string_free(names, FALSE);
}

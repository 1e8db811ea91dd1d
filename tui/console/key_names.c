#include "tui/console/key_names.h"

#include "core/model/text.h"

#define COMMAND_START "`jittop "
#define TRACING_PANE "deopts"
#define FORCE_ASIDE " (--force)"

/* Where a text is read, and what keys can do there. */
typedef struct {
    const JtKeys *keys;
    const JtSnapshot *snapshot;
    const JtPlugin *plugin; /* of the pane, or NULL if that is not known */
    bool can_stop;
    bool can_change;
} Reader;

/* NULL if the action is unbound. */
static char *name_key(const Reader *reader, int action)
{
    JtFigure key = jt_keys_first(reader->keys, action);
    return *key.text ? g_strdup(key.text) : NULL;
}

static char *name_pane_key(const Reader *reader, const char *pane)
{
    g_autofree char *name = g_strconcat("pane-", pane, NULL);
    for (int action = JT_DO_PANE; action < jt_keys_action_count(reader->keys); action++)
        if (g_str_equal(jt_keys_action_name(reader->keys, action), name))
            return name_key(reader, action);
    return NULL;
}

static char *name_pane(const Reader *reader, const char *pane, const char *label)
{
    g_autofree char *key = name_pane_key(reader, pane);
    return key ? g_strdup_printf("the %s pane (%s)", label, key) : NULL;
}

static char *name_change(const Reader *reader, int action)
{
    return reader->can_change ? name_key(reader, action) : NULL;
}

/* For a key that does the job only in one pane. */
static char *name_change_in(const Reader *reader, const char *pane, int action)
{
    if (reader->plugin && g_str_equal(reader->plugin->schema->id, pane))
        return name_change(reader, action);
    g_autofree char *first = name_pane_key(reader, pane);
    g_autofree char *second = name_change(reader, action);
    return first && second ? g_strdup_printf("%s then %s", first, second) : NULL;
}

static bool has_word(char **words, const char *word)
{
    return g_strv_contains((const char *const *)words, word);
}

/* NULL if the option is not there. */
static const char *value_of(char **words, const char *option)
{
    for (; *words; words++)
        if (g_str_equal(*words, option))
            return words[1];
    return NULL;
}

static char *name_ceiling_command(const Reader *reader, const char *verb, char **words)
{
    if (g_str_equal(verb, "list"))
        return name_pane(reader, "ceilings", "limits");
    if (g_str_equal(verb, "remove"))
        return name_change_in(reader, "ceilings", JT_DO_REMOVE);
    if (!g_str_equal(verb, "set") || has_word(words, "--compiler"))
        return NULL;
    return name_change(reader, has_word(words, "--exclude") ? JT_DO_EXCLUDE : JT_DO_CEILING);
}

static char *name_knob_command(const Reader *reader, const char *verb)
{
    if (g_str_equal(verb, "list"))
        return name_pane(reader, "knobs", "knobs");
    return g_str_equal(verb, "set") ? name_change(reader, JT_DO_CEILING) : NULL;
}

static char *name_looking_command(const Reader *reader, char **words)
{
    const char *pane = value_of(words, "--pane");
    if (has_word(words, "--trace"))
        return name_change_in(reader, TRACING_PANE, JT_DO_EXACT);
    if (!pane)
        return NULL;
    if (has_word(words, "--exact"))
        return name_change_in(reader, pane, JT_DO_EXACT);
    return name_pane(reader, pane, pane);
}

/* `line` is what follows "jittop". NULL if no key does that. */
static char *name_command(const Reader *reader, const char *line)
{
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(line, NULL, &words, NULL))
        return NULL;
    const char *command = words[0];
    const char *verb = words[1] ? words[1] : "";
    if (g_str_equal(command, "stop"))
        return reader->can_stop ? name_key(reader, JT_DO_STOP) : NULL;
    if (g_str_equal(command, "ceiling"))
        return name_ceiling_command(reader, verb, words);
    if (g_str_equal(command, "knob"))
        return name_knob_command(reader, verb);
    if (g_str_equal(command, "snapshot") || g_str_equal(command, "check") || g_str_equal(command, "report"))
        return name_looking_command(reader, words);
    return NULL;
}

/* The backtick that ends a command, or NULL. One inside a quoted name does not. */
static const char *find_command_end(const char *at)
{
    bool quoted = false;
    for (; *at; at++) {
        if (*at == '\'')
            quoted = !quoted;
        else if (!quoted && *at == '\\' && at[1])
            at++;
        else if (!quoted && *at == '`')
            return at;
    }
    return NULL;
}

static bool starts_with_flag(const char *at, const char *flag)
{
    if (!g_str_has_prefix(at, flag))
        return false;
    const char *after = at + strlen(flag);
    if (*after == '.')
        after++;
    return strchr(" ,;)\n", *after) != NULL; /* also at the end of the text */
}

/* The length of the flag, command or other backticked text that starts at `at`, or 0. *keys is what stands for it. */
static size_t read_phrase(const Reader *reader, const char *at, char **keys)
{
    if (*at == '`') {
        const char *end = find_command_end(at + 1);
        if (end && g_str_has_prefix(at, COMMAND_START)) {
            const char *start = at + strlen(COMMAND_START);
            g_autofree char *line = g_strndup(start, end - start);
            *keys = name_command(reader, line);
        }
        return end ? (size_t)(end + 1 - at) : 0;
    }
    if (starts_with_flag(at, "--trace")) {
        *keys = name_change_in(reader, TRACING_PANE, JT_DO_EXACT);
        return strlen("--trace");
    }
    if (starts_with_flag(at, "--exact")) {
        if (!reader->plugin || reader->plugin->exact.action)
            *keys = name_change(reader, JT_DO_EXACT);
        return strlen("--exact");
    }
    return 0;
}

/* A method or a thread may be called anything. This is the length of the longest alert's subject at `at`, or 0. */
static size_t read_subject(const GPtrArray *subjects, const char *at)
{
    size_t longest = 0;
    for (guint i = 0; i < subjects->len; i++)
        if (g_str_has_prefix(at, subjects->pdata[i]))
            longest = MAX(longest, strlen(subjects->pdata[i]));
    return longest;
}

/* Those that could be taken for a flag or a command. */
static GPtrArray *list_odd_subjects(const JtSnapshot *snapshot)
{
    GPtrArray *subjects = g_ptr_array_new();
    for (guint i = 0; snapshot && i < snapshot->alerts->len; i++) {
        const JtAlert *alert = snapshot->alerts->pdata[i];
        if (alert->subject && (strchr(alert->subject, '`') || strstr(alert->subject, "--")))
            g_ptr_array_add(subjects, alert->subject);
    }
    return subjects;
}

static void append_keys(GString *named, const char *keys)
{
    bool starts_sentence = g_str_has_suffix(named->str, ". ");
    gsize start = named->len;
    g_string_append(named, keys);
    if (starts_sentence && g_str_has_prefix(keys, "the "))
        named->str[start] = 'T';
}

static char *name_keys(const Reader *reader, const char *text)
{
    if (!text || (!strchr(text, '`') && !strstr(text, "--")))
        return g_strdup(text);
    g_autoptr(GPtrArray) subjects = list_odd_subjects(reader->snapshot);
    GString *named = g_string_new(NULL);
    for (const char *at = text; *at;) {
        if (reader->can_stop && g_str_has_prefix(at, FORCE_ASIDE)) { /* the dialog offers its own key for that */
            at += strlen(FORCE_ASIDE);
            continue;
        }
        g_autofree char *keys = NULL;
        size_t length = read_subject(subjects, at);
        if (!length && (at == text || strchr(" (\n", at[-1])))
            length = read_phrase(reader, at, &keys);
        length = MAX(length, 1);
        if (keys)
            append_keys(named, keys);
        else
            g_string_append_len(named, at, (gssize)length);
        at += length;
    }
    return g_string_free(named, FALSE);
}

static Reader reader_of(const JtKeys *keys, const JtSnapshot *snapshot)
{
    bool live = snapshot && snapshot->state == JT_TARGET_LIVE && !snapshot->timeline;
    return (Reader){.keys = keys, .snapshot = snapshot, .can_stop = live, .can_change = live};
}

char *jt_name_keys(const JtKeys *keys, const JtSnapshot *snapshot, const char *text)
{
    Reader reader = reader_of(keys, snapshot);
    return name_keys(&reader, text);
}

char *jt_name_keys_in_pane(const JtKeys *keys, const JtFocus *focus, int pane, const char *text)
{
    const JtSettings *settings = focus->settings;
    Reader reader = reader_of(keys, jt_focus_snapshot(focus));
    if (pane != JT_NO_PANE)
        reader.plugin = settings->plugins[pane];
    bool is_readonly = settings->policy.readonly || jt_focus_target_is_metrics(focus);
    if (is_readonly || settings->policy.no_memory)
        reader.can_stop = false;
    if (is_readonly || settings->policy.no_attach)
        reader.can_change = false;
    return name_keys(&reader, text);
}

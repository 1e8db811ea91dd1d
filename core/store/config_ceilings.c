#include "core/store/config_ceilings.h"

#include "core/model/text.h"

/* inih cuts a section's heading to 49 bytes, and what is left of a name would match more than was meant. */
#define LONGEST_APPLICATION 36

/* What a user may write for a TARGET is taken too. */
static const char *read_application(const char *text, GError **error)
{
    if (strlen(text) > LONGEST_APPLICATION)
        return jt_fail_null(error, JT_ERROR_USAGE,
                            "the name in [ceilings NAME] has room for %d characters; any part of it will do",
                            LONGEST_APPLICATION);
    if (g_str_has_prefix(text, "name:"))
        text += strlen("name:");
    if (g_str_equal(text, "*"))
        return "";
    if (strpbrk(text, "*,"))
        return jt_fail_null(error, JT_ERROR_USAGE, "[ceilings %s] takes one part of a name, with no * or comma", text);
    return text;
}

/* Without the quotes of a command line, or the comma of a list. */
static char *bare_word(char *word)
{
    size_t length = strlen(word);
    if (word[length - 1] == ',')
        word[--length] = '\0';
    if (length < 2 || !strchr("\"'", *word) || word[length - 1] != *word)
        return word;
    word[length - 1] = '\0';
    return word + 1;
}

static bool is_pattern(const char *word)
{
    return !g_ascii_isdigit(*word) && strpbrk(word, "*:./");
}

static bool read_value(JtKind kind, const char *text, double *value, GError **error)
{
    if (!*text)
        return jt_fail(error, JT_ERROR_USAGE, "`%s` needs a value before the pattern, such as %s", jt_kinds[kind].name,
                       kind == JT_MEMORY ? "64M" : G_STRINGIFY(JT_USUAL_NODE_CEILING));
    return jt_ceiling_parse_value(kind, text, value, error) && jt_ceiling_check_value(kind, *value, error);
}

bool jt_config_read_ceilings(JtSettings *settings, const char *application, const char *key, const char *value,
                             GError **error)
{
    const char *part = read_application(application, error);
    if (!part)
        return false;
    int kind = jt_kind_find(key);
    if (kind < 0)
        return jt_fail(error, JT_ERROR_USAGE,
                       "[ceilings] has no '%s'; write `exclude = PATTERN`, `nodes = N PATTERN` or "
                       "`memory = SIZE PATTERN`",
                       key);

    g_autofree char *words = g_strdup(value);
    g_autoptr(GPtrArray) patterns = g_ptr_array_new();
    g_autoptr(GString) amount = g_string_new(NULL);
    for (char *cursor = words, *word = NULL; (word = jt_next_word(&cursor));) {
        word = bare_word(word);
        if (kind == JT_EXCLUDE || is_pattern(word))
            g_ptr_array_add(patterns, word);
        else
            g_string_append_printf(amount, "%s%s", amount->len ? " " : "", word);
    }
    JtCeiling ceiling = {.compiler = JT_C2, .kind = kind, .value = 1, .bailouts = NAN};
    if (kind != JT_EXCLUDE && !read_value(kind, amount->str, &ceiling.value, error))
        return false;
    if (patterns->len == 0)
        return jt_fail(error, JT_ERROR_USAGE, "`%s` needs a pattern, such as com.acme.Report::render, or * for all",
                       key);

    for (guint i = 0; i < patterns->len; i++) {
        g_autoptr(JtPattern) pattern = jt_pattern_parse(patterns->pdata[i], error);
        if (!pattern)
            return false;
        ceiling.pattern = pattern;
        jt_settings_add_standing(settings, part, &ceiling);
    }
    return true;
}

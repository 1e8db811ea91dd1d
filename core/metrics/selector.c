#include "core/metrics/selector.h"

#include "core/model/error.h"

#include <string.h>

#define BLANKS " \t"

typedef struct {
    char *label;
    const char *sign; /* static */
    char *value;
    GRegex *pattern; /* NULL unless the sign has a tilde */
} Matcher;

struct JtSelector {
    char *name;
    GArray *matchers;
};

static void clear_matcher(void *data)
{
    Matcher *matcher = data;
    g_free(matcher->label);
    g_free(matcher->value);
    g_clear_pointer(&matcher->pattern, g_regex_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matcher, clear_matcher)

size_t jt_metric_name_length(const char *text)
{
    if (g_ascii_isdigit(*text))
        return 0;
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_' || text[length] == ':')
        length++;
    return length;
}

static void skip_blanks(const char **cursor)
{
    *cursor += strspn(*cursor, BLANKS);
}

/* NULL if none starts there. */
static char *read_name(const char **cursor)
{
    size_t length = jt_metric_name_length(*cursor);
    char *name = length ? g_strndup(*cursor, length) : NULL;
    *cursor += length;
    return name;
}

static const char *read_sign(const char **cursor)
{
    static const char *const signs[] = {"=~", "!~", "!=", "="};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        if (g_str_has_prefix(*cursor, signs[i])) {
            *cursor += strlen(signs[i]);
            return signs[i];
        }
    }
    return NULL;
}

/* A backslash before anything else stays, so that `"a\.b"` means what its writer thinks. */
static char unescape(const char **cursor, char quote)
{
    char next = (*cursor)[1];
    if (**cursor != '\\' || quote == '`' || (next != quote && next != '\\' && next != 'n'))
        return **cursor;
    ++*cursor;
    if (next == 'n')
        return '\n';
    return next;
}

static char *read_quoted(const char **cursor, GError **error)
{
    char quote = *(*cursor)++;
    g_autoptr(GString) value = g_string_new(NULL);
    for (; **cursor != quote; ++*cursor) {
        if (!**cursor)
            return jt_fail_null(error, JT_ERROR_USAGE, "a label's value lacks its closing %c", quote);
        g_string_append_c(value, unescape(cursor, quote));
    }
    ++*cursor;
    return g_strdup(value->str);
}

static char *read_value(const char **cursor, GError **error)
{
    if (**cursor && strchr("\"'`", **cursor))
        return read_quoted(cursor, error);
    size_t length = strcspn(*cursor, BLANKS ",{}\"=");
    char *value = g_strndup(*cursor, length);
    *cursor += length;
    return value;
}

/* As in PromQL, it has to match a whole value. */
static GRegex *compile(const char *pattern, GError **error)
{
    g_autoptr(GRegex) alone = g_regex_new(pattern, 0, 0, NULL);
    g_autofree char *whole = g_strconcat("^(?:", pattern, ")$", NULL);
    GRegex *regex = alone ? g_regex_new(whole, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_DOLLAR_ENDONLY, 0, NULL) : NULL;
    if (!regex)
        return jt_fail_null(error, JT_ERROR_USAGE, "'%s' is not a regular expression; any text is .*", pattern);
    return regex;
}

static bool read_matcher(JtSelector *selector, const char **cursor, GError **error)
{
    const char *start = *cursor;
    g_auto(Matcher) matcher = {.label = read_name(cursor)};
    skip_blanks(cursor);
    matcher.sign = read_sign(cursor);
    if (!matcher.label || strchr(matcher.label, ':') || !matcher.sign)
        return jt_fail(error, JT_ERROR_USAGE, "expected label=\"value\", with =, !=, =~ or !~, at '%s'", start);
    skip_blanks(cursor);
    matcher.value = read_value(cursor, error);
    if (!matcher.value)
        return false;
    if (!g_utf8_validate(matcher.value, -1, NULL))
        return jt_fail(error, JT_ERROR_USAGE, "the value of the label %s is not UTF-8", matcher.label);
    if (strchr(matcher.sign, '~')) {
        matcher.pattern = compile(matcher.value, error);
        if (!matcher.pattern)
            return false;
    }
    g_array_append_val(selector->matchers, matcher);
    matcher = (Matcher){0};
    return true;
}

/* Up to the character `end`, and not past it. */
static bool read_matchers(JtSelector *selector, const char **cursor, char end, GError **error)
{
    for (skip_blanks(cursor); **cursor != end; skip_blanks(cursor)) {
        if (!**cursor)
            return jt_fail(error, JT_ERROR_USAGE, "the labels lack their closing }");
        if (!read_matcher(selector, cursor, error))
            return false;
        skip_blanks(cursor);
        if (**cursor == ',')
            ++*cursor;
        else if (**cursor && **cursor != end)
            return jt_fail(error, JT_ERROR_USAGE, "expected a comma between labels, at '%s'", *cursor);
    }
    return true;
}

static JtSelector *new_selector(void)
{
    JtSelector *selector = g_new0(JtSelector, 1);
    selector->matchers = g_array_new(FALSE, FALSE, sizeof(Matcher));
    g_array_set_clear_func(selector->matchers, clear_matcher);
    return selector;
}

JtSelector *jt_selector_read(const char **cursor, GError **error)
{
    g_autoptr(JtSelector) selector = new_selector();
    skip_blanks(cursor);
    selector->name = read_name(cursor);
    skip_blanks(cursor);
    if (**cursor != '{' && !selector->name)
        return jt_fail_null(error, JT_ERROR_USAGE, "expected the name of a metric, at '%s'", *cursor);
    if (**cursor != '{')
        return g_steal_pointer(&selector);
    ++*cursor;
    if (!read_matchers(selector, cursor, '}', error))
        return NULL;
    ++*cursor;
    skip_blanks(cursor);
    return g_steal_pointer(&selector);
}

JtSelector *jt_selector_of_matchers(const char *text, GError **error)
{
    skip_blanks(&text);
    if (*text != '{') {
        g_autoptr(JtSelector) bare = new_selector();
        return read_matchers(bare, &text, '\0', error) ? g_steal_pointer(&bare) : NULL;
    }
    g_autoptr(JtSelector) selector = jt_selector_read(&text, error);
    if (selector && *text)
        return jt_fail_null(error, JT_ERROR_USAGE, "expected nothing after the labels, at '%s'", text);
    return g_steal_pointer(&selector);
}

void jt_selector_free(JtSelector *selector)
{
    g_free(selector->name);
    g_array_unref(selector->matchers);
    g_free(selector);
}

const char *jt_selector_name(const JtSelector *selector)
{
    return selector->name;
}

const char *jt_selector_label(const JtSelector *selector, guint index)
{
    return index < selector->matchers->len ? g_array_index(selector->matchers, Matcher, index).label : NULL;
}

static bool is_met(const Matcher *matcher, const JtMetric *metric)
{
    const char *value = jt_metric_label(metric, matcher->label);
    bool is_alike =
        matcher->pattern ? g_regex_match(matcher->pattern, value, 0, NULL) : g_str_equal(matcher->value, value);
    return *matcher->sign == '!' ? !is_alike : is_alike;
}

bool jt_selector_matches(const JtSelector *selector, const JtMetric *metric)
{
    for (guint i = 0; i < selector->matchers->len; i++)
        if (!is_met(&g_array_index(selector->matchers, Matcher, i), metric))
            return false;
    return true;
}

void jt_selector_append_matchers(const JtSelector *selector, GString *query)
{
    jt_selector_append_prefixed_matchers(selector, "", query);
}

void jt_selector_append_prefixed_matchers(const JtSelector *selector, const char *prefix, GString *query)
{
    for (guint i = 0; i < selector->matchers->len; i++) {
        const Matcher *matcher = &g_array_index(selector->matchers, Matcher, i);
        g_string_append(query, prefix);
        g_string_append(query, matcher->label);
        g_string_append(query, matcher->sign);
        jt_query_append_string(query, matcher->value);
        g_string_append_c(query, ',');
    }
}

void jt_query_append_string(GString *query, const char *text)
{
    g_autofree char *escaped = g_strescape(text, NULL); /* PromQL has the escapes of C, octal ones included */
    g_string_append_printf(query, "\"%s\"", escaped);
}

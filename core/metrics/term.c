#include "core/metrics/term.h"

#include "core/model/error.h"
#include "core/model/units.h"

#include <math.h>
#include <string.h>

/* Takes a leading `LABEL of `, if there is one. */
static char *read_label(const char **cursor)
{
    size_t length = jt_metric_name_length(*cursor);
    const char *word = *cursor + length + strspn(*cursor + length, " \t");
    if (length == 0 || word == *cursor + length || g_ascii_strncasecmp(word, "of ", strlen("of ")) != 0)
        return NULL;
    char *label = g_strndup(*cursor, length);
    *cursor = word + strlen("of ");
    return label;
}

static bool read_factor(JtTerm *term, const char *text, GError **error)
{
    if (!*text)
        return true;
    char *end = NULL;
    double number = g_ascii_strtod(text + 1, &end);
    bool is_factor = strchr("*/", *text) && !*end && number > 0 && isfinite(number) && isfinite(1 / number);
    if (!is_factor || term->label)
        return jt_fail(error, JT_ERROR_USAGE,
                       "cannot follow '%s'; a figure is one metric, perhaps with {labels} and `/ NUMBER` or `* NUMBER`",
                       text);
    term->factor = *text == '/' ? 1 / number : number;
    return true;
}

JtTerm *jt_term_parse(const char *text, GError **error)
{
    g_autoptr(JtTerm) term = g_new0(JtTerm, 1);
    if (g_ascii_isdigit(*text))
        return jt_parse(JT_COUNT, text, &term->factor, error) ? g_steal_pointer(&term) : NULL;
    term->factor = 1;
    term->label = read_label(&text);
    term->selector = jt_selector_read(&text, error);
    if (!term->selector)
        return NULL;
    if (!jt_selector_name(term->selector))
        return jt_fail_null(error, JT_ERROR_USAGE, "the name of a metric has to stand before the labels");
    return read_factor(term, text, error) ? g_steal_pointer(&term) : NULL;
}

void jt_term_free(JtTerm *term)
{
    g_clear_pointer(&term->selector, jt_selector_free);
    g_free(term->label);
    g_free(term);
}

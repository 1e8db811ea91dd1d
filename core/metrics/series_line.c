/* Each reader moves the cursor past what it has read, and returns NULL or the fault. */
#include "core/metrics/series_line.h"

#include <math.h>
#include <string.h>

#define FIRST_NON_ASCII 0x80
#define DECIMAL_LETTERS "0123456789.+-eE"

/* What stands before a value. */
typedef struct {
    const char *name;
    JtLabel *labels;
    guint label_count;
} Identity;

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t';
}

static char *skip_blanks(char *at)
{
    while (is_blank(*at))
        at++;
    return at;
}

static char *skip_label_name(char *at)
{
    if (g_ascii_isdigit(*at))
        return at;
    while (g_ascii_isalnum(*at) || *at == '_')
        at++;
    return at;
}

static char *skip_metric_name(char *at)
{
    if (g_ascii_isdigit(*at))
        return at;
    while (g_ascii_isalnum(*at) || *at == '_' || *at == ':')
        at++;
    return at;
}

/* From the opening quote. Like Prometheus, it keeps a backslash that starts none of the three escapes. */
static const char *read_quoted(char **cursor, const char **text)
{
    char *start = *cursor + 1;
    char *from = start;
    char *to = start;
    unsigned bits_seen = 0;
    while (*from != '"') {
        char letter = *from++;
        if (letter == '\0')
            return "a quote is not closed";
        if (letter == '\\' && *from == 'n') {
            letter = '\n';
            from++;
        } else if (letter == '\\' && (*from == '\\' || *from == '"')) {
            letter = *from++;
        }
        bits_seen |= (unsigned char)letter;
        *to++ = letter;
    }
    *to = '\0';
    if (bits_seen >= FIRST_NON_ASCII && !g_utf8_validate(start, to - start, NULL))
        return "a text in quotes is not UTF-8";
    *text = start;
    *cursor = from + 1;
    return NULL;
}

static const char *add_label(Identity *identity, JtLabel label)
{
    if (identity->label_count == JT_MOST_LABELS)
        return "it has more than " G_STRINGIFY(JT_MOST_LABELS) " labels";
    if (label.name[0] == '_' && g_str_equal(label.name, "__name__"))
        return "a label has the reserved name __name__";
    for (guint i = 0; i < identity->label_count; i++) {
        const char *earlier = identity->labels[i].name;
        if (earlier[0] == label.name[0] && g_str_equal(earlier, label.name))
            return "it has two labels of one name";
    }
    identity->labels[identity->label_count++] = label;
    return NULL;
}

/* From just after the `=`. */
static const char *read_label_value(char **cursor, const char *name, Identity *identity)
{
    *cursor = skip_blanks(*cursor);
    if (**cursor != '"')
        return "a label's value is not in quotes";
    JtLabel label = {.name = name};
    const char *fault = read_quoted(cursor, &label.value);
    if (fault)
        return fault;
    return add_label(identity, label);
}

static const char *read_plain_label(char **cursor, Identity *identity)
{
    char *name = *cursor;
    char *name_end = skip_label_name(name);
    if (name_end == name)
        return "a label's name or a closing brace is missing";
    char *sign = skip_blanks(name_end);
    if (*sign != '=')
        return "no = follows a label's name";
    *name_end = '\0';
    *cursor = sign + 1;
    return read_label_value(cursor, name, identity);
}

/* Prometheus 3 allows any name in quotes. One that has no value is the metric's. */
static const char *read_quoted_label(char **cursor, Identity *identity)
{
    const char *name = NULL;
    const char *fault = read_quoted(cursor, &name);
    if (fault)
        return fault;
    if (name[0] == '\0')
        return "a name is empty";
    *cursor = skip_blanks(*cursor);
    if (**cursor == '=') {
        (*cursor)++;
        return read_label_value(cursor, name, identity);
    }
    if (identity->name)
        return "no = follows a label's name";
    identity->name = name;
    return NULL;
}

/* From just after the opening brace. */
static const char *read_labels(char **cursor, Identity *identity)
{
    char *at = skip_blanks(*cursor);
    while (*at != '}') {
        const char *fault = *at == '"' ? read_quoted_label(&at, identity) : read_plain_label(&at, identity);
        if (fault)
            return fault;
        at = skip_blanks(at);
        if (*at == ',')
            at = skip_blanks(at + 1);
        else if (*at != '}')
            return "a comma or a closing brace is missing";
    }
    *cursor = at + 1;
    return NULL;
}

static const char *read_identity(char **cursor, Identity *identity)
{
    char *name = skip_blanks(*cursor);
    char *name_end = skip_metric_name(name);
    char *next = skip_blanks(name_end);
    bool has_labels = *next == '{';
    if (name_end > name)
        identity->name = name;
    if (!has_labels && !identity->name)
        return "it does not start with a metric's name";
    if (!has_labels && next == name_end)
        return "no blank and value follow the metric's name";
    *name_end = '\0';
    if (!has_labels) {
        *cursor = next;
        return NULL;
    }

    *cursor = next + 1;
    const char *fault = read_labels(cursor, identity);
    if (!fault && !identity->name)
        return "it has no metric's name";
    return fault;
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && g_ascii_strncasecmp(text, word, length) == 0;
}

static bool parse_named_number(const char *word, size_t length, double *number)
{
    if (is_word(word, length, "nan")) {
        *number = NAN;
        return true;
    }
    *number = word[0] == '-' ? -INFINITY : INFINITY;
    if (word[0] == '-' || word[0] == '+') {
        word++;
        length--;
    }
    return is_word(word, length, "inf") || is_word(word, length, "infinity");
}

/* The next word, as Prometheus reads it. Unlike strtod, that takes no hexadecimal, signed NaN or overflow. */
static bool read_number(char **cursor, double *number)
{
    char *word = skip_blanks(*cursor);
    char *end = word;
    while (*end != '\0' && !is_blank(*end))
        end++;
    *cursor = end;
    if (end == word)
        return false;
    if (word + strspn(word, DECIMAL_LETTERS) != end)
        return parse_named_number(word, end - word, number);
    char *parsed_to = NULL;
    *number = g_ascii_strtod(word, &parsed_to);
    return parsed_to == end && isfinite(*number);
}

/* Milliseconds in the classic format, and seconds with a fraction in OpenMetrics. It may be absent. */
static const char *skip_timestamp(char **cursor)
{
    *cursor = skip_blanks(*cursor);
    if (**cursor == '\0' || **cursor == '#')
        return NULL;
    double time = 0;
    if (!read_number(cursor, &time) || !isfinite(time))
        return "what follows the value is not a timestamp";
    *cursor = skip_blanks(*cursor);
    return NULL;
}

/* From the `#` of `# {trace_id="4bf9"} 0.67 1700000000.5`. */
static const char *skip_exemplar(char **cursor)
{
    char *brace = skip_blanks(*cursor + 1);
    if (*brace != '{')
        return "what follows the # is not an exemplar";
    JtLabel labels[JT_MOST_LABELS];
    Identity exemplar = {.name = "exemplar", .labels = labels};
    *cursor = brace + 1;
    const char *fault = read_labels(cursor, &exemplar);
    if (fault)
        return fault;
    double value = 0;
    if (!read_number(cursor, &value))
        return "the exemplar's value is not a number";
    return skip_timestamp(cursor);
}

static const char *skip_rest(char *at)
{
    const char *fault = skip_timestamp(&at);
    if (!fault && *at == '#')
        fault = skip_exemplar(&at);
    if (!fault && *at != '\0')
        return "more follows the timestamp";
    return fault;
}

const char *jt_series_line_read(char *line, JtSeriesLine *series)
{
    char *at = line;
    Identity identity = {.labels = series->labels};
    const char *fault = read_identity(&at, &identity);
    if (fault)
        return fault;
    series->metric = (JtMetric){.name = identity.name, .labels = identity.labels, .label_count = identity.label_count};
    if (!read_number(&at, &series->metric.value))
        return "the value is not a number";
    series->ends_in_value = *at == '\0';
    return skip_rest(at);
}

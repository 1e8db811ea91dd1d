#include "core/model/filter.h"

#include <string.h>

typedef enum { CONTAINS, MATCHES, EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL } Operator;

typedef struct {
    bool alternative; /* joined by `|` to the test before it */
    bool negated;
    Operator comparison;
    int column; /* -1 for every text column */
    char *text;
    char *member; /* of a word such as `Map.put`, what follows the last dot, which `text` then ends before */
    bool fold_case;
    GRegex *regex;
    double number;
} Test;

struct JtFilter {
    GArray *tests;
};

static const struct {
    const char *spelling;
    Operator comparison;
    bool negated;
} operators[] = {
    {">=", GREATER_OR_EQUAL},
    {"<=", LESS_OR_EQUAL},
    {"!=", EQUAL, .negated = true},
    {"==", EQUAL},
    {">", GREATER},
    {"<", LESS},
    {"=", EQUAL},
    {"~", MATCHES},
};

static void clear_test(void *data)
{
    Test *test = data;
    g_free(test->text);
    g_free(test->member);
    g_clear_pointer(&test->regex, g_regex_unref);
}

/* Reads up to one of `stops` outside double quotes, and drops the quotes. An open quote runs to the end. */
static char *read_text(const char **cursor, const char *stops)
{
    GString *text = g_string_new(NULL);
    bool quoted = false;
    for (; **cursor && (quoted || !strchr(stops, **cursor)); ++*cursor) {
        if (**cursor == '"')
            quoted = !quoted;
        else
            g_string_append_c(text, **cursor);
    }
    return g_string_free(text, FALSE);
}

/* Reads a leading `column>` or the like, if there is one. */
static bool read_comparison(const JtSchema *schema, const char **cursor, Test *test, GError **error)
{
    size_t length = 0;
    while (g_ascii_isalnum((*cursor)[length]) || (*cursor)[length] == '_')
        length++;
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (!g_str_has_prefix(*cursor + length, operators[i].spelling))
            continue;
        if (length == 0 && operators[i].comparison != MATCHES)
            return true; /* "<init>" is text */
        g_autofree char *name = g_strndup(*cursor, length);
        g_autoptr(GError) missing = NULL;
        if (length)
            test->column = jt_schema_require(schema, name, &missing);
        if (missing)
            return jt_fail(error, JT_ERROR_NOT_FOUND, "%s. Double quotes make text literal", missing->message);
        test->comparison = operators[i].comparison;
        test->negated ^= operators[i].negated;
        *cursor += length + strlen(operators[i].spelling);
        return true;
    }
    return true;
}

static bool has_upper_case(const char *text)
{
    for (; *text; text = g_utf8_next_char(text))
        if (g_unichar_isupper(g_utf8_get_char(text)))
            return true;
    return false;
}

static bool prepare_regex(Test *test, const char *pattern, GError **error)
{
    g_autoptr(GError) cause = NULL;
    test->regex = g_regex_new(pattern, G_REGEX_OPTIMIZE | (test->fold_case ? G_REGEX_CASELESS : 0), 0, &cause);
    return test->regex || jt_fail(error, JT_ERROR_USAGE, "%s", cause->message);
}

/* A stack trace has a dot before a method, where a row has `::`. */
static bool prepare_word(Test *test, GError **error)
{
    bool ascii = g_str_is_ascii(test->text);
    char *dot = strrchr(test->text, '.');
    if (dot && dot > test->text) {
        test->member = g_strdup(dot + 1);
        *dot = '\0';
    }
    g_autofree char *stem = g_regex_escape_string(test->text, -1);
    g_autofree char *member = g_regex_escape_string(test->member ? test->member : "", -1);
    g_autofree char *pattern = g_strconcat(stem, test->member ? "(\\.|::)" : "", member, NULL);
    return ascii || prepare_regex(test, pattern, error);
}

static bool prepare(const JtSchema *schema, Test *test, GError **error)
{
    test->fold_case = !has_upper_case(test->text);
    if (test->comparison == CONTAINS)
        return prepare_word(test, error);
    if (test->column < 0)
        return prepare_regex(test, test->text, error);
    const JtColumn *column = &schema->columns[test->column];
    if (jt_unit_is_text(column->unit)) {
        if (test->comparison == MATCHES)
            return prepare_regex(test, test->text, error);
        return test->comparison == EQUAL ||
               jt_fail(error, JT_ERROR_USAGE, "%s holds text: compare it with = or ~", column->id);
    }
    if (test->comparison == MATCHES)
        return jt_fail(error, JT_ERROR_USAGE, "%s holds numbers: compare it with =, < or >", column->id);
    if (test->comparison == EQUAL && (g_str_equal(test->text, "-") || g_str_equal(test->text, "null"))) {
        test->number = NAN;
        return true;
    }
    /* A column whose unit differs by row takes a value in any of them. */
    if (column->unit_by &&
        (jt_parse(JT_BYTES, test->text, &test->number, NULL) || jt_parse(JT_SECONDS, test->text, &test->number, NULL)))
        return true;
    return jt_parse(column->unit, test->text, &test->number, error);
}

static bool read_word(JtFilter *filter, const JtSchema *schema, const char **cursor, GError **error)
{
    Test previous = {.column = -1};
    for (bool alternative = false;; alternative = true, ++*cursor) {
        Test test = {.alternative = alternative, .column = -1, .negated = **cursor == '!'};
        *cursor += test.negated;
        if (!read_comparison(schema, cursor, &test, error))
            return false;
        if (test.comparison == CONTAINS && previous.comparison == EQUAL && !previous.negated) {
            test.comparison = EQUAL; /* result=oom|err */
            test.column = previous.column;
        }
        test.text = read_text(cursor, test.comparison == MATCHES ? " \t" : " \t|");
        if (test.comparison == CONTAINS && !*test.text) {
            g_free(test.text); /* "a|" and "!" are half typed, and change nothing yet */
        } else {
            test.alternative &= previous.text != NULL;
            bool prepared = prepare(schema, &test, error);
            g_array_append_val(filter->tests, test);
            if (!prepared)
                return false;
            previous = test;
        }
        if (**cursor != '|')
            return true;
    }
}

JtFilter *jt_filter_new(const JtSchema *schema, const char *expression, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(expression ? expression : "", -1);
    if (strlen(valid) > JT_FILTER_MAX_LENGTH)
        return jt_fail_null(error, JT_ERROR_USAGE, "a filter is at most %d bytes long", JT_FILTER_MAX_LENGTH);
    g_autoptr(JtFilter) filter = g_new(JtFilter, 1);
    filter->tests = g_array_new(FALSE, FALSE, sizeof(Test));
    g_array_set_clear_func(filter->tests, clear_test);
    const char *cursor = valid + strspn(valid, " \t");
    while (*cursor) {
        if (!read_word(filter, schema, &cursor, error))
            return NULL;
        cursor += strspn(cursor, " \t");
    }
    return g_steal_pointer(&filter);
}

void jt_filter_free(JtFilter *filter)
{
    g_array_unref(filter->tests);
    g_free(filter);
}

static bool member_follows(const Test *test, const char *text)
{
    if (*text == '.')
        text += strlen(".");
    else if (g_str_has_prefix(text, "::"))
        text += strlen("::");
    else
        return false;
    if (test->fold_case)
        return g_ascii_strncasecmp(text, test->member, strlen(test->member)) == 0;
    return g_str_has_prefix(text, test->member);
}

/* For a word of lower-case ASCII. It leaps from one first letter to the next, where strcasestr takes every byte. */
static const char *find_in_any_case(const char *text, const char *word)
{
    const char first[] = {*word, g_ascii_toupper(*word), '\0'};
    for (const char *at = strpbrk(text, first); at; at = strpbrk(at + 1, first)) {
        size_t same = 1;
        while (word[same] &&
               (at[same] == word[same] || (g_ascii_isupper(at[same]) && at[same] - 'A' + 'a' == word[same])))
            same++;
        if (!word[same])
            return at;
    }
    return NULL;
}

static const char *find_word(const Test *test, const char *text)
{
    return test->fold_case ? find_in_any_case(text, test->text) : strstr(text, test->text);
}

static bool text_passes(const Test *test, const char *text)
{
    if (test->comparison == EQUAL)
        return g_ascii_strcasecmp(text ? text : "-", test->text) == 0;
    if (!text)
        return false;
    if (test->regex)
        return g_regex_match(test->regex, text, 0, NULL);
    for (const char *at = find_word(test, text); at; at = find_word(test, at + 1))
        if (!test->member || member_follows(test, at + strlen(test->text)))
            return true;
    return false;
}

static bool number_passes(const Test *test, double number)
{
    switch (test->comparison) {
    case LESS:
        return number < test->number;
    case LESS_OR_EQUAL:
        return number <= test->number;
    case GREATER:
        return number > test->number;
    case GREATER_OR_EQUAL:
        return number >= test->number;
    default:
        return number == test->number || (isnan(number) && isnan(test->number));
    }
}

static bool passes(const Test *test, const JtRow *row)
{
    const JtColumn *columns = row->schema->columns;
    if (test->column >= 0) {
        JtValue value = row->cells[test->column];
        if (jt_unit_is_text(columns[test->column].unit))
            return text_passes(test, value.text);
        return number_passes(test, value.number);
    }
    for (int i = 0; i < row->schema->width; i++) {
        JtFigure scratch;
        bool searched = columns[i].keep && (jt_unit_is_text(columns[i].unit) || columns[i].unit == JT_ID);
        if (searched && !jt_row_is_null(row, i) && text_passes(test, jt_row_display(row, i, &scratch)))
            return true;
    }
    return false;
}

bool jt_filter_keeps(const JtFilter *filter, const JtRow *row)
{
    bool word_holds = true;
    for (guint i = 0; i < filter->tests->len; i++) {
        const Test *test = &g_array_index(filter->tests, Test, i);
        if (!test->alternative && !word_holds)
            return false;
        if (!test->alternative || !word_holds)
            word_holds = passes(test, row) != test->negated;
    }
    return word_holds;
}

#include "core/metrics/exposition.h"

#include "core/metrics/series_line.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t"

typedef struct {
    const JtMetricSink *sink;
    JtExposition found;
    guint line_number;
    const char *last_name; /* a family's series come together, so the sink is asked once for them all */
    bool wants_last_name;
} Reader;

typedef struct {
    char *text;
    size_t length;
    bool is_ended; /* by a newline, or at least by the CR before one */
} Line;

static void count_bad_line(Reader *reader, const char *fault)
{
    if (reader->found.bad_lines++ > 0)
        return;
    reader->found.first_bad_line = reader->line_number;
    reader->found.fault = fault;
}

static bool is_telling_comment(const char *comment)
{
    static const char *const types[] = {"counter", "gauge",    "histogram", "summary",        "untyped",
                                        "unknown", "stateset", "info",      "gaugehistogram", NULL};
    if (g_str_equal(comment, "# EOF"))
        return true;
    return g_str_has_prefix(comment, "# TYPE ") && g_strv_contains(types, strrchr(comment, ' ') + 1);
}

/* A colon may end a metric's name, but `max_size: 5` is far more often a line of YAML. */
static bool is_telling_series(const JtMetric *metric)
{
    if (metric->label_count > 0)
        return true;
    return strpbrk(metric->name, "_.") && !g_str_has_suffix(metric->name, ":");
}

static bool is_wanted(Reader *reader, const char *name)
{
    if (!reader->sink->wants)
        return true;
    if (!reader->last_name || !g_str_equal(reader->last_name, name)) {
        reader->last_name = name;
        reader->wants_last_name = reader->sink->wants(name, reader->sink->data);
    }
    return reader->wants_last_name;
}

/* An unwanted series is read to its end as well, since only that tells it from a bad line. */
static void read_series(Reader *reader, Line line)
{
    if (memchr(line.text, '\0', line.length)) {
        count_bad_line(reader, "it has a NUL byte");
        return;
    }
    JtSeriesLine series;
    const char *fault = jt_series_line_read(line.text, &series);
    if (!line.is_ended && (fault || series.ends_in_value)) {
        reader->found.is_cut = true;
        if (!fault)
            fault = "no newline ends it, so its value may be cut short";
    }
    if (fault) {
        count_bad_line(reader, fault);
        return;
    }
    reader->found.series++;
    if (is_telling_series(&series.metric))
        reader->found.telling_lines++;
    if (is_wanted(reader, series.metric.name))
        reader->sink->take(&series.metric, reader->sink->data);
}

/* `# EOF` does not end the reading: in the classic format it is a comment like any other. */
static void read_line(Reader *reader, Line line)
{
    size_t indent = strspn(line.text, BLANKS);
    if (indent == line.length)
        return;
    if (line.text[indent] != '#')
        read_series(reader, line);
    else if (is_telling_comment(line.text + indent))
        reader->found.telling_lines++;
}

/* Puts a NUL in place of the line's end, and moves the cursor to the next line. */
static Line split_line(char **cursor, char *text_end)
{
    Line line = {.text = *cursor};
    char *end = memchr(line.text, '\n', text_end - line.text);
    if (end) {
        line.is_ended = true;
        *cursor = end + 1;
    } else {
        end = text_end;
        *cursor = text_end;
    }
    if (end > line.text && end[-1] == '\r') {
        line.is_ended = true;
        end--;
    }
    *end = '\0';
    line.length = end - line.text;
    return line;
}

JtExposition jt_exposition_read(char *text, size_t length, const JtMetricSink *sink)
{
    Reader reader = {.sink = sink};
    char *end = text + length;
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    while (text < end) {
        reader.line_number++;
        read_line(&reader, split_line(&text, end));
    }
    return reader.found;
}

bool jt_exposition_is_page(const JtExposition *exposition)
{
    return exposition->telling_lines > exposition->bad_lines;
}

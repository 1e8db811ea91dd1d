#include "core/runtime/metrics/page_reply.h"

#include "core/metrics/exposition.h"
#include "core/model/text.h"
#include "core/runtime/page_source.h"

/* So much of a body's start tells whether it is a page. */
#define TELLING_BYTES (16 << 10)
#define OPENMETRICS_TYPE "application/openmetrics-text"
#define PROTOBUF_TYPE "proto=io.prometheus.client"
#define OPENMETRICS_END "# EOF"

typedef struct {
    const JtPageFilter *filter;
    JtMetricPage *page;
    GHashTable *kept;  /* the hashes of its series */
    guint passed_over; /* by the selector */
} Keeper;

static bool wants_none(G_GNUC_UNUSED const char *name, G_GNUC_UNUSED void *data)
{
    return false;
}

bool jt_reply_is_page(const JtHttpReply *reply)
{
    if (reply->status != 200 || reply->html || reply->json)
        return false;
    if (jt_http_reply_has_type(reply, OPENMETRICS_TYPE) || jt_http_reply_has_type(reply, PROTOBUF_TYPE))
        return true;
    size_t length = MIN(reply->body->len, TELLING_BYTES);
    g_autoptr(GString) start = g_string_new_len(reply->body->str, (gssize)length);
    if (length == reply->body->len)
        g_string_append_c(start, '\n');
    JtExposition exposition = jt_exposition_read(start->str, start->len, &(JtMetricSink){.wants = wants_none});
    /* The type alone does not tell: Spring gives any text the type that was asked for. */
    bool could_be_page = exposition.series > 0 || exposition.bad_lines == 0;
    return jt_exposition_is_page(&exposition) || (could_be_page && jt_http_reply_has_type(reply, "version=0.0.4"));
}

static bool is_mapped(const char *name, void *data)
{
    const Keeper *keeper = data;
    return jt_mappings_want(keeper->filter->mappings, name);
}

static guint64 hash_text(const char *text)
{
    return jt_text_hash(text, strlen(text));
}

/* The order of the labels makes no difference, and nor does an empty one. */
static guint64 hash_series(const JtMetric *metric)
{
    guint64 hash = hash_text(metric->name);
    for (guint i = 0; i < metric->label_count; i++) {
        const JtLabel *label = &metric->labels[i];
        if (*label->value)
            hash += jt_hash_mix(jt_hash_mix(0, hash_text(label->name)), hash_text(label->value));
    }
    return hash;
}

/* Of a series that a page repeats, Prometheus takes the first. Their sum would be a wrong figure. */
static bool is_repeat(Keeper *keeper, const JtMetric *metric)
{
    guint64 hash = hash_series(metric);
    if (g_hash_table_contains(keeper->kept, &hash))
        return true;
    if (g_hash_table_size(keeper->kept) < JT_MOST_KEPT_SERIES)
        g_hash_table_add(keeper->kept, g_memdup2(&hash, sizeof hash));
    return false;
}

static void keep(const JtMetric *metric, void *data)
{
    Keeper *keeper = data;
    if (keeper->filter->selector && !jt_selector_matches(keeper->filter->selector, metric))
        keeper->passed_over++;
    else if (!is_repeat(keeper, metric))
        jt_metric_page_add(keeper->page, metric);
}

static bool has_end_mark(const GString *body)
{
    size_t length = body->len;
    while (length > 0 && g_ascii_isspace(body->str[length - 1]))
        length--;
    size_t mark = strlen(OPENMETRICS_END);
    return length >= mark && memcmp(body->str + length - mark, OPENMETRICS_END, mark) == 0;
}

static bool check_format(const JtHttpReply *reply, GError **error)
{
    if (jt_http_reply_has_type(reply, PROTOBUF_TYPE))
        return jt_fail(
            error, JT_ERROR_MALFORMED,
            "answered HTTP 200 with metrics as protobuf, though jittop asked for text; let it serve text too");
    if (jt_http_reply_has_type(reply, OPENMETRICS_TYPE) && !reply->is_framed && !has_end_mark(reply->body))
        return jt_fail(error, JT_ERROR_MALFORMED,
                       "answered HTTP 200 with a page that was cut short: it lacks the last line of OpenMetrics");
    return true;
}

static bool check_content(const Keeper *keeper, const JtExposition *exposition, GError **error)
{
    const JtMappings *mappings = keeper->filter->mappings;
    if (exposition->series == 0 && exposition->bad_lines > 0)
        return jt_fail(error, JT_ERROR_MALFORMED,
                       "answered HTTP 200 with a page that has no valid series (line %u: %s)",
                       exposition->first_bad_line, exposition->fault);
    if (exposition->series == 0)
        return jt_fail(error, JT_ERROR_FAILED,
                       "answered HTTP 200 with an empty page of metrics; is the service still starting?");
    bool is_of_use = jt_page_is_of_use(keeper->page, mappings);
    if (!is_of_use && keeper->passed_over > 0)
        return jt_fail(error, JT_ERROR_FAILED,
                       "has %u series, but no JVM, ring or saver with the labels that follow the URL's #",
                       exposition->series);
    if (!is_of_use)
        return jt_fail(error, JT_ERROR_FAILED,
                       "answered HTTP 200 with %u series, but none of a JVM, a ring or a saver that jittop knows; a "
                       "[ring] or [saver] section of the configuration maps others (docs/metrics.md)",
                       exposition->series);
    if (jt_page_has_many_processes(keeper->page, mappings))
        return jt_fail(error, JT_ERROR_FAILED,
                       "has the metrics of several processes; pick one by its labels, as in 'URL#instance=web1:8080', "
                       "or give the URL of a Prometheus");
    return true;
}

static char *describe_damage(const JtMetricPage *page, const JtExposition *exposition)
{
    if (jt_metric_page_dropped(page) > 0)
        return g_strdup_printf("jittop keeps %d series of a page, and has left out %u more", JT_MOST_KEPT_SERIES,
                               jt_metric_page_dropped(page));
    if (exposition->is_cut)
        return g_strdup("the page ends within a line, so it may have been cut short");
    if (exposition->bad_lines == 1)
        return g_strdup_printf("line %u of the page was left out: %s", exposition->first_bad_line, exposition->fault);
    if (exposition->bad_lines > 1)
        return g_strdup_printf("%u lines of the page were left out, the first being line %u: %s", exposition->bad_lines,
                               exposition->first_bad_line, exposition->fault);
    return NULL;
}

JtMetricPage *jt_reply_read_page(JtHttpReply *reply, const JtPageFilter *filter, char **damage, GError **error)
{
    if (!check_format(reply, error))
        return NULL;
    if (reply->is_framed) /* so a last line without its end is whole */
        g_string_append_c(reply->body, '\n');
    g_autoptr(JtMetricPage) page = jt_metric_page_new();
    g_autoptr(GHashTable) kept = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    Keeper keeper = {.filter = filter, .page = page, .kept = kept};
    JtMetricSink sink = {.wants = is_mapped, .take = keep, .data = &keeper};
    JtExposition exposition = jt_exposition_read(reply->body->str, reply->body->len, &sink);
    if (!check_content(&keeper, &exposition, error))
        return NULL;
    *damage = describe_damage(page, &exposition);
    return g_steal_pointer(&page);
}

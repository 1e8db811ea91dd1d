#include "core/target/prometheus/scrapes.h"

#include "core/model/error.h"

#include <math.h>

/* A program that dates its own samples may give those of one page times that differ a little. */
#define SAME_SCRAPE_SECONDS 0.05

typedef struct {
    GArray *scrapes;
    double after;
    guint most;
} Sorter;

static void take_now(const JtMetric *metric, G_GNUC_UNUSED double time, void *data)
{
    *(double *)data = metric->value;
}

bool jt_prometheus_now(const JtPrometheus *prometheus, const JtDeadline *deadline, double *now, GError **error)
{
    *now = NAN;
    JtResultSink sink = {.take = take_now, .data = now};
    if (!jt_prometheus_query(prometheus, "vector(time())", deadline, &sink, error))
        return false;
    if (!isfinite(*now))
        return jt_fail(error, JT_ERROR_MALFORMED, "%s did not say what time it is", jt_http_host(prometheus->http));
    return true;
}

static void clear_scrape(void *data)
{
    JtScrape *scrape = data;
    g_clear_pointer(&scrape->page, jt_metric_page_free);
}

/* The place of the first scrape that is not before that time. */
static guint place_of(const GArray *scrapes, double time)
{
    guint place = scrapes->len;
    while (place > 0 && g_array_index(scrapes, JtScrape, place - 1).time >= time - SAME_SCRAPE_SECONDS)
        place--;
    return place;
}

static void take_sample(const JtMetric *metric, double time, void *data)
{
    const Sorter *sorter = data;
    GArray *scrapes = sorter->scrapes;
    if (!isfinite(time) || time <= sorter->after + SAME_SCRAPE_SECONDS)
        return;
    guint place = place_of(scrapes, time);
    bool is_new = place == scrapes->len || g_array_index(scrapes, JtScrape, place).time > time + SAME_SCRAPE_SECONDS;
    if (is_new && scrapes->len == sorter->most) {
        if (place == 0)
            return;
        g_array_remove_index(scrapes, 0);
        place--;
    }
    if (is_new) {
        JtScrape scrape = {.time = time, .page = jt_metric_page_new()};
        g_array_insert_val(scrapes, place, scrape);
    }
    jt_metric_page_add(g_array_index(scrapes, JtScrape, place).page, metric);
}

GArray *jt_scrapes_fetch(const JtPrometheus *prometheus, const char *series, double seconds, double after, guint most,
                         const JtDeadline *deadline, GError **error)
{
    g_autoptr(GArray) scrapes = g_array_new(FALSE, FALSE, sizeof(JtScrape));
    g_array_set_clear_func(scrapes, clear_scrape);
    g_autofree char *query = g_strdup_printf("%s[%.0fs]", series, ceil(seconds));
    Sorter sorter = {.scrapes = scrapes, .after = after, .most = most};
    if (!jt_prometheus_query(prometheus, query, deadline, &(JtResultSink){.take = take_sample, .data = &sorter}, error))
        return NULL;
    return g_steal_pointer(&scrapes);
}

#include "core/target/prometheus/listing/inquiry.h"

#define TEXT_BLOCK (64 << 10)

typedef struct {
    JtInquiry *inquiry;
    JtInquiryTask task;
    GThread *thread;
    GError *error;
} Runner;

void jt_inquiry_begin(JtInquiry *inquiry, const JtPrometheus *prometheus, const JtSettings *settings,
                      const JtDeadline *deadline, const char *matchers)
{
    *inquiry = (JtInquiry){
        .prometheus = prometheus,
        .settings = settings,
        .deadline = deadline,
        .matchers = matchers,
        .texts = g_string_chunk_new(TEXT_BLOCK),
        .now = jt_moment_now(),
        .idle = g_ptr_array_new(),
    };
    g_ptr_array_add(inquiry->idle, prometheus->http);
    g_mutex_init(&inquiry->turn);
    g_mutex_lock(&inquiry->turn);
}

void jt_inquiry_end(JtInquiry *inquiry)
{
    g_mutex_unlock(&inquiry->turn);
    g_mutex_clear(&inquiry->turn);
    for (guint i = 0; i < inquiry->idle->len; i++)
        if (inquiry->idle->pdata[i] != inquiry->prometheus->http)
            jt_http_free(inquiry->idle->pdata[i]);
    g_ptr_array_unref(inquiry->idle);
    g_string_chunk_free(inquiry->texts);
    g_free(inquiry->partial);
}

static void *run_task(void *data)
{
    Runner *runner = data;
    g_mutex_lock(&runner->inquiry->turn);
    runner->task.run(runner->task.data, &runner->error);
    g_mutex_unlock(&runner->inquiry->turn);
    return NULL;
}

bool jt_inquiry_run_together(JtInquiry *inquiry, const JtInquiryTask *tasks, guint count, GError **error)
{
    g_autofree Runner *runners = g_new(Runner, count);
    for (guint i = 0; i < count; i++) {
        runners[i] = (Runner){.inquiry = inquiry, .task = tasks[i]};
        runners[i].thread = g_thread_new("listing", run_task, &runners[i]);
    }
    g_mutex_unlock(&inquiry->turn);
    for (guint i = 0; i < count; i++)
        g_thread_join(runners[i].thread);
    g_mutex_lock(&inquiry->turn);

    bool has_failed = false;
    for (guint i = 0; i < count; i++) {
        if (runners[i].error && !has_failed) {
            g_propagate_error(error, g_steal_pointer(&runners[i].error));
            has_failed = true;
        }
        g_clear_error(&runners[i].error);
    }
    return !has_failed;
}

bool jt_inquiry_ask(JtInquiry *inquiry, const char *query, JtTakeSeries take, void *data, GError **error)
{
    JtPrometheus own = *inquiry->prometheus;
    own.http = inquiry->idle->len ? g_ptr_array_steal_index(inquiry->idle, 0) : jt_http_copy(own.http);
    g_auto(JtHttpReply) reply = {0};
    g_mutex_unlock(&inquiry->turn);
    bool has_reply = jt_prometheus_send(&own, query, inquiry->deadline, &reply, error);
    g_mutex_lock(&inquiry->turn);
    g_ptr_array_add(inquiry->idle, own.http);
    JtResultSink sink = {.take = take, .data = data, .partial = &inquiry->partial};
    return has_reply && jt_prometheus_read_reply(&own, &reply, &sink, error);
}

const char *jt_inquiry_keep(JtInquiry *inquiry, const char *text)
{
    return g_string_chunk_insert_const(inquiry->texts, text);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const JtLabel *)left)->name, ((const JtLabel *)right)->name);
}

JtMetric jt_inquiry_keep_metric(JtInquiry *inquiry, const JtMetric *metric)
{
    JtLabel *labels = g_new(JtLabel, metric->label_count + 1);
    for (guint i = 0; i < metric->label_count; i++) {
        labels[i].name = jt_inquiry_keep(inquiry, metric->labels[i].name);
        labels[i].value = jt_inquiry_keep(inquiry, metric->labels[i].value);
    }
    qsort(labels, metric->label_count, sizeof *labels, compare_names);
    JtMetric copy = *metric;
    copy.name = jt_inquiry_keep(inquiry, metric->name);
    copy.labels = labels;
    return copy;
}

/* One making of the list: what all of its queries share. */
#pragma once

#include "core/collect/settings.h"
#include "core/target/prometheus/api.h"

typedef struct {
    const JtPrometheus *prometheus;
    const JtSettings *settings;
    const JtDeadline *deadline;
    const char *matchers; /* the user's, each with a comma after it */
    GStringChunk *texts;  /* names and values of labels, each once */
    char *partial;        /* why some result was only a part, or NULL */
    JtMoment now;
    GMutex turn;     /* held by the one task that is not waiting */
    GPtrArray *idle; /* of JtHttp: connections that no query is using */
} JtInquiry;

/* It borrows its arguments. The caller has the turn until it ends the inquiry. */
void jt_inquiry_begin(JtInquiry *inquiry, const JtPrometheus *prometheus, const JtSettings *settings,
                      const JtDeadline *deadline, const char *matchers);
void jt_inquiry_end(JtInquiry *inquiry);

typedef struct {
    bool (*run)(void *data, GError **error);
    void *data;
} JtInquiryTask;

/* Prometheus works on each query with one core, so several at once take less time. The tasks take turns: one gives way
 * only in jt_inquiry_ask and here, so they share data without locks. The error is that of the first that has one. */
bool jt_inquiry_run_together(JtInquiry *inquiry, const JtInquiryTask *tasks, guint count, GError **error);

typedef void (*JtTakeSeries)(const JtMetric *metric, double time, void *data);

bool jt_inquiry_ask(JtInquiry *inquiry, const char *query, JtTakeSeries take, void *data, GError **error);

/* A copy that lasts as long as the inquiry. Equal texts give the same pointer. */
const char *jt_inquiry_keep(JtInquiry *inquiry, const char *text);
/* A copy whose labels are in the order of their names. The caller frees `labels`, and the inquiry their texts. */
JtMetric jt_inquiry_keep_metric(JtInquiry *inquiry, const JtMetric *metric);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JtInquiry, jt_inquiry_end)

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
} JtInquiry;

typedef void (*JtTakeSeries)(const JtMetric *metric, double time, void *data);

bool jt_inquiry_ask(JtInquiry *inquiry, const char *query, JtTakeSeries take, void *data, GError **error);

/* A copy that lasts as long as the inquiry. Equal texts give the same pointer. */
const char *jt_inquiry_keep(JtInquiry *inquiry, const char *text);
/* A copy whose labels are in the order of their names. The caller frees `labels`, and the inquiry their texts. */
JtMetric jt_inquiry_keep_metric(JtInquiry *inquiry, const JtMetric *metric);

/* The labels of series as Prometheus has stored them, and their use in queries. */
#pragma once

#include "core/metrics/metric.h"

/* A scrape puts this before the name of a page's label, where it adds one of that name itself. */
#define JT_EXPORTED "exported_"

/* A label as the page had it, whether or not it has been renamed. "" if it is missing. */
const char *jt_own_label(const JtMetric *metric, const char *name);

/* To an array of borrowed names. */
void jt_labels_add_once(GPtrArray *names, const char *name);

/* Whether no label that both have differs. */
bool jt_labels_agree(const JtMetric *one, const JtMetric *other);

/* Sets `key` to a text that is equal for two series just if these labels are, and returns it. */
const char *jt_labels_key(GString *key, const JtMetric *metric, const char *const *names);

/* Appends the name of a label, which may be untrusted, as a query has it. */
void jt_append_label_name(GString *query, const char *name);
/* Appends matchers for the values that a series has for these labels, each with a comma after it. */
void jt_append_label_matchers(GString *query, const JtMetric *metric, const char *const *names);

/* A matcher for any value in a set of texts, with a comma after it. It is empty where that would be too long. */
char *jt_any_value_matcher(const char *label, GHashTable *values);

/* A selector of series, as PromQL writes it: `name{label="value",other=~"a|b"}`. */
#pragma once

#include "core/metrics/metric.h"

typedef struct JtSelector JtSelector;

/* Reads the selector at *cursor, and moves that past it. Either the name or the braces may be missing. As people type
 * them, a value needs no quotes if it has no blank, comma or brace. */
JtSelector *jt_selector_read(const char **cursor, GError **error);
/* A whole text of matchers, with or without their braces: `job=shop,env=~"prod|canary"`. */
JtSelector *jt_selector_of_matchers(const char *text, GError **error);
void jt_selector_free(JtSelector *selector);

/* NULL if it has none. */
const char *jt_selector_name(const JtSelector *selector);
/* The label of one of its matchers, or NULL past the last. */
const char *jt_selector_label(const JtSelector *selector, guint index);
/* It looks only at the labels. */
bool jt_selector_matches(const JtSelector *selector, const JtMetric *metric);

/* Appends its matchers for the braces of a query, each with a comma after it, which PromQL allows. */
void jt_selector_append_matchers(const JtSelector *selector, GString *query);
/* The same, with a prefix before the name of each label. */
void jt_selector_append_prefixed_matchers(const JtSelector *selector, const char *prefix, GString *query);
/* Appends any text as a string of PromQL's, in quotes. */
void jt_query_append_string(GString *query, const char *text);

/* The length of the name of a metric, or of a label, that a text starts with. */
size_t jt_metric_name_length(const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtSelector, jt_selector_free)

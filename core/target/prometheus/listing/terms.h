/* The mappings' terms in PromQL. */
#pragma once

#include "core/metrics/mappings.h"

/* What is asked of a term's series. */
typedef enum {
    JT_READ_VALUE,
    JT_READ_LAST_VALUE, /* also where that is no longer current */
    JT_READ_RATE,       /* between its last two samples, so a young counter is not spread over time that it lacks */
    JT_READ_SLOW_RATE,  /* of a counter that moves less often than it is scraped */
    JT_READING_KINDS,
} JtReadingKind;

/* What narrows the series and tells their JVMs apart, in every query. */
typedef struct {
    const char *matchers;      /* each has a comma after it */
    const char *const *labels; /* whose values name one JVM */
} JtScope;

/* Adds the term's selector to an array of texts, and one for a scrape that has renamed the labels that it matches. */
void jt_term_add_selectors(const JtTerm *term, const char *matchers, GPtrArray *selectors);
/* Adds those labels of a term's series that the mapping reads to an array of borrowed texts, each once. */
void jt_term_add_labels(const JtMapping *mapping, const JtTerm *term, GPtrArray *labels);

/* An expression for one reading of all the series that any of these selectors finds. */
char *jt_promql_read(const GPtrArray *selectors, JtReadingKind kind);
/* The sum of an expression for each JVM and each set of values of `labels`, under either of their names. */
char *jt_promql_sum(const char *expression, const JtScope *scope, const GPtrArray *labels);
/* All series of these expressions, of which there is one at least. */
char *jt_promql_union(const GPtrArray *expressions);

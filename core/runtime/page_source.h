/* A program that is known only by its metrics. The runtime `metrics` reads such a source, and whoever has made it
 * brings the pages: from the program's own URL, or from a Prometheus. */
#pragma once

#include "core/metrics/mappings.h"
#include "core/metrics/page.h"
#include "core/runtime/source.h"

#define JT_METRICS "metrics"

/* The start of any source whose `ops->runtime` is JT_METRICS. */
typedef struct {
    JtSource source;
    const char *route;  /* "metrics" or "prometheus" */
    JtMetricPage *page; /* the latest, and never NULL. The source frees it */
    char *damage;       /* why that is only a part of what was served, or NULL. The source frees it */
} JtPageSource;

/* Whether a page has anything that fills a pane: a JVM, a ring or a saver. */
bool jt_page_is_of_use(const JtMetricPage *page, const JtMappings *mappings);
/* Whether it holds the series of several, as a collector's or Prometheus's /federate does. Their sum means nothing. */
bool jt_page_has_many_processes(const JtMetricPage *page, const JtMappings *mappings);
/* A JVM's version as jittop shows it, without its build. NULL stays NULL. */
char *jt_page_java_version(const char *text);
/* Fills in what the page says of its program: runtime, name, version, pid and start. The name may stay NULL. */
void jt_page_identify(const JtMetricPage *page, const JtMappings *mappings, JtIdentity *identity);
/* Whether the later page is of another process than the earlier, as after a restart. */
bool jt_page_is_of_another_run(const JtMetricPage *earlier, const JtMetricPage *later, const JtMappings *mappings);

/* A source that fetches nothing. It copies the identity, and takes over the page. */
JtPageSource *jt_page_source_new(const JtIdentity *identity, const char *route, JtMetricPage *page);
/* Takes over the page, for the next look. */
void jt_page_source_put(JtPageSource *source, JtMetricPage *page);
/* For a source of another kind that starts with one. */
void jt_page_source_clear(JtPageSource *source);

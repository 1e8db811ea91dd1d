/* Made-up pages of metrics, and sections that map them. */
#pragma once

#include "core/metrics/exposition.h"
#include "core/metrics/mappings.h"
#include "core/metrics/page.h"
#include "core/os/ini.h"
#include "tests/unit/unit.h"

static inline void keep_metric(const JtMetric *metric, void *page)
{
    jt_metric_page_add(page, metric);
}

static inline JtMetricPage *page_of(const char *text)
{
    JtMetricPage *page = jt_metric_page_new();
    g_autofree char *copy = g_strdup(text);
    JtExposition read = jt_exposition_read(copy, strlen(copy), &(JtMetricSink){.take = keep_metric, .data = page});
    assert_int_equal(read.bad_lines, 0);
    return page;
}

static inline bool set_mapping(const char *section, const char *key, const char *value, void *mappings, GError **error)
{
    return jt_mappings_set(mappings, section, key, value, error);
}

static inline bool add_sections(JtMappings *mappings, const char *text, GError **error)
{
    g_autofree char *copy = g_strdup(text);
    return jt_ini_parse(copy, "config.ini", set_mapping, mappings, error) && jt_mappings_finish(mappings, error);
}

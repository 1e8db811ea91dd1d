/* The filter language: words that must all hold. docs/commands.md describes it. */
#pragma once

#include "core/model/table.h"

#define JT_FILTER_MAX_LENGTH 4096

typedef struct JtFilter JtFilter;

/* An empty or NULL expression keeps every row. A column that the schema lacks is JT_ERROR_NOT_FOUND. */
JtFilter *jt_filter_new(const JtSchema *schema, const char *expression, GError **error);
void jt_filter_free(JtFilter *filter);
bool jt_filter_keeps(const JtFilter *filter, const JtRow *row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtFilter, jt_filter_free)

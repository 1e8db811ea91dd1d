/* What the mappings say of the process that a page is of. */
#pragma once

#include "core/metrics/mappings.h"
#include "core/metrics/page.h"

/* A figure of the process, from the first mapping that has it on this page; or NAN. */
double jt_process_number(const JtMappings *mappings, const JtMetricPage *page, JtField field);
/* The same for a text, which belongs to the page; or NULL. */
const char *jt_process_text(const JtMappings *mappings, const JtMetricPage *page, JtField field);
/* How many series that mapping selects for it. */
guint jt_process_series(const JtMappings *mappings, const JtMetricPage *page, JtField field);

/* The code heaps, rings and savers on a page. Each function is false if a mapping had too many rows to keep. */
#pragma once

#include "core/metrics/mappings.h"
#include "core/metrics/page.h"
#include "core/runtime/rings.h"
#include "core/runtime/savers.h"

/* An empty list of JtCodeHeap that owns their names. */
GArray *jt_page_heaps_new(void);
bool jt_page_add_heaps(const JtMetricPage *page, const JtMappings *mappings, GArray *heaps);
bool jt_page_add_rings(const JtMetricPage *page, const JtMappings *mappings, const char *route, JtRings *rings);
/* `names` keeps the savers' names. */
bool jt_page_add_savers(const JtMetricPage *page, const JtMappings *mappings, GStringChunk *names, GArray *savers);

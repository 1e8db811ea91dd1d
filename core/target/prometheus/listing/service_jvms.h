/* The JVMs that Prometheus knows from their own metrics, by the mappings. */
#pragma once

#include "core/target/prometheus/listing/inquiry.h"

/* No more JVMs than this have their rings and savers fetched. The other suspects say that they were not judged. */
#define JT_MOST_SUSPECTS 1000

/* Adds a JtListedJvm for each, from eleven queries at most. */
bool jt_list_service_jvms(JtInquiry *inquiry, GPtrArray *list, GError **error);

/* The JVMs that Prometheus knows from the metrics of `jittop serve`. */
#pragma once

#include "core/target/prometheus/listing/inquiry.h"

/* Adds a JtListedJvm for each, from four queries at most. */
bool jt_list_served_jvms(JtInquiry *inquiry, GPtrArray *list, GError **error);

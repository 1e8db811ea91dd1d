/* HotSpot's shared-memory counters (hsperfdata). They are copied out with pread rather than mapped,
 * so a file that shrinks cannot raise SIGBUS. */
#pragma once

#include "core/model/error.h"

/* The largest that -XX:PerfDataMemorySize allows. */
#define JT_PERFDATA_MAX_SIZE (2 << 20)

typedef struct JtPerfData JtPerfData;

/* Takes over `data`, which holds `length` bytes and then a NUL. */
JtPerfData *jt_perfdata_new(char *data, size_t length, GError **error);
JtPerfData *jt_perfdata_read(int fd, GError **error);
void jt_perfdata_free(JtPerfData *counters);

/* NAN or NULL for a missing counter, and for NULL `counters`. Times are in nanoseconds. */
double jt_perfdata_number(const JtPerfData *counters, const char *name);
const char *jt_perfdata_text(const JtPerfData *counters, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtPerfData, jt_perfdata_free)

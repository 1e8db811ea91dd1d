/* The part of a report that sums up the JVMs which a Prometheus lists. */
#pragma once

#include "tui/report/page.h"

/* So many get a part of their own after it. */
#define JT_MOST_REPORTED_JVMS 10

/* `listed` holds their JtSnapshots, worst first and not yet redacted. */
void jt_add_fleet(JtPage *page, const GPtrArray *listed);

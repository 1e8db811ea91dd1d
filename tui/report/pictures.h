/* The charts and the flame graph of a report, as blocks. */
#pragma once

#include "tui/report/case.h"
#include "tui/report/page.h"

/* CPU, RSS and compile rate over time, and a word on each that is missing. */
void jt_add_charts(JtPage *page, const JtCase *target);
/* Nothing, where there are no stacks. */
void jt_add_flame(JtPage *page, const JtCase *target);

/* The overview's three lines under the verdict: where the CPU goes, where the RSS is, and how busy the JIT is. */
#pragma once

#include "core/collect/plugin.h"

/* What is unknown is left out, and so is a line that would have nothing else. */
void jt_overview_draw_gauges(JtPen *pen, const JtScene *scene);

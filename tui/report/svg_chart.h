/* A chart as an HTML figure with inline SVG. */
#pragma once

#include "tui/report/page.h"

/* The chart must end after it starts. */
void jt_svg_chart(GString *out, const char *title, const JtChart *chart);

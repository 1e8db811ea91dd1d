/* A flame graph as an HTML figure with inline SVG. */
#pragma once

#include "tui/report/flame.h"

void jt_svg_flame(GString *out, const JtFlame *flame);

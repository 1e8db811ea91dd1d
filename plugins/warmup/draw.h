/* The lines above the warmup pane: its verdict, and the curves. */
#pragma once

#include "core/collect/plugin.h"

void jt_warmup_draw_summary(JtPen *pen, const JtScene *scene);

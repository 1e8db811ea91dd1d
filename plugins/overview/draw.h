/* The overview on the screen: the verdict, the bars of CPU and memory, and the findings. */
#pragma once

#include "core/collect/plugin.h"

void jt_overview_draw_summary(JtPen *pen, const JtScene *scene);

#define JT_OVERVIEW_DRAWING                                                                                            \
    {                                                                                                                  \
        .summary = jt_overview_draw_summary                                                                            \
    }

/* The overview on the screen: the bars of CPU and memory, the findings, and a glance at the panes behind them. */
#pragma once

#include "core/collect/plugin.h"

extern const JtOverviewDrawing jt_overview_drawing;

#define JT_OVERVIEW_DRAWING                                                                                            \
    {                                                                                                                  \
        .overview = &jt_overview_drawing                                                                               \
    }

/* A recording's timeline, with its marks and the place of the sample that is shown. */
#pragma once

#include "core/model/canvas.h"
#include "core/model/timeline.h"

/* Fills the rest of the pen's line. */
void jt_draw_timeline(const JtTimeline *timeline, gint64 shown_time, JtPen *pen, GArray *spots);

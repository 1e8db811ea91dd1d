/* The line that counts the JVMs of a Prometheus. */
#pragma once

#include "core/model/canvas.h"
#include "core/model/census.h"

/* Nothing, if there are none. */
void jt_draw_census(const JtCensus *census, JtPen *pen);

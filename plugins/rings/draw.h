/* What the rings pane draws beside its table. */
#pragma once

#include "core/collect/plugin.h"

void jt_rings_draw_summary(JtPen *pen, const JtScene *scene);
void jt_rings_draw_detail(JtPen *pen, const JtScene *scene);
char *jt_rings_gist(const JtScene *scene);

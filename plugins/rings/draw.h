/* What the rings pane draws beside its table. */
#pragma once

#include "core/collect/plugin.h"

void jt_rings_draw_summary(JtPen *pen, const JtScene *scene);
void jt_rings_draw_detail(JtPen *pen, const JtScene *scene);
char *jt_rings_gist(const JtScene *scene);
/* For the overview: the fullest queues that metrics tell of. */
void jt_rings_draw_fullest(JtPen *pen, const JtScene *scene);

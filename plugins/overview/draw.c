#include "plugins/overview/draw.h"

void jt_overview_draw_summary(JtPen *pen, const JtScene *scene)
{
    if (scene->snapshot->summary)
        jt_pen_paragraph(pen, JT_STYLE_STRONG, scene->snapshot->summary);
}

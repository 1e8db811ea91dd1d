#include "tui/console/draw_census.h"

#include "core/model/text.h"

#define SEPARATOR_WIDTH 2

void jt_draw_census(const JtCensus *census, JtPen *pen)
{
    static const JtStyle styles[] = {
        [JT_STANDS_CRITICAL] = JT_STYLE_BAD,
        [JT_STANDS_WARNED] = JT_STYLE_WARNING,
        [JT_STANDS_UNJUDGED] = JT_STYLE_PLAIN,
        [JT_STANDS_QUIET] = JT_STYLE_PLAIN,
    };
    if (!census->total)
        return;
    pen->x = 1;
    jt_pen_printf(pen, JT_STYLE_STRONG, "%u JVM%s", census->total, census->total == 1 ? "" : "s");
    if (census->stale == census->total)
        jt_pen_text(pen, JT_STYLE_BAD, ", stale");
    const char *separator = ": ";
    for (JtStanding standing = 0; standing < JT_STANDINGS; standing++) {
        g_autofree char *part = jt_census_describe_one(census, standing);
        if (!part)
            continue;
        if (SEPARATOR_WIDTH + jt_text_width(part) > jt_pen_room(pen)) {
            jt_pen_newline(pen);
            return;
        }
        jt_pen_text(pen, JT_STYLE_PLAIN, separator);
        jt_pen_text(pen, styles[standing], part);
        separator = ", ";
    }
    g_autofree char *unknown = g_strdup_printf(" (%u unknown)", census->unknown);
    if (census->unknown && jt_text_width(unknown) <= jt_pen_room(pen))
        jt_pen_text(pen, JT_STYLE_DIM, unknown);
    jt_pen_newline(pen);
}

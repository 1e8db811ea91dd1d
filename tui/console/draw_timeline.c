#include "tui/console/draw_timeline.h"

#include "core/model/text.h"
#include "core/model/units.h"
#include "tui/console/spots.h"

#include <math.h>

static const struct {
    const char *sign;
    JtStyle style;
} mark_looks[JT_MARK_KINDS] = {
    [JT_MARK_SETTING] = {"c", JT_STYLE_ACCENT},
    [JT_MARK_ALERT] = {"!", JT_STYLE_WARNING},
    [JT_MARK_DEATH] = {"X", JT_STYLE_BAD},
};

/* The cells that stand for the recording's time. */
typedef struct {
    int x, width;
} Track;

static int x_of(const JtTimeline *timeline, Track track, gint64 time)
{
    gint64 length = MAX(timeline->end - timeline->start, 1);
    double share = (double)(time - timeline->start) / (double)length;
    return track.x + (int)round(share * (track.width - 1));
}

/* The graver marks are drawn over the lesser. */
static void draw_marks(const JtTimeline *timeline, Track track, int shown_x, JtPen *pen)
{
    for (JtMarkKind kind = 0; kind < JT_MARK_KINDS; kind++) {
        for (guint i = 0; i < timeline->marks->len; i++) {
            const JtMark *mark = &g_array_index(timeline->marks, JtMark, i);
            if (mark->kind != kind)
                continue;
            pen->x = x_of(timeline, track, mark->time);
            JtStyle style = pen->x == shown_x ? JT_STYLE_SELECTED : mark_looks[kind].style;
            jt_pen_text(pen, style, mark_looks[kind].sign);
        }
    }
}

void jt_draw_timeline(const JtTimeline *timeline, gint64 shown_time, JtPen *pen, GArray *spots)
{
    jt_pen_printf(pen, JT_STYLE_DIM, "%s ", jt_format_clock(timeline->start).text);
    int digits = jt_text_width(jt_format(JT_ID, (double)timeline->samples).text);
    g_autofree char *tail =
        g_strdup_printf(" %s  %*" G_GINT64_FORMAT "/%" G_GINT64_FORMAT, jt_format_clock(timeline->end).text, digits,
                        timeline->number, timeline->samples);
    Track track = {.x = pen->x, .width = MAX(jt_pen_room(pen) - jt_text_width(tail) - 1, 2)};
    jt_pen_repeat(pen, JT_STYLE_DIM, "─", track.width);
    jt_spots_add(spots, pen, track.x, (JtSpot){.kind = JT_SPOT_TIMELINE});

    int shown_x = x_of(timeline, track, CLAMP(shown_time, timeline->start, timeline->end));
    pen->x = shown_x;
    jt_pen_text(pen, JT_STYLE_ACCENT, "█");
    draw_marks(timeline, track, shown_x, pen);

    pen->x = track.x + track.width;
    jt_pen_text(pen, JT_STYLE_DIM, tail);
    jt_pen_newline(pen);
}

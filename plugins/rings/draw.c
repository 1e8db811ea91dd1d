#include "plugins/rings/draw.h"

#include "core/model/query.h"
#include "core/runtime/rings.h"
#include "plugins/rings/pane.h"

void jt_rings_draw_summary(JtPen *pen, const JtScene *scene)
{
    const JtValue *cells = scene->row->cells;
    g_autoptr(GString) text = g_string_new(NULL);
    if (g_strcmp0(cells[SOURCE].text, "matsa") == 0) {
        g_string_printf(
            text, "%s of %s races lost their earlier stack.%s", jt_format(JT_COUNT, cells[LOST].number).text,
            jt_format(JT_COUNT, cells[LOOKUPS].number).text,
            cells[LOST].number > 0 ? " Each step of -XX:MaTSaHistorySize (4 by default) doubles the history." : "");
    } else if (jt_ring_row_is_the_jvms(scene->row)) {
        g_string_assign(text, "The JVM keeps these events for its crash report. Laps do no harm.");
    } else if (cells[NEEDED].number > 0) {
        g_string_printf(text, "To hold the wanted %s it needs %s entries",
                        jt_format(JT_SECONDS, cells[WANTED].number).text,
                        jt_format(JT_COUNT, cells[NEEDED].number).text);
        if (!isnan(cells[NEEDED_MEMORY].number))
            g_string_append_printf(text, ", %s over all threads",
                                   jt_format(JT_BYTES, cells[NEEDED_MEMORY].number).text);
        g_string_append_c(text, '.');
    }
    bool too_small = cells[NEEDED].number > cells[CAPACITY].number && !jt_ring_row_is_the_jvms(scene->row);
    /* The line stays even when empty, so that the rows hold still as the selection moves. */
    jt_pen_paragraph(pen, too_small ? JT_STYLE_WARNING : JT_STYLE_PLAIN, text->str);
}

static void draw_parts(JtPen *pen, const JtTable *parts)
{
    g_autoptr(GPtrArray) rows = jt_query_run(&(JtQuery){0}, parts);
    jt_pen_text(pen, JT_STYLE_DIM, "epochs ");
    for (guint i = 0; i < rows->len; i++) {
        bool filling = g_str_equal(jt_row_name(rows->pdata[i]), JT_PART_FILLING);
        JtFigure epoch = jt_format(JT_ID, jt_row_number(rows->pdata[i], JT_PART_EPOCH));
        if (jt_pen_room(pen) < (int)strlen(epoch.text) + 2) {
            jt_pen_newline(pen);
            pen->x = (int)strlen("epochs ");
        }
        jt_pen_printf(pen, filling ? JT_STYLE_SELECTED : JT_STYLE_PLAIN, filling ? "[%s]" : "%s", epoch.text);
        jt_pen_text(pen, JT_STYLE_DIM, "│");
    }
    jt_pen_newline(pen);
}

void jt_rings_draw_detail(JtPen *pen, const JtScene *scene)
{
    const JtTable *parts = jt_row_child(scene->row, &jt_part_schema);
    if (jt_table_length(parts))
        draw_parts(pen, parts);
    jt_scene_draw_trend(pen, scene, RATE, "rate", 0, 14);
    if (jt_ring_row_is_queue(scene->row))
        jt_scene_draw_trend(pen, scene, OCCUPANCY, "full", 1, 14);
    jt_scene_draw_trend(pen, scene, LOST_RATE, "losing", 0, 14);
    jt_pen_newline(pen);
}

char *jt_rings_gist(const JtScene *scene)
{
    const JtValue *cells = scene->row->cells;
    if (jt_ring_row_is_queue(scene->row) && !isnan(cells[OCCUPANCY].number))
        return g_strdup_printf("This queue is %s full.", jt_format(JT_SHARE, cells[OCCUPANCY].number).text);
    if (!isfinite(cells[RETENTION].number))
        return NULL;
    return g_strdup_printf("At its present rate, this ring holds %s of history.",
                           jt_format(JT_SECONDS, cells[RETENTION].number).text);
}

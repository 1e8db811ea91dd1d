#include "tests/unit/unit.h"
#include "tui/console/layout.h"

#define LINE(width, charset, drawing, expected)                                                                        \
    do {                                                                                                               \
        g_autoptr(JtCanvas) canvas = jt_canvas_new(width, 1, charset);                                                 \
        JtPen pen = jt_pen(canvas, (JtRect){0, 0, width, 1});                                                          \
        drawing;                                                                                                       \
        assert_text(jt_canvas_line(canvas, 0), expected);                                                              \
    } while (0)

TEST(fields_bars_and_sparklines)
{
    const double values[] = {0, 4, NAN, 8};
    LINE(9, JT_UNICODE, jt_pen_field(&pen, 0, "ab", 5, JT_RIGHT), "   ab");
    LINE(9, JT_UNICODE, jt_pen_field(&pen, 0, "计算计算", 6, JT_LEFT), "计算…");
    LINE(3, JT_UNICODE, jt_pen_text(&pen, 0, "计算"), "计");
    LINE(9, JT_ASCII, jt_pen_text(&pen, 0, "计é\033"), "????");
    LINE(9, JT_UNICODE, jt_pen_bar(&pen, 0, 0.45, 0.8, 5), "██▎ ┊");
    LINE(9, JT_ASCII, jt_pen_gauge(&pen, 0.5, 4), "##..");
    LINE(9, JT_UNICODE, jt_pen_sparkline(&pen, 0, values, 4, 0, 5), " ▁▅ █");
}

TEST(paragraphs_break_at_blanks)
{
    g_autoptr(JtCanvas) canvas = jt_canvas_new(9, 4, JT_UNICODE);
    JtPen pen = jt_pen(canvas, (JtRect){0, 0, 9, 4});
    pen.x = 1;
    jt_pen_paragraph(&pen, 0, "one two unbreakable\nend");
    const char *const lines[] = {" one two", " unbreaka", " ble", " end"};
    for (int y = 0; y < 4; y++)
        assert_text(jt_canvas_line(canvas, y), lines[y]);
}

TEST(the_screens_parts_tile_every_size)
{
    for (int height = 1; height < 60; height++) {
        for (int variant = 0; variant < 16; variant++) {
            JtLayoutWishes wishes = {
                .split = variant & 1,
                .alert_lines = variant & 2 ? 4 : 0,
                .foot_lines = variant & 4 ? 9 : 1,
                .dialog = variant & 8,
            };
            JtLayout layout = jt_layout_screen(80, height, wishes);
            JtRect parts[] = {layout.title,     layout.tabs,   layout.vitals, layout.halves[0],
                              layout.halves[1], layout.alerts, layout.foot};
            int y = 0;
            for (size_t i = 0; i < G_N_ELEMENTS(parts); y += parts[i++].height)
                assert_true(parts[i].y == y && parts[i].height >= 0);
            assert_int_equal(y, height);
            assert_true(variant & 8 ? layout.foot.height > 0 : layout.halves[0].height > 0);
        }
    }
}

TEST(columns_never_overlap_and_the_sort_column_stays)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int i = 0; i < 3000; i++) {
        JtColumn declared[10] = {0};
        int widths[10];
        for (int k = 0; k < 10; k++) {
            declared[k] = (JtColumn){.keep = g_rand_int_range(random, 0, 10), .bar = k < 2};
            widths[k] = g_rand_int_range(random, 3, 12);
        }
        JtSchema schema = {JT_COLUMNS(declared), .name = 9};
        int room = g_rand_int_range(random, 1, 200);
        int sort = g_rand_int_range(random, 0, 9);
        JtColumns columns = jt_layout_columns(&schema, widths, sort, room);
        bool sorted_shown = false;
        for (int k = 0; k + 1 < columns.count; k++) {
            assert_true(columns.at[k].x + columns.at[k].width + columns.at[k].bar_width < columns.at[k + 1].x);
            sorted_shown |= columns.at[k].column == sort;
        }
        const JtPlacement *name = &columns.at[columns.count - 1];
        assert_true(name->column == 9 && (name->x + name->width == room || room < JT_GUTTER));
        assert_true(sorted_shown || room < 25);
    }
}

RUN(T(fields_bars_and_sparklines), T(paragraphs_break_at_blanks), T(the_screens_parts_tile_every_size),
    T(columns_never_overlap_and_the_sort_column_stays))

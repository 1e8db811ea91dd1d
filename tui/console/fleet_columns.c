#include "tui/console/fleet_columns.h"

#include "core/model/targets_pane.h"
#include "core/model/text.h"
#include "tui/console/shorten.h"

#define LEAST_NAME_WIDTH 12
#define USUAL_NAME_WIDTH 20
#define LEAST_PLACE_WIDTH 14
#define WIDEST_ALERT 17

/* The widths that have been given out, and the room that is left. */
typedef struct {
    int *widths;
    int spare;
} Shares;

/* Widens a column to `most` cells, or as near to it as there is room for. It needs `least` to be shown at all. */
static void give(Shares *shares, int column, int least, int most)
{
    int had = shares->widths[column];
    int gap = had ? 0 : JT_COLUMN_GAP;
    int width = MIN(most, had + shares->spare - gap);
    if (width <= had || width < MIN(least, most))
        return;
    shares->spare -= width - had + gap;
    shares->widths[column] = width;
}

static void give_whole(Shares *shares, int column, const int *needs)
{
    give(shares, column, needs[column], needs[column]);
}

static void give_out(Shares *shares, const JtSchema *schema, const int *needs, int sort)
{
    static const int figures[] = {
        JT_TARGETS_HOST,   JT_TARGETS_PID,          JT_TARGETS_ALERTS,   JT_TARGETS_JIT_CPU, JT_TARGETS_COMPILE_TIME,
        JT_TARGETS_CPU,    JT_TARGETS_RSS,          JT_TARGETS_VERSION,  JT_TARGETS_UPTIME,  JT_TARGETS_MEMORY_LIMIT,
        JT_TARGETS_ACCESS, JT_TARGETS_COMPILE_RATE, JT_TARGETS_COMPILES, JT_TARGETS_USER,
    };
    int place = needs[JT_TARGETS_CONTAINER] ? JT_TARGETS_CONTAINER : JT_TARGETS_HOST;
    give(shares, place, LEAST_PLACE_WIDTH, MIN(needs[place], LEAST_PLACE_WIDTH));
    if (sort != JT_UNSORTED && sort != schema->name && sort != JT_TARGETS_SEVERITY)
        give_whole(shares, sort, needs);
    give(shares, JT_TARGETS_ALERT, WIDEST_ALERT, MIN(needs[JT_TARGETS_ALERT], WIDEST_ALERT));
    give_whole(shares, JT_TARGETS_VERDICT, needs);
    if (sort == JT_TARGETS_SEVERITY)
        give_whole(shares, JT_TARGETS_SEVERITY, needs);
    give(shares, place, LEAST_PLACE_WIDTH, needs[place]);
    give(shares, schema->name, 0, MIN(needs[schema->name], USUAL_NAME_WIDTH));
    give_whole(shares, JT_TARGETS_SEVERITY, needs);
    give(shares, JT_TARGETS_ALERT, WIDEST_ALERT, needs[JT_TARGETS_ALERT]);
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        give_whole(shares, figures[i], needs);
}

JtColumns jt_layout_fleet_columns(const JtSchema *schema, const int *widths, int sort, int room)
{
    g_autofree int *given = g_new0(int, schema->width);
    given[schema->name] = LEAST_NAME_WIDTH;
    Shares shares = {.widths = given, .spare = room - JT_GUTTER - LEAST_NAME_WIDTH};
    give_out(&shares, schema, widths, sort);

    JtColumns columns = {0};
    int x = JT_GUTTER;
    for (int column = 0; column < schema->width; column++) {
        if (column == schema->name || !given[column])
            continue;
        columns.at[columns.count++] = (JtPlacement){.column = column, .x = x, .width = given[column]};
        x += given[column] + JT_COLUMN_GAP;
    }
    columns.at[columns.count++] = (JtPlacement){.column = schema->name, .x = x, .width = MAX(0, room - x)};
    return columns;
}

static bool is_shown(const JtColumns *columns, int column)
{
    for (int i = 0; i < columns->count; i++)
        if (columns->at[i].column == column)
            return true;
    return false;
}

/* The pods of one deployment differ only at the end. */
static char *keep_end(const char *text, int width)
{
    int excess = jt_text_width(text) - width;
    if (excess <= 0)
        return g_strdup(text);
    for (excess++; excess > 0 && *text; text = g_utf8_next_char(text))
        excess -= jt_character_width(jt_printable(g_utf8_get_char(text)));
    return g_strconcat("…", text, NULL);
}

/* Of namespace/pod/container, the pod says most. */
static char *shorten_container(const char *path, int width)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    bool has_pod = g_strv_length(parts) == 3;
    return keep_end(has_pod && jt_text_width(path) > width ? parts[1] : path, width);
}

char *jt_fleet_cell_text(const JtRow *row, const JtColumns *columns, const JtPlacement *place)
{
    if (place->column == JT_TARGETS_NAME)
        return jt_shorten_name(jt_row_name(row), place->width);
    if (place->column != JT_TARGETS_CONTAINER)
        return NULL;
    const char *container = jt_row_text(row, JT_TARGETS_CONTAINER);
    if (container)
        return shorten_container(container, place->width);
    return is_shown(columns, JT_TARGETS_HOST) ? NULL : g_strdup(jt_row_text(row, JT_TARGETS_HOST));
}

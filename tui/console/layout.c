#include "tui/console/layout.h"

#define TITLE_NEEDS_HEIGHT 3
#define TABS_NEED_HEIGHT 4
#define VITALS_NEED_HEIGHT 7
#define BAR_NEEDS_ROOM 70
#define BAR_WIDEST 16
#define BAR_NARROWEST 4

static JtRect take_top(JtRect *rest, int lines)
{
    JtRect part = {rest->x, rest->y, rest->width, MIN(lines, rest->height)};
    rest->y += part.height;
    rest->height -= part.height;
    return part;
}

static JtRect take_bottom(JtRect *rest, int lines)
{
    lines = MIN(lines, rest->height);
    rest->height -= lines;
    return (JtRect){rest->x, rest->y + rest->height, rest->width, lines};
}

JtLayout jt_layout_screen(int width, int height, JtLayoutWishes wishes)
{
    JtLayout layout;
    JtRect rest = {.width = width, .height = height};
    int most_foot_lines = wishes.dialog ? height : height / 4 * 2;
    layout.foot = take_bottom(&rest, MIN(wishes.foot_lines, most_foot_lines));
    layout.title = take_top(&rest, rest.height >= TITLE_NEEDS_HEIGHT ? 1 : 0);
    bool has_vitals = wishes.vitals && rest.height >= VITALS_NEED_HEIGHT;
    layout.tabs = take_top(&rest, rest.height >= TABS_NEED_HEIGHT ? 1 : 0);
    layout.vitals = take_top(&rest, has_vitals ? 1 : 0);
    layout.alerts = take_bottom(&rest, MIN(wishes.alert_lines, rest.height / 5));
    layout.body = rest;
    layout.halves[1] = take_bottom(&rest, wishes.split ? rest.height / 2 : 0);
    layout.halves[0] = rest;
    return layout;
}

static int wanted_name_width(const JtSchema *schema)
{
    return jt_schema_names_methods(schema) ? 26 : 20;
}

static int priority(const JtSchema *schema, int column, int sort)
{
    return column == sort ? G_MAXINT : schema->columns[column].keep;
}

static int drop_to_fit(JtColumns *columns, const JtSchema *schema, int sort, int spare)
{
    while (spare < 0 && columns->count > 0) {
        int weakest = 0;
        for (int i = 1; i < columns->count; i++)
            if (priority(schema, columns->at[i].column, sort) <= priority(schema, columns->at[weakest].column, sort))
                weakest = i;
        /* The last figure stays as long as some of the name does. */
        if (columns->count == 1 && spare > -wanted_name_width(schema) * 2 / 3)
            break;
        spare += columns->at[weakest].width + JT_COLUMN_GAP;
        for (int i = weakest; i + 1 < columns->count; i++)
            columns->at[i] = columns->at[i + 1];
        columns->count--;
    }
    return spare;
}

JtColumns jt_layout_columns(const JtSchema *schema, const int *widths, int sort, int room)
{
    JtColumns columns = {0};
    int spare = room - JT_GUTTER - wanted_name_width(schema);
    for (int column = 0; column < schema->width && columns.count < JT_MAX_SHOWN_COLUMNS - 1; column++) {
        if (column == schema->name || !widths[column] || !priority(schema, column, sort))
            continue;
        columns.at[columns.count++] = (JtPlacement){.column = column, .width = widths[column]};
        spare -= widths[column] + JT_COLUMN_GAP;
    }
    /* One bar is worth more than the least of the figures. */
    int first_bar = 0;
    for (int i = 0; i < columns.count; i++)
        if (schema->columns[columns.at[i].column].bar && room >= BAR_NEEDS_ROOM)
            first_bar = 2 * BAR_NARROWEST;
    spare = drop_to_fit(&columns, schema, sort, spare - first_bar);

    int x = JT_GUTTER;
    for (int i = 0; i < columns.count; i++) {
        JtPlacement *place = &columns.at[i];
        if (schema->columns[place->column].bar) {
            int share = MIN(BAR_WIDEST, first_bar + MAX(0, spare) / 4);
            place->bar_width = share >= BAR_NARROWEST ? share : 0;
            spare -= place->bar_width - first_bar;
            first_bar = 0;
        }
        place->x = x;
        x += place->width + place->bar_width + JT_COLUMN_GAP;
    }
    columns.at[columns.count++] = (JtPlacement){.column = schema->name, .x = x, .width = MAX(0, room - x)};
    return columns;
}

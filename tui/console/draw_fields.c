#include "tui/console/draw_fields.h"

#include "core/model/text.h"
#include "tui/console/key_names.h"

#define INDENT 2
#define GAP 2
#define VALUE_WIDTH 12
#define LONGEST_INITIALS 3 /* as in CPU and RSS */
#define LEAST_PARAGRAPH_WIDTH 24

static bool is_listed(const JtRow *row, int column)
{
    const JtColumn *declared = &row->schema->columns[column];
    if (column == row->schema->name || declared->unlisted || jt_row_is_null(row, column))
        return false;
    if (jt_unit_is_text(declared->unit))
        return *row->cells[column].text && g_strcmp0(row->cells[column].text, jt_row_name(row)) != 0;
    return declared->unit != JT_FLAG;
}

static char *make_caption(const JtColumn *column)
{
    if (column->caption)
        return g_strdup(column->caption);
    if (strlen(column->id) <= LONGEST_INITIALS && g_ascii_strcasecmp(column->id, column->title) == 0)
        return g_strdup(column->title);
    char *caption = g_strdelimit(g_strdup(column->id), "_", ' ');
    caption[0] = g_ascii_toupper(caption[0]);
    return caption;
}

static int measure_captions(const JtRow *row)
{
    int widest = 0;
    for (int column = 0; column < row->schema->width; column++) {
        g_autofree char *caption = make_caption(&row->schema->columns[column]);
        if (is_listed(row, column))
            widest = MAX(widest, jt_text_width(caption));
    }
    return widest;
}

/* Only jittop's own prose names its flags and commands. Any other text is the target's, and stays as it is. */
static char *word_cell(const JtFocus *focus, const JtKeys *keys, const JtRow *row, int column)
{
    JtFigure scratch;
    const JtColumn *declared = &row->schema->columns[column];
    const char *text = jt_row_display(row, column, &scratch);
    bool is_of_finding = jt_focus_plugin(focus)->conclude && declared->unit == JT_TEXT;
    if (is_of_finding || declared->role == JT_ROLE_NOTE)
        return jt_name_keys_in_pane(keys, focus, jt_focus_pane(focus), text);
    return g_strdup(text);
}

static void end_line(JtPen *pen)
{
    if (pen->x > 0)
        jt_pen_newline(pen);
}

/* Short fields share a line. A long text has lines of its own, and so has a figure that its help must explain. */
static void draw_field(JtPen *pen, const JtColumn *column, const char *text, int caption_width)
{
    g_autofree char *caption = make_caption(column);
    int field_width = INDENT + caption_width + GAP + VALUE_WIDTH;
    bool is_long = jt_text_width(text) > VALUE_WIDTH || field_width > pen->box.width;
    bool needs_help = !column->caption && !jt_unit_is_text(column->unit) && column->help;
    if (is_long || !column->caption || jt_pen_room(pen) < field_width)
        end_line(pen);
    pen->x += INDENT;
    jt_pen_field(pen, JT_STYLE_DIM, caption, caption_width + GAP, JT_LEFT);
    if (is_long) {
        if (jt_pen_room(pen) < MIN(jt_text_width(text), LEAST_PARAGRAPH_WIDTH)) {
            jt_pen_newline(pen);
            pen->x = 2 * INDENT;
        }
        jt_pen_paragraph(pen, JT_STYLE_PLAIN, text);
        return;
    }
    jt_pen_field(pen, JT_STYLE_PLAIN, text, VALUE_WIDTH, JT_LEFT);
    if (needs_help && jt_pen_room(pen) >= LEAST_PARAGRAPH_WIDTH)
        jt_pen_paragraph(pen, JT_STYLE_DIM, column->help);
}

static void draw_flags(const JtRow *row, JtPen *pen)
{
    for (int column = 0; column < row->schema->width; column++) {
        const JtColumn *declared = &row->schema->columns[column];
        const char *sentence = declared->caption ? declared->caption : declared->help;
        if (declared->unit != JT_FLAG || declared->unlisted || !(row->cells[column].number > 0) || !sentence)
            continue;
        pen->x = INDENT;
        jt_pen_paragraph(pen, JT_STYLE_PLAIN, sentence);
    }
}

void jt_draw_fields(const JtFocus *focus, const JtKeys *keys, const JtRow *row, JtPen *pen)
{
    int caption_width = measure_captions(row);
    for (int column = 0; column < row->schema->width; column++) {
        if (!is_listed(row, column))
            continue;
        g_autofree char *text = word_cell(focus, keys, row, column);
        draw_field(pen, &row->schema->columns[column], text, caption_width);
    }
    end_line(pen);
    draw_flags(row, pen);
}

#include "core/model/canvas.h"

#include "core/model/text.h"

#include <math.h>
#include <string.h>

#define FULL_BLOCK 0x2588   /* the next seven code points narrow it by eighths */
#define LOWEST_BLOCK 0x2581 /* the next seven raise it by eighths */
#define TRACK 0x2591
#define TICK 0x250A
#define ELLIPSIS 0x2026

static gunichar ascii_look_alike(gunichar character)
{
    static const struct {
        gunichar symbol;
        char ascii;
    } symbols[] = {
        {0x2500, '-'}, {0x2502, '|'}, {TICK, '|'}, {TRACK, '.'}, {0x25BC, 'v'}, {0x25B2, '^'}, {ELLIPSIS, '>'},
    };
    if (character < 0x80)
        return character;
    if (character >= LOWEST_BLOCK && character <= FULL_BLOCK)
        return "_.,:-=+#"[character - LOWEST_BLOCK];
    if (character > FULL_BLOCK && character < FULL_BLOCK + 8)
        return character <= FULL_BLOCK + 4 ? '#' : ':';
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++)
        if (symbols[i].symbol == character)
            return symbols[i].ascii;
    return '?';
}

JtCanvas *jt_canvas_new(int width, int height, JtCharset charset)
{
    size_t count = (size_t)width * height;
    JtCanvas *canvas = g_malloc(sizeof *canvas + count * sizeof *canvas->cells);
    canvas->width = width;
    canvas->height = height;
    canvas->ascii = charset == JT_ASCII;
    for (size_t i = 0; i < count; i++)
        canvas->cells[i] = (JtCell){' ', JT_STYLE_PLAIN};
    return canvas;
}

void jt_canvas_free(JtCanvas *canvas)
{
    g_free(canvas);
}

char *jt_canvas_line(const JtCanvas *canvas, int y)
{
    GString *line = g_string_new(NULL);
    for (int x = 0; x < canvas->width; x++)
        if (canvas->cells[y * canvas->width + x].character)
            g_string_append_unichar(line, canvas->cells[y * canvas->width + x].character);
    return g_strchomp(g_string_free(line, FALSE));
}

JtPen jt_pen(JtCanvas *canvas, JtRect box)
{
    box.width = MAX(0, MIN(box.width, canvas->width - box.x));
    box.height = MAX(0, MIN(box.height, canvas->height - box.y));
    return (JtPen){.canvas = canvas, .box = box};
}

int jt_pen_room(const JtPen *pen)
{
    return MAX(0, pen->box.width - pen->x);
}

void jt_pen_newline(JtPen *pen)
{
    pen->x = 0;
    pen->y++;
}

static JtCell *cell_at(const JtPen *pen, int x)
{
    if (x < 0 || x >= pen->box.width || pen->y < 0 || pen->y >= pen->box.height)
        return NULL;
    return &pen->canvas->cells[(pen->box.y + pen->y) * pen->canvas->width + pen->box.x + x];
}

void jt_pen_restyle_line(JtPen *pen, JtStyle style)
{
    JtCell *cell = NULL;
    for (int x = 0; (cell = cell_at(pen, x)); x++)
        cell->style = style;
}

/* Writing over one half of a wide character blanks the other. */
static void set_cell(JtPen *pen, JtStyle style, gunichar character)
{
    JtCell *cell = cell_at(pen, pen->x);
    JtCell *before = cell_at(pen, pen->x - 1);
    JtCell *after = cell_at(pen, pen->x + 1);
    pen->x++;
    if (!cell)
        return;
    if (character && !cell->character && before)
        before->character = ' ';
    if (after && !after->character)
        after->character = ' ';
    *cell = (JtCell){character, style};
}

static void put(JtPen *pen, JtStyle style, gunichar character)
{
    character = jt_printable(character);
    int width = jt_character_width(character);
    gunichar left = character;
    gunichar right = 0; /* of a wide character */
    if (pen->canvas->ascii)
        left = right = ascii_look_alike(character);
    else if (width > jt_pen_room(pen))
        left = right = ' ';
    if (width >= 1)
        set_cell(pen, style, left);
    if (width == 2)
        set_cell(pen, style, right);
}

void jt_pen_text(JtPen *pen, JtStyle style, const char *text)
{
    for (; *text; text = g_utf8_next_char(text))
        put(pen, style, g_utf8_get_char(text));
}

void jt_pen_printf(JtPen *pen, JtStyle style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    jt_pen_text(pen, style, valid);
}

void jt_pen_repeat(JtPen *pen, JtStyle style, const char *character, int count)
{
    for (int i = 0; i < count; i++)
        jt_pen_text(pen, style, character);
}

static int width_at(const char *text)
{
    return jt_character_width(jt_printable(g_utf8_get_char(text)));
}

void jt_pen_field(JtPen *pen, JtStyle style, const char *text, int width, JtAlign align)
{
    int end = pen->x + width;
    int spare = width - jt_text_width(text);
    if (spare >= 0) {
        if (align == JT_RIGHT)
            jt_pen_repeat(pen, style, " ", spare);
        jt_pen_text(pen, style, text);
    } else if (width > 0) {
        for (; pen->x + width_at(text) < end; text = g_utf8_next_char(text))
            put(pen, style, g_utf8_get_char(text));
        put(pen, style, ELLIPSIS);
    }
    jt_pen_repeat(pen, style, " ", end - pen->x);
}

/* Where the first line of `text` ends in `room` cells: at a newline, at the last blank, or in a long word. */
static const char *line_end(const char *text, int room)
{
    const char *blank = NULL;
    const char *at = text;
    for (; *at && *at != '\n'; at = g_utf8_next_char(at)) {
        if (*at == ' ' && at > text && at[-1] != ' ')
            blank = at;
        room -= width_at(at);
        if (room < 0 && at > text)
            return blank ? blank : at;
    }
    return at;
}

void jt_pen_paragraph(JtPen *pen, JtStyle style, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    int indent = pen->x;
    const char *at = valid;
    do {
        pen->x = indent;
        for (const char *end = line_end(at, jt_pen_room(pen)); at < end; at = g_utf8_next_char(at))
            put(pen, style, g_utf8_get_char(at));
        at += *at == '\n' ? 1 : strspn(at, " ");
        jt_pen_newline(pen);
    } while (*at);
}

static int eighths_of(double share, int width)
{
    return share > 0 ? MAX(1, (int)round(MIN(share, 1) * width * 8)) : 0;
}

void jt_pen_bar(JtPen *pen, JtStyle style, double share, double limit, int width)
{
    int eighths = eighths_of(share, width);
    int tick = -1;
    if (limit >= 0 && limit <= 1)
        tick = MIN((int)(limit * width), width - 1);
    for (int i = 0; i < width; i++, eighths -= 8) {
        if (i == tick)
            put(pen, JT_STYLE_WARNING, TICK);
        else if (eighths <= 0)
            put(pen, style, ' ');
        else
            put(pen, style, FULL_BLOCK + MAX(0, 8 - eighths));
    }
}

void jt_pen_gauge(JtPen *pen, double share, int width)
{
    JtStyle style = JT_STYLE_GOOD;
    if (share >= 0.9)
        style = JT_STYLE_BAD;
    else if (share >= 0.75)
        style = JT_STYLE_WARNING;
    int full = (eighths_of(share, width) + 4) / 8;
    for (int i = 0; i < width; i++) {
        if (i < full)
            put(pen, style, FULL_BLOCK);
        else
            put(pen, JT_STYLE_DIM, TRACK);
    }
}

void jt_pen_sparkline(JtPen *pen, JtStyle style, const double *values, int count, double floor, int width)
{
    double top = floor;
    for (int i = MAX(0, count - width); i < count; i++)
        top = fmax(top, values[i]);
    for (int i = count - width; i < count; i++) {
        if (i < 0 || isnan(values[i]))
            put(pen, style, ' ');
        else if (values[i] <= 0)
            put(pen, style, LOWEST_BLOCK);
        else
            put(pen, style, LOWEST_BLOCK + (int)round(values[i] / top * 7));
    }
}

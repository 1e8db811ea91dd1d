/* Each box is an <svg> of its own, which clips its label at any width of the page. */
#include "tui/report/svg_flame.h"

#include "tui/report/markup.h"

#include <string.h>

#define ROW_HEIGHT 18
#define COLOURS 6 /* share/report.css has as many */
#define LEAST_LABELLED_SHARE 0.02

/* The name without its package. */
static const char *label_of(const char *name)
{
    const char *member = strstr(name, "::");
    const char *point = member ? memrchr(name, '.', member - name) : NULL;
    return point ? point + 1 : name;
}

/* The methods of one package share a colour. */
static guint colour_of(const char *name)
{
    g_autofree char *package = g_strndup(name, label_of(name) - name);
    return g_str_hash(*package ? package : name) % COLOURS;
}

static void write_box(GString *out, const JtFlame *flame, const JtFlameBox *box)
{
    double share = box->samples / flame->samples;
    jt_markup(out, "<svg x=\"%.3f%%\" y=\"%d\" width=\"%.3f%%\" height=\"%d\">", 100 * box->before / flame->samples,
              box->depth * ROW_HEIGHT, 100 * share, ROW_HEIGHT);
    jt_markup(out, "<title>%s: %.0f sample%s, %s</title>", box->name, box->samples, box->samples == 1 ? "" : "s",
              jt_format(JT_SHARE, share).text);
    jt_markup(out, "<rect class=\"c%u\" width=\"100%%\" height=\"100%%\"/>", colour_of(box->name));
    if (share >= LEAST_LABELLED_SHARE)
        jt_markup(out, "<text x=\"4\" y=\"13\">%s</text>", label_of(box->name));
    g_string_append(out, "</svg>\n");
}

void jt_svg_flame(GString *out, const JtFlame *flame)
{
    jt_markup(out, "<figure class=\"flame\"><svg width=\"100%%\" height=\"%d\" role=\"img\" aria-label=\"%s\">\n",
              flame->depth * ROW_HEIGHT, "Flame graph");
    for (guint i = 0; i < flame->boxes->len; i++)
        write_box(out, flame, &g_array_index(flame->boxes, JtFlameBox, i));
    g_string_append(out, "</svg></figure>\n");
}

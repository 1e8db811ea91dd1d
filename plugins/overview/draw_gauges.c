#include "plugins/overview/draw_gauges.h"

#include "core/model/query.h"
#include "core/model/targets_pane.h"
#include "core/model/text.h"
#include "plugins/memory/pane.h"
#include "plugins/registry.h"
#include "plugins/threads/pane.h"
#include "plugins/threads/sums.h"

#define MOST_PARTS 6
#define GAP 2
#define FIGURE_WIDTH 4
#define NARROWEST_BAR 2
#define WIDEST_BAR 30
#define WIDEST_GAUGE 10
/* The cells that a line's bars need, a part, before one more area is named. */
#define BAR_CELLS_A_PART 4
#define FEWEST_AREAS 2
#define NOTABLE_VM_CPU 0.05

typedef struct {
    const char *label;
    double value;
    JtFigure figure;
    JtStyle style;
} Part;

typedef struct {
    int count;
    Part at[MOST_PARTS];
} Parts;

static void add_part(Parts *parts, const char *label, double value, const char *figure, JtStyle style)
{
    if (isnan(value) || parts->count == MOST_PARTS)
        return;
    Part *part = &parts->at[parts->count++];
    *part = (Part){.label = label, .value = value, .style = style};
    g_strlcpy(part->figure.text, figure, sizeof part->figure.text);
}

/* Without its bar. */
static int width_of(const Part *part)
{
    return GAP + jt_text_width(part->label) + 1 + jt_text_width(part->figure.text);
}

/* The bar is `cells` long, on a track that is `width` long if that is more. A part that does not fit is left out. */
static void draw_part(JtPen *pen, const Part *part, double cells, int width)
{
    if (width_of(part) > jt_pen_room(pen))
        return;
    int filled = cells > 0 ? (int)ceil(cells) : 0;
    pen->x += GAP;
    jt_pen_printf(pen, JT_STYLE_PLAIN, "%s ", part->label);
    jt_pen_bar(pen, part->style, cells / MAX(filled, 1), NAN, filled);
    jt_pen_repeat(pen, JT_STYLE_DIM, "░", width - filled);
    if (filled > 0 || width > 0)
        pen->x++;
    jt_pen_text(pen, JT_STYLE_STRONG, part->figure.text);
}

static void draw_name(JtPen *pen, const char *name)
{
    jt_pen_printf(pen, JT_STYLE_ACCENT, "%s  ", name);
}

static void add_cpu(Parts *parts, const char *label, double share, JtStyle style)
{
    add_part(parts, label, share, jt_format(JT_SHARE, share).text, style);
}

static Parts split_cpu(const JtTable *threads, const JtRow *target)
{
    double compiler = jt_threads_cpu(threads, JT_COMPILER_THREAD);
    double vm = jt_threads_cpu(threads, JT_VM_THREAD);
    Parts parts = {0};
    add_cpu(&parts, "app", jt_threads_cpu(threads, JT_APPLICATION_THREAD), JT_STYLE_GOOD);
    add_cpu(&parts, "JIT", isnan(compiler) ? jt_row_number(target, JT_TARGETS_JIT_CPU) : compiler, JT_STYLE_ACCENT);
    add_cpu(&parts, "GC", jt_threads_cpu(threads, JT_GC_THREAD), JT_STYLE_GOOD);
    if (vm >= NOTABLE_VM_CPU)
        add_cpu(&parts, "VM", vm, JT_STYLE_GOOD);
    return parts;
}

/* The threads are measured over longer than a sample, so their own sum is what agrees with their bars. */
static double total_cpu(const JtTable *threads, const JtRow *target)
{
    double sum = jt_threads_total_cpu(threads);
    return isnan(sum) ? jt_row_number(target, JT_TARGETS_CPU) : sum;
}

/* CPU changes with every sample, so each part has a place of its own, and the labels hold still. */
static void draw_cpu(JtPen *pen, const JtSnapshot *snapshot, const JtRow *target, int parts_from)
{
    const JtTable *threads = jt_snapshot_pane(snapshot, jt_threads_plugin.schema);
    double total = total_cpu(threads, target);
    Parts parts = split_cpu(threads, target);
    if (isnan(total) && parts.count == 0)
        return;
    draw_name(pen, "CPU");
    if (!isnan(total))
        jt_pen_text(pen, JT_STYLE_STRONG, jt_format(JT_SHARE, total).text);
    int words = GAP + (int)strlen("app ") + FIGURE_WIDTH + 1;
    int bar = MIN((pen->box.width - parts_from) / MAX(parts.count, 1) - words, WIDEST_BAR);
    if (bar < NARROWEST_BAR)
        bar = 0;
    for (int i = 0; i < parts.count; i++) {
        double share = CLAMP(parts.at[i].value / fmax(total, 1), 0, 1);
        if (bar > 0)
            pen->x = MAX(pen->x, parts_from + i * (words + bar));
        draw_part(pen, &parts.at[i], share * bar, bar);
    }
    jt_pen_newline(pen);
}

static bool is_compilers(const JtRow *area)
{
    return g_strcmp0(jt_row_text(area, JT_MEMORY_AREA), JT_COMPILER_AREA) == 0;
}

/* The compiler's area and as many others, largest first. */
static Parts split_rss(const GPtrArray *areas, int others)
{
    Parts parts = {0};
    for (guint i = 0; i < areas->len; i++) {
        const JtRow *area = areas->pdata[i];
        if (!jt_row_name(area) || (!is_compilers(area) && others-- <= 0))
            continue;
        JtFigure scratch;
        add_part(&parts, jt_row_name(area), jt_row_number(area, JT_MEMORY_RSS),
                 jt_row_display(area, JT_MEMORY_RSS, &scratch), is_compilers(area) ? JT_STYLE_ACCENT : JT_STYLE_GOOD);
    }
    return parts;
}

/* What the words leave of `room`. A bar also takes a blank, and up to a cell for its rounding. */
static int cells_for_bars(const Parts *parts, int room)
{
    for (int i = 0; i < parts->count; i++)
        room -= width_of(&parts->at[i]) + 2;
    return room;
}

static Parts fit_areas(const JtTable *memory, int room)
{
    if (!memory)
        return (Parts){0};
    g_autoptr(GPtrArray) areas = jt_rows_filter(memory, NULL);
    jt_rows_sort(areas, JT_MEMORY_RSS, false);
    for (int others = MOST_PARTS - 1; others > 0; others--) {
        Parts parts = split_rss(areas, others);
        int needed = parts.count > FEWEST_AREAS ? BAR_CELLS_A_PART * parts.count : -2 * parts.count;
        if (cells_for_bars(&parts, room) >= needed)
            return parts;
    }
    return split_rss(areas, 0);
}

static char *describe_rss(const JtRow *target)
{
    JtFigure rss = jt_format(JT_BYTES, jt_row_number(target, JT_TARGETS_RSS));
    if (jt_row_is_null(target, JT_TARGETS_MEMORY_LIMIT))
        return g_strdup(rss.text);
    return g_strdup_printf("%s of %s", rss.text,
                           jt_format(JT_BYTES, jt_row_number(target, JT_TARGETS_MEMORY_LIMIT)).text);
}

static void draw_rss(JtPen *pen, const JtSnapshot *snapshot, const JtRow *target, int parts_from)
{
    if (jt_row_is_null(target, JT_TARGETS_RSS))
        return;
    g_autofree char *total = describe_rss(target);
    draw_name(pen, "RSS");
    jt_pen_text(pen, JT_STYLE_STRONG, total);
    pen->x = MAX(pen->x, parts_from);
    Parts parts = fit_areas(jt_snapshot_pane(snapshot, jt_memory_plugin.schema), jt_pen_room(pen));
    int cells = CLAMP(cells_for_bars(&parts, jt_pen_room(pen)), 0, 2 * WIDEST_BAR);
    double whole = 1;
    for (int i = 0; i < parts.count; i++)
        whole += fmax(parts.at[i].value, 0);
    for (int i = 0; i < parts.count; i++)
        draw_part(pen, &parts.at[i], parts.at[i].value / whole * cells, 0);
    jt_pen_newline(pen);
}

/* Such as "calm for 2h, 0.3 compiles/s", or "". */
static char *describe_activity(const JtRow *target)
{
    double calm = jt_row_number(target, JT_TARGETS_CALM);
    double rate = jt_row_number(target, JT_TARGETS_RECENT_RATE);
    if (isnan(rate))
        rate = jt_row_number(target, JT_TARGETS_COMPILE_RATE);
    GString *text = g_string_new(NULL);
    if (calm >= 1)
        g_string_append_printf(text, "calm for %s", jt_format(JT_SECONDS, floor(calm)).text);
    else if (calm == 0)
        g_string_append(text, "busy");
    if (text->len && !isnan(rate))
        g_string_append(text, ", ");
    if (!isnan(rate))
        g_string_append_printf(text, "%.*f compiles/s", rate > 0 && rate < 10 ? 1 : 0, rate);
    return g_string_free(text, FALSE);
}

static void draw_code_cache(JtPen *pen, double share)
{
    static const char label[] = "code cache ";
    int spare = jt_pen_room(pen) - (int)strlen(label) - FIGURE_WIDTH;
    if (isnan(share) || spare < 0)
        return;
    jt_pen_text(pen, JT_STYLE_PLAIN, label);
    if (spare > WIDEST_GAUGE / 2) {
        jt_pen_gauge(pen, share, MIN(spare - 1, WIDEST_GAUGE));
        pen->x++;
    }
    jt_pen_text(pen, JT_STYLE_STRONG, jt_format(JT_SHARE, share).text);
}

static void draw_jit(JtPen *pen, const JtRow *target)
{
    g_autofree char *activity = describe_activity(target);
    double code_cache = jt_row_number(target, JT_TARGETS_CODE_CACHE);
    if (!*activity && isnan(code_cache))
        return;
    draw_name(pen, "JIT");
    if (*activity)
        jt_pen_printf(pen, JT_STYLE_PLAIN, "%s   ", activity);
    draw_code_cache(pen, code_cache);
    jt_pen_newline(pen);
}

void jt_overview_draw_gauges(JtPen *pen, const JtScene *scene)
{
    const JtRow *target = jt_snapshot_first_row(scene->snapshot, jt_targets_plugin.schema);
    if (!target)
        return;
    bool limited = !jt_row_is_null(target, JT_TARGETS_MEMORY_LIMIT);
    int parts_from = (int)strlen(limited ? "RSS  1.7G of 2.0G" : "RSS  1.7G");
    draw_cpu(pen, scene->snapshot, target, parts_from);
    draw_rss(pen, scene->snapshot, target, parts_from);
    draw_jit(pen, target);
}

#include "tui/console/draw_glances.h"

#include "tui/console/draw_rule.h"
#include "tui/console/draw_table.h"
#include "tui/console/draw_tabs.h"
#include "tui/console/draw_text.h"
#include "tui/console/key_names.h"
#include "tui/console/overview.h"
#include "tui/console/spots.h"

#define MOST_GLANCES 8
#define TWO_COLUMNS_NEED_WIDTH 72
#define GAP 2
/* A title and one line. */
#define LEAST_GLANCE_LINES 2
/* A title, a heading and one row. */
#define LEAST_PREVIEW_LINES 3
#define CAVEAT_NEEDS_LINES 8

typedef struct {
    const JtOverviewGlance *glance;
    int pane;
    JtScene scene;
    int lines; /* that it would like, with its title */
} Block;

typedef struct {
    int count;
    Block at[MOST_GLANCES];
} Blocks;

static int lines_left(const JtPen *pen)
{
    return pen->box.height - pen->y;
}

/* Those that have something to show. */
static Blocks find_blocks(const JtFocus *focus, const JtPen *pen)
{
    const JtPlugin *const *plugins = focus->settings->plugins;
    const JtSnapshot *snapshot = focus->member->snapshot;
    Blocks blocks = {0};
    for (const JtOverviewGlance *glance = plugins[focus->overview]->draw.overview->glances; glance->draw; glance++) {
        JtScene scene = {
            .snapshot = snapshot,
            .history = jt_member_history(focus->member),
            .pane = jt_snapshot_pane(snapshot, glance->plugin->schema),
            .row = jt_snapshot_first_row(snapshot, glance->plugin->schema),
        };
        JtPen trial = {.canvas = pen->canvas};
        if (scene.row)
            glance->draw(&trial, &scene);
        if (trial.y == 0 || blocks.count == MOST_GLANCES)
            continue;
        blocks.at[blocks.count++] = (Block){
            .glance = glance,
            .pane = jt_plugins_index(plugins, glance->plugin),
            .scene = scene,
            .lines = 1 + trial.y,
        };
    }
    return blocks;
}

static void draw_title(const JtKeys *keys, int pane, const char *title, JtPen *pen)
{
    JtFigure key = jt_keys_first(keys, JT_DO_PANE + pane);
    bool has_key = *key.text && pane != JT_LIST_PANE;
    g_autofree char *label = has_key ? g_strdup_printf("%s (%s)", title, key.text) : g_strdup(title);
    jt_draw_rule(pen, label);
}

/* `top` is where the pen was before it drew so many lines. */
static void lead_to(int pane, JtPen top, int lines, GArray *spots)
{
    top.x = top.box.width;
    if (pane != JT_LIST_PANE)
        jt_spots_add(spots, &top, 0,
                     (JtSpot){.box.height = lines, .kind = JT_SPOT_ACTION, .action = JT_DO_PANE + pane});
}

static void draw_block(const Block *block, const JtKeys *keys, int most_lines, JtPen *pen, GArray *spots)
{
    int room = MIN(most_lines, lines_left(pen));
    if (room < LEAST_GLANCE_LINES)
        return;
    JtPen top = *pen;
    draw_title(keys, block->pane, block->glance->title, pen);
    JtPen inner = jt_inner_pen(pen, 1, room - 1);
    block->glance->draw(&inner, &block->scene);
    pen->y += MIN(inner.y, room - 1);
    lead_to(block->pane, top, pen->y - top.y, spots);
}

/* From `first` on. The last may grow until they have `lines` in all. */
static void draw_column(const Blocks *blocks, int first, const JtKeys *keys, int lines, JtPen *pen, GArray *spots)
{
    int end = pen->y + lines;
    for (int i = first; i < blocks->count; i++) {
        const Block *block = &blocks->at[i];
        int most_lines = i == blocks->count - 1 ? MAX(block->lines, end - pen->y) : block->lines;
        draw_block(block, keys, most_lines, pen, spots);
    }
}

/* The first is a long list, so it stands beside the others and is cut to their height. */
static void draw_side_by_side(const Blocks *blocks, const JtKeys *keys, int lines, JtPen *pen, GArray *spots)
{
    int middle = pen->box.width / 2;
    JtPen left = jt_inner_pen(pen, 0, lines_left(pen));
    JtPen right = jt_inner_pen(pen, middle, lines_left(pen));
    left.box.width = middle - GAP;
    draw_column(blocks, 1, keys, lines, &right, spots);
    int left_lines = MAX(right.y, lines);
    if (lines_left(pen) - left_lines < LEAST_PREVIEW_LINES)
        left_lines = lines_left(pen);
    draw_block(&blocks->at[0], keys, left_lines, &left, spots);
    pen->y += MAX(left.y, right.y);
}

static void draw_stacked(const Blocks *blocks, const JtKeys *keys, int lines, JtPen *pen, GArray *spots)
{
    int end = pen->y + lines;
    int first = 0;
    if (blocks->count > 1)
        draw_block(&blocks->at[first++], keys, MAX(lines_left(pen) / 3, 2 * LEAST_GLANCE_LINES), pen, spots);
    draw_column(blocks, first, keys, end - pen->y, pen, spots);
}

static void draw_preview(const JtFocus *focus, const JtKeys *keys, int pane, int most_lines, JtPen *pen, GArray *spots)
{
    const JtView *view = &focus->views[pane];
    g_autofree char *title = g_strconcat(jt_tab_label(focus->settings->plugins[pane]), ": ", view->schema->help, NULL);
    g_autofree char *caveat = jt_name_keys_in_pane(keys, focus, focus->overview, view->table->partial);
    g_autoptr(GArray) thresholds = jt_thresholds_list(focus->settings->thresholds, view->schema);
    JtPen top = *pen;
    draw_title(keys, pane, title, pen);
    if (caveat && *caveat && most_lines >= CAVEAT_NEEDS_LINES && jt_focus_target_is(focus, JT_TARGET_FILE)) {
        caveat[0] = g_ascii_toupper(caveat[0]);
        pen->x = 1;
        jt_draw_cut_paragraph(pen, JT_STYLE_DIM, caveat, 2);
    }
    JtTableLook look = {
        .schema = view->schema,
        .rows = view->sorted,
        .count = top.y + most_lines - pen->y - 1,
        .selected = -1,
        .sort = view->sort,
        .reverse = view->reverse,
        .stale = view->table->state == JT_PANE_STALE,
        .thresholds = thresholds,
    };
    jt_draw_table(pen, &look);
    lead_to(pane, top, pen->y - top.y, spots);
}

/* What the previews from `first` on would take with all their rows, but at most `most`. */
static int lines_wanted(const JtFocus *focus, const JtPaneList *previews, int first, int most)
{
    int lines = 0;
    for (int i = first; i < previews->count; i++) {
        int rows = (int)focus->views[previews->at[i]].sorted->len;
        if (rows > 0)
            lines += LEAST_PREVIEW_LINES - 1 + rows;
    }
    lines = MIN(lines, most);
    return lines >= LEAST_PREVIEW_LINES ? lines : 0;
}

/* Each leaves the later ones a third of the lines. */
static void draw_previews(const JtFocus *focus, const JtKeys *keys, const JtPaneList *previews, JtPen *pen,
                          GArray *spots)
{
    for (int i = 0; i < previews->count && lines_left(pen) >= LEAST_PREVIEW_LINES; i++) {
        int for_later = lines_wanted(focus, previews, i + 1, lines_left(pen) / 3);
        if (focus->views[previews->at[i]].sorted->len)
            draw_preview(focus, keys, previews->at[i], lines_left(pen) - for_later, pen, spots);
    }
}

void jt_draw_glances(const JtFocus *focus, const JtKeys *keys, JtPen *pen, GArray *spots)
{
    Blocks blocks = find_blocks(focus, pen);
    JtPaneList previews = jt_overview_previews(focus);
    int most_for_previews = blocks.count > 1 ? lines_left(pen) / 2 : lines_left(pen);
    int lines = lines_left(pen) - lines_wanted(focus, &previews, 0, most_for_previews);
    if (blocks.count > 1 && pen->box.width >= TWO_COLUMNS_NEED_WIDTH)
        draw_side_by_side(&blocks, keys, lines, pen, spots);
    else
        draw_stacked(&blocks, keys, lines, pen, spots);
    draw_previews(focus, keys, &previews, pen, spots);
}

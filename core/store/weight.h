/* The bytes that things take in a reader, with what malloc and growing arrays add. A reader counts them to bound its
 * memory, and a writer to keep within that bound. */
#pragma once

#include "core/model/table.h"
#include "core/store/row_steps.h"

/* Of a sample's rows, once they are tables. */
#define JT_HEAVIEST_SAMPLE (256 << 20)
/* Of all that a reader holds to follow a chain: the frames, the rows as cells, and what the panes remember. */
#define JT_HEAVIEST_CHAIN (3 * (gint64)JT_HEAVIEST_SAMPLE)

#define JT_TABLE_WEIGHT 256
/* Besides its characters. */
#define JT_TEXT_WEIGHT 32
/* Besides its cells. */
#define JT_ROW_WEIGHT 96
#define JT_LISTED_WEIGHT 16

static inline size_t jt_cells_weight(guint width)
{
    return JT_ROW_WEIGHT + width * sizeof(double);
}

static inline size_t jt_shape_weight(size_t steps)
{
    return 96 + steps * 2 * sizeof(JtStep);
}

/* Of a pane, or a kind of child table, before it has rows. Each cell has a track and may get a list. */
static inline size_t jt_sheet_weight(guint width)
{
    return 1024 + (size_t)width * 128;
}

/* With its texts and child tables. As cells, with their spare room, a row takes at most twice this. */
size_t jt_row_weight(const JtRow *row);

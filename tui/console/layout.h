/* Where things go, as pure functions of the room there is. */
#pragma once

#include "core/model/canvas.h"
#include "core/model/table.h"

/* A part that does not fit has no height. */
typedef struct {
    JtRect title, tabs, vitals;
    JtRect body; /* all of both halves */
    JtRect halves[2];
    JtRect alerts, foot;
} JtLayout;

/* What the parts would like. */
typedef struct {
    int alert_lines, foot_lines;
    bool vitals;
    bool split;
    bool dialog; /* the foot is one, and may crowd out the rest */
} JtLayoutWishes;

JtLayout jt_layout_screen(int width, int height, JtLayoutWishes wishes);

#define JT_GUTTER 2
#define JT_COLUMN_GAP 2
#define JT_MAX_SHOWN_COLUMNS 32

typedef struct {
    int column;
    int x;
    int width;
    int bar_width;
} JtPlacement;

typedef struct {
    int count;
    JtPlacement at[JT_MAX_SHOWN_COLUMNS]; /* left to right; the name is last */
} JtColumns;

/* `widths` holds what each column's cells need, or 0 to leave it out. The columns of least `keep` go first, and `sort`
 * stays. */
JtColumns jt_layout_columns(const JtSchema *schema, const int *widths, int sort, int room);

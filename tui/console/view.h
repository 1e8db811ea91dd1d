/* How one pane is being looked at: its order, filter and selection. */
#pragma once

#include "core/model/query.h"

typedef struct {
    const JtSchema *schema;
    int sort;
    bool reverse;
    bool sort_is_chosen; /* by the user */
    char *filter_text;
    GError *filter_error; /* while the text is wrong, the last good filter stays */
    int selected;         /* an index into `rows` */
    int scroll;
    GPtrArray *rows; /* filtered and sorted; never NULL */

    char *pinned; /* the selected row's key, or NULL to stay on whatever row is first */
    JtFilter *filter;
    JtTable *table;
    GPtrArray *sorted;
} JtView;

/* The rows that there is room for on the screen. */
typedef struct {
    int first;
    int count; /* 0 if none was drawn */
} JtRowWindow;

void jt_view_init(JtView *view, const JtSchema *schema);
void jt_view_clear(JtView *view);

/* `table` may be NULL. The selection stays on its row. */
void jt_view_set_table(JtView *view, const JtTable *table);
void jt_view_set_filter(JtView *view, const char *text);
/* The same column again inverts the order. */
void jt_view_sort_by(JtView *view, int column);
/* Sorts by that column from now on, unless the user has chosen an order. */
void jt_view_prefer_sort(JtView *view, int column);
/* Sorts by the next column that can be sorted, to the left (-1) or right (1). */
void jt_view_shift_sort(JtView *view, int direction);

/* The index is clamped. */
void jt_view_select(JtView *view, int index);
void jt_view_select_key(JtView *view, const char *key);
void jt_view_follow_top(JtView *view);
const JtRow *jt_view_row(const JtView *view);

/* The `scroll` nearest to the present one at which the selection shows among `height` rows. */
int jt_view_scroll_to_fit(const JtView *view, int height);

/* How the tables that a recording declares map to today's schemas. */
#pragma once

#include "core/model/table.h"
#include "core/store/frame_bytes.h"
#include "core/store/row_steps.h"

typedef struct JtStoredColumns JtStoredColumns;

typedef struct JtPaneLayout {
    const JtSchema *schema;
    guint width; /* of the stored table; 0 if the recording declares none */
    struct {
        int column; /* -1 for one that jittop lacks */
        bool is_text;
    } stored[JT_MOST_STORED_COLUMNS];
    const struct JtPaneLayout *children; /* ends with a NULL schema; NULL in a child's own layout */
} JtPaneLayout;

JtStoredColumns *jt_stored_columns_new(void);
void jt_stored_columns_free(JtStoredColumns *columns);
/* Declares the next column of a pane, or of "PANE/CHILD". */
void jt_stored_columns_add(JtStoredColumns *columns, const char *table, const char *column, bool is_text);

/* To be freed with g_free. */
JtPaneLayout *jt_pane_layout_new(const JtStoredColumns *columns, const JtSchema *schema);
/* NULL if jittop has no child table of that id. */
const JtPaneLayout *jt_pane_layout_child(const JtPaneLayout *layout, JtFrameBytes id);
/* A table without rows. Takes over both texts. NULL if the head is impossible. */
JtTable *jt_pane_layout_start_table(const JtPaneLayout *layout, guint64 state, char *reason, char *partial);

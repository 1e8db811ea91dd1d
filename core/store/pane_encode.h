/* Writes one pane of one target, sample after sample, as the rows that change, go and come. */
#pragma once

#include "core/model/table.h"
#include "core/store/frame_bytes.h"

typedef struct JtPaneWriter JtPaneWriter;

JtPaneWriter *jt_pane_writer_new(const JtSchema *schema);
void jt_pane_writer_free(JtPaneWriter *writer);
/* Appends the pane's body, which stands alone the first time, and returns its form. */
JtPaneForm jt_pane_writer_put(JtPaneWriter *writer, const JtTable *table, GString *out);
/* The sum of jt_row_weight over its latest table. */
size_t jt_pane_writer_weight(const JtPaneWriter *writer);
/* The most that a reader holds to follow it: its rows as cells, and all that it remembers. */
size_t jt_pane_writer_load(const JtPaneWriter *writer);

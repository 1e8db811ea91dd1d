/* Writes the rows of one pane as steps, and remembers the texts and shapes that its reader has been given. */
#pragma once

#include "core/model/table.h"

typedef struct JtRowWriter JtRowWriter;

JtRowWriter *jt_row_writer_new(const JtSchema *schema);
void jt_row_writer_free(JtRowWriter *writer);
/* How wide the rows are, and which child tables they can have. */
void jt_row_writer_put_layout(const JtRowWriter *writer, GString *out);
/* `old` is the row with the same key that was written last, or NULL. */
void jt_row_writer_add(JtRowWriter *writer, const JtRow *row, const JtRow *old);
/* Appends the texts, shapes and values of the rows since the last call. */
void jt_row_writer_flush(JtRowWriter *writer, GString *out);
/* The most that its reader needs for the layout, texts, shapes, lists and recalled rows so far. */
size_t jt_row_writer_remembered(const JtRowWriter *writer);

/* The number that stands for a table's state and whether a read failed. */
guint jt_stored_state(const JtTable *table);

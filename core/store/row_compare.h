/* Says whether a recording would hold the same of two rows or tables. */
#pragma once

#include "core/model/table.h"

/* A row of a child table. */
typedef struct {
    const char *key; /* NULL if it is the row's place, as in a list of the latest few, whose rows move up */
    const JtRow *row;
} JtSibling;

/* NAN unless the text is a whole number as printf would write it. */
double jt_numeral_of(const char *text);
JtSibling jt_sibling_at(const JtTable *table, guint place);
bool jt_siblings_are_alike(JtSibling left, JtSibling right);
bool jt_rows_have_same_cell(const JtRow *left, const JtRow *right, int column);
/* With their child tables, but keys aside. */
bool jt_rows_are_alike(const JtRow *left, const JtRow *right);
bool jt_tables_have_same_head(const JtTable *left, const JtTable *right);

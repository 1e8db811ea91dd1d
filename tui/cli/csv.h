/* Prints a sample, which is a list of JtSnapshots, as CSV on standard output. */
#pragma once

#include "core/model/json.h"

/* The selection has one pane. Only the first sample has a heading, and says on standard error who lacks the pane. */
void jt_csv_print_pane(const GPtrArray *snapshots, const JtSelection *selection, int earlier_samples);
void jt_csv_print_alerts(const GPtrArray *snapshots);
/* A table that belongs to no target and no moment. */
void jt_csv_print_table(const JtTable *table);

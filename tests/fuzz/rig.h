/* What the fuzz targets share. */
#pragma once

#include "core/target/target.h"
#include "plugins/registry.h"

#define ALL_PANES (JT_PANE_BIT(jt_plugins_count(jt_plugins)) - 1)

/* The descriptor of a file in memory that holds the bytes. */
int file_of(const char *bytes, size_t length);
/* Whatever was read must also draw, print and record. */
void show_snapshots(const GPtrArray *snapshots);
void sample_and_show(JtTarget *target, double seconds);

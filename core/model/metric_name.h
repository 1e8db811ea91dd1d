/* What a pane's columns are called in Prometheus. A server writes these names, and a client of Prometheus reads them.
 */
#pragma once

#include "core/model/table.h"

/* Such as "jittop_memstat_peak_bytes". NULL for a column that has no metric, since it is no quantity and no flag. */
char *jt_column_metric_name(const JtSchema *schema, int column);
/* Whether a column's text is a label of its row's series, under the column's id. */
bool jt_column_is_label(const JtSchema *schema, int column);

/* How a target stands among many: its alerts and its verdict, as cells of its row of `targets`. */
#pragma once

#include "core/model/snapshot.h"

/* The words of the column `severity`, worst first. It ends with an empty entry. */
extern const JtWord jt_standing_words[];

/* Sets `verdict`, `severity`, `alerts` and `alert` in a snapshot that is not shared yet, once it has its alerts and its
 * diagnosis. With neither a diagnosis nor a firing alert it has not been judged, and all four are unknown.
 * `targets` is that pane's schema. */
void jt_snapshot_put_standing(JtSnapshot *snapshot, const JtSchema *targets);
/* The same for a snapshot that has all the alerts of a watch, where those that are over count too. */
void jt_snapshot_put_standing_of_watch(JtSnapshot *snapshot, const JtSchema *targets);

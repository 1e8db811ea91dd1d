/* Prints the JVMs that a Prometheus lists as text. There may be thousands, so each gets a row and no more. */
#pragma once

#include "core/model/snapshot.h"

#define JT_NAME_ONE_JVM "name one as URL#ID, with an id that `jittop list URL` prints"

/* One table of the JtSnapshots' rows of `targets`, in their order. */
void jt_print_fleet_table(const GPtrArray *listed, const JtSchema *targets);
/* For `snapshot`: a count of all, and then that table of the chosen ones. */
void jt_print_fleet_pane(const GPtrArray *listed, const GPtrArray *chosen, const JtSchema *targets);
/* For `check`: the alerts of the first JVMs, and a count of all. */
void jt_print_fleet_alerts(const GPtrArray *listed);

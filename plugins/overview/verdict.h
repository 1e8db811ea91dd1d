/* The verdict and its sentence. docs/verdict.md gives the order in which it is decided. */
#pragma once

#include "plugins/overview/findings.h"
#include "plugins/overview/sight.h"

/* The findings are sorted. *summary is the caller's. */
JtDiagnosis jt_decide_verdict(const JtSight *sight, const GArray *findings, const JtPlugin *const *plugins,
                              char **summary);

/* Findings about the JIT that raise no alert, but bear on the verdict. docs/verdict.md lists them. */
#pragma once

#include "plugins/overview/findings.h"
#include "plugins/overview/sight.h"

/* The findings hold the alerts already, and a subject that has one gets no note. */
void jt_add_jit_notes(GArray *findings, const JtSight *sight);

/* The alerts that follow from the deopts pane. */
#pragma once

#include "core/collect/plugin.h"

/* The first is deopt-storm, whose level the pane's verdicts use. */
extern const JtRule jt_deopt_rules[];

/* The ceiling keys, on any row that names a method and on the ceilings pane's own. */
#pragma once

#include "core/collect/plugin.h"

extern const JtControl jt_ceiling_control;

/* The alert that follows from the memstat pane. */
#pragma once

#include "core/collect/plugin.h"

extern const JtRule jt_memstat_rules[];

/* What the overview shows in its spare lines: the hottest threads, the areas of memory, and trends. */
#pragma once

#include "core/collect/plugin.h"

extern const JtOverviewGlance jt_overview_glances[];

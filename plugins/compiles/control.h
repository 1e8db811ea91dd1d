/* Which running compile the console's stop key means. */
#pragma once

#include "core/collect/plugin.h"

extern const JtStopping jt_compile_stopping;

/* The alerts that follow from the codecache pane. */
#pragma once

#include "core/collect/plugin.h"

bool jt_compiler_has_stopped(const JtTable *pane);

extern const JtRule jt_codecache_rules[];

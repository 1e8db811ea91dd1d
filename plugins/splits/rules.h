/* The rule split-storm. */
#pragma once

#include "core/collect/plugin.h"

extern const JtRule jt_split_rules[];

/* The ceiling actions: their arguments, checked and turned into edits. */
#pragma once

#include "core/collect/plugin.h"

extern const JtAction jt_ceiling_actions[];

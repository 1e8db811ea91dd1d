/* The action that stops a running compile. */
#pragma once

#include "core/collect/plugin.h"

/* Its arguments are all optional: `pattern`, `force`, and the `id` of one compile. */
#define JT_STOP_COMPILE "compile.stop"

extern const JtAction jt_compile_actions[];

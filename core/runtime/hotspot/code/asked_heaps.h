/* The code heaps, and whether the compiler has stopped, from `Compiler.codecache`. */
#pragma once

#include "core/runtime/answers.h"
#include "core/runtime/hotspot/commands/link.h"

/* Replaces what `heaps` held. */
bool jt_code_heaps_ask(JtLink *link, JtCodeHeaps *heaps, GError **error);

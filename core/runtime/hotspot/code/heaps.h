/* The code heaps, and whether the compiler has stopped, from `Compiler.codecache`. */
#pragma once

#include "core/runtime/answers.h"
#include "core/runtime/hotspot/commands/link.h"

/* Replaces what `heaps` held. They start zeroed, and the caller unreferences their `list`. */
bool jt_code_heaps_read(JtLink *link, JtCodeHeaps *heaps, GError **error);

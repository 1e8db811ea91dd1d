/* What a thread of HotSpot's is for, by its name. */
#pragma once

#include "core/runtime/answers.h"

/* It runs all that needs a safepoint. With the Serial collector that is every collection. */
#define JT_VM_THREAD_NAME "VM Thread"

/* `name` is as the kernel has it, cut to 15 characters. */
JtThreadKind jt_thread_kind_of(const char *name);

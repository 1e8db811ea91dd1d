/* Checks a layout against what every JVM must show. */
#pragma once

#include "core/runtime/hotspot/memory/vm.h"

/* Fails with JT_ERROR_MALFORMED, and says what does not agree; or with JT_ERROR_TIMEOUT after the deadline. */
bool jt_vm_check_agreement(const JtVm *vm, JtPeeker *peeker, GError **error);

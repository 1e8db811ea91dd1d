/* Finds what changed for one method, from the samples and from what the JVM was told. */
#pragma once

#include "plugins/diff/change.h"

/* `method` is a stable name, which the change borrows. */
JtMethodChange jt_method_change_judge(const JtPair *pair, const char *method);

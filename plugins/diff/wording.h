/* Changes as sentences. */
#pragma once

#include "plugins/diff/change.h"

/* Such as "62% of the samples in B, interpreted; in A it was inlined into a.B::c". */
char *jt_method_change_explain(const JtPair *pair, const JtMethodChange *change);

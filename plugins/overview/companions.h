/* Methods that are recompiled together. One that keeps losing its code takes with it each caller that has inlined it,
 * and their counts do not tell which of them is the cause. So the verdict must not single one out. */
#pragma once

#include "core/model/snapshot.h"

/* If the alert is of a storm of recompiles, this adds to its clause the methods that keep up with it. */
void jt_append_companions(GString *clause, const JtAlert *alert, const JtSnapshot *snapshot);

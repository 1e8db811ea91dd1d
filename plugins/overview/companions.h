/* Methods that are recompiled together. One that keeps losing its code takes with it each caller that has inlined it,
 * and their counts do not tell which of them is the cause. So the verdict must not single one out. */
#pragma once

#include "plugins/overview/findings.h"

/* If the finding is a storm of recompiles, this adds to its clause the methods that keep up with it. */
void jt_name_companions(JtFinding *finding, const JtSnapshot *snapshot);

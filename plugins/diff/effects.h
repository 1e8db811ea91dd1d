/* What the samples show of a method: where it runs in another way, or takes more of the time. */
#pragma once

#include "plugins/diff/change.h"
#include "plugins/diff/view.h"

/* Sets the kind, size and weight of a change, if the samples show one. Both sides must have some. */
void jt_weigh_samples(const JtSideView *view, JtMethodChange *change);

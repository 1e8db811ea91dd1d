/* What jittop did or failed to do in a target without being asked just then. Any thread may give a notice. */
#pragma once

#include "core/collect/settings.h"

/* The settings' `notify`: prints it on standard error. */
void jt_notices_take(JtNotice kind, const char *text);
/* While the console has the terminal, notices wait. */
void jt_notices_hold(void);
void jt_notices_release(void);
/* Whether something has been left switched on in a target, which makes the run a failure. */
bool jt_notices_left_on(void);

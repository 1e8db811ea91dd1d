/* Signals as events, so that a command can clean up in its targets before it ends. */
#pragma once

/* A descriptor that is readable from the first signal that ends a program. After one, output that nobody has taken for
 * a second is given up, so that no write can hold up the end. Every thread must have those signals blocked, so this
 * comes before any worker starts. */
int jt_signals_catch(void);
/* A signalfd for other signals. The list ends with 0. This comes before jt_signals_catch, which starts a thread. */
int jt_signals_catch_others(const int *numbers);

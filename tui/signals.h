/* Signals as events, so that a command can clean up in its targets before it ends. */
#pragma once

#include <stdbool.h>

/* A signalfd for those that end a program, and for `more`, which ends with 0 and may be NULL. Every thread must have
 * them blocked, so this comes before any worker starts. */
int jt_signals_catch(const int *more);

/* Waits for news on an eventfd, which may be -1, or for the time to pass. False once a signal has come. */
bool jt_await_news(int wake, int signals, double seconds);

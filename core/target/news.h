/* Waiting for workers, which write to an eventfd when they have something new. */
#pragma once

#include <stdbool.h>

/* Waits for news on the eventfd `wake`, and empties that, or for the time to pass. Returns false, and at once, when
 * `interrupt` is readable. Either descriptor may be -1. */
bool jt_await_news(int wake, int interrupt, double seconds);

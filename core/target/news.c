#include "core/target/news.h"

#include <glib.h>
#include <math.h>
#include <poll.h>
#include <sys/eventfd.h>

/* In milliseconds, it still fits an int. */
#define LONGEST_WAIT_SECONDS 1e6

bool jt_await_news(int wake, int interrupt, double seconds)
{
    enum { INTERRUPT, WAKE };
    struct pollfd sources[] = {
        [INTERRUPT] = {.fd = interrupt, .events = POLLIN},
        [WAKE] = {.fd = wake, .events = POLLIN},
    };
    int milliseconds = (int)ceil(CLAMP(seconds, 0, LONGEST_WAIT_SECONDS) * 1000);
    poll(sources, G_N_ELEMENTS(sources), milliseconds);
    if (sources[WAKE].revents)
        eventfd_read(wake, &(eventfd_t){0});
    return !sources[INTERRUPT].revents;
}

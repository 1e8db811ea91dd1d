#include "tui/signals.h"

#include <glib.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>

int jt_signals_catch(const int *more)
{
    static const int ending[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t caught;
    sigemptyset(&caught);
    for (size_t i = 0; i < G_N_ELEMENTS(ending); i++) {
        struct sigaction inherited;
        /* nohup has asked for that one to be ignored, and a blocked signal would arrive all the same. */
        if (ending[i] != SIGHUP || sigaction(SIGHUP, NULL, &inherited) < 0 || inherited.sa_handler != SIG_IGN)
            sigaddset(&caught, ending[i]);
    }
    for (; more && *more; more++)
        sigaddset(&caught, *more);
    pthread_sigmask(SIG_BLOCK, &caught, NULL);
    signal(SIGPIPE, SIG_IGN);
    return signalfd(-1, &caught, SFD_NONBLOCK | SFD_CLOEXEC);
}

bool jt_await_news(int wake, int signals, double seconds)
{
    struct pollfd sources[] = {{signals, POLLIN, 0}, {wake, POLLIN, 0}};
    poll(sources, G_N_ELEMENTS(sources), (int)ceil(CLAMP(seconds, 0, 1e6) * 1000));
    if (sources[1].revents)
        eventfd_read(wake, &(eventfd_t){0});
    return !sources[0].revents;
}

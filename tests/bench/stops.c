/* Stops a JVM's C2 compiles at random moments, until it ends or enough have heeded. Prints how many did, and how many
 * finished first. Usage: bench_stops PID MEAN_MILLISECONDS MOST */
#include "core/runtime/changes.h"

#include <stdio.h>

#define FOLLOW_EVERY_US 1000

static JtStopProgress stop_one(JtSentry *sentry, const GArray *running)
{
    for (guint i = 0; i < running->len; i++) {
        double id = g_array_index(running, JtCompile, i).id;
        if (!sentry->ops->stop(sentry, &g_array_index(running, JtCompile, i), JT_FORCED, NULL))
            continue;
        JtStopProgress progress = JT_STOP_PENDING;
        while (progress == JT_STOP_PENDING && sentry->ops->look(sentry)) {
            g_usleep(FOLLOW_EVERY_US);
            progress = sentry->ops->follow(sentry, id, NULL);
        }
        return progress;
    }
    return JT_STOP_PENDING;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    double mean_us = 1000 * strtod(argv[2], NULL);
    long most = strtol(argv[3], NULL, 10);
    JtPolicy policy = {.runtimes = jt_runtimes, .interval = 1, .timeout = 5, .no_attach = true};
    JtLook look = {.now = jt_moment_now(), .open = true};
    g_autoptr(GError) error = NULL;
    g_autoptr(JtSubject) subject = jt_subject_open_process((pid_t)strtol(argv[1], NULL, 10), JT_NAMED, &policy, &error);
    bool is_open = subject && jt_subject_begin(subject, look, (JtJitSink){0}, &error);
    g_autoptr(JtSentry) sentry = is_open ? jt_post_sentry(subject, &error) : NULL;
    if (!sentry) {
        fprintf(stderr, "%s\n", error->message);
        return 1;
    }

    long counts[JT_STOP_OVERTAKEN + 1] = {0};
    for (const GArray *running = NULL; counts[JT_STOP_HEEDED] < most && (running = sentry->ops->look(sentry));) {
        counts[stop_one(sentry, running)]++;
        g_usleep((gulong)(-mean_us * log(1 - g_random_double())));
    }
    printf("%ld %ld\n", counts[JT_STOP_HEEDED], counts[JT_STOP_OVERTAKEN]);
    return 0;
}

/* The cost of publishing one ring event, beside a bare counter increment. */
#include <jittop-probe.h>

#include <stdio.h>
#include <time.h>

#define EVENTS 100000000
#define ROUNDS 7

static volatile uint64_t counter;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* The best of several rounds, in nanoseconds an event. */
#define MEASURE(best, event)                                                                                           \
    for (int round = 0; round < ROUNDS; round++) {                                                                     \
        double start = now();                                                                                          \
        for (int i = 0; i < EVENTS; i++)                                                                               \
            event;                                                                                                     \
        double each = (now() - start) / EVENTS;                                                                        \
        best = round && best < each ? best : each;                                                                     \
    }

int main(void)
{
    jittop_probe *probe = jittop_probe_open("benchmark", NULL);
    jittop_ring *history = jittop_ring_new(probe, "history", JITTOP_OVERWRITE, 1024, 8, NULL);
    jittop_ring *queue = jittop_ring_new(probe, "queue", JITTOP_QUEUE, 1024, 8, NULL);
    double bare = 0;
    double write = 0;
    double push = 0;
    double shared = 0;
    MEASURE(bare, counter++)
    MEASURE(write, jittop_ring_write(history, 1))
    MEASURE(push, jittop_ring_push(queue, 1))
    MEASURE(shared, jittop_ring_write_shared(queue, 1))
    double allowed = 2 * bare > 3 ? 2 * bare : 3;
    printf("bare increment            %5.2f ns\n", bare);
    printf("jittop_ring_write         %5.2f ns  %4.1fx  %s\n", write, write / bare,
           write <= allowed ? "met" : "MISSED");
    printf("jittop_ring_push          %5.2f ns  %4.1fx  %s\n", push, push / bare, push <= allowed ? "met" : "MISSED");
    printf("jittop_ring_write_shared  %5.2f ns  %4.1fx  %s\n", shared, shared / bare,
           shared <= allowed ? "met" : "MISSED");
    jittop_probe_close(probe);
    return 0;
}

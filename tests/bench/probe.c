/* The cost of publishing one ring event, beside a bare increment of a counter.
 *
 * Each is a function that one loop calls through a pointer. Inlined into loops of their own, equal instructions differ
 * sevenfold: a processor can pass a store to the next load at no cost, but not for every way of addressing it. */
#include <jittop-probe.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define EVENTS 20000000
#define ROUNDS 11
#define ALLOWED_NANOSECONDS 3

enum { EMPTY, INCREMENT, ATOMIC, WRITE, PUSH, SHARED, CASES };

typedef struct {
    const char *name;
    void (*event)(void *subject);
    void *subject;
    const uint64_t *count; /* which the events raise, or NULL */
    double nanoseconds[ROUNDS];
} Case;

static void do_nothing(void *subject)
{
    (void)subject;
}

static void increment(void *subject)
{
    uint64_t *counter = subject;
    __atomic_store_n(counter, __atomic_load_n(counter, __ATOMIC_RELAXED) + 1, __ATOMIC_RELAXED);
}

static void add_atomically(void *subject)
{
    __atomic_fetch_add((uint64_t *)subject, 1, __ATOMIC_RELAXED);
}

static void write_ring(void *ring)
{
    jittop_ring_write(ring, 1);
}

static void push_ring(void *ring)
{
    jittop_ring_push(ring, 1);
}

static void write_shared_ring(void *ring)
{
    jittop_ring_write_shared(ring, 1);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double time_events(const Case *timed)
{
    void (*volatile unknown)(void *) = timed->event; /* so that the compiler cannot inline it */
    void (*event)(void *) = unknown;
    void *subject = timed->subject;
    double start = now();
    for (int i = 0; i < EVENTS; i++)
        event(subject);
    return (now() - start) / EVENTS;
}

static int compare_numbers(const void *left, const void *right)
{
    double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

static double median_of(Case *timed)
{
    qsort(timed->nanoseconds, ROUNDS, sizeof *timed->nanoseconds, compare_numbers);
    return timed->nanoseconds[ROUNDS / 2];
}

static Case ring_case(const char *name, void (*event)(void *), jittop_ring *ring)
{
    const uint64_t *written = (const uint64_t *)(void *)ring + JITTOP_WORD_WRITTEN_;
    return (Case){.name = name, .event = event, .subject = ring, .count = written};
}

static bool report(Case *cases)
{
    for (int i = 0; i < CASES; i++) {
        if (cases[i].count && *cases[i].count != (uint64_t)EVENTS * ROUNDS) {
            fprintf(stderr, "%s has not counted every event\n", cases[i].name);
            return false;
        }
    }
    for (int i = EMPTY; i < WRITE; i++)
        printf("        %s: %.2f ns\n", cases[i].name, median_of(&cases[i]));
    double bare = median_of(&cases[INCREMENT]);
    for (int i = WRITE; i < CASES; i++) {
        double own = median_of(&cases[i]);
        bool is_met = own <= ALLOWED_NANOSECONDS || own <= 2 * bare;
        printf("%-6s  %s: %.2f ns, %.1f times the bare increment\n", is_met ? "met" : "MISSED", cases[i].name, own,
               own / bare);
    }
    return true;
}

/* Nothing drains the queues, so each event also raises the high-water mark, which is their worst case. */
static bool measure(jittop_probe *probe)
{
    jittop_ring *history = jittop_ring_new(probe, "history", JITTOP_OVERWRITE, 1024, 8, NULL);
    jittop_ring *queue = jittop_ring_new(probe, "queue", JITTOP_QUEUE, 1024, 8, NULL);
    jittop_ring *shared = jittop_ring_new(probe, "shared", JITTOP_QUEUE, 1024, 8, NULL);
    if (!history || !queue || !shared) {
        fputs("the probe has no rings, so its calls would do nothing\n", stderr);
        return false;
    }
    uint64_t counter = 0;
    uint64_t atomic_counter = 0;
    Case cases[CASES] = {
        [EMPTY] = {.name = "an empty call, which each figure includes", .event = do_nothing},
        [INCREMENT] = {.name = "a bare increment", .event = increment, .subject = &counter, .count = &counter},
        [ATOMIC] = {.name = "a bare atomic addition",
                    .event = add_atomically,
                    .subject = &atomic_counter,
                    .count = &atomic_counter},
        [WRITE] = ring_case("jittop_ring_write", write_ring, history),
        [PUSH] = ring_case("jittop_ring_push", push_ring, queue),
        [SHARED] = ring_case("jittop_ring_write_shared", write_shared_ring, shared),
    };
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < CASES; i++)
            cases[i].nanoseconds[round] = time_events(&cases[i]);
    return report(cases);
}

int main(void)
{
    jittop_probe *probe = jittop_probe_open("benchmark", NULL);
    bool measured = measure(probe);
    jittop_probe_close(probe);
    return measured ? EXIT_SUCCESS : EXIT_FAILURE;
}

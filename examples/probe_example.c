/* An example of libjittop-probe. It is not a JIT and not a race detector, but it does what they do:
 *
 * - Workers record calls and returns in rings of epoch-stamped parts, and rebuild earlier stacks from them.
 * - An analyser takes the rebuilt stacks off a queue. Each batch is a job whose memory is accounted.
 * - A saver is woken by notifications, held back by a minimum period, and writes the profile when it has grown.
 *
 * jittop-probe-example [EVENTS_A_SECOND [WORKERS]] runs until it is ended. */
#include <jittop-probe.h>

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define PARTS 16
#define MAX_DEPTH 32
#define FUNCTIONS 4096
#define RETURN UINT64_MAX /* any other event is a call of that function */
#define TICK_NS 10000000
#define BOOKMARKS 200 /* one a tick, so a lookup reaches back up to two seconds */
#define QUEUE_SIZE 1024
#define SECOND_NS 1000000000U

typedef struct {
    int depth;
    uint16_t frames[MAX_DEPTH];
} Stack;

typedef struct {
    uint32_t epoch;
    Stack start; /* the stack before its first event */
} Part;

typedef struct {
    uint32_t part, epoch;
    uint64_t event;
    Stack truth; /* to check the rebuilt one against */
} Bookmark;

typedef struct {
    jittop_ring *ring;
    uint64_t *events;
    uint64_t part_size, used;
    uint32_t part;
    Part parts[PARTS];
    Stack stack;
    Bookmark bookmarks[BOOKMARKS];
    uint64_t marked;
    unsigned seed;
} History;

static jittop_probe *probe;
static jittop_knob *history_size, *job_memory, *period, *fewest_notifications, *most_notifications;
static double event_rate = 200000;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* guards the rest */
static pthread_cond_t saver_signal = PTHREAD_COND_INITIALIZER;
static jittop_ring *queue_ring;
static Stack queue[QUEUE_SIZE];
static int queued;
static jittop_saver *saver;
static uint64_t pending, signalled_at;
static bool signalled;
static uint64_t samples[FUNCTIONS];

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND_NS + (uint64_t)now.tv_nsec;
}

static void sleep_ns(long nanoseconds)
{
    nanosleep(&(struct timespec){0, nanoseconds}, NULL);
}

static void *allocate(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory)
        abort();
    return memory;
}

static void apply(Stack *stack, uint64_t event)
{
    if (event == RETURN)
        stack->frames[--stack->depth] = 0;
    else
        stack->frames[stack->depth++] = (uint16_t)event;
}

static void enter_part(History *history, uint32_t part)
{
    history->part = part;
    history->used = 0;
    history->parts[part].start = history->stack;
    jittop_ring_enter_part(history->ring, part, ++history->parts[part].epoch);
}

static void resize(History *history, uint64_t capacity)
{
    free(history->events);
    history->part_size = capacity / PARTS;
    history->events = allocate(history->part_size * PARTS * sizeof *history->events);
    history->marked = 0;
    jittop_ring_resize(history->ring, history->part_size * PARTS, PARTS);
    enter_part(history, 0);
}

static void record_event(History *history)
{
    unsigned random = (unsigned)rand_r(&history->seed);
    bool calls = history->stack.depth == 0 || (history->stack.depth < MAX_DEPTH && random % 2);
    uint64_t event = calls ? random / 2 % FUNCTIONS : RETURN;
    if (history->used == history->part_size)
        enter_part(history, (history->part + 1) % PARTS);
    history->events[history->part * history->part_size + history->used++] = event;
    apply(&history->stack, event);
    jittop_ring_write(history->ring, 1);
}

/* Enough notifications wake the saver once its period is over. Very many wake it at once: a hot spike. */
static void notify_saver(void)
{
    uint64_t now = now_ns();
    bool due = ++pending > jittop_knob_value(fewest_notifications) &&
               now - signalled_at >= jittop_knob_value(period) * 1000000;
    bool spike = !due && pending > jittop_knob_value(most_notifications);
    jittop_saver_notify(saver, spike);
    if (due || spike) {
        pending = 0;
        signalled_at = now;
        signalled = true;
        pthread_cond_signal(&saver_signal);
    }
}

static void look_back(History *history)
{
    history->bookmarks[history->marked++ % BOOKMARKS] =
        (Bookmark){history->part, history->parts[history->part].epoch, history->used, history->stack};
    const Bookmark *mark = &history->bookmarks[(unsigned)rand_r(&history->seed) %
                                               (history->marked < BOOKMARKS ? history->marked : BOOKMARKS)];
    bool found = history->parts[mark->part].epoch == mark->epoch;
    jittop_ring_lookup(history->ring, found);
    if (!found)
        return;
    Stack stack = history->parts[mark->part].start;
    for (uint64_t i = 0; i < mark->event; i++)
        apply(&stack, history->events[mark->part * history->part_size + i]);
    if (memcmp(&stack, &mark->truth, sizeof stack) != 0)
        abort();
    pthread_mutex_lock(&mutex);
    if (queued < QUEUE_SIZE) {
        queue[queued++] = stack;
        jittop_ring_push(queue_ring, 1);
    } else {
        jittop_ring_drop(queue_ring, 1);
    }
    notify_saver();
    pthread_mutex_unlock(&mutex);
}

static void *work(void *number)
{
    char name[32];
    snprintf(name, sizeof name, "history of worker %u", (unsigned)(uintptr_t)number);
    History *history = allocate(sizeof *history);
    history->seed = (unsigned)(uintptr_t)number;
    history->ring = jittop_ring_new(probe, name, JITTOP_OVERWRITE, 0, sizeof *history->events, history_size);
    for (uint64_t start = now_ns(), recorded = 0;; sleep_ns(TICK_NS)) {
        uint64_t capacity = jittop_knob_value(history_size);
        if (!history->events || capacity != history->part_size * PARTS)
            resize(history, capacity);
        for (double due = (double)(now_ns() - start) / SECOND_NS * event_rate; (double)recorded < due; recorded++)
            record_event(history);
        look_back(history);
    }
    return NULL;
}

/* Builds a table of callees for each frame, which is wasteful on purpose. Gives up at the ceiling. */
static void analyse(const char *name, const Stack *stacks, int count)
{
    jittop_job *job = jittop_job_begin(probe, name, job_memory);
    uint16_t **tables = allocate(FUNCTIONS * sizeof *tables);
    bool over = jittop_job_account(job, "index", FUNCTIONS * sizeof *tables);
    for (const Stack *stack = stacks; stack < stacks + count && !over; stack++) {
        for (int i = 1; i < stack->depth && !over; i++) {
            uint16_t **table = &tables[stack->frames[i - 1]];
            if (!*table) {
                *table = allocate(FUNCTIONS * sizeof **table);
                over = jittop_job_account(job, "callees", FUNCTIONS * sizeof **table);
            }
            (*table)[stack->frames[i]]++;
        }
    }
    for (int i = 0; i < FUNCTIONS; i++)
        free(tables[i]);
    free(tables);
    jittop_job_end(probe, job, !over);
}

static void *run_analyser(void *unused)
{
    static Stack batch[QUEUE_SIZE];
    for (;; sleep_ns(700000000)) {
        pthread_mutex_lock(&mutex);
        int count = queued;
        memcpy(batch, queue, (size_t)count * sizeof *batch);
        jittop_ring_pop(queue_ring, (uint64_t)count);
        queued = 0;
        for (int i = 0; i < count; i++)
            samples[batch[i].frames[0]]++;
        pthread_mutex_unlock(&mutex);
        analyse("call graph of a batch", batch, count);
        analyse("call graph of one stack", batch, count > 0);
    }
    return unused;
}

static void *run_saver(void *unused)
{
    static uint64_t saved[FUNCTIONS];
    FILE *file = tmpfile();
    for (uint64_t rested_at = now_ns();; rested_at = now_ns()) {
        pthread_mutex_lock(&mutex);
        while (!signalled)
            pthread_cond_wait(&saver_signal, &mutex);
        signalled = false;
        uint64_t woke_at = now_ns();
        bool grown = memcmp(saved, samples, sizeof saved) != 0;
        memcpy(saved, samples, sizeof saved);
        pthread_mutex_unlock(&mutex);
        jittop_saver_wake(saver, woke_at - rested_at);
        bool wrote = grown && file && fseek(file, 0, SEEK_SET) == 0 && fwrite(saved, sizeof saved, 1, file) == 1 &&
                     fflush(file) == 0;
        jittop_saver_pass(saver,
                          wrote   ? JITTOP_WROTE
                          : grown ? JITTOP_FAILED
                                  : JITTOP_SKIPPED,
                          wrote ? sizeof saved : 0, now_ns() - woke_at);
    }
    return unused;
}

static void start(void *(*function)(void *), uintptr_t argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, function, (void *)argument) != 0)
        abort();
}

int main(int argc, char **argv)
{
    event_rate = argc > 1 ? strtod(argv[1], NULL) : event_rate;
    long workers = argc > 2 ? strtol(argv[2], NULL, 10) : 4;
    if (argc > 3 || !(event_rate > 0) || workers < 1 || workers > 1000) {
        fputs("usage: jittop-probe-example [EVENTS_A_SECOND [WORKERS]]\n", stderr);
        return 2;
    }
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &endings, NULL);

    probe = jittop_probe_open("jittop-probe-example", NULL);
    if (jittop_probe_error(probe))
        fprintf(stderr, "running unseen: %s\n", strerror(jittop_probe_error(probe)));
    history_size =
        jittop_knob_new(probe, "history-size", "Events in each worker's ring", JITTOP_COUNT, 1 << 18, 1 << 10, 1 << 24);
    job_memory = jittop_knob_new(probe, "job-memory", "Ceiling for one job; 0 is none", JITTOP_BYTES, 0, 0, 1 << 30);
    period = jittop_knob_new(probe, "save-period", "Least time between wake-ups", JITTOP_MILLISECONDS, 200, 10, 600000);
    fewest_notifications =
        jittop_knob_new(probe, "min-notifications", "Needed to wake the saver", JITTOP_COUNT, 10, 1, 100000);
    most_notifications = jittop_knob_new(probe, "max-notifications", "Wake it before its period is over", JITTOP_COUNT,
                                         5000, 1, 1000000);
    queue_ring = jittop_ring_new(probe, "stacks to analyse", JITTOP_QUEUE, QUEUE_SIZE, sizeof *queue, NULL);
    saver = jittop_saver_new(probe, "profile saver", period);
    for (long i = 1; i <= workers; i++)
        start(work, (uintptr_t)i);
    start(run_analyser, 0);
    start(run_saver, 0);
    puts("READY");
    fflush(stdout);

    while (sigtimedwait(&endings, NULL, &(struct timespec){0, 50000000}) < 0) {
        uint64_t size = 0;
        if (jittop_knob_requested(history_size, &size))
            jittop_knob_acknowledge(history_size, (size + PARTS - 1) / PARTS * PARTS); /* whole parts */
        jittop_knob_take(job_memory);
        jittop_knob_take(period);
        jittop_knob_take(fewest_notifications);
        jittop_knob_take(most_notifications);
    }
    return 0;
}

/* The io_uring queues of any process on this host. */
#include "core/runtime/runtime.h"
#include "core/runtime/uring/fdinfo.h"

/* Listing a server's descriptors is slow, and rings seldom come and go. */
#define LISTING_SECONDS 10

typedef struct {
    const JtContext *context;
    GArray *descriptors; /* NULL until they are first listed */
    double listed_at;
} Urings;

static void *open_urings(JtContext *context)
{
    if (!context->source->process)
        return NULL;
    Urings *urings = g_new0(Urings, 1);
    urings->context = context;
    return urings;
}

static void close_urings(void *state)
{
    Urings *urings = state;
    g_clear_pointer(&urings->descriptors, g_array_unref);
    g_free(urings);
}

/* Very many programs have a ring, so a scan does not list them. */
static bool identify(void *state)
{
    const JtContext *context = ((const Urings *)state)->context;
    if (context->scrutiny != JT_NAMED)
        return false;
    g_autoptr(GArray) descriptors = jt_uring_descriptors(context->source->process);
    if (descriptors->len == 0)
        return false;
    context->source->identity.runtime = g_strdup("process");
    return true;
}

static void list_descriptors(Urings *urings)
{
    double now = urings->context->look.now.seconds;
    if (urings->descriptors && now - urings->listed_at <= LISTING_SECONDS)
        return;
    g_clear_pointer(&urings->descriptors, g_array_unref);
    urings->descriptors = jt_uring_descriptors(urings->context->source->process);
    urings->listed_at = now;
}

/* A queue that could not be read, which is NULL, keeps its row and its history. */
static void add_queue(JtRings *rings, int descriptor, const char *side, const JtUringQueue *queue)
{
    g_autofree char *name = g_strdup_printf("io_uring %d %s", descriptor, side);
    JtRing *ring = jt_rings_add(rings, "io_uring", name, name, JT_QUEUE);
    if (!queue)
        return;
    ring->capacity = queue->capacity;
    ring->used = MIN((guint32)(queue->tail - queue->head), queue->capacity);
    ring->written = queue->tail;
    ring->wraps_at = 0x1p32;
}

static void add_uring(JtRings *rings, const JtProcess *process, int descriptor)
{
    JtUring uring;
    const char *caveat = NULL;
    JtUringState state = jt_uring_read(process, descriptor, &uring);
    if (state == JT_URING_READ) {
        add_queue(rings, descriptor, "submissions", &uring.submissions);
        add_queue(rings, descriptor, "completions", &uring.completions);
    } else if (state == JT_URING_BUSY) {
        add_queue(rings, descriptor, "submissions", NULL);
        add_queue(rings, descriptor, "completions", NULL);
        caveat = "an io_uring was too busy for the kernel to show its figures just now";
    } else if (state == JT_URING_OLD_KERNEL) {
        caveat = "the kernel shows no figures for an io_uring; they need Linux 5.16 or later";
    }
    if (!rings->basis.caveat)
        rings->basis.caveat = caveat;
}

static void add_rings(void *state, JtRingScope scope, JtRings *rings, G_GNUC_UNUSED GError **error)
{
    Urings *urings = state;
    const JtSource *source = urings->context->source;
    /* A JVM is often a server with thousands of descriptors, and seldom has a ring. */
    if (scope == JT_ALL_RINGS || !jt_identity_is_jvm(&source->identity))
        list_descriptors(urings);
    for (guint i = 0; urings->descriptors && i < urings->descriptors->len; i++)
        add_uring(rings, source->process, g_array_index(urings->descriptors, int, i));
}

const JtRuntime jt_uring_runtime = {
    .name = "uring",
    .open = open_urings,
    .close = close_urings,
    .identify = identify,
    .answers = {.rings = add_rings},
};

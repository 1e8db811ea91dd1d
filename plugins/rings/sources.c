/* Rings of a running process: its probe's, HotSpot's own, and io_uring's. */
#include "core/model/text.h"
#include "core/probe/jittop-probe.h"
#include "core/runtime/uring/fdinfo.h"
#include "plugins/rings/pane.h"

#define DEFAULT_EVENT_ENTRIES 20

enum { PART_NUMBER, PART_EPOCH, PART_STATE };

static const JtWord part_words[] = {{"filling", JT_STYLE_ACCENT}, {0}};

static const JtColumn part_columns[] = {
    [PART_NUMBER] = {"part", "PART", JT_ID, .keep = 9, .help = "Its place in the ring"},
    [PART_EPOCH] = {"epoch", "EPOCH", JT_ID, .keep = 9, .help = "Raised each time that it is reused"},
    [PART_STATE] = {"state", "STATE", JT_TEXT, .keep = 9, .words = part_words, .help = "filling or full"},
};

const JtSchema jt_part_schema = {
    "parts",        "Its parts, or the 64 entered last", JT_COLUMNS(part_columns), PART_STATE, .sort = PART_NUMBER,
    .reverse = true};

static JtTable *parts_of(const JtProbeRecord *ring)
{
    JtTable *parts = jt_table_new(&jt_part_schema);
    for (int i = 0; i < JT_EXTRA_WORDS; i++) {
        uint64_t word = ring->words[JT_EXTRA + i];
        if (word >> 32 == 0)
            continue;
        JtRow *row = jt_table_add(parts, jt_format(JT_ID, i).text);
        jt_row_set(row, PART_NUMBER, (double)((word >> 32) - 1));
        jt_row_set(row, PART_EPOCH, (double)(word & G_MAXUINT32));
        jt_row_set_text(row, PART_STATE, (word >> 32) - 1 == ring->words[JT_RING_PART] ? "filling" : "full");
    }
    return parts;
}

static void describe_ring(JtRow *row, const JtProbeRecord *ring, bool queue)
{
    double capacity = jt_record_figure(ring, JT_RING_CAPACITY);
    double since_resize = (double)(ring->words[JT_RING_WRITTEN] - ring->words[JT_RING_WRITTEN_AT_RESIZE]);
    /* The two ends are read a moment apart. */
    double waiting = (double)(gint64)(ring->words[JT_RING_WRITTEN] - ring->words[JT_RING_READ]);
    jt_row_set(row, CAPACITY, capacity);
    jt_row_set(row, USED, CLAMP(queue ? waiting : since_resize, 0, capacity));
    jt_row_set(row, LAPS, jt_record_figure(ring, JT_RING_LAPS_AT_RESIZE) + floor(since_resize / capacity));
    jt_row_set(row, HIGH_WATER, queue ? MIN(jt_record_figure(ring, JT_RING_HIGH_WATER), capacity) : NAN);
    jt_row_set(row, LOOKUPS, queue ? NAN : jt_record_figure(ring, JT_RING_LOOKUPS));
    jt_row_set(row, LOST, jt_record_figure(ring, JT_RING_MISSES) + jt_record_figure(ring, JT_RING_DROPPED));
    if (ring->words[JT_RING_ENTRY_BYTES])
        jt_row_set(row, MEMORY, capacity * jt_record_figure(ring, JT_RING_ENTRY_BYTES));
    if (ring->words[JT_RING_PARTS]) {
        jt_row_set(row, PARTS, jt_record_figure(ring, JT_RING_PARTS));
        jt_row_add_child(row, parts_of(ring));
    }
}

void jt_rings_add_probe(JtRingTable *rings, const JtSegment *segment)
{
    for (const JtProbeRecord *ring = NULL; (ring = jt_segment_next(segment, JT_TYPE_RING, ring));) {
        bool queue = ring->words[JT_RING_KIND] == JITTOP_QUEUE;
        JtRow *row = jt_rings_add(rings, "probe", jt_format(JT_ID, jt_record_figure(ring, JT_SERIAL)).text,
                                  jt_record_name(ring), queue);
        if (!row)
            continue;
        describe_ring(row, ring, queue);
        jt_row_set_text(row, KNOB, jt_record_name(jt_segment_knob_of(segment, ring)));
        jt_rings_count_writes(rings, row, jt_record_figure(ring, JT_RING_WRITTEN), 0);
    }
    if (segment->header.words[JT_HEADER_UNSEEN])
        rings->table->partial = g_strdup_printf("%.0f records did not fit in the probe's segment, which holds %d",
                                                jt_record_figure(&segment->header, JT_HEADER_UNSEEN), JT_MAX_RECORDS);
}

/* The JVM keeps no totals, so the rate comes from the age of the oldest entry, and laps are unknown. */
bool jt_rings_add_hotspot(JtRingTable *rings, JtSample *sample, GError **error)
{
    g_autofree char *flags = jt_sample_query(sample, "VM.flags", INFINITY, error);
    g_autoptr(JtEvents) events = flags ? jt_sample_events(sample, error) : NULL;
    g_autofree char *uptime = events ? jt_sample_query(sample, "VM.uptime", 0, error) : NULL;
    if (!uptime)
        return false;
    double entries = jt_leading_number(jt_after(flags, "-XX:LogEventsBufferEntries="));
    g_strdelimit(uptime, ",", '.'); /* the JVM writes it in its own locale */
    for (guint i = 0; i < events->rings->len; i++) {
        const JtEventRing *ring = &g_array_index(events->rings, JtEventRing, i);
        JtRow *row = jt_rings_add(rings, "hotspot", ring->name, ring->name, false);
        if (!row)
            continue;
        double capacity = fmax(isnan(entries) ? DEFAULT_EVENT_ENTRIES : entries, ring->count);
        bool full = ring->count == capacity && ring->events->len;
        double span = jt_leading_number(uptime) - (full ? g_array_index(ring->events, JtEvent, 0).time : 0);
        jt_row_set(row, CAPACITY, capacity);
        jt_row_set(row, USED, ring->count);
        jt_row_set(row, RATE, ring->count / fmax(span, 0.001));
        jt_row_set(row, LAPS, full ? NAN : 0);
    }
    return true;
}

/* A queue that could not be read, which is NULL, keeps its row and its history. */
static void add_queue(JtRingTable *rings, int descriptor, const char *side, const JtUringQueue *queue)
{
    g_autofree char *name = g_strdup_printf("io_uring %d %s", descriptor, side);
    JtRow *row = jt_rings_add(rings, "io_uring", name, name, true);
    if (!row || !queue)
        return;
    jt_row_set(row, CAPACITY, queue->capacity);
    jt_row_set(row, USED, MIN((guint32)(queue->tail - queue->head), queue->capacity));
    jt_rings_count_writes(rings, row, queue->tail, 0x1p32);
}

void jt_rings_add_uring(JtRingTable *rings, const JtProcess *process, const GArray *descriptors)
{
    for (guint i = 0; i < descriptors->len; i++) {
        int descriptor = g_array_index(descriptors, int, i);
        JtUring ring;
        JtUringState state = jt_uring_read(process, descriptor, &ring);
        if (state == JT_URING_READ || state == JT_URING_BUSY) {
            add_queue(rings, descriptor, "submissions", state == JT_URING_READ ? &ring.submissions : NULL);
            add_queue(rings, descriptor, "completions", state == JT_URING_READ ? &ring.completions : NULL);
        }
        if (state == JT_URING_BUSY && !rings->table->partial)
            rings->table->partial = g_strdup("an io_uring was too busy for the kernel to show its figures just now");
        if (state == JT_URING_OLD_KERNEL && !rings->table->partial)
            rings->table->partial =
                g_strdup("the kernel shows no figures for an io_uring; they need Linux 5.16 or later");
    }
}

/* A stretch is read twice: first for its metadata and constants, which follow
 * the events that use them, and then for the events. Only one chunk's constants are held. */
#include "core/runtime/hotspot/jfr/file.h"

#include "core/model/text.h"
#include "core/runtime/hotspot/jfr/events.h"
#include "core/runtime/hotspot/origins/origins.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define WINDOW (256 << 10)
#define LARGEST_RECORD (256 << 20)
#define RECORDS_A_LOOK 4096
/* Bindings of type ids below this are remembered. HotSpot's own events are far below it. */
#define BOUND_TYPES 1024

enum {
    MAJOR_AT = 4,
    SIZE_AT = 8,
    START_AT = 32,
    TICKS_AT = 48,
    FREQUENCY_AT = 56,
    GENERATION_AT = 64,
    FLAGS_AT = 67,
    HEADER_SIZE
};
enum { METADATA, CHECKPOINT };
#define FINISHED 0 /* as a generation */

typedef struct {
    JtJitReader reader;
    int fd;
    GByteArray *window;
    guint64 window_at;
    JtJfrEvents *events;
    bool stopped; /* by damage that more bytes cannot mend */

    bool bad_names;
    guint64 damaged_at;

    guint64 chunk;              /* where the chunk begins */
    guint64 next, scanned, end; /* in it: the next event, how far the constants are known, and its length so far */
    bool finished;
    double start, start_ticks, frequency;
    JtJfrTypes *types;
    JtJfrPools *pools;
    GPtrArray *checkpoints; /* of GBytes */
    guint indexed;
    gint8 bindings[BOUND_TYPES];
} Jfr;

bool jt_is_jfr(const char *start, size_t length)
{
    return length >= 4 && memcmp(start, "FLR", 4) == 0;
}

static bool damaged(Jfr *jfr, guint64 offset, const char *what, bool for_good)
{
    g_free(jfr->reader.damage);
    jfr->reader.damage = g_strdup_printf("%s, at byte %" G_GUINT64_FORMAT, what, offset);
    jfr->stopped |= for_good;
    jfr->damaged_at = offset;
    return false;
}

static guint64 big_endian(const guint8 *bytes)
{
    guint64 value = 0;
    memcpy(&value, bytes, sizeof value);
    return GUINT64_FROM_BE(value);
}

/* At least `wanted` bytes from `offset`, or as many as there are before the chunk's end. */
static JtJfrBytes bytes_at(Jfr *jfr, guint64 offset, guint64 wanted)
{
    GByteArray *window = jfr->window;
    wanted = MIN(wanted, jfr->end - offset);
    if (offset < jfr->window_at || offset + wanted > jfr->window_at + window->len) {
        g_byte_array_set_size(window, (guint)MIN(MAX(wanted, WINDOW), jfr->end - offset));
        ssize_t count = pread(jfr->fd, window->data, window->len, (off_t)offset);
        g_byte_array_set_size(window, (guint)MAX(count, 0));
        jfr->window_at = offset;
    }
    return (JtJfrBytes){window->data + (offset - jfr->window_at), window->data + window->len, false};
}

typedef struct {
    guint64 size, type;
    guint64 body; /* its offset in the file */
} Head;

static bool read_head(Jfr *jfr, guint64 offset, Head *head)
{
    JtJfrBytes bytes = bytes_at(jfr, offset, 32);
    const guint8 *start = bytes.at;
    head->size = jt_jfr_integer(&bytes);
    head->type = jt_jfr_integer(&bytes);
    head->body = offset + (bytes.at - start);
    return !bytes.bad && head->size >= head->body - offset && head->size <= MIN(jfr->end - offset, LARGEST_RECORD);
}

static GBytes *copy_body(const Jfr *jfr, guint64 offset, const Head *head)
{
    size_t length = offset + head->size - head->body;
    char *data = g_malloc(length + 1);
    ssize_t count = pread(jfr->fd, data, length, (off_t)head->body);
    return g_bytes_new_take(data, MAX(count, 0));
}

static JtJfrBytes bytes_of(GBytes *body)
{
    const guint8 *data = g_bytes_get_data(body, NULL);
    return (JtJfrBytes){data, data + g_bytes_get_size(body), false};
}

static int binding_of(const Jfr *jfr, guint64 type)
{
    return type < BOUND_TYPES ? jfr->bindings[type] : jt_jfr_events_bind(jt_jfr_type(jfr->types, type));
}

static void take_metadata(Jfr *jfr, GBytes *body)
{
    JtJfrTypes *types = jt_jfr_types_new(bytes_of(body));
    if (!types)
        return;
    g_clear_pointer(&jfr->types, jt_jfr_types_free);
    jfr->types = types;
    for (int i = 0; i < BOUND_TYPES; i++)
        jfr->bindings[i] = (gint8)jt_jfr_events_bind(jt_jfr_type(types, i));
}

static void scan(Jfr *jfr)
{
    bool present[BOUND_TYPES] = {0};
    g_autoptr(GBytes) metadata = NULL;
    for (Head head; jfr->scanned < jfr->end && read_head(jfr, jfr->scanned, &head); jfr->scanned += head.size) {
        if (head.type == METADATA) {
            g_bytes_unref(metadata);
            metadata = copy_body(jfr, jfr->scanned, &head);
        } else if (head.type == CHECKPOINT) {
            g_ptr_array_add(jfr->checkpoints, copy_body(jfr, jfr->scanned, &head));
        } else if (head.type < BOUND_TYPES) {
            present[head.type] = true;
        }
    }
    if (metadata)
        take_metadata(jfr, metadata);
    for (; jfr->types && jfr->indexed < jfr->checkpoints->len; jfr->indexed++)
        if (!jt_jfr_pools_add(jfr->pools, jfr->types, bytes_of(jfr->checkpoints->pdata[jfr->indexed])))
            jfr->bad_names = !damaged(jfr, jfr->chunk, "some of a chunk's names are damaged", false);
    for (int i = 0; jfr->types && i < BOUND_TYPES; i++)
        if (present[i])
            jt_jfr_events_announce(jfr->events, jfr->bindings[i]);
}

static void begin_chunk(Jfr *jfr, guint64 offset)
{
    g_clear_pointer(&jfr->types, jt_jfr_types_free);
    g_clear_pointer(&jfr->pools, jt_jfr_pools_free);
    g_ptr_array_set_size(jfr->checkpoints, 0);
    jfr->pools = jt_jfr_pools_new();
    jfr->indexed = 0;
    jfr->finished = false;
    jfr->chunk = offset;
    jfr->next = jfr->scanned = jfr->end = offset + HEADER_SIZE;
}

/* Learns how long the chunk is now. The JVM rewrites the header at each flush, so it is read until it holds still. */
static bool read_header(Jfr *jfr, guint64 file_size)
{
    guint8 header[HEADER_SIZE];
    guint8 again[HEADER_SIZE];
    if (pread(jfr->fd, header, sizeof header, (off_t)jfr->chunk) != sizeof header)
        return damaged(jfr, jfr->chunk, "the recording is cut off in a chunk's header", false);
    if (!jt_is_jfr((const char *)header, sizeof header))
        return damaged(jfr, jfr->chunk, "the recording is damaged between two chunks", true);
    if (header[MAJOR_AT] != 0 || header[MAJOR_AT + 1] != 2 || !(header[FLAGS_AT] & 1))
        return damaged(jfr, jfr->chunk, "a chunk is not in Flight Recorder's format 2, which OpenJDK 8 to 25 write",
                       true);
    if (pread(jfr->fd, again, sizeof again, (off_t)jfr->chunk) != sizeof again ||
        memcmp(header, again, sizeof header) != 0)
        return false;
    guint64 size = big_endian(header + SIZE_AT);
    bool whole = size <= file_size - jfr->chunk;
    jfr->finished = header[GENERATION_AT] == FINISHED && whole && size > HEADER_SIZE;
    jfr->end = MAX(jfr->end, whole ? jfr->chunk + size : file_size);
    jfr->start = (double)big_endian(header + START_AT) / 1e9;
    jfr->start_ticks = (double)big_endian(header + TICKS_AT);
    jfr->frequency = (double)big_endian(header + FREQUENCY_AT);
    scan(jfr);
    if (!jfr->types)
        return damaged(
            jfr, jfr->chunk,
            "a chunk lacks its metadata, which JDK 8 and 11 write only when a recording is dumped or stopped",
            jfr->finished);
    if (!whole || jfr->scanned < jfr->end)
        damaged(jfr, jfr->scanned, whole ? "the rest of a chunk is damaged" : "the recording is cut off", false);
    else if (jfr->damaged_at >= jfr->chunk && !jfr->bad_names) /* what was missing has been written since */
        g_clear_pointer(&jfr->reader.damage, g_free);
    return true;
}

static void read_events(Jfr *jfr, const JtJitSink *sink)
{
    JtJfrRecord record;
    Head head;
    for (int i = 0; i < RECORDS_A_LOOK && jfr->next < jfr->scanned; i++, jfr->next += head.size) {
        if (!read_head(jfr, jfr->next, &head)) {
            damaged(jfr, jfr->next, "the file changed while it was read", true);
            return;
        }
        int binding = head.type > CHECKPOINT ? binding_of(jfr, head.type) : -1;
        if (!jt_jfr_events_wanted(jfr->events, binding, sink))
            continue;
        guint64 length = jfr->next + head.size - head.body;
        JtJfrBytes bytes = bytes_at(jfr, head.body, length);
        bytes.end = bytes.at + MIN(length, (guint64)(bytes.end - bytes.at));
        if (!jt_jfr_record_read(&record, jt_jfr_type(jfr->types, head.type), &bytes))
            continue;
        double time = jfr->start + (jt_jfr_number(&record, "startTime") - jfr->start_ticks) / jfr->frequency;
        jt_jfr_events_read(jfr->events, binding, jfr->pools, &record, isfinite(time) ? time : NAN, sink);
    }
}

static void read_file(JtJitReader *reader, const JtDeadline *deadline, const JtJitSink *sink)
{
    Jfr *jfr = (Jfr *)reader;
    struct stat about = {0};
    fstat(jfr->fd, &about);
    reader->size = (double)about.st_size;
    for (bool looked = false; !jfr->stopped;) {
        if (jt_deadline_passed(deadline)) {
            reader->done = MIN((double)jfr->next, reader->size - 1);
            return;
        }
        if (jfr->types && jfr->next < jfr->scanned) {
            JtJitEvent beginning = jt_jit_event(JT_JIT_LAUNCH, &jt_from_jfr, jfr->start);
            if (jfr->next ==
                HEADER_SIZE) /* events come out of order, so the first does not tell when the recording began */
                jt_jit_emit(sink, &beginning);
            read_events(jfr, sink);
        } else if (jfr->finished && jfr->end < (guint64)about.st_size) {
            begin_chunk(jfr, jfr->end);
            looked = false;
        } else if (looked || jfr->finished || !(looked = read_header(jfr, about.st_size))) {
            break;
        }
    }
    reader->done = reader->size;
}

static void free_file(JtJitReader *reader)
{
    Jfr *jfr = (Jfr *)reader;
    g_clear_pointer(&jfr->types, jt_jfr_types_free);
    jt_jfr_pools_free(jfr->pools);
    jt_jfr_events_free(jfr->events);
    g_ptr_array_unref(jfr->checkpoints);
    g_byte_array_unref(jfr->window);
    close(jfr->fd);
    g_free(jfr);
}

JtJitReader *jt_jfr_file_new(int fd)
{
    Jfr *jfr = g_new(Jfr, 1);
    *jfr = (Jfr){{read_file, free_file},
                 fd,
                 g_byte_array_sized_new(1),
                 .events = jt_jfr_events_new(),
                 .checkpoints = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref)};
    begin_chunk(jfr, 0);
    return &jfr->reader;
}

bool jt_jfr_file_is_closed(const JtJitReader *reader)
{
    return (((const Jfr *)reader)->finished || ((const Jfr *)reader)->stopped) && reader->done == reader->size;
}

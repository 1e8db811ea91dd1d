/* A chunk is read twice: first for its metadata and constants, which follow
 * the events that use them, and then for the events. Only one chunk's constants are held. */
#include "core/runtime/hotspot/jfr/file.h"

#include "core/model/text.h"
#include "core/runtime/hotspot/jfr/events.h"
#include "core/runtime/hotspot/jfr/stretch.h"
#include "core/runtime/hotspot/jfr/window.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STRETCH_BYTES (32 << 10)

enum { METADATA, CHECKPOINT };

typedef struct {
    JtJitReader reader;
    JtJfrWindow window;
    JtJfrEvents *events;
    bool stopped; /* by damage that more bytes cannot mend */

    bool bad_names;
    guint64 damaged_at;

    guint64 chunk;              /* where the chunk begins */
    guint64 next, scanned, end; /* in it: the next event, how far the constants are known, and its length so far */
    bool finished;
    bool readable;
    bool introduced; /* its beginning has been told */
    JtJfrChunk about;
    const JtJfrTypes *types;  /* NULL until the chunk has had metadata */
    JtJfrTypes *latest_types; /* of any chunk, since the next is likely to have the same */
    GArray *stretches;        /* of JtJfrStretch, up to `scanned` */
    guint stretch;            /* the one that starts at `next` */
    GPtrArray *checkpoints;   /* of GBytes */
    guint indexed;
    gint8 bindings[JT_JFR_BOUND_TYPES];
} Jfr;

static bool damaged(Jfr *jfr, guint64 offset, const char *what, bool for_good)
{
    g_free(jfr->reader.damage);
    jfr->reader.damage = g_strdup_printf("%s, at byte %" G_GUINT64_FORMAT, what, offset);
    jfr->stopped |= for_good;
    jfr->damaged_at = offset;
    return false;
}

static JtJfrBytes bytes_of(GBytes *body)
{
    const guint8 *data = g_bytes_get_data(body, NULL);
    return (JtJfrBytes){data, data + g_bytes_get_size(body), false};
}

static int binding_of(const Jfr *jfr, guint64 type)
{
    return type < JT_JFR_BOUND_TYPES ? jfr->bindings[type] : jt_jfr_events_bind(jt_jfr_type(jfr->types, type));
}

static void take_metadata(Jfr *jfr, GBytes *body)
{
    if (jfr->latest_types && jt_jfr_types_are_from(jfr->latest_types, bytes_of(body))) {
        jfr->types = jfr->latest_types;
        return;
    }
    JtJfrTypes *types = jt_jfr_types_new(bytes_of(body));
    if (!types)
        return;
    g_clear_pointer(&jfr->latest_types, jt_jfr_types_free);
    jfr->latest_types = types;
    jfr->types = types;
    for (int i = 0; i < JT_JFR_BOUND_TYPES; i++)
        jfr->bindings[i] = (gint8)jt_jfr_events_bind(jt_jfr_type(types, i));
}

static bool read_head(Jfr *jfr, guint64 offset, JtJfrHead *head)
{
    return jt_jfr_read_head(&jfr->window, offset, jfr->end, head);
}

/* The record lasts until the window moves. */
static bool read_record(Jfr *jfr, const JtJfrHead *head, JtJfrRecord *record)
{
    JtJfrBytes bytes = jt_jfr_peek_body(&jfr->window, head, jfr->end);
    return jt_jfr_record_read(record, jt_jfr_type(jfr->types, head->type), &bytes);
}

/* `first_at` has the offset of a record of each type, or 0. */
static void find_writer(Jfr *jfr, const guint64 *first_at)
{
    const JtJfrType *information = jt_jfr_type_ending(jfr->types, "jdk.JVMInformation");
    guint64 offset = information && information->id < JT_JFR_BOUND_TYPES ? first_at[information->id] : 0;
    g_autoptr(GString) vm = g_string_new(NULL);
    JtJfrHead head;
    JtJfrRecord record;
    if (offset && read_head(jfr, offset, &head) && head.type == information->id && read_record(jfr, &head, &record))
        jt_jfr_text(jfr->about.pools, &record, "jvmName", vm);
    jfr->about.writer = jt_jfr_writer_of(jfr->types, jfr->about.pools, vm->str, jfr->about.writer.origin);
}

/* What one scan has met. */
typedef struct {
    JtJfrHead metadata; /* the last, or zeroes */
    guint64 first_at[JT_JFR_BOUND_TYPES];
} Finds;

/* False if it has met the end, or damage. */
static bool scan_stretch(Jfr *jfr, Finds *finds)
{
    JtJfrStretch stretch = {.end = jfr->scanned};
    guint64 limit = MIN(jfr->scanned + STRETCH_BYTES, jfr->end);
    for (JtJfrHead head; stretch.end < limit && read_head(jfr, stretch.end, &head); stretch.end = head.next) {
        jt_jfr_type_set_add(&stretch.types, head.type);
        if (head.type == METADATA)
            finds->metadata = head;
        else if (head.type == CHECKPOINT)
            g_ptr_array_add(jfr->checkpoints, jt_jfr_copy_body(&jfr->window, &head));
        else if (head.type < JT_JFR_BOUND_TYPES && !finds->first_at[head.type])
            finds->first_at[head.type] = stretch.end;
    }
    if (stretch.end > jfr->scanned)
        g_array_append_val(jfr->stretches, stretch);
    jfr->scanned = stretch.end;
    return stretch.end >= limit && stretch.end < jfr->end;
}

static void scan(Jfr *jfr)
{
    Finds finds = {0};
    while (scan_stretch(jfr, &finds))
        continue;
    if (finds.metadata.next) {
        g_autoptr(GBytes) metadata = jt_jfr_copy_body(&jfr->window, &finds.metadata);
        take_metadata(jfr, metadata);
    }
    for (; jfr->types && jfr->indexed < jfr->checkpoints->len; jfr->indexed++)
        if (!jt_jfr_pools_add(jfr->about.pools, jfr->types, bytes_of(jfr->checkpoints->pdata[jfr->indexed])))
            jfr->bad_names = !damaged(jfr, jfr->chunk, "some of a chunk's names are damaged", false);
    for (int i = 0; jfr->types && i < JT_JFR_BOUND_TYPES; i++)
        if (finds.first_at[i])
            jt_jfr_events_announce(jfr->events, jfr->bindings[i]);
    if (jfr->types)
        find_writer(jfr, finds.first_at);
}

static void begin_chunk(Jfr *jfr, guint64 offset)
{
    jfr->types = NULL;
    jt_jfr_pools_empty(jfr->about.pools);
    g_ptr_array_set_size(jfr->checkpoints, 0);
    g_array_set_size(jfr->stretches, 0);
    jfr->stretch = 0;
    jfr->indexed = 0;
    jfr->finished = false;
    jfr->readable = false;
    jfr->introduced = false;
    jfr->chunk = offset;
    jfr->next = jfr->scanned = jfr->end = offset + JT_JFR_HEADER_SIZE;
}

/* async-profiler gives a chunk that it is still writing a size that no file has, and writes the names last. */
static const char *explain_shortness(const Jfr *jfr, const JtJfrHeader *header)
{
    if (!header->has_tables)
        return "the recording is cut off before its names, which its writer adds only when it stops or ends a chunk";
    if (!jfr->types)
        return "the recording is cut off before the metadata that is needed to read its last chunk";
    return jfr->indexed ? "the recording is cut off" : "the recording is cut off before the names of its last chunk";
}

static const char *explain_lack_of_types(const JtJfrHeader *header)
{
    if (header->has_tables)
        return "a chunk's metadata is damaged";
    return "a chunk is unfinished and lacks its metadata, which JDK 8 and 11 write only when a recording is dumped or "
           "stopped";
}

/* A killed JVM leaves its last chunk open, and that can be joined to later ones. */
static bool is_followed(const Jfr *jfr, guint64 size)
{
    char start[4];
    ssize_t count = pread(jfr->window.fd, start, sizeof start, (off_t)(jfr->chunk + size));
    return jt_is_jfr(start, MAX(count, 0));
}

/* Learns how long the chunk is now. The JVM rewrites the header at each flush, so it is read until it holds still. */
static bool read_header(Jfr *jfr, guint64 file_size)
{
    guint8 bytes[JT_JFR_HEADER_SIZE];
    guint8 again[JT_JFR_HEADER_SIZE];
    ssize_t count = pread(jfr->window.fd, bytes, sizeof bytes, (off_t)jfr->chunk);
    g_autofree char *refusal = jt_jfr_header_refuse(bytes, MAX(count, 0));
    if (refusal)
        return damaged(jfr, jfr->chunk, refusal, true);
    if (count != sizeof bytes)
        return damaged(jfr, jfr->chunk, "the recording is cut off in a chunk's header", false);
    if (pread(jfr->window.fd, again, sizeof again, (off_t)jfr->chunk) != sizeof again ||
        memcmp(bytes, again, sizeof bytes) != 0)
        return false;

    JtJfrHeader header = jt_jfr_header_read(bytes);
    bool whole = header.size <= file_size - jfr->chunk;
    jfr->finished = whole && header.size > JT_JFR_HEADER_SIZE && (header.closed || is_followed(jfr, header.size));
    jfr->end = MAX(jfr->end, whole ? jfr->chunk + header.size : file_size);
    jfr->about.start = header.start;
    jfr->about.start_ticks = header.start_ticks;
    jfr->about.frequency = header.frequency;
    scan(jfr);
    jfr->about.is_short = !whole || jfr->scanned < jfr->end;
    if (!whole)
        damaged(jfr, file_size, explain_shortness(jfr, &header), false);
    else if (!jfr->types)
        damaged(jfr, jfr->chunk, explain_lack_of_types(&header), jfr->finished);
    else if (jfr->scanned < jfr->end)
        damaged(jfr, jfr->scanned, "the rest of a chunk is damaged", false);
    else if (jfr->damaged_at >= jfr->chunk && !jfr->bad_names) /* what was missing has been written since */
        g_clear_pointer(&jfr->reader.damage, g_free);
    /* Without any constants, its events would be used up with no names, which may yet be written. */
    jfr->readable = jfr->types && (whole || jfr->indexed);
    return jfr->readable;
}

/* Events come out of order, so the first does not tell when the recording began. */
static void introduce_chunk(Jfr *jfr, const JtJitSink *sink)
{
    JtJitEvent beginning = jt_jit_event(JT_JIT_LAUNCH, jfr->about.writer.origin, jfr->about.start);
    beginning.profiler = jfr->about.writer.profiler;
    jt_jit_emit(sink, &beginning);
    jfr->introduced = true;
}

static JtJfrTypeSet find_wanted_types(const Jfr *jfr, const JtJitSink *sink)
{
    JtJfrTypeSet wanted = {0};
    for (int type = CHECKPOINT + 1; type < JT_JFR_BOUND_TYPES; type++)
        if (jfr->bindings[type] >= 0 && jt_jfr_events_wanted(jfr->events, jfr->bindings[type], sink))
            jt_jfr_type_set_add(&wanted, type);
    jt_jfr_type_set_add(&wanted, JT_JFR_BOUND_TYPES);
    return wanted;
}

static void read_stretch(Jfr *jfr, guint64 end, const JtJitSink *sink)
{
    JtJfrRecord record;
    for (JtJfrHead head; jfr->next < end; jfr->next = head.next) {
        if (!jt_jfr_read_head(&jfr->window, jfr->next, end, &head)) {
            damaged(jfr, jfr->next, "the file changed while it was read", true);
            return;
        }
        int binding = head.type > CHECKPOINT ? binding_of(jfr, head.type) : -1;
        if (jt_jfr_events_wanted(jfr->events, binding, sink) && read_record(jfr, &head, &record))
            jt_jfr_events_read(jfr->events, binding, &jfr->about, &record, sink);
    }
}

/* Reads the next stretch that has anything wanted. */
static void read_events(Jfr *jfr, const JtJitSink *sink)
{
    if (!jfr->introduced)
        introduce_chunk(jfr, sink);
    JtJfrTypeSet wanted = find_wanted_types(jfr, sink);
    while (jfr->stretch < jfr->stretches->len) {
        const JtJfrStretch *stretch = &g_array_index(jfr->stretches, JtJfrStretch, jfr->stretch++);
        if (jt_jfr_type_sets_meet(&stretch->types, &wanted)) {
            read_stretch(jfr, stretch->end, sink);
            return;
        }
        jfr->next = stretch->end;
    }
}

static void read_file(JtJitReader *reader, const JtDeadline *deadline, const JtJitSink *sink)
{
    Jfr *jfr = (Jfr *)reader;
    struct stat about = {0};
    fstat(jfr->window.fd, &about);
    reader->size = (double)about.st_size;
    for (bool looked = false; !jfr->stopped;) {
        if (jt_deadline_passed(deadline)) {
            reader->done = MIN((double)jfr->next, reader->size - 1);
            return;
        }
        if (jfr->readable && jfr->next < jfr->scanned) {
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
    g_clear_pointer(&jfr->latest_types, jt_jfr_types_free);
    g_array_unref(jfr->stretches);
    jt_jfr_pools_free(jfr->about.pools);
    jt_jfr_events_free(jfr->events);
    g_ptr_array_unref(jfr->checkpoints);
    g_byte_array_unref(jfr->window.bytes);
    close(jfr->window.fd);
    g_free(jfr);
}

JtJitReader *jt_jfr_file_new(int fd)
{
    Jfr *jfr = g_new(Jfr, 1);
    *jfr = (Jfr){
        .reader = {.read = read_file, .free = free_file},
        .window = {.fd = fd, .bytes = g_byte_array_sized_new(1)},
        .events = jt_jfr_events_new(),
        .about.pools = jt_jfr_pools_new(),
        .stretches = g_array_new(FALSE, FALSE, sizeof(JtJfrStretch)),
        .checkpoints = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
    };
    begin_chunk(jfr, 0);
    return &jfr->reader;
}

bool jt_jfr_file_is_closed(const JtJitReader *reader)
{
    return (((const Jfr *)reader)->finished || ((const Jfr *)reader)->stopped) && reader->done == reader->size;
}

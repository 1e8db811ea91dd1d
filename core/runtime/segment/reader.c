#include "core/runtime/segment/reader.h"

#include "core/os/sandbox.h"
#include "core/probe/jittop-probe.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

/* A record that changes through this many tries keeps its former copy. The reader never waits. */
#define TRIES 200
#define LARGEST_SEGMENT ((size_t)(JT_MAX_RECORDS + 1) * JT_RECORD_BYTES)

static _Thread_local sigjmp_buf *volatile escape;

static void on_bus_error(G_GNUC_UNUSED int number)
{
    if (escape)
        siglongjmp(*escape, 1);
    abort();
}

/* Runs a function that touches a mapping. False if the file shrank under it. */
static bool guarded(void (*touch)(void *data), void *data)
{
    sigjmp_buf place;
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_bus_error}, NULL);
    if (sigsetjmp(place, 1)) {
        escape = NULL;
        return false;
    }
    escape = &place;
    touch(data);
    escape = NULL;
    return true;
}

static bool has_entry(int directory, const char *prefix)
{
    g_autoptr(GDir) entries = jt_list_at(directory, "");
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries));)
        if (g_str_has_prefix(name, prefix))
            return true;
    return false;
}

JtSegment *jt_segment_find(const JtProcess *process)
{
    g_autofree char *prefix = g_strdup_printf("/" JT_PROBE_PREFIX "%d.", process->status.inner_pid);
    g_auto(JtFd) directory = jt_sandbox_resolve(process, JT_PROBE_DIRECTORY "/");
    if (directory < 0 || !has_entry(directory, prefix + 1))
        return NULL;
    /* A file that a killed process of the same pid left is not among the mappings. */
    g_autofree char *maps = jt_read_at(process->directory, "maps", NULL);
    const char *mapped = maps ? strstr(maps, prefix) : NULL;
    g_autofree char *name = mapped ? g_strndup(mapped + 1, strcspn(mapped + 1, "/\n")) : NULL;
    int fd = name ? jt_sandbox_reopen(jt_sandbox_entry(process, directory, name, S_IFREG), O_RDONLY) : -1;
    return fd < 0 ? NULL : jt_segment_new(fd);
}

JtSegment *jt_segment_new(int fd)
{
    JtSegment *segment = g_new0(JtSegment, 1);
    segment->fd = fd;
    segment->records = g_array_new(FALSE, TRUE, sizeof(JtProbeRecord));
    jt_segment_refresh(segment);
    return segment;
}

static void unmap(JtSegment *segment)
{
    if (segment->mapped)
        munmap((void *)segment->mapping, segment->mapped);
    segment->mapped = 0;
}

void jt_segment_free(JtSegment *segment)
{
    unmap(segment);
    close(segment->fd);
    g_array_unref(segment->records);
    g_clear_error(&segment->error);
    g_free(segment);
}

/* From the last word down, so that of two counters the one that moves first is never behind. */
static void copy_words(JtProbeRecord *to, const uint64_t *from)
{
    for (int i = JT_RECORD_WORDS - 1; i >= 0; i--)
        to->words[i] = jt_word_get(&from[i]);
    ((char *)&to->words[JT_NAME + JT_NAME_WORDS])[-1] = '\0';
}

static void copy_header(void *data)
{
    JtSegment *segment = data;
    copy_words(&segment->header, segment->mapping);
}

static void copy_records(void *data)
{
    JtSegment *segment = data;
    for (guint i = 0; i < segment->records->len; i++) {
        const uint64_t *record = segment->mapping + (size_t)(i + 1) * JT_RECORD_WORDS;
        for (int tries = 0; tries < TRIES; tries++) {
            JtProbeRecord copy;
            uint64_t sequence = jt_word_get(&record[JT_SEQUENCE]);
            if (sequence % 2)
                continue;
            copy_words(&copy, record);
            if (copy.words[JT_SEQUENCE] == sequence) {
                g_array_index(segment->records, JtProbeRecord, i) = copy;
                break;
            }
        }
    }
}

static bool read_segment(JtSegment *segment, GError **error)
{
    struct stat about = {0};
    fstat(segment->fd, &about);
    size_t size = MIN((size_t)about.st_size, LARGEST_SEGMENT);
    if (size != segment->mapped) {
        unmap(segment);
        segment->mapping = size ? mmap(NULL, size, PROT_READ, MAP_SHARED, segment->fd, 0) : MAP_FAILED;
        segment->mapped = segment->mapping == MAP_FAILED ? 0 : size;
    }
    const uint64_t *header = segment->header.words;
    if (segment->mapped < JT_RECORD_BYTES || !guarded(copy_header, segment))
        return jt_fail(error, JT_ERROR_MALFORMED, "its probe segment has been cut short");
    if (memcmp(&header[JT_HEADER_MAGIC], JT_PROBE_MAGIC, sizeof *header) != 0)
        return jt_fail(error, JT_ERROR_MALFORMED, "its probe segment is corrupt");
    if (header[JT_HEADER_FORMAT] != JT_PROBE_FORMAT)
        return jt_fail(error, JT_ERROR_MALFORMED,
                       "its probe segment has format %" G_GUINT64_FORMAT
                       ", and this jittop reads format %d; upgrade jittop",
                       header[JT_HEADER_FORMAT], JT_PROBE_FORMAT);
    if (header[JT_HEADER_RECORDS] >= segment->mapped / JT_RECORD_BYTES)
        return jt_fail(error, JT_ERROR_MALFORMED, "its probe segment is corrupt or has been cut short");
    g_array_set_size(segment->records, (guint)header[JT_HEADER_RECORDS]);
    return guarded(copy_records, segment) || jt_fail(error, JT_ERROR_MALFORMED, "its probe segment has been cut short");
}

void jt_segment_refresh(JtSegment *segment)
{
    g_clear_error(&segment->error);
    read_segment(segment, &segment->error);
}

static const JtProbeRecord *first_record(const JtSegment *segment)
{
    return (const JtProbeRecord *)(const void *)segment->records->data;
}

const JtProbeRecord *jt_segment_next(const JtSegment *segment, uint64_t type, const JtProbeRecord *previous)
{
    for (size_t i = previous ? previous - first_record(segment) + 1 : 0; i < segment->records->len; i++)
        if (first_record(segment)[i].words[JT_TYPE] == type)
            return &first_record(segment)[i];
    return NULL;
}

const JtProbeRecord *jt_segment_knob_of(const JtSegment *segment, const JtProbeRecord *record)
{
    const JtProbeRecord *knob = NULL;
    while (record->words[JT_KNOB] && (knob = jt_segment_next(segment, JT_TYPE_KNOB, knob)))
        if (knob->words[JT_SERIAL] == record->words[JT_KNOB])
            break;
    return knob;
}

typedef struct {
    uint64_t *knob;
    uint64_t value, request;
} Request;

static void write_request(void *data)
{
    Request *request = data;
    jt_word_set(&request->knob[JT_KNOB_REQUESTED], request->value);
    request->request = jt_word_add(&request->knob[JT_KNOB_REQUEST], 1);
}

bool jt_segment_request(const JtSegment *segment, const JtProbeRecord *knob, uint64_t value, uint64_t *request,
                        GError **error)
{
    g_auto(JtFd) fd = jt_sandbox_reopen(dup(segment->fd), O_RDWR);
    uint64_t *words = fd < 0 ? MAP_FAILED : mmap(NULL, segment->mapped, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (words == MAP_FAILED)
        return jt_fail(error, jt_error_from_errno(errno), "cannot write to its probe segment: %s", g_strerror(errno));
    Request write = {words + (knob - first_record(segment) + 1) * JT_RECORD_WORDS, value, 0};
    bool written = guarded(write_request, &write);
    munmap(words, segment->mapped);
    *request = write.request;
    return written || jt_fail(error, JT_ERROR_MALFORMED, "its probe segment has been cut short");
}

JtUnit jt_knob_unit(const JtProbeRecord *knob)
{
    uint64_t unit = knob->words[JT_KNOB_UNIT];
    if (unit == JITTOP_BYTES)
        return JT_BYTES;
    return unit == JITTOP_MILLISECONDS ? JT_SECONDS : JT_COUNT;
}

double jt_knob_figure(const JtProbeRecord *knob, int word)
{
    if (!knob)
        return NAN;
    double figure = jt_record_figure(knob, word);
    return jt_knob_unit(knob) == JT_SECONDS ? figure / 1000 : figure;
}

char *jt_record_text(const JtProbeRecord *record, int word, int words)
{
    return g_strndup((const char *)&record->words[word], words * sizeof *record->words);
}

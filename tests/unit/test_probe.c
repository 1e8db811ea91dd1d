/* The probe's writer against jittop's reader. This also runs under ThreadSanitizer. */
#include "core/model/rate.h"
#include "core/probe/segment.h"
#include "core/runtime/segment/reader.h"
#include "tests/unit/unit.h"

#include <sys/mman.h>

#define WRITERS 3

typedef struct {
    jittop_probe *probe;
    jittop_knob *knob;
    jittop_ring *queue;
    atomic_bool stop;
} Shared;

/* Everything that a record says follows from one number, so a torn copy cannot add up. */
static void *churn(void *data)
{
    Shared *shared = data;
    for (uint32_t n = 1; !shared->stop; n++) {
        g_autofree char *name = g_strnfill(n % 150 + 1, (char)('a' + n % 26));
        jittop_ring *ring = jittop_ring_new(shared->probe, name, JITTOP_OVERWRITE, n % 150 + 1, 'a' + n % 26, NULL);
        jittop_job *job = jittop_job_begin(shared->probe, "job", shared->knob);
        for (int i = 0; i < 20; i++) {
            jittop_ring_write(ring, 1);
            jittop_ring_lookup(ring, false);
            jittop_job_account(job, i % 2 ? "odd" : "even", n % 1000);
        }
        jittop_ring_write_shared(shared->queue, 1);
        jittop_ring_read_shared(shared->queue, 1);
        jittop_job_end(shared->probe, job, true);
        jittop_ring_free(shared->probe, ring);
    }
    return NULL;
}

static int check_records(const JtSegment *segment)
{
    int seen = 0;
    for (const JtProbeRecord *ring = NULL; (ring = jt_segment_next(segment, JT_TYPE_RING, ring));) {
        if (ring->words[JT_RING_KIND] == JITTOP_QUEUE) {
            assert_true(ring->words[JT_RING_WRITTEN] >= ring->words[JT_RING_READ]);
            continue;
        }
        char letter[] = {(char)ring->words[JT_RING_ENTRY_BYTES], 0};
        assert_int_equal(strlen(jt_record_name(ring)), ring->words[JT_RING_CAPACITY]);
        assert_int_equal(strspn(jt_record_name(ring), letter), ring->words[JT_RING_CAPACITY]);
        assert_true(ring->words[JT_RING_LOOKUPS] >= ring->words[JT_RING_MISSES]);
        seen++;
    }
    for (int type = JT_TYPE_JOB; type <= JT_TYPE_JOB_SUMMARY; type++)
        for (const JtProbeRecord *job = NULL; (job = jt_segment_next(segment, type, job));)
            assert_int_equal(job->words[JT_EXTRA + JT_ARENA_AT_PEAK] +
                                 job->words[JT_EXTRA + JT_ARENA_WORDS + JT_ARENA_AT_PEAK],
                             job->words[JT_JOB_PEAK]);
    return seen;
}

TEST(a_reader_never_sees_a_torn_record)
{
    Shared shared = {.probe = jittop_probe_open("test", NULL)};
    assert_int_equal(jittop_probe_error(shared.probe), 0);
    shared.knob = jittop_knob_new(shared.probe, "ceiling", NULL, JITTOP_BYTES, 0, 0, 5000);
    shared.queue = jittop_ring_new(shared.probe, "queue", JITTOP_QUEUE, WRITERS, 1, NULL);
    g_autoptr(JtSegment) segment = jt_segment_new(dup(shared.probe->fd));
    /* Through the writer's own addresses, or ThreadSanitizer would not see that the two touch the same memory. */
    const uint64_t *own_mapping = segment->mapping;
    segment->mapping = shared.probe->words;
    GThread *writers[WRITERS];
    for (int i = 0; i < WRITERS; i++)
        writers[i] = g_thread_new("writer", churn, &shared);
    uint64_t request = 0;
    for (int seen = 0; seen < 20000; seen += check_records(segment))
        jt_segment_refresh(segment);
    assert_true(jt_segment_request(segment, jt_segment_next(segment, JT_TYPE_KNOB, NULL), 99999, &request, NULL));
    shared.stop = true;
    for (int i = 0; i < WRITERS; i++)
        g_thread_join(writers[i]);
    assert_int_equal(jittop_knob_take(shared.knob), 5000);
    segment->mapping = own_mapping;
    jittop_probe_close(shared.probe);
}

TEST(a_full_segment_and_null_handles_still_work)
{
    jittop_probe *probe = jittop_probe_open("test", NULL);
    jittop_ring *last = NULL;
    for (int i = 0; i < JT_MAX_RECORDS + 2; i++)
        last = jittop_ring_new(probe, "ring", JITTOP_QUEUE, 1, 1, NULL);
    jittop_ring_push(last, 1);
    jittop_ring_free(probe, last);
    jittop_job *job = jittop_job_begin(probe, "job", jittop_knob_new(probe, "k", NULL, JITTOP_BYTES, 100, 0, 100));
    assert_false(jittop_job_account(job, "a", 100));
    assert_true(jittop_job_account(job, "b", 1));
    assert_false(jittop_job_account(job, "b", -50));
    g_autoptr(JtSegment) segment = jt_segment_new(dup(probe->fd));
    assert_int_equal(segment->header.words[JT_HEADER_UNSEEN], 3);
    jittop_probe_close(probe);
    jittop_ring_write(jittop_ring_new(NULL, "x", JITTOP_OVERWRITE, 1, 1, NULL), 1);
    assert_false(jittop_job_account(jittop_job_begin(NULL, "x", NULL), "a", 1));
}

static void *shrink_and_grow(void *data)
{
    Shared *shared = data;
    const uint64_t header[] = {0x45424F5250544A, JT_PROBE_FORMAT, 1, 2000};
    while (!shared->stop) {
        assert_int_equal(ftruncate(shared->probe->fd, 0), 0);
        assert_int_equal(pwrite(shared->probe->fd, header, sizeof header, 0), sizeof header);
        assert_int_equal(ftruncate(shared->probe->fd, 4 << 20), 0);
        g_usleep(300);
    }
    return NULL;
}

TEST(a_segment_may_shrink_in_mid_read)
{
    Shared shared = {.probe = &(jittop_probe){.fd = memfd_create("segment", 0)}};
    g_autoptr(JtSegment) segment = jt_segment_new(shared.probe->fd);
    GThread *vandal = g_thread_new("vandal", shrink_and_grow, &shared);
    for (int cut_while_copying = 0; cut_while_copying < 20;) {
        jt_segment_refresh(segment);
        cut_while_copying += segment->error && segment->mapped > JT_RECORD_BYTES &&
                             strstr(segment->error->message, "segment has been cut");
    }
    shared.stop = true;
    g_thread_join(vandal);
}

TEST(a_rate_follows_a_change_and_falls_to_zero)
{
    JtRate rate = {0};
    double value = 0;
    double result = jt_rate_update(&rate, 0, 0, 5);
    assert_number(result, NAN);
    const double speeds[] = {1000, 20, 0};
    for (int second = 1; second <= 21; second++) {
        result = jt_rate_update(&rate, second, value += speeds[(second - 1) / 7], 5);
        if (second % 7 == 0)
            assert_number(result, speeds[(second - 1) / 7]);
    }
    assert_number(jt_rate_update(&rate, 22, 3, 5), NAN);
}

RUN(T(a_reader_never_sees_a_torn_record), T(a_full_segment_and_null_handles_still_work),
    T(a_segment_may_shrink_in_mid_read), T(a_rate_follows_a_change_and_falls_to_zero))

#include "core/runtime/segment/segment.h"

#include "core/os/shared_memory.h"
#include "core/runtime/segment/records.h"

#define LONGEST_WAIT_SECONDS 3

typedef struct {
    const JtContext *context;
    JtSegment *segment; /* NULL until the program has made one */
    gint64 stamp;
    JtJobs jobs;
    JtSavers savers;
    JtKnobs knobs;
    char *ring_caveat;
} Probe;

void *jt_segment_runtime_adopt(JtContext *context, JtSegment *segment)
{
    Probe *probe = g_new0(Probe, 1);
    probe->context = context;
    probe->segment = segment;
    return probe;
}

/* A program may open its probe late, or close it and open another. */
static bool refresh(void *state, G_GNUC_UNUSED GError **error)
{
    Probe *probe = state;
    const JtProcess *process = probe->context->source->process;
    JtSegment *found = NULL;
    if (process && jt_shared_memory_has_changed(process->pid, &probe->stamp))
        found = jt_segment_find(process);
    if (found) {
        g_clear_pointer(&probe->segment, jt_segment_free);
        probe->segment = found;
    } else if (probe->segment) {
        jt_segment_refresh(probe->segment);
    }
    return true;
}

static void *open_probe(JtContext *context)
{
    if (!context->source->process)
        return NULL;
    Probe *probe = jt_segment_runtime_adopt(context, NULL);
    refresh(probe, NULL);
    return probe;
}

static void close_probe(void *state)
{
    Probe *probe = state;
    g_clear_pointer(&probe->jobs.list, g_array_unref);
    g_clear_pointer(&probe->savers.list, g_array_unref);
    g_clear_pointer(&probe->knobs.list, g_array_unref);
    g_clear_pointer(&probe->segment, jt_segment_free);
    g_free(probe->ring_caveat);
    g_free(probe);
}

/* The segment as read for this look. It is NULL with no error if the program has none. */
static const JtSegment *readable(const Probe *probe, GError **error)
{
    const JtSegment *segment = probe->segment;
    if (segment && segment->error)
        return jt_fail_null(error, segment->error->code, "%s", segment->error->message);
    return segment;
}

static bool identify(void *state)
{
    const Probe *probe = state;
    JtIdentity *identity = &probe->context->source->identity;
    if (!probe->segment)
        return false;
    identity->runtime = g_strdup("probe");
    if (!readable(probe, NULL))
        return true;
    const JtProbeRecord *header = &probe->segment->header;
    if (*jt_record_name(header))
        identity->name = g_strdup(jt_record_name(header));
    if (header->words[JT_HEADER_VERSION])
        identity->version = jt_record_text(header, JT_HEADER_VERSION, JT_VERSION_WORDS);
    return true;
}

static bool answer_vitals(void *state, JtVitals *vitals)
{
    const JtSegment *segment = ((const Probe *)state)->segment;
    if (!segment)
        return false;
    vitals->basis.route = segment->error ? "proc" : JT_PROBE_ROUTE;
    vitals->basis.caveat = segment->error ? segment->error->message : NULL;
    return true;
}

static const JtJobs *answer_jobs(void *state, GError **error)
{
    Probe *probe = state;
    if (!readable(probe, error))
        return NULL;
    jt_segment_list_jobs(probe->segment, &probe->jobs);
    return &probe->jobs;
}

static const JtSavers *answer_savers(void *state, GError **error)
{
    Probe *probe = state;
    if (!readable(probe, error))
        return NULL;
    jt_segment_list_savers(probe->segment, &probe->savers);
    return &probe->savers;
}

static const JtKnobs *answer_knobs(void *state, GError **error)
{
    Probe *probe = state;
    if (!readable(probe, error))
        return NULL;
    jt_segment_list_knobs(probe->segment, &probe->knobs);
    return &probe->knobs;
}

static void add_rings(void *state, G_GNUC_UNUSED JtRingScope scope, JtRings *rings, GError **error)
{
    Probe *probe = state;
    if (!readable(probe, error))
        return;
    jt_segment_add_rings(probe->segment, rings);
    if (!rings->basis.none)
        rings->basis.none = "the program has published no ring";
    double unseen = jt_record_figure(&probe->segment->header, JT_HEADER_UNSEEN);
    if (unseen == 0)
        return;
    g_free(probe->ring_caveat);
    probe->ring_caveat =
        g_strdup_printf("%.0f records did not fit in the probe's segment, which holds %d", unseen, JT_MAX_RECORDS);
    rings->basis.caveat = probe->ring_caveat;
}

static const JtProbeRecord *knob_at(const Probe *probe, guint index, GError **error)
{
    if (!readable(probe, error))
        return NULL;
    const JtProbeRecord *knob = jt_segment_next(probe->segment, JT_TYPE_KNOB, NULL);
    for (guint i = 0; knob && i < index; i++)
        knob = jt_segment_next(probe->segment, JT_TYPE_KNOB, knob);
    return knob ? knob : jt_fail_null(error, JT_ERROR_NOT_FOUND, "the knob has gone");
}

static bool await_answer(const Probe *probe, guint index, uint64_t request, double *taken, GError **error)
{
    JtDeadline deadline = jt_deadline(MIN(probe->context->policy.timeout, LONGEST_WAIT_SECONDS), NULL);
    do {
        jt_segment_refresh(probe->segment);
        const JtProbeRecord *knob = knob_at(probe, index, error);
        if (!knob)
            return false;
        *taken = jt_knob_figure(knob, JT_KNOB_VALUE);
        if ((gint64)(knob->words[JT_KNOB_ACKNOWLEDGED] - request) >= 0)
            return true;
    } while (jt_deadline_pause(&deadline));
    return jt_fail(error, JT_ERROR_TIMEOUT,
                   "the program has not acknowledged the request yet. It stays pending, and `jittop knob list` "
                   "shows when it is taken");
}

static bool turn_knob(void *state, guint index, double value, double *taken, GError **error)
{
    const Probe *probe = state;
    const JtProbeRecord *knob = knob_at(probe, index, error);
    if (!knob)
        return false;
    double in_own_unit = jt_knob_unit(knob) == JT_SECONDS ? value * 1000 : value;
    uint64_t request = 0;
    return jt_segment_request(probe->segment, knob, (uint64_t)round(in_own_unit), &request, error) &&
           await_answer(probe, index, request, taken, error);
}

const JtRuntime jt_segment_runtime = {
    .name = "segment",
    .open = open_probe,
    .close = close_probe,
    .identify = identify,
    .refresh = refresh,
    .answers =
        {
            .vitals = answer_vitals,
            .jobs = answer_jobs,
            .savers = answer_savers,
            .knobs = answer_knobs,
            .rings = add_rings,
        },
    .changes = {.knob = turn_knob},
};

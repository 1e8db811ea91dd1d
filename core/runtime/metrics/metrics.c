/* A program that is known only by its metrics. The mappings say what those mean. */
#include "core/metrics/process_figures.h"
#include "core/metrics/rows.h"
#include "core/runtime/metrics/agent.h"
#include "core/runtime/metrics/lists.h"
#include "core/runtime/page_source.h"
#include "core/runtime/runtime.h"

#define TOO_MANY_ROWS "only the first " G_STRINGIFY(JT_MOST_MAPPED_ROWS) " rows of a section are kept"
#define NAMES_BLOCK 1024

static const JtOrigin from_page = {.route = JT_METRICS, .runtime = JT_METRICS, .timing = JT_TIMED_BY_LOOK};

typedef struct {
    JtContext *context;
    const JtPageSource *source;
    const JtMappings *mappings;
    char *lack;        /* of the page, for one of the user's mappings; or NULL */
    double summed_cpu; /* seconds, for a page that has only a share; NAN before the first */
    double looked_at;
    JtThreads threads;
    JtCodeHeaps heaps;
    JtSavers savers;
    GStringChunk *saver_names;
} Metrics;

static void *open_metrics(JtContext *context)
{
    if (!jt_source_is_of(context->source, JT_METRICS))
        return NULL;
    Metrics *metrics = g_new(Metrics, 1);
    *metrics = (Metrics){
        .context = context,
        .source = (const JtPageSource *)context->source,
        .mappings = context->policy.mappings,
        .summed_cpu = NAN,
        .heaps.list = jt_page_heaps_new(),
        .savers.list = jt_savers_new(),
        .saver_names = g_string_chunk_new(NAMES_BLOCK),
    };
    return metrics;
}

static void close_metrics(void *state)
{
    Metrics *metrics = state;
    g_array_unref(metrics->heaps.list);
    g_array_unref(metrics->savers.list);
    g_string_chunk_free(metrics->saver_names);
    g_free(metrics->lack);
    g_free(metrics);
}

static double figure(const Metrics *metrics, JtField field)
{
    return jt_process_number(metrics->mappings, metrics->source->page, field);
}

static bool is_jvm(const Metrics *metrics)
{
    return jt_identity_is_jvm(&metrics->source->source.identity);
}

/* Why the panes may leave something out, or NULL. */
static const char *damage_of(const Metrics *metrics)
{
    return metrics->source->damage ? metrics->source->damage : metrics->lack;
}

static char *find_lack(const Metrics *metrics)
{
    const GPtrArray *list = jt_mappings_list(metrics->mappings);
    char *lack = NULL;
    for (guint i = 0; i < list->len && !lack; i++) {
        const JtMapping *mapping = list->pdata[i];
        if (!mapping->is_built_in)
            lack = jt_mapping_find_lack(mapping, metrics->source->page);
    }
    return lack;
}

static JtBasis basis_of(const Metrics *metrics)
{
    return (JtBasis){.route = metrics->source->route, .exact = true, .caveat = damage_of(metrics)};
}

/* A share is of the time since the page before, so the shares add up to the time of CPU. */
static void add_up_cpu(Metrics *metrics)
{
    double now = metrics->context->look.now.seconds;
    double cores = figure(metrics, JT_FIELD_CPU_SHARE) * figure(metrics, JT_FIELD_CORES);
    if (isnan(metrics->summed_cpu) && !isnan(cores))
        metrics->summed_cpu = 0;
    else
        metrics->summed_cpu += cores * (now - metrics->looked_at);
    metrics->looked_at = now;
}

static bool refresh(void *state, G_GNUC_UNUSED GError **error)
{
    Metrics *metrics = state;
    add_up_cpu(metrics);
    g_free(metrics->lack);
    metrics->lack = find_lack(metrics);
    return true;
}

static void read_events(void *state)
{
    const Metrics *metrics = state;
    JtJitEvent total = jt_jit_event(JT_JIT_TOTAL_TIME, &from_page, 0);
    total.seconds = figure(metrics, JT_FIELD_COMPILE_TIME);
    if (!isnan(total.seconds))
        jt_jit_emit(jt_event_merger_sink(metrics->context->events), &total);
}

static double find_uptime(const Metrics *metrics)
{
    double told = figure(metrics, JT_FIELD_UPTIME);
    if (!isnan(told))
        return told;
    double since_start = (double)metrics->context->look.now.time / G_USEC_PER_SEC - figure(metrics, JT_FIELD_STARTED);
    return since_start >= 0 ? since_start : NAN; /* the two clocks can disagree */
}

static bool answer_vitals(void *state, JtVitals *vitals)
{
    const Metrics *metrics = state;
    vitals->basis.route = metrics->source->route;
    vitals->uptime = find_uptime(metrics);
    vitals->rss = figure(metrics, JT_FIELD_RSS);
    vitals->cpu = figure(metrics, JT_FIELD_CPU_TIME);
    if (isnan(vitals->cpu))
        vitals->cpu = metrics->summed_cpu;
    vitals->damage = damage_of(metrics);
    vitals->answers = is_jvm(metrics);
    return true;
}

static const JtThreads *answer_threads(void *state, G_GNUC_UNUSED GError **error)
{
    Metrics *metrics = state;
    metrics->threads = (JtThreads){
        .basis = basis_of(metrics),
        .compilers = NAN,
        .compiler_cpu = NAN,
        .compile_seconds = figure(metrics, JT_FIELD_COMPILE_TIME),
    };
    return &metrics->threads;
}

static const JtCodeHeaps *answer_code_heaps(void *state, GError **error)
{
    Metrics *metrics = state;
    metrics->heaps = (JtCodeHeaps){
        .basis = basis_of(metrics),
        .list = g_array_set_size(metrics->heaps.list, 0),
        .compiler = JT_COMPILER_UNKNOWN,
        .times_full = NAN,
        .times_stopped = NAN,
        .made = NAN,
    };
    if (!jt_page_add_heaps(metrics->source->page, metrics->mappings, metrics->heaps.list))
        metrics->heaps.basis.caveat = TOO_MANY_ROWS;
    if (!metrics->heaps.basis.caveat)
        metrics->heaps.basis.caveat =
            "metrics do not say whether the compiler has stopped, or code is being thrown away";
    if (metrics->heaps.list->len > 0)
        return &metrics->heaps;
    if (!is_jvm(metrics))
        return NULL;
    return jt_fail_null(error, JT_ERROR_UNSUPPORTED, "its metrics have no code heap among their pools of memory");
}

static void answer_rings(void *state, G_GNUC_UNUSED JtRingScope scope, JtRings *rings, G_GNUC_UNUSED GError **error)
{
    const Metrics *metrics = state;
    bool has_all = jt_page_add_rings(metrics->source->page, metrics->mappings, metrics->source->route, rings);
    rings->basis.caveat = has_all ? damage_of(metrics) : TOO_MANY_ROWS;
    if (rings->list->len == 0)
        rings->basis.caveat = "its metrics have no queue or pool that jittop knows; a [ring NAME] section of the "
                              "configuration maps others";
}

static const JtSavers *answer_savers(void *state, GError **error)
{
    Metrics *metrics = state;
    g_array_set_size(metrics->savers.list, 0);
    g_string_chunk_clear(metrics->saver_names);
    metrics->savers.basis = basis_of(metrics);
    if (!jt_page_add_savers(metrics->source->page, metrics->mappings, metrics->saver_names, metrics->savers.list))
        metrics->savers.basis.caveat = TOO_MANY_ROWS;
    if (metrics->savers.list->len > 0)
        return &metrics->savers;
    return jt_fail_null(
        error, JT_ERROR_UNSUPPORTED,
        "none of its metrics is mapped to a saver; a [saver NAME] section of the configuration does that");
}

/* For a program that is no JVM, the usual reason is the right one. */
static void *decline(const Metrics *metrics, GError **error)
{
    if (!is_jvm(metrics))
        return NULL;
    return jt_fail_null(error, JT_ERROR_UNSUPPORTED, "metrics do not show this; " JT_ON_ITS_HOST);
}

#define UNSEEN(Answer, name)                                                                                           \
    static Answer *decline_##name(void *state, GError **error)                                                         \
    {                                                                                                                  \
        return decline(state, error);                                                                                  \
    }

UNSEEN(const JtCpuUse, cpu_use)
UNSEEN(const JtMemoryUse, memory_use)
UNSEEN(const JtCompiles, compiles)
UNSEEN(JtMethods, methods)
UNSEEN(const JtJobs, jobs)
UNSEEN(const JtLimitList, limits)
UNSEEN(const JtLimitLookup, limit_lookup)
UNSEEN(const JtFlags, flags)

static bool decline_events(void *state, G_GNUC_UNUSED JtTopic topic, G_GNUC_UNUSED JtCoverage *coverage, GError **error)
{
    return decline(state, error) != NULL;
}

static bool refuse_change(GError **error)
{
    return jt_fail(error, JT_ERROR_UNSUPPORTED, "nothing can be changed through metrics; " JT_ON_ITS_HOST);
}

static bool refuse_ceilings(G_GNUC_UNUSED void *state, G_GNUC_UNUSED JtEditor editor,
                            G_GNUC_UNUSED const JtRequest *request, G_GNUC_UNUSED JtOutcome *outcome, GError **error)
{
    return refuse_change(error);
}

static bool refuse_trace(G_GNUC_UNUSED void *state, G_GNUC_UNUSED JtTrace trace, G_GNUC_UNUSED const JtRequest *request,
                         G_GNUC_UNUSED JtOutcome *outcome, GError **error)
{
    return refuse_change(error);
}

static bool refuse_sentry(G_GNUC_UNUSED void *state, G_GNUC_UNUSED JtSentry **sentry, GError **error)
{
    return refuse_change(error);
}

const JtRuntime jt_metrics_runtime = {
    .name = JT_METRICS,
    .open = open_metrics,
    .close = close_metrics,
    .refresh = refresh,
    .read_events = read_events,
    .answers =
        {
            .vitals = answer_vitals,
            .threads = answer_threads,
            .code_heaps = answer_code_heaps,
            .rings = answer_rings,
            .savers = answer_savers,
            .cpu_use = decline_cpu_use,
            .memory_use = decline_memory_use,
            .compiles = decline_compiles,
            .running_compiles = decline_compiles,
            .methods = decline_methods,
            .jobs = decline_jobs,
            .limits = decline_limits,
            .limit_lookup = decline_limit_lookup,
            .flags = decline_flags,
            .events = decline_events,
        },
    .changes = {.ceilings = refuse_ceilings, .trace = refuse_trace, .sentry = refuse_sentry},
    .agent = &jt_metrics_agent,
};

/* Android's runtime. A file of dumps becomes one target for each process in it, and adb:PACKAGE is an app on a device.
 */
#include "core/runtime/art/adb.h"
#include "core/runtime/art/saver.h"
#include "core/runtime/runtime.h"

typedef struct {
    const JtContext *context;
    JtArtSource *process; /* the source, or NULL if that is a file which may hold dumps */
    JtArtReader reader;   /* of that file */
    guint taken;          /* its processes that have become targets */
    JtThreads threads;
    JtSavers savers;
} Art;

static void *open_art(JtContext *context)
{
    bool is_process = jt_source_is_of(context->source, JT_ART);
    if (!is_process && !jt_source_is_stream(context->source))
        return NULL;
    Art *art = g_new0(Art, 1);
    art->context = context;
    art->process = is_process ? (JtArtSource *)context->source : NULL;
    art->savers.list = jt_savers_new();
    return art;
}

static void close_art(void *state)
{
    Art *art = state;
    g_array_unref(art->savers.list);
    jt_art_reader_clear(&art->reader);
    g_free(art);
}

static bool read_line(void *state, const JtLine *line)
{
    Art *art = state;
    return jt_art_read_line(&art->reader, line);
}

static JtSource *take_process(void *state)
{
    Art *art = state;
    const GPtrArray *processes = art->reader.processes;
    if (!processes || art->taken >= processes->len)
        return NULL;
    return jt_art_source_new(processes->pdata[art->taken++], art->context->source);
}

static bool is_on_device(const Art *art)
{
    return art->process && art->process->on_device;
}

static bool answer_vitals(void *state, JtVitals *vitals)
{
    const Art *art = state;
    if (!is_on_device(art))
        return false;
    vitals->basis.route = "adb";
    vitals->uptime = art->process->uptime;
    vitals->rss = art->process->rss;
    return true;
}

static const JtThreads *answer_threads(void *state, G_GNUC_UNUSED GError **error)
{
    Art *art = state;
    if (!is_on_device(art))
        return NULL;
    art->threads = (JtThreads){
        .basis = {.route = "adb", .exact = true},
        .compilers = NAN,
        .compiler_cpu = art->process->jit_cpu,
        .compile_seconds = NAN,
    };
    return &art->threads;
}

static const JtSavers *answer_savers(void *state, G_GNUC_UNUSED GError **error)
{
    Art *art = state;
    if (!art->process)
        return NULL;
    g_array_set_size(art->savers.list, 0);
    jt_art_describe_saver(art->process, &art->savers);
    return &art->savers;
}

static bool take_dump(void *state, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    const Art *art = state;
    if (!is_on_device(art))
        return false;
    if (art->context->policy.no_attach)
        return jt_fail(error, JT_ERROR_REFUSED, "a dump signals the app, which --no-attach forbids");
    return jt_adb_dump(art->process, request->mode, outcome, error);
}

const JtRuntime jt_art_runtime = {
    .name = JT_ART,
    .open = open_art,
    .close = close_art,
    .read_line = read_line,
    .lines_answer = JT_ASKS_SAVERS,
    .take_process = take_process,
    .answers = {.vitals = answer_vitals, .threads = answer_threads, .savers = answer_savers},
    .changes = {.dump = take_dump},
    .scheme = "adb:",
    .open_scheme = jt_adb_open,
};

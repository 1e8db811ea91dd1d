/* The targets pane: one row that describes a target, and the header's line of sparklines. */
#include "core/collect/sample.h"
#include "core/model/standing.h"
#include "core/model/targets_pane.h"
#include "core/os/container.h"
#include "core/os/oom_watch.h"
#include "plugins/codecache/pane.h"
#include "plugins/compiles/totals.h"
#include "plugins/registry.h"
#include "plugins/targets/pace.h"
#include "plugins/targets/rules.h"

#define NOTABLE_GROWTH (1 << 20)

static const JtWord access_words[] = {
    {"proc", JT_STYLE_WARNING}, {"counters", JT_STYLE_WARNING}, {"gone", JT_STYLE_BAD}, {"stale", JT_STYLE_BAD}, {0}};

static const JtColumn columns[] = {
    [JT_TARGETS_PID] = {"pid", "PID", JT_ID, .keep = 9, .caption = "Process id", .help = "Process id on its host"},
    [JT_TARGETS_HOST] = {"host", "HOST", JT_TEXT, .keep = 7, .optional = true, .caption = "Host",
                         .help = "Where it runs, if it is reached over HTTP"},
    [JT_TARGETS_CONTAINER] = {"container", "CONTAINER", JT_TEXT, .keep = 7, .optional = true,
                              .then_by = &columns[JT_TARGETS_HOST], .caption = "Container", .added = 2,
                              .help = "The pod or the container that it runs in"},
    [JT_TARGETS_USER] = {"user", "USER", JT_TEXT, .keep = 2, .caption = "User", .help = "Who it runs as"},
    [JT_TARGETS_VERSION] = {"version", "VERSION", JT_TEXT, .keep = 6, .caption = "Version",
                            .help = "The runtime's version"},
    [JT_TARGETS_UPTIME] = {"uptime", "UP", JT_SECONDS, .keep = 1, .caption = "Up for", .help = "Time since it started"},
    [JT_TARGETS_VERDICT] = {"verdict", "VERDICT", JT_TEXT, .keep = 8, .optional = true, .words = jt_diagnosis_words,
                            .ranked = true, .then_by = &columns[JT_TARGETS_ALERTS], .caption = "Verdict", .added = 1,
                            .help = "Of an open target: at-fault, unknown, warming or clear (it is not the JIT)"},
    [JT_TARGETS_SEVERITY] =
        {"severity", "SEVERITY", JT_TEXT, .keep = 8, .optional = true, .words = jt_standing_words, .ranked = true,
         .then_by = &columns[JT_TARGETS_VERDICT], .caption = "Severity", .added = 2,
         .help = "Through Prometheus: critical, warning or none, by its worst alert; unknown if not judged"},
    [JT_TARGETS_ALERTS] = {"alerts", "ALERTS", JT_COUNT, .keep = 6, .optional = true,
                           .then_by = &columns[JT_TARGETS_NAME], .caption = "Alerts firing", .added = 2,
                           .help = "Through Prometheus: how many of its alerts are firing"},
    [JT_TARGETS_ALERT] = {"alert", "ALERT", JT_TEXT, .keep = 9, .optional = true, .caption = "Worst alert", .added = 2,
                          .help = "Through Prometheus: the rule of its worst alert"},
    [JT_TARGETS_CPU] = {"cpu", "CPU", JT_SHARE, .keep = 3, .trend = true, .caption = "CPU", .added = 1,
                        .help = "CPU used by the whole process; 100% is one core"},
    [JT_TARGETS_JIT_CPU] = {"jit_cpu", "JIT CPU", JT_SHARE, .keep = 8, .trend = true, .caption = "Compilers' CPU",
                            .help = "CPU used by compiler threads; 100% is one core"},
    [JT_TARGETS_COMPILE_TIME] = {"compile_time", "COMPILE TIME", JT_SECONDS, .keep = 7, .trend = true, .optional = true,
                                 .caption = "Compile time a second", .added = 1,
                                 .help = "Over HTTP: seconds of finished compiles a second, by the clock; not CPU"},
    [JT_TARGETS_COMPILES] = {"compiles", "COMPILES", JT_COUNT, .keep = 3, .metric = "compiles_total",
                             .caption = "Compiles", .help = "Compiles finished since it started"},
    [JT_TARGETS_COMPILE_RATE] = {"compile_rate", "RATE", JT_RATE, .keep = 4, .trend = true, .caption = "Compile rate",
                                 .help = "Compiles finished a second"},
    [JT_TARGETS_RECENT_RATE] = {"recent_rate", "RECENT RATE", JT_RATE, .caption = "Over the last 5 s", .added = 1,
                                .help = "The same over the last 5 s"},
    [JT_TARGETS_CALM] = {"calm", "CALM FOR", JT_SECONDS, .caption = "JIT calm for", .added = 1,
                         .help = "How long the JIT has been seen to have little to do; 0 while it is busy"},
    [JT_TARGETS_CLASS_RATE] = {"class_rate", "NEW CLASSES", JT_RATE, .caption = "New classes", .added = 3,
                               .help = "Classes loaded a second, over the last 5 s"},
    [JT_TARGETS_FAILED] = {"failed_compiles", "FAILED", JT_COUNT, .metric = "failed_compiles_total",
                           .caption = "Failed compiles", .help = "Compiles that bailed out"},
    [JT_TARGETS_RSS] = {"rss", "RSS", JT_BYTES, .keep = 8, .trend = true, .caption = "Resident memory",
                        .help = "Resident memory"},
    [JT_TARGETS_MEMORY_LIMIT] = {"memory_limit", "LIMIT", JT_BYTES, .keep = 5, .caption = "Memory limit",
                                 .help = "The memory limit of its cgroup"},
    [JT_TARGETS_HEADROOM] = {"headroom", "HEADROOM", JT_BYTES, .caption = "Left under the limit",
                             .help = "What the cgroup has left under that limit"},
    [JT_TARGETS_CODE_CACHE] = {"code_cache", "CODE CACHE", JT_SHARE, .caption = "Code cache in use",
                               .help = "Share of the code cache in use"},
    [JT_TARGETS_QUEUE] = {"queue", "QUEUE", JT_COUNT, .caption = "Compiles queued",
                          .help = "Compiles waiting for a thread; the console asks only while it shows compiles"},
    [JT_TARGETS_COMPILE_GROWTH] = {"compile_growth", "COMPILING", JT_BYTES, .precision = JT_ESTIMATED,
                                   .caption = "Running compiles take", .added = 1,
                                   .help =
                                       "Fresh memory of all running compiles together: the most since the last sample"},
    [JT_TARGETS_ARMED] = {"armed", "ARMED", JT_FLAG,
                          .caption = "It keeps compiler memory statistics, so it takes memory ceilings.",
                          .help = "Launched with compiler memory statistics, so it takes memory ceilings"},
    [JT_TARGETS_MEMORY] = {"memory", "MEMORY READ", JT_FLAG, .caption = "jittop reads this JVM's memory.", .added = 1,
                           .help = "jittop reads the JVM's own memory; unknown until the target is opened"},
    [JT_TARGETS_FROZEN] = {"frozen", "FROZEN", JT_FLAG, .caption = "It is held by a signal or a debugger.", .added = 1,
                           .help = "The process is stopped, as by SIGSTOP or a debugger"},
    [JT_TARGETS_ACCESS] =
        {"access", "ACCESS", JT_TEXT, .keep = 7, .words = access_words, .caption = "Reached by",
         .help = "The most that can be read: attach (everything), memory, counters, proc (CPU and memory), probe, "
                 "jolokia, metrics, prometheus, adb or file"},
    [JT_TARGETS_ENGINE] = {"engine", "ENGINE", JT_TEXT, .caption = "Language engine", .added = 2,
                           .help = "Truffle and its version, where that is seen to run in the target"},
    [JT_TARGETS_ENGINE_ACCESS] = {"engine_access", "ENGINE ACCESS", JT_TEXT, .caption = "Its compiles are read from",
                                  .added = 2, .help = "The best that tells of Truffle's compiles: log, jfr or memory"},
    [JT_TARGETS_EMBEDDED] = {"embedded", "EMBEDDED", JT_FLAG,
                             .caption = "The engine takes its options as -Dpolyglot.*.", .added = 2,
                             .help = "Truffle is embedded, so it takes its options as system properties"},
    [JT_TARGETS_RISKY_RECORDING] = {"risky_recording", "RISKY RECORDING", JT_FLAG,
                                    .caption = "A flight recording could harm the engine now.", .added = 2,
                                    .help = "Starting a flight recording could harm Truffle now, and so takes force"},
    [JT_TARGETS_DAMAGE] = {"damage", "DAMAGE", JT_TEXT, .caption = "Read only in part", .added = 1,
                           .help = "Why a file or a metrics page could be read only in part"},
    [JT_TARGETS_NOTE] = {"note", "NOTE", JT_TEXT, .role = JT_ROLE_NOTE, .unlisted = true,
                         .help = "Why the rest cannot be read"},
    [JT_TARGETS_NAME] = {"name", "NAME", JT_TEXT, .keep = 9, .then_by = &columns[JT_TARGETS_CONTAINER],
                         .help = "Main class, jar, program or file"},
};

static const JtSchema schema = {
    .id = "targets",
    .help = "What jittop can watch",
    JT_COLUMNS(columns),
    .name = JT_TARGETS_NAME,
    .sort = JT_TARGETS_PID,
    .reverse = true,
};

typedef struct {
    bool started;
    JtCgroup *cgroup;
    char *user;
    char *container;
    JtOomWatch oom_watch;
    double seconds, cpu, process_cpu, compiles, compile_seconds; /* of the last sample */
    JtPace pace;
} State;

static void clear(void *data)
{
    State *state = data;
    g_clear_pointer(&state->cgroup, jt_cgroup_free);
    g_free(state->user);
    g_free(state->container);
}

static void describe_process(State *state, const JtSample *sample, JtRow *row)
{
    const JtProcess *process = sample->source->process;
    if (!state->started) {
        state->cgroup = jt_cgroup_of(process);
        state->user = jt_process_user(process);
        state->container = jt_container_of(process);
        state->oom_watch = jt_oom_watch_start(state->cgroup, sample->look->now.seconds);
    }
    jt_oom_watch_follow(&state->oom_watch, state->cgroup, sample->look->now.seconds);
    JtCgroupMemory memory =
        sample->look->open ? jt_cgroup_memory(state->cgroup) : jt_cgroup_memory_shared(state->cgroup);
    jt_row_set_text(row, JT_TARGETS_USER, state->user);
    jt_row_set_text(row, JT_TARGETS_CONTAINER, state->container);
    jt_row_set(row, JT_TARGETS_UPTIME, floor(jt_process_age(process)));
    jt_row_set(row, JT_TARGETS_RSS, process->stat.rss);
    jt_row_set(row, JT_TARGETS_FROZEN, g_ascii_toupper(process->stat.state) == 'T');
    jt_row_set(row, JT_TARGETS_MEMORY_LIMIT, memory.limit);
    jt_row_set(row, JT_TARGETS_HEADROOM, memory.headroom);
}

static void describe_vitals(const JtVitals *vitals, JtRow *row)
{
    jt_row_set_text(row, JT_TARGETS_ACCESS, vitals->basis.route);
    jt_row_set_text(row, JT_TARGETS_NOTE, vitals->basis.caveat);
    jt_row_set(row, JT_TARGETS_UPTIME, floor(vitals->uptime));
    jt_row_set(row, JT_TARGETS_RSS, vitals->rss);
    jt_row_set(row, JT_TARGETS_COMPILES, vitals->compiles);
    jt_row_set(row, JT_TARGETS_FAILED, vitals->failed_compiles);
    jt_row_set(row, JT_TARGETS_ARMED, vitals->armed);
    jt_row_set(row, JT_TARGETS_MEMORY, vitals->memory);
}

static void describe_guest(const JtGuest *guest, const JtSource *source, JtRow *row)
{
    if (!guest)
        return;
    g_autofree char *engine = g_strconcat("Truffle ", guest->version, NULL);
    jt_row_set_text(row, JT_TARGETS_ENGINE, g_strchomp(engine));
    jt_row_set_text(row, JT_TARGETS_ENGINE_ACCESS, guest->route);
    if (!source->process)
        return;
    jt_row_set(row, JT_TARGETS_EMBEDDED, guest->is_embedded);
    jt_row_set(row, JT_TARGETS_RISKY_RECORDING, guest->fears_recording);
}

static void describe_rates(State *state, const JtSample *sample, const JtVitals *vitals, JtRow *row)
{
    const JtThreads *threads = jt_ask_threads(sample->subject, NULL);
    double now = sample->look->now.seconds;
    double elapsed = state->started ? now - state->seconds : NAN;
    double compiles = row->cells[JT_TARGETS_COMPILES].number;
    double cpu = threads ? threads->compiler_cpu : NAN;
    jt_row_set(row, JT_TARGETS_COMPILE_RATE, (compiles - state->compiles) / elapsed);
    /* CPU time comes in ticks of 10 ms, which over a short interval can exceed what the threads could use. */
    double share = (cpu - state->cpu) / elapsed;
    if (threads && share >= 0)
        jt_row_set(row, JT_TARGETS_JIT_CPU, fmin(share, threads->compilers));
    double compile_seconds = threads ? threads->compile_seconds : NAN;
    jt_row_set(row, JT_TARGETS_COMPILE_TIME, (compile_seconds - state->compile_seconds) / elapsed);
    state->compile_seconds = compile_seconds;
    double process_cpu = sample->source->process ? sample->source->process->stat.cpu : vitals->cpu;
    jt_row_set(row, JT_TARGETS_CPU, (process_cpu - state->process_cpu) / elapsed);
    double work = isnan(cpu) ? compile_seconds : cpu;
    JtPaceReading reading = {
        .seconds = now,
        .compiles = compiles,
        .work = work,
        .cpu = process_cpu,
        .classes = vitals->classes,
    };
    jt_pace_add(&state->pace, reading);
    jt_row_set(row, JT_TARGETS_CLASS_RATE, round(state->pace.class_rate));
    jt_row_set(row, JT_TARGETS_RECENT_RATE, round(state->pace.rate * 10) / 10);
    jt_row_set(row, JT_TARGETS_CALM, floor(state->pace.calm));
    state->process_cpu = process_cpu;
    state->seconds = now;
    state->cpu = cpu;
    state->compiles = compiles;
}

static void summarise_panes(JtSample *sample, JtRow *row)
{
    JtCompileTotals compiles = jt_compile_totals(sample);
    const JtTable *heaps = jt_sample_pane(sample, &jt_codecache_plugin);
    double used = 0;
    double size = 0;
    for (guint i = 0; i < heaps->rows->len; i++) {
        used += jt_row_number(jt_table_row(heaps, i), JT_CODECACHE_USED);
        size += jt_row_number(jt_table_row(heaps, i), JT_CODECACHE_SIZE);
    }

    jt_row_set(row, JT_TARGETS_QUEUE, compiles.queued);
    jt_row_set(row, JT_TARGETS_COMPILE_GROWTH, compiles.growth);
    jt_row_set(row, JT_TARGETS_CODE_CACHE, heaps->state == JT_PANE_OK ? used / size : NAN);
}

static JtTable *collect(void *data, JtSample *sample, G_GNUC_UNUSED GError **error)
{
    State *state = data;
    const JtSource *source = sample->source;
    JtTable *table = jt_table_new(&schema);
    JtRow *row = jt_table_add(table, source->identity.id);
    jt_row_set(row, JT_TARGETS_PID, source->identity.pid ? (double)source->identity.pid : NAN);
    jt_row_set_text(row, JT_TARGETS_NAME, source->identity.name);
    jt_row_set_text(row, JT_TARGETS_HOST, source->identity.address ? source->identity.host : NULL);
    jt_row_set_text(row, JT_TARGETS_VERSION, source->identity.version);
    JtVitals vitals = jt_ask_vitals(sample->subject);
    describe_vitals(&vitals, row);
    jt_row_set_text(row, JT_TARGETS_DAMAGE, source->reading.damage ? source->reading.damage : vitals.damage);
    if (source->process)
        describe_process(state, sample, row);
    describe_guest(jt_ask_guest(sample->subject), source, row);
    describe_rates(state, sample, &vitals, row);
    if (vitals.answers)
        summarise_panes(sample, row);
    state->started = true;
    return table;
}

/* The console draws this line in its header, for the selected target. */
static void draw_vitals(JtPen *pen, const JtScene *scene)
{
    const JtValue *cells = scene->row->cells;
    bool has_compile_time = !isnan(cells[JT_TARGETS_COMPILE_TIME].number);
    if (isnan(cells[JT_TARGETS_RSS].number) && isnan(cells[JT_TARGETS_JIT_CPU].number) && !has_compile_time)
        return;
    bool limited = !isnan(cells[JT_TARGETS_MEMORY_LIMIT].number);
    int words = limited ? 63 : 55;
    int width = CLAMP((jt_pen_room(pen) - words) * 2 / 5, 4, 40);
    if (has_compile_time)
        jt_scene_draw_trend(pen, scene, JT_TARGETS_COMPILE_TIME, "compile time a second", 1, width);
    else if (g_strcmp0(cells[JT_TARGETS_ACCESS].text, "probe") != 0 &&
             !jt_scene_draw_trend(pen, scene, JT_TARGETS_JIT_CPU, "JIT cpu", 1, width))
        jt_pen_printf(pen, JT_STYLE_DIM, "JIT cpu %*s", width + 5, "-");
    /* Steady memory sits at half height, and a spike keeps its scale after it has scrolled out. */
    const JtSeries *rss = jt_history_series(scene->history, scene->row, JT_TARGETS_RSS);
    double lowest = NAN;
    double highest = NAN;
    for (int i = 0; i < rss->length; i++) {
        lowest = fmin(lowest, rss->values[i]);
        highest = fmax(highest, rss->values[i]);
    }
    jt_scene_draw_trend(pen, scene, JT_TARGETS_RSS, "RSS", fmax(2 * lowest, highest), width);
    if (limited)
        jt_pen_printf(pen, JT_STYLE_PLAIN, " of %s", jt_format(JT_BYTES, cells[JT_TARGETS_MEMORY_LIMIT].number).text);
    if (!isnan(cells[JT_TARGETS_CODE_CACHE].number)) {
        jt_pen_text(pen, JT_STYLE_DIM, "  code cache ");
        jt_pen_gauge(pen, cells[JT_TARGETS_CODE_CACHE].number, MIN(width / 2, 10));
        jt_pen_printf(pen, JT_STYLE_STRONG, " %s", jt_format(JT_SHARE, cells[JT_TARGETS_CODE_CACHE].number).text);
    }
    if (!isnan(cells[JT_TARGETS_QUEUE].number)) {
        jt_pen_text(pen, JT_STYLE_DIM, "  queue ");
        jt_pen_text(pen, JT_STYLE_STRONG, jt_format(JT_COUNT, cells[JT_TARGETS_QUEUE].number).text);
    } else if (cells[JT_TARGETS_COMPILE_GROWTH].number >= NOTABLE_GROWTH) {
        JtFigure growth;
        jt_pen_text(pen, JT_STYLE_DIM, "  JIT ");
        jt_pen_text(pen, JT_STYLE_STRONG, jt_row_display(scene->row, JT_TARGETS_COMPILE_GROWTH, &growth));
    }
}

static void draw_detail(JtPen *pen, const JtScene *scene)
{
    const char *note = scene->row->cells[JT_TARGETS_NOTE].text;
    if (note)
        jt_pen_paragraph(pen, JT_STYLE_WARNING, note);
}

static void describe_ending(void *data, const JtTable *pane, JtEndNotes *ending)
{
    GString *text = ending->text;
    const State *state = data;
    const JtValue *cells = jt_table_row(pane, 0)->cells;
    if (!isnan(cells[JT_TARGETS_HEADROOM].number))
        g_string_append_printf(text, " Its RSS was %s, with %s of the cgroup's %s left.",
                               jt_format(JT_BYTES, cells[JT_TARGETS_RSS].number).text,
                               jt_format(JT_BYTES, cells[JT_TARGETS_HEADROOM].number).text,
                               jt_format(JT_BYTES, cells[JT_TARGETS_MEMORY_LIMIT].number).text);
    else if (!isnan(cells[JT_TARGETS_RSS].number))
        g_string_append_printf(text, " Its RSS was %s, with no known limit.",
                               jt_format(JT_BYTES, cells[JT_TARGETS_RSS].number).text);
    JtOomAnswer answer = jt_oom_watch_ask(&state->oom_watch, state->cgroup, jt_moment_now().seconds);
    ending->was_oom_killed = answer == JT_OOM_KILLED;
    if (ending->was_oom_killed)
        g_string_append(text, " The cgroup counted an OOM kill.");
    else if (answer == JT_OOM_NOT_KILLED)
        g_string_append(text, " The cgroup counted no OOM kill.");
}

const JtPlugin jt_targets_plugin = {
    .schema = &schema,
    .tab = {.key = "1", .rank = 1, .appeal = -1},
    .traits = JT_CONTINUOUS | JT_FLEET_WIDE | JT_NEEDS_RATES,
    .needs = {.questions = JT_ASKS_THREADS, JT_PANES(&jt_compiles_plugin, &jt_codecache_plugin)},
    .state = {.size = sizeof(State), .clear = clear},
    .collect = collect,
    .describe_ending = describe_ending,
    .draw = {.header = draw_vitals, .detail = draw_detail},
    .rules = jt_target_rules,
};

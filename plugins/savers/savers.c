/* The savers pane: how often a profile saver wakes, and whether that achieves anything. */
#include "core/collect/alerts.h"
#include "core/model/rate.h"
#include "core/runtime/art/adb.h"
#include "core/runtime/art/dumps.h"
#include "plugins/registry.h"

#define RATE_WINDOW_SECONDS 120
#define LEAST_WATCH_SECONDS 2
#define LEAST_WATCHED_WAKEUPS 2
#define TIMELINE_WIDTH 16

enum {
    WAKEUP_RATE,
    WRITE_RATE,
    WAKEUPS,
    WRITES,
    FRUITLESS,
    HOT_SPIKES,
    SKIPPED,
    FAILED,
    BYTES_WRITTEN,
    WORK,
    SLEEP,
    NOTIFICATIONS,
    QUERIES,
    ACTIVITY,
    PERIOD,
    BASIS,
    DUMPED,
    KNOB,
    PID,
    NAME,
};

static const JtColumn columns[] = {
    [WAKEUP_RATE] = {"wakeup_rate", "WAKING", JT_SLOW_RATE, .keep = 8, .trend = true, .help = "Wake-ups a minute"},
    [WRITE_RATE] = {"write_rate", "WRITING", JT_SLOW_RATE, .keep = 7, .trend = true, .help = "Writes a minute"},
    [WAKEUPS] = {"wakeups", "WAKE-UPS", JT_COUNT, .metric = "wakeups_total", .keep = 9,
                 .help = "Returns from its wait"},
    [WRITES] = {"writes", "WRITES", JT_COUNT, .metric = "writes_total", .keep = 8, .help = "Profiles written"},
    [FRUITLESS] = {"fruitless", "FRUITLESS", JT_SHARE, .keep = 7, .help = "Share of wake-ups that wrote nothing"},
    [HOT_SPIKES] = {"hot_spikes", "SPIKES", JT_COUNT, .metric = "hot_spikes_total", .keep = 4,
                    .help =
                        "Signals sent before the period was over; not a subset of wake-ups, and unknown on Android 7"},
    [SKIPPED] = {"skipped_writes", "SKIPPED", JT_COUNT, .metric = "skipped_writes_total", .keep = 3,
                 .help = "Passes with too little new to write"},
    [FAILED] = {"failed_writes", "FAILED", JT_COUNT, .metric = "failed_writes_total", .keep = 2,
                .help = "Writes that failed"},
    [BYTES_WRITTEN] = {"bytes_written", "WRITTEN", JT_BYTES, .metric = "written_bytes_total", .keep = 2,
                       .help = "Bytes written"},
    [WORK] = {"work", "WORK", JT_SECONDS, .metric = "work_seconds_total", .keep = 1, .help = "Time in passes"},
    [SLEEP] = {"sleep", "SLEEP", JT_SECONDS, .metric = "sleep_seconds_total", .help = "Time in waits that have ended"},
    [NOTIFICATIONS] = {"notifications", "NOTIFIED", JT_COUNT, .metric = "notifications_total",
                       .help = "Times that it was told of new work"},
    [QUERIES] = {"queries", "QUERIES", JT_COUNT, .metric = "queries_total",
                 .help = "ART's looks at its code cache: one for each profile and pass"},
    [ACTIVITY] = {"activity", "ACTIVITY", JT_SLOW_RATE, .keep = 9, .trend = true, .optional = true,
                  .precision = JT_ESTIMATED,
                  .help = "Over adb, the thread's waits a minute. They are not wake-ups, but none means no wake-up"},
    [PERIOD] = {"period", "PERIOD", JT_SECONDS, .keep = 6, .optional = true, .help = "Its least time between passes"},
    [BASIS] = {"basis", "BASIS", JT_TEXT, .help = "What the rates cover: live, two dumps, or the process's lifetime"},
    [DUMPED] = {"dumped", "DUMPED", JT_TEXT, .help = "The time of the dump that the counters are from"},
    [KNOB] = {"knob", "KNOB", JT_TEXT, .help = "The knob that sets its period"},
    [PID] = {"pid", "PID", JT_ID, .keep = 1, .help = "Its process"},
    [NAME] = {"name", "SAVER", JT_TEXT, .keep = 9, .help = "The saver or, on Android, its process"},
};

enum { DUMP_WAKEUPS, DUMP_WRITES, DUMP_SPIKES, DUMP_TIME };

static const JtColumn dump_columns[] = {
    [DUMP_WAKEUPS] = {"wakeups", "WAKE-UPS", JT_COUNT, .keep = 9, .bar = true, .help = "So far"},
    [DUMP_WRITES] = {"writes", "WRITES", JT_COUNT, .keep = 8, .help = "So far"},
    [DUMP_SPIKES] = {"hot_spikes", "SPIKES", JT_COUNT, .keep = 7, .help = "So far"},
    [DUMP_TIME] = {"time", "TIME", JT_TEXT, .keep = 9, .help = "As the device wrote it"},
};

static const JtSchema dump_schema = {"dumps", "Its dumps, oldest first", JT_COLUMNS(dump_columns), DUMP_TIME,
                                     .sort = JT_UNSORTED};

static const JtSchema schema = {
    "savers",        "Profile savers' wake-ups and writes",          JT_COLUMNS(columns), NAME,
    .sort = WAKEUPS, JT_DETAILS(&jt_art_figure_schema, &dump_schema)};

typedef struct {
    JtRate wakeups, writes;
    double since, first_wakeups; /* at the first look */
    bool watched;                /* for long enough to give rates */
} Rates;

typedef struct {
    JtArtReader reader;
    guint taken;       /* processes that have become targets */
    GHashTable *rates; /* of a probe's savers, by row key */
    JtRate activity;
} State;

static void clear(void *data)
{
    State *state = data;
    jt_art_reader_clear(&state->reader);
    g_clear_pointer(&state->rates, g_hash_table_unref);
}

static const char *read_line(void *data, G_GNUC_UNUSED JtSample *sample, const JtLine *line)
{
    return jt_art_read_line(&((State *)data)->reader, line) ? "art" : NULL;
}

static JtSource *take_process(void *data, const JtSource *file)
{
    State *state = data;
    const GPtrArray *processes = state->reader.processes;
    return processes && state->taken < processes->len ? jt_art_source_new(processes->pdata[state->taken++], file)
                                                      : NULL;
}

static JtRow *add_row(JtTable *table, const JtIdentity *identity, double serial, const char *name)
{
    g_autofree char *key = g_strdup_printf("%s %.0f", identity->id, serial);
    JtRow *row = jt_table_add(table, key);
    jt_row_set(row, PID, identity->pid ? (double)identity->pid : NAN);
    jt_row_set_text(row, NAME, name);
    return row;
}

static void set_fruitless(JtRow *row)
{
    double share = 1 - row->cells[WRITES].number / row->cells[WAKEUPS].number;
    jt_row_set(row, FRUITLESS, row->cells[WAKEUPS].number > 0 ? (share < 0 ? 0 : share) : NAN);
}

/* A glance at a slow counter gives 0 or far too much, so the program's lifetime stands in at first. */
static void set_probe_rates(JtRow *row, Rates *rates, const JtSample *sample)
{
    gint64 started = sample->source->identity.started;
    double lifetime = started ? (double)(sample->now.time - started) / G_USEC_PER_SEC : NAN;
    double now = sample->now.seconds;
    double wakeups = row->cells[WAKEUPS].number;
    double writes = row->cells[WRITES].number;
    double waking = jt_rate_update(&rates->wakeups, now, wakeups, RATE_WINDOW_SECONDS);
    double writing = jt_rate_update(&rates->writes, now, writes, RATE_WINDOW_SECONDS);
    double span = now - rates->since;
    double telling = fmax(wakeups - rates->first_wakeups, wakeups / lifetime * span); /* seen, or due */
    rates->watched |= span >= RATE_WINDOW_SECONDS || (span >= LEAST_WATCH_SECONDS && telling >= LEAST_WATCHED_WAKEUPS);
    bool live = rates->watched || !(lifetime > 0);
    jt_row_set(row, WAKEUP_RATE, live ? waking : wakeups / lifetime);
    jt_row_set(row, WRITE_RATE, live ? writing : writes / lifetime);
    jt_row_set_text(row, BASIS, live ? "live" : "lifetime");
}

static bool is_provisional(const JtRow *row)
{
    return !row->cells[DUMPED].text && g_strcmp0(row->cells[BASIS].text, "lifetime") == 0;
}

static void add_probe_savers(State *state, const JtSample *sample, const JtSegment *segment, JtTable *table)
{
    static const int words[][2] = {
        {WAKEUPS, JT_SAVER_WAKEUPS},
        {WRITES, JT_SAVER_WRITES},
        {HOT_SPIKES, JT_SAVER_HOT_SPIKES},
        {SKIPPED, JT_SAVER_SKIPPED},
        {FAILED, JT_SAVER_FAILED},
        {BYTES_WRITTEN, JT_SAVER_BYTES},
        {NOTIFICATIONS, JT_SAVER_NOTIFICATIONS},
    };
    g_autoptr(GHashTable) before = state->rates;
    state->rates = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (const JtProbeRecord *saver = NULL; (saver = jt_segment_next(segment, JT_TYPE_SAVER, saver));) {
        JtRow *row =
            add_row(table, &sample->source->identity, jt_record_figure(saver, JT_SERIAL), jt_record_name(saver));
        const JtProbeRecord *knob = jt_segment_knob_of(segment, saver);
        const Rates *earlier = before ? g_hash_table_lookup(before, row->key) : NULL;
        Rates *rates = earlier ? g_memdup2(earlier, sizeof *earlier) : g_new0(Rates, 1);
        for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
            jt_row_set(row, words[i][0], jt_record_figure(saver, words[i][1]));
        jt_row_set(row, WORK, jt_record_figure(saver, JT_SAVER_WORK) / 1e9);
        jt_row_set(row, SLEEP, jt_record_figure(saver, JT_SAVER_SLEEP) / 1e9);
        if (!earlier)
            *rates = (Rates){.since = sample->now.seconds, .first_wakeups = row->cells[WAKEUPS].number};
        set_probe_rates(row, rates, sample);
        if (is_provisional(row) && !table->partial)
            table->partial = g_strdup("rates cover the program's lifetime until a few wake-ups have been watched");
        jt_row_set(row, PERIOD, knob && jt_knob_unit(knob) == JT_SECONDS ? jt_knob_figure(knob, JT_KNOB_VALUE) : NAN);
        jt_row_set_text(row, KNOB, jt_record_name(knob));
        set_fruitless(row);
        g_hash_table_insert(state->rates, g_strdup(row->key), rates);
    }
    if (table->rows->len == 0)
        table->reason = g_strdup("the program has published no saver");
}

/* Android 7 never counts a spike. Only it has the foreign dex marks. */
static double hot_spikes(const JtArtDump *dump)
{
    return isnan(dump->counters[JT_ART_FOREIGN_DEX_MARKS]) ? dump->counters[JT_ART_HOT_SPIKES] : NAN;
}

static void set_dump_rates(JtRow *row, const JtArtDump *latest, const JtArtDump *earlier)
{
    double span = earlier ? latest->time - earlier->time : NAN;
    bool between = earlier && span > 0 && latest->counters[JT_ART_WAKEUPS] >= earlier->counters[JT_ART_WAKEUPS] &&
                   latest->counters[JT_ART_WRITES] >= earlier->counters[JT_ART_WRITES];
    span = between ? span : latest->uptime;
    jt_row_set(row, WAKEUP_RATE,
               (latest->counters[JT_ART_WAKEUPS] - (between ? earlier->counters[JT_ART_WAKEUPS] : 0)) / span);
    jt_row_set(row, WRITE_RATE,
               (latest->counters[JT_ART_WRITES] - (between ? earlier->counters[JT_ART_WRITES] : 0)) / span);
    jt_row_set_text(row, BASIS, between ? "two dumps" : span > 0 ? "lifetime" : NULL);
}

/* The row shows the latest dump that has a saver. False if none has. */
static bool describe_dumps(JtRow *row, const JtArtProcess *process)
{
    static const int counters[][2] = {
        {WAKEUPS, JT_ART_WAKEUPS}, {WRITES, JT_ART_WRITES},   {SKIPPED, JT_ART_SKIPPED},
        {FAILED, JT_ART_FAILED},   {QUERIES, JT_ART_QUERIES}, {BYTES_WRITTEN, JT_ART_BYTES_WRITTEN},
    };
    const JtArtDump *latest = NULL;
    const JtArtDump *earlier = NULL;
    g_autoptr(JtTable) timeline = jt_table_new(&dump_schema);
    for (guint i = 0; i < process->dumps->len; i++) {
        const JtArtDump *dump = process->dumps->pdata[i];
        if (!dump->has_saver)
            continue;
        earlier = latest;
        latest = dump;
        JtRow *point = jt_table_add(timeline, jt_format(JT_ID, i).text);
        jt_row_set(point, DUMP_WAKEUPS, dump->counters[JT_ART_WAKEUPS]);
        jt_row_set(point, DUMP_WRITES, dump->counters[JT_ART_WRITES]);
        jt_row_set(point, DUMP_SPIKES, hot_spikes(dump));
        jt_row_set_text(point, DUMP_TIME, dump->time_text);
    }
    if (!latest)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
        jt_row_set(row, counters[i][0], latest->counters[counters[i][1]]);
    jt_row_set(row, HOT_SPIKES, hot_spikes(latest));
    jt_row_set(row, WORK, latest->counters[JT_ART_WORK_MS] / 1000);
    jt_row_set(row, SLEEP, latest->counters[JT_ART_SLEEP_MS] / 1000);
    jt_row_set_text(row, DUMPED, latest->time_text);
    set_dump_rates(row, latest, earlier);
    set_fruitless(row);
    if (latest->figures)
        jt_row_add_child(row, jt_table_ref(latest->figures));
    if (earlier)
        jt_row_add_child(row, g_steal_pointer(&timeline));
    return true;
}

static void add_art_saver(State *state, const JtSample *sample, const JtArtSource *art, JtTable *table)
{
    JtRow *row = add_row(table, &art->source.identity, 0, art->source.identity.name);
    bool dumped = art->process && describe_dumps(row, art->process);
    if (art->has_saver_thread) {
        jt_row_set(row, ACTIVITY,
                   jt_rate_update(&state->activity, sample->now.seconds, art->switches, RATE_WINDOW_SECONDS));
        table->partial = g_strdup(
            dumped
                ? "only ACTIVITY is live; the rest is from the last dump"
                : "activity is the thread's waits, not its wake-ups; exact counters need a dump (--exact, or its key)");
    } else if (!dumped) {
        const JtArtDump *last = art->process ? art->process->dumps->pdata[art->process->dumps->len - 1] : NULL;
        g_ptr_array_set_size(table->rows, 0);
        table->reason =
            g_strdup(last && !last->ended
                         ? "the dump ends before any saver's counters; from Android 14 they follow all the stacks"
                         : "this process has no profile saver: its JIT is off, or all its code is compiled ahead");
    } else if (isnan(row->cells[WAKEUPS].number)) {
        table->partial = g_strdup("the dump is cut off among the saver's counters");
    }
}

static JtTable *collect(void *data, JtSample *sample, GError **error)
{
    const JtArtSource *art = jt_art_source_of(sample->source);
    if (!art && !sample->source->segment)
        return jt_fail_null(error, JT_ERROR_UNSUPPORTED, "savers come from a probe, an Android dump or adb:PACKAGE");
    const JtSegment *segment = art ? NULL : jt_sample_segment(sample, error);
    if (!art && !segment)
        return NULL;
    JtTable *table = jt_table_new(&schema);
    if (art)
        add_art_saver(data, sample, art, table);
    else
        add_probe_savers(data, sample, segment, table);
    return table;
}

static void draw_detail(JtPen *pen, const JtScene *scene)
{
    const JtTable *figures = jt_row_child(scene->row, "jit");
    if (scene->snapshot->state != JT_TARGET_FILE) {
        jt_scene_draw_trend(pen, scene, ACTIVITY, "activity", 0, TIMELINE_WIDTH);
        jt_scene_draw_trend(pen, scene, WAKEUP_RATE, "waking", 0, TIMELINE_WIDTH);
        jt_scene_draw_trend(pen, scene, WRITE_RATE, "writing", scene->row->cells[WAKEUP_RATE].number, TIMELINE_WIDTH);
    }
    for (guint i = 0; !pen->y && i < jt_table_length(figures); i++) {
        JtFigure scratch;
        const JtRow *figure = jt_table_row(figures, i);
        if ((strstr(jt_row_name(figure), "compiles") || i == 0) && jt_pen_room(pen) > 26) {
            jt_pen_printf(pen, JT_STYLE_DIM, "%s%s ", pen->x > 1 ? "  " : "", jt_row_name(figure));
            jt_pen_printf(pen, JT_STYLE_PLAIN, "%s", jt_row_display(figure, 0, &scratch));
        }
    }
    jt_pen_newline(pen);
}

static void check_churn(JtRuleRun *run, G_GNUC_UNUSED const JtSnapshot *snapshot, const JtTable *pane)
{
    const double enough_wakeups = 10;
    for (guint i = 0; i < pane->rows->len; i++) {
        const JtRow *row = jt_table_row(pane, i);
        const JtValue *cells = row->cells;
        double wasted = cells[WAKEUP_RATE].number - cells[WRITE_RATE].number;
        if (cells[WAKEUPS].number >= enough_wakeups && !is_provisional(row) &&
            jt_rule_passed(run, jt_row_name(row), wasted))
            jt_rule_report(run, jt_row_name(row), "%s wakes %s but writes %s; raise its %s", jt_row_name(row),
                           jt_format(JT_SLOW_RATE, cells[WAKEUP_RATE].number).text,
                           jt_format(JT_SLOW_RATE, cells[WRITE_RATE].number).text,
                           cells[DUMPED].text ? "-Xps-max-notification-before-wake, or compile the app ahead of time"
                                              : "minimum period");
    }
}

static const JtRule rules[] = {
    {"saver-churn", JT_WARNING, JT_SLOW_RATE, 0.1, false, "Wake-ups that write nothing", check_churn},
    {0},
};

static const char *exact_label(const JtSnapshot *snapshot)
{
    return g_strcmp0(snapshot->identity.runtime, "art") == 0 ? "dump" : NULL;
}

static const JtAction actions[] = {{"savers.dump", jt_adb_dump}, {0}};

const JtPlugin jt_savers_plugin = {
    .schema = &schema,
    .key = "7",
    .continuous = true,
    .fleet_wide = true,
    .needs_rates = true,
    .state_size = sizeof(State),
    .clear = clear,
    .scheme = "adb:",
    .open = jt_adb_open,
    .read_line = read_line,
    .take_process = take_process,
    .collect = collect,
    .draw_detail = draw_detail,
    .actions = actions,
    .rules = rules,
    .exact_action = "savers.dump",
    .exact_label = exact_label,
};

/* The savers pane: how often a profile saver wakes, and whether that achieves anything. */
#include "core/collect/alerts.h"
#include "core/collect/sample.h"
#include "core/model/rate.h"
#include "core/runtime/changes.h"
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
    [WAKEUP_RATE] = {"wakeup_rate", "WAKING", JT_SLOW_RATE, .keep = 8, .trend = true, .caption = "Wake-up rate",
                     .help = "Wake-ups a minute"},
    [WRITE_RATE] = {"write_rate", "WRITING", JT_SLOW_RATE, .keep = 7, .trend = true, .caption = "Write rate",
                    .help = "Writes a minute"},
    [WAKEUPS] = {"wakeups", "WAKE-UPS", JT_COUNT, .metric = "wakeups_total", .keep = 9, .caption = "Wake-ups",
                 .help = "Returns from its wait"},
    [WRITES] = {"writes", "WRITES", JT_COUNT, .metric = "writes_total", .keep = 8, .caption = "Profiles written",
                .help = "Profiles written"},
    [FRUITLESS] = {"fruitless", "FRUITLESS", JT_SHARE, .keep = 7, .caption = "Woke for nothing",
                   .help = "Share of wake-ups that wrote nothing"},
    [HOT_SPIKES] = {"hot_spikes", "SPIKES", JT_COUNT, .metric = "hot_spikes_total", .keep = 4,
                    .caption = "Early signals",
                    .help =
                        "Signals sent before the period was over; not a subset of wake-ups, and unknown on Android 7"},
    [SKIPPED] = {"skipped_writes", "SKIPPED", JT_COUNT, .metric = "skipped_writes_total", .keep = 3,
                 .caption = "Writes skipped", .help = "Passes with too little new to write"},
    [FAILED] = {"failed_writes", "FAILED", JT_COUNT, .metric = "failed_writes_total", .keep = 2,
                .caption = "Writes failed", .help = "Writes that failed"},
    [BYTES_WRITTEN] = {"bytes_written", "WRITTEN", JT_BYTES, .metric = "written_bytes_total", .keep = 2,
                       .caption = "Bytes written", .help = "Bytes written"},
    [WORK] = {"work", "WORK", JT_SECONDS, .metric = "work_seconds_total", .keep = 1, .caption = "Time at work",
              .help = "Time in passes"},
    [SLEEP] = {"sleep", "SLEEP", JT_SECONDS, .metric = "sleep_seconds_total", .caption = "Time asleep",
               .help = "Time in waits that have ended"},
    [NOTIFICATIONS] = {"notifications", "NOTIFIED", JT_COUNT, .metric = "notifications_total",
                       .caption = "Told of new work", .help = "Times that it was told of new work"},
    [QUERIES] = {"queries", "QUERIES", JT_COUNT, .metric = "queries_total", .caption = "Code cache queries",
                 .help = "ART's looks at its code cache: one for each profile and pass"},
    [ACTIVITY] = {"activity", "ACTIVITY", JT_SLOW_RATE, .keep = 9, .trend = true, .optional = true,
                  .precision = JT_ESTIMATED, .caption = "Its thread's waits",
                  .help = "Over adb, the thread's waits a minute. They are not wake-ups, but none means no wake-up"},
    [PERIOD] = {"period", "PERIOD", JT_SECONDS, .keep = 6, .optional = true, .caption = "Period",
                .help = "Its least time between passes"},
    [BASIS] = {"basis", "BASIS", JT_TEXT, .caption = "The rates cover",
               .help = "What the rates cover: live, two dumps, or the process's lifetime"},
    [DUMPED] = {"dumped", "DUMPED", JT_TEXT, .caption = "Dumped at",
                .help = "The time of the dump that the counters are from"},
    [KNOB] = {"knob", "KNOB", JT_TEXT, .role = JT_ROLE_KNOB, .caption = "Its period's knob",
              .help = "The knob that sets its period"},
    [PID] = {"pid", "PID", JT_ID, .keep = 1, .caption = "Process id", .help = "Its process"},
    [NAME] = {"name", "SAVER", JT_TEXT, .keep = 9, .help = "The saver or, on Android, its process"},
};

enum { DUMP_WAKEUPS, DUMP_WRITES, DUMP_SPIKES, DUMP_TIME };

static const JtColumn dump_columns[] = {
    [DUMP_WAKEUPS] = {"wakeups", "WAKE-UPS", JT_COUNT, .keep = 9, .bar = true, .help = "So far"},
    [DUMP_WRITES] = {"writes", "WRITES", JT_COUNT, .keep = 8, .help = "So far"},
    [DUMP_SPIKES] = {"hot_spikes", "SPIKES", JT_COUNT, .keep = 7, .help = "So far"},
    [DUMP_TIME] = {"time", "TIME", JT_TEXT, .keep = 9, .help = "As the device wrote it"},
};

static const JtSchema dump_schema = {
    .id = "dumps",
    .help = "Its dumps, oldest first",
    JT_COLUMNS(dump_columns),
    .name = DUMP_TIME,
    .sort = JT_UNSORTED,
};

static const JtSchema schema = {
    .id = "savers",
    .help = "Profile savers' wake-ups and writes",
    JT_COLUMNS(columns),
    .name = NAME,
    .sort = WAKEUPS,
    JT_DETAILS(&jt_jit_figure_schema, &dump_schema),
};

typedef struct {
    JtRate wakeups, writes, waits;
    double since, first_wakeups; /* at the first look */
    bool watched;                /* for long enough to give rates */
} Rates;

typedef struct {

    GHashTable *rates; /* by row key */
} State;

static void clear(void *data)
{
    State *state = data;

    g_clear_pointer(&state->rates, g_hash_table_unref);
}

/* A glance at a slow counter gives 0 or far too much, so the program's lifetime stands in at first. */
static void set_live_rates(JtRow *row, Rates *rates, const JtSample *sample)
{
    gint64 started = sample->source->identity.started;
    double lifetime = started ? (double)(sample->look->now.time - started) / G_USEC_PER_SEC : NAN;
    double now = sample->look->now.seconds;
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

static void set_counts(JtRow *row, const JtSaverCounts *counts)
{
    jt_row_set(row, WAKEUPS, counts->wakeups);
    jt_row_set(row, WRITES, counts->writes);
    jt_row_set(row, HOT_SPIKES, counts->hot_spikes);
    jt_row_set(row, SKIPPED, counts->skipped_writes);
    jt_row_set(row, FAILED, counts->failed_writes);
    jt_row_set(row, BYTES_WRITTEN, counts->bytes_written);
    jt_row_set(row, WORK, counts->work);
    jt_row_set(row, SLEEP, counts->sleep);
    jt_row_set(row, NOTIFICATIONS, counts->notifications);
    jt_row_set(row, QUERIES, counts->queries);
    double fruitless = 1 - counts->writes / counts->wakeups;
    if (counts->wakeups > 0)
        jt_row_set(row, FRUITLESS, fruitless < 0 ? 0 : fruitless);
}

/* `earlier` may be NULL. A count that has gone back belongs to another run of the process. */
static void set_dump_rates(JtRow *row, const JtSaverDump *latest, const JtSaverDump *earlier)
{
    const JtSaverCounts *counts = &latest->counts;
    bool comparable = earlier && latest->time > earlier->time && counts->wakeups >= earlier->counts.wakeups &&
                      counts->writes >= earlier->counts.writes;
    JtSaverCounts from = comparable ? earlier->counts : (JtSaverCounts){0};
    double span = comparable ? latest->time - earlier->time : latest->uptime;
    jt_row_set(row, WAKEUP_RATE, (counts->wakeups - from.wakeups) / span);
    jt_row_set(row, WRITE_RATE, (counts->writes - from.writes) / span);
    if (span > 0)
        jt_row_set_text(row, BASIS, comparable ? "two dumps" : "lifetime");
}

static JtTable *list_dumps(const GArray *dumps)
{
    JtTable *table = jt_table_new(&dump_schema);
    for (guint i = 0; i < dumps->len; i++) {
        const JtSaverDump *dump = &g_array_index(dumps, JtSaverDump, i);
        JtRow *row = jt_table_add(table, jt_format(JT_ID, dump->number).text);
        jt_row_set(row, DUMP_WAKEUPS, dump->counts.wakeups);
        jt_row_set(row, DUMP_WRITES, dump->counts.writes);
        jt_row_set(row, DUMP_SPIKES, dump->counts.hot_spikes);
        jt_row_set_text(row, DUMP_TIME, dump->time_text);
    }
    return table;
}

/* The row shows the latest, and there must be one. */
static void describe_dumps(JtRow *row, const JtSaver *saver)
{
    const JtSaverDump *latest = &g_array_index(saver->dumps, JtSaverDump, saver->dumps->len - 1);
    const JtSaverDump *earlier = saver->dumps->len > 1 ? latest - 1 : NULL;
    set_counts(row, &latest->counts);
    set_dump_rates(row, latest, earlier);
    jt_row_set_text(row, DUMPED, latest->time_text);
    if (saver->jit)
        jt_row_add_child(row, jt_table_ref(saver->jit));
    if (earlier)
        jt_row_add_child(row, list_dumps(saver->dumps));
}

static void describe(JtRow *row, const JtSaver *saver, Rates *rates, const JtSample *sample)
{
    int pid = sample->source->identity.pid;
    jt_row_set(row, PID, pid ? (double)pid : NAN);
    jt_row_set_text(row, NAME, saver->name);
    jt_row_set(row, PERIOD, saver->period);
    jt_row_set_text(row, KNOB, saver->knob);
    if (saver->is_live) {
        set_counts(row, &saver->counts);
        set_live_rates(row, rates, sample);
    } else if (saver->dumps && saver->dumps->len) {
        describe_dumps(row, saver);
    }
    if (!isnan(saver->waits))
        jt_row_set(row, ACTIVITY,
                   jt_rate_update(&rates->waits, sample->look->now.seconds, saver->waits, RATE_WINDOW_SECONDS));
}

static JtTable *collect(void *data, JtSample *sample, GError **error)
{
    State *state = data;
    const JtSavers *savers = jt_ask_savers(sample->subject, error);
    if (!savers)
        return NULL;
    JtTable *table = jt_table_new(&schema);
    JtBasis basis = savers->basis;
    g_autoptr(GHashTable) before = state->rates;
    state->rates = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < savers->list->len; i++) {
        const JtSaver *saver = &g_array_index(savers->list, JtSaver, i);
        g_autofree char *key = g_strdup_printf("%s %.0f", sample->source->identity.id, saver->serial);
        const Rates *earlier = before ? g_hash_table_lookup(before, key) : NULL;
        Rates fresh = {.since = sample->look->now.seconds, .first_wakeups = saver->counts.wakeups};
        Rates *rates = g_memdup2(earlier ? earlier : &fresh, sizeof *rates);
        JtRow *row = jt_table_add(table, key);
        describe(row, saver, rates, sample);
        if (saver->is_live && is_provisional(row))
            basis.caveat = "rates cover the program's lifetime until a few wake-ups have been watched";
        g_hash_table_insert(state->rates, g_steal_pointer(&key), rates);
    }
    jt_table_explain(table, &basis);
    return table;
}

static char *gist(const JtScene *scene)
{
    const JtValue *cells = scene->row->cells;
    if (!(cells[WAKEUPS].number > 1) || isnan(cells[FRUITLESS].number))
        return NULL;
    return g_strdup_printf("It has woken %s times, and %s of those wrote nothing.",
                           jt_format(JT_COUNT, cells[WAKEUPS].number).text,
                           jt_format(JT_SHARE, cells[FRUITLESS].number).text);
}

static void draw_detail(JtPen *pen, const JtScene *scene)
{
    const JtTable *figures = jt_row_child(scene->row, &jt_jit_figure_schema);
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
            jt_pen_printf(pen, JT_STYLE_PLAIN, "%s", jt_row_display(figure, JT_FIGURE_VALUE, &scratch));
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
        if (!(cells[WAKEUPS].number >= enough_wakeups) || is_provisional(row))
            continue;
        JtCase about = {.subject = jt_row_name(row), .row = row, .advice = "raise its minimum period"};
        if (cells[DUMPED].text)
            about.advice = "raise its -Xps-max-notification-before-wake, or compile the app ahead of time";
        if (jt_rule_passed(run, about.subject, wasted))
            jt_rule_report(run, about, "%s wakes %s but writes %s", about.subject,
                           jt_format(JT_SLOW_RATE, cells[WAKEUP_RATE].number).text,
                           jt_format(JT_SLOW_RATE, cells[WRITE_RATE].number).text);
    }
}

static const JtRule rules[] = {
    {
        .id = "saver-churn",
        .severity = JT_WARNING,
        .unit = JT_SLOW_RATE,
        .level = 0.1,
        .blame = JT_BLAMES_SAVER,
        .gist = "the saver '{}' {keeps|kept} waking for nothing",
        .help = "Wake-ups that write nothing",
        .check = check_churn,
    },
    {0},
};

static const char *exact_label(const JtSnapshot *snapshot)
{
    return g_strcmp0(snapshot->identity.runtime, "art") == 0 ? "dump" : NULL;
}

static bool run_dump(JtSample *sample, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    return jt_take_dump(sample->subject, request, outcome, error);
}

static const JtAction actions[] = {{"savers.dump", run_dump}, {0}};

const JtPlugin jt_savers_plugin = {
    .schema = &schema,
    .tab = {.key = "7", .rare = true},
    .traits = JT_CONTINUOUS | JT_FLEET_WIDE | JT_NEEDS_RATES,
    .needs = {.questions = JT_ASKS_SAVERS},
    .state = {.size = sizeof(State), .clear = clear},
    .collect = collect,
    .one_look_is_enough = jt_pane_has_nothing_to_measure,
    .draw = {.detail = draw_detail, .gist = gist},
    .rules = rules,
    .actions = actions,
    .exact = {.action = "savers.dump", .label = exact_label},
};

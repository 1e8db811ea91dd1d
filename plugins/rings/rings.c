/* The rings pane: how full a queue is, and how much history an overwrite ring holds. */
#include "core/collect/alerts.h"
#include "core/collect/sample.h"
#include "core/model/query.h"
#include "core/model/rate.h"
#include "plugins/registry.h"
#include "plugins/rings/draw.h"
#include "plugins/rings/pane.h"
#include "plugins/rings/sizing.h"

#define RATE_WINDOW_SECONDS 5

#define RETENTION_RULE "ring-retention"

static const JtColumn columns[] = {
    [RETENTION] =
        {"retention", "RETENTION", JT_SECONDS, .keep = 9, .low_is_bad = true, .optional = true,
         .then_by = &columns[OCCUPANCY], .caption = "History held",
         .help =
             "History that an overwrite ring holds: its capacity over its rate. A threshold here is the wanted one"},
    [OCCUPANCY] = {"occupancy", "FULL", JT_SHARE, .keep = 8, .bar = true, .trend = true, .kind_by = &columns[KIND],
                   .alarming_kind = JT_QUEUE_WORD, .caption = "Full",
                   .help = "Share in use; an overwrite ring stays full after its first lap"},
    [KIND] = {"kind", "KIND", JT_TEXT, .label = true, .keep = 2, .caption = "Kind",
              .help = "queue, which a consumer drains, or overwrite"},
    [CAPACITY] = {"capacity", "SIZE", JT_COUNT, .keep = 6, .caption = "Room for entries",
                  .help = "Entries that it can hold"},
    [USED] = {"used", "USED", JT_COUNT, .keep = 5, .caption = "Entries held", .help = "Entries that it holds"},
    [HIGH_WATER] = {"high_water", "HIGH", JT_COUNT, .keep = 1, .caption = "Most ever held",
                    .help = "The most that a queue has held, or was seen to"},
    [RATE] = {"rate", "RATE", JT_RATE, .keep = 8, .trend = true, .caption = "Write rate",
              .help = "Entries written a second"},
    [LAPS] = {"laps", "LAPS", JT_COUNT, .metric = "laps_total", .keep = 3, .optional = true, .caption = "Laps",
              .help = "Times that it has been written round"},
    [LOOKUPS] = {"lookups", "LOOKUPS", JT_COUNT, .metric = "lookups_total", .keep = 4, .optional = true,
                 .caption = "Lookups", .help = "Searches for an old entry; in MaTSa's log, races"},
    [LOST] = {"lost", "LOST", JT_COUNT, .metric = "lost_total", .keep = 7, .caption = "Lost",
              .help = "Lookups that met a newer epoch, and entries that a queue dropped"},
    [LOST_RATE] = {"lost_rate", "LOSING", JT_RATE, .keep = 8, .optional = true, .trend = true, .caption = "Loss rate",
                   .help = "Those a second"},
    [LOSS] = {"loss", "LOSS", JT_SHARE, .caption = "Share of lookups lost",
              .help = "Share of all lookups that were lost"},
    [PARTS] = {"parts", "PARTS", JT_COUNT, .caption = "Parts", .help = "Parts with an epoch each"},
    [MEMORY] = {"memory", "MEMORY", JT_BYTES, .caption = "Memory", .help = "What its entries take"},
    [WANTED] = {"wanted", "WANTED", JT_SECONDS, .caption = "History wanted", .help = "The wanted retention"},
    [NEEDED] = {"needed", "NEEDED", JT_COUNT, .role = JT_ROLE_NEEDED, .caption = "Entries needed",
                .help = "Entries that would hold it, in the busiest ring of those sized together"},
    [NEEDED_MEMORY] = {"needed_memory", "NEEDED MEMORY", JT_BYTES, .caption = "Memory needed",
                       .help = "What all of those rings would take at that size"},
    [SOURCE] = {"source", "SOURCE", JT_TEXT, .caption = "Source",
                .help = "probe, hotspot, io_uring, log4j, matsa, metrics or prometheus"},
    [KNOB] = {"knob", "KNOB", JT_TEXT, .role = JT_ROLE_KNOB, .caption = "Its size's knob",
              .help = "The knob that sets its size"},
    [NAME] = {"name", "RING", JT_TEXT, .keep = 9, .help = "Its name"},
};

static const JtSchema schema = {
    .id = "rings",
    .help = "Queues and history rings",
    JT_COLUMNS(columns),
    .name = NAME,
    .sort = RETENTION,
    .reverse = true,
    JT_DETAILS(&jt_part_schema, &jt_ring_thread_schema),
};

/* What is remembered of a ring from sample to sample. */
typedef struct {
    JtRate writes, losses;
    double written, last_count, high_water;
    double without_losses_at; /* the latest look, while none has had a count of losses; otherwise 0 */
} Past;

typedef struct {
    GHashTable *pasts; /* by row key */

} State;

static void clear(void *data)
{
    State *state = data;
    g_clear_pointer(&state->pasts, g_hash_table_unref);
}

static double write_rate(Past *past, const JtRing *ring, double seconds)
{
    if (isnan(ring->written))
        return ring->rate;
    if (ring->wraps_at > 0)
        past->written += fmod(ring->written - past->last_count + ring->wraps_at, ring->wraps_at);
    else
        past->written = ring->written;
    past->last_count = ring->written;
    return jt_rate_update(&past->writes, seconds, past->written, RATE_WINDOW_SECONDS);
}

/* A counter with labels is often not published until it first counts, so one that appears has risen from 0. */
static double loss_rate(Past *past, const JtRing *ring, double seconds)
{
    if (isnan(ring->lost)) {
        if (past->losses.count == 0)
            past->without_losses_at = seconds;
        return NAN;
    }
    if (past->without_losses_at > 0)
        jt_rate_update(&past->losses, past->without_losses_at, 0, RATE_WINDOW_SECONDS);
    past->without_losses_at = 0;
    return jt_rate_update(&past->losses, seconds, ring->lost, RATE_WINDOW_SECONDS);
}

static void describe(JtRow *row, const JtRing *ring, Past *past, const JtSample *sample)
{
    double seconds = sample->look->now.seconds;
    double rate = write_rate(past, ring, seconds);
    jt_row_set(row, OCCUPANCY, ring->used / ring->capacity);
    jt_row_set_text(row, KIND, ring->kind == JT_QUEUE ? JT_QUEUE_WORD : "overwrite");
    jt_row_set(row, CAPACITY, ring->capacity);
    jt_row_set(row, USED, ring->used);
    jt_row_set(row, RATE, rate);
    jt_row_set(row, LAPS, ring->laps);
    jt_row_set(row, LOOKUPS, ring->lookups);
    jt_row_set(row, LOST, ring->lost);
    jt_row_set(row, PARTS, ring->parts);
    jt_row_set(row, MEMORY, ring->memory);
    jt_row_set_text(row, SOURCE, ring->route);
    jt_row_set_text(row, KNOB, ring->knob);
    jt_row_set_text(row, NAME, ring->name);
    if (ring->details)
        jt_row_add_child(row, jt_table_ref(ring->details));
    if (sample->source->state == JT_TARGET_LIVE)
        jt_row_set(row, LOST_RATE, loss_rate(past, ring, seconds));
    if (ring->kind == JT_QUEUE) {
        past->high_water = fmax(past->high_water, fmax(ring->used, ring->high_water));
        jt_row_set(row, HIGH_WATER, past->high_water);
    } else {
        jt_row_set(row, LOSS, ring->lost / ring->lookups);
        jt_row_set(row, RETENTION, ring->capacity / rate);
    }
}

/* A ring that has gone is forgotten, and of two with one key only the first gets a row. */
static void add_rows(State *state, const JtSample *sample, const GArray *rings, JtTable *table)
{
    g_autoptr(GHashTable) before = state->pasts;
    state->pasts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < rings->len; i++) {
        const JtRing *ring = &g_array_index(rings, JtRing, i);
        g_autofree char *joined = g_strconcat(ring->route, " ", ring->key, NULL);
        g_autofree char *key = g_utf8_make_valid(joined, -1);
        if (g_hash_table_contains(state->pasts, key))
            continue;
        g_autofree void *old_key = NULL;
        void *past = NULL;
        if (!before || !g_hash_table_steal_extended(before, key, &old_key, &past))
            past = g_new0(Past, 1);
        describe(jt_table_add(table, key), ring, past, sample);
        g_hash_table_insert(state->pasts, g_steal_pointer(&key), past);
    }
}

static double threshold_retention(const JtSettings *settings)
{
    JtThreshold threshold = jt_thresholds_get(settings->thresholds, &schema, RETENTION);
    return threshold.below ? threshold.level : NAN;
}

static double wanted_retention(const JtSettings *settings)
{
    double level = jt_settings_level(settings, jt_plugins_find_rule(settings->plugins, RETENTION_RULE));
    return isnan(threshold_retention(settings)) ? level : threshold_retention(settings);
}

/* A viewer who has named no retention gets the server's. */
static void refit(JtTable *pane, const JtSettings *settings)
{
    double wanted = wanted_retention(settings);
    bool by_threshold = !isnan(threshold_retention(settings));
    if (!(wanted > 0) ||
        (!by_threshold &&
         !g_hash_table_contains(settings->levels, jt_plugins_find_rule(settings->plugins, RETENTION_RULE))))
        return;
    jt_rings_size_for(pane, wanted);
    if (!by_threshold && !pane->partial)
        pane->partial = g_strdup("the server raises " RETENTION_RULE " at its own level; a threshold alerts at yours");
}

static JtTable *collect(void *state, JtSample *sample, GError **error)
{
    JtRingScope scope = jt_sample_is_seen(sample, &jt_rings_plugin) ? JT_ALL_RINGS : JT_CHEAP_RINGS;
    g_auto(JtRings) rings = {0};
    if (!jt_ask_rings(sample->subject, scope, &rings, error))
        return NULL;
    JtTable *table = jt_table_new(&schema);
    add_rows(state, sample, rings.list, table);
    double wanted = wanted_retention(sample->settings);
    if (wanted > 0)
        jt_rings_size_for(table, wanted);
    JtBasis basis = rings.basis;
    g_autofree char *failure =
        rings.failure ? g_strconcat("some rings are left out: ", rings.failure->message, NULL) : NULL;
    if (failure)
        basis.caveat = failure;
    jt_table_explain(table, &basis);
    return table;
}

static void report_full(JtRuleRun *run, const JtRow *row)
{
    const JtValue *cells = row->cells;
    JtCase about = {.subject = jt_row_name(row), .row = row, .advice = "speed up its consumer, or enlarge it"};
    g_autoptr(GString) text = g_string_new(jt_format(JT_COUNT, cells[USED].number).text);
    if (!isnan(cells[CAPACITY].number))
        g_string_append_printf(text, " of %s", jt_format(JT_COUNT, cells[CAPACITY].number).text);
    g_string_append(text, " entries");
    if (!isnan(cells[LOST].number))
        g_string_append_printf(text, " (%s dropped)", jt_format(JT_COUNT, cells[LOST].number).text);
    if (isnan(cells[USED].number))
        jt_rule_report(run, about, "the queue '%s' drops %s", jt_row_name(row),
                       jt_format(JT_RATE, cells[LOST_RATE].number).text);
    else
        jt_rule_report(run, about, "the queue '%s' holds %s, so its producers block or drop", jt_row_name(row),
                       text->str);
}

static void check_full(JtRuleRun *run, G_GNUC_UNUSED const JtSnapshot *snapshot, const JtTable *pane)
{
    for (guint i = 0; i < pane->rows->len; i++) {
        const JtRow *row = jt_table_row(pane, i);
        /* A queue that drops entries has been full, whatever it holds at this moment. */
        double occupancy = row->cells[LOST_RATE].number > 0 ? 1 : row->cells[OCCUPANCY].number;
        if (jt_ring_row_is_queue(row) && jt_rule_passed(run, jt_row_name(row), occupancy))
            report_full(run, row);
    }
}

static void report_retention(JtRuleRun *run, const JtRow *row)
{
    const JtValue *cells = row->cells;
    g_autofree char *advice = g_strdup_printf("enlarge it to %s entries", jt_format(JT_ID, cells[NEEDED].number).text);
    JtCase about = {.subject = jt_row_name(row), .row = row, .advice = advice};
    jt_rule_report(run, about, "'%s' laps in %s at %s, sooner than the wanted %s", jt_row_name(row),
                   jt_format(JT_SECONDS, cells[RETENTION].number).text, jt_format(JT_RATE, cells[RATE].number).text,
                   jt_format(JT_SECONDS, cells[WANTED].number).text);
}

static void check_retention(JtRuleRun *run, G_GNUC_UNUSED const JtSnapshot *snapshot, const JtTable *pane)
{
    g_autoptr(GPtrArray) rows = jt_query_run(&(JtQuery){0}, pane);
    for (guint i = 0; i < rows->len; i++) {
        const JtRow *row = rows->pdata[i];
        if (!jt_ring_row_is_the_jvms(row) && jt_rule_passed(run, jt_row_name(row), row->cells[RETENTION].number))
            report_retention(run, row);
    }
}

static const JtRule rules[] = {
    {
        .id = "ring-full",
        .severity = JT_WARNING,
        .unit = JT_SHARE,
        .level = 0.9,
        .blame = JT_BLAMES_PROGRAM,
        .gist = "the queue '{}' {is|was} full",
        .help = "Share of a queue in use",
        .check = check_full,
    },
    {
        .id = RETENTION_RULE,
        .severity = JT_WARNING,
        .unit = JT_SECONDS,
        .level = 1,
        .below = true,
        .blame = JT_BLAMES_PROGRAM,
        .gist = "the ring '{}' {laps|lapped} too fast",
        .help = "History that an overwrite ring should hold; --retention sets it",
        .check = check_retention,
    },
    {0},
};

const JtPlugin jt_rings_plugin = {
    .schema = &schema,
    .tab = {.key = "6", .rare = true, .costly = true},
    .traits = JT_CONTINUOUS | JT_NEEDS_RATES,
    .needs = {.questions = JT_ASKS_RINGS},
    .state = {.size = sizeof(State), .clear = clear},
    .collect = collect,
    .one_look_is_enough = jt_pane_has_nothing_to_measure,
    .refit = refit,
    .draw = {.summary = jt_rings_draw_summary, .detail = jt_rings_draw_detail, .gist = jt_rings_gist},
    .rules = rules,
};

/* The rings pane: how full a queue is, and how much history an overwrite ring holds. */
#include "core/collect/alerts.h"
#include "core/runtime/uring/fdinfo.h"
#include "plugins/registry.h"
#include "plugins/rings/pane.h"

#define RATE_WINDOW_SECONDS 5
/* Listing a server's descriptors is slow, and rings seldom come and go. */
#define DESCRIPTOR_SECONDS 10
#define RETENTION_RULE "ring-retention"

static const JtColumn columns[] = {
    [RETENTION] =
        {"retention", "RETENTION", JT_SECONDS, .keep = 9, .low_is_bad = true,
         .help =
             "History that an overwrite ring holds: its capacity over its rate. A threshold here is the wanted one"},
    [OCCUPANCY] = {"occupancy", "FULL", JT_SHARE, .keep = 8, .bar = true, .trend = true, .alarming = "queue",
                   .help = "Share in use; an overwrite ring stays full after its first lap"},
    [KIND] = {"kind", "KIND", JT_TEXT, .label = true, .keep = 2,
              .help = "queue, which a consumer drains, or overwrite"},
    [CAPACITY] = {"capacity", "SIZE", JT_COUNT, .keep = 6, .help = "Entries that it can hold"},
    [USED] = {"used", "USED", JT_COUNT, .help = "Entries that it holds"},
    [HIGH_WATER] = {"high_water", "HIGH", JT_COUNT, .keep = 1,
                    .help = "The most that a queue has held, or was seen to"},
    [RATE] = {"rate", "RATE", JT_RATE, .keep = 8, .trend = true, .help = "Entries written a second"},
    [LAPS] = {"laps", "LAPS", JT_COUNT, .metric = "laps_total", .keep = 3,
              .help = "Times that it has been written round"},
    [LOOKUPS] = {"lookups", "LOOKUPS", JT_COUNT, .metric = "lookups_total", .keep = 4, .optional = true,
                 .help = "Searches for an old entry; in MaTSa's log, races"},
    [LOST] = {"lost", "LOST", JT_COUNT, .metric = "lost_total", .keep = 7,
              .help = "Lookups that met a newer epoch, and entries that a queue dropped"},
    [LOST_RATE] = {"lost_rate", "LOSING", JT_RATE, .keep = 8, .optional = true, .trend = true,
                   .help = "Those a second"},
    [LOSS] = {"loss", "LOSS", JT_SHARE, .help = "Share of all lookups that were lost"},
    [PARTS] = {"parts", "PARTS", JT_COUNT, .help = "Parts with an epoch each"},
    [MEMORY] = {"memory", "MEMORY", JT_BYTES, .help = "What its entries take"},
    [WANTED] = {"wanted", "WANTED", JT_SECONDS, .help = "The wanted retention"},
    [NEEDED] = {"needed", "NEEDED", JT_COUNT,
                .help = "Entries that would hold it, in the busiest ring of those sized together"},
    [NEEDED_MEMORY] = {"needed_memory", "NEEDED MEMORY", JT_BYTES,
                       .help = "What all of those rings would take at that size"},
    [SOURCE] = {"source", "SOURCE", JT_TEXT, .help = "probe, hotspot, io_uring, log4j or matsa"},
    [KNOB] = {"knob", "KNOB", JT_TEXT, .help = "The knob that sets its size"},
    [NAME] = {"name", "RING", JT_TEXT, .keep = 9, .help = "Its name"},
};

static const JtSchema schema = {"rings",
                                "Queues and history rings",
                                JT_COLUMNS(columns),
                                NAME,
                                .sort = RETENTION,
                                .reverse = true,
                                JT_DETAILS(&jt_part_schema, &jt_matsa_thread_schema)};

typedef struct {
    JtRate writes, losses;
    double written, last_count, high_water;
} Memory;

typedef struct {
    GHashTable *memories; /* by row key */
    GArray *descriptors;
    double descriptors_at;
    JtMatsaLog matsa;
} State;

static void clear(void *data)
{
    State *state = data;
    g_clear_pointer(&state->memories, g_hash_table_unref);
    g_clear_pointer(&state->descriptors, g_array_unref);
    jt_matsa_clear(&state->matsa);
}

static const char *read_line(void *data, G_GNUC_UNUSED JtSample *sample, const JtLine *line)
{
    return jt_matsa_read_line(&((State *)data)->matsa, line->text) ? "matsa" : NULL;
}

JtRow *jt_rings_add(JtRingTable *rings, const char *source, const char *key, const char *name, bool queue)
{
    g_autofree char *joined = g_strconcat(source, " ", key, NULL);
    g_autofree char *full_key = g_utf8_make_valid(joined, -1);
    g_autofree void *old_key = NULL;
    void *memory = NULL;
    if (g_hash_table_contains(rings->after, full_key))
        return NULL;
    if (!rings->before || !g_hash_table_steal_extended(rings->before, full_key, &old_key, &memory))
        memory = g_new0(Memory, 1);
    JtRow *row = jt_table_add(rings->table, full_key);
    g_hash_table_insert(rings->after, g_steal_pointer(&full_key), memory);
    jt_row_set_text(row, KIND, queue ? "queue" : "overwrite");
    jt_row_set_text(row, SOURCE, source);
    jt_row_set_text(row, NAME, name);
    return row;
}

void jt_rings_count_writes(JtRingTable *rings, JtRow *row, double written, double modulus)
{
    Memory *memory = g_hash_table_lookup(rings->after, row->key);
    memory->written = modulus > 0 ? memory->written + fmod(written - memory->last_count + modulus, modulus) : written;
    memory->last_count = written;
    jt_row_set(row, RATE, jt_rate_update(&memory->writes, rings->seconds, memory->written, RATE_WINDOW_SECONDS));
}

static bool is_queue(const JtRow *row)
{
    return g_strcmp0(row->cells[KIND].text, "queue") == 0;
}

static void derive(const JtRingTable *rings, JtRow *row, bool timed)
{
    Memory *memory = g_hash_table_lookup(rings->after, row->key);
    const JtValue *cells = row->cells;
    jt_row_set(row, OCCUPANCY, cells[USED].number / cells[CAPACITY].number);
    if (timed && !isnan(cells[LOST].number))
        jt_row_set(row, LOST_RATE,
                   jt_rate_update(&memory->losses, rings->seconds, cells[LOST].number, RATE_WINDOW_SECONDS));
    if (is_queue(row)) {
        memory->high_water = fmax(memory->high_water, fmax(cells[USED].number, cells[HIGH_WATER].number));
        jt_row_set(row, HIGH_WATER, memory->high_water);
    } else {
        jt_row_set(row, LOSS, cells[LOST].number / cells[LOOKUPS].number);
        jt_row_set(row, RETENTION, cells[CAPACITY].number / cells[RATE].number);
    }
}

typedef struct {
    double needed;
    double entry_bytes; /* summed over the rings */
} Group;

/* Rings that share a knob, or without one a name up to its number, are one ring a thread. */
static char *group_of(const JtRow *row)
{
    g_autofree char *stem = g_strdup(jt_row_name(row));
    for (char *end = stem + strlen(stem); end > stem && g_ascii_isdigit(end[-1]);)
        *--end = '\0';
    return g_strconcat(row->cells[KNOB].text ? "knob " : "name ", row->cells[KNOB].text ? row->cells[KNOB].text : stem,
                       NULL);
}

static void size_for(JtTable *table, double wanted)
{
    g_autoptr(GHashTable) groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree Group **of_row = g_new0(Group *, table->rows->len + 1);
    for (guint i = 0; i < table->rows->len; i++) {
        const JtRow *row = jt_table_row(table, i);
        if (is_queue(row) || isnan(row->cells[RATE].number))
            continue;
        g_autofree char *name = group_of(row);
        if (!(of_row[i] = g_hash_table_lookup(groups, name)))
            g_hash_table_insert(groups, g_steal_pointer(&name), of_row[i] = g_new0(Group, 1));
        /* The part being filled has just lost its old entries, so it does not count. */
        double parts = row->cells[PARTS].number;
        double entries = row->cells[RATE].number * wanted;
        of_row[i]->needed = fmax(of_row[i]->needed, parts > 1 ? ceil(entries / (parts - 1)) * parts : ceil(entries));
        of_row[i]->entry_bytes += row->cells[MEMORY].number / row->cells[CAPACITY].number;
    }
    for (guint i = 0; i < table->rows->len; i++) {
        if (of_row[i]) {
            jt_row_set(table->rows->pdata[i], WANTED, wanted);
            jt_row_set(table->rows->pdata[i], NEEDED, of_row[i]->needed);
            jt_row_set(table->rows->pdata[i], NEEDED_MEMORY, round(of_row[i]->needed * of_row[i]->entry_bytes));
        }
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
    size_for(pane, wanted);
    if (!by_threshold && !pane->partial)
        pane->partial = g_strdup("the server raises " RETENTION_RULE " at its own level; a threshold alerts at yours");
}

/* *first_error is why a source that the target has could not be read. */
static void add_all(State *state, JtSample *sample, JtRingTable *rings, GError **first_error)
{
    const JtSource *source = sample->source;
    bool seen = jt_sample_is_seen(sample, &jt_rings_plugin);
    const JtSegment *segment = source->segment ? jt_sample_segment(sample, first_error) : NULL;
    if (segment)
        jt_rings_add_probe(rings, segment);
    if (source->ops->command && seen)
        jt_rings_add_hotspot(rings, sample, *first_error ? NULL : first_error);
    if (source->has_mbeans)
        jt_rings_add_log4j(rings, sample);
    if (source->process && (seen || !source->jvm) &&
        (!state->descriptors || sample->now.seconds - state->descriptors_at > DESCRIPTOR_SECONDS)) {
        g_clear_pointer(&state->descriptors, g_array_unref);
        state->descriptors = jt_uring_descriptors(source->process);
        state->descriptors_at = sample->now.seconds;
    }
    if (state->descriptors)
        jt_rings_add_uring(rings, source->process, state->descriptors);
    jt_rings_add_matsa(rings, &state->matsa);
}

static JtTable *collect(void *data, JtSample *sample, GError **error)
{
    State *state = data;
    const JtSource *source = sample->source;
    g_autoptr(JtTable) table = jt_table_new(&schema);
    g_autoptr(GHashTable) before = state->memories;
    state->memories = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    JtRingTable rings = {table, sample->now.seconds, before, state->memories};
    g_autoptr(GError) cause = NULL;
    add_all(state, sample, &rings, &cause);
    if (cause && table->rows->len == 0)
        return jt_fail_null(error, cause->code, "%s", cause->message);
    if (table->rows->len == 0 && !source->segment && !source->ops->command)
        return jt_fail_null(error, JT_ERROR_UNSUPPORTED, "%s",
                            table->partial ? table->partial
                                           : "rings come from a probe, a JVM of 11 or later, io_uring or MaTSa's log");
    for (guint i = 0; i < table->rows->len; i++)
        derive(&rings, table->rows->pdata[i], source->state == JT_TARGET_LIVE);
    if (wanted_retention(sample->settings) > 0)
        size_for(table, wanted_retention(sample->settings));
    if (cause)
        table->partial = g_strconcat("some rings are left out: ", cause->message, NULL);
    if (table->rows->len == 0)
        table->reason =
            g_strdup(source->ops->command ? "reading the JVM's rings" : "the program has published no ring");
    return g_steal_pointer(&table);
}

static void check_full(JtRuleRun *run, G_GNUC_UNUSED const JtSnapshot *snapshot, const JtTable *pane)
{
    for (guint i = 0; i < pane->rows->len; i++) {
        const JtRow *row = jt_table_row(pane, i);
        const JtValue *cells = row->cells;
        /* A queue that drops entries has been full, whatever it holds at this moment. */
        if (is_queue(row) &&
            jt_rule_passed(run, jt_row_name(row), cells[LOST_RATE].number > 0 ? 1 : cells[OCCUPANCY].number))
            jt_rule_report(run, jt_row_name(row),
                           "the queue '%s' holds %s of %s entries (%s dropped), so its producers block or drop; "
                           "speed up its consumer, or enlarge it",
                           jt_row_name(row), jt_format(JT_COUNT, cells[USED].number).text,
                           jt_format(JT_COUNT, cells[CAPACITY].number).text,
                           isnan(cells[LOST].number) ? "unknown" : jt_format(JT_COUNT, cells[LOST].number).text);
    }
}

static void check_retention(JtRuleRun *run, G_GNUC_UNUSED const JtSnapshot *snapshot, const JtTable *pane)
{
    g_autoptr(GPtrArray) rows =
        jt_query_run(&(JtQuery){.filter = "source!=hotspot"}, pane); /* those lap in any warm-up */
    for (guint i = 0; i < rows->len; i++) {
        const JtRow *row = rows->pdata[i];
        if (jt_rule_passed(run, jt_row_name(row), row->cells[RETENTION].number))
            jt_rule_report(
                run, jt_row_name(row), "'%s' laps in %s at %s, sooner than the wanted %s; enlarge it to %s entries",
                jt_row_name(row), jt_format(JT_SECONDS, row->cells[RETENTION].number).text,
                jt_format(JT_RATE, row->cells[RATE].number).text, jt_format(JT_SECONDS, row->cells[WANTED].number).text,
                jt_format(JT_ID, row->cells[NEEDED].number).text);
    }
}

static const JtRule rules[] = {
    {"ring-full", JT_WARNING, JT_SHARE, 0.9, false, "Share of a queue in use", check_full},
    {RETENTION_RULE, JT_WARNING, JT_SECONDS, 1, true, "History that an overwrite ring should hold; --retention sets it",
     check_retention},
    {0},
};

const JtPlugin jt_rings_plugin = {
    .schema = &schema,
    .key = "6",
    .continuous = true,
    .needs_rates = true,
    .state_size = sizeof(State),
    .clear = clear,
    .read_line = read_line,
    .collect = collect,
    .refit = refit,
    .draw_summary = jt_rings_draw_summary,
    .draw_detail = jt_rings_draw_detail,
    .rules = rules,
};

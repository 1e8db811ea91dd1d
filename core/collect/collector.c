#include "core/collect/collector.h"
#include "core/model/text.h"

/* Even an idle compiler's figures are read again this often. */
#define MAX_IDLE_SECONDS 10

typedef struct {
    const JtPlugin *plugin;
    void *state;
    JtTable *table; /* the latest */
    JtTable *plain; /* that table as the plugin made it, if a note has been added */
    bool listens;   /* to lines and events */
    bool current;   /* that table belongs to the sample under way */
} Slot;

typedef struct {
    char *text; /* NULL if the JVM lacks the command */
    GError *error;
    double seconds;
    double max_age; /* the least that the latest sample allowed; NAN if it did not ask */
} Reply;

struct JtCollector {
    JtSource *source;
    const JtSettings *settings;
    GHashTable *replies; /* by command */
    JtIntake *intake;
    JtJitSink sink;
    char *note; /* of a file that has not been read whole */
    bool new_note;
    GError *end;     /* why the source will give no more */
    bool recognised; /* some plugin has understood a line */
    double jit_work; /* a sum that moves whenever the compiler does */
    double jit_active_at;
    int count;
    Slot slots[];
};

JtMoment jt_moment_now(void)
{
    return (JtMoment){(double)g_get_monotonic_time() / G_USEC_PER_SEC, g_get_real_time()};
}

bool jt_demand_covers(const JtDemand *made, const JtDemand *wanted)
{
    return !(wanted->panes & ~made->panes) && !(wanted->panes & made->unseen & ~wanted->unseen) &&
           made->open >= wanted->open && made->detail >= wanted->detail &&
           !(wanted->panes & made->slow & ~wanted->slow) && made->position.time == wanted->position.time &&
           made->position.steps == wanted->position.steps;
}

static void free_reply(void *data)
{
    Reply *reply = data;
    g_free(reply->text);
    g_clear_error(&reply->error);
    g_free(reply);
}

static void init_state(Slot *slot)
{
    slot->state = g_malloc0(slot->plugin->state_size);
    if (slot->plugin->init)
        slot->plugin->init(slot->state);
}

static void free_state(Slot *slot)
{
    if (slot->plugin->clear)
        slot->plugin->clear(slot->state);
    g_free(slot->state);
}

JtCollector *jt_collector_new(JtSource *source, const JtSettings *settings)
{
    int count = jt_plugins_count(settings->plugins);
    JtCollector *collector = g_malloc0(sizeof *collector + count * sizeof *collector->slots);
    collector->source = source;
    collector->settings = settings;
    collector->replies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_reply);
    collector->count = count;
    collector->intake = jt_intake_new(source, settings);
    for (int i = 0; i < count; i++) {
        collector->slots[i].plugin = settings->plugins[i];
        init_state(&collector->slots[i]);
    }
    return collector;
}

void jt_collector_free(JtCollector *collector)
{
    for (Slot *slot = collector->slots; slot < collector->slots + collector->count; slot++) {
        free_state(slot);
        g_clear_pointer(&slot->plain, jt_table_unref);
        g_clear_pointer(&slot->table, jt_table_unref);
    }
    g_hash_table_unref(collector->replies);
    jt_intake_free(collector->intake);
    g_free(collector->note);
    g_clear_error(&collector->end);
    g_free(collector);
}

bool jt_sample_can_attach(const JtSample *sample, GError **error)
{
    if (!sample->source->ops->command)
        return jt_fail(error, JT_ERROR_UNSUPPORTED, "this needs a running JVM");
    if (sample->settings->no_attach)
        return jt_fail(error, JT_ERROR_UNSUPPORTED, "this needs the JVM's attach socket, which --no-attach forbids");
    return sample->demand.open ||
           jt_fail(error, JT_ERROR_UNSUPPORTED, "jittop attaches only to a target that you name or open");
}

char *jt_sample_run(JtSample *sample, const char *command, GError **error)
{
    if (!jt_sample_can_attach(sample, error))
        return NULL;
    g_autoptr(GError) cause = sample->failure ? g_error_copy(sample->failure) : NULL;
    JtDeadline deadline = jt_deadline(sample->settings->timeout, sample->source->cancelled);
    char *reply = cause ? NULL : sample->source->ops->command(sample->source, command, &deadline, &cause);
    if (jt_error_is(cause, JT_ERROR_TIMEOUT) && !sample->failure)
        sample->failure = g_error_copy(cause);
    if (cause)
        g_propagate_error(error, g_steal_pointer(&cause));
    return reply;
}

char *jt_sample_query(JtSample *sample, const char *command, double max_age, GError **error)
{
    if (!jt_sample_can_attach(sample, error))
        return NULL;
    Reply *reply = g_hash_table_lookup(sample->collector->replies, command);
    bool lacking = reply && jt_error_is(reply->error, JT_ERROR_UNSUPPORTED);
    double allowed = max_age;
    if (sample->demand.whole || (reply && reply->error))
        max_age = 0;
    if (!reply || (!lacking && sample->now.seconds - reply->seconds > max_age)) {
        reply = g_new0(Reply, 1);
        reply->seconds = sample->now.seconds;
        reply->max_age = NAN;
        reply->text = jt_sample_run(sample, command, &reply->error);
        g_hash_table_insert(sample->collector->replies, g_strdup(command), reply);
    }
    reply->max_age = fmin(reply->max_age, allowed);
    if (reply->error)
        g_propagate_error(error, g_error_copy(reply->error));
    return g_strdup(reply->text);
}

static Slot *slot_of(JtCollector *collector, const JtPlugin *plugin)
{
    Slot *slot = collector->slots;
    while (slot->plugin != plugin)
        slot++;
    return slot;
}

static guint32 bit_of(const JtSample *sample, const JtPlugin *plugin)
{
    return JT_PANE_BIT(slot_of(sample->collector, plugin) - sample->collector->slots);
}

bool jt_sample_is_seen(const JtSample *sample, const JtPlugin *plugin)
{
    return !(sample->demand.unseen & bit_of(sample, plugin));
}

bool jt_sample_may_want(const JtSample *sample, const JtPlugin *plugin)
{
    return !sample->demand.fixed || sample->demand.panes & bit_of(sample, plugin);
}

void *jt_sample_state(const JtSample *sample, const JtPlugin *plugin)
{
    return slot_of(sample->collector, plugin)->state;
}

bool jt_sample_hear(JtSample *sample, unsigned hearings, GError **error)
{
    return jt_intake_hear(sample->collector->intake, sample, hearings, error);
}

JtEvents *jt_sample_events(JtSample *sample, GError **error)
{
    g_autoptr(GError) cause = NULL;
    char *reply = jt_sample_query(sample, "VM.events", 0, &cause);
    if (jt_error_is(cause, JT_ERROR_UNSUPPORTED))
        reply = jt_sample_query(sample, "VM.info", 0, error);
    else if (cause)
        g_propagate_error(error, g_steal_pointer(&cause));
    return reply ? jt_events_parse(reply) : NULL;
}

const JtSegment *jt_sample_segment(const JtSample *sample, GError **error)
{
    const JtSegment *segment = sample->source->segment;
    if (!segment)
        return jt_fail_null(error, JT_ERROR_UNSUPPORTED, "this needs a running program that links libjittop-probe");
    return segment->error ? jt_fail_null(error, segment->error->code, "%s", segment->error->message) : segment;
}

const JtPerfData *jt_sample_counters(const JtSample *sample)
{
    return sample->source->jvm ? sample->source->jvm->counters : NULL;
}

static JtTable *table_for_error(const Slot *slot, const GError *error)
{
    bool lacking = jt_error_is(error, JT_ERROR_UNSUPPORTED);
    JtTable *table = jt_table_new_without_data(slot->plugin->schema, lacking ? NULL : slot->table, error->message);
    table->failed = !lacking;
    return table;
}

/* Takes over the table. One that has not changed stays the same table, so that nobody sorts it again. */
static JtTable *with_note(const JtCollector *collector, Slot *slot, JtTable *table)
{
    g_autoptr(JtTable) before = g_steal_pointer(&slot->plain);
    if (!collector->note || !(slot->plugin->read_event || slot->plugin->read_line || slot->plugin->uses))
        return table;
    slot->plain = table;
    return table == before && !collector->new_note ? jt_table_ref(slot->table)
                                                   : jt_table_new_with_note(table, collector->note);
}

static const JtTable *collect(JtSample *sample, Slot *slot)
{
    if (slot->current)
        return slot->table;
    const GError *end = sample->collector->end;
    g_autoptr(GError) error = NULL;
    JtTable *table = end ? NULL : slot->plugin->collect(slot->state, sample, &error);
    table = with_note(sample->collector, slot, table ? table : table_for_error(slot, end ? end : error));
    g_clear_pointer(&slot->table, jt_table_unref);
    slot->table = table;
    slot->current = true;
    return table;
}

const JtTable *jt_sample_pane(JtSample *sample, const JtPlugin *plugin)
{
    return collect(sample, slot_of(sample->collector, plugin));
}

static bool offer_line(const JtLine *line, void *data)
{
    JtSample *sample = data;
    JtCollector *collector = sample->collector;
    const char *runtime = NULL;
    for (Slot *slot = collector->slots; slot < collector->slots + collector->count; slot++) {
        const char *found = slot->plugin->read_line && (slot->listens || !collector->recognised)
                                ? slot->plugin->read_line(slot->state, sample, line)
                                : NULL;
        runtime = runtime ? runtime : found;
    }
    if (runtime && !sample->source->identity.runtime)
        sample->source->identity.runtime = g_strdup(runtime);
    collector->recognised |= runtime != NULL;
    return runtime != NULL;
}

static void offer_event(JtJitEvent *event, void *data)
{
    const JtSample *sample = data;
    JtCollector *collector = sample->collector;
    collector->recognised = true;
    for (Slot *slot = collector->slots; slot < collector->slots + collector->count; slot++)
        if (slot->plugin->events >> event->kind & 1 && slot->listens)
            slot->plugin->read_event(slot->state, sample, event);
}

static void choose_listeners(JtCollector *collector, JtSample *sample)
{
    collector->sink = (JtJitSink){offer_event, sample, 0};
    for (Slot *slot = collector->slots; slot < collector->slots + collector->count; slot++) {
        const JtPlugin *plugin = jt_sample_may_want(sample, slot->plugin) ? slot->plugin : NULL;
        for (; plugin; plugin = plugin->uses) {
            slot_of(collector, plugin)->listens = true;
            collector->sink.kinds |= plugin->events;
        }
    }
}

static void take_in(JtCollector *collector, JtSample *sample)
{
    const JtReading *reading = &collector->source->reading;
    choose_listeners(collector, sample);
    if (!jt_intake_begin(collector->intake, sample, &collector->sink, offer_line, &collector->end))
        g_prefix_error(&collector->end, "cannot read the file: ");
    else if (sample->demand.whole && !collector->recognised && collector->source->ops->read)
        g_set_error(&collector->end, JT_ERROR, JT_ERROR_MALFORMED, "%s",
                    reading->damage ? reading->damage
                                    : "the file holds nothing that jittop reads; `jittop --help` lists the kinds");

    g_autofree char *note = reading->unread > 0 ? g_strdup_printf("only the first %.0f%% of the file has been read",
                                                                  floor(100 * (1 - reading->unread)))
                                                : g_strdup(reading->damage);
    collector->new_note = g_strcmp0(note, collector->note) != 0;
    jt_set_text(&collector->note, note);
}

static double jit_idle_seconds(JtCollector *collector, JtMoment now)
{
    const JtJvm *jvm = collector->source->jvm;
    if (!jvm)
        return 0;
    double work = jt_perfdata_number(jvm->counters, "sun.ci.totalCompiles") +
                  jt_perfdata_number(jvm->counters, "sun.ci.totalBailouts") + jvm->compilers->cpu;
    bool active = work != collector->jit_work; /* also when unknown */
    for (guint i = 0; i < jvm->compilers->threads->len; i++)
        active |= g_array_index(jvm->compilers->threads, JtThread, i).stat.state != 'S';
    collector->jit_work = work;
    if (active)
        collector->jit_active_at = now.seconds;
    return MIN(now.seconds - collector->jit_active_at, MAX_IDLE_SECONDS);
}

/* A sample mostly asks what the one before it did. */
static void announce_commands(JtCollector *collector, JtMoment now)
{
    g_autoptr(GPtrArray) commands = g_ptr_array_new_with_free_func(g_free);
    GHashTableIter replies;
    g_hash_table_iter_init(&replies, collector->replies);
    for (void *command = NULL, *value = NULL; g_hash_table_iter_next(&replies, &command, &value);) {
        Reply *reply = value;
        if (!isnan(reply->max_age) && !jt_error_is(reply->error, JT_ERROR_UNSUPPORTED) &&
            (reply->error || now.seconds - reply->seconds > reply->max_age))
            g_ptr_array_add(commands, g_strdup(command));
        reply->max_age = NAN;
    }
    collector->source->ops->expect(collector->source, commands);
}

static JtSample begin(JtCollector *collector, JtDemand demand, JtMoment now)
{
    JtSource *source = collector->source;
    for (int i = 0; i < collector->count; i++)
        collector->slots[i].current = false;
    if (source->state != JT_TARGET_GONE) {
        if (source->ops->expect)
            announce_commands(collector, now);
        if (source->ops->refresh) {
            g_clear_error(&collector->end);
            source->ops->refresh(source, &collector->end);
        }
        if (jt_error_is(collector->end, JT_ERROR_GONE))
            source->state = JT_TARGET_GONE;
    }
    return (JtSample){source,
                      collector->settings,
                      demand,
                      now,
                      jit_idle_seconds(collector, now),
                      collector,
                      jt_intake_heard(collector->intake),
                      NULL};
}

/* The overview's plugin comes last, since what was going on matters most. */
static char *describe_ending(const JtCollector *collector)
{
    g_autofree char *who = jt_identity_describe(&collector->source->identity);
    GString *text = g_string_append(g_string_new(who), " has ended.");
    for (int i = collector->count; i-- > 0;) {
        const Slot *slot = &collector->slots[i];
        if (slot->plugin->describe_ending && slot->table->state == JT_PANE_STALE)
            slot->plugin->describe_ending(slot->state, slot->table, text);
    }
    g_autofree char *raw = g_string_free(text, FALSE);
    return g_utf8_make_valid(raw, -1);
}

JtSnapshot *jt_collector_sample(JtCollector *collector, JtDemand demand, JtMoment now)
{
    JtSource *source = collector->source;
    JtSample sample = begin(collector, demand, now);
    if (!collector->end)
        take_in(collector, &sample);
    for (int i = 0; i < collector->count; i++)
        if (demand.panes & JT_PANE_BIT(i) || source->state == JT_TARGET_GONE)
            collect(&sample, &collector->slots[i]);
    g_clear_error(&sample.failure);
    JtSnapshot *snapshot = jt_snapshot_new(&source->identity, source->state, now.time);
    snapshot->unread = collector->end ? 0 : source->reading.unread;
    snapshot->ending = source->state == JT_TARGET_GONE ? describe_ending(collector) : NULL;
    for (int i = 0; i < collector->count; i++)
        if (collector->slots[i].current)
            g_ptr_array_add(snapshot->panes, jt_table_ref(collector->slots[i].table));
    return snapshot;
}

JtSource *jt_collector_take_process(JtCollector *collector)
{
    JtSource *found = NULL;
    for (Slot *slot = collector->slots; !found && slot < collector->slots + collector->count; slot++)
        found = slot->plugin->take_process ? slot->plugin->take_process(slot->state, collector->source) : NULL;
    return found;
}

bool jt_collector_has_failed(const JtCollector *collector)
{
    return collector->end != NULL;
}

static bool run_action(JtCollector *collector, Slot *slot, const JtAction *action, const json_t *arguments,
                       bool dry_run, JtOutcome *outcome, GError **error)
{
    JtSample sample = begin(collector, (JtDemand){.open = true, .whole = true}, jt_moment_now());
    if (collector->end) {
        g_propagate_error(error, g_error_copy(collector->end));
        return false;
    }
    collector->sink.data = &sample;
    int recordings = jt_taps_fresh_recordings(sample.heard->taps);
    bool done = action->run(slot->state, &sample, arguments, dry_run, outcome, error);
    for (Slot *each = collector->slots; each < collector->slots + collector->count; each++) {
        if (each->plugin->of_one_recording && jt_taps_fresh_recordings(sample.heard->taps) != recordings) {
            free_state(each);
            init_state(each);
        }
    }
    g_clear_error(&sample.failure);
    g_hash_table_remove_all(collector->replies);
    return done;
}

bool jt_collector_act(JtCollector *collector, const json_t *request, bool dry_run, JtOutcome *outcome, GError **error)
{
    int pane = 0;
    const JtAction *action =
        jt_plugins_find_action(collector->settings->plugins, jt_json_get_text(request, "action"), &pane, error);
    return action && run_action(collector, &collector->slots[pane], action, json_object_get(request, "arguments"),
                                dry_run, outcome, error);
}

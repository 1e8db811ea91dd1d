#include "core/collect/collector.h"

#include "core/collect/needs.h"
#include "core/model/text.h"

#define EVERY_PANE G_MAXUINT32

struct JtCollector {
    JtSubject *subject;
    const JtSettings *settings;
    char *note;  /* of a file that has not been read whole */
    GError *end; /* why the source gives no data */
    int count;
    JtSlot slots[];
};

JtCollector *jt_collector_new(JtSubject *subject, const JtSettings *settings)
{
    int count = jt_plugins_count(settings->plugins);
    JtCollector *collector = g_malloc0(sizeof *collector + count * sizeof *collector->slots);
    collector->subject = subject;
    collector->settings = settings;
    collector->count = count;
    for (int i = 0; i < count; i++) {
        const JtPlugin *plugin = settings->plugins[i];
        collector->slots[i] = (JtSlot){.plugin = plugin, .state = g_malloc0(plugin->state.size)};
    }
    return collector;
}

void jt_collector_free(JtCollector *collector)
{
    for (int i = 0; i < collector->count; i++) {
        JtSlot *slot = &collector->slots[i];
        if (slot->plugin->state.clear)
            slot->plugin->state.clear(slot->state);
        g_free(slot->state);
        g_clear_pointer(&slot->table, jt_table_unref);
        g_clear_pointer(&slot->plain, jt_table_unref);
        g_clear_pointer(&slot->empty, jt_table_unref);
    }
    g_free(collector->note);
    g_clear_error(&collector->end);
    g_free(collector);
}

static void offer_event(JtJitEvent *event, void *data)
{
    const JtSample *sample = data;
    guint32 waiting = sample->listeners[event->kind];
    while (waiting) {
        int index = __builtin_ctz(waiting);
        const JtSlot *slot = &sample->slots[index];
        slot->plugin->read_event(slot->state, sample, event);
        waiting &= ~JT_PANE_BIT(index);
    }
}

static void add_listener(JtSample *sample, int index, unsigned kinds)
{
    for (int kind = 0; kind < JT_JIT_KINDS; kind++)
        if (kinds & 1U << kind)
            sample->listeners[kind] |= JT_PANE_BIT(index);
}

/* Starts a look, in which the runtimes gather for the panes in `sample->listening`. */
static void begin(JtCollector *collector, JtSample *sample, JtLook look)
{
    JtSubject *subject = collector->subject;
    sample->subject = subject;
    sample->source = subject->context.source;
    sample->look = &subject->context.look;
    sample->heard = jt_subject_heard(subject);
    sample->settings = collector->settings;
    sample->slots = collector->slots;

    JtJitSink sink = {.take = offer_event, .data = sample};
    for (int i = 0; i < collector->count; i++) {
        JtSlot *slot = &collector->slots[i];
        slot->current = false;
        if (sample->listening & JT_PANE_BIT(i)) {
            look.questions |= slot->plugin->needs.questions;
            sink.kinds |= slot->plugin->needs.events;
            add_listener(sample, i, slot->plugin->needs.events);
        }
    }

    /* A file that could not be read, like a process that has ended, is not tried again. */
    bool is_over = sample->source->state == JT_TARGET_GONE || (collector->end && jt_source_is_stream(sample->source));
    if (is_over)
        return;
    g_clear_error(&collector->end);
    jt_subject_begin(subject, look, sink, &collector->end);
}

static char *describe_reading(const JtReading *reading)
{
    if (reading->unread > 0)
        return g_strdup_printf("only the first %.0f%% of the file has been read", floor(100 * (1 - reading->unread)));
    return g_strdup(reading->damage);
}

static void read_events(JtCollector *collector, JtSample *sample)
{
    jt_subject_read_events(collector->subject, &collector->end);
    g_autofree char *note = describe_reading(&sample->source->reading);
    sample->has_new_note = g_strcmp0(note, collector->note) != 0;
    jt_set_text(&collector->note, note);
}

/* The first plugin comes last, since what was going on matters most. */
static void describe_ending(const JtCollector *collector, JtSnapshot *snapshot)
{
    g_autofree char *who = jt_identity_describe(&snapshot->identity);
    g_autoptr(GString) text = g_string_append(g_string_new(who), " has ended.");
    JtEndNotes ending = {.text = text};
    for (int i = collector->count; i-- > 0;) {
        const JtSlot *slot = &collector->slots[i];
        if (slot->plugin->describe_ending && slot->table->state == JT_PANE_STALE)
            slot->plugin->describe_ending(slot->state, slot->table, &ending);
    }
    snapshot->ending = g_utf8_make_valid(text->str, -1);
    snapshot->was_oom_killed = ending.was_oom_killed;
}

JtSnapshot *jt_collector_sample(JtCollector *collector, const JtDemand *demand, JtMoment now)
{
    const JtSource *source = collector->subject->context.source;
    JtSample sample = {.listening = EVERY_PANE, .unseen = demand->unseen};
    if (demand->fixed)
        sample.listening = jt_needed_panes(collector->settings->plugins, demand->panes, source->state);
    JtLook look = {
        .now = now,
        .open = demand->open,
        .one_shot = demand->one_shot,
        .detail = demand->detail,
        .halted = demand->halted,
    };
    begin(collector, &sample, look);
    if (!collector->end)
        read_events(collector, &sample);
    sample.end = collector->end;
    sample.note = collector->note;

    bool has_ended = source->state == JT_TARGET_GONE;
    for (int i = 0; i < collector->count; i++)
        if (demand->panes & JT_PANE_BIT(i) || has_ended)
            jt_sample_pane(&sample, collector->slots[i].plugin);

    JtSnapshot *snapshot = jt_snapshot_new(&source->identity, source->state, now.time);
    snapshot->unread = collector->end ? 0 : source->reading.unread;
    if (has_ended)
        describe_ending(collector, snapshot);
    for (int i = 0; i < collector->count; i++)
        if (collector->slots[i].current)
            g_ptr_array_add(snapshot->panes, jt_table_ref(collector->slots[i].table));
    return snapshot;
}

bool jt_collector_has_failed(const JtCollector *collector)
{
    return collector->end != NULL;
}

bool jt_collector_act(JtCollector *collector, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    int pane = 0;
    const JtAction *action =
        jt_plugins_find_action(collector->settings->plugins, jt_request_action(request), &pane, error);
    if (!action)
        return false;
    JtSample sample = {.listening = EVERY_PANE};
    begin(collector, &sample, (JtLook){.now = jt_moment_now(), .open = true, .one_shot = true, .acts = true});
    if (collector->end)
        return jt_fail_again(error, collector->end);
    return action->run(&sample, request, outcome, error);
}

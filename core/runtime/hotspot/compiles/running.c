#include "core/runtime/hotspot/compiles/running.h"

#include "core/model/text.h"

/* Above any that the asked compiles reach, so that a change of route is a change of version. */
#define FIRST_SEEN_VERSION ((guint64)1 << 62)

void jt_running_compiles_init(JtRunningCompiles *running, JtLink *link)
{
    *running = (JtRunningCompiles){
        .link = link,
        .seen.version = FIRST_SEEN_VERSION,
        .seen.list = g_array_new(FALSE, FALSE, sizeof(JtCompile)),
        .with_queue.list = g_array_new(FALSE, FALSE, sizeof(JtCompile)),
    };
    jt_sightings_init(&running->sightings);
    jt_asked_compiles_init(&running->asked, link);
}

void jt_running_compiles_clear(JtRunningCompiles *running)
{
    g_clear_pointer(&running->lookout, jt_lookout_free);
    jt_asked_compiles_clear(&running->asked);
    jt_sightings_clear(&running->sightings);
    g_array_unref(running->seen.list);
    g_array_unref(running->with_queue.list);
    g_free(running->caveat);
}

void jt_running_compiles_stop_watching(JtRunningCompiles *running)
{
    g_clear_pointer(&running->lookout, jt_lookout_free);
}

static void describe_sightings(JtRunningCompiles *running)
{
    JtCompiles *seen = &running->seen;
    jt_queue_entries_describe(running->sightings.running, seen->list);
    seen->version++;
    seen->most_growth = running->sightings.most_growth;
    seen->thread_peaks = running->sightings.thread_peaks;
    seen->basis = (JtBasis){.route = JT_BY_MEMORY, .none = JT_NO_COMPILE};
    if (!jt_process_counts_faults(running->link->jvm->process)) {
        seen->basis.caveat = JT_NO_FAULTS;
        seen->most_growth = NAN;
    }
}

static bool see(JtRunningCompiles *running)
{
    const JtLink *link = running->link;
    if (!jt_link_reads_memory(link))
        return false;
    if (running->seen_in == link->context->look.number)
        return running->were_seen;
    running->seen_in = link->context->look.number;
    if (!running->lookout)
        running->lookout = jt_lookout_new(link->jvm);
    running->were_seen = jt_lookout_take(running->lookout, link->jvm, &running->sightings);
    describe_sightings(running);
    return running->were_seen;
}

const JtCompiles *jt_running_compiles_read(JtRunningCompiles *running, GError **error)
{
    return see(running) ? &running->seen : jt_asked_compiles_read(&running->asked, error);
}

const JtCompiles *jt_running_compiles_read_last(JtRunningCompiles *running)
{
    if (running->lookout && running->were_seen) {
        jt_lookout_take_last(running->lookout, running->sightings.running);
        jt_queue_entries_describe(running->sightings.running, running->seen.list);
        jt_running_compiles_stop_watching(running);
        running->has_last = true;
    }
    return running->has_last ? &running->seen : NULL;
}

static bool is_listed(const GArray *compiles, double id)
{
    for (guint i = 0; i < compiles->len; i++)
        if (g_array_index(compiles, JtCompile, i).id == id)
            return true;
    return false;
}

static bool add_queue(JtRunningCompiles *running, GArray *list, GError **error)
{
    if (jt_link_release(running->link) == 8)
        return jt_fail(error, JT_ERROR_UNSUPPORTED, JT_NO_QUEUE_ON_8);
    const JtCompiles *asked = jt_asked_compiles_read(&running->asked, error);
    if (!asked) {
        g_prefix_error(error, "queued compiles are left out: ");
        return false;
    }
    for (guint i = 0; i < asked->list->len; i++) {
        const JtCompile *compile = &g_array_index(asked->list, JtCompile, i);
        if (!is_listed(running->seen.list, compile->id))
            g_array_append_vals(list, compile, 1);
    }
    return true;
}

const JtCompiles *jt_running_compiles_read_with_queue(JtRunningCompiles *running, GError **error)
{
    if (!see(running))
        return jt_asked_compiles_read(&running->asked, error);
    JtCompiles *answer = &running->with_queue;
    GArray *list = g_array_set_size(answer->list, 0);
    *answer = running->seen;
    answer->list = g_array_append_vals(list, running->seen.list->data, running->seen.list->len);
    g_autoptr(GError) cause = NULL;
    answer->has_queue = add_queue(running, list, &cause);
    if (cause && !answer->basis.caveat) {
        jt_set_text(&running->caveat, cause->message);
        answer->basis.caveat = running->caveat;
    }
    return answer;
}

JtSightings *jt_running_compiles_sightings(JtRunningCompiles *running)
{
    see(running);
    return &running->sightings;
}

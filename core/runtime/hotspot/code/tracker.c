#include "core/runtime/hotspot/code/tracker.h"

#include "core/runtime/hotspot/origins/origins.h"

#define CENSUS_SECONDS 30
#define PAUSE_IN_INTERVALS 10
#define MOST_TOLD (1 << 19)

typedef struct {
    guint32 class_serial;
    guint32 invalidations;
    bool given_up;
} Told;

void jt_code_tracker_init(JtCodeTracker *tracker, const JtLink *link, JtRunningCompiles *running)
{
    *tracker = (JtCodeTracker){.link = link,
                               .running = running,
                               .census_at = -INFINITY,
                               .told = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void jt_code_tracker_clear(JtCodeTracker *tracker)
{
    g_clear_pointer(&tracker->map, jt_code_map_free);
    g_clear_pointer(&tracker->census, g_array_unref);
    g_hash_table_unref(tracker->told);
}

/* Without serials, a new class at the address of an unloaded one would look like the old one, recompiled. */
static bool can_tell_methods_apart(const JtCodeTracker *tracker)
{
    return jt_has_field(tracker->link->jvm->vm->class_serial);
}

static gboolean has_no_history(G_GNUC_UNUSED void *address, void *value, G_GNUC_UNUSED void *data)
{
    const Told *told = value;
    return told->invalidations == 0 && !told->given_up;
}

/* Most addresses are by now those of unloaded classes. A method that is forgotten with its history tells it again. */
static void forget_some(JtCodeTracker *tracker)
{
    if (g_hash_table_foreach_remove(tracker->told, has_no_history, NULL) < MOST_TOLD / 2)
        g_hash_table_remove_all(tracker->told);
    tracker->has_forgotten = true;
}

/* *is_new says whether nothing has been told of the method. */
static Told *find_told(JtCodeTracker *tracker, const JtJavaMethod *method, bool *is_new)
{
    void *key = GSIZE_TO_POINTER(method->address);
    Told *told = g_hash_table_lookup(tracker->told, key);
    *is_new = !told || told->class_serial != method->class_serial;
    if (!*is_new)
        return told;
    if (g_hash_table_size(tracker->told) >= MOST_TOLD)
        forget_some(tracker);
    told = g_new(Told, 1);
    *told = (Told){.class_serial = method->class_serial};
    g_hash_table_insert(tracker->told, key, told);
    return told;
}

static JtJitEvent event_of_compile(JtJitEvent event, const JtNmethodHeader *code)
{
    event.id = code->id;
    event.tier = code->tier;
    event.compiler = jt_compiler_of_tier(code->tier);
    event.osr = code->osr_bci >= 0;
    event.bci = event.osr ? (double)code->osr_bci : NAN;
    event.code_size = code->in_use ? (double)code->code_size : NAN;
    return event;
}

/* `code` is NULL unless it is new. `time` is NAN for what may have happened before jittop looked. */
static void tell_of_method(JtCodeTracker *tracker, const JtJavaMethod *method, const JtStanding *standing,
                           const JtNmethodHeader *code, double time)
{
    JtJitEvent about = jt_jit_event(JT_JIT_COMPILED, &jt_from_memory, time);
    about.method = method->name;
    about.identity = jt_java_method_identity(method);
    about.bytecodes = method->bytecodes;

    bool is_new = false;
    Told *told = find_told(tracker, method, &is_new);
    JtJitEvent events[] = {about, about, about};
    int count = 0;
    if (code)
        events[count++] = event_of_compile(about, code);
    if (standing->invalidations > told->invalidations) {
        events[count].kind = JT_JIT_OWN_INVALIDATIONS;
        events[count++].weight = standing->invalidations - told->invalidations;
        told->invalidations = standing->invalidations;
    }
    if (standing->given_up && !told->given_up) {
        events[count].kind = JT_JIT_BARRED;
        events[count++].reason = standing->given_up;
        told->given_up = true;
    }
    events[0].newcomer = is_new && !tracker->has_forgotten;
    for (int i = 0; i < count; i++)
        jt_jit_emit(jt_event_merger_sink(tracker->link->context->events), &events[i]);
}

static void tell_of_call_target(const JtCodeTracker *tracker, const JtNmethod *nmethod, double time)
{
    const JtGuestCode *code = nmethod->guest;
    JtJitEvent event = jt_jit_event(JT_JIT_COMPILED, &jt_from_guest_memory, time);
    event.method = code->name;
    event.identity = code->identity;
    event.compiler = JT_GUEST_COMPILER;
    event.id = nmethod->header.id;
    event.tier = code->tier;
    event.code_size = nmethod->header.in_use ? (double)nmethod->header.code_size : NAN;
    jt_jit_emit(jt_event_merger_sink(tracker->link->context->events), &event);
}

/* One that runs out of time is not kept. */
static void take_census_if_due(JtCodeTracker *tracker)
{
    const JtLink *link = tracker->link;
    if (link->context->look.now.seconds - tracker->census_at < CENSUS_SECONDS)
        return;
    JtPeeker *peeker = jt_link_begin_peeking(link);
    g_autoptr(GArray) census = jt_census_take(link->jvm->vm, peeker);
    tracker->census_at = link->context->look.now.seconds;
    if (jt_peeker_has_expired(peeker))
        return;
    g_clear_pointer(&tracker->census, g_array_unref);
    tracker->census = g_steal_pointer(&census);
    for (guint i = 0; i < tracker->census->len && can_tell_methods_apart(tracker); i++) {
        const JtNotedMethod *noted = &g_array_index(tracker->census, JtNotedMethod, i);
        if (noted->standing.given_up || noted->standing.invalidations > 0)
            tell_of_method(tracker, &noted->method, &noted->standing, NULL, NAN);
    }
}

/* A method can be compiled for ever and get no code, if each compile is outdated before it ends. Those that did get
 * code have been told already, which the merger notices. */
static void tell_attempts(JtCodeTracker *tracker)
{
    GArray *attempts = jt_running_compiles_sightings(tracker->running)->attempts;
    for (guint i = 0; i < attempts->len && can_tell_methods_apart(tracker); i++) {
        const JtAttempt *attempt = &g_array_index(attempts, JtAttempt, i);
        JtNmethodHeader no_code = {
            .id = attempt->task.id, .tier = (guint8)attempt->task.tier, .osr_bci = attempt->task.osr_bci};
        tell_of_method(tracker, &attempt->method, &(JtStanding){0}, &no_code, 0);
    }
    g_array_set_size(attempts, 0);
}

/* Compile ids count up from 1, so they stand in for the JVM's counter where it keeps none. */
static void tell_total(const JtCodeTracker *tracker)
{
    if (!isnan(jt_link_total_compiles(tracker->link)))
        return;
    JtJitEvent total = jt_jit_event(JT_JIT_TOTAL, &jt_from_memory, 0);
    total.weight = jt_code_map_newest_id(tracker->map);
    jt_jit_emit(jt_event_merger_sink(tracker->link->context->events), &total);
}

static bool update(JtCodeTracker *tracker, JtMapEffort effort)
{
    const JtLook *look = &tracker->link->context->look;
    JtPeeker *peeker = jt_link_begin_peeking(tracker->link);
    if (!peeker)
        return false;
    if (!tracker->map)
        tracker->map = jt_code_map_new(tracker->link->jvm->vm, peeker);
    /* What is found after a pause happened at some time during it, and would look like a burst. */
    double pause = look->now.seconds - tracker->updated_at;
    double longest_pause = PAUSE_IN_INTERVALS * fmax(tracker->link->context->policy.interval, 1);
    bool is_continuous = tracker->is_current && pause <= longest_pause;
    if (!is_continuous)
        effort = JT_CHECK_ALL;
    tracker->is_current = jt_code_map_update(tracker->map, effort, pause);
    tracker->updated_in = look->number;
    tracker->updated_at = look->now.seconds;

    tell_total(tracker);
    const GPtrArray *changes = jt_code_map_changes(tracker->map);
    for (guint i = 0; i < changes->len && can_tell_methods_apart(tracker); i++) {
        const JtNmethod *nmethod = changes->pdata[i];
        const JtNmethodHeader *code = nmethod->is_new ? &nmethod->header : NULL;
        bool is_recent = is_continuous && !nmethod->was_waiting;
        double time = is_recent ? 0 : NAN;
        if (!nmethod->guest)
            tell_of_method(tracker, &nmethod->method, &nmethod->standing, code, time);
        else if (code)
            tell_of_call_target(tracker, nmethod, time);
    }
    return tracker->is_current;
}

bool jt_code_tracker_follow(JtCodeTracker *tracker)
{
    const JtLink *link = tracker->link;
    if (tracker->updated_in == link->context->look.number)
        return tracker->is_current;
    JtMapEffort effort = link->jit_idle >= JT_MAX_IDLE_SECONDS ? JT_CHECK_C2_CODE : JT_CHECK_RECOMPILES;
    if (!update(tracker, tracker->names_all ? JT_CHECK_CHANGES : effort))
        return false;
    if (!(jt_event_merger_sink(link->context->events)->kinds & JT_JIT(OWN_INVALIDATIONS)))
        return true; /* nobody is looking for storms */
    tell_attempts(tracker);
    /* A method whose code was all thrown away and freed before jittop looked is in no code heap. */
    if (!tracker->census)
        take_census_if_due(tracker);
    return true;
}

bool jt_code_tracker_read_all(JtCodeTracker *tracker)
{
    if (!update(tracker, JT_CHECK_ALL))
        return false;
    take_census_if_due(tracker);
    return true;
}

const GArray *jt_code_tracker_census(JtCodeTracker *tracker)
{
    if (!jt_code_tracker_follow(tracker))
        return NULL;
    take_census_if_due(tracker);
    return tracker->census;
}

bool jt_code_tracker_tells_events(const JtCodeTracker *tracker)
{
    bool is_followed = tracker->is_current && tracker->updated_in == tracker->link->context->look.number;
    return is_followed && can_tell_methods_apart(tracker);
}

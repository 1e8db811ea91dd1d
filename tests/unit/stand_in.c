#include "tests/unit/stand_in.h"

#include "core/os/lock.h"

#define PATIENCE_US ((gint64)10 * G_USEC_PER_SEC)
/* Nothing signals that a target has been cancelled, so a blocked call looks this often. */
#define LOOK_AGAIN_US 2000

typedef struct {
    guint count;
    bool blocked;
    bool waiting; /* one is inside the target, and blocked */
} Calls;

struct StandIn {
    JtTarget target;
    JtIdentity identity;

    GMutex mutex; /* guards the rest */
    GCond changed;
    bool taken, freed, ended;
    GQueue script;    /* of lists of JtSnapshots */
    bool first_given; /* a sample has given the script's first list */
    json_t *undo;
    json_t *switches; /* whether each action is on; NULL unless they are switches */
    GError *failure;
    Calls calls[STAND_IN_REQUEST + 1];
    GArray *demands;
    GPtrArray *requests;
};

static gint64 end_of_patience(void)
{
    return g_get_monotonic_time() + PATIENCE_US;
}

/* With the mutex held. */
static void await_change(StandIn *stand_in, gint64 end, const char *what)
{
    gint64 now = g_get_monotonic_time();
    if (now > end)
        g_error("the stand-in %s waited in vain for %s", stand_in->identity.name, what);
    g_cond_wait_until(&stand_in->changed, &stand_in->mutex, now + LOOK_AGAIN_US);
}

/* With the mutex held. Counts a call and keeps it while it is blocked. False if it was cancelled meanwhile. */
static bool admit(StandIn *stand_in, StandInCall call)
{
    Calls *calls = &stand_in->calls[call];
    gint64 end = end_of_patience();
    calls->count++;
    calls->waiting = true;
    g_cond_broadcast(&stand_in->changed);
    while (calls->blocked && !stand_in->target.cancelled)
        await_change(stand_in, end, "its release");
    calls->waiting = false;
    return !calls->blocked;
}

static JtSnapshot *own_snapshot(const StandIn *stand_in, const JtDemand *demand)
{
    JtSnapshot *snapshot = jt_snapshot_new(&stand_in->identity, JT_TARGET_LIVE, 0);
    g_autoptr(GPtrArray) schemas = jt_plugins_schemas(stand_in->target.settings->plugins, demand->panes);
    for (guint i = 0; i < schemas->len; i++)
        g_ptr_array_add(snapshot->panes, jt_table_new(schemas->pdata[i]));
    return snapshot;
}

/* NULL if there is no script. */
static const GPtrArray *next_in_script(StandIn *stand_in)
{
    if (stand_in->first_given && stand_in->script.length > 1)
        g_ptr_array_unref(g_queue_pop_head(&stand_in->script));
    stand_in->first_given = stand_in->script.length > 0;
    return g_queue_peek_head(&stand_in->script);
}

static GPtrArray *sample(JtTarget *target, const JtDemand *demand, JtMoment now)
{
    StandIn *stand_in = (StandIn *)target;
    JT_LOCK(&stand_in->mutex);
    g_array_append_val(stand_in->demands, *demand);
    admit(stand_in, STAND_IN_SAMPLE);

    GPtrArray *snapshots = jt_snapshots_new();
    const GPtrArray *scripted = next_in_script(stand_in);
    if (!scripted)
        g_ptr_array_add(snapshots, own_snapshot(stand_in, demand));
    for (guint i = 0; scripted && i < scripted->len; i++)
        g_ptr_array_add(snapshots, jt_snapshot_copy(scripted->pdata[i]));
    for (guint i = 0; i < snapshots->len; i++) {
        JtSnapshot *snapshot = snapshots->pdata[i];
        snapshot->time = now.time;
        if (stand_in->ended)
            snapshot->state = JT_TARGET_GONE;
    }
    return snapshots;
}

/* Returns the undo. */
static json_t *turn_switch(StandIn *stand_in, const JtRequest *request)
{
    const char *action = jt_request_action(request);
    bool was_on = json_is_true(json_object_get(stand_in->switches, action));
    bool on = !jt_request_switches_off(request);
    if (request->mode == JT_FOR_REAL)
        json_object_set_new(stand_in->switches, action, json_boolean(on));
    json_t *undo = jt_request_new(action, json_pack("{sb}", "on", was_on));
    if (on && !was_on)
        json_object_set_new(undo, JT_ON_EXIT, json_true());
    return undo;
}

static bool act(JtTarget *target, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    StandIn *stand_in = (StandIn *)target;
    JtRequest *copy = g_memdup2(request, sizeof *request);
    copy->body = json_deep_copy(request->body);
    JT_LOCK(&stand_in->mutex);
    g_ptr_array_add(stand_in->requests, copy);
    if (!admit(stand_in, STAND_IN_REQUEST))
        return jt_fail(error, JT_ERROR_TIMEOUT, "the request was cancelled");
    if (stand_in->ended)
        return jt_fail(error, JT_ERROR_GONE, "the target has ended");
    if (stand_in->failure)
        return jt_fail(error, stand_in->failure->code, "%s", stand_in->failure->message);
    outcome->summary = g_strdup(jt_request_action(request));
    if (stand_in->switches)
        outcome->undo = turn_switch(stand_in, request);
    else
        outcome->undo = json_deep_copy(stand_in->undo);
    return true;
}

static void free_target(JtTarget *target)
{
    StandIn *stand_in = (StandIn *)target;
    JT_LOCK(&stand_in->mutex);
    g_assert_false(stand_in->freed);
    stand_in->freed = true;
}

static void free_request(void *data)
{
    JtRequest *request = data;
    json_decref(request->body);
    g_free(request);
}

StandIn *stand_in_new(const JtSettings *settings, const char *name, int pid)
{
    static const JtTargetOps ops = {.sample = sample, .act = act, .free = free_target};
    StandIn *stand_in = g_new0(StandIn, 1);
    stand_in->identity = (JtIdentity){.id = g_strdup(name), .name = g_strdup(name), .pid = pid};
    stand_in->target = (JtTarget){.ops = &ops, .settings = settings, .identity = &stand_in->identity};
    stand_in->demands = g_array_new(FALSE, FALSE, sizeof(JtDemand));
    stand_in->requests = g_ptr_array_new_with_free_func(free_request);
    g_mutex_init(&stand_in->mutex);
    g_cond_init(&stand_in->changed);
    return stand_in;
}

void stand_in_free(StandIn *stand_in)
{
    g_assert_true(stand_in->freed || !stand_in->taken);
    g_queue_clear_full(&stand_in->script, (GDestroyNotify)g_ptr_array_unref);
    json_decref(stand_in->undo);
    json_decref(stand_in->switches);
    g_clear_error(&stand_in->failure);
    g_array_unref(stand_in->demands);
    g_ptr_array_unref(stand_in->requests);
    jt_identity_clear(&stand_in->identity);
    g_cond_clear(&stand_in->changed);
    g_mutex_clear(&stand_in->mutex);
    g_free(stand_in);
}

JtTarget *stand_in_target(StandIn *stand_in)
{
    JT_LOCK(&stand_in->mutex);
    g_assert_false(stand_in->taken);
    stand_in->taken = true;
    return &stand_in->target;
}

const JtIdentity *stand_in_identity(const StandIn *stand_in)
{
    return &stand_in->identity;
}

void stand_in_script(StandIn *stand_in, GPtrArray *snapshots)
{
    JT_LOCK(&stand_in->mutex);
    g_queue_push_tail(&stand_in->script, snapshots);
}

void stand_in_end(StandIn *stand_in)
{
    JT_LOCK(&stand_in->mutex);
    stand_in->ended = true;
}

void stand_in_set_undo(StandIn *stand_in, json_t *undo)
{
    JT_LOCK(&stand_in->mutex);
    json_decref(stand_in->undo);
    stand_in->undo = undo;
}

void stand_in_act_as_switches(StandIn *stand_in)
{
    JT_LOCK(&stand_in->mutex);
    if (!stand_in->switches)
        stand_in->switches = json_object();
}

bool stand_in_is_on(StandIn *stand_in, const char *action)
{
    JT_LOCK(&stand_in->mutex);
    return json_is_true(json_object_get(stand_in->switches, action));
}

void stand_in_fail(StandIn *stand_in, JtErrorCode code, const char *message)
{
    JT_LOCK(&stand_in->mutex);
    g_clear_error(&stand_in->failure);
    stand_in->failure = g_error_new_literal(JT_ERROR, code, message);
}

void stand_in_recover(StandIn *stand_in)
{
    JT_LOCK(&stand_in->mutex);
    g_clear_error(&stand_in->failure);
}

void stand_in_block(StandIn *stand_in, StandInCall call)
{
    JT_LOCK(&stand_in->mutex);
    stand_in->calls[call].blocked = true;
}

void stand_in_release(StandIn *stand_in, StandInCall call)
{
    JT_LOCK(&stand_in->mutex);
    stand_in->calls[call].blocked = false;
    g_cond_broadcast(&stand_in->changed);
}

void stand_in_await_blocked(StandIn *stand_in, StandInCall call)
{
    gint64 end = end_of_patience();
    JT_LOCK(&stand_in->mutex);
    while (!stand_in->calls[call].waiting)
        await_change(stand_in, end, "a call to block");
}

guint stand_in_count(StandIn *stand_in, StandInCall call)
{
    JT_LOCK(&stand_in->mutex);
    return stand_in->calls[call].count;
}

void stand_in_await_count(StandIn *stand_in, StandInCall call, guint at_least)
{
    gint64 end = end_of_patience();
    JT_LOCK(&stand_in->mutex);
    while (stand_in->calls[call].count < at_least)
        await_change(stand_in, end, "more calls");
}

JtDemand stand_in_demand(StandIn *stand_in, guint index)
{
    JT_LOCK(&stand_in->mutex);
    g_assert_cmpuint(index, <, stand_in->demands->len);
    return g_array_index(stand_in->demands, JtDemand, index);
}

const JtRequest *stand_in_request(StandIn *stand_in, guint index)
{
    JT_LOCK(&stand_in->mutex);
    g_assert_cmpuint(index, <, stand_in->requests->len);
    return stand_in->requests->pdata[index];
}

bool stand_in_target_is_freed(StandIn *stand_in)
{
    JT_LOCK(&stand_in->mutex);
    return stand_in->freed;
}

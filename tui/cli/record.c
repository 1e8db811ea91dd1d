/* jittop record */
#include "core/model/error.h"
#include "core/target/fleet.h"
#include "core/target/news.h"
#include "core/target/resolve.h"
#include "tui/cli/fleet_output.h"
#include "tui/cli/options.h"
#include "tui/process/signals.h"

#define SHORTEST_WAIT_SECONDS 0.01
/* A recorder that has failed wakes nobody. */
#define LONGEST_WAIT_SECONDS 1.0

static struct {
    char *output, *max_size, *duration;
} given;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &given.output, "The file to make", "FILE"},
    {"for", 0, 0, G_OPTION_ARG_FILENAME, &given.duration, "Stop after this long", "TIME"},
    JT_MAX_SIZE_OPTION(&given.max_size),
    {0},
};

/* Why some pane cannot be read at all, or NULL. */
static const char *find_trouble(const JtSnapshot *snapshot)
{
    for (guint i = 0; i < snapshot->panes->len; i++) {
        const JtTable *pane = snapshot->panes->pdata[i];
        if (pane->failed && pane->state == JT_PANE_UNAVAILABLE && pane->reason)
            return pane->reason;
    }
    return NULL;
}

/* NULL for a target that has not answered yet, or is not recorded. */
static char *describe_state(const JtSnapshot *snapshot)
{
    if (!snapshot->panes->len || snapshot->closed)
        return NULL;
    if (snapshot->ending)
        return g_strdup(snapshot->ending);
    g_autofree char *who = jt_identity_describe(&snapshot->identity);
    const char *trouble = find_trouble(snapshot);
    if (trouble)
        return g_strdup_printf("some panes of %s cannot be read: %s", who, trouble);
    if (snapshot->state == JT_TARGET_FILE)
        return g_strdup_printf("recording %s as it grows, until Ctrl-C or --for ends that", who);
    return g_strdup_printf("recording %s", who);
}

static gboolean has_left(void *id, G_GNUC_UNUSED void *state, void *fleet)
{
    return !jt_fleet_find(fleet, id);
}

/* Says when a target comes, cannot be read, and ends. `said` holds the last word on each, by id. */
static void tell_news(JtFleet *fleet, GHashTable *said)
{
    g_hash_table_foreach_remove(said, has_left, fleet);
    for (guint i = 0; i < fleet->members->len; i++) {
        const JtMember *member = fleet->members->pdata[i];
        const char *id = member->snapshot->identity.id;
        char *state = describe_state(member->snapshot);
        if (state && g_strcmp0(g_hash_table_lookup(said, id), state) != 0)
            jt_say("%s", state);
        g_hash_table_insert(said, g_strdup(id), state);
    }
}

/* A name that is followed, or a server, can bring another process when all have ended. */
static bool expects_samples(const JtFleet *fleet)
{
    if (fleet->plan.followed->len)
        return true;
    for (guint i = 0; i < fleet->members->len; i++) {
        const JtMember *member = fleet->members->pdata[i];
        if (!jt_member_has_ended(member) || member->snapshot->identity.address)
            return true;
    }
    return false;
}

/* A Prometheus opens a JVM only if its URL picks that one alone. Once there are samples the recording goes on, since a
 * restart lists the old JVM beside the new. */
static bool has_mere_list(const JtFleet *fleet)
{
    if (fleet->census.total == 0 || jt_recorder_samples(fleet->plan.recorder) > 0)
        return false;
    for (guint i = 0; i < fleet->members->len; i++)
        if (jt_snapshot_is_only_listed(((const JtMember *)fleet->members->pdata[i])->snapshot))
            return true;
    return false;
}

/* Returns how many JVMs a Prometheus lists if it has ended because those are not open, or else 0. */
static guint record(const JtApp *app, JtFleetPlan plan, double seconds, int signals)
{
    double end = jt_moment_now().seconds + seconds;
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(JtFleet) fleet = jt_fleet_new(app->settings, plan);
    if (fleet->members->len == 0)
        jt_say("waiting for a process of that name");
    for (;;) {
        double left = end - jt_moment_now().seconds;
        bool interrupted =
            !jt_await_news(fleet->wake, signals, CLAMP(left, SHORTEST_WAIT_SECONDS, LONGEST_WAIT_SECONDS));
        jt_fleet_update(fleet);
        if (has_mere_list(fleet))
            return fleet->census.total;
        jt_fleet_demand(fleet, 0);
        tell_news(fleet, said);
        bool time_is_up = jt_moment_now().seconds >= end;
        if (interrupted || time_is_up || !expects_samples(fleet) || jt_recorder_failure(plan.recorder))
            return 0;
    }
}

static bool run(JtApp *app, GError **error)
{
    double seconds = INFINITY;
    if (!app->count || !given.output)
        return jt_fail(error, JT_ERROR_USAGE, "write `jittop record TARGET... --output FILE`");
    if (!jt_parse_duration(given.duration, &seconds, error))
        return false;
    g_auto(JtFd) signals = jt_signals_catch();
    g_autoptr(JtRecorder) recorder = jt_recorder_from_options(given.output, given.max_size, app->settings, error);
    if (!recorder)
        return false;
    g_autoptr(GPtrArray) followed = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) targets = jt_targets_resolve_following(app->arguments, app->settings, followed, error);
    if (!targets)
        return false;
    guint listed =
        record(app, (JtFleetPlan){.targets = targets, .followed = followed, .recorder = recorder}, seconds, signals);
    jt_recorder_stop(recorder);
    if (listed)
        return jt_fail(error, JT_ERROR_REFUSED,
                       "the URL only lists JVMs (%u), whose history Prometheus keeps; to record, " JT_NAME_ONE_JVM,
                       listed);
    jt_say_lost_samples(jt_recorder_lost(recorder));
    const GError *failure = jt_recorder_failure(recorder);
    if (failure)
        return jt_fail(error, failure->code, "%s", failure->message);
    if (jt_recorder_samples(recorder) == 0)
        return jt_fail(error, JT_ERROR_FAILED, "no running target gave a sample, so %s was not made", given.output);
    jt_say("wrote %" G_GINT64_FORMAT " samples; `jittop %s` replays them", jt_recorder_samples(recorder), given.output);
    return true;
}

const JtCommand jt_record_command = {
    .name = "record",
    .usage = "TARGET... --output FILE",
    .summary = "Keep every pane in a file, to see later what the compiler was doing\n\n"
               "It ends with its targets, or follows a process across restarts if that is named as name:PART.",
    .options = options,
    .run = run,
};

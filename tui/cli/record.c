/* jittop record */
#include "core/model/error.h"
#include "core/target/fleet.h"
#include "core/target/news.h"
#include "core/target/resolve.h"
#include "tui/cli/options.h"
#include "tui/process/signals.h"

static struct {
    char *output, *max_size, *duration;
} given;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &given.output, "The file to make", "FILE"},
    {"for", 0, 0, G_OPTION_ARG_FILENAME, &given.duration, "Stop after this long", "TIME"},
    JT_MAX_SIZE_OPTION(&given.max_size),
    {0},
};

/* Says when a target comes, cannot be read, and ends. `said` holds the last word on each. Returns whether any runs. */
static bool tell_news(const JtFleet *fleet, GHashTable *said)
{
    bool running = false;
    for (guint i = 0; i < fleet->members->len; i++) {
        const JtSnapshot *snapshot = ((const JtMember *)fleet->members->pdata[i])->snapshot;
        const char *trouble = NULL;
        for (guint k = 0; k < snapshot->panes->len && !trouble; k++) {
            const JtTable *pane = snapshot->panes->pdata[k];
            trouble = pane->failed && pane->state == JT_PANE_UNAVAILABLE ? pane->reason : NULL;
        }
        g_autofree char *who = jt_identity_describe(&snapshot->identity);
        char *word =
            snapshot->ending ? g_strdup(snapshot->ending)
            : trouble
                ? g_strconcat("some panes of ", who, " cannot be read: ", trouble, NULL)
                : g_strconcat("recording ", who,
                              snapshot->state == JT_TARGET_FILE ? " as it grows, until Ctrl-C or --for ends that" : "",
                              NULL);
        bool silent = !snapshot->panes->len || snapshot->closed;
        if (!silent && g_strcmp0(g_hash_table_lookup(said, snapshot->identity.id), word) != 0)
            jt_say("%s", word);
        g_hash_table_insert(said, g_strdup(snapshot->identity.id), silent ? NULL : word);
        g_free(silent ? word : NULL);
        running |= snapshot->state != JT_TARGET_GONE || snapshot->identity.address;
    }
    return running;
}

static gboolean has_left(void *id, G_GNUC_UNUSED void *word, void *fleet)
{
    return !g_hash_table_contains(((const JtFleet *)fleet)->by_id, id);
}

static void record(const JtApp *app, JtFleetPlan plan, double seconds, int signals)
{
    double end = jt_moment_now().seconds + seconds;
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(JtFleet) fleet = jt_fleet_new(app->settings, plan);
    if (fleet->members->len == 0)
        jt_say("waiting for a process of that name");
    for (bool goes_on = true; goes_on;) {
        goes_on = jt_await_news(fleet->wake, signals, fmin(1, fmax(end - jt_moment_now().seconds, 0.01)));
        jt_fleet_update(fleet);
        jt_fleet_demand(fleet, 0);
        g_hash_table_foreach_remove(said, has_left, fleet);
        goes_on &= (tell_news(fleet, said) || plan.followed->len) && jt_moment_now().seconds < end &&
                   !jt_recorder_failure(plan.recorder);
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
    g_autoptr(GPtrArray) followed = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) targets =
        recorder ? jt_targets_resolve_following(app->arguments, app->settings, followed, error) : NULL;
    if (!targets)
        return false;
    record(app, (JtFleetPlan){targets, .followed = followed, .recorder = recorder}, seconds, signals);
    jt_recorder_stop(recorder);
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
    "record",
    "TARGET... --output FILE",
    "Keep every pane in a file, to see later what the compiler was doing\n\n"
    "It ends with its targets, or follows a process across restarts if that is named as name:PART.",
    options,
    run,
};

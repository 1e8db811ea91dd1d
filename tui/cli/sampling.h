/* Sampling for the commands that print: every target at once, so that a stuck one costs one timeout in all. */
#pragma once

#include "core/target/target.h"
#include "tui/cli/app.h"

/* The JtSnapshots of all these JtTargets, in order. */
GPtrArray *jt_sample_all(const GPtrArray *targets, JtDemand demand);
/* The same, for picking one to act on. A server lists a JVM for a while after its end; that is left out if any lives.
 */
GPtrArray *jt_sample_living(const GPtrArray *targets, JtDemand demand);
bool jt_any_in_state(const GPtrArray *snapshots, JtTargetState state);

/* The targets of one command, sampled over time. A long read shows its progress on a terminal. Starts zeroed. */
typedef struct {
    const JtSettings *settings;
    GPtrArray *targets;
    JtDemand demand;
    int signals; /* -1 while they end jittop at once */
    bool interrupted;
    double next; /* when the next sample is due */
} JtSampler;

#define JT_TRACE_OPTION(given)                                                                                         \
    {                                                                                                                  \
        "trace", 0, 0, G_OPTION_ARG_NONE, given, "Count every compile and trap, through a log in the JVM", NULL        \
    }

bool jt_sampler_open(JtSampler *sampler, const JtApp *app, char *const *names, JtDemand demand, GError **error);
/* From now on a signal only sets `interrupted`, so that what was switched on is switched off. */
void jt_sampler_catch_signals(JtSampler *sampler);
/* Runs a plugin's `exact_action` on each target that has it, and says what that did. */
bool jt_sampler_get_exact(JtSampler *sampler, const JtPlugin *plugin, GError **error);
/* Waits until a sample is due, and takes it. NULL if a signal came first. Only the first is `whole`. */
GPtrArray *jt_sampler_next(JtSampler *sampler);
/* Samples for so long, or until all targets have ended, and returns the last sample. `each` may be NULL. */
GPtrArray *jt_sampler_watch(JtSampler *sampler, double seconds, void (*each)(const GPtrArray *snapshots, void *data),
                            void *data);
void jt_sampler_clear(JtSampler *sampler);

/* The value of --for, which may be NULL and then leaves *seconds alone. */
bool jt_parse_duration(const char *text, double *seconds, GError **error);
/* The plugin whose `exact_action` --trace runs. Fails if changes are forbidden. */
const JtPlugin *jt_tracer(const JtApp *app, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JtSampler, jt_sampler_clear)

#include "core/runtime/changes.h"

/* Returns from the calling function once a runtime's changes.NAME has succeeded or failed. */
#define OFFER(subject, name, error, ...)                                                                               \
    for (int i = 0; i < (subject)->count; i++) {                                                                       \
        const JtOpenRuntime *open = &(subject)->open[i];                                                               \
        GError *cause = NULL;                                                                                          \
        if (open->runtime->changes.name && open->runtime->changes.name(open->state, __VA_ARGS__, &cause))              \
            return true;                                                                                               \
        if (cause) {                                                                                                   \
            g_propagate_error(error, cause);                                                                           \
            return false;                                                                                              \
        }                                                                                                              \
    }

bool jt_change_ceilings(JtSubject *subject, JtEditor editor, const JtRequest *request, JtOutcome *outcome,
                        GError **error)
{
    OFFER(subject, ceilings, error, editor, request, outcome)
    return jt_fail(error, JT_ERROR_UNSUPPORTED, JT_NEEDS_JVM);
}

bool jt_switch_trace(JtSubject *subject, JtTrace trace, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    const json_t *wish = json_object_get(jt_request_arguments(request), "on");
    if (wish && !json_is_boolean(wish))
        return jt_fail(error, JT_ERROR_USAGE, "`on` is true or false");
    const json_t *force = json_object_get(jt_request_arguments(request), "force");
    if (force && !json_is_boolean(force))
        return jt_fail(error, JT_ERROR_USAGE, "`force` is true or false");
    OFFER(subject, trace, error, trace, request, outcome)
    return jt_fail(error, JT_ERROR_UNSUPPORTED, "%s needs a running JVM", jt_trace_name(trace));
}

bool jt_take_dump(JtSubject *subject, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    OFFER(subject, dump, error, request, outcome)
    return jt_fail(error, JT_ERROR_UNSUPPORTED,
                   "only an app on a device (adb:PACKAGE) has more exact figures to fetch");
}

bool jt_turn_knob(JtSubject *subject, guint index, double value, double *taken, GError **error)
{
    OFFER(subject, knob, error, index, value, taken)
    return jt_fail(error, JT_ERROR_UNSUPPORTED, JT_NEEDS_PROBE);
}

static bool offer_sentry(JtSubject *subject, JtSentry **sentry, GError **error)
{
    OFFER(subject, sentry, error, sentry)
    return jt_fail(error, JT_ERROR_UNSUPPORTED, JT_NEEDS_JVM);
}

JtSentry *jt_post_sentry(JtSubject *subject, GError **error)
{
    JtSentry *sentry = NULL;
    offer_sentry(subject, &sentry, error);
    return sentry;
}

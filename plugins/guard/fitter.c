#include "plugins/guard/fitter.h"

#include "core/model/text.h"
#include "core/target/target.h"

/* A JVM may take this long to start, or stay frozen for as long. */
#define PATIENCE_SECONDS 120
#define RETRY_MICROSECONDS 50000
#define MOST_SKIPS_TOLD 3

/* A ceiling that is to be set. */
typedef struct {
    char *pattern;
    JtKind kind;
    double value;
    char *why;
    double growth; /* of a remembered compile, or NAN */
    bool remembered;
} Wish;

struct JtFitter {
    const JtGuardPlan *plan;
    JtIdentity identity;
    char *application;
    GArray *wishes; /* the most urgent first */
    atomic_bool cancelled, has_finished;
    GThread *thread;
};

static void clear_wish(void *data)
{
    Wish *wish = data;
    g_free(wish->pattern);
    g_free(wish->why);
}

static const Wish *wish_at(const JtFitter *fitter, guint index)
{
    return &g_array_index(fitter->wishes, Wish, index);
}

static void tell(const JtFitter *fitter, JtGuardEventKind kind, const Wish *wish, const char *message)
{
    JtGuardEvent event = jt_guard_event(kind, &fitter->identity, message);
    if (wish) {
        event.method = wish->pattern;
        event.growth = wish->growth;
    }
    jt_guard_tell(fitter->plan, &event);
}

static char *describe_offence(const JtOffender *offender)
{
    JtFigure time = jt_format_timestamp(offender->time);
    if (offender->offence == JT_OFFENCE_STOPPED)
        return g_strdup_printf("its compile was stopped before (%s)", time.text);
    return g_strdup_printf("its compile was growing when the JVM was killed (%s)", time.text);
}

static void add_remembered(JtFitter *fitter, const JtApplication *application)
{
    g_auto(JtOffenders) offenders = jt_offenders_read(application);
    for (guint i = 0; i < MIN(offenders.skipped->len, MOST_SKIPS_TOLD); i++)
        tell(fitter, JT_GUARD_REFUSED, NULL, offenders.skipped->pdata[i]);
    for (guint i = 0; i < offenders.list->len; i++) {
        const JtOffender *offender = offenders.list->pdata[i];
        Wish wish = {
            .pattern = g_strdup(offender->pattern),
            .kind = JT_EXCLUDE,
            .value = 1,
            .why = describe_offence(offender),
            .growth = offender->growth,
            .remembered = true,
        };
        g_array_append_val(fitter->wishes, wish);
    }
}

static void add_standing(JtFitter *fitter)
{
    g_autoptr(GArray) ceilings = jt_settings_standing(fitter->plan->settings, fitter->application);
    for (guint i = 0; i < ceilings->len; i++) {
        const JtCeiling *ceiling = &g_array_index(ceilings, JtCeiling, i);
        Wish wish = {
            .pattern = jt_pattern_display(ceiling->pattern),
            .kind = ceiling->kind,
            .value = ceiling->value,
            .why = g_strdup("it is a standing ceiling of the configuration"),
            .growth = NAN,
        };
        g_array_append_val(fitter->wishes, wish);
    }
}

static char *describe_wish(const Wish *wish)
{
    g_autofree char *what = jt_ceiling_describe(wish->kind, wish->value);
    return g_strdup_printf("%s on %s", what, wish->pattern);
}

static void tell_set(const JtFitter *fitter, const Wish *wish)
{
    bool dry_run = fitter->plan->mode == JT_DRY_RUN;
    g_autofree char *what = describe_wish(wish);
    g_autofree char *message = g_strdup_printf("%s %s: %s", dry_run ? "would set" : "set", what, wish->why);
    tell(fitter, dry_run ? JT_GUARD_WOULD_SET : JT_GUARD_CEILING, wish, message);
}

/* `others` is how many more are given up for the same cause. */
static void tell_refused(const JtFitter *fitter, const Wish *wish, guint others, const GError *cause)
{
    if (fitter->cancelled || jt_error_is(cause, JT_ERROR_GONE))
        return;
    g_autofree char *what = describe_wish(wish);
    g_autoptr(GString) message = g_string_new(NULL);
    g_string_printf(message, "cannot set %s", what);
    if (others)
        g_string_append_printf(message, ", or %u more", others);
    g_string_append_printf(message, ": %s", cause->message);
    if (wish->remembered) {
        g_autofree char *name = jt_shell_word(fitter->application);
        g_string_append_printf(message, "\n  For launch flags:  jittop guard --export %s", name);
    }
    tell(fitter, JT_GUARD_REFUSED, wish, message->str);
}

static JtTarget *open_target(JtFitter *fitter, GError **error)
{
    const JtSettings *settings = fitter->plan->settings;
    g_autoptr(GError) cause = NULL;
    g_autoptr(JtSubject) subject = jt_subject_open_process(fitter->identity.pid, JT_NAMED, &settings->policy, &cause);
    if (jt_error_is(cause, JT_ERROR_PERMISSION) || jt_error_is(cause, JT_ERROR_FAILED))
        return jt_fail_again_null(error, cause);
    if (!subject || g_strcmp0(subject->context.source->identity.id, fitter->identity.id) != 0)
        return jt_fail_null(error, JT_ERROR_GONE, "the process has ended");
    JtSource *source = subject->context.source;
    JtTarget *target = jt_target_new(g_steal_pointer(&subject), settings);
    source->cancelled = &fitter->cancelled; /* it outlives the target, so cancelling needs no lock */
    return target;
}

/* A ceiling that is in force already, or that a person's stands in for, is no change and no event. */
static bool try_wish(const JtFitter *fitter, JtTarget *target, const Wish *wish, GError **error)
{
    g_autoptr(json_t) body = jt_ceiling_set_request(wish->pattern, wish->kind, wish->value, NULL);
    json_object_set_new(body, "target", jt_json_text(fitter->identity.id));
    JtRequest request = jt_request_issue(body, JT_FOR_REAL, JT_FROM_GUARD);
    g_auto(JtOutcome) outcome = {0};
    if (!jt_target_act(target, &request, &outcome, error))
        return false;
    if (outcome.undo)
        tell_set(fitter, wish);
    return true;
}

static bool may_pass(const GError *cause)
{
    return jt_error_is(cause, JT_ERROR_TIMEOUT) || jt_error_is(cause, JT_ERROR_MALFORMED);
}

/* Attaching itself waits until the JVM is ready, for one timeout, and never signals it twice. */
static bool grant_wish(const JtFitter *fitter, JtTarget *target, const Wish *wish, GError **error)
{
    JtDeadline patience = jt_deadline(PATIENCE_SECONDS, &fitter->cancelled);
    for (;;) {
        g_autoptr(GError) cause = NULL;
        if (try_wish(fitter, target, wish, &cause))
            return true;
        if (!may_pass(cause) || jt_deadline_passed(&patience))
            return jt_fail_again(error, cause);
        g_usleep(RETRY_MICROSECONDS);
    }
}

static void grant_wishes(JtFitter *fitter)
{
    guint count = fitter->wishes->len;
    g_autoptr(GError) unopened = NULL;
    g_autoptr(JtTarget) target = open_target(fitter, &unopened);
    if (unopened) {
        tell_refused(fitter, wish_at(fitter, 0), count - 1, unopened);
        return;
    }
    for (guint i = 0; i < count && !fitter->cancelled; i++) {
        g_autoptr(GError) cause = NULL;
        grant_wish(fitter, target, wish_at(fitter, i), &cause);
        if (!cause)
            continue;
        bool only_this = jt_error_is(cause, JT_ERROR_REFUSED) || jt_error_is(cause, JT_ERROR_USAGE);
        tell_refused(fitter, wish_at(fitter, i), only_this ? 0 : count - 1 - i, cause);
        if (!only_this)
            return;
    }
}

static void *run(void *data)
{
    JtFitter *fitter = data;
    if (fitter->plan->mode == JT_FOR_REAL)
        grant_wishes(fitter);
    for (guint i = 0; fitter->plan->mode == JT_DRY_RUN && i < fitter->wishes->len; i++)
        tell_set(fitter, wish_at(fitter, i));
    fitter->has_finished = true;
    return NULL;
}

JtFitter *jt_fitter_start(const JtGuardPlan *plan, const JtIdentity *target, const JtApplication *application)
{
    JtFitter *fitter = g_new0(JtFitter, 1);
    fitter->plan = plan;
    jt_identity_copy(&fitter->identity, target);
    fitter->application = g_strdup(application->name ? application->name : "");
    fitter->wishes = g_array_new(FALSE, FALSE, sizeof(Wish));
    g_array_set_clear_func(fitter->wishes, clear_wish);
    add_remembered(fitter, application);
    add_standing(fitter);

    g_autoptr(GError) cause = NULL;
    if (fitter->wishes->len)
        fitter->thread = g_thread_try_new("fitter", run, fitter, &cause);
    if (fitter->thread)
        return fitter;
    if (cause)
        tell_refused(fitter, wish_at(fitter, 0), fitter->wishes->len - 1, cause);
    jt_fitter_free(fitter);
    return NULL;
}

bool jt_fitter_has_finished(const JtFitter *fitter)
{
    return fitter->has_finished;
}

void jt_fitter_free(JtFitter *fitter)
{
    if (!fitter)
        return;
    fitter->cancelled = true;
    if (fitter->thread)
        g_thread_join(fitter->thread);
    g_array_unref(fitter->wishes);
    g_free(fitter->application);
    jt_identity_clear(&fitter->identity);
    g_free(fitter);
}

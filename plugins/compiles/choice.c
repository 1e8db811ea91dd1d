#include "plugins/compiles/choice.h"

#include "core/os/io.h"

/* With no pattern, a compile must show that it is no ordinary one: by growing this much, or by lasting this long. */
#define RUNAWAY_GROWTH (16 << 20)
#define RUNAWAY_SECONDS 0.25
#define LONGEST_WATCH_SECONDS 1.0
#define MOST_NAMED 5

static const JtCompile *compile_at(const GArray *compiles, guint index)
{
    return &g_array_index(compiles, JtCompile, index);
}

static char *name_all(const GArray *compiles)
{
    GString *names = g_string_new(compiles->len ? NULL : "none");
    for (guint i = 0; i < MIN(compiles->len, MOST_NAMED); i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", compile_at(compiles, i)->method);
    if (compiles->len > MOST_NAMED)
        g_string_append_printf(names, " and %u more", compiles->len - MOST_NAMED);
    return g_string_free(names, FALSE);
}

static bool matches(const JtCompileWish *wish, const JtCompile *compile)
{
    if (!isnan(wish->id) && wish->id != compile->id)
        return false;
    g_autoptr(JtPattern) method = jt_pattern_from_jvm(compile->method);
    return !wish->pattern || jt_pattern_matches(wish->pattern, method);
}

/* NULL if some match, and none of those can be stopped. */
static GArray *find_stoppable(JtSentry *sentry, const GArray *running, const JtCompileWish *wish, GError **error)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(JtCompile));
    g_autoptr(GError) obstacle = NULL;
    for (guint i = 0; i < running->len; i++) {
        const JtCompile *compile = compile_at(running, i);
        if (!matches(wish, compile))
            continue;
        g_autoptr(GError) cause = NULL;
        if (sentry->ops->may_stop(sentry, compile, JT_FORCED, &cause))
            g_array_append_vals(found, compile, 1);
        else if (!obstacle)
            g_set_error(&obstacle, JT_ERROR, JT_ERROR_REFUSED, "%s: %s", compile->method, cause->message);
    }
    if (found->len == 0 && obstacle)
        return jt_fail_again_null(error, obstacle);
    return g_steal_pointer(&found);
}

static const GArray *look(JtSentry *sentry, GError **error)
{
    const GArray *running = sentry->ops->look(sentry);
    return running ? running : jt_fail_null(error, JT_ERROR_GONE, "the JVM is ending");
}

static GArray *choose_by_wish(JtSentry *sentry, const JtCompileWish *wish, GError **error)
{
    const GArray *running = look(sentry, error);
    g_autoptr(GArray) found = running ? find_stoppable(sentry, running, wish, error) : NULL;
    if (!found || found->len > 0)
        return g_steal_pointer(&found);
    if (!isnan(wish->id))
        return jt_fail_null(error, JT_ERROR_NOT_FOUND, "that compile is not running any more");
    g_autofree char *pattern = jt_pattern_display(wish->pattern);
    g_autofree char *names = name_all(running);
    return jt_fail_null(error, JT_ERROR_NOT_FOUND,
                        "no running compile matches %s (running: %s); `jittop ceiling set` binds later ones", pattern,
                        names);
}

/* The one that has grown most, if that is much; or else the only one that has lasted. NULL while neither is known. */
static const JtCompile *find_runaway(const GArray *running)
{
    const JtCompile *largest = NULL;
    const JtCompile *lasting = NULL;
    int lasting_count = 0;
    for (guint i = 0; i < running->len; i++) {
        const JtCompile *compile = compile_at(running, i);
        if (compile->growth >= (largest ? largest->growth : RUNAWAY_GROWTH))
            largest = compile;
        if (compile->age >= RUNAWAY_SECONDS) {
            lasting = compile;
            lasting_count++;
        }
    }
    if (largest)
        return largest;
    return lasting_count == 1 ? lasting : NULL;
}

static GArray *choose_runaway(JtSentry *sentry, GError **error)
{
    JtDeadline deadline = jt_deadline(LONGEST_WATCH_SECONDS, NULL);
    for (;;) {
        const GArray *running = look(sentry, error);
        if (!running)
            return NULL;
        const JtCompile *runaway = find_runaway(running);
        if (runaway)
            return find_stoppable(sentry, running, &(JtCompileWish){.id = runaway->id}, error);
        if (running->len == 0)
            return jt_fail_null(error, JT_ERROR_NOT_FOUND, "no compile is running; `jittop guard` waits for one");
        if (jt_deadline_pause(&deadline))
            continue;
        g_autofree char *names = name_all(running);
        return jt_fail_null(error, JT_ERROR_REFUSED, "no compile stands out by its growth or its age; name one of %s",
                            names);
    }
}

GArray *jt_compiles_choose(JtSentry *sentry, const JtCompileWish *wish, GError **error)
{
    if (wish->pattern || !isnan(wish->id))
        return choose_by_wish(sentry, wish, error);
    return choose_runaway(sentry, error);
}

void jt_compile_wish_clear(JtCompileWish *wish)
{
    g_clear_pointer(&wish->pattern, jt_pattern_free);
}

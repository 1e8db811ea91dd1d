#include "core/runtime/hotspot/stop/sentry.h"

#include "core/model/pattern.h"
#include "core/model/text.h"
#include "core/runtime/ceiling.h"
#include "core/runtime/hotspot/compiles/glance.h"
#include "core/runtime/hotspot/compiles/posts.h"
#include "core/runtime/hotspot/stop/order.h"
#include "core/runtime/hotspot/stop/releases.h"

typedef struct {
    JtSentry sentry;
    const JtLink *link;
    JtPosts *posts;
    JtGlance glance;
    GArray *entries;    /* of JtQueueEntry, as of the last look */
    GArray *compiles;   /* of JtCompile, which borrow from those */
    GHashTable *orders; /* the pending JtStopOrders, by their compile's id */
} JvmSentry;

static const GArray *look(JtSentry *base)
{
    JvmSentry *sentry = (JvmSentry *)base;
    jt_jvm_refresh_counters(sentry->link->jvm);
    if (!jt_posts_take_running(sentry->posts, sentry->link->jvm, sentry->entries))
        return NULL;
    jt_queue_entries_describe(sentry->entries, sentry->compiles);
    return sentry->compiles;
}

static bool has_stirred(JtSentry *base)
{
    return jt_glance_has_moved(&((JvmSentry *)base)->glance);
}

static bool may_stop_any(JtSentry *base, JtForce force, const char **risk, GError **error)
{
    const JtLink *link = ((JvmSentry *)base)->link;
    const char *version = jt_link_identity(link)->version;
    JtMachine machine = link->jvm->vm->machine;
    *risk = jt_stop_risk(version, machine);
    return force == JT_FORCED || jt_stop_check_release(version, machine, error);
}

static bool fail_other_compiler(const JvmSentry *sentry, const JtCompile *compile, GError **error)
{
    g_autofree char *pattern = jt_pattern_text_for_method(compile->method);
    if (g_str_equal(compile->compiler, jt_compiler_names[JT_C1])) {
        g_autofree char *quoted = jt_shell_word(pattern);
        return jt_fail(error, JT_ERROR_UNSUPPORTED,
                       "C1 is compiling it, and has no limit that jittop could lower.\n"
                       "  For later compiles:   jittop ceiling set %d %s --exclude --compiler c1",
                       jt_link_identity(sentry->link)->pid, quoted);
    }
    g_autofree char *flag = g_strconcat("-XX:CompileCommand=exclude,", pattern, NULL);
    g_autofree char *quoted = jt_shell_word(flag);
    return jt_fail(error, JT_ERROR_UNSUPPORTED,
                   "Graal is compiling it, and jittop can stop only C2.\n"
                   "  At next launch:   -XX:-UseJVMCICompiler, which brings back C2\n  Or:               %s",
                   quoted);
}

static bool may_stop(JtSentry *base, const JtCompile *compile, JtForce force, GError **error)
{
    const JvmSentry *sentry = (JvmSentry *)base;
    if (!g_str_equal(compile->compiler, jt_compiler_names[JT_C2]))
        return fail_other_compiler(sentry, compile, error);
    const char *risk = NULL;
    return may_stop_any(base, force, &risk, error);
}

static void *key_of(double id)
{
    return GUINT_TO_POINTER((guint)id);
}

static bool stop(JtSentry *base, const JtCompile *compile, JtForce force, GError **error)
{
    JvmSentry *sentry = (JvmSentry *)base;
    if (!may_stop(base, compile, force, error))
        return false;
    JtStopOrder order = {.link = sentry->link, .thread_id = (pid_t)compile->thread};
    if (!jt_posts_find(sentry->posts, order.thread_id, &order.thread, &order.task) || order.task.id != compile->id)
        return jt_fail(error, JT_ERROR_NOT_FOUND, "that compile has ended");
    g_autoptr(GError) cause = NULL;
    if (!jt_stop_order_give(&order, &cause) && !jt_error_is(cause, JT_ERROR_TIMEOUT))
        return jt_fail_again(error, cause);
    g_hash_table_insert(sentry->orders, key_of(compile->id), g_memdup2(&order, sizeof order));
    return true;
}

static JtStopProgress follow(JtSentry *base, double id, GError **error)
{
    JvmSentry *sentry = (JvmSentry *)base;
    JtStopOrder *order = g_hash_table_lookup(sentry->orders, key_of(id));
    JtStopProgress progress = order ? jt_stop_order_follow(order, error) : JT_STOP_OVERTAKEN;
    if (progress != JT_STOP_PENDING)
        g_hash_table_remove(sentry->orders, key_of(id));
    return progress;
}

static void free_sentry(JtSentry *base)
{
    JvmSentry *sentry = (JvmSentry *)base;
    g_hash_table_unref(sentry->orders);
    g_array_unref(sentry->compiles);
    g_array_unref(sentry->entries);
    jt_glance_close(&sentry->glance);
    jt_posts_free(sentry->posts);
    g_free(sentry);
}

static bool check_memory(const JtLink *link, GError **error)
{
    if (link->distant)
        return jt_fail(error, JT_ERROR_REFUSED,
                       "a stop needs the JVM's memory, which Jolokia cannot reach. Run `jittop serve --allow-changes` "
                       "on its host, and use that URL");
    if (link->context->policy.no_memory)
        return jt_fail(error, JT_ERROR_REFUSED, "a stop needs the JVM's memory, which --no-memory forbids");
    if (jt_link_reads_memory(link))
        return true;
    const GError *cause = link->jvm->memory_error;
    return jt_fail(error, cause->code, "a stop needs the JVM's memory, which is closed: %s", cause->message);
}

JtSentry *jt_jvm_sentry_new(const JtLink *link, GError **error)
{
    static const JtSentryOps ops = {
        .look = look,
        .has_stirred = has_stirred,
        .may_stop_any = may_stop_any,
        .may_stop = may_stop,
        .stop = stop,
        .follow = follow,
        .free = free_sentry,
    };
    if (!jt_link_is_running(link) || !check_memory(link, error))
        return NULL;
    JvmSentry *sentry = g_new(JvmSentry, 1);
    *sentry = (JvmSentry){
        .sentry = {.ops = &ops},
        .link = link,
        .posts = jt_posts_new(link->jvm),
        .glance = jt_glance_open(link->jvm->process),
        .entries = jt_queue_entries_new(),
        .compiles = g_array_new(FALSE, FALSE, sizeof(JtCompile)),
        .orders = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    return &sentry->sentry;
}

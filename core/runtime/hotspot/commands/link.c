#include "core/runtime/hotspot/commands/link.h"

#include "core/runtime/answers.h"

/* A JVM that has let a command time out is spared the next for so many timeouts, if its memory can be read meanwhile.
 */
#define SILENT_TIMEOUTS 4

typedef struct {
    char *text; /* NULL if there is an error */
    GError *error;
    double seconds;
    double max_age; /* the least that the latest look allowed; NAN if it did not ask */
} Reply;

static void free_reply(void *data)
{
    Reply *reply = data;
    g_free(reply->text);
    g_clear_error(&reply->error);
    g_free(reply);
}

void jt_link_init(JtLink *link, const JtContext *context, JtJvm *jvm)
{
    bool is_distant = jt_source_is_of(context->source, JT_HOTSPOT);
    *link = (JtLink){
        .context = context,
        .jvm = jvm,
        .distant = is_distant ? (JtDistantJvm *)context->source : NULL,
        .replies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_reply),
    };
}

void jt_link_clear(JtLink *link)
{
    g_clear_pointer(&link->jvm, jt_jvm_free);
    g_hash_table_unref(link->replies);
    g_clear_error(&link->barred);
    g_clear_error(&link->unanswered);
}

static bool is_due(const Reply *reply, double now, double max_age)
{
    if (jt_error_is(reply->error, JT_ERROR_UNSUPPORTED))
        return false;
    return now - reply->seconds > (reply->error ? 0 : max_age);
}

/* A look mostly asks what the one before it did. */
static GPtrArray *expect_commands(const JtLink *link)
{
    GPtrArray *commands = g_ptr_array_new_with_free_func(g_free);
    GHashTableIter replies;
    g_hash_table_iter_init(&replies, link->replies);
    for (void *command = NULL, *value = NULL; g_hash_table_iter_next(&replies, &command, &value);) {
        Reply *reply = value;
        if (!isnan(reply->max_age) && is_due(reply, link->context->look.now.seconds, reply->max_age))
            g_ptr_array_add(commands, g_strdup(command));
        reply->max_age = NAN;
    }
    return commands;
}

static void measure_idleness(JtLink *link)
{
    const JtCompilerThreads *compilers = link->jvm->compilers;
    double now = link->context->look.now.seconds;
    double work = jt_link_total_compiles(link) + jt_link_total_bailouts(link) + compilers->cpu;
    bool active = work != link->jit_work; /* also when unknown */
    for (guint i = 0; i < compilers->threads->len; i++)
        active |= g_array_index(compilers->threads, JtThread, i).stat.state != 'S';
    link->jit_work = work;
    if (active)
        link->jit_active_at = now;
    link->jit_idle = MIN(now - link->jit_active_at, JT_MAX_IDLE_SECONDS);
}

static JtDeadline deadline_of_a_call(const JtLink *link)
{
    return jt_deadline(link->context->policy.timeout, link->context->source->cancelled);
}

bool jt_link_refresh(JtLink *link, GError **error)
{
    const JtLook *look = &link->context->look;
    if (look->acts || look->now.seconds >= link->silent_until)
        g_clear_error(&link->unanswered);
    if (link->has_acted)
        g_hash_table_remove_all(link->replies);
    link->has_acted = look->acts;
    if (link->jvm) {
        jt_jvm_allow_memory(link->jvm, look->open && !link->context->policy.no_memory, deadline_of_a_call(link));
        jt_jvm_refresh(link->jvm);
        measure_idleness(link);
    }
    if (!link->distant || !link->distant->refresh)
        return true;
    g_autoptr(GPtrArray) expected = expect_commands(link);
    return link->distant->refresh(link->distant, expected, error);
}

bool jt_link_may_send(const JtLink *link, GError **error)
{
    if (!jt_link_is_running(link))
        return jt_fail(error, JT_ERROR_UNSUPPORTED, JT_NEEDS_JVM);
    if (link->context->policy.no_attach)
        return jt_fail(error, JT_ERROR_UNSUPPORTED, JT_NO_ATTACH);
    if (!link->context->look.open)
        return jt_fail(error, JT_ERROR_UNSUPPORTED, "jittop attaches only to a target that you name or open");
    return true;
}

static char *send_command(JtLink *link, const char *command, GError **error)
{
    JtDeadline deadline = deadline_of_a_call(link);
    if (link->distant)
        return link->distant->command(link->distant, command, &deadline, error);
    return jt_attach_command(&link->attach, link->jvm, command, &deadline, error);
}

char *jt_link_run(JtLink *link, const char *command, GError **error)
{
    if (!jt_link_may_send(link, error))
        return NULL;
    if (link->unanswered)
        return jt_fail_again_null(error, link->unanswered);
    g_autoptr(GError) cause = NULL;
    JtDeadline patience = deadline_of_a_call(link);
    char *reply = send_command(link, command, &cause);
    if (jt_error_is(cause, JT_ERROR_TIMEOUT)) {
        link->unanswered = g_error_copy(cause);
        if (jt_link_reads_memory(link) && jt_deadline_passed(&patience))
            link->silent_until = jt_moment_now().seconds + SILENT_TIMEOUTS * link->context->policy.timeout;
    }
    return cause ? jt_fail_again_null(error, cause) : reply;
}

char *jt_link_query(JtLink *link, const char *command, double max_age, GError **error)
{
    const JtLook *look = &link->context->look;
    if (!jt_link_may_send(link, error))
        return NULL;
    Reply *reply = g_hash_table_lookup(link->replies, command);
    if (!reply || is_due(reply, look->now.seconds, look->one_shot ? 0 : max_age)) {
        reply = g_new(Reply, 1);
        *reply = (Reply){.seconds = look->now.seconds, .max_age = NAN};
        reply->text = jt_link_run(link, command, &reply->error);
        g_hash_table_insert(link->replies, g_strdup(command), reply);
    }
    reply->max_age = fmin(reply->max_age, max_age);
    return reply->error ? jt_fail_again_null(error, reply->error) : g_strdup(reply->text);
}

JtPeeker *jt_link_begin_peeking(const JtLink *link)
{
    if (!jt_link_reads_memory(link))
        return NULL;
    jt_peeker_begin(link->jvm->peeker, deadline_of_a_call(link));
    return link->jvm->peeker;
}

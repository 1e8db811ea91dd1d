#include "core/runtime/hotspot/vitals.h"

#include "core/runtime/hotspot/attach/gate.h"
#include "core/runtime/hotspot/compile_memory/table.h"

/* Why commands would not work or not help, whether or not the user has opened the JVM. NULL if they would. */
static const char *why_no_commands(JtLink *link)
{
    g_clear_error(&link->barred);
    if (!jt_attach_possible(link->jvm, &link->barred))
        return link->barred->message;
    if (jt_link_release(link) == 8)
        return "JDK 8 has no compiler commands and no ceilings";
    return link->context->policy.no_attach ? JT_NO_ATTACH : NULL;
}

/* What keeps the memory of an open JVM closed, and what would open it. NULL if it is open. */
static const char *why_no_memory(const JtLink *link)
{
    if (!link->context->look.open || jt_link_reads_memory(link))
        return NULL;
    return link->context->policy.no_memory ? "--no-memory forbids that" : link->jvm->memory_error->message;
}

static const char *route_without_commands(const JtJvm *jvm)
{
    if (jvm->reads_memory)
        return JT_BY_MEMORY;
    return jvm->counters ? "counters" : "proc";
}

static JtBasis best_route(JtLink *link, char **note)
{
    const JtJvm *jvm = link->jvm;
    JtBasis basis = {.route = jt_link_route(link), .exact = true};
    if (!jvm)
        return basis;
    basis.caveat = why_no_commands(link);
    if (basis.caveat)
        basis.route = route_without_commands(jvm);
    else if (!jvm->counters)
        basis.caveat = jvm->counter_error->message;

    const char *closed = why_no_memory(link);
    if (!closed || g_strcmp0(closed, basis.caveat) == 0)
        return basis;
    g_autofree char *of_memory = g_strconcat("its memory is not read: ", closed, NULL);
    g_free(*note);
    *note = basis.caveat ? g_strconcat(basis.caveat, "; ", of_memory, NULL) : g_steal_pointer(&of_memory);
    basis.caveat = *note;
    return basis;
}

/* 1, 0 or NAN. This fetches the table of ended compiles, which the rest of the look shares. So the running ones are
 * read first, or one that ended in between would be in neither. */
static double read_arming(JtLink *link, JtRunningCompiles *running)
{
    jt_running_compiles_read(running, NULL);
    bool armed = false;
    if (!jt_is_armed(link, &armed, NULL))
        return NAN;
    return armed;
}

void jt_jvm_read_vitals(JtLink *link, JtRunningCompiles *running, JtVitals *vitals, char **note)
{
    vitals->compiles = jt_link_total_compiles(link);
    vitals->failed_compiles = jt_link_total_bailouts(link);
    vitals->classes = jt_link_loaded_classes(link);
    vitals->answers = jt_link_may_send(link, NULL) || jt_link_reads_memory(link);
    if (link->jvm && link->context->look.open)
        vitals->memory = jt_link_reads_memory(link);
    if (link->distant)
        vitals->uptime = link->distant->uptime;
    if (jt_link_may_send(link, NULL))
        vitals->armed = read_arming(link, running);
    vitals->basis = best_route(link, note); /* last, since a command reads the counters again */
}

JtThreads jt_jvm_read_threads(const JtLink *link)
{
    if (link->distant)
        return (JtThreads){
            .basis.route = link->distant->route,
            .compilers = NAN,
            .compiler_cpu = NAN,
            .compile_seconds = link->distant->compile_seconds,
        };
    const JtCompilerThreads *compilers = link->jvm->compilers;
    guint count = compilers->threads->len + compilers->of_guest->len;
    return (JtThreads){
        .basis = {.route = "proc", .exact = true},
        .compilers = count,
        .compiler_cpu = count ? compilers->cpu + compilers->guest_cpu : NAN,
        .compile_seconds = NAN,
    };
}

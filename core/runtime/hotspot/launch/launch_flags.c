#include "core/runtime/hotspot/launch/launch_flags.h"

#include "core/runtime/hotspot/launch/options.h"
#include "core/runtime/hotspot/origins/origins.h"
#include "core/runtime/java_launch.h"

#include <string.h>

/* The JVM cuts a counter's text at about this length. */
#define LONGEST_COUNTER 1023

void jt_launch_flags_clear(JtLaunchFlags *flags)
{
    g_clear_pointer(&flags->answer.list, g_array_unref);
}

static GArray *begin_list(JtLaunchFlags *flags, const char *route, const char *caveat)
{
    jt_launch_flags_clear(flags);
    flags->answer = (JtFlags){
        .basis = {.route = route, .exact = true, .caveat = caveat, .none = "none that bears on the JIT or the GC"},
        .list = jt_flag_list_new(),
    };
    return flags->answer.list;
}

void jt_launch_flags_take_event(JtLaunchFlags *flags, const JtJitEvent *event)
{
    bool has_options = event->kind == JT_JIT_LAUNCH && event->reason;
    if (event->origin == &jt_from_log) {
        if (!flags->answer.list)
            begin_list(flags, event->origin->route, "a log shows only the compile commands that the JVM printed");
        if (has_options)
            jt_flag_list_add(flags->answer.list, event->reason);
    } else if (has_options) {
        jt_flag_list_add_joined(begin_list(flags, event->origin->route, NULL), event->reason);
    }
}

/* The index of the main class or jar, after which the arguments are the program's own. */
static guint find_program(const JtProcess *process, GPtrArray *options)
{
    g_auto(GStrv) arguments = jt_process_strings(process, "cmdline");
    guint at = 0;
    if (!arguments || !*arguments || !g_ptr_array_find_with_equal_func(options, *arguments, g_str_equal, &at))
        return 0;
    guint count = options->len;
    g_ptr_array_add(options, NULL);
    g_autofree char *program = jt_launch_name((char **)options->pdata + at);
    for (at++; program && at < count; at++) {
        const char *argument = options->pdata[at];
        if (*argument != '-' && g_str_has_suffix(argument, program))
            return at;
    }
    return count;
}

static bool read_command_line(JtLaunchFlags *flags, const JtProcess *process, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GPtrArray) options = jt_launch_options(process, &cause);
    if (!options)
        return jt_fail(error, JT_ERROR_UNSUPPORTED, "its counters do not hold all its options, and %s", cause->message);
    GArray *list = begin_list(flags, "proc", NULL);
    guint end = find_program(process, options);
    for (guint i = 0; i < end; i++)
        jt_flag_list_add(list, options->pdata[i]);
    g_auto(GStrv) environment = jt_process_strings(process, "environ");
    const char *overriding = g_environ_getenv(environment, "_JAVA_OPTIONS");
    if (overriding)
        jt_flag_list_add_joined(list, overriding);
    return true;
}

static bool read_process(JtLaunchFlags *flags, const JtLink *link, GError **error)
{
    const char *options = jt_perfdata_text(jt_link_counters(link), "java.rt.vmArgs");
    if (!options || strlen(options) >= LONGEST_COUNTER)
        return read_command_line(flags, jt_link_process(link), error);
    jt_flag_list_add_joined(begin_list(flags, "counters", NULL), options);
    return true;
}

const JtFlags *jt_launch_flags_read(JtLaunchFlags *flags, const JtLink *link, GError **error)
{
    if (!flags->answer.list && link->jvm && !read_process(flags, link, error))
        return NULL;
    return flags->answer.list ? &flags->answer : NULL;
}

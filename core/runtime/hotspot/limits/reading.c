#include "core/runtime/hotspot/limits/reading.h"

#include "core/os/sandbox.h"

#define PRINT "Compiler.directives_print"
/* How soon a change made elsewhere shows. */
#define MAX_AGE_SECONDS 2.5

static void add_launch_limits(JtDirectives *directives, const JtProcess *process, const char *flags)
{
    g_autofree char *path = jt_flags_file(flags);
    g_autofree char *file = path && process ? jt_sandbox_read(process, path, JT_MAX_COMMAND_FILE) : NULL;
    if (path && !file)
        directives->unseen = g_strdup_printf("the CompileCommandFile %.200s cannot be read", path);
    g_array_unref(directives->flags);
    directives->flags = jt_flags_parse(flags, file);
}

static JtDirectives *complete(JtLink *link, const char *printed, GError **error)
{
    g_autofree char *flags = jt_link_query(link, "VM.flags", INFINITY, error);
    if (!flags)
        return NULL;
    g_autofree char *every_flag = NULL;
    if (jt_flags_may_replace_c2(flags)) {
        every_flag = jt_link_query(link, "VM.flags -all", INFINITY, error);
        if (!every_flag)
            return NULL;
    }
    JtDirectives *directives = jt_directives_parse(printed, error);
    if (!directives)
        return NULL;
    add_launch_limits(directives, jt_link_process(link), flags);
    directives->without_c1 = jt_flags_leave_c1_out(flags);
    directives->graal = jt_flags_replace_c2(every_flag ? every_flag : flags);
    return directives;
}

JtDirectives *jt_directives_read(JtLink *link, GError **error)
{
    if (jt_link_release(link) == 8 && jt_link_is_running(link))
        return jt_fail_null(error, JT_ERROR_UNSUPPORTED,
                            "JDK 8 has no compiler directives; at the next launch, "
                            "-XX:CompileCommand=exclude,CLASS::METHOD or -XX:MaxNodeLimit=N limits it");
    g_autofree char *printed = jt_link_query(link, PRINT, MAX_AGE_SECONDS, error);
    return printed ? complete(link, printed, error) : NULL;
}

JtDirectives *jt_directives_read_now(JtLink *link, GError **error)
{
    g_autofree char *printed = jt_link_run(link, PRINT, error);
    return printed ? complete(link, printed, error) : NULL;
}

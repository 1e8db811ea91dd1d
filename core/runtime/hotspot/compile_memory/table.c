#include "core/runtime/hotspot/compile_memory/table.h"

#include <string.h>

/* JDK 22 to 24 list every method, which takes megabytes and holds up finishing compiles. JDK 25 lacks this option. */
#define LARGE_ROWS JT_WHOLE_MEMORY_TABLE " -s=1m"

char *jt_memory_table_query(JtLink *link, double max_age, bool *filtered, GError **error)
{
    *filtered = false;
    if (jt_link_release(link) == JT_FIRST_LARGEST_ONLY_RELEASE)
        return jt_link_query(link, JT_WHOLE_MEMORY_TABLE, max_age, error);
    g_autoptr(GError) cause = NULL;
    char *reply = jt_link_query(link, LARGE_ROWS, max_age, &cause);
    *filtered = reply != NULL;
    if (jt_error_is(cause, JT_ERROR_UNSUPPORTED))
        return jt_link_query(link, JT_WHOLE_MEMORY_TABLE, max_age, error);
    return cause ? jt_fail_again_null(error, cause) : reply;
}

static bool holds_table(const char *reply)
{
    if (strstr(reply, "(unavailable)\n") || strstr(reply, "statistics disabled"))
        return false;
    bool is_empty_table = strstr(reply, "Memory Statistic") && strstr(reply, "No entries");
    return is_empty_table || strstr(reply, " #nodes ");
}

static bool check_answers(JtLink *link, GError **error)
{
    g_autofree char *version = jt_link_query(link, "VM.version", INFINITY, error);
    return version != NULL;
}

bool jt_is_armed(JtLink *link, bool *armed, GError **error)
{
    g_autoptr(GError) cause = NULL;
    bool filtered = false;
    g_autofree char *reply = jt_memory_table_query(link, INFINITY, &filtered, &cause);
    if (cause && !jt_error_is(cause, JT_ERROR_UNSUPPORTED))
        return jt_fail_again(error, cause);
    /* "Unsupported" means the command only if the JVM answers at all. */
    if (cause && !check_answers(link, error))
        return false;
    *armed = reply && holds_table(reply);
    return true;
}

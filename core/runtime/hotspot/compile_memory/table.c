#include "core/runtime/hotspot/compile_memory/table.h"

#include <string.h>

/* JDK 22 to 24 list every method, which takes megabytes and holds up finishing compiles. JDK 25 lacks this option. */
#define LARGE_ROWS JT_WHOLE_MEMORY_TABLE " -s=1m"

char *jt_memory_table_query(JtLink *link, double max_age, bool *filtered, GError **error)
{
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

bool jt_is_armed(JtLink *link, bool *armed, GError **error)
{
    /* This also proves that the JVM answers at all, so that "unsupported" below can only mean the command. */
    g_autofree char *version = jt_link_query(link, "VM.version", INFINITY, error);
    if (!version)
        return false;
    g_autoptr(GError) cause = NULL;
    bool filtered = false;
    g_autofree char *reply = jt_memory_table_query(link, INFINITY, &filtered, &cause);
    *armed = reply && holds_table(reply);
    if (cause && !jt_error_is(cause, JT_ERROR_UNSUPPORTED))
        return jt_fail_again(error, cause);
    return true;
}

#include "core/runtime/hotspot/code/asked_heaps.h"

#include "core/model/text.h"

/* HotSpot has up to four. */
#define MOST_HEAPS 16

static double kilobytes_after(const char *line, const char *key)
{
    return jt_leading_number(jt_after(line, key)) * 1024;
}

static void add_heap(GArray *list, const char *name, const char *line)
{
    if (list->len >= MOST_HEAPS)
        return;
    for (guint i = 0; i < list->len; i++)
        if (g_str_equal(g_array_index(list, JtCodeHeap, i).name, name))
            return;
    JtCodeHeap heap = {
        .name = g_strdup(name),
        .size = kilobytes_after(line, " size="),
        .used = kilobytes_after(line, " used="),
        .most_used = kilobytes_after(line, " max_used="),
        .free = kilobytes_after(line, " free="),
    };
    g_array_append_val(list, heap);
}

static void parse_heaps(const char *reply, GArray *list)
{
    g_autofree char *copy = g_utf8_make_valid(reply, -1);
    for (char *cursor = copy, *line = NULL; (line = jt_next_line(&cursor));) {
        const char *quoted = jt_after(line, "CodeHeap '");
        if (quoted) {
            g_autofree char *name = g_strndup(quoted, strcspn(quoted, "'"));
            add_heap(list, name, line);
        } else if (list->len == 0 && strstr(line, "CodeCache: size=")) { /* after heaps, this is their total */
            add_heap(list, "code cache", line);
        }
    }
}

static JtCompilerState parse_compiler(const char *status)
{
    if (g_str_has_prefix(status, "enabled"))
        return JT_COMPILER_ENABLED;
    return g_str_has_prefix(status, "disabled (interpreter mode)") ? JT_COMPILER_OFF : JT_COMPILER_STOPPED;
}

bool jt_code_heaps_ask(JtLink *link, JtCodeHeaps *heaps, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *reply = jt_link_query(link, "Compiler.codecache", link->jit_idle, &cause);
    if (jt_error_is(cause, JT_ERROR_UNSUPPORTED) && jt_link_release(link) == 8)
        return jt_fail(error, cause->code, "%s; the pane needs its memory, or JDK 11 or later", cause->message);
    if (!reply)
        return jt_fail_again(error, cause);

    g_array_set_size(heaps->list, 0);
    parse_heaps(reply, heaps->list);
    const char *status = jt_after(reply, "ompilation: ");
    if (!status || heaps->list->len == 0)
        return jt_fail(error, JT_ERROR_MALFORMED, "the JVM's reply to Compiler.codecache was cut off; try again");
    heaps->basis = (JtBasis){.route = jt_link_route(link), .exact = true};
    heaps->compiler = parse_compiler(status);
    heaps->times_full = jt_leading_number(jt_after(reply, "full_count="));
    heaps->times_stopped = jt_leading_number(jt_after(reply, "stopped_count="));
    return true;
}

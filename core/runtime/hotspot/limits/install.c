#include "core/runtime/hotspot/limits/install.h"

#include "core/os/sandbox.h"
#include "core/runtime/hotspot/attach/attach.h"
#include "core/runtime/hotspot/limits/leftovers.h"
#include "core/runtime/hotspot/limits/plan.h"
#include "core/runtime/hotspot/limits/reading.h"

#include <string.h>

#define POP "Compiler.directives_remove\n"

static JtTargetFile *write_directives(const JtLink *link, const json_t *plan, size_t count, GError **error)
{
    g_autoptr(json_t) top = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append(top, json_array_get(plan, i));
    char *text = json_dumps(top, JSON_INDENT(1));
    JtTargetFile *file = jt_target_file_new(jt_link_process(link), JT_DIRECTIVES_FILE, text, error);
    free(text);
    return file;
}

/* Pops and pushes in one request, so that nothing can come between them and leave the JVM without its ceilings.
 * Only the pops that do not fit in one request go first. */
static char *pop_and_push(JtLink *link, guint pops, const JtTargetFile *file, GError **error)
{
    g_autofree char *push = file ? g_strconcat("Compiler.directives_add ", file->path, NULL) : g_strdup("");
    guint fitting = (guint)((JT_ATTACH_MAX_COMMAND - strlen(push)) / strlen(POP));
    for (;;) {
        guint count = pops > fitting ? MIN(pops - fitting, fitting) : pops;
        g_autoptr(GString) request = g_string_new(NULL);
        for (guint i = 0; i < count; i++)
            g_string_append(request, POP);
        pops -= count;
        g_string_append(request, pops ? "" : push);
        char *reply = jt_link_run(link, g_strchomp(request->str), error);
        if (!reply || !pops)
            return reply;
        g_free(reply);
    }
}

/* The JVM reports failure as text with status 0, so its reply only explains what the read-back shows. */
static char *complaint_in(const char *reply)
{
    g_autofree char *copy = g_strstrip(g_strdup(reply));
    const char *syntax = strstr(copy, "error on line");
    const char *cause = syntax ? strstr(syntax, ": ") : NULL;
    const char *start = cause ? cause + 2 : copy;
    if (!cause && strstr(copy, "directives added")) /* JDK 25 drops a pattern that it cannot parse, and adds the rest */
        return g_strdup("it reads back differently; try the pattern without its signature");
    return *start ? g_strndup(start, MIN(strcspn(start, "\n"), 200)) : g_strdup("no reason given");
}

bool jt_install_plan(JtLink *link, const JtDirectives *current, const json_t *plan, GError **error)
{
    guint kept = jt_plan_in_place(plan, current);
    guint pops = current->movable - kept;
    size_t pushes = json_array_size(plan) - kept;
    if (!pops && !pushes)
        return true;
    g_autoptr(JtTargetFile) file = pushes ? write_directives(link, plan, pushes, error) : NULL;
    if (pushes && !file)
        return false;
    g_autoptr(GError) cause = NULL;
    g_autofree char *reply = pop_and_push(link, pops, file, &cause);
    g_autoptr(JtDirectives) result = reply ? jt_directives_read_now(link, &cause) : NULL;
    if (!result) {
        /* A JVM that wakes up later still runs the request, and must then find what replaces the popped ones. */
        if (file && !reply)
            jt_close(&file->fd);
        return jt_fail(error, cause->code, "%s. The change may or may not have been made: `jittop ceiling list` tells",
                       cause->message);
    }
    if (result->stack->len == current->stack->len - pops + pushes && result->movable == json_array_size(plan) &&
        jt_plan_in_place(plan, result) == result->movable)
        return true;
    g_autofree char *complaint = complaint_in(reply);
    return jt_fail(error, JT_ERROR_REFUSED, "the JVM did not take the directive (%s)", complaint);
}

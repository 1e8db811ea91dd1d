#include "core/runtime/hotspot/code/asked_methods.h"

#include "core/model/method.h"
#include "core/runtime/hotspot/replies/codelist.h"

/* The list takes a large JVM tens of milliseconds, during which no compile can finish. */
#define LIST_SECONDS 30

void jt_asked_methods_clear(JtAskedMethods *list)
{
    g_clear_pointer(&list->reply, g_free);
    g_clear_pointer(&list->method, g_free);
    list->cursor = NULL;
}

static bool next(JtMethods *methods, JtCode *code)
{
    JtAskedMethods *list = (JtAskedMethods *)methods;
    for (JtCodelistEntry entry; jt_codelist_next(&list->cursor, &entry);) {
        if (!entry.in_use || !(entry.tier > 0))
            continue;
        g_free(list->method);
        list->method = jt_method_canonical(entry.name);
        *code = (JtCode){.method = list->method, .id = entry.id, .tier = entry.tier, .size = entry.size};
        return true;
    }
    jt_asked_methods_clear(list); /* the reply can take megabytes */
    return false;
}

JtMethods *jt_asked_methods_read(JtAskedMethods *list, JtLink *link, GError **error)
{
    jt_asked_methods_clear(list);
    list->reply = jt_link_run(link, "Compiler.codelist", error);
    if (!list->reply)
        return NULL;
    list->cursor = list->reply;
    list->answer =
        (JtMethods){.basis = {.route = jt_link_route(link), .exact = true}, .good_for = LIST_SECONDS, .next = next};
    return &list->answer;
}

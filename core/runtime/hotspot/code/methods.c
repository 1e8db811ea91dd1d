#include "core/runtime/hotspot/code/methods.h"

/* It costs the JVM nothing, but takes jittop some tens of milliseconds on a large one. */
#define LIST_SECONDS 10

#define TOO_LARGE "too large to compile: the limit is " G_STRINGIFY(JT_HUGE_METHOD_LIMIT) " bytecodes"

void jt_method_list_clear(JtMethodList *list)
{
    g_clear_pointer(&list->nmethods, g_ptr_array_unref);
    g_clear_pointer(&list->answer.uncompiled, g_array_unref);
    jt_asked_methods_clear(&list->asked);
}

static bool next(JtMethods *methods, JtCode *code)
{
    JtMethodList *list = (JtMethodList *)methods;
    while (list->handed_over < list->nmethods->len) {
        const JtNmethod *nmethod = list->nmethods->pdata[list->handed_over++];
        const JtNmethodHeader *header = &nmethod->header;
        if (!header->in_use || nmethod->guest) /* events tell of a call target, by its own name */
            continue;
        *code =
            (JtCode){.method = nmethod->method.name, .id = header->id, .tier = header->tier, .size = header->code_size};
        return true;
    }
    return false;
}

static void add_uncompiled(GArray *list, const JtJavaMethod *method, const JtStanding *standing, bool is_huge)
{
    JtUncompiled uncompiled = {
        .method = method->name,
        .reason = is_huge ? TOO_LARGE : standing->given_up,
        .bytecodes = method->bytecodes,
        .too_large = is_huge,
        .warm = standing->is_warm,
    };
    if (uncompiled.reason)
        g_array_append_val(list, uncompiled);
}

/* The C1 code that follows when C2 gives up tells of that sooner than the next census does. */
static GArray *list_uncompiled(const GArray *census, const GPtrArray *nmethods)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(JtUncompiled));
    for (guint i = 0; i < nmethods->len; i++) {
        const JtNmethod *nmethod = nmethods->pdata[i];
        add_uncompiled(list, &nmethod->method, &nmethod->standing, false);
    }
    for (guint i = 0; census && i < census->len; i++) {
        const JtNotedMethod *noted = &g_array_index(census, JtNotedMethod, i);
        add_uncompiled(list, &noted->method, &noted->standing, noted->is_huge);
    }
    return list;
}

JtMethods *jt_method_list_read(JtMethodList *list, JtCodeTracker *tracker, JtLink *link, GError **error)
{
    jt_method_list_clear(list);
    if (!jt_code_tracker_read_all(tracker))
        return jt_asked_methods_read(&list->asked, link, error);
    list->nmethods = jt_code_map_list(tracker->map);
    list->handed_over = 0;
    list->answer = (JtMethods){
        .basis = {.route = JT_BY_MEMORY, .exact = true},
        .good_for = LIST_SECONDS,
        .uncompiled = list_uncompiled(tracker->census, list->nmethods),
        .next = next,
    };
    if (!tracker->census)
        list->answer.basis.caveat = "reading its classes took longer than --timeout, so barred methods are left out";
    return &list->answer;
}

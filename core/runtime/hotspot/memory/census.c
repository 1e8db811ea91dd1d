#include "core/runtime/hotspot/memory/census.h"

#define MOST_CLASSES (1 << 20)
#define MOST_NOTED 20000

/* Every class and interface descends from java.lang.Object, and an unloaded one is taken out of that tree. */
static GArray *walk_classes(const JtLayout *layout, JtPeeker *peeker, GHashTable *seen)
{
    GArray *classes = g_array_new(FALSE, FALSE, sizeof(JtAddress));
    JtAddress sibling = jt_peek_static(peeker, layout->klass.object);
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(JtAddress)); /* each the first of some siblings */
    g_array_append_val(waiting, sibling);
    for (guint next = 0; next < waiting->len; next++) {
        sibling = g_array_index(waiting, JtAddress, next);
        while (sibling && classes->len < MOST_CLASSES && g_hash_table_add(seen, GSIZE_TO_POINTER(sibling))) {
            JtAddress subclass = jt_peek_field(peeker, sibling, layout->klass.first_subclass);
            g_array_append_val(classes, sibling);
            if (subclass)
                g_array_append_val(waiting, subclass);
            sibling = jt_peek_field(peeker, sibling, layout->klass.next_sibling);
        }
    }
    return classes;
}

GHashTable *jt_census_classes(const JtVm *vm, JtPeeker *peeker)
{
    GHashTable *seen = g_hash_table_new(NULL, NULL);
    jt_peeker_forget(peeker);
    g_array_unref(walk_classes(&vm->layout, peeker, seen));
    return seen;
}

static void clear_noted(void *noted)
{
    jt_java_method_clear(&((JtNotedMethod *)noted)->method);
}

/* `most_bytecodes` is what a method can have and be compiled. */
static void examine(const JtVm *vm, JtPeeker *peeker, JtAddress method, guint64 most_bytecodes, GArray *list)
{
    JtAddress constant = jt_peek_field(peeker, method, vm->layout.method.constant);
    JtNotedMethod noted = {
        .standing = jt_standing_read(vm, peeker, method),
        .is_huge = jt_peek_field(peeker, constant, vm->layout.method.bytecodes) > most_bytecodes,
    };
    bool is_noteworthy = noted.is_huge || noted.standing.given_up || noted.standing.invalidations > 0;
    if (is_noteworthy && list->len < MOST_NOTED && jt_java_method_read(vm, peeker, method, &noted.method))
        g_array_append_val(list, noted);
}

/* A class that is loaded after its method was read, and is the same class, was loaded while it was read. */
static void drop_unloaded(const JtVm *vm, JtPeeker *peeker, GArray *list)
{
    g_autoptr(GHashTable) loaded = jt_census_classes(vm, peeker);
    jt_peeker_forget(peeker);
    for (guint i = list->len; i-- > 0;) {
        const JtJavaMethod *method = &g_array_index(list, JtNotedMethod, i).method;
        bool is_loaded = g_hash_table_contains(loaded, GSIZE_TO_POINTER(method->klass));
        if (!is_loaded || !jt_java_method_is_still_there(vm, peeker, method))
            g_array_remove_index_fast(list, i);
    }
}

GArray *jt_census_take(const JtVm *vm, JtPeeker *peeker)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(JtNotedMethod));
    g_array_set_clear_func(list, clear_noted);
    jt_peeker_forget(peeker);
    bool skips_huge = jt_vm_flag(vm, peeker, "DontCompileHugeMethods", JT_BOOL_FLAG) > 0;
    guint64 most_bytecodes = skips_huge ? JT_HUGE_METHOD_LIMIT : G_MAXUINT64;

    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) classes = walk_classes(&vm->layout, peeker, seen);
    g_autoptr(GArray) methods = g_array_new(FALSE, FALSE, sizeof(JtAddress));
    for (guint i = 0; i < classes->len; i++) {
        jt_java_methods_of_class(vm, peeker, g_array_index(classes, JtAddress, i), methods);
        for (guint k = 0; k < methods->len; k++)
            examine(vm, peeker, g_array_index(methods, JtAddress, k), most_bytecodes, list);
    }
    drop_unloaded(vm, peeker, list);
    return list;
}

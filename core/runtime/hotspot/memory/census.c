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

typedef struct {
    const JtVm *vm;
    JtPeeker *peeker;
    guint64 most_bytecodes; /* that a method can have and be compiled */
    GArray *list;
    GHashTable *listed; /* the addresses of its methods */
} Census;

/* False unless a noteworthy method lies there. */
static bool read_noted(const Census *census, JtAddress method, JtNotedMethod *noted)
{
    const JtLayout *layout = &census->vm->layout;
    JtAddress constant = jt_peek_field(census->peeker, method, layout->method.constant);
    *noted = (JtNotedMethod){
        .standing = jt_standing_read(census->vm, census->peeker, method),
        .is_huge = jt_peek_field(census->peeker, constant, layout->method.bytecodes) > census->most_bytecodes,
    };
    bool is_noteworthy = noted->is_huge || noted->standing.given_up || noted->standing.invalidations > 0;
    return is_noteworthy && jt_java_method_read(census->vm, census->peeker, method, &noted->method);
}

static void examine(Census *census, JtAddress method)
{
    JtNotedMethod noted;
    if (!read_noted(census, method, &noted))
        return;
    if (g_hash_table_add(census->listed, GSIZE_TO_POINTER(method)))
        g_array_append_val(census->list, noted);
    else
        clear_noted(&noted);
}

static void examine_classes(Census *census)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) classes = walk_classes(&census->vm->layout, census->peeker, seen);
    g_autoptr(GArray) methods = g_array_new(FALSE, FALSE, sizeof(JtAddress));
    for (guint i = 0; i < classes->len && census->list->len < MOST_NOTED; i++) {
        jt_java_methods_of_class(census->vm, census->peeker, g_array_index(classes, JtAddress, i), methods);
        for (guint k = 0; k < methods->len && census->list->len < MOST_NOTED; k++)
            examine(census, g_array_index(methods, JtAddress, k));
    }
}

/* A count never falls, and a method that has been barred stays so. */
static bool can_follow(const JtNotedMethod *first, const JtNotedMethod *second)
{
    if (jt_java_method_identity(&first->method) != jt_java_method_identity(&second->method))
        return false;
    if (first->method.klass != second->method.klass || !g_str_equal(first->method.name, second->method.name))
        return false;
    if (first->is_huge != second->is_huge || first->standing.invalidations > second->standing.invalidations)
        return false;
    return !first->standing.given_up || second->standing.given_up;
}

static bool is_confirmed(const Census *census, GHashTable *loaded, const JtNotedMethod *first)
{
    JtNotedMethod second;
    if (!read_noted(census, first->method.address, &second))
        return false;
    bool agrees = can_follow(first, &second);
    clear_noted(&second);
    if (!agrees || jt_peeker_has_expired(census->peeker))
        return false;
    return g_hash_table_contains(loaded, GSIZE_TO_POINTER(first->method.klass));
}

/* A method's parts are read at different times, so they can be those of a class and of the next at its address. A
 * method is kept only if its class is loaded afterwards, and a second reading then agrees with the first. */
static void drop_unconfirmed(const Census *census)
{
    g_autoptr(GHashTable) loaded = jt_census_classes(census->vm, census->peeker);
    jt_peeker_forget(census->peeker);
    for (guint i = census->list->len; i-- > 0;)
        if (!is_confirmed(census, loaded, &g_array_index(census->list, JtNotedMethod, i)))
            g_array_remove_index_fast(census->list, i);
}

GArray *jt_census_take(const JtVm *vm, JtPeeker *peeker)
{
    jt_peeker_forget(peeker);
    bool skips_huge = jt_vm_flag(vm, peeker, "DontCompileHugeMethods", JT_BOOL_FLAG) > 0;
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    Census census = {
        .vm = vm,
        .peeker = peeker,
        .most_bytecodes = skips_huge ? JT_HUGE_METHOD_LIMIT : G_MAXUINT64,
        .list = g_array_new(FALSE, FALSE, sizeof(JtNotedMethod)),
        .listed = listed,
    };
    g_array_set_clear_func(census.list, clear_noted);
    examine_classes(&census);
    drop_unconfirmed(&census);
    return census.list;
}

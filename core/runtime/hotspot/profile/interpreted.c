#include "core/runtime/hotspot/profile/interpreted.h"

#include "core/runtime/hotspot/memory/census.h"

#define MOST_NAMES 20000

typedef struct {
    JtJavaMethod method;
    guint64 trusted_from; /* the first round of samples that it can name */
} Known;

struct JtInterpretedNames {
    GHashTable *known; /* by address */
    GArray *methods;   /* of one class */
    guint64 round;
    double unloaded;
    bool is_doubtful;    /* classes may have been unloaded during this round */
    GHashTable *classes; /* those that are loaded, once such a round has needed them */
    /* The highest serial of a class: that is known to have been loaded before this round, and that has been seen. */
    guint64 newest_before, newest_seen;
};

static void free_known(void *data)
{
    Known *known = data;
    jt_java_method_clear(&known->method);
    g_free(known);
}

static void list_classes(JtInterpretedNames *names, const JtVm *vm, JtPeeker *peeker)
{
    names->classes = jt_census_classes(vm, peeker);
    GHashTableIter each;
    g_hash_table_iter_init(&each, names->classes);
    names->newest_seen = 0;
    for (void *klass = NULL; g_hash_table_iter_next(&each, &klass, NULL);)
        names->newest_seen = MAX(names->newest_seen, jt_peek_field(peeker, GPOINTER_TO_SIZE(klass), vm->class_serial));
}

JtInterpretedNames *jt_interpreted_names_new(const JtVm *vm, JtPeeker *peeker)
{
    JtInterpretedNames *names = g_new(JtInterpretedNames, 1);
    *names = (JtInterpretedNames){
        .known = g_hash_table_new_full(NULL, NULL, NULL, free_known),
        .methods = g_array_new(FALSE, FALSE, sizeof(JtAddress)),
        .unloaded = NAN,
    };
    list_classes(names, vm, peeker);
    return names;
}

void jt_interpreted_names_free(JtInterpretedNames *names)
{
    g_hash_table_unref(names->known);
    g_array_unref(names->methods);
    g_clear_pointer(&names->classes, g_hash_table_unref);
    g_free(names);
}

void jt_interpreted_names_begin(JtInterpretedNames *names, double unloaded)
{
    names->round++;
    names->newest_before = names->newest_seen;
    names->is_doubtful = unloaded != names->unloaded;
    names->unloaded = unloaded;
    g_clear_pointer(&names->classes, g_hash_table_unref);
    if (g_hash_table_size(names->known) >= MOST_NAMES)
        g_hash_table_remove_all(names->known);
}

/* While a frame is being made, its slot for the method holds whatever was on the stack. */
static bool is_listed_by_its_class(JtInterpretedNames *names, const JtVm *vm, JtPeeker *peeker,
                                   const JtJavaMethod *method)
{
    jt_java_methods_of_class(vm, peeker, method->klass, names->methods);
    for (guint i = 0; i < names->methods->len; i++)
        if (g_array_index(names->methods, JtAddress, i) == method->address)
            return true;
    return false;
}

static bool is_loaded(JtInterpretedNames *names, const JtVm *vm, JtPeeker *peeker, JtAddress klass)
{
    if (!names->classes)
        list_classes(names, vm, peeker);
    return g_hash_table_contains(names->classes, GSIZE_TO_POINTER(klass));
}

/* In a doubtful round, the samples of a new class may be of an earlier method at its address. Later ones are not. */
static const Known *learn(JtInterpretedNames *names, const JtVm *vm, JtPeeker *peeker, JtAddress address)
{
    g_auto(JtJavaMethod) method = {0};
    if (!jt_java_method_read(vm, peeker, address, &method) || !is_listed_by_its_class(names, vm, peeker, &method))
        return NULL;
    if (names->is_doubtful && !is_loaded(names, vm, peeker, method.klass))
        return NULL;
    Known *known = g_new(Known, 1);
    bool must_wait = names->is_doubtful && method.class_serial > names->newest_before;
    *known = (Known){.method = method, .trusted_from = names->round + must_wait};
    method.name = NULL;
    g_hash_table_insert(names->known, GSIZE_TO_POINTER(address), known);
    return known;
}

const JtJavaMethod *jt_interpreted_names_find(JtInterpretedNames *names, const JtVm *vm, JtPeeker *peeker,
                                              JtAddress method)
{
    if (names->is_doubtful && !jt_has_field(vm->class_serial)) {
        g_hash_table_remove_all(names->known);
        return NULL;
    }
    const Known *known = g_hash_table_lookup(names->known, GSIZE_TO_POINTER(method));
    if (!known || !jt_java_method_is_still_there(vm, peeker, &known->method))
        known = learn(names, vm, peeker, method);
    return known && known->trusted_from <= names->round ? &known->method : NULL;
}

#include "tests/unit/jvm_rig.h"

#include "core/runtime/hotspot/memory/census.h"
#include "core/runtime/hotspot/memory/java_threads.h"
#include "tests/unit/unit.h"

static void change_if_due(ImageMemory *memory)
{
    Rig *rig = (Rig *)memory;
    if (!rig->change || memory->reads != rig->change_at)
        return;
    rig->change(rig);
    rig->change = NULL;
}

void rig_change_before_read(Rig *rig, guint read, void (*change)(Rig *rig))
{
    rig->change = change;
    rig->change_at = rig->memory.reads + read;
}

Rig *rig_new(ImageRelease release)
{
    Rig *rig = g_new0(Rig, 1);
    rig->image = image_new(release);
    rig->memory = image_memory(rig->image);
    rig->memory.before_read = change_if_due;
    rig->memory.watched = (JtAddressRange){AT(java_heap), AT(java_heap) + sizeof rig->image->java_heap};
    return rig;
}

void rig_free(Rig *rig)
{
    assert_false(rig->memory.has_read_watched);
    g_clear_pointer(&rig->map, jt_code_map_free);
    g_clear_pointer(&rig->peeker, jt_peeker_free);
    g_clear_pointer(&rig->vm, jt_vm_free);
    image_free(rig->image);
    g_free(rig);
}

JtPeeker *rig_begin(Rig *rig)
{
    rig->is_late = false;
    jt_peeker_begin(rig->peeker, jt_deadline(3600, &rig->is_late));
    return rig->peeker;
}

int rig_try_to_open(Rig *rig)
{
    g_autoptr(GError) error = NULL;
    rig->vm = jt_vm_open(&rig->memory.memory, IMAGE_BASE, jt_deadline(3600, &rig->is_late), &error);
    if (!rig->vm)
        return error->code;
    rig->peeker = jt_vm_new_peeker(rig->vm);
    rig->map = jt_code_map_new(rig->vm, rig->peeker);
    return NO_ERROR;
}

Rig *rig_open(ImageRelease release)
{
    Rig *rig = rig_new(release);
    assert_int_equal(rig_try_to_open(rig), NO_ERROR);
    return rig;
}

bool rig_update(Rig *rig, JtMapEffort effort)
{
    rig_begin(rig);
    return jt_code_map_update(rig->map, effort, 1);
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static char *join_sorted(GPtrArray *rows)
{
    g_ptr_array_sort(rows, by_text);
    g_ptr_array_add(rows, NULL);
    return g_strjoinv(", ", (char **)rows->pdata);
}

char *describe_code(const GPtrArray *nmethods)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < nmethods->len; i++) {
        const JtNmethod *nmethod = nmethods->pdata[i];
        g_ptr_array_add(rows, g_strdup_printf("%u %s", nmethod->header.id, nmethod->method.name));
    }
    return join_sorted(rows);
}

char *rig_listed_code(const Rig *rig)
{
    g_autoptr(GPtrArray) list = jt_code_map_list(rig->map);
    return describe_code(list);
}

char *rig_census(Rig *rig)
{
    g_autoptr(GArray) list = jt_census_take(rig->vm, rig_begin(rig));
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < list->len; i++) {
        const JtNotedMethod *noted = &g_array_index(list, JtNotedMethod, i);
        const char *huge = noted->is_huge ? " huge" : "";
        const char *barred = noted->standing.given_up ? " barred" : "";
        g_ptr_array_add(rows,
                        g_strdup_printf("%s %u%s%s", noted->method.name, noted->standing.invalidations, huge, barred));
    }
    return join_sorted(rows);
}

char *rig_name_of(Rig *rig, ImageMethodId id)
{
    JtJavaMethod method = {0};
    jt_java_method_read(rig->vm, rig_begin(rig), AT(methods[id]), &method);
    return method.name;
}

guint rig_count_threads(Rig *rig)
{
    g_autoptr(GArray) threads = jt_java_threads_read(rig->vm, rig_begin(rig));
    return threads->len;
}

JtBlockKind rig_find(Rig *rig, ImageBlockId block, const JtNmethod **nmethod)
{
    rig_begin(rig);
    return jt_code_map_find(rig->map, AT(blocks[block]) + 100, nmethod);
}

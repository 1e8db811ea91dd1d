#include "tests/fuzz/jvm_memory.h"

#include "core/runtime/hotspot/jvm/perfdata.h"
#include "core/runtime/hotspot/memory/agreement.h"
#include "core/runtime/hotspot/memory/census.h"
#include "core/runtime/hotspot/memory/code_heap.h"
#include "core/runtime/hotspot/memory/code_map.h"
#include "core/runtime/hotspot/memory/java_threads.h"
#include "tests/unit/jvm_image.h"

#include <string.h>

#define WORDS (sizeof(JvmImage) / sizeof(guint64))
#define MOST_TASKS 8
/* The deadline is a number of reads, so that a run can be repeated. */
#define READS_OF_A_STEP 400

typedef enum { SET_BYTE, SET_HALF, SET_WORD, ADD, POINT, COPY, EXPIRE, KIND_COUNT } ChangeKind;

typedef struct {
    guint8 delay; /* in reads, after the change before it */
    guint8 kind;
    guint16 place; /* counts the words that are not zero at first, since few of the others are ever read */
    guint32 value;
} Change;

typedef struct {
    ImageMemory memory;
    const char *changes, *end;
    guint changed_at, step_began_at; /* reads */
    atomic_bool is_late;
    GArray *places; /* of guint16 */
    JtVm *vm;
    JtPeeker *peeker;
} Run;

static guint64 *word_at(const Run *run, guint place)
{
    return (guint64 *)run->memory.image + g_array_index(run->places, guint16, place % run->places->len);
}

static void apply(Run *run, Change change)
{
    guint64 *word = word_at(run, change.place);
    guint part = change.kind / KIND_COUNT;
    switch (change.kind % KIND_COUNT) {
    case SET_BYTE:
        ((guint8 *)word)[part % sizeof *word] = (guint8)change.value;
        break;
    case SET_HALF:
        memcpy((guint32 *)word + part % 2, &change.value, sizeof change.value);
        break;
    case SET_WORD:
        *word = (guint64)(gint32)change.value;
        break;
    case ADD:
        *word += (guint64)(gint8)change.value;
        break;
    case POINT:
        *word = IMAGE_BASE + change.value % sizeof(JvmImage);
        break;
    case COPY:
        *word = *word_at(run, change.value);
        break;
    default:
        run->is_late = true;
    }
}

static void change_image(ImageMemory *memory)
{
    Run *run = (Run *)memory;
    if (memory->reads - run->step_began_at > READS_OF_A_STEP)
        run->is_late = true;
    for (Change change; run->changes + sizeof change <= run->end; run->changes += sizeof change) {
        memcpy(&change, run->changes, sizeof change);
        if (memory->reads - run->changed_at < change.delay)
            return;
        apply(run, change);
        run->changed_at = memory->reads;
    }
}

static JtDeadline new_deadline(Run *run)
{
    run->is_late = false;
    run->step_began_at = run->memory.reads;
    return jt_deadline(3600, &run->is_late);
}

static void begin_step(Run *run)
{
    jt_peeker_begin(run->peeker, new_deadline(run));
}

static void check_method(const JtJavaMethod *method)
{
    g_assert(g_utf8_validate(method->name, -1, NULL));
    g_assert(strstr(method->name, "::") && strchr(method->name, '(') && strchr(method->name, ')'));
    g_assert(jt_java_method_identity(method) != 0);
}

static void read_settings(Run *run)
{
    jt_vm_flag(run->vm, run->peeker, "UseCompiler", JT_BOOL_FLAG);
    jt_vm_flag(run->vm, run->peeker, "PerMethodRecompilationCutoff", JT_INTX_FLAG);
    g_autofree char *command = jt_vm_command(run->vm, run->peeker);
    g_assert(!command || g_utf8_validate(command, -1, NULL));
    size_t length = 0;
    char *copy = jt_vm_copy_counters(run->vm, run->peeker, JT_PERFDATA_MAX_SIZE, &length);
    g_autoptr(JtPerfData) counters = copy ? jt_perfdata_new(copy, length, NULL) : NULL;
    jt_perfdata_number(counters, "compiles");
}

static void read_task(Run *run, const JtJavaThread *thread, JtCompilerKind kind)
{
    JtRunningTask task;
    g_auto(JtJavaMethod) method = {0};
    if (!jt_running_task_read(run->vm, run->peeker, thread, kind, &task))
        return;
    if (!jt_java_method_read(run->vm, run->peeker, task.method, &method))
        return;
    check_method(&method);
    jt_peeker_forget(run->peeker);
    jt_java_method_is_still_there(run->vm, run->peeker, &method);
}

static void read_threads(Run *run)
{
    g_autoptr(GArray) threads = jt_java_threads_read(run->vm, run->peeker);
    for (guint i = 0; i < MIN(threads->len, MOST_TASKS); i++) {
        const JtJavaThread *thread = &g_array_index(threads, JtJavaThread, i);
        g_assert(jt_java_threads_find(threads, thread->inner_id));
        read_task(run, thread, JT_BUILT_IN_COMPILER);
        read_task(run, thread, JT_JVMCI_COMPILER);
    }
}

static void read_heaps(Run *run)
{
    JtVmCodeHeaps heaps;
    jt_vm_code_heaps_read(run->vm, run->peeker, &heaps);
    for (const JtVmCodeHeap *heap = heaps.heaps; heap < heaps.heaps + heaps.count; heap++) {
        g_assert(heap->used >= 0 && heap->used <= heap->size && *heap->name);
        for (const char *at = heap->name; *at; at++)
            g_assert(g_ascii_isprint(*at));
    }
}

static void check_nmethods(const GPtrArray *nmethods)
{
    for (guint i = 0; i < nmethods->len; i++) {
        const JtNmethod *nmethod = nmethods->pdata[i];
        check_method(&nmethod->method);
        g_assert(nmethod->header.method == nmethod->method.address);
        g_assert(nmethod->header.tier >= 1 && nmethod->header.tier <= 4);
    }
}

static void find_code(const Run *run, JtCodeMap *map)
{
    const JvmImage *image = run->memory.image;
    for (int i = 0; i <= BLOCK_COUNT; i++) {
        const JtNmethod *nmethod = NULL;
        if (jt_code_map_find(map, image_address(image, image->blocks + i), &nmethod) == JT_BLOCK_NMETHOD)
            check_method(&nmethod->method);
    }
}

static void follow_code(Run *run)
{
    static const JtMapEffort efforts[] = {JT_CHECK_ALL, JT_CHECK_CHANGES, JT_CHECK_C2_CODE, JT_CHECK_ALL};
    g_autoptr(JtCodeMap) map = jt_code_map_new(run->vm, run->peeker);
    for (size_t i = 0; i < G_N_ELEMENTS(efforts); i++) {
        begin_step(run);
        jt_code_map_update(map, efforts[i], 0.01);
        check_nmethods(jt_code_map_changes(map));
        g_autoptr(GPtrArray) list = jt_code_map_list(map);
        check_nmethods(list);
        begin_step(run);
        find_code(run, map);
    }
}

static void take_census(Run *run)
{
    g_autoptr(GArray) census = jt_census_take(run->vm, run->peeker);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < census->len; i++) {
        const JtJavaMethod *method = &g_array_index(census, JtNotedMethod, i).method;
        check_method(method);
        bool is_first = g_hash_table_add(seen, GSIZE_TO_POINTER(method->address));
        g_assert(is_first);
    }
}

static void check_agreement(Run *run)
{
    jt_vm_check_agreement(run->vm, run->peeker, NULL);
}

static void read_all(Run *run)
{
    static void (*const steps[])(Run *) = {check_agreement, read_settings, read_threads,
                                           read_heaps,      follow_code,   take_census};
    g_autoptr(JtVm) vm = jt_vm_open(&run->memory.memory, IMAGE_BASE, new_deadline(run), NULL);
    if (!vm)
        return;
    g_autoptr(JtPeeker) peeker = jt_vm_new_peeker(vm);
    run->vm = vm;
    run->peeker = peeker;
    run->memory.watched = vm->java_heap;
    g_assert(vm->java_heap.start <= vm->java_heap.end);
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        begin_step(run);
        steps[i](run);
        g_assert(!run->memory.has_read_watched);
    }
}

/* Never empty. */
static GArray *find_places(const JvmImage *image)
{
    GArray *places = g_array_new(FALSE, FALSE, sizeof(guint16));
    const guint64 *words = (const guint64 *)image;
    for (size_t i = WORDS; i-- > 0;) {
        guint16 place = (guint16)i;
        if (place == 0 || words[place])
            g_array_append_val(places, place);
    }
    return places;
}

/* Building one takes longer than reading it, so each is built once. */
static const JvmImage *made_up_image(guint8 choice)
{
    static JvmImage *images[2];
    guint index = choice % G_N_ELEMENTS(images);
    if (!images[index])
        images[index] = image_new(index ? JDK_8 : JDK_25);
    return images[index];
}

void fuzz_jvm_memory(const char *bytes, size_t length)
{
    static JvmImage image;
    size_t taken = sizeof image;
    if (length >= sizeof image) {
        memcpy(&image, bytes, sizeof image);
    } else {
        memcpy(&image, made_up_image((guint8)*bytes), sizeof image);
        taken = MIN(length, 1);
    }
    g_autoptr(GArray) places = find_places(&image);
    Run run = {.memory = image_memory(&image), .changes = bytes + taken, .end = bytes + length, .places = places};
    run.memory.before_read = change_image;
    read_all(&run);
}

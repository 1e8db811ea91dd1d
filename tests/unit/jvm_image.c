#include "tests/unit/jvm_image.h"

#include <stdlib.h>
#include <string.h>

#define AT(part) image_address(image, &image->part)

JtAddress image_text(JvmImage *image, const char *text)
{
    char *at = image->texts;
    while (*at && !g_str_equal(at, text))
        at += strlen(at) + 1;
    size_t size = strlen(text) + 1;
    g_assert(at + size < image->texts + sizeof image->texts);
    memcpy(at, text, size);
    return image_address(image, at);
}

void image_set_symbol(ImageSymbol *symbol, const char *text)
{
    symbol->length = (guint16)g_strlcpy(symbol->body, text, sizeof symbol->body);
}

void image_set_serial(JvmImage *image, ImageClassId klass, guint32 serial)
{
    image->classes[klass].trace_id = (guint64)serial << 16;
}

static void add_flag(JvmImage *image, int flag, const char *name, gint64 value)
{
    image->flags[flag] = (ImageFlag){.name = image_text(image, name), .address = AT(flag_values[flag])};
    image->flag_values[flag] = value;
}

static void add_settings(JvmImage *image)
{
    image->statics.major_version = 25; /* which JDK 8's HotSpot calls itself too */
    image->statics.command = image_text(image, "com.acme.App --fast");
    image->statics.flags = AT(flags);
    image->statics.flag_count = FLAG_COUNT;
    add_flag(image, USE_COMPILER, "UseCompiler", true);
    add_flag(image, DONT_COMPILE_HUGE_METHODS, "DontCompileHugeMethods", true);
    add_flag(image, RECOMPILATION_CUTOFF, "PerMethodRecompilationCutoff", 400);
}

/* In hsperfdata's layout: a header, and one number. */
static void add_counters(JvmImage *image)
{
    const guint32 header[] = {0xc0c0feca, 0x01000201, 0, 0, 0, 0, 32, 1};
    const guint32 entry[] = {40, 20, 0, 'J', 32};
    const gint64 value = 77;
    memcpy(image->counters, header, sizeof header);
    memcpy(image->counters + 32, entry, sizeof entry);
    memcpy(image->counters + 52, "compiles", sizeof "compiles");
    memcpy(image->counters + 64, &value, sizeof value);
    image->statics.counters_start = AT(counters);
    image->statics.counters_top = AT(counters) + sizeof image->counters;
}

/* It holds what would pass for a name. */
static void add_java_heap(JvmImage *image)
{
    image->statics.java_heap = AT(collected_heap);
    image->collected_heap.reserved.start = AT(java_heap);
    image->collected_heap.reserved.length = IMAGE_PAGE / sizeof(JtAddress);
    image_set_symbol(&image->java_heap[0], "secret");
}

static void add_class(JvmImage *image, ImageClassId id, ImageClassId parent, const char *name)
{
    ImageClass *klass = &image->classes[id];
    klass->layout = id == INT_ARRAY ? -1 : 16;
    klass->name = AT(class_names[id]);
    klass->pool = AT(pools[id]);
    klass->methods = AT(method_arrays[id]);
    image_set_symbol(&image->class_names[id], name);
    image_set_serial(image, id, 100 + id);
    image->pools[id].holder = AT(classes[id]);
    image->pools[id].length = G_N_ELEMENTS(image->pools[id].entries);
    if (id < APP)
        image->statics.first_classes[id] = AT(classes[id]);
    if (id == OBJECT)
        return;
    klass->next_sibling = image->classes[parent].first_subclass;
    image->classes[parent].first_subclass = AT(classes[id]);
}

static void add_method(JvmImage *image, ImageClassId klass, ImageMethodId id, const char *name, const char *signature)
{
    ImageConstMethod *constant = &image->const_methods[id];
    constant->pool = AT(pools[klass]);
    constant->bytecodes = 30;
    constant->name_index = (guint16)(1 + 2 * id);
    constant->signature_index = (guint16)(2 + 2 * id);
    image->methods[id].constant = AT(const_methods[id]);
    image->pools[klass].entries[constant->name_index] = AT(method_names[id]);
    image->pools[klass].entries[constant->signature_index] = AT(signatures[id]);
    image_set_symbol(&image->method_names[id], name);
    image_set_symbol(&image->signatures[id], signature);
    ImageMethodArray *array = &image->method_arrays[klass];
    array->items[array->length++] = AT(methods[id]);
}

static void set_invalidations(JvmImage *image, ImageMethodId id, guint32 invalidations)
{
    image->methods[id].data = AT(method_data[id]);
    image->method_data[id].invalidations = invalidations;
}

static void add_classes(JvmImage *image, ImageRelease release)
{
    add_class(image, OBJECT, OBJECT, "java/lang/Object");
    for (ImageClassId id = OBJECT + 1; id < APP; id++)
        add_class(image, id, OBJECT, "java/lang/Early");
    add_class(image, APP, OBJECT, "com/acme/App");
    add_class(image, PLUGIN, APP, "com/acme/Plugin");
    add_class(image, INT_ARRAY, OBJECT, "[I");

    add_method(image, OBJECT, OBJECT_INIT, "<init>", "()V");
    add_method(image, APP, APP_HOT, "hot", "(I)J");
    add_method(image, APP, APP_HUGE, "huge", "()V");
    add_method(image, APP, APP_BARRED, "barred", "()V");
    add_method(image, APP, APP_COMPILING, "compiling", "([Ljava/lang/String;)V");
    add_method(image, PLUGIN, PLUGIN_RUN, "run", "()V");

    image->const_methods[APP_HUGE].bytecodes = 8001;
    set_invalidations(image, APP_HOT, 3);
    set_invalidations(image, APP_BARRED, 401);
    set_invalidations(image, PLUGIN_RUN, 5);
    if (release == JDK_8)
        image->methods[APP_BARRED].access_flags = 1U << 25;
    else
        image->methods[APP_BARRED].status = 1U << 8;
}

static void add_threads(JvmImage *image)
{
    for (int i = 0; i < THREAD_COUNT; i++) {
        image->threads[i] = (ImageThread){
            .os_thread = AT(os_threads[i]),
            .stack_base = AT(stacks[i]) + sizeof image->stacks[i],
            .stack_size = sizeof image->stacks[i],
        };
        if (i > 0)
            image->threads[i - 1].next = AT(threads[i]);
        image->os_threads[i].id = 500 + i;
        image->thread_items[i] = AT(threads[i]);
    }
    image->thread_list.length = THREAD_COUNT;
    image->thread_list.items = AT(thread_items);
    image->statics.thread_count = THREAD_COUNT;
    image->statics.first_thread = AT(threads);
    image->statics.thread_list = AT(thread_list);

    image->task.id = 50;
    image->task.tier = 4;
    image->task.osr_bci = -1;
    image->task.method = AT(methods[APP_COMPILING]);
    image->stacks[BUSY_COMPILER].task = AT(task);
    image->threads[BUSY_COMPILER].env = AT(stacks[BUSY_COMPILER]);
    image->threads[BUSY_COMPILER].task = AT(task);
}

static void add_heap(JvmImage *image, int index, int blocks, const char *name)
{
    ImageCodeHeap *heap = &image->heaps[index];
    JtAddress start = AT(blocks[index * blocks]);
    JtAddress end = start + blocks * sizeof(ImageBlock);
    heap->memory = (ImageSpace){.low_boundary = start, .high_boundary = end, .high = end};
    heap->segment_map.low_boundary = AT(segment_map[index * blocks]);
    heap->segment_shift = IMAGE_SEGMENT_SHIFT;
    heap->segment_size = 1 << IMAGE_SEGMENT_SHIFT;
    heap->segments = blocks * IMAGE_SEGMENTS_OF_A_BLOCK;
    heap->reserved_segments = heap->segments;
    heap->free_segments = heap->segments;
    heap->free_segments_of_8 = heap->segments;
    heap->name = image_text(image, name);
    image->heap_items[index] = AT(heaps[index]);
}

static void set_used(JvmImage *image, ImageBlockId block, bool used)
{
    ImageCodeHeap *heap = &image->heaps[image->statics.only_heap ? 0 : block / IMAGE_BLOCKS_OF_A_HEAP];
    heap->free_segments += (image->blocks[block].used - used) * IMAGE_SEGMENTS_OF_A_BLOCK;
    heap->free_segments_of_8 = heap->free_segments;
    heap->most_used = MAX(heap->most_used, (heap->segments - heap->free_segments) << IMAGE_SEGMENT_SHIFT);
    image->blocks[block].used = used;
}

ImageBlob *image_compile(JvmImage *image, ImageBlockId block, ImageMethodId method, guint32 id, gint8 tier)
{
    ImageBlob *blob = &image->blocks[block].blob;
    blob->name = image_text(image, "nmethod");
    blob->size = 120;
    blob->code_start = 40;
    blob->code_end = 100;
    blob->id = id;
    blob->method = AT(methods[method]);
    blob->osr_bci = -1;
    blob->tier = tier;
    blob->state = 0;
    set_used(image, block, true);
    return blob;
}

void image_free_block(JvmImage *image, ImageBlockId block)
{
    set_used(image, block, false);
}

static void add_code(JvmImage *image, ImageRelease release)
{
    if (release == JDK_8) {
        add_heap(image, 0, BLOCK_COUNT, "CodeCache");
        image->statics.only_heap = AT(heaps);
    } else {
        add_heap(image, 0, IMAGE_BLOCKS_OF_A_HEAP, "CodeHeap 'non-nmethods'");
        add_heap(image, 1, IMAGE_BLOCKS_OF_A_HEAP, "CodeHeap 'profiled nmethods'");
        add_heap(image, 2, IMAGE_BLOCKS_OF_A_HEAP, "CodeHeap 'non-profiled nmethods'");
        image->heap_list.length = IMAGE_HEAPS;
        image->heap_list.items = AT(heap_items);
        image->statics.heaps = AT(heap_list);
    }
    for (int i = 0; i < BLOCK_COUNT; i++) {
        image->blocks[i].length = IMAGE_SEGMENTS_OF_A_BLOCK;
        image->segment_map[i][1] = 1;
    }
    set_used(image, INTERPRETER, true);
    image->blocks[INTERPRETER].blob.name = image_text(image, "Interpreter");
    image->interpreter = (ImageRegion){.start = AT(blocks[INTERPRETER]) + 64, .length = 64};
    image->statics.interpreter = AT(interpreter);

    image_compile(image, HOT_C1, APP_HOT, 10, 3)->state = 1;
    image_compile(image, PLUGIN_C1, PLUGIN_RUN, 40, 3);
    image_compile(image, HOT_C2, APP_HOT, 30, 4);
    image_compile(image, HOT_OSR, APP_HOT, 20, 4)->osr_bci = 7;
}

JvmImage *image_new(ImageRelease release)
{
    JvmImage *image = aligned_alloc(IMAGE_PAGE, sizeof *image);
    g_assert(image);
    memset(image, 0, sizeof *image);
    image_export(image, release);
    add_settings(image);
    add_counters(image);
    add_java_heap(image);
    add_classes(image, release);
    add_threads(image);
    add_code(image, release);
    return image;
}

void image_free(JvmImage *image)
{
    free(image);
}

static bool read_image(const JtMemory *source, JtAddress address, void *bytes, size_t size)
{
    ImageMemory *memory = (ImageMemory *)source;
    memory->reads++;
    if (memory->before_read)
        memory->before_read(memory);
    JtAddress last = address + (size - 1);
    memory->has_read_watched |= address < memory->watched.end && last >= memory->watched.start;
    guint64 offset = address - IMAGE_BASE;
    if (offset > sizeof(JvmImage) || size > sizeof(JvmImage) - offset)
        return false;
    memcpy(bytes, (const char *)memory->image + offset, size);
    return true;
}

static void keep(G_GNUC_UNUSED JtMemory *memory)
{
}

ImageMemory image_memory(JvmImage *image)
{
    return (ImageMemory){.memory = {.read = read_image, .free = keep}, .image = image};
}

/* The memory of a small made-up JVM, as one struct that tests can change by name. Its structures have the fields that
 * jittop reads, and its tables export them as HotSpot's do. */
#pragma once

#include "core/runtime/hotspot/memory/vm.h"

#include <elf.h>

#define IMAGE_BASE ((JtAddress)0x7f0000000000)
#define IMAGE_PAGE 4096
#define IMAGE_SEGMENT_SHIFT 6
#define IMAGE_SEGMENTS_OF_A_BLOCK 2
#define IMAGE_BLOCKS_OF_A_HEAP 4
#define IMAGE_HEAPS 3
#define IMAGE_EXPORTED_WORDS 12

typedef enum { JDK_8 = 1 << 0, JDK_25 = 1 << 1 } ImageRelease;

/* The classes before APP are those that a JVM loads first. PLUGIN is a subclass of APP. */
typedef enum { OBJECT, APP = 12, PLUGIN, INT_ARRAY, CLASS_COUNT } ImageClassId;
typedef enum { OBJECT_INIT, APP_HOT, APP_HUGE, APP_BARRED, APP_COMPILING, PLUGIN_RUN, METHOD_COUNT } ImageMethodId;
typedef enum { MAIN_THREAD, BUSY_COMPILER, IDLE_COMPILER, THREAD_COUNT } ImageThreadId;
/* The other blocks are free. JDK 8 has them all in one heap. */
typedef enum { INTERPRETER, HOT_C1 = 4, PLUGIN_C1, HOT_C2 = 8, HOT_OSR, SPARE_BLOCK, BLOCK_COUNT = 12 } ImageBlockId;
enum { USE_COMPILER, DONT_COMPILE_HUGE_METHODS, RECOMPILATION_CUTOFF, FLAG_COUNT };

typedef struct {
    guint16 length;
    char body[62];
} ImageSymbol;

typedef struct {
    gint32 layout;
    JtAddress name, first_subclass, next_sibling, loader;
    guint64 trace_id;
    JtAddress pool, methods; /* only an InstanceKlass has these */
} ImageClass;

typedef struct {
    JtAddress holder;
    guint32 length;
    JtAddress entries[1 + 2 * METHOD_COUNT];
} ImagePool;

typedef struct {
    guint32 length;
    JtAddress items[METHOD_COUNT];
} ImageMethodArray;

typedef struct {
    JtAddress constant, data;
    guint32 access_flags, status;
    guint16 intrinsic;
} ImageMethod;

typedef struct {
    JtAddress pool;
    guint16 bytecodes, name_index, signature_index;
} ImageConstMethod;

typedef struct {
    guint32 invalidations, repeated_traps;
} ImageMethodData;

typedef struct {
    JtAddress next, os_thread, stack_base;
    guint64 stack_size;
    JtAddress env, log, task;
} ImageThread;

typedef struct {
    guint64 state;
    gint32 id;
} ImageOsThread;

typedef struct {
    JtAddress arena, task;
} ImageEnv;

typedef struct {
    guint32 id;
    gint32 tier, osr_bci;
    JtAddress method;
} ImageTask;

/* A ThreadsList or a GrowableArray. */
typedef struct {
    guint32 length;
    JtAddress items;
} ImageList;

typedef struct {
    JtAddress low_boundary, high_boundary, high;
} ImageSpace;

typedef struct {
    ImageSpace memory, segment_map;
    guint64 reserved_segments, segment_size;
    guint32 segment_shift;
    guint64 segments;
    JtAddress free_list;
    guint64 free_segments_of_8; /* JDK 8's ends here */
    guint64 free_segments, free_blocks, most_used;
    JtAddress name;
    guint32 counts[4];
    guint32 times_full;
} ImageCodeHeap;

typedef struct {
    JtAddress name;
    guint32 size, code_start, code_end, id;
    JtAddress method;
    gint32 osr_bci;
    gint8 tier, state;
} ImageBlob;

typedef struct {
    _Alignas(IMAGE_SEGMENTS_OF_A_BLOCK << IMAGE_SEGMENT_SHIFT) guint32 length;
    guint8 used;
    ImageBlob blob;
} ImageBlock;

typedef struct {
    JtAddress name, address;
} ImageFlag;

/* A MemRegion, whose length is in words, or a StubQueue. */
typedef struct {
    JtAddress start;
    guint64 length;
} ImageRegion;

typedef struct {
    JtAddress vtable;
    ImageRegion reserved;
} ImageCollectedHeap;

typedef struct {
    guint32 thread_count, flag_count, major_version;
    JtAddress first_thread, thread_list, only_heap, heaps, flags, interpreter;
    JtAddress counters_start, counters_top, java_heap, command;
    JtAddress first_classes[APP];
} ImageStatics;

/* The entries of gHotSpotVMTypes and gHotSpotVMStructs. */
typedef struct {
    JtAddress name;
    guint64 size;
} ImageTypeEntry;

typedef struct {
    JtAddress owner, name, type;
    gint32 is_static;
    guint64 offset;
    JtAddress address;
} ImageFieldEntry;

typedef struct {
    guint32 bucket_count, first_symbol, bloom_words, bloom_shift;
    guint64 bloom;
    guint32 bucket;
    guint32 chain[IMAGE_EXPORTED_WORDS];
} ImageHashTable;

typedef struct {
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    Elf64_Dyn dynamic[4];
    ImageHashTable hash;
    Elf64_Sym symbols[1 + IMAGE_EXPORTED_WORDS];
    guint64 words[IMAGE_EXPORTED_WORDS];
    ImageTypeEntry types[32];
} ImageLibrary;

/* A peeker reads a page at once. So the parts of a method lie on different pages, and can change between its reads. */
#define ON_A_NEW_PAGE _Alignas(IMAGE_PAGE)

typedef struct {
    ImageLibrary library;
    ON_A_NEW_PAGE ImageFieldEntry fields[80];
    ON_A_NEW_PAGE char texts[IMAGE_PAGE];

    ON_A_NEW_PAGE ImageStatics statics;
    ImageFlag flags[FLAG_COUNT];
    gint64 flag_values[FLAG_COUNT];
    ImageCollectedHeap collected_heap;
    char counters[72];
    ImageList thread_list;
    JtAddress thread_items[THREAD_COUNT];
    ImageThread threads[THREAD_COUNT];
    ImageOsThread os_threads[THREAD_COUNT];
    ImageEnv stacks[THREAD_COUNT];
    ImageTask task;
    ImageRegion interpreter;
    ImageList heap_list;
    JtAddress heap_items[IMAGE_HEAPS];
    ImageCodeHeap heaps[IMAGE_HEAPS];
    guint8 segment_map[BLOCK_COUNT][IMAGE_SEGMENTS_OF_A_BLOCK];

    ON_A_NEW_PAGE ImageClass classes[CLASS_COUNT];
    ON_A_NEW_PAGE ImageMethod methods[METHOD_COUNT];
    ImageConstMethod const_methods[METHOD_COUNT];
    ON_A_NEW_PAGE ImagePool pools[CLASS_COUNT];
    ImageMethodArray method_arrays[CLASS_COUNT];
    ImageSymbol class_names[CLASS_COUNT];
    ON_A_NEW_PAGE ImageSymbol method_names[METHOD_COUNT];
    ImageSymbol signatures[METHOD_COUNT];
    ON_A_NEW_PAGE ImageMethodData method_data[METHOD_COUNT];
    ON_A_NEW_PAGE ImageBlock blocks[BLOCK_COUNT];
    ON_A_NEW_PAGE guint8 spare[IMAGE_PAGE];
    ON_A_NEW_PAGE ImageSymbol java_heap[IMAGE_PAGE / sizeof(ImageSymbol)];
} JvmImage;

JvmImage *image_new(ImageRelease release);
void image_free(JvmImage *image);

/* Where a part of the image lies in the made-up process. */
static inline JtAddress image_address(const JvmImage *image, const void *part)
{
    return IMAGE_BASE + (JtAddress)((const char *)part - (const char *)image);
}

/* The address of a C string, which is added unless the image has it. */
JtAddress image_text(JvmImage *image, const char *text);
void image_set_symbol(ImageSymbol *symbol, const char *text);
void image_set_serial(JvmImage *image, ImageClassId klass, guint32 serial);
/* These two keep the figures of the block's heap right. */
ImageBlob *image_compile(JvmImage *image, ImageBlockId block, ImageMethodId method, guint32 id, gint8 tier);
void image_free_block(JvmImage *image, ImageBlockId block);

/* Writes the ELF header, the dynamic symbols and the tables. */
void image_export(JvmImage *image, ImageRelease release);
/* The entry of a field that is exported. */
ImageFieldEntry *image_field(JvmImage *image, const char *owner, const char *name);

/* An image as a process's memory. It owns nothing, so it outlasts the JtVm that takes it over. */
typedef struct ImageMemory {
    JtMemory memory;
    JvmImage *image;
    guint reads;
    JtAddressRange watched;
    bool has_read_watched;
    void (*before_read)(struct ImageMemory *memory); /* may change the image; or NULL */
} ImageMemory;

ImageMemory image_memory(JvmImage *image);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JvmImage, image_free)

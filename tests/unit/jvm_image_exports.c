/* What the made-up JVM's libjvm.so tells of itself. */
#include "tests/unit/jvm_image.h"

#include <stddef.h>

typedef struct {
    const char *owner, *name;
    size_t place, width;
    bool is_static;
    ImageRelease only; /* 0 if both have it */
} Field;

#define MEMBER(type, member) .place = offsetof(type, member), .width = sizeof(((type *)NULL)->member)
#define STATIC(member) MEMBER(JvmImage, statics.member), .is_static = true

static const Field fields[] = {
    {"Threads", "_number_of_threads", STATIC(thread_count)},
    {"Threads", "_thread_list", STATIC(first_thread), .only = JDK_8},
    {"JavaThread", "_next", MEMBER(ImageThread, next), .only = JDK_8},
    {"ThreadsSMRSupport", "_java_thread_list", STATIC(thread_list), .only = JDK_25},
    {"ThreadsList", "_length", MEMBER(ImageList, length), .only = JDK_25},
    {"ThreadsList", "_threads", MEMBER(ImageList, items), .only = JDK_25},
    {"JavaThread", "_osthread", MEMBER(ImageThread, os_thread)},
    {"JavaThread", "_stack_base", MEMBER(ImageThread, stack_base)},
    {"JavaThread", "_stack_size", MEMBER(ImageThread, stack_size)},
    {"OSThread", "_thread_id", MEMBER(ImageOsThread, id)},
    {"CompilerThread", "_env", MEMBER(ImageThread, env)},
    {"ciEnv", "_task", MEMBER(ImageEnv, task)},
    {"CompileTask", "_compile_id", MEMBER(ImageTask, id)},
    {"CompileTask", "_method", MEMBER(ImageTask, method)},
    {"CompileTask", "_comp_level", MEMBER(ImageTask, tier)},
    {"CompileTask", "_osr_bci", MEMBER(ImageTask, osr_bci)},

    {"CodeCache", "_heap", STATIC(only_heap), .only = JDK_8},
    {"CodeCache", "_heaps", STATIC(heaps), .only = JDK_25},
    {"GrowableArray<int>", "_data", MEMBER(ImageList, items)},
    {"CodeHeap", "_memory", MEMBER(ImageCodeHeap, memory)},
    {"CodeHeap", "_segmap", MEMBER(ImageCodeHeap, segment_map)},
    {"CodeHeap", "_log2_segment_size", MEMBER(ImageCodeHeap, segment_shift)},
    {"VirtualSpace", "_low_boundary", MEMBER(ImageSpace, low_boundary)},
    {"VirtualSpace", "_high_boundary", MEMBER(ImageSpace, high_boundary)},
    {"VirtualSpace", "_high", MEMBER(ImageSpace, high)},
    {"HeapBlock::Header", "_length", MEMBER(ImageBlock, length)},
    {"HeapBlock::Header", "_used", MEMBER(ImageBlock, used)},
    {"CodeBlob", "_name", MEMBER(ImageBlob, name)},
    {"CodeBlob", "_size", MEMBER(ImageBlob, size)},
    {"CodeBlob", "_code_offset", MEMBER(ImageBlob, code_start)},
    {"CodeBlob", "_data_offset", MEMBER(ImageBlob, code_end)},
    {"nmethod", "_method", MEMBER(ImageBlob, method)},
    {"nmethod", "_compile_id", MEMBER(ImageBlob, id)},
    {"nmethod", "_comp_level", MEMBER(ImageBlob, tier)},
    {"nmethod", "_state", MEMBER(ImageBlob, state)},
    {"nmethod", "_entry_bci", MEMBER(ImageBlob, osr_bci)},

    {"Method", "_constMethod", MEMBER(ImageMethod, constant)},
    {"Method", "_method_data", MEMBER(ImageMethod, data)},
    {"Method", "_access_flags", MEMBER(ImageMethod, access_flags)},
    {"Method", "_intrinsic_id", MEMBER(ImageMethod, intrinsic), .only = JDK_25},
    {"ConstMethod", "_constants", MEMBER(ImageConstMethod, pool)},
    {"ConstMethod", "_code_size", MEMBER(ImageConstMethod, bytecodes)},
    {"ConstMethod", "_name_index", MEMBER(ImageConstMethod, name_index)},
    {"ConstMethod", "_signature_index", MEMBER(ImageConstMethod, signature_index)},
    {"MethodData", "_nof_decompiles", MEMBER(ImageMethodData, invalidations), .only = JDK_8},
    {"MethodData", "_compiler_counters._nof_decompiles", MEMBER(ImageMethodData, invalidations), .only = JDK_25},
    {"MethodData", "_nof_overflow_recompiles", MEMBER(ImageMethodData, repeated_traps)},
    {"ConstantPool", "_pool_holder", MEMBER(ImagePool, holder)},
    {"ConstantPool", "_length", MEMBER(ImagePool, length)},

    {"SystemDictionary", "_well_known_klasses[SystemDictionary::Object_klass_knum]", STATIC(first_classes[OBJECT]),
     .only = JDK_8},
    {"vmClasses", "_klasses[static_cast<int>(vmClassID::Object_klass_knum)]", STATIC(first_classes[OBJECT]),
     .only = JDK_25},
    {"Klass", "_name", MEMBER(ImageClass, name)},
    {"Klass", "_layout_helper", MEMBER(ImageClass, layout)},
    {"Klass", "_subklass", MEMBER(ImageClass, first_subclass)},
    {"Klass", "_next_sibling", MEMBER(ImageClass, next_sibling)},
    {"InstanceKlass", "_constants", MEMBER(ImageClass, pool)},
    {"InstanceKlass", "_methods", MEMBER(ImageClass, methods)},
    {"Array<int>", "_length", MEMBER(ImageMethodArray, length)},
    {"Array<Method*>", "_data", MEMBER(ImageMethodArray, items)},
    {"Symbol", "_length", MEMBER(ImageSymbol, length)},
    {"Symbol", "_body", MEMBER(ImageSymbol, body)},

    {"Flag", "flags", STATIC(flags), .only = JDK_8},
    {"Flag", "numFlags", STATIC(flag_count), .only = JDK_8},
    {"Flag", "_name", MEMBER(ImageFlag, name), .only = JDK_8},
    {"Flag", "_addr", MEMBER(ImageFlag, address), .only = JDK_8},
    {"JVMFlag", "flags", STATIC(flags), .only = JDK_25},
    {"JVMFlag", "numFlags", STATIC(flag_count), .only = JDK_25},
    {"JVMFlag", "_name", MEMBER(ImageFlag, name), .only = JDK_25},
    {"JVMFlag", "_addr", MEMBER(ImageFlag, address), .only = JDK_25},
    {"AbstractInterpreter", "_code", STATIC(interpreter)},
    {"StubQueue", "_stub_buffer", MEMBER(ImageRegion, start)},
    {"StubQueue", "_buffer_limit", MEMBER(ImageRegion, length)},
    {"PerfMemory", "_start", STATIC(counters_start)},
    {"PerfMemory", "_top", STATIC(counters_top)},
    {"Universe", "_collectedHeap", STATIC(java_heap)},
    {"CollectedHeap", "_reserved", MEMBER(ImageCollectedHeap, reserved)},
    {"MemRegion", "_start", MEMBER(ImageRegion, start)},
    {"MemRegion", "_word_size", MEMBER(ImageRegion, length)},
    {"Arguments", "_java_command", STATIC(command)},
    {"Abstract_VM_Version", "_vm_major_version", STATIC(major_version)},
};

static const struct {
    const char *name;
    size_t size;
    ImageRelease only;
} types[] = {
    {"u1", 1},
    {"u2", 2},
    {"u4", 4},
    {"CodeHeap", offsetof(ImageCodeHeap, free_segments), JDK_8},
    {"CodeHeap", sizeof(ImageCodeHeap), JDK_25},
    {"HeapBlock", offsetof(ImageBlock, blob)},
    {"nmethod", sizeof(ImageBlob)},
    {"Method", sizeof(ImageMethod)},
    {"ConstantPool", offsetof(ImagePool, entries)},
    {"Klass", offsetof(ImageClass, pool)},
    {"InstanceKlass", sizeof(ImageClass)},
    {"Flag", sizeof(ImageFlag), JDK_8},
    {"JVMFlag", sizeof(ImageFlag), JDK_25},
};

static const struct {
    const char *name;
    guint64 value;
} words[IMAGE_EXPORTED_WORDS] = {
    {"gHotSpotVMTypes", IMAGE_BASE + offsetof(JvmImage, library.types)},
    {"gHotSpotVMTypeEntryArrayStride", sizeof(ImageTypeEntry)},
    {"gHotSpotVMTypeEntryTypeNameOffset", offsetof(ImageTypeEntry, name)},
    {"gHotSpotVMTypeEntrySizeOffset", offsetof(ImageTypeEntry, size)},
    {"gHotSpotVMStructs", IMAGE_BASE + offsetof(JvmImage, fields)},
    {"gHotSpotVMStructEntryArrayStride", sizeof(ImageFieldEntry)},
    {"gHotSpotVMStructEntryTypeNameOffset", offsetof(ImageFieldEntry, owner)},
    {"gHotSpotVMStructEntryFieldNameOffset", offsetof(ImageFieldEntry, name)},
    {"gHotSpotVMStructEntryTypeStringOffset", offsetof(ImageFieldEntry, type)},
    {"gHotSpotVMStructEntryIsStaticOffset", offsetof(ImageFieldEntry, is_static)},
    {"gHotSpotVMStructEntryOffsetOffset", offsetof(ImageFieldEntry, offset)},
    {"gHotSpotVMStructEntryAddressOffset", offsetof(ImageFieldEntry, address)},
};

static void write_headers(JvmImage *image, ImageRelease release)
{
    ImageLibrary *library = &image->library;
    library->header = (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB},
        .e_phoff = offsetof(JvmImage, library.segment),
        .e_phnum = 1,
    };
    library->segment = (Elf64_Phdr){.p_type = PT_DYNAMIC, .p_vaddr = offsetof(JvmImage, library.dynamic)};
    /* One is loaded as glibc does it, and the other as musl does. */
    JtAddress base = release == JDK_25 ? IMAGE_BASE : 0;
    library->dynamic[0] = (Elf64_Dyn){DT_GNU_HASH, {base + offsetof(JvmImage, library.hash)}};
    library->dynamic[1] = (Elf64_Dyn){DT_SYMTAB, {base + offsetof(JvmImage, library.symbols)}};
    library->dynamic[2] = (Elf64_Dyn){DT_STRTAB, {base + offsetof(JvmImage, texts)}};
}

/* All are in one bucket. */
static void write_symbols(JvmImage *image)
{
    ImageLibrary *library = &image->library;
    library->hash.bucket_count = 1;
    library->hash.first_symbol = 1;
    library->hash.bloom_words = 1;
    library->hash.bucket = 1;
    library->hash.chain[IMAGE_EXPORTED_WORDS - 1] = 1;
    for (size_t i = 0; i < IMAGE_EXPORTED_WORDS; i++) {
        library->words[i] = words[i].value;
        library->symbols[1 + i] = (Elf64_Sym){
            .st_name = (Elf64_Word)(image_text(image, words[i].name) - image_address(image, image->texts)),
            .st_value = image_address(image, &library->words[i]) - IMAGE_BASE,
        };
    }
}

static const char *type_of_width(size_t width)
{
    switch (width) {
    case 1:
        return "u1";
    case 2:
        return "const u2";
    case 4:
        return "volatile u4";
    case 8:
        return "void*";
    default:
        return "struct";
    }
}

static void write_field(JvmImage *image, const Field *field, ImageFieldEntry *entry)
{
    entry->owner = image_text(image, field->owner);
    entry->name = image_text(image, field->name);
    entry->type = image_text(image, type_of_width(field->width));
    entry->is_static = field->is_static;
    if (field->is_static)
        entry->address = IMAGE_BASE + field->place;
    else
        entry->offset = field->place;
}

void image_export(JvmImage *image, ImageRelease release)
{
    write_headers(image, release);
    write_symbols(image);
    ImageTypeEntry *type = image->library.types;
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (!types[i].only || types[i].only == release)
            *type++ = (ImageTypeEntry){.name = image_text(image, types[i].name), .size = types[i].size};

    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (fields[i].only && fields[i].only != release)
            continue;
        write_field(image, &fields[i], &image->fields[count++]);
        g_assert(count < G_N_ELEMENTS(image->fields));
    }
}

ImageFieldEntry *image_field(JvmImage *image, const char *owner, const char *name)
{
    JtAddress owner_text = image_text(image, owner);
    JtAddress name_text = image_text(image, name);
    for (ImageFieldEntry *entry = image->fields; entry->owner; entry++)
        if (entry->owner == owner_text && entry->name == name_text)
            return entry;
    g_error("the image exports no %s::%s", owner, name);
}

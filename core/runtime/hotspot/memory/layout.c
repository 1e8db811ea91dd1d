#include "core/runtime/hotspot/memory/layout.h"

#include <stddef.h>

enum { BYTE = 1, SHORT = 2, INT = 4, WORD = 8 };
/* For a structure or an array inside another, of which only the place is used. */
enum { EMBEDDED = BYTE };

typedef enum { STATIC = 1 << 0, OPTIONAL = 1 << 1 } Trait;

typedef struct {
    size_t member;
    guint8 width;         /* a field that is wider in some release is read by its low end */
    const char *names[2]; /* the first that the JVM has */
    unsigned traits;
} WantedField;

#define AT(member) offsetof(JtLayout, member)

static const WantedField wanted_fields[] = {
    {AT(thread.count), INT, {"Threads::_number_of_threads"}, STATIC},
    {AT(thread.first), WORD, {"Threads::_thread_list"}, STATIC | OPTIONAL},
    {AT(thread.next), WORD, {"JavaThread::_next"}, OPTIONAL},
    {AT(thread.list), WORD, {"ThreadsSMRSupport::_java_thread_list"}, STATIC | OPTIONAL},
    {AT(thread.list_length), INT, {"ThreadsList::_length"}, OPTIONAL},
    {AT(thread.list_items), WORD, {"ThreadsList::_threads"}, OPTIONAL},
    {AT(thread.os_thread), WORD, {"JavaThread::_osthread", "Thread::_osthread"}},
    {AT(thread.id), INT, {"OSThread::_thread_id"}},
    {AT(thread.stack_base), WORD, {"JavaThread::_stack_base", "Thread::_stack_base"}},
    {AT(thread.stack_size), WORD, {"JavaThread::_stack_size", "Thread::_stack_size"}},
    {AT(thread.env), WORD, {"CompilerThread::_env"}},

    {AT(task.of_env), WORD, {"ciEnv::_task"}},
    {AT(task.id), INT, {"CompileTask::_compile_id"}},
    {AT(task.method), WORD, {"CompileTask::_method"}},
    {AT(task.tier), BYTE, {"CompileTask::_comp_level"}},
    {AT(task.osr_bci), INT, {"CompileTask::_osr_bci"}},
    {AT(compile.nodes), INT, {"Compile::_unique"}, OPTIONAL},
    {AT(compile.blocks), WORD, {"Compile::_cfg"}, OPTIONAL},

    {AT(heap.only), WORD, {"CodeCache::_heap"}, STATIC | OPTIONAL},
    {AT(heap.all), WORD, {"CodeCache::_heaps"}, STATIC | OPTIONAL},
    {AT(heap.all_items), WORD, {"GrowableArray<int>::_data"}},
    {AT(heap.memory), EMBEDDED, {"CodeHeap::_memory"}},
    {AT(heap.segment_map), EMBEDDED, {"CodeHeap::_segmap"}},
    {AT(heap.segment_shift), INT, {"CodeHeap::_log2_segment_size"}},
    {AT(heap.low_boundary), WORD, {"VirtualSpace::_low_boundary"}},
    {AT(heap.high_boundary), WORD, {"VirtualSpace::_high_boundary"}},
    {AT(heap.high), WORD, {"VirtualSpace::_high"}},
    {AT(block.length), INT, {"HeapBlock::Header::_length"}},
    {AT(block.used), BYTE, {"HeapBlock::Header::_used"}},

    {AT(nmethod.name), WORD, {"CodeBlob::_name"}},
    {AT(nmethod.size), INT, {"CodeBlob::_size"}},
    /* Addresses in some releases, and offsets in others. Only their difference is used. */
    {AT(nmethod.code_start), INT, {"CodeBlob::_code_begin", "CodeBlob::_code_offset"}},
    {AT(nmethod.code_end), INT, {"CodeBlob::_code_end", "CodeBlob::_data_offset"}},
    {AT(nmethod.method), WORD, {"nmethod::_method", "CompiledMethod::_method"}},
    {AT(nmethod.id), INT, {"nmethod::_compile_id"}},
    {AT(nmethod.tier), BYTE, {"nmethod::_comp_level"}},
    {AT(nmethod.state), BYTE, {"nmethod::_state"}},
    {AT(nmethod.osr_bci), INT, {"nmethod::_entry_bci"}},
    {AT(nmethod.end), INT, {"nmethod::_nmethod_end_offset"}, OPTIONAL},
    {AT(nmethod.outer_data), WORD, {"CodeBlob::_mutable_data"}, OPTIONAL},
    {AT(nmethod.outer_size), INT, {"CodeBlob::_mutable_data_size"}, OPTIONAL},

    {AT(method.constant), WORD, {"Method::_constMethod"}},
    {AT(method.data), WORD, {"Method::_method_data"}},
    {AT(method.access_flags), EMBEDDED, {"Method::_access_flags"}},
    {AT(method.intrinsic), EMBEDDED, {"Method::_intrinsic_id"}, OPTIONAL},
    {AT(method.pool), WORD, {"ConstMethod::_constants"}},
    {AT(method.bytecodes), SHORT, {"ConstMethod::_code_size"}},
    {AT(method.name_index), SHORT, {"ConstMethod::_name_index"}},
    {AT(method.signature_index), SHORT, {"ConstMethod::_signature_index"}},
    {AT(method.invalidations), INT, {"MethodData::_compiler_counters._nof_decompiles", "MethodData::_nof_decompiles"}},
    {AT(method.repeated_traps),
     INT,
     {"MethodData::_compiler_counters._nof_overflow_recompiles", "MethodData::_nof_overflow_recompiles"},
     OPTIONAL},
    {AT(pool.holder), WORD, {"ConstantPool::_pool_holder"}},
    {AT(pool.length), INT, {"ConstantPool::_length"}},

    {AT(klass.object),
     WORD,
     {"vmClasses::_klasses[static_cast<int>(vmClassID::Object_klass_knum)]",
      "SystemDictionary::_well_known_klasses[SystemDictionary::Object_klass_knum]"},
     STATIC},
    {AT(klass.name), WORD, {"Klass::_name"}},
    {AT(klass.layout), INT, {"Klass::_layout_helper"}},
    {AT(klass.first_subclass), WORD, {"Klass::_subklass"}},
    {AT(klass.next_sibling), WORD, {"Klass::_next_sibling"}},
    {AT(klass.pool), WORD, {"InstanceKlass::_constants"}},
    {AT(klass.methods), WORD, {"InstanceKlass::_methods"}},
    {AT(klass.loader), WORD, {"Klass::_class_loader_data"}, OPTIONAL},
    {AT(klass.loader_is_anonymous),
     BYTE,
     {"ClassLoaderData::_is_anonymous", "ClassLoaderData::_is_unsafe_anonymous"},
     OPTIONAL},
    {AT(klass.method_count), INT, {"Array<int>::_length"}},
    {AT(klass.method_items), EMBEDDED, {"Array<Method*>::_data"}},
    {AT(symbol.length), SHORT, {"Symbol::_length"}},
    {AT(symbol.body), EMBEDDED, {"Symbol::_body", "Symbol::_body[0]"}},

    {AT(flag.all), WORD, {"JVMFlag::flags", "Flag::flags"}, STATIC},
    {AT(flag.count), INT, {"JVMFlag::numFlags", "Flag::numFlags"}, STATIC},
    {AT(flag.name), WORD, {"JVMFlag::_name", "Flag::_name"}},
    {AT(flag.address), WORD, {"JVMFlag::_addr", "Flag::_addr"}},

    {AT(interpreter.code), WORD, {"AbstractInterpreter::_code"}, STATIC},
    {AT(interpreter.start), WORD, {"StubQueue::_stub_buffer"}},
    {AT(interpreter.length), INT, {"StubQueue::_buffer_limit"}},
    {AT(counters.start), WORD, {"PerfMemory::_start"}, STATIC},
    {AT(counters.top), WORD, {"PerfMemory::_top"}, STATIC},
    {AT(java_heap.instance), WORD, {"Universe::_collectedHeap"}, STATIC},
    {AT(java_heap.reserved), EMBEDDED, {"CollectedHeap::_reserved"}},
    {AT(java_heap.start), WORD, {"MemRegion::_start"}},
    {AT(java_heap.words), WORD, {"MemRegion::_word_size"}},
    {AT(command), WORD, {"Arguments::_java_command"}, STATIC | OPTIONAL},
    {AT(major_version), INT, {"Abstract_VM_Version::_vm_major_version"}, STATIC},
};

static const struct {
    size_t member;
    const char *names[2];
} wanted_sizes[] = {
    {AT(heap.size), {"CodeHeap"}}, {AT(block.size), {"HeapBlock"}},      {AT(pool.size), {"ConstantPool"}},
    {AT(klass.size), {"Klass"}},   {AT(flag.size), {"JVMFlag", "Flag"}},
};

/* None of those types is near this. */
#define LARGEST_TYPE 4096

static bool fail_unknown(const char *name, GError **error)
{
    return jt_fail(error, JT_ERROR_UNSUPPORTED, "jittop does not know this JVM's layout of %s", name);
}

static bool fits(const WantedField *wanted, const JtExportedField *found)
{
    if (found->is_static != ((wanted->traits & STATIC) != 0))
        return false;
    if (found->width && found->width < wanted->width)
        return false;
    if (found->is_static || !found->owner_size)
        return true;
    return found->place < found->owner_size && wanted->width <= found->owner_size - found->place;
}

static bool find_field(JtLayout *layout, const JtExports *exports, const WantedField *wanted)
{
    for (size_t i = 0; i < G_N_ELEMENTS(wanted->names) && wanted->names[i]; i++) {
        JtExportedField found;
        if (!jt_exports_find_field(exports, wanted->names[i], &found))
            continue;
        G_STRUCT_MEMBER(JtField, layout, wanted->member) = (JtField){.place = found.place, .width = wanted->width};
        return fits(wanted, &found);
    }
    return wanted->traits & OPTIONAL;
}

bool jt_layout_find(JtLayout *layout, const JtExports *exports, GError **error)
{
    *layout = (JtLayout){0};
    for (size_t i = 0; i < G_N_ELEMENTS(wanted_fields); i++)
        if (!find_field(layout, exports, &wanted_fields[i]))
            return fail_unknown(wanted_fields[i].names[0], error);

    for (size_t i = 0; i < G_N_ELEMENTS(wanted_sizes); i++) {
        const char *const *names = wanted_sizes[i].names;
        guint64 size = jt_exports_size_of(exports, names[0]);
        if (!size && names[1])
            size = jt_exports_size_of(exports, names[1]);
        if (!size || size > LARGEST_TYPE)
            return fail_unknown(names[0], error);
        G_STRUCT_MEMBER(guint64, layout, wanted_sizes[i].member) = size;
    }
    return true;
}

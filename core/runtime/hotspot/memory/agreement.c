#include "core/runtime/hotspot/memory/agreement.h"

#include "core/runtime/hotspot/memory/code_heap.h"
#include "core/runtime/hotspot/memory/java_method.h"
#include "core/runtime/hotspot/memory/java_threads.h"

static bool has_constructor_of_object(const JtVm *vm, JtPeeker *peeker)
{
    const guint most_methods = 32;
    g_autoptr(GArray) methods = g_array_new(FALSE, FALSE, sizeof(JtAddress));
    jt_java_methods_of_class(vm, peeker, jt_peek_static(peeker, vm->layout.klass.object), methods);
    for (guint i = 0; i < MIN(methods->len, most_methods); i++) {
        g_auto(JtJavaMethod) method = {0};
        if (jt_java_method_read(vm, peeker, g_array_index(methods, JtAddress, i), &method) &&
            g_str_equal(method.name, "java.lang.Object::<init>()V"))
            return true;
    }
    return false;
}

static bool has_interpreter_in_code_cache(const JtVm *vm, JtPeeker *peeker, const JtVmCodeHeaps *heaps)
{
    JtAddress start = jt_vm_interpreter(vm, peeker).start;
    for (const JtVmCodeHeap *heap = heaps->heaps; heap < heaps->heaps + heaps->count; heap++)
        if (start >= heap->start && (double)(start - heap->start) < heap->size)
            return true;
    return false;
}

static bool fail_doubtful(const JtPeeker *peeker, const char *what, GError **error)
{
    if (jt_peeker_has_expired(peeker))
        return jt_fail(error, JT_ERROR_TIMEOUT, "checking its layout took too long");
    return jt_fail(error, JT_ERROR_MALFORMED, "this JVM's %s not where jittop expects", what);
}

bool jt_vm_check_agreement(const JtVm *vm, JtPeeker *peeker, GError **error)
{
    JtVmCodeHeaps heaps;
    if (!jt_vm_code_heaps_read(vm, peeker, &heaps) || !has_interpreter_in_code_cache(vm, peeker, &heaps))
        return fail_doubtful(peeker, "code heaps are", error);
    if (!has_constructor_of_object(vm, peeker))
        return fail_doubtful(peeker, "names of methods are", error);
    g_autoptr(GArray) threads = jt_java_threads_read(vm, peeker);
    if (threads->len == 0)
        return fail_doubtful(peeker, "threads are", error);
    if (isnan(jt_vm_flag(vm, peeker, "UseCompiler", JT_BOOL_FLAG)))
        return fail_doubtful(peeker, "flags are", error);
    return true;
}

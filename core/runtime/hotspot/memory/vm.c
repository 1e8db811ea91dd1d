#include "core/runtime/hotspot/memory/vm.h"

#include <string.h>

#define MOST_FLAGS 8192
#define LONGEST_FLAG 96
#define LONGEST_COMMAND 1024
#define NAMES_CHUNK 16384

/* The first classes that a JVM loads, from java.lang.Object on, are listed side by side. */
#define FIRST_CLASSES 12
/* Flight Recorder numbers every class, whether or not it records. The two lowest bytes of that word hold its marks. */
#define SERIAL_MARKS 2
#define SERIAL_WIDTH 4
#define HIGHEST_EARLY_SERIAL 0xFFFF

#define FIRST_WITH_STATUS_BITS 21
#define LAST_KNOWN_RELEASE 25

/* There are over a thousand, so they share two allocations. */
static void read_flags(JtVm *vm, JtPeeker *peeker)
{
    const JtLayout *layout = &vm->layout;
    JtAddress first = jt_peek_static(peeker, layout->flag.all);
    guint64 claimed = jt_peek_static(peeker, layout->flag.count);
    guint64 count = MIN(claimed, MOST_FLAGS);
    vm->flag_addresses = g_new(JtAddress, count);
    for (guint64 i = 0; i < count; i++) {
        JtAddress flag = first + i * layout->flag.size;
        JtAddress *address = &vm->flag_addresses[i];
        *address = jt_peek_field(peeker, flag, layout->flag.address);
        char name[LONGEST_FLAG];
        if (*address && jt_peek_text(peeker, jt_peek_field(peeker, flag, layout->flag.name), name, sizeof name))
            g_hash_table_insert(vm->flags, g_string_chunk_insert(vm->flag_names, name), address);
    }
}

static JtAddressRange find_java_heap(const JtLayout *layout, JtPeeker *peeker)
{
    JtAddress region = jt_peek_static(peeker, layout->java_heap.instance) + layout->java_heap.reserved.place;
    JtAddress start = jt_peek_field(peeker, region, layout->java_heap.start);
    guint64 words = jt_peek_field(peeker, region, layout->java_heap.words);
    return (JtAddressRange){.start = start, .end = start + words * sizeof(JtAddress)};
}

static bool numbers_first_classes(const JtLayout *layout, JtPeeker *peeker, guint64 offset)
{
    guint64 serials[FIRST_CLASSES];
    for (size_t i = 0; i < FIRST_CLASSES; i++) {
        JtAddress klass = jt_peek_pointer(peeker, layout->klass.object.place + i * sizeof klass);
        serials[i] = jt_peek(peeker, klass + offset + SERIAL_MARKS, sizeof(JtAddress) - SERIAL_MARKS);
        if (serials[i] == 0 || serials[i] > HIGHEST_EARLY_SERIAL)
            return false;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (serials[earlier] == serials[i])
                return false;
    }
    return true;
}

/* The field is not exported. It is the only one after the exported links in which those classes have small numbers
 * that all differ. */
static JtField find_class_serial(const JtLayout *layout, JtPeeker *peeker)
{
    JtField found = {0};
    for (guint64 offset = layout->klass.next_sibling.place; offset < layout->klass.size; offset += sizeof(JtAddress)) {
        if (!numbers_first_classes(layout, peeker, offset))
            continue;
        if (jt_has_field(found))
            return (JtField){0};
        found = (JtField){.place = offset + SERIAL_MARKS, .width = SERIAL_WIDTH};
    }
    return found;
}

/* The bits are not exported. Up to JDK 20 they are access flags, and then part of the word before the intrinsic's id.
 */
static void find_compile_bars(JtVm *vm, JtPeeker *peeker)
{
    const JtLayout *layout = &vm->layout;
    const guint8 width = sizeof(guint32);
    guint64 release = jt_peek_static(peeker, layout->major_version);
    bool is_jdk_8 = jt_has_field(layout->heap.only); /* whose HotSpot calls itself 25 */
    if (is_jdk_8 || release < FIRST_WITH_STATUS_BITS) {
        vm->compile_bars = (JtField){.place = layout->method.access_flags.place, .width = width};
        vm->barred_from_c2 = 1U << 25;
        vm->barred_from_c1 = 1U << 26;
        vm->barred_from_c2_loops = 1U << 27;
    } else if (release <= LAST_KNOWN_RELEASE && jt_has_field(layout->method.intrinsic)) {
        vm->compile_bars = (JtField){.place = layout->method.intrinsic.place - width, .width = width};
        vm->barred_from_c2 = 1U << 8;
        vm->barred_from_c1 = 1U << 9;
        vm->barred_from_c2_loops = 1U << 10;
    }
}

/* The main thread is the first, and starts others once the code cache, the heap and the first classes are there. */
static bool has_started(const JtLayout *layout, JtPeeker *peeker)
{
    return jt_peek_static(peeker, layout->thread.count) > 1;
}

static JtMachine read_machine(JtPeeker *peeker, JtAddress library)
{
    Elf64_Ehdr header;
    jt_peek_bytes(peeker, library, &header, sizeof header);
    return jt_machine_of_elf(&header);
}

static bool learn_layout(JtVm *vm, JtPeeker *peeker, JtAddress library, GError **error)
{
    g_autoptr(JtExports) exports = jt_exports_read(peeker, library, error);
    if (!exports || !jt_layout_find(&vm->layout, exports, error))
        return false;
    if (!has_started(&vm->layout, peeker))
        return jt_fail(error, JT_ERROR_TIMEOUT, "the JVM is still starting");

    vm->java_heap = find_java_heap(&vm->layout, peeker);
    if (vm->java_heap.end < vm->java_heap.start)
        return jt_fail(error, JT_ERROR_UNSUPPORTED, "this JVM's Java heap is not where jittop expects");
    jt_peeker_forbid(peeker, vm->java_heap);
    vm->machine = read_machine(peeker, library);
    read_flags(vm, peeker);
    find_compile_bars(vm, peeker);
    vm->class_serial = find_class_serial(&vm->layout, peeker);
    return true;
}

JtVm *jt_vm_open(JtMemory *memory, JtAddress library, JtDeadline deadline, GError **error)
{
    g_autoptr(JtVm) vm = g_new0(JtVm, 1);
    vm->memory = memory;
    vm->flags = g_hash_table_new(g_str_hash, g_str_equal);
    vm->flag_names = g_string_chunk_new(NAMES_CHUNK);
    g_autoptr(JtPeeker) peeker = jt_peeker_new(memory);
    jt_peeker_begin(peeker, deadline);
    bool is_known = learn_layout(vm, peeker, library, error);
    if (jt_peeker_has_expired(peeker)) {
        g_clear_error(error); /* what was not read in time looks like an unknown layout */
        return jt_fail_null(error, JT_ERROR_TIMEOUT, "reading its layout took too long");
    }
    return is_known ? g_steal_pointer(&vm) : NULL;
}

void jt_vm_free(JtVm *vm)
{
    jt_memory_free(vm->memory);
    g_hash_table_unref(vm->flags);
    g_string_chunk_free(vm->flag_names);
    g_free(vm->flag_addresses);
    g_free(vm);
}

JtPeeker *jt_vm_new_peeker(const JtVm *vm)
{
    JtPeeker *peeker = jt_peeker_new(vm->memory);
    jt_peeker_forbid(peeker, vm->java_heap);
    return peeker;
}

double jt_vm_flag(const JtVm *vm, JtPeeker *peeker, const char *name, JtFlagType type)
{
    const JtAddress *address = g_hash_table_lookup(vm->flags, name);
    gint64 value = 0;
    if (!address || !jt_peek_bytes(peeker, *address, &value, type))
        return NAN;
    return (double)value;
}

char *jt_vm_text_flag(const JtVm *vm, JtPeeker *peeker, const char *name)
{
    const JtAddress *address = g_hash_table_lookup(vm->flags, name);
    char text[LONGEST_FLAG];
    if (!address || !jt_peek_text(peeker, jt_peek_pointer(peeker, *address), text, sizeof text))
        return NULL;
    return g_strdup(text);
}

JtAddressRange jt_vm_interpreter(const JtVm *vm, JtPeeker *peeker)
{
    JtAddress code = jt_peek_static(peeker, vm->layout.interpreter.code);
    JtAddress start = jt_peek_field(peeker, code, vm->layout.interpreter.start);
    return (JtAddressRange){.start = start, .end = start + jt_peek_field(peeker, code, vm->layout.interpreter.length)};
}

char *jt_vm_command(const JtVm *vm, JtPeeker *peeker)
{
    char command[LONGEST_COMMAND];
    jt_peek_bytes(peeker, jt_peek_static(peeker, vm->layout.command), command, sizeof command);
    return *command ? g_utf8_make_valid(command, (gssize)strnlen(command, sizeof command)) : NULL;
}

char *jt_vm_copy_counters(const JtVm *vm, JtPeeker *peeker, size_t limit, size_t *length)
{
    JtAddress start = jt_peek_static(peeker, vm->layout.counters.start);
    JtAddress top = jt_peek_static(peeker, vm->layout.counters.top);
    if (!start || top <= start || top - start > limit)
        return NULL;
    *length = top - start;
    g_autofree char *copy = g_malloc0(*length + 1);
    return jt_peek_bytes(peeker, start, copy, *length) ? g_steal_pointer(&copy) : NULL;
}

/* A HotSpot JVM as its own memory shows it. The other files of this folder each read one kind of structure.
 * They take a peeker of the JVM's from their caller, so that two threads can read it at once. */
#pragma once

#include "core/os/machine.h"
#include "core/runtime/hotspot/memory/layout.h"

#include <math.h>

/* It never changes once it is open. */
typedef struct {
    JtMemory *memory;
    JtMachine machine; /* that its code is for */
    JtLayout layout;
    JtAddressRange java_heap;
    GHashTable *flags; /* their addresses, by name */
    GStringChunk *flag_names;
    JtAddress *flag_addresses;
    JtField class_serial; /* of a class: a number that no other class of this JVM ever has. Some builds lack it */
    JtField compile_bars; /* of a method: the bits that keep it from a compiler. Unknown in later releases */
    guint32 barred_from_c1, barred_from_c2, barred_from_c2_loops;
} JtVm;

/* Takes over the memory. `library` is where libjvm.so is mapped. Fails with JT_ERROR_UNSUPPORTED for a layout that
 * jittop does not know, and with JT_ERROR_TIMEOUT if the JVM has not yet made its structures. */
JtVm *jt_vm_open(JtMemory *memory, JtAddress library, JtDeadline deadline, GError **error);
void jt_vm_free(JtVm *vm);

/* One that never reads the Java heap. */
JtPeeker *jt_vm_new_peeker(const JtVm *vm);

typedef enum { JT_BOOL_FLAG = 1, JT_INT_FLAG = 4, JT_INTX_FLAG = 8 } JtFlagType;

/* The value that a -XX flag has now, or NAN. */
double jt_vm_flag(const JtVm *vm, JtPeeker *peeker, const char *name, JtFlagType type);
/* The same for a flag that holds a short text, or NULL. */
char *jt_vm_text_flag(const JtVm *vm, JtPeeker *peeker, const char *name);
/* Where the interpreter's own machine code lies. */
JtAddressRange jt_vm_interpreter(const JtVm *vm, JtPeeker *peeker);
/* The main class or jar and the start of its arguments, or NULL. */
char *jt_vm_command(const JtVm *vm, JtPeeker *peeker);
/* A copy of what would be its hsperfdata file, with a NUL after it. NULL if it keeps none, or more than `limit`. */
char *jt_vm_copy_counters(const JtVm *vm, JtPeeker *peeker, size_t limit, size_t *length);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtVm, jt_vm_free)

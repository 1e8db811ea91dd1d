/* A Java method, from the JVM's Method structure. Its class can be unloaded at any moment, and the address used again.
 * So whoever reads one must check afterwards that what led to it still does. */
#pragma once

#include "core/runtime/hotspot/memory/vm.h"

typedef struct {
    JtAddress address, klass;
    guint32 class_serial; /* 0 where the JVM has none */
    guint16 bytecodes;
    char *name; /* in jittop's spelling, with the signature */
} JtJavaMethod;

/* Fills in all but the name. False if what lies there is no method. */
bool jt_java_method_locate(const JtVm *vm, JtPeeker *peeker, JtAddress address, JtJavaMethod *method);
/* The same with the name. */
bool jt_java_method_read(const JtVm *vm, JtPeeker *peeker, JtAddress address, JtJavaMethod *method);
void jt_java_method_clear(JtJavaMethod *method);

/* Whether its address still holds a method of the same class and size. */
bool jt_java_method_is_still_there(const JtVm *vm, JtPeeker *peeker, const JtJavaMethod *method);
/* Tells it from every other method that the JVM has ever had, if the JVM has class serials. Never 0. */
guint64 jt_java_method_identity(const JtJavaMethod *method);

/* The addresses of a class's methods, of JtAddress, in place of what `methods` held. */
void jt_java_methods_of_class(const JtVm *vm, JtPeeker *peeker, JtAddress klass, GArray *methods);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JtJavaMethod, jt_java_method_clear)

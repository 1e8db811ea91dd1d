/* Names the methods that samples found in the interpreter. Nothing keeps such a method loaded once its sample has been
 * taken, so by now its address may hold nothing, or another. */
#pragma once

#include "core/runtime/hotspot/memory/java_method.h"

typedef struct JtInterpretedNames JtInterpretedNames;

/* Make it before the first sample is taken. */
JtInterpretedNames *jt_interpreted_names_new(const JtVm *vm, JtPeeker *peeker);
void jt_interpreted_names_free(JtInterpretedNames *names);

/* Starts on the samples since the last call. `unloaded` is the JVM's count of unloaded classes, or NAN. */
void jt_interpreted_names_begin(JtInterpretedNames *names, double unloaded);
/* NULL unless it is certain. The method lasts until the next call. */
const JtJavaMethod *jt_interpreted_names_find(JtInterpretedNames *names, const JtVm *vm, JtPeeker *peeker,
                                              JtAddress method);

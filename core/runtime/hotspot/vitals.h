/* How a running JVM is doing, and how far it can be read. */
#pragma once

#include "core/runtime/answers.h"
#include "core/runtime/hotspot/compiles/running.h"

/* The caller frees *note, in which the caveat may be kept. */
void jt_jvm_read_vitals(JtLink *link, JtRunningCompiles *running, JtVitals *vitals, char **note);
JtThreads jt_jvm_read_threads(const JtLink *link);

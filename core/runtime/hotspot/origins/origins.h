/* The routes by which HotSpot's events come, from the roughest to the most complete. */
#pragma once

#include "core/runtime/jit_event.h"

#define JT_HOTSPOT "hotspot"

extern const JtOrigin jt_from_counters; /* hsperfdata's last method and totals */
extern const JtOrigin jt_from_rings;    /* VM.events */
extern const JtOrigin jt_from_perf;     /* the kernel's samples of the JVM's threads */
extern const JtOrigin jt_from_memory;   /* the JVM's own structures */
extern const JtOrigin jt_from_jfr;
extern const JtOrigin jt_from_xml; /* -XX:+LogCompilation */
extern const JtOrigin jt_from_log; /* -XX:+PrintCompilation, -XX:+PrintInlining and -Xlog */
/* JDK 27's -XX:+PrintCompilation2, which by itself tells of no invalidation. */
extern const JtOrigin jt_from_compile_ends;

/* What a JVM shows of the Truffle engine in it. */
extern const JtOrigin jt_from_guest_memory;
extern const JtOrigin jt_from_guest_jfr;
extern const JtOrigin jt_from_old_guest_jfr; /* before 24.1, its events have no id of their call target */

/* Sets an event's `cause` from HotSpot's words for it. */
void jt_event_find_cause(JtJitEvent *event);
/* Whether that Java method, which may be NULL, is the one that every Truffle call target is compiled as, or
 * the one that Truffle keeps from the compilers to enter them by. */
bool jt_is_guest_root(const char *method);

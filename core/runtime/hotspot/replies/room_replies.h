/* Parsers for the replies that tell whether a JVM can bear a flight recording. */
#pragma once

/* The bytes of heap that are surely free, from the replies to `VM.flags` and `GC.heap_info`. Garbage counts as used.
 * NAN if the collector is not one that jittop knows. */
double jt_heap_free(const char *flags, const char *heap_info);

/* The bytes committed, from the reply to `VM.metaspace basic scale=1`, or NAN. */
double jt_metaspace_committed(const char *reply);
/* From the same reply, the bytes that compressed class space can still grow by. INFINITY in a JVM that has none. */
double jt_class_space_free(const char *reply);

/* One value in the reply to `VM.system_properties`, or NULL. */
char *jt_system_property(const char *reply, const char *name);

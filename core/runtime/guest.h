/* A language engine inside a target, which is Truffle. It has a JIT of its own, for its call targets. The host notices
 * it, and sees some of its work; its own runtime describes it. This is what the two share. */
#pragma once

#include "core/runtime/jit_event.h"

#define JT_TRUFFLE "truffle"

/* The routes that tell of its compiles, from the roughest to the most complete. */
#define JT_BY_GUEST_MEMORY "memory"
#define JT_BY_GUEST_RECORDING "jfr"
#define JT_BY_GUEST_LOG "log"

typedef struct {
    bool is_present;
    bool is_embedded;     /* in a program that takes its options as system properties, and not as a language's flags */
    bool fears_recording; /* starting one could harm it now */
    char version[24];     /* or empty */
    const char *route;    /* the best that tells of its compiles now, or NULL */
} JtGuest;

/* The options that make an engine log its splits. */
extern const char *const jt_guest_split_trace[];

/* The flags that set an engine's options, such as "engine.Splitting=false". The list ends with NULL. */
char *jt_guest_flags(bool is_embedded, const char *const *options);

/* The length of a call target's name without the mark that a split adds to its copy. */
size_t jt_guest_original_length(const char *name, size_t length);
/* "app.rb:6" of "app.rb:6 0x288abf4c", in `buffer`. NULL if the text, which ends at a bar, names no place. */
const char *jt_guest_read_source(const char *text, GString *buffer);
/* The first sentence of why a compile failed, without the class of its exception. */
char *jt_guest_shorten_failure(const char *reason);

/* Tells that the engine compiles the call target of this failure no more. */
void jt_guest_tell_bar(JtJitEvent failure, const JtJitSink *sink);

/* A JVM's stack of compiler directives, from `Compiler.directives_print`. */
#pragma once

#include "core/model/json.h"
#include "core/runtime/hotspot/limits/flags.h"
#include "core/runtime/limits.h"

/* HotSpot holds 50 unless a diagnostic flag raises that; a reply with more than this is refused. */
#define JT_MAX_DIRECTIVES JT_MOST_LIMITS

typedef struct {
    GPtrArray *patterns;                /* of JtPattern, in the order of its file, without jittop's tags */
    GPtrArray *tags;                    /* of char *; empty in somebody else's directive */
    bool enabled[JT_COMPILER_COUNT];    /* the JVM passes over a directive for a compiler that it does not enable */
    json_t *options[JT_COMPILER_COUNT]; /* all that the JVM printed */
    json_t *changes[JT_COMPILER_COUNT]; /* those that differ from the default directive's, and `inline` */
} JtDirective;

typedef struct {
    char *text;
    GPtrArray *stack; /* of JtDirective, top first, without the default one */
    JtDirective *fallback;
    GArray *flags; /* limits from launch flags; empty unless the caller replaces them */
    guint movable; /* how many on top are jittop's own */
    char *unseen;  /* why some of those limits may be missing, or NULL */
    bool without_c1;
    bool graal; /* it is the top tier, so no limit for C2 binds anything */
} JtDirectives;

JtDirectives *jt_directives_parse(const char *reply, GError **error);
void jt_directives_free(JtDirectives *directives);

/* jittop's own, of JtCeiling, top first. */
GArray *jt_directives_ceilings(const JtDirectives *directives);

/* The directive that the JVM would apply to a method or to all of a pattern, or NULL for the default one. */
const JtDirective *jt_directives_match(const JtDirectives *directives, const JtPattern *method, JtCompiler compiler);
JtLimits jt_directives_limits(const JtDirectives *directives, const char *method, const char *compiler);

/* A limit that a directive sets, 1 for Exclude, or NAN. */
double jt_directive_limit(const JtDirective *directive, JtCompiler compiler, JtKind kind);
/* Its patterns, for people. */
char *jt_directive_describe(const JtDirective *directive);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtDirectives, jt_directives_free)

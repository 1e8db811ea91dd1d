/* HotSpot's method patterns, as sets of methods. */
#pragma once

#include "core/model/error.h"

/* A name with an optional `*` at either end. Any name is "" with both. */
typedef struct {
    char *text;
    bool open_start, open_end;
} JtGlob;

typedef struct {
    JtGlob class; /* as HotSpot spells it: slashes between packages */
    JtGlob method;
    char *signature; /* a prefix, or NULL */
} JtPattern;

typedef enum { JT_DISJOINT, JT_OVERLAPPING, JT_OVERLAP_INEXPRESSIBLE } JtOverlap;

/* What a user typed, in any spelling that Java or HotSpot prints. Refuses what a directive cannot hold. */
JtPattern *jt_pattern_parse(const char *text, GError **error);
/* A pattern that HotSpot printed, or a method in jittop's spelling. Never fails. */
JtPattern *jt_pattern_from_jvm(const char *text);
JtPattern *jt_pattern_copy(const JtPattern *pattern);
void jt_pattern_free(JtPattern *pattern);

/* `a.B::c(I)V`, for people and for CompileCommand, or `a/B.c(I)V`, for a directive. */
char *jt_pattern_display(const JtPattern *pattern);
char *jt_pattern_for_jvm(const JtPattern *pattern);

/* The narrowest text that jt_pattern_parse takes and that matches a method in jittop's spelling. */
char *jt_pattern_text_for_method(const char *method);

bool jt_pattern_covers(const JtPattern *wide, const JtPattern *narrow);
bool jt_pattern_equal(const JtPattern *a, const JtPattern *b);
/* Like covers, but a method whose signature is unknown matches any. */
bool jt_pattern_matches(const JtPattern *pattern, const JtPattern *method);
/* Sets *both to the methods that both match, where one pattern can say that. */
JtOverlap jt_pattern_intersect(const JtPattern *a, const JtPattern *b, JtPattern **both);

/* Whether it covers more than one class. */
static inline bool jt_pattern_is_wide(const JtPattern *pattern)
{
    return pattern->class.open_start || pattern->class.open_end;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtPattern, jt_pattern_free)

/* One of jittop's ceilings, and the tag that it leaves in a directive.
 * The tag is a second pattern that matches no method. The JVM prints it back, so jittop needs no state file. */
#pragma once

#include "core/model/pattern.h"
#include "core/model/units.h"

/* HotSpot stores 2 GiB and more as a negative limit, which means "crash when hit". */
#define JT_MEMORY_CEILING_MAX G_MAXINT32
/* Larger counts overflow, and then fail every compile as 0 does. */
#define JT_NODE_CEILING_MAX 1000000000
/* Well above ordinary compiles, and a fifth of HotSpot's own limit. */
#define JT_USUAL_NODE_CEILING 15000

#define JT_TAG_CLASS "jittop/Ceiling"
/* The tag of a directive that only combines others. */
#define JT_COMBINED_TAG "combined"
/* The owner of the guard's ceilings, in a tag, in an undo and in the pane. */
#define JT_OWNER_GUARD "guard"

typedef enum { JT_MEMORY, JT_NODES, JT_EXCLUDE, JT_KIND_COUNT } JtKind;
typedef enum { JT_C1, JT_C2, JT_COMPILER_COUNT } JtCompiler;

typedef struct {
    const char *name;
    const char *option; /* in a directive */
    JtUnit unit;
} JtKindInfo;

extern const JtKindInfo jt_kinds[JT_KIND_COUNT];
extern const char *const jt_compiler_names[JT_COMPILER_COUNT];

typedef struct {
    JtPattern *pattern;
    JtCompiler compiler;
    JtKind kind;
    double value;    /* 1 for exclude. In a change, NAN removes the ceiling */
    double bailouts; /* the JVM's count when it was set, or NAN */
    bool buried;     /* somebody else's directive lies on top, so the stack cannot be popped down to it */
    bool by_guard;   /* rather than by a person */
} JtCeiling;

/* An array of JtCeiling that owns their patterns. */
GArray *jt_ceilings_new(void);
/* Both copy the pattern. */
void jt_ceilings_append(GArray *ceilings, const JtCeiling *ceiling);
void jt_ceilings_prepend(GArray *ceilings, const JtCeiling *ceiling);
/* The one with the same pattern, compiler and kind, or NULL. */
JtCeiling *jt_ceilings_find(const GArray *ceilings, const JtCeiling *like);

/* The tag's method name, such as "memory_20971520_3", or "exclude_1_0_guard" for the guard's. */
char *jt_ceiling_tag(const JtCeiling *ceiling);
/* Fills kind, value, bailouts and by_guard. */
bool jt_ceiling_read_tag(const char *tag, JtCeiling *ceiling);

/* Reads the value of a memory or node ceiling as users type it. */
bool jt_ceiling_parse_value(JtKind kind, const char *text, double *value, GError **error);
/* Whether a JVM can safely be given this value. */
bool jt_ceiling_check_value(JtKind kind, double value, GError **error);

/* Such as "a memory ceiling of 20M". */
char *jt_ceiling_describe(JtKind kind, double value);

/* -1 for any other name. */
int jt_kind_find(const char *name);

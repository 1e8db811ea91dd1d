/* The answer on limits: what a runtime enforces on its compiles, whoever set it. */
#pragma once

#include "core/model/request.h"
#include "core/runtime/answers.h"
#include "core/runtime/ceiling.h"

/* A list of more is refused. */
#define JT_MOST_LIMITS 1000
/* The action that undoes any change to the ceilings. */
#define JT_RESTORE_CEILINGS "ceiling.restore"
/* The `compiler` of a limit that binds both. */
#define JT_ALL_COMPILERS "all"
#define JT_GRAAL_IGNORES "Graal is this JVM's top-tier compiler, and it ignores ceilings"

typedef enum { JT_SET_BY_JITTOP, JT_SET_BY_GUARD, JT_SET_BY_FLAG, JT_SET_BY_OTHER } JtLimitOwner;

typedef enum {
    JT_LIMIT_ACTIVE,
    JT_LIMIT_BURIED,        /* under somebody else's, so that it cannot be removed */
    JT_LIMIT_PARTLY_HIDDEN, /* by somebody else's */
    JT_LIMIT_HIDDEN,
    JT_LIMIT_INEFFECTIVE, /* its compiler has been replaced by one that ignores it */
} JtLimitState;

typedef struct {
    JtLimitOwner owner;
    guint place;   /* tells two like ones of somebody else's apart */
    char *pattern; /* for people. Somebody else's may be a list */
    int kind;      /* a JtKind, or -1 for a directive that sets no limit */
    double value;
    const char *compiler; /* "c1", "c2" or JT_ALL_COMPILERS */
    JtLimitState state;
    char *settings;           /* all that somebody else's sets */
    const JtCeiling *ceiling; /* for jittop's and its guard's, in the answer's `ceilings`; otherwise NULL */
    double hits;              /* compiles that the runtime has seen to fail at it */
} JtLimit;

typedef struct {
    JtBasis basis;
    GArray *list;     /* of JtLimit: jittop's, other people's, then the launch flags' */
    GArray *ceilings; /* of JtCeiling: jittop's, for each compiler, the narrowest first */
} JtLimitList;

/* An empty array that owns the texts of its JtLimits. */
GArray *jt_limit_array_new(void);

/* What holds for one method; NAN where nothing does. */
typedef struct {
    double memory, nodes;
    bool exclude;
} JtLimits;

/* Such as "20M", "20M 15000n" or "exclude"; NULL for none. */
char *jt_limits_describe(const JtLimits *limits);

/* The limits as the runtime applies them, method by method. */
typedef struct JtLimitLookup {
    JtBasis basis;
    guint64 version; /* from 1. It changes when they do */
    JtLimits (*find)(const struct JtLimitLookup *lookup, const char *method, const char *compiler);
} JtLimitLookup;

/* Turns a request's arguments into a change: appends JtCeilings to `edits`, given those in force. A NAN value removes
 * one. */
typedef bool (*JtEditor)(const json_t *arguments, const GArray *in_force, GArray *edits, GError **error);

/* The body of a "ceiling.set" request. `value` is ignored for JT_EXCLUDE, and `compiler` may be NULL. */
json_t *jt_ceiling_set_request(const char *pattern, JtKind kind, double value, const char *compiler);

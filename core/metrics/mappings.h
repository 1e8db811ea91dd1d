/* What metrics mean. A mapping is one section of share/metrics.ini or of the configuration, such as `[ring executor]`.
 * It says which series give the figures of a process, of code heaps, of rings or of savers. */
#pragma once

#include "core/metrics/term.h"

typedef enum { JT_MAPS_PROCESS, JT_MAPS_CODE_HEAP, JT_MAPS_RING, JT_MAPS_SAVER } JtMappingKind;

/* The keys of such sections. Sizes are in bytes, and times in seconds. */
typedef enum {
    /* Of a process. */
    JT_FIELD_JVM,     /* its value means nothing: only a JVM has such a series */
    JT_FIELD_NAME,    /* a text */
    JT_FIELD_VERSION, /* a text */
    JT_FIELD_PID,
    JT_FIELD_STARTED, /* since 1970 */
    JT_FIELD_UPTIME,
    JT_FIELD_CPU_TIME,  /* a counter */
    JT_FIELD_CPU_SHARE, /* of all its cores, lately */
    JT_FIELD_CORES,
    JT_FIELD_RSS,
    JT_FIELD_COMPILE_TIME, /* a counter, by the clock */
    /* Of a code heap or a ring. */
    JT_FIELD_CAPACITY,
    JT_FIELD_USED,
    /* Of a ring. */
    JT_FIELD_FREE, /* with `used`, it stands in for the capacity */
    JT_FIELD_WRITTEN,
    JT_FIELD_LOST,
    /* Of a saver. */
    JT_FIELD_WAKEUPS,
    JT_FIELD_WRITES,
    JT_FIELD_SKIPPED,
    JT_FIELD_FAILED,
    JT_FIELD_BYTES,
    JT_FIELDS,
} JtField;

typedef struct {
    JtMappingKind kind;
    char *name;
    char **labels;   /* each set of their values is a row; NULL if the series' own labels decide */
    char *unless;    /* the name of a mapping that tells of the same things better; or NULL */
    bool overwrites; /* a ring that is no queue */
    bool is_built_in;
    bool is_off;
    JtTerm *terms[JT_FIELDS]; /* NULL where it says nothing */
} JtMapping;

/* A queue with so much room has no bound: Java says that with Integer.MAX_VALUE, less what the queue holds. */
#define JT_UNBOUNDED 2e9

typedef struct JtMappings JtMappings;

/* It starts with those of share/metrics.ini. */
JtMappings *jt_mappings_new(void);
void jt_mappings_free(JtMappings *mappings);

/* Whether a section of the configuration, in lower case, is a mapping. */
bool jt_mappings_take_section(const char *section);
/* One line of such a section. A section with a built-in one's name replaces that, and `enabled = no` removes it. */
bool jt_mappings_set(JtMappings *mappings, const char *section, const char *key, const char *value, GError **error);
/* After the last line. It fails if a section lacks what its rows need. */
bool jt_mappings_finish(JtMappings *mappings, GError **error);

/* Of JtMapping, the user's first. Where two give one figure of a process, or one code heap, the first counts. */
const GPtrArray *jt_mappings_list(const JtMappings *mappings);
/* Whether some mapping reads the metric of that name. */
bool jt_mappings_want(const JtMappings *mappings, const char *name);
/* All those names, which are borrowed, in the order of the alphabet. */
GPtrArray *jt_mappings_metric_names(const JtMappings *mappings);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtMappings, jt_mappings_free)

/* What one source says about the memory of one compile. */
#pragma once

#include "core/model/table.h"

typedef enum {
    JT_RECORD_EVENT,    /* a compile that is reported once: a log line */
    JT_RECORD_LATEST,   /* a table row that the next compile of the method overwrites: JDK 22 to 24 */
    JT_RECORD_LARGEST,  /* a table row that stays while it is among the largest: JDK 25 */
    JT_RECORD_ESTIMATE, /* a compile that is still running */
} JtRecordKind;

typedef struct {
    JtRecordKind kind;
    char *method;
    char *compiler;
    char *result;
    double total, nodes, limit, id;
    double count;    /* the JVM's own count of the method's compiles */
    double time;     /* the JVM's uptime when the compile ended */
    bool hit;        /* it reached its limit */
    JtTable *arenas; /* of jt_arena_schema, or NULL */
    JtTable *phases; /* of jt_phase_schema, or NULL */
} JtMemoryRecord;

enum { JT_ARENA_BYTES, JT_ARENA_NAME };
enum { JT_PHASE_BYTES, JT_PHASE_ARENA, JT_PHASE_ARENA_BYTES, JT_PHASE_NAME };
extern const JtSchema jt_arena_schema;
extern const JtSchema jt_phase_schema;

/* Every figure starts unknown. */
JtMemoryRecord jt_memory_record(JtRecordKind kind);
void jt_memory_record_clear(JtMemoryRecord *record);
/* Adds to an arena's bytes. `name` may be one of HotSpot's abbreviations. */
void jt_memory_record_add_arena(JtMemoryRecord *record, const char *name, double bytes);
const char *jt_arena_name(const char *abbreviation);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JtMemoryRecord, jt_memory_record_clear)

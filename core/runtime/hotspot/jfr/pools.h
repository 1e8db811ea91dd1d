/* The constants of one Flight Recorder chunk, and records read by the names of their fields. */
#pragma once

#include "core/runtime/hotspot/jfr/types.h"
#include "core/runtime/jit_event.h"

/* HotSpot's own limit. */
#define JT_JFR_DEEPEST_STACK 2048

typedef struct JtJfrPools JtJfrPools;

/* One value of a type with fields. Its type is NULL if it is missing, and every field then reads as unknown. */
typedef struct {
    const JtJfrType *type;
    JtJfrValue values[JT_JFR_MOST_FIELDS];
} JtJfrRecord;

JtJfrPools *jt_jfr_pools_new(void);
void jt_jfr_pools_free(JtJfrPools *pools);
/* For the next chunk. */
void jt_jfr_pools_empty(JtJfrPools *pools);
/* Indexes a checkpoint, from after its size and type. Its bytes must outlive the pools. False if it is damaged. */
bool jt_jfr_pools_add(JtJfrPools *pools, const JtJfrTypes *types, JtJfrBytes bytes);

bool jt_jfr_record_read(JtJfrRecord *record, const JtJfrType *type, JtJfrBytes *bytes);
/* NAN if it lacks the field. */
double jt_jfr_number(const JtJfrRecord *record, const char *field);
/* The key of the constant that a field refers to, or 0. A method's is its own for the life of the JVM. */
guint64 jt_jfr_key(const JtJfrRecord *record, const char *field);
/* The record that a field holds or refers to. */
void jt_jfr_follow(JtJfrPools *pools, const JtJfrRecord *record, const char *field, JtJfrRecord *into);
/* Appends a string, or the name of what the field refers to. Returns the text, or NULL if it is still empty. */
const char *jt_jfr_text(JtJfrPools *pools, const JtJfrRecord *record, const char *field, GString *text);
/* In jittop's spelling, or NULL. It lasts until the pools are emptied. */
const char *jt_jfr_method(JtJfrPools *pools, const JtJfrRecord *record, const char *field);
/* Whether the chunk's writer lists a type of frame with this description. */
bool jt_jfr_has_frame_type(JtJfrPools *pools, const JtJfrTypes *types, const char *description);
/* Gives an event the record's stack, up to `most` frames, which last until the next call; and a tier, if it is in code
 * that is marked as C1's. */
void jt_jfr_stack(JtJfrPools *pools, const JtJfrRecord *record, int most, JtJitEvent *event);

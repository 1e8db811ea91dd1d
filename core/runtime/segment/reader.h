/* Reads a program's probe segment. The program is not trusted: the file may be corrupt, or shrink at any moment. */
#pragma once

#include "core/model/units.h"
#include "core/os/process.h"
#include "core/probe/layout.h"

/* A private, untorn copy. Its name always ends in a NUL. */
typedef struct {
    uint64_t words[JT_RECORD_WORDS];
} JtProbeRecord;

typedef struct {
    int fd;
    JtProbeRecord header;
    GArray *records; /* of JtProbeRecord, by number less one; free ones included */
    GError *error;   /* why the last reading failed; the records are then the ones before */
    const uint64_t *mapping;
    size_t mapped;
} JtSegment;

/* The segment that this process made and maps, or NULL. */
JtSegment *jt_segment_find(const JtProcess *process);
/* Takes over `fd`, and reads it once. */
JtSegment *jt_segment_new(int fd);
void jt_segment_free(JtSegment *segment);
void jt_segment_refresh(JtSegment *segment);

/* The next record of a type after `previous`, which is NULL at first. */
const JtProbeRecord *jt_segment_next(const JtSegment *segment, uint64_t type, const JtProbeRecord *previous);
/* The knob that governs a record, or NULL. */
const JtProbeRecord *jt_segment_knob_of(const JtSegment *segment, const JtProbeRecord *record);

/* Asks the program for a value, in the knob's own unit. *request is what it acknowledges that with. */
bool jt_segment_request(const JtSegment *segment, const JtProbeRecord *knob, uint64_t value, uint64_t *request,
                        GError **error);

/* A knob's word in jittop's units, in which times are seconds. Unknown for a NULL knob. */
double jt_knob_figure(const JtProbeRecord *knob, int word);
JtUnit jt_knob_unit(const JtProbeRecord *knob);

static inline double jt_record_figure(const JtProbeRecord *record, int word)
{
    return (double)record->words[word];
}

/* NULL for a NULL record. */
static inline const char *jt_record_name(const JtProbeRecord *record)
{
    return record ? (const char *)&record->words[JT_NAME] : NULL;
}

char *jt_record_text(const JtProbeRecord *record, int word, int words);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtSegment, jt_segment_free)

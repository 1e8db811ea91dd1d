/* A list of findings, before they become rows: the alerts, and the notes that raise none. */
#pragma once

#include "core/collect/plugin.h"

typedef enum { JT_FINDING_CRITICAL, JT_FINDING_WARNING, JT_FINDING_NOTE } JtFindingRank;

typedef struct {
    JtFindingRank rank;
    const char *rule, *subject;
    bool is_resolved;
    char *evidence, *advice;
    const char *pane, *key; /* of the row behind it, or NULL */
    const JtRow *row;       /* that row, if the snapshot has it */
    /* The verdict that it calls for, if any, and then a clause for its sentence. An alert may have only the clause. */
    JtDiagnosis calls_for;
    char *gist;
    bool is_past_telling; /* it calls for no verdict, and more watching would not bring one */
    bool settles;         /* it tells how the target died, and so comes before all others */
} JtFinding;

/* Of JtFinding. It owns the texts that are not const, and borrows the rest from the snapshot. */
GArray *jt_findings_new(void);
/* Takes over its texts. `pane` and `key` follow from its `row`. */
void jt_findings_add_note(GArray *findings, JtFinding note);
void jt_findings_add_alerts(GArray *findings, const JtSnapshot *snapshot, const JtPlugin *const *plugins, JtSpan span);
/* Worst first. Findings that are as bad keep their order. */
void jt_findings_sort(GArray *findings);

/* The first that calls for that verdict, or NULL. */
const JtFinding *jt_findings_calling_for(const GArray *findings, JtDiagnosis diagnosis);
bool jt_findings_have_subject(const GArray *findings, const char *subject);

/* A method's name, or any other, short enough for a sentence. */
char *jt_finding_short_name(const char *subject);

/* Whom an alert of that rule, which may be NULL, blames in this target. Never JT_BLAMES_SAVER. */
JtBlame jt_blame_of(const JtRule *rule, const JtSnapshot *snapshot);

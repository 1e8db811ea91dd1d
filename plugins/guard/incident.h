/* A compile that has passed a level, or that may kill its process, and what is said of it. */
#pragma once

#include "plugins/guard/plan.h"

typedef enum {
    JT_WATCHED,  /* it has passed no level */
    JT_SPARED,   /* it has, and could not be stopped. That is tried again */
    JT_TOLD,     /* to stop */
    JT_UNHEEDED, /* and has gone on for long */
    JT_SETTLED,  /* it has ended since, or this is a dry run */
} JtIncidentStage;

typedef struct {
    double id;
    char *method;
    JtIncidentStage stage;
    double staged_at, seen_at; /* seconds */
    bool is_suspect;           /* a note of it is on the disk */
    double latest_growth;

    /* As they were when it was told to stop, or spared. */
    JtGuardCause cause;
    double growth, cpu, headroom;
} JtIncident;

JtIncident *jt_incident_new(const JtCompile *compile);
void jt_incident_free(JtIncident *incident);

/* Tells the plan's sink. `rest` is the end of the message, after the reason. */
void jt_incident_tell(const JtIncident *incident, const JtGuardPlan *plan, const JtIdentity *target,
                      JtGuardEventKind kind, const char *rest);

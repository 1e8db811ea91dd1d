/* How busy a JIT has been over the last few seconds, and for how long it has been calm. */
#pragma once

#include <stdbool.h>

#define JT_PACE_SECONDS 5
#define JT_PACE_READINGS 16

/* Running totals. Each but the first may be NAN. */
typedef struct {
    double seconds;
    double compiles;
    double work; /* seconds spent compiling */
    double cpu;  /* of the whole process */
    double classes;
} JtPaceReading;

/* Starts zeroed. */
typedef struct {
    JtPaceReading readings[JT_PACE_READINGS]; /* oldest first */
    int count;
    bool is_busy;
    double calm_since;

    /* Each is NAN while it is unknown. */
    double class_rate;
    double rate; /* compiles a second */
    double calm; /* seconds; 0 while it is busy */
} JtPace;

void jt_pace_add(JtPace *pace, JtPaceReading reading);

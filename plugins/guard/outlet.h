/* A bounded queue of lines, and a thread that delivers them to a place that may be slow, broken or stuck for good.
 * The thread starts with the first line, and sleeps while there is none. Any thread may call. */
#pragma once

#include "core/os/io.h"

/* Once the waiting lines take more bytes than this, the oldest are dropped. */
#define JT_OUTLET_ROOM (256 << 10)

/* Where lines go. */
typedef struct {
    const char *name; /* in complaints; it lives as long as `state` */
    /* May take any time. Once *abandoned is true, nobody waits for it any more. */
    bool (*deliver)(void *state, const char *line, const atomic_bool *abandoned, GError **error);
    void (*free)(void *state); /* optional */
    void *state;
} JtDrain;

typedef struct JtOutlet JtOutlet;

/* Takes over the drain. `complaints` is told once when lines begin to be missed, and afterwards how many were. With
 * NULL, the count goes to the drain itself. */
JtOutlet *jt_outlet_new(JtDrain drain, JtOutlet *complaints);
/* Copies the line, which ends in a newline. It never waits for the drain. */
void jt_outlet_put(JtOutlet *outlet, const char *line);
/* Waits until all is delivered or the deadline has passed, and gives up the rest. A thread that is stuck is left
 * behind, and frees the outlet if it ever returns. */
void jt_outlet_close(JtOutlet *outlet, JtDeadline deadline);

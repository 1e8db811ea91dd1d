/* The cheapest sign that a compile may be growing: the process's anonymous memory has moved. Its whole RSS would not
 * do, since near a cgroup's limit the kernel drops its file pages as fast as the rest grows. */
#pragma once

#include "core/os/process.h"

typedef struct {
    int statm;
    double bytes; /* when it last moved */
} JtGlance;

JtGlance jt_glance_open(const JtProcess *process);
void jt_glance_close(JtGlance *glance);
/* Its anonymous memory now, or NAN. */
double jt_glance_read(const JtGlance *glance);
/* Notably, since this was last true. Also true if it cannot be read. */
bool jt_glance_has_moved(JtGlance *glance);

/* From the text of a `statm` file, which may be NULL. */
double jt_anonymous_bytes(const char *statm);

/* The methods that the guard remembers, on disk, for the next start of an application. Several guards can share them. */
#pragma once

#include "core/model/snapshot.h"
#include "core/os/process.h"

/* Whose a method is. It borrows its text. */
typedef struct {
    const char *name; /* the main class or jar */
    const char *version;
    uid_t user; /* so that nobody can have a method of another's excluded, by taking the application's name */
} JtApplication;

/* Notes a compile that may kill its process. This comes first, since the guard can die with that. The note counts
 * only once that process has ended. */
bool jt_offenders_suspect(const JtApplication *application, const JtProcess *process, const char *method, double growth,
                          GError **error);
/* Takes such a note back. */
void jt_offenders_acquit(const JtApplication *application, const JtProcess *process, const char *method);
/* Notes a compile that was stopped. */
bool jt_offenders_add_stopped(const JtApplication *application, const char *method, double growth, GError **error);

/* The methods that the guard remembers, on disk, for the next start of an application. Several guards can share them.
 */
#pragma once

#include "core/model/snapshot.h"
#include "core/os/process.h"
#include "plugins/guard/offenders_entry.h"

/* A JVM holds 49 directives, and people need some too. */
#define JT_MOST_OFFENDERS_OF_APPLICATION 32
#define JT_MOST_OFFENDERS 1024

/* Notes a compile that may kill its process. This comes first, since the guard can die with that. The note counts
 * only once that process has ended. */
bool jt_offenders_suspect(const JtApplication *application, const JtProcess *process, const char *method, double growth,
                          GError **error);
/* Takes such a note back. */
void jt_offenders_acquit(const JtApplication *application, const JtProcess *process, const char *method);
/* Notes a compile that was stopped. */
bool jt_offenders_add_stopped(const JtApplication *application, const char *method, double growth, GError **error);

/* What is remembered. Reading it never fails. */
typedef struct {
    GPtrArray *list;    /* of JtOffender: each pattern of an application once, the newest first */
    GPtrArray *skipped; /* of char *: a message for each file that could not be used */
} JtOffenders;

/* Those of one application, or all if that is NULL. */
JtOffenders jt_offenders_read(const JtApplication *application);
void jt_offenders_clear(JtOffenders *offenders);
/* Removes every entry with this one's application and pattern. */
bool jt_offenders_forget(const JtOffender *offender, GError **error);
/* The folder that holds them. */
char *jt_offenders_path(void);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JtOffenders, jt_offenders_clear)

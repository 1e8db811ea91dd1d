/* One method that the guard remembers, and its file. docs/guard-ceilings.md fixes the format. */
#pragma once

#include "core/model/error.h"

#include <sys/types.h>

/* Whose a method is. It borrows its text. */
typedef struct {
    const char *name; /* the main class or jar */
    const char *version;
    uid_t user; /* so that nobody can have a method of another's excluded, by taking the application's name */
} JtApplication;

typedef enum {
    JT_OFFENCE_STOPPED, /* the guard stopped its compile */
    JT_OFFENCE_KILLED,  /* its compile was growing when the JVM was killed */
} JtOffence;

/* The process in which a compile was growing. */
typedef struct {
    pid_t pid;
    char *id;    /* tells it from every other process */
    char *place; /* tells the boot and the pid namespace in which that pid means it */
} JtOffenderProcess;

typedef struct {
    char *file;  /* its name in the store */
    char *group; /* how the names of all its application's files start */
    char *application;
    char *version;
    uid_t user;
    char *method;
    char *pattern; /* that excludes the method in another run */
    JtOffence offence;
    double growth;             /* bytes, or NAN */
    gint64 time;               /* microseconds since 1970 */
    JtOffenderProcess process; /* for JT_OFFENCE_KILLED; otherwise zeroed */
} JtOffender;

/* An application's `group`. */
char *jt_offender_group(const JtApplication *application);
const char *jt_offence_name(JtOffence offence);

/* One of this moment. `process` is NULL for a compile that was stopped. Fails if the method cannot be excluded. */
JtOffender *jt_offender_new(const JtApplication *application, const char *method, const JtOffenderProcess *process,
                            GError **error);
void jt_offender_free(JtOffender *offender);

JtOffender *jt_offender_read(int directory, const char *file, GError **error);
/* Replaces its file in one step. Returns a descriptor that holds the file until it is closed, or -1. */
int jt_offender_write(const JtOffender *offender, const char *directory, GError **error);
/* Whether somebody, here or in another container, still has the descriptor that wrote it. */
bool jt_offender_is_held(const JtOffender *offender, int directory);

/* How the name of a file starts while it is being written. */
#define JT_OFFENDER_DRAFT ".draft-"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtOffender, jt_offender_free)

/* Files as a target sees them. jittop may be root beside a less trusted process, so no path here can be led
 * out of the target's root, and no FIFO or device can make it wait. */
#pragma once

#include "core/source/process.h"

#include <sys/stat.h>

/* Opens an absolute path inside the target's root, or one relative to its working directory, with O_PATH. */
int jt_sandbox_resolve(const JtProcess *process, const char *path);

/* Opens for reading what jt_sandbox_resolve or jt_sandbox_entry found, if it is a regular file. Closes `handle`. */
int jt_sandbox_reopen(int handle, int flags);

/* At most `limit` bytes of a regular file. NULL with errno set. */
char *jt_sandbox_read(const JtProcess *process, const char *path, size_t limit);

/* The target's /tmp, with O_PATH. */
int jt_sandbox_tmp(const JtProcess *process, GError **error);

/* An O_PATH handle on one entry of a directory, if it has this type (S_IFREG, ...) and belongs to the target's
 * user or to root. Otherwise -1, with errno ENOENT for a missing entry and EEXIST for a wrong one. */
int jt_sandbox_entry(const JtProcess *process, int directory, const char *name, mode_t type);

/* Creates a file, mode 0600, that belongs to the target's user. Never opens an existing one. */
int jt_sandbox_create(const JtProcess *process, int directory, const char *name);

/* A file in the target's /tmp that is removed when it is freed. */
typedef struct {
    int directory;
    int fd;
    char *path; /* as the target sees it */
} JtTargetFile;

JtTargetFile *jt_target_file_new(const JtProcess *process, const char *contents, GError **error);

/* Excludes every other jittop from one target until it is freed. `purpose` names the lock. */
JtTargetFile *jt_target_file_lock(const JtProcess *process, const char *purpose, const JtDeadline *deadline,
                                  GError **error);

void jt_target_file_free(JtTargetFile *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtTargetFile, jt_target_file_free)

/* Files as a target sees them. jittop may be root beside a less trusted process, so no path here can be led
 * out of the target's root, and no FIFO or device can make it wait. */
#pragma once

#include "core/os/process.h"

#include <sys/stat.h>

#define JT_USUAL_TMP "/tmp"

/* Opens an absolute path inside the target's root, or one relative to its working directory, with O_PATH. */
int jt_sandbox_resolve(const JtProcess *process, const char *path);

/* A path of the target's, made absolute by its working directory. */
char *jt_sandbox_absolute(const JtProcess *process, const char *path);
/* The part of a path from /proc/PID that lies inside the target's root. The kernel writes them as seen from outside a
 * chroot. */
const char *jt_sandbox_inside_root(const JtProcess *process, const char *path);

/* Opens for reading what jt_sandbox_resolve or jt_sandbox_entry found, if it is a regular file. Closes `handle`. */
int jt_sandbox_reopen(int handle, int flags);

/* Opens for reading one of the target's own descriptors, if it is a regular file. */
int jt_sandbox_open_descriptor(const JtProcess *process, int descriptor);
/* At most `limit` bytes of a regular file. NULL with errno set. */
char *jt_sandbox_read(const JtProcess *process, const char *path, size_t limit);

/* The target's temporary folder, with O_PATH. */
int jt_sandbox_tmp(const JtProcess *process, GError **error);
/* Its path, as the target sees it. */
const char *jt_sandbox_tmp_path(const JtProcess *process);
/* Fails if that path would not stay one word in a diagnostic command. */
bool jt_sandbox_check_tmp_path(const JtProcess *process, GError **error);

/* An O_PATH handle on one entry of a directory, if it has this type (S_IFREG, ...) and belongs to the target's
 * user or to root. Otherwise -1, with errno ENOENT for a missing entry and EEXIST for a wrong one. */
int jt_sandbox_entry(const JtProcess *process, int directory, const char *name, mode_t type);

/* Creates a file, mode 0600, that belongs to the target's user. Never opens an existing one. */
int jt_sandbox_create(const JtProcess *process, int directory, const char *name);
/* For a message: why a file or a folder could not be made and given to the target's user. */
const char *jt_sandbox_creation_failure(int error_number);

/* Removes an entry that jt_sandbox_entry would accept. */
bool jt_sandbox_remove(const JtProcess *process, int directory, const char *name, mode_t type);

/* A file in the target's temporary folder that is removed when it is freed. Its purpose and the pid make its name. */
typedef struct {
    int directory;
    int fd;
    char *path; /* as the target sees it */
} JtTargetFile;

/* One for a command to name. It replaces any that is there, so the caller must hold a lock. */
JtTargetFile *jt_target_file_new(const JtProcess *process, const char *purpose, const char *contents, GError **error);

/* Excludes every other jittop from one target until it is freed. */
JtTargetFile *jt_target_file_lock(const JtProcess *process, const char *purpose, const JtDeadline *deadline,
                                  GError **error);

void jt_target_file_free(JtTargetFile *file);

/* These are for one that another jittop has left. */
bool jt_target_file_exists(const JtProcess *process, const char *purpose);
void jt_target_file_remove(const JtProcess *process, const char *purpose);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtTargetFile, jt_target_file_free)

/* How much a target can still write in one of its folders. */
#pragma once

#include "core/os/process.h"

typedef struct JtRoom JtRoom;

/* `path` is as the target sees it. A folder that does not exist yet is judged by its nearest ancestor. */
JtRoom *jt_room_new(const JtProcess *process, const char *path, GError **error);
void jt_room_free(JtRoom *room);

/* The least of what the file system has free, the process's limit on a file's size and, where the files are kept in
 * memory, what its cgroup has left. */
double jt_room_bytes(const JtRoom *room);
/* The same in words, such as "the JVM's /tmp has 64K free". */
char *jt_room_describe(const JtRoom *room);

/* Sets blocks aside past the end of the file whose name matches `pattern` and sorts last, without changing its size or
 * content. The target's next writes then succeed even if something else fills the disk. Some file systems cannot. */
void jt_room_reserve(const JtRoom *room, const char *pattern, off_t bytes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtRoom, jt_room_free)

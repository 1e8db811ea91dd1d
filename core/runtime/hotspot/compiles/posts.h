/* A post for each of a JVM's compiler threads: which compile it is running, and how much memory that has taken.
 * One thread uses them at a time, and it need not be the one that uses the JtJvm. */
#pragma once

#include "core/runtime/hotspot/compiles/sightings.h"

typedef struct JtPosts JtPosts;

/* Takes a first look. The JVM's memory must be open, and the JVM must outlive the posts. */
JtPosts *jt_posts_new(const JtJvm *jvm);
void jt_posts_free(JtPosts *posts);

void jt_posts_look(JtPosts *posts);
/* Whether a compile ran at the last look. */
bool jt_posts_are_busy(const JtPosts *posts);
/* Whether so many compiles fail that each one seen is named and kept. */
bool jt_posts_gather_attempts(const JtPosts *posts);

/* The JtQueueEntries of the compiles that ran at the last look, in place of those that `running` held. */
void jt_posts_list_running(JtPosts *posts, GArray *running);
/* As jt_lookout_take. */
bool jt_posts_take(JtPosts *posts, const JtJvm *jvm, JtSightings *sightings);
/* For a reader that wants only the running compiles, as JtQueueEntries, and looks by no other call. The JVM's counters
 * have just been refreshed. False if it is ending. */
bool jt_posts_take_running(JtPosts *posts, const JtJvm *jvm, GArray *running);
/* What the thread with this id on the host was running at the last look. False if nothing. */
bool jt_posts_find(const JtPosts *posts, pid_t thread, JtJavaThread *java, JtRunningTask *task);

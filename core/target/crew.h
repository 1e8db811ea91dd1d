/* A few threads that share many short chores, each of which comes round again and again.
 *
 * One thread does the chores that are due, one after another, and a second stands by. When a chore has taken more than
 * a few milliseconds, the second goes on with the rest, and a new thread stands by. So a chore that is stuck keeps one
 * thread and holds up no other chore. No chore runs beside itself. Any thread may call. */
#pragma once

#include <glib.h>

typedef struct JtCrew JtCrew;
typedef struct JtChore JtChore;

/* Returns when it is next due, by g_get_monotonic_time. G_MAXINT64 is never. */
typedef gint64 (*JtChoreFunction)(void *data);

JtCrew *jt_crew_new(void);
/* Its chores must have been freed. */
void jt_crew_free(JtCrew *crew);

/* It is due at once. */
JtChore *jt_chore_new(JtCrew *crew, JtChoreFunction run, void *data);
/* Waits for it, if it is running. */
void jt_chore_free(JtChore *chore);

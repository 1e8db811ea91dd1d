/* A server's memory of its guard's events: the latest of each JVM, and how many there have been. Any thread may call.
 */
#pragma once

#include "core/os/io.h"
#include "plugins/guard/event.h"

#define JT_BOOK_EVENTS 100
/* Of JVMs that have ended, so many are kept, and for so long. */
#define JT_BOOK_ENDED 256
#define JT_BOOK_ENDED_US (5 * G_TIME_SPAN_MINUTE)
/* The guard does not tell when a JVM ends that it could not watch. Of those, the latest so many are kept. */
#define JT_BOOK_UNWATCHED 256

typedef struct JtGuardBook JtGuardBook;

typedef struct {
    JtIdentity target; /* as its first event had it */
    guint64 counts[JT_GUARD_EVENT_KINDS];
} JtGuardTotals;

/* `clock` gives microseconds that never step. */
JtGuardBook *jt_guard_book_new(gint64 (*clock)(void));
void jt_guard_book_free(JtGuardBook *book);

void jt_guard_book_add(JtGuardBook *book, const JtGuardEvent *event);

/* The guard pane of the target with that id, or NULL if it has had no event. */
JtTable *jt_guard_book_read(JtGuardBook *book, const char *id);
/* Waits until the guard has told of that target's end, if it is watching that. */
void jt_guard_book_await_end(JtGuardBook *book, const char *id, JtDeadline deadline);
/* The JtGuardTotals of every target. */
GArray *jt_guard_book_totals(JtGuardBook *book);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtGuardBook, jt_guard_book_free)

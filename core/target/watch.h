/* One target and the worker thread that samples it and runs its requests, one thing at a time and requests first.
 * The console, the server and the recorder use watches that tick. A one-off command uses watches that sample on order.
 *
 * The worker writes to the eventfd `wake` whenever it has snapshots or a receipt. Any thread may call, and only
 * jt_watch_free waits for the target. */
#pragma once

#include "core/target/crew.h"
#include "core/target/target.h"

typedef struct JtWatch JtWatch;

/* A request that the worker has finished. */
typedef struct {
    JtRequest request; /* with a body of its own */
    gint64 time;       /* when it was finished; a later snapshot shows its effect */
    JtOutcome outcome;
    GError *error; /* NULL if it succeeded */
} JtReceipt;

/* Takes over the target, and samples it at once and then at each tick, until it has ended. It does not wait for the
 * tick after a change, or while a part of a file is unread and the demand is not `halted`. */
JtWatch *jt_watch_new(JtTarget *target, JtDemand demand, int wake);
/* The same for a target that is only listed, as a thousand may be. The crew samples it, and must outlive it. It gets a
 * thread of its own at its first request, or its first demand for more. */
JtWatch *jt_watch_new_on_crew(JtTarget *target, JtDemand demand, int wake, JtCrew *crew);
/* For such a watch. A demand for more is served at once, and any other at the next tick. */
void jt_watch_set_demand(JtWatch *watch, JtDemand demand);

/* Takes over the target, and takes no sample but those that are ordered. */
JtWatch *jt_watch_new_on_order(JtTarget *target, int wake);
/* For such a watch. Order the next sample only after taking this one's snapshots. */
void jt_watch_order_sample(JtWatch *watch, JtDemand demand);

/* Ends the target's waits, now and from now on. A sample that is cut short still gives its snapshots. */
void jt_watch_cancel(JtWatch *watch);
/* Tells the worker to finish. A change under way is completed; a sample or a dry run is cancelled, and the requests
 * that have not begun are dropped. */
void jt_watch_stop(JtWatch *watch);
/* Stops the worker, waits for it, and frees the target. */
void jt_watch_free(JtWatch *watch);

/* Copies the request. Requests are run in their order, and each gives one receipt, which has its ticket. */
void jt_watch_request(JtWatch *watch, const JtRequest *request);

/* The latest sample, or NULL if that has been taken. *served, unless NULL, is the demand that it was made for. */
GPtrArray *jt_watch_take_snapshots(JtWatch *watch, JtDemand *served);
/* The oldest receipt, or NULL. */
JtReceipt *jt_watch_take_receipt(JtWatch *watch);
void jt_receipt_free(JtReceipt *receipt);
/* Of a file, while a sample reads it; otherwise 0. */
int jt_watch_percent_read(const JtWatch *watch);

/* When the sample after one that begins `now` is due, in microseconds. Ticks fall on multiples of the interval, so
 * that all targets wake the screen together. One that is less than a quarter of an interval away is skipped. */
gint64 jt_watch_next_tick(gint64 now, gint64 interval);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtWatch, jt_watch_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtReceipt, jt_receipt_free)

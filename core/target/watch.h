/* One target and the worker thread that polls it. No call here waits for the target. */
#pragma once

#include "core/target/target.h"

typedef struct JtWatch JtWatch;

/* A request that the worker has finished. */
typedef struct {
    JtRequest request; /* with a body of its own */
    gint64 time;       /* when it was finished; a later snapshot shows its effect */
    JtOutcome outcome;
    GError *error; /* NULL if it succeeded */
} JtReceipt;

/* Takes over the target. The worker writes to the eventfd `wake` when it has a snapshot or a receipt. */
JtWatch *jt_watch_new(JtTarget *target, JtDemand demand, int wake);
/* Tells the worker to finish; jt_watch_free also waits for it. A change under way is completed first. */
void jt_watch_stop(JtWatch *watch);
void jt_watch_free(JtWatch *watch);

/* A demand for more is served at once rather than at the next tick. */
void jt_watch_set_demand(JtWatch *watch, JtDemand demand);
/* Copies the request. Requests are run in their order, and each gives one receipt, which has its ticket. */
void jt_watch_request(JtWatch *watch, const JtRequest *request);

/* Each returns NULL when there is nothing new. *served is the demand that the snapshots were made for. */
GPtrArray *jt_watch_take_snapshots(JtWatch *watch, JtDemand *served);
JtReceipt *jt_watch_take_receipt(JtWatch *watch);
void jt_receipt_free(JtReceipt *receipt);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtReceipt, jt_receipt_free)

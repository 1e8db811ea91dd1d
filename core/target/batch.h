/* The targets of a one-off command, sampled together when the command asks, so that stuck ones cost one timeout in all.
 * Unlike a fleet, it keeps the targets in their order, keeps no snapshot, and its calls wait for their results.
 *
 * A target gets its watch with its first request or open demand. Without attaching nothing waits, so until then the
 * caller's thread samples it, and a list of a thousand processes starts no thread. One thread uses a batch. */
#pragma once

#include "core/target/watch.h"

typedef struct JtBatch JtBatch;

/* Told a few times a second how much of a file has been read, and then 0. Not told of a read that is soon over. */
typedef void (*JtProgress)(int percent);

typedef struct {
    int fd; /* readable once the user wants to stop; or -1 */
    bool seen;
} JtInterrupt;

/* Takes the JtTargets out of the array. `progress` may be NULL. */
JtBatch *jt_batch_new(GPtrArray *targets, JtProgress progress);
void jt_batch_free(JtBatch *batch);

guint jt_batch_length(const JtBatch *batch);
const JtIdentity *jt_batch_identity(const JtBatch *batch, guint index);

/* The JtSnapshots of all targets, in order. An interrupt cancels the targets for good, and the snapshots then have what
 * was read until it came. `interrupt` may be NULL. */
GPtrArray *jt_batch_sample(JtBatch *batch, JtDemand demand, JtInterrupt *interrupt);
/* Those of one target. */
GPtrArray *jt_batch_sample_one(JtBatch *batch, guint index, JtDemand demand);
/* Runs a request on one target. Nothing interrupts that. */
JtReceipt *jt_batch_request(JtBatch *batch, guint index, const JtRequest *request);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtBatch, jt_batch_free)

/* All that a runtime is given of the target that it reads. It lasts as long as the runtime's state. */
#pragma once

#include "core/runtime/event_merger.h"
#include "core/runtime/guest.h"
#include "core/runtime/look.h"
#include "core/runtime/policy.h"
#include "core/runtime/source.h"

typedef enum {
    JT_SCANNED, /* one of all the processes of this host, so examining it must be cheap */
    JT_NAMED,   /* by the user, so it is examined more closely */
} JtScrutiny;

typedef struct {
    JtSource *source;
    JtPolicy policy;
    JtScrutiny scrutiny;
    JtLook look;           /* the one under way */
    JtEventMerger *events; /* takes the events that the runtime reads */
    JtGuest guest;         /* as far as the runtimes have found one */
} JtContext;

/* Whether a process is worth reading the mappings and options of. A virtual machine has many threads. */
static inline bool jt_context_may_be_vm(const JtContext *context)
{
    const JtProcess *process = context->source->process;
    return process && (context->scrutiny == JT_NAMED || process->stat.threads > 1);
}

/* When to stop reading a backlog, so that the screen shows what there is so far. A one-shot look reads it all. */
static inline JtDeadline jt_context_slice(const JtContext *context)
{
    const double forever = 1e6;
    return jt_deadline(context->look.one_shot ? forever : JT_SLICE_SECONDS, context->source->cancelled);
}

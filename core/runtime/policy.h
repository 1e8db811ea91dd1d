/* What the user allows jittop to do to its targets, and how patient it is with them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    JT_NOTICE_ENDED,    /* jittop has ended a trace or a recording by itself */
    JT_NOTICE_LEFT_ON,  /* it is leaving, and could not */
    JT_NOTICE_LEFT_OUT, /* a scan has found more targets than it can hold */
} JtNotice;

typedef struct {
    const struct JtRuntime *const *runtimes; /* those that may read a target; ends with NULL */
    const struct JtMappings *mappings;       /* what the names on a metrics page mean */
    double interval;                         /* seconds between samples */
    double timeout;                          /* seconds that one call to a target may take */
    bool no_attach;
    bool no_memory;
    bool readonly;
    /* NULL, or told on any thread of what the user did not ask for just then. */
    void (*notify)(JtNotice kind, const char *text);
} JtPolicy;

void jt_policy_notify(const JtPolicy *policy, JtNotice kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A source that takes diagnostic commands, but is no process on this host. Jolokia is one. */
#pragma once

#include "core/runtime/hotspot/origins/origins.h"
#include "core/runtime/source.h"

/* A command that takes an MBean's name or a pattern, and then attributes. Its reply is Jolokia's JSON value. */
#define JT_READ_MBEANS "MBeans.read"

typedef struct JtDistantJvm JtDistantJvm;

struct JtDistantJvm {
    JtSource source; /* the `runtime` of its ops is JT_HOTSPOT */
    const char *route;
    bool has_mbeans; /* it takes JT_READ_MBEANS */

    /* Optional. Starts a look, in which the `expected` commands, of char *, will probably follow. */
    bool (*refresh)(JtDistantJvm *jvm, const GPtrArray *expected, GError **error);
    char *(*command)(JtDistantJvm *jvm, const char *command, const JtDeadline *deadline, GError **error);

    double uptime, compile_seconds; /* as of the last refresh, or NAN */
};

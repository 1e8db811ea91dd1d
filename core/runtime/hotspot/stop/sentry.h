/* HotSpot's sentry: it watches the compiler threads through the JVM's memory, and gives the orders to stop. */
#pragma once

#include "core/runtime/hotspot/commands/link.h"
#include "core/runtime/sentry.h"

/* Borrows the link. NULL with no error for what is no running JVM. */
JtSentry *jt_jvm_sentry_new(const JtLink *link, GError **error);

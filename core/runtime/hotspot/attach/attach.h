/* Diagnostic commands over HotSpot's attach socket. */
#pragma once

#include "core/runtime/hotspot/jvm/jvm.h"

/* Protocol 1 drops a longer command without a word. */
#define JT_ATTACH_MAX_COMMAND 1024
#define JT_ATTACH_MAX_REPLY (64 << 20)

typedef struct {
    int protocol; /* 0 until the JVM has been asked */
} JtAttach;

/* Runs one command, or several parted by newlines, and returns the text of the reply.
 * A command or option that this JVM does not know is JT_ERROR_UNSUPPORTED. */
char *jt_attach_command(JtAttach *attach, JtJvm *jvm, const char *command, const JtDeadline *deadline, GError **error);

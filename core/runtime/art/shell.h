/* One long-lived `adb shell`, started again if it dies. */
#pragma once

#include "core/os/io.h"

#define JT_SHELL_MAX_OUTPUT (64 << 20)

typedef struct JtShell JtShell;

/* `serial` may be NULL. Nothing is started yet. */
JtShell *jt_shell_new(const char *serial);
void jt_shell_free(JtShell *shell);

/* Runs one line of shell on the device, and returns what it printed. */
char *jt_shell_run(JtShell *shell, const char *script, const JtDeadline *deadline, GError **error);

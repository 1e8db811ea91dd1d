/* `jittop guard --list`, `--forget` and `--export`: what the guard remembers. They need no running JVM. */
#pragma once

#include "tui/cli/app.h"

typedef struct {
    gboolean list, export;
    char *forget, *directives;
} JtGuardMemoryOptions;

/* clang-format off */
#define JT_GUARD_MEMORY_OPTIONS(given)                                                                                 \
    {"list", 0, 0, G_OPTION_ARG_NONE, &(given).list, "List the methods that it remembers, and guard nothing", NULL},   \
    {"forget", 0, 0, G_OPTION_ARG_FILENAME, &(given).forget, "Forget these methods; '*' is all", "PATTERN"},           \
    {"export", 0, 0, G_OPTION_ARG_NONE, &(given).export, "Print launch flags that exclude those methods", NULL},       \
    {"directives", 0, 0, G_OPTION_ARG_FILENAME, &(given).directives,                                                   \
     "With --export: write a directives file, and print its flags", "FILE"}
/* clang-format on */

bool jt_guard_memory_is_asked(const JtGuardMemoryOptions *given);
/* The app's one argument, if it has any, is part of an application's name. */
bool jt_guard_memory_run(const JtGuardMemoryOptions *given, JtApp *app, JtRequestMode mode, GError **error);

/* The options that `jittop guard` and `jittop serve --guard` share. */
#pragma once

#include "plugins/guard/plan.h"

/* As they were given. */
typedef struct {
    char *compile_memory, *compile_time, *headroom;
    gboolean force, dry_run;
    char *log, *exec;
} JtGuardOptions;

/* GOptionEntries that fill `given`, which is a static JtGuardOptions and not a pointer to one. */
/* clang-format off */
#define JT_GUARD_OPTIONS(given)                                                                                        \
    {"compile-memory", 0, 0, G_OPTION_ARG_FILENAME, &(given).compile_memory,                                           \
     "Stop a compile that has grown by this much (512M), or off", "SIZE"},                                             \
    {"compile-time", 0, 0, G_OPTION_ARG_FILENAME, &(given).compile_time,                                               \
     "Stop a compile that has used this much CPU (5m), or off", "TIME"},                                               \
    {"headroom", 0, 0, G_OPTION_ARG_FILENAME, &(given).headroom,                                                       \
     "Stop the largest compile once the cgroup has less left (64M), or off", "SIZE"},                                  \
    {"force", 0, 0, G_OPTION_ARG_NONE, &(given).force, "Stop compiles also on a JDK where that is riskier", NULL},     \
    {"dry-run", 0, 0, G_OPTION_ARG_NONE, &(given).dry_run, "Only say what the guard would do", NULL},                  \
    {"log", 0, 0, G_OPTION_ARG_FILENAME, &(given).log, "Append each event to this file, as a line of JSON", "FILE"},   \
    {"exec", 0, 0, G_OPTION_ARG_FILENAME, &(given).exec,                                                               \
     "Run this for each event, with its JSON on standard input", "PROGRAM"}
/* clang-format on */

/* Fills all of the plan but its sink. It opens no file and starts no thread. */
bool jt_guard_options_read(const JtGuardOptions *given, const JtSettings *settings, JtGuardPlan *plan, GError **error);
/* One of the options that were given, such as "--force", or NULL. */
const char *jt_guard_options_any(const JtGuardOptions *given);

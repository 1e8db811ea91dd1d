/* Options that several commands have. */
#pragma once

#include "core/target/recorder.h"
#include "tui/cli/app.h"

#define JT_TRACE_OPTION(given)                                                                                         \
    {                                                                                                                  \
        "trace", 0, 0, G_OPTION_ARG_NONE, given,                                                                       \
            "Count every compile and trap, through a log in the JVM; with Truffle, start a flight recording too", NULL \
    }

#define JT_FORCE_RECORDING_OPTION(given)                                                                               \
    {                                                                                                                  \
        "force", 0, 0, G_OPTION_ARG_NONE, given, "Start a flight recording even where Truffle's compiles may suffer",  \
            NULL                                                                                                       \
    }

#define JT_MAX_SIZE_OPTION(given)                                                                                      \
    {                                                                                                                  \
        "max-size", 0, 0, G_OPTION_ARG_FILENAME, given,                                                                \
            "Keep the recording under this, by dropping its oldest samples (256M)", "SIZE"                             \
    }

/* The value of --for, which may be NULL and then leaves *seconds alone. */
bool jt_parse_duration(const char *text, double *seconds, GError **error);
/* The plugin whose `exact_action` --trace runs. Fails if changes are forbidden. */
const JtPlugin *jt_tracer(const JtApp *app, GError **error);
/* `max_size` is the value of --max-size, or NULL. */
JtRecorder *jt_recorder_from_options(const char *path, const char *max_size, const JtSettings *settings,
                                     GError **error);

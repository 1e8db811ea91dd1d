/* What `record` and `serve --record` share. */
#pragma once

#include "core/target/recorder.h"

#define JT_MAX_SIZE_OPTION(given)                                                                                      \
    {                                                                                                                  \
        "max-size", 0, 0, G_OPTION_ARG_FILENAME, given,                                                                \
            "Keep the recording under this, by dropping its oldest samples (256M)", "SIZE"                             \
    }

/* `max_size` is the option's value, or NULL. */
JtRecorder *jt_recorder_from_options(const char *path, const char *max_size, const JtSettings *settings,
                                     GError **error);
/* Says how many samples were lost, if any were. */
void jt_say_lost_samples(const JtRecorder *recorder);

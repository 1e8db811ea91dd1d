#include "core/runtime/runtime.h"

/* The build defines JT_RUNTIMES as RUNTIME(hotspot) RUNTIME(segment) and so on. */
#define RUNTIME(name) extern const JtRuntime jt_##name##_runtime;
JT_RUNTIMES
#undef RUNTIME

#define RUNTIME(name) &jt_##name##_runtime,
const JtRuntime *const jt_runtimes[] = {JT_RUNTIMES NULL};

const JtLaunching *jt_launching_find(const JtRuntime *const *runtimes)
{
    for (; *runtimes; runtimes++)
        if ((*runtimes)->launching)
            return (*runtimes)->launching;
    return NULL;
}

const JtFileFormats *jt_file_formats_find(const JtRuntime *const *runtimes, const char *start, size_t length)
{
    for (; *runtimes; runtimes++) {
        const JtFileFormats *formats = (*runtimes)->file_formats;
        if (formats && formats->recognise(start, MIN(length, JT_TELLING_BYTES)))
            return formats;
    }
    return NULL;
}

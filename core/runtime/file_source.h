/* A file, a growing file, a pipe, a zip, or a folder that a runtime reads, as a source. */
#pragma once

#include "core/runtime/runtime.h"

/* "-" is standard input. The runtimes tell the formats that are not text. */
JtSource *jt_file_source_open(const char *path, const JtRuntime *const *runtimes, GError **error);

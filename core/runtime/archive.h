/* The text files in a zip archive, such as an Android bugreport, as lines. */
#pragma once

#include "core/runtime/runtime.h"

#define JT_MAX_UNPACKED_BYTES ((guint64)2 << 30)

bool jt_is_archive(int fd);
/* What it passes over is noted in the source's `reading`. */
bool jt_archive_read(int fd, JtSource *source, const JtRuntime *const *runtimes, const JtLineSink *lines,
                     GError **error);

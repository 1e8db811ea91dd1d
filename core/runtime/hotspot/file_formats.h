/* HotSpot's files that are not lines of text: Flight Recorder's, and the XML of -XX:+LogCompilation. */
#pragma once

#include "core/runtime/jit_reader.h"

extern const JtFileFormats jt_hotspot_file_formats;

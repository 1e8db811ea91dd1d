/* A JVM's Flight Recorder repository: a directory of chunks, named by the time at which each began. */
#pragma once

#include "core/runtime/jit_reader.h"

/* Reads the chunks oldest first. Takes over `directory`. */
JtJitReader *jt_jfr_repository_new(int directory);

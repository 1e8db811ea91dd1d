/* A drain that runs a program for each line, one run at a time. */
#pragma once

#include "plugins/guard/outlet.h"

/* `program` is a path, or a name on PATH. It gets no shell and no argument, the line as its standard input, and our
 * standard error for both outputs. After so many seconds it is killed, with its process group. */
bool jt_drain_to_program(const char *program, double seconds, JtDrain *drain, GError **error);

/* Marks what the program starts. A JVM such as `jcmd` must cause no event, or the program would run for ever. */
#define JT_EVENT_PROGRAM_VARIABLE "JITTOP_EXEC"

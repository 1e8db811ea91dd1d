/* Logs and recordings that a process writes by itself, found through /proc. Nothing here touches the process. */
#pragma once

#include "core/os/process.h"
#include "core/runtime/jit_reader.h"

/* Whether Flight Recorder has ever been started in it. Asking the JVM would start it. */
bool jt_recorder_runs(const JtProcess *process);
bool jt_records_on_disk(const JtProcess *process);
/* The folder of its Flight Recorder repository, with O_PATH, or -1 while it records nothing. `path` may be NULL. */
int jt_own_repository_open(const JtProcess *process, char **path);
/* Readers of the files of -XX:+LogCompilation: the main one, and each compiler thread's. */
GPtrArray *jt_own_compilation_logs_open(const JtProcess *process, const GPtrArray *options);

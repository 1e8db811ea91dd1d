/* Follows the files that a JVM on this host is writing: its flight recording, and the logs of -XX:+LogCompilation. */
#pragma once

#include "core/runtime/hotspot/traces/traces.h"
#include "core/runtime/jit_reader.h"

typedef struct {
    const JtLink *link;
    const JtTraces *traces;
    bool is_recording;   /* on disk, for anybody */
    bool records_for_us; /* jittop's recording was on at the last search */
    double searched_at;
    int repository; /* its folder, or -1 */
    JtJitReader *recording;
    GPtrArray *compilation_logs; /* of JtJitReader; NULL until they have been looked for */
    guint64 read_in;             /* the number of the look */
} JtOwnFiles;

void jt_own_files_init(JtOwnFiles *files, const JtLink *link, const JtTraces *traces);
void jt_own_files_clear(JtOwnFiles *files);

/* Puts what is new in the merger, once a look at most. It does nothing unless the JVM is on this host, and open. */
void jt_own_files_read(JtOwnFiles *files);

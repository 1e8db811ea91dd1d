/* A process's mappings with their resident memory, from /proc/PID/smaps. The kernel walks every page table for it and
 * holds the process's map meanwhile, so it can take 25 ms a gigabyte, and is to be read rarely. */
#pragma once

#include "core/os/peeker.h"

#include <stdio.h>

/* Four times what the kernel allows by default. */
#define JT_MOST_MAPPINGS (1 << 18)

typedef struct {
    JtAddressRange range;
    bool is_closed; /* it has no access, as a reservation or a guard */
    bool is_writable, is_executable;
    char name[24]; /* the start of its file's last name, or such as "[heap]"; empty if it is anonymous */
    double rss;    /* bytes */
    double pss;    /* the same, with each page divided among all that map it */
} JtMemoryMapping;

/* Both give JtMemoryMappings, lowest first. */
GArray *jt_memory_mappings_parse(FILE *smaps, GError **error);
GArray *jt_memory_mappings_read(const JtProcess *process, GError **error);

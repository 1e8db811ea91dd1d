/* A program with a probe that does nothing, and answers each line on standard input by taking 1M more. */
#include "core/probe/jittop-probe.h"

#include <stdio.h>
#include <sys/mman.h>

#define STEP_BYTES (1 << 20)

int main(void)
{
    jittop_probe *probe = jittop_probe_open("grower", "1.0");
    if (jittop_probe_error(probe))
        return 1;
    jittop_knob *size = jittop_knob_new(probe, "size", "Entries of the queue", JITTOP_COUNT, 1024, 16, 65536);
    jittop_ring_new(probe, "queue", JITTOP_QUEUE, 1024, 64, size);
    jittop_saver_new(probe, "saver", NULL);
    setlinebuf(stdout);
    puts("READY");
    for (char line[64]; fgets(line, sizeof line, stdin);) {
        int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE;
        if (mmap(NULL, STEP_BYTES, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED)
            return 1;
        printf("GROWN %s", line);
    }
    return 0;
}

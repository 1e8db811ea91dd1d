#include "core/runtime/hotspot/jvm/zgc_heap.h"

#include "core/model/text.h"

/* ZGC reserves its whole range without access, and maps a memory file over the parts in use. */
JtAddressRange jt_zgc_heap_find(char *maps)
{
    JtAddressRange heap = {0};
    JtAddressRange run = {0}; /* of such mappings, with no gap between them */
    bool run_has_heap = false;
    for (char *line = NULL; (line = jt_next_line(&maps));) {
        bool is_heap = strstr(line, " /memfd:java_heap") != NULL;
        if (!is_heap && !strstr(line, " ---p 00000000 00:00 0"))
            continue;
        char *dash = NULL;
        JtAddress start = g_ascii_strtoull(line, &dash, 16);
        if (start != run.end) {
            run.start = start;
            run_has_heap = false;
        }
        run.end = g_ascii_strtoull(dash + 1, NULL, 16);
        run_has_heap |= is_heap;
        if (run_has_heap)
            heap = (JtAddressRange){.start = heap.end ? heap.start : run.start, .end = run.end};
    }
    return heap;
}

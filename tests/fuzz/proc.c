#include "tests/fuzz/proc.h"

#include "core/os/cgroup.h"
#include "core/os/container.h"
#include "core/runtime/hotspot/jvm/perfdata.h"
#include "core/runtime/hotspot/usage/areas.h"
#include "core/runtime/java_launch.h"
#include "core/runtime/uring/fdinfo.h"

#include <string.h>

#define LONGEST_CONTAINER_NAME 191

static void name_container(const char *bytes)
{
    JtContainerFacts facts = {
        .marks = jt_container_marks_parse(bytes, bytes),
        .hosts = bytes,
        .namespace = bytes,
        .containerenv = bytes,
        .hostname = bytes,
        .pod_variable = bytes,
    };
    g_autofree char *name = jt_container_name(&facts);
    g_assert(!name || (g_str_is_ascii(name) && strlen(name) <= LONGEST_CONTAINER_NAME));
}

void fuzz_proc(const char *bytes, size_t length)
{
    jt_stat_parse(bytes, &(JtStat){0});
    jt_status_parse(bytes, &(JtStatus){0});
    jt_uring_parse(bytes, &(JtUring){0});
    g_autoptr(JtCgroup) cgroup = jt_cgroup_locate(bytes, bytes);
    g_assert(!cgroup || g_str_has_prefix(cgroup->directory, cgroup->mount));
    name_container(bytes);
    g_auto(GStrv) words = g_strsplit(bytes, " ", -1);
    g_free(jt_launch_name(words));
    g_autoptr(JtPerfData) counters = jt_perfdata_new(g_memdup2(bytes, length + 1), length, NULL);
    g_free(g_strdup(jt_perfdata_text(counters, "sun.ci.lastMethod")));
    jt_perfdata_number(counters, "sun.ci.totalCompiles");
    FILE *smaps = fmemopen((void *)bytes, length, "r");
    g_autoptr(GArray) mappings = jt_memory_mappings_parse(smaps, NULL);
    fclose(smaps);
    if (mappings)
        jt_areas_measure(mappings, &(JtLandmarks){.heap_size = 1 << 26});
}

#include "core/runtime/hotspot/traces/flight_guard.h"

#include "core/model/text.h"
#include "core/os/cgroup.h"
#include "core/runtime/hotspot/logs/own_logs.h"
#include "core/runtime/hotspot/replies/room_replies.h"
#include "core/runtime/java_launch.h"

#include <string.h>

/* Each is about three times what a first start takes. */
#define LEAST_HEAP (16 << 20)
#define LEAST_METASPACE (10 << 20)
#define LEAST_CLASS_SPACE (2 << 20)
#define LEAST_HEADROOM (64 << 20)
/* A busy heap is at times full of garbage, so it gets this long to be collected. */
#define HEAP_LOOKS 10
#define HEAP_LOOK_US 100000

/* A recording on disk takes what one in memory has gathered, and that one never gets it back. */
bool jt_flight_check_history(const JtProcess *process, GError **error)
{
    g_autoptr(GPtrArray) options = jt_launch_options(process, NULL);
    for (guint i = 0; options && i < options->len; i++)
        if (g_regex_match_simple("StartFlightRecording.*[=:,]disk=(?i)false", options->pdata[i], G_REGEX_RAW, 0) &&
            !jt_records_on_disk(process))
            return jt_fail(error, JT_ERROR_REFUSED,
                           "this JVM records in memory (disk=false), and a recording of jittop's would empty that "
                           "history. Open the file of `jcmd %d JFR.dump filename=app.jfr`",
                           process->pid);
    return true;
}

/* The start replaces the constructors of Throwable. Graal keeps the old ones among its parsed methods, and drops those
 * only after 10 s without a compile, when its threads end too. Until then each compile that inlines one fails, and is
 * tried again at once. */
bool jt_flight_check_guest(const JtLink *link, GError **error)
{
    bool is_compiling = link->jvm->compilers->of_guest->len > 0;
    if (!is_compiling || jt_link_release(link) >= JT_FIRST_HARMLESS_RECORDING || link->jvm->compilers->has_recorder)
        return true;
    return jt_fail(error, JT_ERROR_REFUSED,
                   "Truffle has compiled in the last 10 s, and before JDK 23 a first flight recording can then make "
                   "some of its compiles fail and repeat until a restart; --force takes that risk");
}

static bool check_ample(const char *what, double left, double least, const char *way_out, GError **error)
{
    if (isnan(left))
        return jt_fail(error, JT_ERROR_REFUSED,
                       "cannot tell how much the JVM's %s has left, and starting a flight recording could exhaust it. "
                       "jittop reads one that you start with `jcmd PID JFR.start settings=profile`",
                       what);
    return left >= least ||
           jt_fail(error, JT_ERROR_REFUSED,
                   "the JVM's %s has only %s to spare, and starting a flight recording with less than %s could end "
                   "the JVM. %s",
                   what, jt_format(JT_BYTES, left).text, jt_format(JT_BYTES, least).text, way_out);
}

static bool check_heap(JtLink *link, const char *flags, GError **error)
{
    double left = 0;
    for (int look = 0; look < HEAP_LOOKS && left < LEAST_HEAP; look++) {
        if (look > 0)
            g_usleep(HEAP_LOOK_US);
        g_autofree char *heap = jt_link_run(link, "GC.heap_info", error);
        if (!heap)
            return false;
        left = jt_heap_free(flags, heap);
    }
    return check_ample("heap", left, LEAST_HEAP, "Try again after a collection, or raise -Xmx", error);
}

static bool check_metaspace(JtLink *link, const char *flags, GError **error)
{
    g_autofree char *reply = jt_link_run(link, "VM.metaspace basic scale=1", error);
    if (!reply)
        return false;
    double limit = jt_leading_number(jt_after(flags, "-XX:MaxMetaspaceSize="));
    double left = limit - jt_metaspace_committed(reply);
    if (!isnan(limit) && !check_ample("metaspace", left, LEAST_METASPACE, "Raise -XX:MaxMetaspaceSize", error))
        return false;
    return check_ample("class space", jt_class_space_free(reply), LEAST_CLASS_SPACE,
                       "Raise -XX:CompressedClassSpaceSize", error);
}

static bool check_cgroup(const JtProcess *process, GError **error)
{
    g_autoptr(JtCgroup) cgroup = jt_cgroup_of(process);
    double headroom = jt_cgroup_memory(cgroup).headroom;
    return isnan(headroom) || check_ample("cgroup", headroom, LEAST_HEADROOM, "Raise its memory limit", error);
}

bool jt_flight_check_memory(JtLink *link, GError **error)
{
    g_autofree char *flags = jt_link_query(link, "VM.flags", INFINITY, error);
    return flags && check_cgroup(jt_link_process(link), error) && check_metaspace(link, flags, error) &&
           check_heap(link, flags, error);
}

static char *repository_option(const char *flags)
{
    const char *options = jt_after(flags, "-XX:FlightRecorderOptions=");
    const char *end = options ? strstr(options, " -XX:") : NULL;
    g_autofree char *own = end ? g_strndup(options, end - options) : g_strdup(options);
    const char *path = jt_after(own, "repository=");
    return path ? g_strstrip(g_strndup(path, strcspn(path, ",\n"))) : NULL;
}

char *jt_flight_find_folder(JtLink *link, GError **error)
{
    g_autofree char *flags = jt_link_query(link, "VM.flags", INFINITY, error);
    g_autofree char *properties = flags ? jt_link_run(link, "VM.system_properties", error) : NULL;
    if (!properties)
        return NULL;
    char *folder = jt_system_property(properties, "jdk.jfr.repository");
    if (!folder)
        folder = repository_option(flags);
    if (!folder)
        folder = jt_system_property(properties, "java.io.tmpdir");
    return folder ? folder : jt_fail_null(error, JT_ERROR_REFUSED, "cannot tell where the JVM would record");
}

#include "core/runtime/hotspot/stop/releases.h"

#include "core/model/text.h"
#include "core/runtime/hotspot/jvm/jvm.h"

#define MEASURED_MACHINE JT_X86_64
#define NO_UPDATE G_MAXINT

/* What so many stops with no crash show, with a confidence of 95%. */
#define AFTER_20000_STOPS "A stop can crash the JVM. On this JDK that is rarer than 1 in 6,500."
#define AFTER_7200_STOPS "A stop can crash the JVM. On this JDK that is rarer than 1 in 2,400."

typedef struct {
    int release;
    int first_safe_update; /* earlier ones go on in many places after a compile has failed */
    bool has_fragile_loops;
    const char *risk; /* from that update on */
} Measured;

static const Measured measured[] = {
    {.release = 8, .first_safe_update = NO_UPDATE},
    {.release = 11, .first_safe_update = NO_UPDATE},
    {.release = 17, .first_safe_update = 11, .has_fragile_loops = true, .risk = AFTER_20000_STOPS},
    {.release = 21, .first_safe_update = 2, .has_fragile_loops = true, .risk = AFTER_20000_STOPS},
    {.release = 22, .risk = AFTER_7200_STOPS},
    {.release = 23, .risk = AFTER_7200_STOPS},
    {.release = 24, .risk = AFTER_7200_STOPS},
    {.release = 25, .risk = AFTER_20000_STOPS},
};

static const Measured *find_measured(const char *version)
{
    for (size_t i = 0; i < G_N_ELEMENTS(measured); i++)
        if (measured[i].release == jt_java_release(version))
            return &measured[i];
    return NULL;
}

/* 10 for "21.0.10", and 0 for "21". */
static double update_of(const char *version)
{
    return fmax(jt_leading_number(jt_after(jt_after(version, "."), ".")), 0);
}

/* The faults are in code that all machines share. */
static bool check_version(const char *version, GError **error)
{
    const Measured *found = find_measured(version);
    if (!version)
        return jt_fail(error, JT_ERROR_REFUSED, "this JVM's version is unknown, and on some a stop often crashes it");
    if (!found)
        return jt_fail(error, JT_ERROR_REFUSED, "a stop has not been measured on JDK %.40s, and may crash it", version);
    if (found->first_safe_update == NO_UPDATE)
        return jt_fail(error, JT_ERROR_REFUSED, "about 1 stop in 150 crashes JDK %d", found->release);
    if (update_of(version) < found->first_safe_update)
        return jt_fail(error, JT_ERROR_REFUSED, "about 1 stop in 150 crashes JDK %d before %d.0.%d, and this is %.40s",
                       found->release, found->release, found->first_safe_update, version);
    return true;
}

static bool check_machine(JtMachine machine, GError **error)
{
    if (machine != MEASURED_MACHINE)
        return jt_fail(error, JT_ERROR_REFUSED, "a stop has not been measured on %s, and may crash the JVM",
                       jt_machine_name(machine));
    if (machine != JT_OWN_MACHINE)
        return jt_fail(error, JT_ERROR_REFUSED,
                       "a stop has not been measured under an emulator, and may crash the JVM");
    return true;
}

bool jt_stop_check_release(const char *version, JtMachine machine, GError **error)
{
    return check_version(version, error) && check_machine(machine, error);
}

const char *jt_stop_risk(const char *version, JtMachine machine)
{
    const Measured *found = find_measured(version);
    if (!found)
        return "WARNING: a stop can crash the JVM, and nobody has measured how often on this JDK.";
    if (!check_version(version, NULL))
        return "WARNING: about 1 stop in 150 crashes this JDK.";
    if (!check_machine(machine, NULL))
        return "WARNING: a stop can crash the JVM, and nobody has measured how often on this kind of CPU.";
    return found->risk;
}

bool jt_stop_must_spare_loops(const char *version)
{
    const Measured *found = find_measured(version);
    return found && found->has_fragile_loops;
}

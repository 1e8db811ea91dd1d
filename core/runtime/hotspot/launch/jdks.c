#include "core/runtime/hotspot/launch/jdks.h"

#include "core/model/text.h"
#include "core/runtime/hotspot/jvm/jvm.h"
#include "core/runtime/hotspot/stop/releases.h"

#include <glob.h>
#include <string.h>

#define OLDEST_RELEASE 11

typedef struct {
    char *java;
    int release;
    bool allows_stop;
} Best;

/* What follows `label`, up to a quote or the line's end. NULL if there is no such label. */
static char *version_after(const char *text, const char *label)
{
    const char *version = jt_after(text, label);
    return version ? g_strndup(version, strcspn(version, "\"\n")) : NULL;
}

/* A JDK's version and modules. Only one with no `release` file, such as conda's 11, has to be started for them. */
static char *describe(char *java, char **version)
{
    g_autofree char *bin = g_path_get_dirname(java);
    g_autofree char *path = g_build_filename(bin, "..", "release", NULL);
    char option[] = "--list-modules";
    char *command[] = {java, option, NULL};
    char *about = NULL;
    if (g_file_get_contents(path, &about, NULL, NULL))
        *version = version_after(about, "JAVA_VERSION=\"");
    else if (g_spawn_sync(NULL, command, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &about, NULL, NULL, NULL))
        *version = version_after(about, "java.base@");
    return about;
}

static void consider(Best *best, const char *java)
{
    g_autofree char *version = NULL;
    g_autofree char *real = java ? realpath(java, NULL) : NULL;
    g_autofree char *about = real ? describe(real, &version) : NULL;
    int release = jt_java_release(version);
    if (!about || release < OLDEST_RELEASE || !strstr(about, "jdk.compiler") || strstr(about, "openj9"))
        return;
    bool allows_stop = jt_stop_check_release(version, JT_OWN_MACHINE, NULL);
    bool is_better = allows_stop == best->allows_stop ? release > best->release : allows_stop;
    if (!is_better)
        return;
    jt_set_text(&best->java, real);
    best->release = release;
    best->allows_stop = allows_stop;
}

static void consider_homes(Best *best, const char *base, const char *homes)
{
    g_autofree char *pattern = base ? g_build_filename(base, homes, "bin", "java", NULL) : NULL;
    glob_t found;
    if (!pattern || glob(pattern, GLOB_NOCHECK, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++)
        consider(best, found.gl_pathv[i]);
    globfree(&found);
}

static Best find_best(void)
{
    Best best = {0};
    if (g_getenv("JITTOP_JAVA_HOME")) {
        consider_homes(&best, g_getenv("JITTOP_JAVA_HOME"), "");
    } else {
        g_autofree char *on_path = g_find_program_in_path("java");
        consider_homes(&best, g_getenv("JAVA_HOME"), "");
        consider(&best, on_path);
        consider_homes(&best, "/usr/lib/jvm", "*");
        consider_homes(&best, "/opt/java", "*");
        consider_homes(&best, g_get_home_dir(), ".sdkman/candidates/java/*");
        consider_homes(&best, g_get_user_cache_dir(), "jittop/jdk/*");
    }
    return best;
}

bool jt_find_launcher(JtLauncher *launcher)
{
    Best best = find_best();
    if (!best.java)
        return false;
    *launcher = (JtLauncher){
        .program = best.java,
        .description = g_strdup_printf("JDK %d (%s)", best.release, best.java),
        .allows_stop = best.allows_stop,
    };
    return true;
}

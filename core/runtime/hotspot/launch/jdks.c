#include "core/runtime/hotspot/launch/jdks.h"

#include "core/model/text.h"
#include "core/runtime/hotspot/compile_memory/table.h"
#include "core/runtime/hotspot/jvm/jvm.h"

#include <glob.h>
#include <string.h>

#define OLDEST_RELEASE 11

typedef struct {
    char *java;
    int release;
} Best;

/* A JDK's version and modules. Only one with no `release` file, such as conda's 11, has to be started for them. */
static char *describe(char *java, int *release)
{
    g_autofree char *bin = g_path_get_dirname(java);
    g_autofree char *path = g_build_filename(bin, "..", "release", NULL);
    char option[] = "--list-modules";
    char *command[] = {java, option, NULL};
    char *about = NULL;
    if (g_file_get_contents(path, &about, NULL, NULL))
        *release = jt_java_release(jt_after(about, "JAVA_VERSION=\""));
    else if (g_spawn_sync(NULL, command, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &about, NULL, NULL, NULL))
        *release = jt_java_release(jt_after(about, "java.base@"));
    return about;
}

static void consider(Best *best, const char *java)
{
    int release = 0;
    g_autofree char *real = java ? realpath(java, NULL) : NULL;
    g_autofree char *about = real ? describe(real, &release) : NULL;
    if (!about)
        return;
    if (release >= OLDEST_RELEASE && release > best->release && strstr(about, "jdk.compiler") &&
        !strstr(about, "openj9")) {
        jt_set_text(&best->java, real);
        best->release = release;
    }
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

GPtrArray *jt_find_launcher(char **description)
{
    Best best = find_best();
    if (!best.java)
        return NULL;
    *description = g_strdup_printf("JDK %d (%s)", best.release, best.java);
    GPtrArray *command = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(command, best.java);
    g_ptr_array_add(command, g_strdup("-XX:CompileCommand=quiet"));
    g_ptr_array_add(command,
                    g_strdup(best.release >= JT_FIRST_ARMED_RELEASE ? JT_ARMING_FLAG : "-XX:+TieredCompilation"));
    return command;
}

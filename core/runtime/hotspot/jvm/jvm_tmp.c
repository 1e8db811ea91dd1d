#include "core/runtime/hotspot/jvm/jvm_tmp.h"

#include "core/os/sandbox.h"
#include "core/runtime/java_launch.h"

/* The entry proves that the JVM writes in the folder. Without that, a target could name any folder, and root would
 * create files in it. */
static bool adopt(JtProcess *process, const char *path, const char *entry, mode_t type)
{
    g_auto(JtFd) folder = *path == '/' ? jt_sandbox_resolve(process, path) : -1;
    g_auto(JtFd) proof = jt_sandbox_entry(process, folder, entry, type);
    if (proof < 0)
        return false;
    g_auto(JtFd) usual = jt_sandbox_resolve(process, JT_USUAL_TMP);
    if (!jt_same_file(folder, usual))
        jt_process_move_tmp(process, g_steal_fd(&folder), path);
    return true;
}

bool jt_jvm_tmp_from_mapping(JtProcess *process, const char *mapped)
{
    const char *path = jt_sandbox_inside_root(process, mapped);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    return g_str_equal(parent, JT_USUAL_TMP) || adopt(process, parent, name, S_IFDIR);
}

char *jt_jvm_tmp_option(const JtProcess *process)
{
    g_autoptr(GPtrArray) options = jt_launch_options(process, NULL);
    return options ? g_strdup(jt_launch_value(options, "AltTempDir")) : NULL;
}

void jt_jvm_tmp_from_socket(JtProcess *process, const char *socket)
{
    g_autofree char *path = jt_jvm_tmp_option(process);
    if (path)
        adopt(process, path, socket, S_IFSOCK);
}

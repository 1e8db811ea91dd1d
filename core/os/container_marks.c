#include "core/os/container_marks.h"

#include "core/model/text.h"
#include "core/os/cgroup.h"

#define HEX_DIGITS "0123456789abcdef"
#define LONGEST_DNS_LABEL 63
/* A static pod has a digest of its manifest in place of a UUID. */
#define STATIC_POD_UID_LENGTH 32

static bool consists_of(const char *text, const char *characters)
{
    return text[strspn(text, characters)] == '\0';
}

bool jt_is_container_name(const char *text)
{
    return text && g_ascii_isalnum(*text) && strlen(text) <= JT_LONGEST_CONTAINER_NAME &&
           consists_of(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-");
}

bool jt_is_dns_label(const char *text)
{
    return text && g_ascii_isalnum(*text) && strlen(text) <= LONGEST_DNS_LABEL &&
           consists_of(text, G_CSET_a_2_z G_CSET_DIGITS "-");
}

static bool is_id(const char *text)
{
    return strlen(text) == JT_CONTAINER_ID_DIGITS && consists_of(text, HEX_DIGITS);
}

static bool is_pod_uid(const char *text)
{
    return g_uuid_string_is_valid(text) || (strlen(text) == STATIC_POD_UID_LENGTH && consists_of(text, HEX_DIGITS));
}

/* What lies between a prefix and a suffix, or NULL if the text lacks one. */
static char *between(const char *text, const char *prefix, const char *suffix)
{
    if (!g_str_has_prefix(text, prefix) || !g_str_has_suffix(text + strlen(prefix), suffix))
        return NULL;
    return g_strndup(text + strlen(prefix), strlen(text) - strlen(prefix) - strlen(suffix));
}

/* ID, RUNTIME-ID, RUNTIME-ID.scope or SLICE:RUNTIME:ID. Podman's and CRI-O's monitor, conmon, is outside. */
static char *id_of_cgroup(const char *folder)
{
    g_autofree char *unit = between(folder, "", ".scope");
    const char *name = unit ? unit : folder;
    size_t length = strlen(name);
    if (length < JT_CONTAINER_ID_DIGITS || strstr(name, "conmon-"))
        return NULL;
    const char *id = name + length - JT_CONTAINER_ID_DIGITS;
    bool stands_alone = id == name || id[-1] == '-' || id[-1] == ':';
    return stands_alone && is_id(id) ? g_strdup(id) : NULL;
}

/* podUID, or under systemd kubepods-CLASS-podUID.slice, with _ for each - of the uid. */
static char *pod_uid_of_cgroup(const char *folder)
{
    const char *start = jt_after(folder, "-pod");
    if (g_str_has_prefix(folder, "pod"))
        start = folder + strlen("pod");
    if (!start)
        return NULL;
    g_autofree char *uid = g_strdelimit(g_strndup(start, strcspn(start, ".")), "_", '-');
    return is_pod_uid(uid) ? g_steal_pointer(&uid) : NULL;
}

/* systemd writes a - within a name as \x2d. The folder `payload` tells a container from its supervisor and from a
 * virtual machine. */
static char *nspawn_machine_of_cgroup(const char *unit)
{
    g_autofree char *escaped = between(unit, "systemd-nspawn@", ".service");
    if (!escaped)
        escaped = between(unit, "machine-", ".scope");
    if (!escaped)
        return NULL;
    GString *name = g_string_new(escaped);
    g_string_replace(name, "\\x2d", "-", JT_LONGEST_CONTAINER_NAME);
    return g_string_free(name, FALSE);
}

static char *machine_of_cgroup(const char *parent, const char *folder)
{
    if (g_str_equal(parent, "lxc") || g_str_equal(parent, "lxc.payload"))
        return g_strdup(folder);
    if (g_str_equal(folder, "payload"))
        return nspawn_machine_of_cgroup(parent);
    return between(folder, "lxc.payload.", "");
}

/* A container that starts at this folder replaces any that lies around it. */
static void read_cgroup_folder(JtContainerMarks *marks, const char *parent, const char *folder)
{
    g_autofree char *id = id_of_cgroup(folder);
    g_autofree char *machine = machine_of_cgroup(parent, folder);
    if (id) {
        g_autofree char *pod_uid = pod_uid_of_cgroup(strchr(folder, ':') ? folder : parent);
        *marks = (JtContainerMarks){0};
        g_strlcpy(marks->id, id, sizeof marks->id);
        g_strlcpy(marks->pod_uid, pod_uid ? pod_uid : "", sizeof marks->pod_uid);
    } else if (jt_is_container_name(machine)) {
        *marks = (JtContainerMarks){0};
        g_strlcpy(marks->machine, machine, sizeof marks->machine);
    }
}

/* From another cgroup namespace the path starts with /../.., so no folder is expected at a fixed place. */
static void read_membership(JtContainerMarks *marks, const char *membership)
{
    g_autofree char *path = jt_cgroup_path(membership);
    g_auto(GStrv) folders = g_strsplit(path ? path : "", "/", -1);
    for (guint i = 1; folders[i - 1] && folders[i]; i++)
        read_cgroup_folder(marks, folders[i - 1], folders[i]);
}

/* The kubelet mounts pods/UID/etc-hosts, and pods/UID/containers/NAME/RUN for the container's last words. */
static void read_kubelet_mount(JtContainerMarks *marks, const char *source, const char *mount_point)
{
    enum { UID, KIND, NAME, RUN, PARTS };
    const char *pods = g_strrstr(source, "/pods/");
    if (!pods)
        return;
    g_auto(GStrv) parts = g_strsplit(pods + strlen("/pods/"), "/", PARTS);
    guint count = g_strv_length(parts);
    if (count <= KIND || !is_pod_uid(parts[UID]))
        return;
    bool is_hosts = g_str_equal(parts[KIND], "etc-hosts") && g_str_equal(mount_point, "/etc/hosts");
    bool is_log = count == PARTS && g_str_equal(parts[KIND], "containers") && jt_is_dns_label(parts[NAME]);
    bool is_another_pods = *marks->pod_uid && !g_str_equal(marks->pod_uid, parts[UID]);
    if (is_another_pods || !(is_hosts || is_log))
        return;
    g_strlcpy(marks->pod_uid, parts[UID], sizeof marks->pod_uid);
    if (is_log)
        g_strlcpy(marks->name_in_pod, parts[NAME], sizeof marks->name_in_pod);
}

/* Without root, Podman may have no cgroup to give. Docker's mounts are of no such use: a container that shares
 * another's network has that one's id in them. */
static void read_podman_mount(JtContainerMarks *marks, const char *source, const char *mount_point)
{
    const char *folder = jt_after(source, "-containers/");
    if (*marks->id || !folder || !g_str_equal(mount_point, "/run/.containerenv"))
        return;
    g_autofree char *id = between(folder, "", "/userdata/.containerenv");
    if (id && is_id(id))
        g_strlcpy(marks->id, id, sizeof marks->id);
}

static void read_mounts(JtContainerMarks *marks, const char *mountinfo)
{
    enum { ROOT = 3, MOUNT_POINT, FIELDS };
    g_autofree char *copy = g_strdup(mountinfo);
    for (char *cursor = copy, *line = NULL; (line = jt_next_line(&cursor));) {
        const char *fields[FIELDS];
        for (int i = 0; i < FIELDS; i++)
            fields[i] = jt_next_word(&line);
        if (!fields[MOUNT_POINT])
            continue;
        read_kubelet_mount(marks, fields[ROOT], fields[MOUNT_POINT]);
        read_podman_mount(marks, fields[ROOT], fields[MOUNT_POINT]);
    }
}

JtContainerMarks jt_container_marks_parse(const char *membership, const char *mountinfo)
{
    JtContainerMarks marks = {0};
    if (membership)
        read_membership(&marks, membership);
    if (mountinfo)
        read_mounts(&marks, mountinfo);
    return marks;
}

bool jt_container_marks_equal(const JtContainerMarks *left, const JtContainerMarks *right)
{
    return g_str_equal(left->id, right->id) && g_str_equal(left->machine, right->machine) &&
           g_str_equal(left->pod_uid, right->pod_uid) && g_str_equal(left->name_in_pod, right->name_in_pod);
}

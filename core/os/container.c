#include "core/os/container.h"

#include "core/model/text.h"
#include "core/os/sandbox.h"

#include <fcntl.h>

/* As `docker ps` shows an id. */
#define SHORT_ID_DIGITS 12
#define SHORT_UID_DIGITS 8
#define LARGEST_PROC_FILE (1 << 20)
#define LARGEST_OWN_FILE 4096
/* The kernel gives the host's own UTS namespace this inode at every boot. */
#define FIRST_UTS_NAMESPACE "uts:[4026531838]"

#define KUBELET_HOSTS "# Kubernetes-managed hosts file.\n"
#define KUBELET_HOSTS_OF_NODE "# Kubernetes-managed hosts file (host network).\n"
#define NAMESPACE_FILE "/var/run/secrets/kubernetes.io/serviceaccount/namespace"

typedef struct {
    char *name, *namespace;
} Pod;

static void clear_pod(Pod *pod)
{
    g_free(pod->name);
    g_free(pod->namespace);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pod, clear_pod)

static char *stripped(const char *text)
{
    return text ? g_strstrip(g_strdup(text)) : NULL;
}

static bool is_standard_address(const char *address)
{
    return g_str_equal(address, "127.0.0.1") || g_str_equal(address, "::1") || g_str_has_prefix(address, "fe00::");
}

/* POD, or POD.SUBDOMAIN.NAMESPACE.svc.CLUSTER. */
static Pod pod_of_host(const char *host)
{
    enum { POD, SUBDOMAIN, NAMESPACE, SVC, CLUSTER, PARTS };
    g_auto(GStrv) parts = g_strsplit(host, ".", PARTS);
    bool is_qualified = g_strv_length(parts) == PARTS && g_str_equal(parts[SVC], "svc");
    if (is_qualified && jt_is_dns_label(parts[POD]) && jt_is_dns_label(parts[NAMESPACE]))
        return (Pod){.name = g_strdup(parts[POD]), .namespace = g_strdup(parts[NAMESPACE])};
    return (Pod){.name = jt_is_dns_label(host) ? g_strdup(host) : NULL};
}

/* The kubelet lists the standard addresses, then the pod's own, and after a blank line the aliases of others. */
static Pod pod_of_hosts(const char *entries)
{
    g_autofree char *copy = g_strdup(entries);
    for (char *cursor = copy, *line = NULL; (line = jt_next_line(&cursor));) {
        g_auto(GStrv) fields = g_strsplit(line, "\t", 3);
        if (g_strv_length(fields) < 2)
            break;
        if (!is_standard_address(fields[0]))
            return pod_of_host(fields[1]);
    }
    return (Pod){0};
}

/* A pod on its node's network has the node's host name, which says nothing of the pod. */
static Pod find_pod(const JtContainerFacts *facts)
{
    const char *hosts = facts->hosts ? facts->hosts : "";
    Pod pod = {0};
    if (g_str_has_prefix(hosts, KUBELET_HOSTS))
        pod = pod_of_hosts(hosts + strlen(KUBELET_HOSTS));
    else if (facts->pod_variable && !g_str_has_prefix(hosts, KUBELET_HOSTS_OF_NODE))
        pod = pod_of_host(facts->pod_variable);
    g_autofree char *namespace = stripped(facts->namespace);
    if (jt_is_dns_label(namespace))
        jt_set_text(&pod.namespace, namespace);
    return pod;
}

static char *name_pod(const JtContainerFacts *facts)
{
    const JtContainerMarks *marks = &facts->marks;
    g_auto(Pod) pod = find_pod(facts);
    if (!pod.name && !*marks->pod_uid)
        return NULL;
    GString *name = g_string_new(NULL);
    if (pod.namespace)
        g_string_append_printf(name, "%s/", pod.namespace);
    if (pod.name)
        g_string_append(name, pod.name);
    else
        g_string_append_printf(name, "pod:%.*s", SHORT_UID_DIGITS, marks->pod_uid);
    if (*marks->name_in_pod)
        g_string_append_printf(name, "/%s", marks->name_in_pod);
    return g_string_free(name, FALSE);
}

static char *quoted_after(const char *text, const char *key)
{
    const char *start = jt_after(text, key);
    const char *end = start ? strchr(start, '"') : NULL;
    return end ? g_strndup(start, end - start) : NULL;
}

/* An image can hold the file of the container that it was made from, so the id must agree. */
static char *name_podman_container(const JtContainerFacts *facts)
{
    g_autofree char *id = quoted_after(facts->containerenv, "\nid=\"");
    g_autofree char *name = quoted_after(facts->containerenv, "\nname=\"");
    return g_strcmp0(id, facts->marks.id) == 0 && jt_is_container_name(name) ? g_steal_pointer(&name) : NULL;
}

/* Docker keeps a container's name to itself. A host name that somebody chose is a hint, which several can share. */
static char *name_by_id(const JtContainerFacts *facts)
{
    g_autofree char *id = g_strndup(facts->marks.id, SHORT_ID_DIGITS);
    g_autofree char *hostname = stripped(facts->hostname);
    if (jt_is_container_name(hostname) && !g_str_equal(hostname, id))
        return g_strdup_printf("%s (%s)", hostname, id);
    return g_steal_pointer(&id);
}

char *jt_container_name(const JtContainerFacts *facts)
{
    char *name = name_pod(facts);
    if (name)
        return name;
    if (!*facts->marks.id)
        return *facts->marks.machine ? g_strdup(facts->marks.machine) : NULL;
    name = name_podman_container(facts);
    return name ? name : name_by_id(facts);
}

static char *read_proc_file(int directory, const char *name)
{
    g_auto(JtFd) fd = openat(directory, name, O_RDONLY | O_CLOEXEC);
    return fd < 0 ? NULL : jt_read_fd(fd, LARGEST_PROC_FILE, NULL);
}

static JtContainerMarks read_marks(int directory)
{
    g_autofree char *membership = read_proc_file(directory, "cgroup");
    g_autofree char *mountinfo = read_proc_file(directory, "mountinfo");
    return jt_container_marks_parse(membership, mountinfo);
}

static const JtContainerMarks *own_marks(void)
{
    static JtContainerMarks marks;
    static gsize has_read;
    if (g_once_init_enter(&has_read)) {
        g_auto(JtFd) self = open("/proc/self", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        marks = read_marks(self);
        g_once_init_leave(&has_read, 1);
    }
    return &marks;
}

static bool has_own_host_name(const JtProcess *process)
{
    g_autofree char *its = jt_process_link(process, "ns/uts");
    g_autofree char *ours = g_file_read_link("/proc/self/ns/uts", NULL);
    return its && !g_str_equal(its, FIRST_UTS_NAMESPACE) && g_strcmp0(its, ours) != 0;
}

/* A namespace of its own starts with a copy of the host's name, which `docker run --network host` keeps. */
static const char *unless_ours(const char *hostname)
{
    g_autofree char *name = stripped(hostname);
    return g_strcmp0(name, g_get_host_name()) == 0 ? NULL : hostname;
}

/* Nothing else of its environment is kept. */
static char *read_pod_variable(const JtProcess *process)
{
    g_auto(GStrv) environment = jt_process_strings(process, "environ");
    if (!g_environ_getenv(environment, "KUBERNETES_SERVICE_HOST"))
        return NULL;
    return g_strdup(g_environ_getenv(environment, "HOSTNAME"));
}

char *jt_container_of(const JtProcess *process)
{
    JtContainerMarks marks = read_marks(process->directory);
    bool is_marked = !jt_container_marks_equal(&marks, &(JtContainerMarks){0});
    bool is_named_apart = has_own_host_name(process);
    if (is_marked ? jt_container_marks_equal(&marks, own_marks()) : !is_named_apart)
        return NULL;
    g_autofree char *hosts = jt_sandbox_read(process, "/etc/hosts", LARGEST_OWN_FILE);
    g_autofree char *namespace = jt_sandbox_read(process, NAMESPACE_FILE, LARGEST_OWN_FILE);
    g_autofree char *containerenv = jt_sandbox_read(process, "/run/.containerenv", LARGEST_OWN_FILE);
    g_autofree char *hostname = is_named_apart ? jt_sandbox_read(process, "/etc/hostname", LARGEST_OWN_FILE) : NULL;
    g_autofree char *pod_variable = is_named_apart ? read_pod_variable(process) : NULL;
    return jt_container_name(&(JtContainerFacts){
        .marks = marks,
        .hosts = hosts,
        .namespace = namespace,
        .containerenv = containerenv,
        .hostname = unless_ours(hostname),
        .pod_variable = unless_ours(pod_variable),
    });
}

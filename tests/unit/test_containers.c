#include "core/os/container.h"
#include "tests/unit/unit.h"

#define ID "3f4e5a6b7c8d9e0f1a2b3c4d5e6f708192a3b4c5d6e7f8091a2b3c4d5e6f7081"
#define SHORT_ID "3f4e5a6b7c8d"
#define OUTER_ID "aaaaaaaaaaaa9e0f1a2b3c4d5e6f708192a3b4c5d6e7f8091a2b3c4d5e6f7081"
#define UID "5d1c07e2-93ab-4c1f-8e55-0b7a6c2d9f34"
#define UID_IN_SLICE "5d1c07e2_93ab_4c1f_8e55_0b7a6c2d9f34"
#define OTHER_UID "00000000-93ab-4c1f-8e55-0b7a6c2d9f34"
#define BY_UID "pod:5d1c07e2"
#define NONE "(null)"

#define MOUNT(source, point) "71 60 8:1 " source " " point " rw,relatime - ext4 /dev/sda1 rw\n"
#define POD_CGROUP "0::/kubepods/burstable/pod" UID "/" ID "\n"
#define HOSTS_MOUNT MOUNT("/var/lib/kubelet/pods/" UID "/etc-hosts", "/etc/hosts")
#define LOG_MOUNT MOUNT("/var/lib/kubelet/pods/" UID "/containers/app/7de6c2d0", "/dev/termination-log")
#define STANDARD_HOSTS                                                                                                 \
    "# Kubernetes-managed hosts file.\n127.0.0.1\tlocalhost\n::1\tlocalhost ip6-localhost ip6-loopback\n"              \
    "fe00::0\tip6-localnet\nfe00::0\tip6-mcastprefix\nfe00::1\tip6-allnodes\nfe00::2\tip6-allrouters\n"
#define ALIASES "\n# Entries added by HostAliases.\n10.0.0.9\tdatabase\n"
#define POD_HOSTS STANDARD_HOSTS "10.244.1.5\tshop-7d9f-x2k\n" ALIASES

/* The arguments after the two files are other members of the facts. */
#define NAME(membership, mountinfo, ...)                                                                               \
    jt_container_name(&(JtContainerFacts){.marks = jt_container_marks_parse(membership, mountinfo), __VA_ARGS__})
#define NAME_IN_POD(...) NAME(POD_CGROUP, HOSTS_MOUNT LOG_MOUNT, __VA_ARGS__)

static const struct {
    const char *path, *name;
} cgroups[] = {
    {"/docker/" ID, SHORT_ID},
    {"/system.slice/docker-" ID ".scope", SHORT_ID},
    {"/../" ID, SHORT_ID},
    {"/system.slice/docker-" ID ".scope/system.slice/shop.service", SHORT_ID},
    {"/system.slice/nerdctl-" ID ".scope", SHORT_ID},
    {"/ecs/55091c13-b8cf-4801-b527-f4601742204d/" ID, SHORT_ID},
    {"/machine.slice/libpod-" ID ".scope/container", SHORT_ID},
    {"/libpod_parent/libpod-" ID, SHORT_ID},
    {"/system.slice/shop.service/libpod-payload-" ID, SHORT_ID},

    {"/kubepods/pod" UID "/" ID, BY_UID},
    {"/kubepods/besteffort/pod" UID "/crio-" ID, BY_UID},
    {"/kubepods.slice/kubepods-pod" UID_IN_SLICE ".slice/docker-" ID ".scope", BY_UID},
    {"/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod" UID_IN_SLICE ".slice/crio-" ID ".scope", BY_UID},
    {"/system.slice/containerd.service/kubepods-besteffort-pod" UID_IN_SLICE ".slice:cri-containerd:" ID, BY_UID},
    {"/../../kubepods-burstable-pod" UID_IN_SLICE ".slice/cri-containerd-" ID ".scope", BY_UID},
    {"/../../pod" UID "/" ID, BY_UID},
    {"/kubepods/burstable/pode039200acb850c82bb901653cc38ff6e/" ID, "pod:e039200a"},

    {"/lxc/104/ns", "104"},
    {"/lxc.payload/web", "web"},
    {"/lxc.payload.web-1/system.slice/shop.service", "web-1"},
    {"/machine.slice/systemd-nspawn@web.service/payload/system.slice/shop.service", "web"},
    {"/machine.slice/machine-web\\x2d1.scope/payload", "web-1"},

    {"/docker/" OUTER_ID "/kubelet/kubepods/pod" UID "/" ID, BY_UID},
    {"/kubepods/pod" UID "/" OUTER_ID "/docker/" ID, SHORT_ID},
    {"/lxc.payload.web/system.slice/docker-" ID ".scope", SHORT_ID},

    {"/", NONE},
    {"", NONE},
    {"/../../../system.slice/docker.service", NONE},
    {"/user.slice/user-1000.slice/session-3.scope", NONE},
    {"/machine.slice/libpod-conmon-" ID ".scope", NONE},
    {"/kubepods/pod" UID "/crio-conmon-" ID, NONE},
    {"/lxc.monitor.web", NONE},
    {"/machine.slice/systemd-nspawn@web.service/supervisor", NONE},
    {"/machine.slice/machine-qemu\\x2d1\\x2dweb.scope/libvirt/emulator", NONE},
    {"/docker/0" ID, NONE},
    {"/lxc.payload.\033[2Jweb", NONE},
    {"/lxc.payload." ID "x", NONE},
};

TEST(a_cgroup_names_its_container_in_both_versions)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cgroups); i++) {
        g_autofree char *v2 = g_strdup_printf("0::%s\n", cgroups[i].path);
        g_autofree char *v1 = g_strdup_printf("9:rdma:/docker/" OUTER_ID "\n4:memory:%s\n0::/\n", cgroups[i].path);
        assert_text(NAME(v2, NULL), cgroups[i].name);
        assert_text(NAME(v1, NULL), cgroups[i].name);
    }
    assert_text(NAME(NULL, NULL), NONE);
}

TEST(a_pod_is_named_as_far_as_it_is_known)
{
    assert_text(NAME_IN_POD(.hosts = POD_HOSTS, .namespace = "prod"), "prod/shop-7d9f-x2k/app");
    assert_text(NAME_IN_POD(.hosts = POD_HOSTS), "shop-7d9f-x2k/app");
    assert_text(NAME_IN_POD(), BY_UID "/app");
    assert_text(NAME(POD_CGROUP, HOSTS_MOUNT, .hosts = POD_HOSTS), "shop-7d9f-x2k");
    assert_text(NAME("0::/../" ID "\n", HOSTS_MOUNT LOG_MOUNT), BY_UID "/app");
}

TEST(a_stateful_sets_host_name_holds_its_namespace)
{
    assert_text(NAME_IN_POD(.hosts = STANDARD_HOSTS "fd00::5\tdb-0.db.prod.svc.cluster.local\tdb-0\n"),
                "prod/db-0/app");
}

TEST(a_pod_is_never_named_after_its_node_or_an_alias)
{
    const char *node_hosts = "# Kubernetes-managed hosts file (host network).\n10.0.0.4\tnode-4\n";
    assert_text(NAME_IN_POD(.hosts = node_hosts, .pod_variable = "node-4", .namespace = "prod"), "prod/" BY_UID "/app");
    assert_text(NAME_IN_POD(.hosts = STANDARD_HOSTS ALIASES), BY_UID "/app");
    assert_text(NAME_IN_POD(.hosts = "10.0.0.9\tdatabase\n"), BY_UID "/app");
}

TEST(the_variable_counts_only_without_the_kubelets_hosts)
{
    assert_text(NAME_IN_POD(.hosts = POD_HOSTS, .pod_variable = "changed"), "shop-7d9f-x2k/app");
    assert_text(NAME_IN_POD(.hosts = "127.0.0.1 localhost\n", .pod_variable = "shop-0"), "shop-0/app");
    assert_text(NAME_IN_POD(.pod_variable = "0.0.0.0"), BY_UID "/app");
    assert_text(NAME(NULL, NULL, .pod_variable = "shop-0"), "shop-0");
}

TEST(the_kubelets_folder_and_the_logs_place_can_be_any)
{
    assert_text(NAME(NULL, MOUNT("/pods/" UID "/containers/app/7de6c2d0//deleted", "/tmp/last\\040words")),
                BY_UID "/app");
}

TEST(the_mounts_of_other_pods_name_nothing)
{
    const char *on_node = MOUNT("/", "/var/lib/kubelet/pods/" UID "/volumes/kubernetes.io~secret/token")
        MOUNT("/var/lib/kubelet/pods/" UID "/volumes/kubernetes.io~configmap/settings/app.ini",
              "/var/lib/kubelet/pods/" UID "/volume-subpaths/settings/app/0");
    assert_text(NAME("0::/system.slice/shop.service\n", on_node), NONE);
    assert_text(NAME(POD_CGROUP, MOUNT("/pods/" OTHER_UID "/containers/other/7de6c2d0", "/log")), BY_UID);
}

TEST(podman_gives_a_name_or_an_id)
{
    const char *mount = MOUNT("/containers/overlay-containers/" ID "/userdata/.containerenv", "/run/.containerenv");
    assert_text(NAME(NULL, mount, .containerenv = "engine=\"podman-4.3.1\"\nname=\"shop_1\"\nid=\"" ID "\"\n"),
                "shop_1");
    assert_text(NAME(NULL, mount, .containerenv = "engine=\"podman\"\nname=\"old\"\nid=\"" OUTER_ID "\"\n"), SHORT_ID);
    assert_text(NAME(NULL, mount, .containerenv = ""), SHORT_ID);
}

TEST(a_chosen_host_name_stands_beside_the_id)
{
    assert_text(NAME("0::/docker/" ID, NULL, .hostname = "shop\n"), "shop (" SHORT_ID ")");
    assert_text(NAME("0::/docker/" ID, NULL, .hostname = SHORT_ID "\n"), SHORT_ID);
    assert_text(NAME("0::/", NULL, .hostname = "shop\n"), NONE);
}

TEST(what_no_runtime_would_write_is_left_out)
{
    const char *too_long = ID "0";
    const char *texts[] = {"", "a\033[2J", "a/b", "a b", "-a", "\xff", "eyJhbGciOi.eyJpc3Mi.c2ln+", too_long};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autofree char *hosts = g_strconcat(STANDARD_HOSTS "10.244.1.5\t", texts[i], "\n", NULL);
        g_autofree char *podman = g_strconcat("\nid=\"" ID "\"\nname=\"", texts[i], "\"\n", NULL);
        assert_text(NAME_IN_POD(.hosts = hosts, .namespace = texts[i]), BY_UID "/app");
        assert_text(NAME_IN_POD(.pod_variable = texts[i]), BY_UID "/app");
        assert_text(NAME("0::/docker/" ID, NULL, .hostname = texts[i], .containerenv = podman), SHORT_ID);
    }
}

TEST(files_may_end_anywhere)
{
    const char *whole = POD_CGROUP HOSTS_MOUNT LOG_MOUNT;
    for (size_t length = 0; length < strlen(whole); length++) {
        g_autofree char *part = g_strndup(whole, length);
        g_autofree char *name = NAME(part, part);
        assert_true(!name || g_str_equal(name, BY_UID) || g_str_equal(name, BY_UID "/app"));
    }
}

RUN(T(a_cgroup_names_its_container_in_both_versions), T(a_pod_is_named_as_far_as_it_is_known),
    T(a_stateful_sets_host_name_holds_its_namespace), T(a_pod_is_never_named_after_its_node_or_an_alias),
    T(the_variable_counts_only_without_the_kubelets_hosts), T(the_kubelets_folder_and_the_logs_place_can_be_any),
    T(the_mounts_of_other_pods_name_nothing), T(podman_gives_a_name_or_an_id),
    T(a_chosen_host_name_stands_beside_the_id), T(what_no_runtime_would_write_is_left_out), T(files_may_end_anywhere))

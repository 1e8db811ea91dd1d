#include "core/os/oom_watch.h"
#include "core/os/tail.h"
#include "core/runtime/hotspot/jvm/perfdata.h"
#include "core/runtime/hotspot/replies/room_replies.h"
#include "core/runtime/java_launch.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <glib/gstdio.h>

TEST(a_process_name_may_hold_anything)
{
    JtStat stat;
    assert_true(jt_stat_parse("7 (a) R (b) S 1 1 1 0 -1 0 55 0 0 0 100 50 0 0 20 0 19 0 300 999 10 0", &stat));
    assert_string_equal(stat.name, "a) R (b");
    assert_true(stat.state == 'S' && stat.minor_faults == 55 && stat.threads == 19 && stat.rss == 10 * getpagesize());
    assert_false(jt_stat_parse("7 (a) S 1 1", &stat));
    JtStatus status;
    assert_true(jt_status_parse("Name:\tx\nTgid:\t70\nUid:\t1\t2\t3\t4\nNSpid:\t70\t9\t1\nSigCgt:\t0000000000000004\n",
                                &status));
    assert_true(status.inner_pid == 1 && status.uid == 2 && status.caught == 4);
}

TEST(the_name_of_a_java_command_line)
{
    const char *const cases[][2] = {
        {"java -Xmx1g -cp a.jar:b com.acme.Shop x.jar", "com.acme.Shop"},
        {"java -javaagent:/x/agent.jar -jar /srv/shop.jar 1", "shop.jar"},
        {"java @options --add-opens a/b=c -m shop/com.Main", "shop/com.Main"},
        {"java @options com.acme.Shop", "com.acme.Shop"},
        {"java @options hunter2", "(null)"},
        {"java -version", "(null)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) arguments = g_strsplit(cases[i][0], " ", -1);
        assert_text(jt_launch_name(arguments), cases[i][1]);
    }
}

static char *locate(const char *membership, const char *mountinfo)
{
    g_autoptr(JtCgroup) cgroup = jt_cgroup_locate(membership, mountinfo);
    return cgroup ? g_strdup_printf("v%d %s", cgroup->v2 + 1, cgroup->directory) : NULL;
}

TEST(cgroups_on_a_host_in_a_container_and_hybrid)
{
    const char *v2 = "1 0 0:1 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n";
    const char *hybrid = "1 0 0:1 / /c/unified rw - cgroup2 cgroup2 rw\n2 0 0:2 / /c/cpu rw - cgroup cgroup rw,cpu\n"
                         "3 0 0:3 /docker/ab /c/memory rw - cgroup cgroup rw,memory\n";
    assert_text(locate("0::/pods/a\n", v2), "v2 /sys/fs/cgroup/pods/a");
    assert_text(locate("0::/\n", v2), "v2 /sys/fs/cgroup");
    assert_text(locate("0::/../sibling\n", v2), "(null)");
    assert_text(locate("0::/../sibling\n", "1 0 0:1 /../sibling /c rw - cgroup2 cgroup2 rw\n"), "v2 /c");
    assert_text(locate("4:memory:/docker/ab\n0::/\n", hybrid), "v1 /c/memory");
    assert_text(locate("4:memory:/docker/abc\n0::/\n", hybrid), "(null)");
}

static void put(const char *directory, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    if (text)
        assert_true(g_file_set_contents(path, text, -1, NULL));
    else
        g_remove(path);
}

TEST(a_v2_limit_may_be_an_ancestors)
{
    const char *const files[][2] = {
        {"memory.max", "1000\n"},
        {"memory.current", "900\n"},
        {"memory.stat", "anon 1\ninactive_file 50\nactive_file 20\n"},
        {"a/memory.max", "max\n"},
        {"a/memory.high", "max\n"},
        {"a/memory.current", "700\n"},
    };
    g_autofree char *top = g_dir_make_tmp(NULL, NULL);
    g_autofree char *leaf = g_build_filename(top, "a", NULL);
    g_mkdir(leaf, 0700);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        put(top, files[i][0], files[i][1]);
    JtCgroupMemory memory = jt_cgroup_memory(&(JtCgroup){top, leaf, true});
    assert_true(memory.limit == 1000 && memory.headroom == 170);
    assert_number(jt_cgroup_memory_shared(&(JtCgroup){top, leaf, true, -1}).headroom, 170);
    put(top, "a/memory.high", "800\n");
    memory = jt_cgroup_memory(&(JtCgroup){top, leaf, true});
    assert_true(memory.limit == 800 && memory.headroom == 100);
    g_usleep(JT_CGROUP_SHARED_US + 1); /* the age is itself the condition */
    assert_number(jt_cgroup_memory_shared(&(JtCgroup){top, leaf, true, -1}).headroom, 100);
    assert_number(jt_cgroup_memory_shared(&(JtCgroup){top, top, true, -1}).headroom, 170);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        put(top, files[i][0], NULL);
    assert_number(jt_cgroup_memory(&(JtCgroup){top, leaf, true}).limit, NAN);
    g_rmdir(leaf);
    g_rmdir(top);
}

TEST(a_kill_that_a_process_has_outlived_was_anothers)
{
    g_autofree char *top = g_dir_make_tmp(NULL, NULL);
    GStatBuf about;
    assert_int_equal(g_stat(top, &about), 0);
    JtCgroup cgroup = {.mount = top, .directory = top, .v2 = true, .inode = about.st_ino};
    put(top, "memory.events", "oom 0\noom_kill 0\n");
    JtOomWatch watch = jt_oom_watch_start(&cgroup, 0);

    put(top, "memory.events", "oom 1\noom_kill 1\n");
    jt_oom_watch_follow(&watch, &cgroup, 10);
    assert_int_equal(jt_oom_watch_ask(&watch, &cgroup, 10), JT_OOM_KILLED);
    jt_oom_watch_follow(&watch, &cgroup, 20);
    assert_int_equal(jt_oom_watch_ask(&watch, &cgroup, 20), JT_OOM_NOT_KILLED);

    put(top, "memory.events", NULL);
    g_rmdir(top);
}

TEST(an_oom_kill_is_told_after_its_cgroup_has_gone_or_been_made_anew)
{
    g_autofree char *top = g_dir_make_tmp(NULL, NULL);
    g_autofree char *slice = g_build_filename(top, "slice", NULL);
    g_autofree char *unit = g_build_filename(slice, "unit", NULL);
    g_autofree char *removed = g_build_filename(slice, "removed", NULL);
    g_mkdir_with_parents(unit, 0700);
    GStatBuf about;
    assert_int_equal(g_stat(unit, &about), 0);
    JtCgroup cgroup = {.mount = top, .directory = unit, .v2 = true, .inode = about.st_ino};
    put(slice, "memory.events", "oom 3\noom_kill 3\n");
    put(unit, "memory.events", "oom 0\noom_kill 0\n");
    JtOomWatch stale = jt_oom_watch_start(&cgroup, 0);
    JtOomWatch followed = stale;

    put(slice, "memory.events", "oom 4\noom_kill 4\n");
    jt_oom_watch_follow(&followed, &cgroup, 10);
    assert_int_equal(jt_oom_watch_ask(&stale, &cgroup, 10), JT_OOM_NOT_KILLED);

    g_rename(unit, removed);
    assert_int_equal(jt_oom_watch_ask(&stale, &cgroup, 11), JT_OOM_KILLED);
    assert_int_equal(jt_oom_watch_ask(&followed, &cgroup, 11), JT_OOM_UNKNOWN);

    g_mkdir(unit, 0700);
    put(unit, "memory.events", "oom 0\noom_kill 0\n");
    assert_int_equal(jt_oom_watch_ask(&stale, &cgroup, 12), JT_OOM_KILLED);
    assert_int_equal(jt_oom_watch_ask(&stale, &cgroup, 3600), JT_OOM_UNKNOWN);

    put(slice, "memory.events", "oom 5\noom_kill 5\n");
    jt_oom_watch_follow(&followed, &cgroup, 20);
    assert_int_equal(jt_oom_watch_ask(&followed, &cgroup, 21), JT_OOM_KILLED);

    const char *const directories[] = {unit, removed, slice, top};
    for (size_t i = 0; i < G_N_ELEMENTS(directories); i++) {
        put(directories[i], "memory.events", NULL);
        g_rmdir(directories[i]);
    }
}

TEST(free_heap_under_each_collector)
{
    const char *flags = "-XX:SoftMaxHeapSize=1 -XX:MaxHeapSize=150994944 -XX:MaxNewSize=50331648"; /* 144M, 48M */
    const char *metaspace = " Metaspace       used 188K, committed 384K\n  class space    used 7K, committed 128K\n";
    const struct {
        const char *reply;
        double free;
    } cases[] = {
        {" garbage-first heap   total 131072K, used 1024K [0x0, 0x1)\n  region size 1024K, 1 young (1024K)\n", 134},
        {"DefNew total 39296K, used 2048K\n from space 4352K,   0% used\nTenured total 87424K, used 4096K\n", 122},
        {"DefNew total 36864K, used 2048K\n eden space 24576K, 8% used\n from space 12288K, 0% used\n", 118},
        {" ZHeap           used 4M, capacity 128M, max capacity 144M\n", 131},
        {"Shenandoah Heap\n 144M max, 144M soft max, 128M committed, 140M used\n", 0},
        {"Epsilon Heap\nAllocation space:\n space 131072K,   1% used\n", NAN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *reply = g_strconcat(cases[i].reply, metaspace, NULL);
        assert_number(jt_heap_free(flags, reply) / MIB, cases[i].free);
    }
    assert_number(jt_heap_free("-XX:MaxHeapSize=150994944 -XX:MaxNewSize=125829120", cases[1].reply) / MIB, 98);
    assert_number(jt_heap_free("", cases[0].reply), NAN);
}

TEST(committed_metaspace_and_a_system_property)
{
    assert_number(jt_metaspace_committed("Usage:\n Both: 1 bytes used.\n\nVirtual space:\n"
                                         "  Non-class space:  90 bytes reserved,  7 bytes (  1%) committed\n"
                                         "             Both:  99 bytes reserved,  8 bytes (  1%) committed.\n\n"),
                  8);
    assert_number(jt_metaspace_committed("Virtual space:\n  90 bytes reserved,  7 bytes committed\n\n Both: 1\n"), 7);
    assert_number(jt_metaspace_committed(""), NAN);
    assert_number(jt_class_space_free("Virtual space:\n Non-class space:  90 bytes reserved,  7 bytes committed\n"
                                      "     Class space:  9 bytes reserved,  1 bytes ( 11%) committed\n"),
                  8);
    assert_true(isinf(jt_class_space_free("Virtual space:\n90 bytes reserved, 7 bytes committed\n")));
    assert_number(jt_class_space_free(""), NAN);
    const char *properties = "#Sun\nmy.java.io.tmpdir=/no\njava.io.tmpdir=/a\\:b/\\u00E9 c\\\\\nz=\\u1";
    assert_text(jt_system_property(properties, "java.io.tmpdir"), "/a:b/é c\\");
    assert_text(jt_system_property(properties, "z"), "u1");
    assert_null(jt_system_property(properties, "java.io"));
}

TEST(counters_cut_or_corrupted_anywhere_are_safe)
{
    const struct {
        char magic[8];
        guint32 header[6];
        guint32 entry[3];
        char type[4];
        guint32 data;
        char name[4];
        gint64 value;
    } file = {{'\xca', '\xfe', '\xc0', '\xc0', 1, 2, 0, 1}, {0, 0, 0, 0, 32, 1}, {32, 20, 0}, "J", 24, "a.b", 42};
    for (size_t i = 0; i <= 2 * sizeof file; i++) {
        size_t length = MIN(i, sizeof file);
        char *copy = memcpy(g_malloc0(length + 1), &file, length);
        if (i > sizeof file)
            copy[i - sizeof file - 1] = '\xff';
        g_autoptr(JtPerfData) counters = jt_perfdata_new(copy, length, NULL);
        double value = jt_perfdata_number(counters, "a.b");
        assert_true(i > sizeof file || (i == sizeof file ? value == 42 : isnan(value)));
        assert_null(jt_perfdata_text(counters, "a.b"));
    }
}

static bool join_line(const JtLine *line, void *lines)
{
    g_string_append_printf(lines, "%.8s:%zu|", line->text, line->length);
    return true;
}

static int reopen(void *path)
{
    return open(path, O_RDONLY);
}

static char *follow(JtTail *tail)
{
    GString *lines = g_string_new(NULL);
    JtDeadline deadline = jt_deadline(60, NULL);
    assert_true(jt_tail_read(tail, false, &deadline, join_line, lines, NULL));
    return g_string_free(lines, FALSE);
}

TEST(a_log_is_followed_through_growth_rotation_and_truncation)
{
    g_autofree char *path = NULL;
    g_auto(JtFd) fd = g_file_open_tmp(NULL, &path, NULL);
    g_autoptr(JtTail) tail = jt_tail_new(reopen(path), reopen, path);
    dprintf(fd, "one\r\ntw");
    assert_text(follow(tail), "one:3|");
    g_autofree char *endless = g_strnfill(10 * JT_MAX_LINE, 'x');
    dprintf(fd, "o\n%s\nthree\n", endless);
    assert_text(follow(tail), "two:3|xxxxxxxx:65536|three:5|");
    dprintf(fd, "late\n");
    assert_true(g_file_set_contents(path, "new file\n", -1, NULL));
    assert_text(follow(tail), "late:4|new file:8|");
    assert_int_equal(truncate(path, 3), 0);
    assert_text(follow(tail), "");
    assert_text(follow(tail), "new:3|");
    g_unlink(path);
}

RUN(T(a_process_name_may_hold_anything), T(the_name_of_a_java_command_line),
    T(cgroups_on_a_host_in_a_container_and_hybrid), T(a_v2_limit_may_be_an_ancestors),
    T(a_kill_that_a_process_has_outlived_was_anothers),
    T(an_oom_kill_is_told_after_its_cgroup_has_gone_or_been_made_anew), T(free_heap_under_each_collector),
    T(committed_metaspace_and_a_system_property), T(counters_cut_or_corrupted_anywhere_are_safe),
    T(a_log_is_followed_through_growth_rotation_and_truncation))

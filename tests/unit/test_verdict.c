#include "core/model/targets_pane.h"
#include "tests/unit/scenario.h"

#define SPINNING "'threads':{'rows':[{'name':'report-7','id':44,'kind':'application','cpu':0.97}]}"
#define COMPILED "'interpreter':{'rows':[{'method':'(compiled code)','samples':400,'share':1}]}"
#define HOG "'memstat':{'rows':[{'method':'a.B::c()V','compiler':'c2','result':'running','last':209715200}]}"
#define NEARLY_FULL "{'memory_limit':1073741824,'headroom':1048576}"

static void expect(const char *target, const char *changes, const char *verdict, const char *summary, const char *rules)
{
    g_autoptr(JtSnapshot) snapshot = judge(scenario(target, changes));
    assert_contains(snapshot->summary, summary);
    assert_string_equal(jt_diagnosis_name(snapshot->diagnosis), verdict);
    assert_text(findings_in(snapshot, JT_OVERVIEW_RULE), rules);
    assert_string_equal(jt_row_text(jt_snapshot_first_row(snapshot, jt_targets_plugin.schema), JT_TARGETS_VERDICT),
                        verdict);
}

TEST(clear_says_where_the_cpu_and_the_memory_go)
{
    expect("{}", "{}", "clear",
           "It is not the JIT: the JVM is idle, at 1.0% of a core, and the Java heap holds 70M of its 100M.", "");
    expect("{}", "{'panes':{" SPINNING "," COMPILED "}}", "clear", "the thread report-7 is using 97% of a core",
           "busy-thread");
    expect("{}", "{'panes':{'threads':{'rows':[{'name':'GC Thread#0','id':9,'kind':'gc','cpu':1.8}]}}}", "clear",
           "garbage collection (GC) is using 180% of a core", "busy-gc");
    expect("{}", "{'panes':{'threads':{'rows':[{'name':'(ended)','cpu':0.8}]}," COMPILED "}}", "clear",
           "short-lived threads are using 80% of a core", "");
    expect("{}", "{'panes':{'threads':{'rows':[{'name':'(ended)','cpu':0.8}]}}}", "unknown", "too soon to be sampled",
           "");
}

TEST(memory_outside_the_heap_is_named_whether_or_not_it_still_grows)
{
    expect("{'rss':734003200}",
           "{'panes':{'memory':{'rows':[{'area':'heap','rss':1},{'area':'other','rss':629145600}]}}}", "clear",
           "JIT: other memory outside the heap, such as direct buffers, holds 600M of its 700M", "native-memory");
    expect("{'rss':734003200}",
           "{'panes':{'memory':{'rows':[{'area':'heap','rss':524288000},"
           "{'area':'other','rss':209715200,'change':104857600,'seconds':10}]}}}",
           "clear", "direct buffers, has grown by 100M in 10s, to 200M", "memory-growth");
}

TEST(a_heap_that_cannot_be_told_apart_is_not_called_direct_buffers)
{
    expect("{'rss':734003200}", "{'panes':{'memory':{'rows':[{'area':'heap'},{'area':'other','rss':734003200}]}}}",
           "clear", "and the RSS is 700M.", "");
}

TEST(a_full_cgroup_is_no_fault_of_the_jit_by_itself)
{
    expect(NEARLY_FULL, "{}", "clear", "It is not the JIT: its cgroup is nearly out of memory; the JVM is idle",
           "memory-headroom");
    expect(NEARLY_FULL, "{'panes':{" HOG "}}", "at-fault",
           "The JIT is at fault: one compile of a.B::c has taken too much memory.", "compile-memory|memory-headroom");
}

TEST(a_kill_is_told_before_the_full_cgroup_that_led_to_it)
{
    const char *alerts =
        "{'alerts':[{'rule':'memory-headroom','subject':'shop','message':'full','severity':'critical'},"
        "{'rule':'target-ended','subject':'shop','message':'killed','severity':'critical'}]}";
    g_autoptr(JtSnapshot) snapshot = scenario("{}", alerts);
    jt_plugins_conclude(jt_plugins, snapshot, JT_NOW);
    assert_contains(snapshot->summary, "it was killed for lack of memory");
    assert_text(findings_in(snapshot, JT_OVERVIEW_RULE), "target-ended|memory-headroom");
}

TEST(a_busy_jit_is_warming_unless_the_collector_takes_far_more)
{
    expect("{'calm':0,'recent_rate':250}",
           "{'panes':{'threads':{'rows':[{'name':'C2','id':9,'kind':'compiler','cpu':0.9}]}}}", "warming",
           "still warming up: it is using 90% of a core, for 250 compiles a second.", "warm-up");
    expect("{'calm':0}",
           "{'panes':{'threads':{'rows':[{'name':'C2','id':9,'kind':'compiler','cpu':0.2},"
           "{'name':'GC','id':8,'kind':'gc','cpu':1.5}]}}}",
           "clear", "garbage collection", "warm-up|busy-gc");
}

TEST(a_warm_up_that_new_classes_keep_going_says_so)
{
    const char *busy = "{'panes':{'threads':{'rows':[{'name':'C2','id':9,'kind':'compiler','cpu':0.4}]}}}";
    expect("{'calm':0,'uptime':180,'class_rate':30}", busy, "warming", "core; 30 new classes a second", "warm-up");
    expect("{'calm':0,'uptime':20,'class_rate':30}", busy, "warming", "40% of a core.", "warm-up");
    expect("{'calm':0,'uptime':180,'class_rate':1}", busy, "warming", "40% of a core.", "warm-up");
}

#define NO_C2 "'flags':{'rows':[{'flag':'-XX:TieredStopAtLevel=1','effect':'C2 is off'}]}"

TEST(a_busy_program_without_c2_does_not_clear_the_jit)
{
    expect("{}", "{'panes':{" SPINNING "," COMPILED "," NO_C2 "}}", "unknown",
           "97% of a core, but -XX:TieredStopAtLevel=1 leaves it with C1's slower code", "c2-off|busy-thread");
    expect("{}", "{'panes':{" NO_C2 "}}", "clear", "idle", "");
}

TEST(what_cannot_be_seen_is_not_ruled_out)
{
    expect("{}", "{'panes':{'deopts':{'state':'unavailable','reason':'run jittop as root'}}}", "unknown",
           "jittop cannot see recompiles and traps: run jittop as root.", "");
    expect("{'calm':0}", "{'panes':{'codecache':{'state':'stale','reason':'it does not answer'}}}", "unknown",
           "jittop cannot see the code cache: it does not answer.", "warm-up");
    expect("{}", "{'panes':{" SPINNING ",'interpreter':{'state':'unavailable','reason':'no right'}}}", "unknown",
           "report-7 is using 97% of a core, but jittop cannot see whether the busy code is compiled: no right.",
           "busy-thread");
    expect("{}", "{'panes':{'interpreter':{'state':'unavailable','reason':'no right'}}}", "clear", "idle", "");
}

TEST(time_in_the_jvm_may_be_traps_where_those_cannot_be_seen)
{
    const char *native =
        "{'panes':{" SPINNING ",'interpreter':{'rows':[{'method':'(JVM or native code)','samples':400,'share':1}]}}}";
    expect("{'access':'memory'}", native, "unknown", "as in a storm of traps", "busy-thread");
    expect("{}", native, "clear", "report-7", "busy-thread");
    expect("{'access':'memory'}", "{'panes':{" SPINNING ",'interpreter':{'partial':'no right'}}}", "unknown",
           "a storm of traps cannot be ruled out", "busy-thread");
}

TEST(the_first_seconds_give_no_verdict)
{
    expect("{'calm':null}", "{}", "unknown", "There is no verdict yet", "");
    expect("{'calm':3}", "{'panes':{" SPINNING "," COMPILED "}}", "unknown", "a few seconds", "busy-thread");
    expect("{'calm':0}", "{'panes':{'deopts':{'rows':[{'method':'a.B::c','verdict':'suspect','deopts':40}]}}}",
           "unknown", "a.B::c is being deoptimised again and again", "possible-storm|warm-up");
    expect("{'calm':0}", "{'panes':{'compiles':{'rows':[{'method':'a.B::c','state':'running','cpu':7}]}}}", "unknown",
           "one compile of a.B::c has run for at least 7", "long-compile|warm-up");
}

TEST(a_huge_method_is_blamed_only_with_samples)
{
    expect("{}",
           "{'panes':{" SPINNING ",'interpreter':{'partial':'no right','rows':[{'method':'a.B::c','too_large':true,"
           "'bytecodes':9000}]}}}",
           "unknown", "a.B::c is never compiled, and without samples", "uncompiled-method|busy-thread");
    expect("{}", "{'panes':{" SPINNING ",'interpreter':{'partial':'no right'}}}", "clear", "report-7", "busy-thread");
}

TEST(hot_code_that_stays_interpreted_is_a_fault_once_the_jit_is_calm)
{
    const char *hot = "{'panes':{" SPINNING ",'interpreter':{'rows':[{'method':'a.B::c','samples':400,'share':1}]}}}";
    expect("{}", hot, "at-fault", "a.B::c is hot, and stays interpreted", "interpreted-method");
    const char *spread = "{'panes':{" SPINNING ",'interpreter':{'rows':[{'method':'a.B::c','samples':80,'share':0.2},"
                         "{'method':'(other interpreted methods)','samples':320,'share':0.8}]}}}";
    expect("{'recent_rate':0}", spread, "at-fault", "a.B::c is hot", "interpreted-method");
    expect("{'recent_rate':8}", spread, "warming", "it has little to do", "busy-thread");
    expect("{'calm':0}", hot, "warming", "100% of the samples interpreted", "warm-up|busy-thread");
}

TEST(the_compilers_memory_counts_with_no_one_compile_to_blame)
{
    expect("{'rss':524288000}", "{'panes':{'memory':{'rows':[{'area':'compiler','rss':314572800}]}}}", "at-fault",
           "the compiler holds at least 300M of the process's 500M", "compiler-memory");
    expect("{}", "{'panes':{'memory':{'rows':[{'area':'compiler','rss':62914560}]}}}", "clear",
           "the compiler's memory holds 60M of its 100M, which is too little to blame.", "");
}

TEST(a_compile_under_its_level_is_named_if_it_has_most_of_the_compilers_memory)
{
    const char *start = "{'panes':{'memory':{'rows':[{'area':'compiler','rss':157286400}]},"
                        "'compiles':{'rows':[{'method':'a.B::c','state':'running','growth':";
    g_autofree char *most = g_strconcat(start, "104857600}]}}}", NULL);
    g_autofree char *some = g_strconcat(start, "52428800}]}}}", NULL);
    expect("{'rss':220200960}", most, "at-fault", "210M, most of it for one compile of a.B::c.", "compiler-memory");
    expect("{'rss':220200960}", some, "at-fault", "150M of the process's 210M.", "compiler-memory");
}

TEST(a_ring_decides_the_verdict_only_of_a_program_with_no_jit)
{
    const char *ring = "'panes':{'rings':{'rows':[{'name':'out','kind':'queue','occupancy':1}]}}}";
    g_autofree char *in_jvm = g_strconcat("{", ring, NULL);
    g_autofree char *in_probe = g_strconcat("{'runtime':'probe',", ring, NULL);
    expect("{}", in_jvm, "clear", "It is not the JIT: the queue 'out' is full;", "ring-full");
    expect("{}", in_probe, "at-fault", "The queue 'out' is full.", "ring-full");
}

TEST(an_alert_that_is_over_counts_only_for_the_whole_watch_and_only_once)
{
    g_autoptr(JtSnapshot) snapshot =
        scenario("{}", "{'alerts':[{'rule':'deopt-storm','subject':'a.B::c','message':'first','state':'resolved',"
                       "'since':'2026-01-01T00:00:00.000Z'},{'rule':'deopt-storm','subject':'a.B::c',"
                       "'message':'a.B::c came again','state':'resolved','since':'2026-01-01T00:01:00.000Z'}]}");
    jt_plugins_conclude(jt_plugins, snapshot, JT_NOW);
    assert_int_equal(snapshot->diagnosis, JT_DIAGNOSIS_CLEAR);
    jt_plugins_conclude(jt_plugins, snapshot, JT_WHOLE_WATCH);
    assert_string_equal(snapshot->summary, "The JIT was at fault: it kept deoptimising a.B::c.");
    assert_text(findings_in(snapshot, JT_OVERVIEW_EVIDENCE), "it came again");
}

TEST(a_frozen_jvm_is_not_idle)
{
    expect("{'frozen':true}", "{}", "unknown", "SIGCONT", "");
}

TEST(one_full_code_heap_is_no_fault_while_another_has_room)
{
    expect("{}",
           "{'panes':{'codecache':{'rows':[{'heap':'a','occupancy':0.99,'used':99,'size':100},"
           "{'heap':'b','occupancy':0.1,'used':100,'size':1000}]}}}",
           "clear", "idle", "code-cache");
}

TEST(a_compile_that_is_long_over_is_blamed_only_for_the_whole_watch)
{
    g_autoptr(JtSnapshot) snapshot =
        judge(scenario("{}", "{'panes':{'memstat':{'rows':[{'method':'a.B::c','compiler':'c2','last':209715200}]}}}"));
    assert_int_equal(snapshot->diagnosis, JT_DIAGNOSIS_AT_FAULT);
    snapshot->time += 3 * G_TIME_SPAN_MINUTE;
    snapshot->diagnosis = JT_UNDIAGNOSED;
    jt_plugins_conclude(jt_plugins, snapshot, JT_NOW);
    assert_int_equal(snapshot->diagnosis, JT_DIAGNOSIS_CLEAR);
    jt_plugins_conclude(jt_plugins, snapshot, JT_WHOLE_WATCH);
    assert_int_equal(snapshot->diagnosis, JT_DIAGNOSIS_AT_FAULT);
}

TEST(a_verdict_and_its_notes_stand_where_the_panes_behind_them_are_missing)
{
    g_autoptr(JtSnapshot) snapshot = judge(scenario("{}", "{'panes':{" SPINNING "," COMPILED "}}"));
    for (guint i = snapshot->panes->len; i-- > 0;)
        if (((const JtTable *)snapshot->panes->pdata[i])->schema != jt_overview_plugin.schema)
            g_ptr_array_remove_index(snapshot->panes, i);
    JtAlert own = {.rule = (char *)"threshold:targets.rss", .subject = (char *)"Shop", .message = (char *)"large"};
    g_ptr_array_add(snapshot->alerts, jt_alert_copy(&own));
    jt_plugins_conclude(jt_plugins, snapshot, JT_WHOLE_WATCH);
    assert_contains(snapshot->summary, "It is not the JIT: the thread report-7");
    assert_text(findings_in(snapshot, JT_OVERVIEW_RULE), "threshold:targets.rss|busy-thread");
}

/* `others` are more rows of deopts, beside one in a storm of that kind. */
static void expect_of_storm(const char *kind, const char *others, const char *summary)
{
    g_autofree char *changes = g_strdup_printf("{'panes':{'deopts':{'rows':[{'method':'a.B::caller','deopts':40,"
                                               "'count':40,'rate':6,'verdict':'storm','storm':'%s'},%s]}}}",
                                               kind, others);
    expect("{}", changes, "at-fault", summary, "deopt-storm");
}

TEST(methods_that_recompile_together_are_named_together)
{
    const char *callee = "{'method':'a.B::callee','count':28,'rate':5,'verdict':'warming'}";
    expect_of_storm("recompiles", callee, "it keeps deoptimising a.B::caller and a.B::callee.");
    expect_of_storm("recompiles", "{'method':'a.B::c','count':20,'rate':3},{'method':'a.B::d','count':30,'rate':3}",
                    "a.B::caller, a.B::d and a.B::c.");
    expect_of_storm("recompiles",
                    "{'method':'a.B::c','count':21,'rate':3},{'method':'a.B::d','count':22,'rate':3},"
                    "{'method':'a.B::e','count':23,'rate':3},{'method':'a.B::f','count':10,'rate':2}",
                    "a.B::caller, a.B::e, a.B::d, a.B::c and 1 more.");
    expect_of_storm("traps", callee, "deoptimising a.B::caller.");
}

TEST(a_method_that_does_not_keep_up_with_a_storm_is_not_named)
{
    const char *alone = "deoptimising a.B::caller.";
    expect_of_storm("recompiles", "{'method':'a.B::few','count':9,'rate':6}", alone);
    expect_of_storm("recompiles", "{'method':'a.B::over','count':400,'rate':0}", alone);
    expect_of_storm("recompiles", "{'method':'Object#price','compiler':'truffle','count':40,'rate':6}", alone);
    expect_of_storm("recompiles", "{'key':'twin','method':'a.B::caller','count':30,'rate':6}", alone);
}

TEST(a_name_is_not_taken_for_part_of_the_sentence)
{
    expect("{}", "{'alerts':[{'rule':'deopt-storm','subject':'{a|b}{}%s','message':'x'}]}", "at-fault",
           "it keeps deoptimising {a|b}{}%s.", "deopt-storm");
}

RUN(T(clear_says_where_the_cpu_and_the_memory_go), T(memory_outside_the_heap_is_named_whether_or_not_it_still_grows),
    T(a_heap_that_cannot_be_told_apart_is_not_called_direct_buffers), T(a_full_cgroup_is_no_fault_of_the_jit_by_itself),
    T(a_kill_is_told_before_the_full_cgroup_that_led_to_it),
    T(a_busy_jit_is_warming_unless_the_collector_takes_far_more), T(a_warm_up_that_new_classes_keep_going_says_so),
    T(a_busy_program_without_c2_does_not_clear_the_jit), T(what_cannot_be_seen_is_not_ruled_out),
    T(time_in_the_jvm_may_be_traps_where_those_cannot_be_seen), T(the_first_seconds_give_no_verdict),
    T(a_huge_method_is_blamed_only_with_samples), T(hot_code_that_stays_interpreted_is_a_fault_once_the_jit_is_calm),
    T(the_compilers_memory_counts_with_no_one_compile_to_blame),
    T(a_compile_under_its_level_is_named_if_it_has_most_of_the_compilers_memory),
    T(a_ring_decides_the_verdict_only_of_a_program_with_no_jit),
    T(an_alert_that_is_over_counts_only_for_the_whole_watch_and_only_once), T(a_frozen_jvm_is_not_idle),
    T(one_full_code_heap_is_no_fault_while_another_has_room),
    T(a_compile_that_is_long_over_is_blamed_only_for_the_whole_watch),
    T(a_verdict_and_its_notes_stand_where_the_panes_behind_them_are_missing),
    T(methods_that_recompile_together_are_named_together), T(a_method_that_does_not_keep_up_with_a_storm_is_not_named),
    T(a_name_is_not_taken_for_part_of_the_sentence))

/* When the rules fire, and what they advise. */
#include "tests/unit/scenario.h"

#define HOG "'memstat':{'rows':[{'method':'a.B::c()V','compiler':'c2','result':'running','last':209715200}]}"

static char *findings(const char *target, const char *changes, int column)
{
    g_autoptr(JtSnapshot) snapshot = judge(scenario(target, changes));
    return findings_in(snapshot, column);
}

static char *rules_for(const char *pane, const char *row)
{
    g_autofree char *changes = g_strdup_printf("{'panes':{'%s':{'rows':[{%s}]}}}", pane, row);
    return findings("{}", changes, JT_OVERVIEW_RULE);
}

TEST(advice_on_a_runaway_compile_fits_the_jvm)
{
#ifdef __x86_64__
    const char *stop = "` stops it";
#else
    const char *stop = " --force` stops it, at the risk of crashing this JDK";
#endif
    g_autofree char *both =
        g_strconcat("`jittop stop 42 a.B::c", stop, ", and `jittop ceiling set 42 a.B::c --nodes 15000` caps it", NULL);
    assert_text(findings("{}", "{'panes':{" HOG "}}", JT_OVERVIEW_ADVICE), both);
    assert_text(findings("{'memory':false}", "{'panes':{" HOG "}}", JT_OVERVIEW_ADVICE),
                "`jittop ceiling set 42 a.B::c --nodes 15000` caps it");
    assert_text(findings("{'access':'memory'}", "{'version':'1.8.0_472','panes':{" HOG "}}", JT_OVERVIEW_ADVICE),
                "`jittop stop 42 a.B::c --force` stops it, at the risk of crashing this JDK, and at the next launch, "
                "-XX:CompileCommand=option,a.B::c,uintx,MaxNodeLimit,15000 caps it");
    assert_text(findings("{'access':'file'}", "{'state':'file','panes':{" HOG "}}", JT_OVERVIEW_ADVICE),
                "at the next launch, -XX:CompileCommand=option,a.B::c,intx,MaxNodeLimit,15000 caps it");
}

TEST(a_name_stays_one_word_in_a_command)
{
    g_autofree char *advice =
        findings("{}", "{'panes':{'memstat':{'rows':[{'method':'a.B$C::$x','compiler':'c2','last':209715200}]}}}",
                 JT_OVERVIEW_ADVICE);
    assert_contains(advice, "set 42 'a.B$C::$x' --nodes");
}

TEST(a_compile_is_long_by_its_cpu_where_that_is_known)
{
    assert_text(rules_for("compiles", "'method':'a.B::c','state':'running','age':11,'cpu':11"), "compile-time");
    assert_text(rules_for("compiles", "'method':'a.B::c','state':'running','age':11"), "compile-time");
    assert_text(rules_for("compiles", "'method':'a.B::c','state':'running','age':600,'cpu':0.1"), "");
    assert_text(rules_for("compiles", "'method':'a.B::c','state':'queued','age':600"), "");
}

TEST(a_huge_method_must_be_hot)
{
    assert_text(rules_for("interpreter", "'method':'a.B::c','too_large':true,'share':0.2,'samples':80"), "huge-method");
    assert_text(rules_for("interpreter", "'method':'a.B::c','too_large':true,'share':0.05,'samples':80"), "");
    assert_text(rules_for("interpreter", "'method':'a.B::c','too_large':true,'share':1,'samples':9"), "");
}

TEST(a_code_cache_churns_only_if_it_is_short_of_room_and_frees_what_it_makes)
{
    assert_text(rules_for("codecache", "'heap':'h','size':3000,'used':2100,'making':50,'freeing':45"), "code-cache");
    assert_text(rules_for("codecache", "'heap':'h','size':3000,'used':2100,'making':50,'freeing':5"), "");
    assert_text(rules_for("codecache", "'heap':'h','size':3000,'used':2100,'making':5,'freeing':5"), "");
    assert_text(rules_for("codecache", "'heap':'h','size':3000,'used':900,'making':500,'freeing':500"), "");
}

static JtSnapshot *end_with(const char *compile, bool was_oom_killed)
{
    g_autofree char *changes =
        g_strdup_printf("{'state':'gone','panes':{'targets':{'state':'stale'},'compiles':{'state':'stale','rows':"
                        "[{'key':'1','method':'a.B::c','compiler':'c2','state':'running','age':1,%s}]}}}",
                        compile);
    JtSnapshot *snapshot = scenario("{'memory_limit':268435456,'headroom':100000000}", changes);
    snapshot->was_oom_killed = was_oom_killed;
    return judge(snapshot);
}

TEST(an_ending_blames_only_a_compile_that_was_large_or_long)
{
    g_autoptr(JtSnapshot) innocent = end_with("'growth':2000000", false);
    g_autoptr(JtSnapshot) large = end_with("'growth':200000000", false);
    g_autoptr(JtSnapshot) endless = end_with("'cpu':30", false);
    assert_int_equal(innocent->alerts->len, 0);
    assert_null(strstr(innocent->summary, "a.B::c"));
    assert_string_equal(large->summary, "The JIT was at fault: the process ended in a runaway compile of a.B::c.");
    assert_text(findings_in(large, JT_OVERVIEW_ADVICE),
                "at the next launch, -XX:CompileCommand=option,a.B::c,intx,MaxNodeLimit,15000 caps it");
    assert_text(findings_in(endless, JT_OVERVIEW_RULE), "target-ended");
}

TEST(an_oom_kill_is_an_alert_whoever_took_the_memory)
{
    g_autoptr(JtSnapshot) innocent = end_with("'growth':2000000", true);
    g_autoptr(JtSnapshot) under_level = end_with("'growth':100000000", true);
    assert_text(findings_in(innocent, JT_OVERVIEW_RULE), "target-ended");
    assert_contains(innocent->summary, "it was not the JIT: it was killed for lack of memory;");
    assert_int_equal(under_level->diagnosis, JT_DIAGNOSIS_AT_FAULT);
}

RUN(T(advice_on_a_runaway_compile_fits_the_jvm), T(a_name_stays_one_word_in_a_command),
    T(a_compile_is_long_by_its_cpu_where_that_is_known), T(a_huge_method_must_be_hot),
    T(a_code_cache_churns_only_if_it_is_short_of_room_and_frees_what_it_makes),
    T(an_ending_blames_only_a_compile_that_was_large_or_long), T(an_oom_kill_is_an_alert_whoever_took_the_memory))

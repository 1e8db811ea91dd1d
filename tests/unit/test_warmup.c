/* The warmup pane's verdict on a stand-in runtime, whose events are made up second by second. */
#include "core/model/query.h"
#include "core/target/target.h"
#include "plugins/registry.h"
#include "plugins/warmup/pane.h"
#include "tests/unit/unit.h"

/* What happens in each second of a stretch. */
typedef struct {
    int seconds, compiles, interpreted, compiled;
} Stretch;

static const JtOrigin origin = {.route = "toy", .timing = JT_TIMED_BY_LOOK, .rank = 1, .shallow = true};
static Stretch now;
static double compiles_so_far;

static void *open_toy(JtContext *context)
{
    return context;
}

static void read_events(void *state)
{
    const JtJitSink *sink = jt_event_merger_sink(((const JtContext *)state)->events);
    JtJitEvent total = jt_jit_event(JT_JIT_TOTAL, &origin, 0);
    compiles_so_far += now.compiles;
    total.weight = compiles_so_far;
    jt_jit_emit(sink, &total);
    for (int i = 0; i < now.interpreted + now.compiled; i++) {
        JtFrame frame = {.method = "a.B::c", .type = i < now.interpreted ? JT_FRAME_INTERPRETED : JT_FRAME_COMPILED};
        JtJitEvent sample = jt_jit_event(JT_JIT_SAMPLE, &origin, 0);
        sample.frames = &frame;
        sample.depth = 1;
        jt_jit_emit(sink, &sample);
    }
}

static void free_source(JtSource *source)
{
    g_free(source);
}

static char *verdict_after(Stretch first, Stretch second)
{
    static const JtRuntime toy = {.name = "toy", .open = open_toy, .read_events = read_events};
    static const JtRuntime *const runtimes[] = {&toy, NULL};
    static const JtSourceOps ops = {.free = free_source};
    JtSource *source = g_new(JtSource, 1);
    *source = (JtSource){.ops = &ops, .identity = {.id = g_strdup("1"), .name = g_strdup("toy")}};
    JtSettings *settings = jt_settings_new(jt_plugins);
    settings->policy.runtimes = runtimes;
    JtTarget *target = jt_target_of_source(source, settings);
    JtDemand demand = {JT_PANE_BIT(jt_plugins_index(jt_plugins, &jt_warmup_plugin)), .open = true};
    char *verdict = NULL;
    for (int time = 1; time <= first.seconds + second.seconds; time++) {
        now = time <= first.seconds ? first : second;
        g_autoptr(GPtrArray) snapshots =
            jt_target_sample(target, &demand, (JtMoment){time, (gint64)time * G_USEC_PER_SEC});
        const JtTable *pane = jt_snapshot_pane(snapshots->pdata[0], jt_warmup_plugin.schema);
        g_autoptr(GPtrArray) newest_first = jt_query_run(&(JtQuery){0}, pane);
        g_free(verdict);
        verdict = g_strdup(jt_row_text(newest_first->pdata[0], JT_WARMUP_VERDICT));
    }
    jt_target_free(target);
    jt_settings_free(settings);
    return verdict;
}

static const Stretch start = {.seconds = 5, .compiles = 300, .interpreted = 60, .compiled = 20};

TEST(it_is_warming_only_while_the_compiler_works)
{
    assert_text(verdict_after(start, start), "warming");
    assert_text(verdict_after(start, (Stretch){.seconds = 12, .interpreted = 78, .compiled = 2}), "stalled");
    assert_text(verdict_after(start, (Stretch){.seconds = 12, .interpreted = 2, .compiled = 78}), "converged");
}

TEST(it_never_converges_on_samples_that_are_mostly_interpreted)
{
    assert_text(verdict_after(start, (Stretch){.seconds = 12, .interpreted = 1}), "quiet");
    assert_text(verdict_after((Stretch){.seconds = 20, .compiled = 80}, (Stretch){.seconds = 1, .interpreted = 40}),
                "stalled");
}

RUN(T(it_is_warming_only_while_the_compiler_works), T(it_never_converges_on_samples_that_are_mostly_interpreted))

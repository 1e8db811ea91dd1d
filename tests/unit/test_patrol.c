/* The guard's decisions, on made-up compiles and a made-up clock. */
#include "plugins/guard/patrol.h"
#include "tests/unit/unit.h"

#define MOST_IDS 32

typedef struct {
    JtSentry sentry;
    int orders[MOST_IDS];
    JtStopProgress progress;
    GString *told; /* each event's name and method */
    JtSettings settings;
    JtGuardPlan plan, dry_plan;
    JtIdentity target;
    JtScribe *scribe;
    JtPatrol *patrol;
    double now;
} Rig;

static bool may_stop(G_GNUC_UNUSED JtSentry *sentry, const JtCompile *compile, G_GNUC_UNUSED JtForce force,
                     GError **error)
{
    return g_str_equal(compile->compiler, "c2") || jt_fail(error, JT_ERROR_UNSUPPORTED, "not C2");
}

static bool stop(JtSentry *sentry, const JtCompile *compile, G_GNUC_UNUSED JtForce force, G_GNUC_UNUSED GError **error)
{
    ((Rig *)sentry)->orders[(int)compile->id]++;
    return true;
}

static JtStopProgress follow(JtSentry *sentry, G_GNUC_UNUSED double id, G_GNUC_UNUSED GError **error)
{
    return ((Rig *)sentry)->progress;
}

static void take_event(const JtGuardEvent *event, void *data)
{
    g_string_append_printf(((Rig *)data)->told, "%s %s;", jt_guard_event_name(event->kind), event->method);
}

/* Its scribe is in a dry run, and so writes nothing. */
static Rig *rig_new(JtRequestMode mode)
{
    static const JtSentryOps ops = {.may_stop = may_stop, .stop = stop, .follow = follow};
    Rig *rig = g_new(Rig, 1);
    *rig = (Rig){.sentry = {.ops = &ops}, .told = g_string_new(NULL), .settings.policy.timeout = 5};
    rig->plan = (JtGuardPlan){
        .settings = &rig->settings,
        .levels = JT_USUAL_GUARD_LEVELS,
        .mode = mode,
        .sink = {.take = take_event, .data = rig},
    };
    rig->dry_plan.mode = JT_DRY_RUN;
    rig->scribe = jt_scribe_new(&rig->dry_plan, &rig->target, NULL, &(JtProcess){0});
    rig->patrol = jt_patrol_new(&rig->plan, &rig->target, &rig->sentry, rig->scribe);
    return rig;
}

static void rig_free(Rig *rig)
{
    jt_patrol_free(rig->patrol);
    jt_scribe_free(rig->scribe);
    g_string_free(rig->told, TRUE);
    g_free(rig);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

static JtCompile c2(int id, const char *method, double megabytes)
{
    return (JtCompile){.id = id, .method = method, .compiler = "c2", .growth = megabytes * MIB};
}

/* The list ends with a compile of no method. */
static void go_round(Rig *rig, double seconds_later, double free_megabytes, const JtCompile *compiles)
{
    g_autoptr(GArray) running = g_array_new(FALSE, FALSE, sizeof(JtCompile));
    for (; compiles->method; compiles++)
        g_array_append_vals(running, compiles, 1);
    rig->now += seconds_later;
    jt_patrol_round(rig->patrol, running, free_megabytes * MIB, rig->now);
}

#define ROUND(rig, later, headroom, ...) go_round(rig, later, headroom, (JtCompile[]){__VA_ARGS__, {0}})

TEST(a_compile_is_told_once_and_what_came_of_it_is_said)
{
    g_autoptr(Rig) rig = rig_new(JT_FOR_REAL);
    ROUND(rig, 0, NAN, c2(1, "a", 511), c2(2, "unknown", NAN));
    assert_int_equal(rig->orders[1] + rig->orders[2], 0);
    ROUND(rig, 1, NAN, c2(1, "a", 512));
    ROUND(rig, 4, NAN, c2(1, "a", 600));
    assert_string_equal(rig->told->str, "");
    ROUND(rig, 1, NAN, c2(1, "a", 700));
    ROUND(rig, 9, NAN, c2(1, "a", 800));
    rig->progress = JT_STOP_HEEDED;
    ROUND(rig, 1, NAN, {0});
    ROUND(rig, 1, NAN, {0});
    assert_string_equal(rig->told->str, "unheeded a;stopped a;");
    assert_int_equal(rig->orders[1], 1);
    assert_false(jt_patrol_is_busy(rig->patrol));
}

TEST(a_compile_that_finishes_first_is_not_called_stopped)
{
    g_autoptr(Rig) rig = rig_new(JT_FOR_REAL);
    rig->progress = JT_STOP_OVERTAKEN;
    ROUND(rig, 0, NAN, {.id = 1, .method = "slow", .compiler = "c2", .cpu = 300});
    assert_string_equal(rig->told->str, "finished slow;");
}

TEST(for_headroom_only_the_largest_is_stopped_and_only_if_it_has_grown)
{
    g_autoptr(Rig) rig = rig_new(JT_FOR_REAL);
    ROUND(rig, 0, 1, c2(3, "innocent", 31));
    assert_null(jt_patrol_chief_suspect(rig->patrol));
    ROUND(rig, 0, 64, c2(1, "second", 40), c2(2, "largest", 90));
    assert_int_equal(rig->orders[2], 0);
    ROUND(rig, 0, 63, c2(1, "second", 40), c2(2, "largest", 90));
    ROUND(rig, 0, 40, c2(1, "second", 40), c2(2, "largest", 90));
    assert_true(rig->orders[1] == 0 && rig->orders[2] == 1);
    ROUND(rig, 0, 31, c2(1, "second", 40), c2(2, "largest", 90), c2(3, "innocent", 31));
    assert_true(rig->orders[1] == 1 && rig->orders[2] == 1 && rig->orders[3] == 0);
}

TEST(a_compile_that_cannot_be_stopped_is_told_of_once_and_shields_no_other)
{
    g_autoptr(Rig) rig = rig_new(JT_FOR_REAL);
    JtCompile by_c1 = {.id = 1, .method = "c1", .compiler = "c1", .growth = 100 * MIB};
    for (int i = 0; i < 30; i++)
        ROUND(rig, 0.1, 50, by_c1, c2(2, "b", 40));
    assert_string_equal(rig->told->str, "refused c1;");
    assert_int_equal(rig->orders[2], 1);
}

TEST(the_eleventh_stop_of_a_minute_waits_for_the_next)
{
    g_autoptr(Rig) rig = rig_new(JT_FOR_REAL);
    rig->progress = JT_STOP_HEEDED;
    for (int id = 1; id <= 10; id++)
        ROUND(rig, 1, NAN, c2(id, "a", 600));
    g_string_truncate(rig->told, 0);
    for (int second = 11; second <= 60; second++)
        ROUND(rig, 1, NAN, c2(11, "b", 600));
    assert_int_equal(rig->orders[11], 0);
    ROUND(rig, 1, NAN, c2(11, "b", 600));
    assert_string_equal(rig->told->str, "refused b;stopped b;");
}

TEST(a_dry_run_gives_no_order)
{
    g_autoptr(Rig) rig = rig_new(JT_DRY_RUN);
    for (int i = 0; i < 3; i++)
        ROUND(rig, 1, 10, c2(1, "a", 600));
    assert_string_equal(rig->told->str, "would-stop a;");
    assert_int_equal(rig->orders[1], 0);
}

TEST(a_suspect_is_kept_for_a_moment_after_its_compile_has_gone)
{
    g_autoptr(Rig) rig = rig_new(JT_FOR_REAL);
    ROUND(rig, 0, NAN, c2(1, "ordinary", 100));
    assert_null(jt_patrol_chief_suspect(rig->patrol));
    ROUND(rig, 0, NAN, c2(1, "large", 130), c2(2, "larger", 200));
    ROUND(rig, 0.1, NAN, {0});
    assert_string_equal(jt_patrol_chief_suspect(rig->patrol)->method, "larger");
    ROUND(rig, 1, NAN, {0});
    assert_null(jt_patrol_chief_suspect(rig->patrol));
}

RUN(T(a_compile_is_told_once_and_what_came_of_it_is_said), T(a_compile_that_finishes_first_is_not_called_stopped),
    T(for_headroom_only_the_largest_is_stopped_and_only_if_it_has_grown),
    T(a_compile_that_cannot_be_stopped_is_told_of_once_and_shields_no_other),
    T(the_eleventh_stop_of_a_minute_waits_for_the_next), T(a_dry_run_gives_no_order),
    T(a_suspect_is_kept_for_a_moment_after_its_compile_has_gone))

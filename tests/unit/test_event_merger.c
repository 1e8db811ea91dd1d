/* Events of made-up origins, on a test clock. */
#include "core/runtime/event_merger.h"
#include "tests/unit/unit.h"

#define STARTED 1000 /* seconds since 1970 */

static const JtOrigin rough = {.route = "rough", .timing = JT_TIMED_BY_LOOK, .rank = 1, .sampled = true};
static const JtOrigin recorded = {.route = "recorded", .timing = JT_TIMED_BY_EPOCH, .rank = 2};
static const JtOrigin logged = {.route = "logged", .timing = JT_TIMED_BY_LINE, .rank = 3, .vouches = JT_JIT(FAILED)};
static const JtOrigin guest = {.route = "guest", .timing = JT_TIMED_BY_LINE, .guest = true};
static const JtOrigin guest_found = {.route = "found", .timing = JT_TIMED_BY_LOOK, .guest = true};
static const JtOrigin guest_recorded = {.route = "recorded", .timing = JT_TIMED_BY_EPOCH, .guest = true};

static JtSource source;
static JtEventMerger *merger;
static JtJitEvent last;
static int passed_on;

static void keep(JtJitEvent *event, G_GNUC_UNUSED void *data)
{
    last = *event;
    passed_on++;
}

static bool read_nothing(G_GNUC_UNUSED JtSource *file, G_GNUC_UNUSED JtExtent extent,
                         G_GNUC_UNUSED const JtLineSink *lines, G_GNUC_UNUSED const JtJitSink *events,
                         G_GNUC_UNUSED GError **error)
{
    return true;
}

/* The looks' own clock is far from both others, so that a mix-up shows. */
static void look_at(double uptime)
{
    JtMoment now = {.seconds = 50000 + uptime, .time = (gint64)((STARTED + uptime) * G_USEC_PER_SEC)};
    jt_event_merger_begin(merger, now, (JtJitSink){.take = keep, .kinds = JT_DEOPT_KINDS});
    jt_event_merger_tick(merger);
}

static void open_with(const JtSourceOps *ops)
{
    g_clear_pointer(&merger, jt_event_merger_free);
    source = (JtSource){.ops = ops, .identity.started = (gint64)STARTED * G_USEC_PER_SEC};
    merger = jt_event_merger_new(&source, 1);
    look_at(100);
}

static void open_process(void)
{
    static const JtSourceOps ops = {0};
    open_with(&ops);
}

static void open_file(void)
{
    static const JtSourceOps ops = {.read = read_nothing};
    open_with(&ops);
}

/* Whether the event was passed on. It is then `last`. */
static bool offer(JtJitEvent event)
{
    int before = passed_on;
    jt_jit_emit(jt_event_merger_sink(merger), &event);
    return passed_on > before;
}

static bool tell(JtJitKind kind, const JtOrigin *origin, double time)
{
    return offer(jt_jit_event(kind, origin, time));
}

static double time_given(const JtOrigin *origin, double time)
{
    assert_true(tell(JT_JIT_COMPILED, origin, time));
    return last.time;
}

static bool is_repeated(const JtOrigin *origin, double id)
{
    JtJitEvent event = jt_jit_event(JT_JIT_COMPILED, origin, NAN);
    event.id = id;
    assert_true(offer(event));
    return last.repeated;
}

static const JtClock *clock_now(void)
{
    return &jt_event_merger_heard(merger)->clock;
}

TEST(a_running_targets_events_are_timed_by_its_uptime)
{
    open_process();
    assert_number(time_given(&recorded, STARTED + 40), 40);
    assert_number(time_given(&recorded, STARTED + 9999), 100);
    assert_number(time_given(&recorded, 5), 0);
    assert_number(time_given(&logged, 3), 100);
    assert_number(time_given(&rough, 0), 100);
}

TEST(what_happened_before_jittop_looked_has_no_time)
{
    open_process();
    assert_number(time_given(&rough, NAN), NAN);
    JtJitEvent old = jt_jit_event(JT_JIT_COMPILED, &guest, NAN);
    old.backlog = true;
    assert_true(offer(old));
    assert_number(last.time, NAN);
}

TEST(a_backlog_keeps_the_times_that_it_has)
{
    open_process();
    JtJitEvent old = jt_jit_event(JT_JIT_COMPILED, &guest, STARTED + 30);
    old.backlog = true;
    assert_true(offer(old));
    assert_number(last.time, 30);
}

static bool tell_of_call_target(JtJitKind kind, const JtOrigin *origin)
{
    JtJitEvent event = jt_jit_event(kind, origin, 0);
    event.instance = "id=1";
    return offer(event);
}

TEST(a_recording_adds_reasons_to_the_call_targets_that_looks_count)
{
    open_process();
    assert_true(tell_of_call_target(JT_JIT_COMPILED, &guest_recorded));
    assert_true(last.instance && !last.repeated);
    assert_true(tell(JT_JIT_COMPILED, &guest_found, 0));
    assert_true(tell_of_call_target(JT_JIT_COMPILED, &guest_recorded));
    assert_true(!last.instance && last.repeated);
    assert_true(tell_of_call_target(JT_JIT_INVALIDATED, &guest_recorded));
    assert_true(!last.instance && !last.repeated);
}

TEST(a_guests_log_of_compiles_replaces_its_other_origins_and_one_of_splits_does_not)
{
    open_process();
    assert_true(tell(JT_JIT_SPLIT, &guest, NAN));
    assert_true(tell(JT_JIT_COMPILED, &guest_found, 0));
    assert_true(tell(JT_JIT_COMPILED, &guest, NAN));
    assert_false(tell(JT_JIT_COMPILED, &guest_found, 0));
    assert_false(tell(JT_JIT_INVALIDATED, &guest_recorded, 0));
}

TEST(the_origins_of_one_recording_share_its_clock)
{
    open_file();
    assert_number(time_given(&recorded, STARTED), 0);
    assert_number(time_given(&guest_recorded, STARTED + 7), 7);
}

TEST(a_compile_that_two_origins_tell_is_marked_the_second_time)
{
    open_process();
    assert_false(is_repeated(&rough, 12));
    assert_true(is_repeated(&recorded, 12));
    assert_false(is_repeated(&recorded, 11));
    assert_false(is_repeated(&rough, 13));
    assert_false(is_repeated(&rough, NAN));
    assert_false(is_repeated(&rough, NAN));
}

TEST(an_old_compile_does_not_hide_a_new_one_that_shares_its_bit)
{
    open_process();
    for (int power = 4; power < 24; power++) {
        assert_false(is_repeated(&recorded, 5 + (1 << power)));
        assert_true(is_repeated(&recorded, 5 + (1 << power)));
    }
}

TEST(a_rough_origins_traps_are_dropped_only_while_a_better_one_tells_of_traps)
{
    open_process();
    assert_true(tell(JT_JIT_COMPILED, &logged, NAN));
    assert_true(tell(JT_JIT_TRAPPED, &rough, 0));
    assert_true(tell(JT_JIT_TRAPPED, &logged, NAN));
    assert_false(tell(JT_JIT_TRAPPED, &rough, 0));
    look_at(104);
    assert_false(tell(JT_JIT_TRAPPED, &rough, 0));
    look_at(106);
    assert_true(tell(JT_JIT_TRAPPED, &rough, 0));
}

TEST(a_guests_events_never_compete_with_its_hosts)
{
    open_process();
    assert_false(is_repeated(&logged, 12));
    assert_false(is_repeated(&guest, 12));
    assert_true(tell(JT_JIT_TRAPPED, &logged, NAN));
    assert_true(tell(JT_JIT_TRAPPED, &guest, NAN));
}

TEST(a_files_clock_starts_at_its_first_event_and_never_goes_back)
{
    open_file();
    assert_number(time_given(&logged, NAN), NAN);
    assert_number(time_given(&logged, 500), 0);
    assert_number(time_given(&logged, 530), 30);
    assert_number(time_given(&logged, 528), 28); /* threads write a little out of order */
    assert_number(time_given(&logged, NAN), 30);
    assert_number(time_given(&logged, 2), 30); /* another run, appended */
    assert_number(time_given(&logged, 12), 40);
}

TEST(time_passes_in_a_silent_log_only_once_it_has_grown)
{
    open_file();
    jt_event_merger_note_line(merger);
    time_given(&logged, 500);
    source.reading.caught_up = true;
    jt_event_merger_note_reading(merger, JT_WHAT_IS_THERE);
    look_at(110);
    assert_number(clock_now()->now, 0);
    jt_event_merger_note_line(merger);
    jt_event_merger_note_reading(merger, JT_WHAT_IS_THERE);
    look_at(117);
    assert_number(clock_now()->now, 7);
    assert_false(clock_now()->finished);
}

TEST(a_file_is_finished_when_no_more_is_expected)
{
    open_file();
    jt_event_merger_note_reading(merger, JT_TO_THE_END);
    assert_false(clock_now()->finished);
    source.reading.caught_up = true;
    jt_event_merger_note_reading(merger, JT_TO_THE_END);
    assert_true(clock_now()->finished);

    open_file();
    source.reading = (JtReading){.piped = true, .caught_up = true};
    jt_event_merger_note_reading(merger, JT_TO_THE_END);
    assert_false(clock_now()->finished);
    source.reading.settled = true;
    jt_event_merger_note_reading(merger, JT_TO_THE_END);
    assert_true(clock_now()->finished);
}

TEST(only_events_that_are_passed_on_count_as_heard)
{
    open_process();
    const JtHeard *heard = jt_event_merger_heard(merger);
    jt_event_merger_announce(merger, JT_JIT_NEW_RECORDING, &recorded);
    assert_int_equal(last.kind, JT_JIT_NEW_RECORDING);
    tell(JT_JIT_TRAPPED, &logged, NAN);
    tell(JT_JIT_TRAPPED, &rough, 0);
    assert_int_equal(heard->kinds, JT_JIT(TRAPPED));
    assert_int_equal(heard->vouched, JT_JIT(FAILED));
    assert_true(jt_event_merger_has_heard_from(merger, &logged));
    assert_false(jt_event_merger_has_heard_from(merger, &rough));
    assert_false(jt_event_merger_has_heard_from(merger, &recorded));
}

RUN(T(a_running_targets_events_are_timed_by_its_uptime), T(what_happened_before_jittop_looked_has_no_time),
    T(a_backlog_keeps_the_times_that_it_has), T(a_recording_adds_reasons_to_the_call_targets_that_looks_count),
    T(a_guests_log_of_compiles_replaces_its_other_origins_and_one_of_splits_does_not),
    T(the_origins_of_one_recording_share_its_clock), T(a_compile_that_two_origins_tell_is_marked_the_second_time),
    T(an_old_compile_does_not_hide_a_new_one_that_shares_its_bit),
    T(a_rough_origins_traps_are_dropped_only_while_a_better_one_tells_of_traps),
    T(a_guests_events_never_compete_with_its_hosts), T(a_files_clock_starts_at_its_first_event_and_never_goes_back),
    T(time_passes_in_a_silent_log_only_once_it_has_grown), T(a_file_is_finished_when_no_more_is_expected),
    T(only_events_that_are_passed_on_count_as_heard))

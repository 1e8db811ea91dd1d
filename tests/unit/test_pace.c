#include "plugins/targets/pace.h"
#include "tests/unit/unit.h"

/* A stretch of time in which each figure grows steadily, by so much a second. */
typedef struct {
    double seconds, compiles, work, cpu;
} Stretch;

static JtPace play(double interval, const Stretch *stretches, size_t count)
{
    JtPace pace = {0};
    JtPaceReading total = {.seconds = 100};
    jt_pace_add(&pace, total);
    for (size_t i = 0; i < count; i++) {
        for (long step = 0; step < lround(stretches[i].seconds / interval); step++) {
            total.seconds += interval;
            total.compiles += stretches[i].compiles * interval;
            total.work += stretches[i].work * interval;
            total.cpu += stretches[i].cpu * interval;
            jt_pace_add(&pace, total);
        }
    }
    return pace;
}

#define PLAY(interval, ...) play(interval, (Stretch[]){__VA_ARGS__}, sizeof((Stretch[]){__VA_ARGS__}) / sizeof(Stretch))

TEST(a_second_is_too_short_to_tell)
{
    assert_number(PLAY(1, {1, 300, 0.9, 2}).calm, NAN);
    assert_number(PLAY(1, {2, 300, 0.9, 2}).calm, 0);
    assert_number(PLAY(1, {2, 0, 0, 2}).calm, 2);
}

TEST(a_trickle_of_compiles_is_calm)
{
    assert_number(PLAY(1, {60, 8, 0.02, 1}).calm, 60);
}

TEST(a_starved_jit_is_still_busy)
{
    assert_number(PLAY(1, {10, 40, 0.04, 1}).calm, 0);
    assert_number(PLAY(1, {10, 5, 0.04, 0.1}).calm, 0);
}

TEST(it_stays_busy_until_it_is_well_under_the_level)
{
    assert_number(PLAY(1, {10, 5, 0.2, 1}, {20, 5, 0.07, 1}).calm, 0);
    assert_number(PLAY(1, {30, 5, 0.07, 1}).calm, 30);
}

TEST(the_rate_is_that_of_the_last_five_seconds_at_any_interval)
{
    const double intervals[] = {0.05, 0.2, 1, 5, 10};
    for (size_t i = 0; i < G_N_ELEMENTS(intervals); i++) {
        JtPace pace = PLAY(intervals[i], {20, 500, 1, 2}, {10, 3, 0, 1});
        assert_true(fabs(pace.rate - 3) < 0.01);
        assert_true(pace.calm >= 8 && pace.calm <= 10.5);
    }
}

RUN(T(a_second_is_too_short_to_tell), T(a_trickle_of_compiles_is_calm), T(a_starved_jit_is_still_busy),
    T(it_stays_busy_until_it_is_well_under_the_level), T(the_rate_is_that_of_the_last_five_seconds_at_any_interval))

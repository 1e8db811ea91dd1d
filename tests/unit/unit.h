/* What the unit tests share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>
#include <math.h>
#include <string.h>

#define MIB 1048576.0

#define TEST(name) static void name(G_GNUC_UNUSED void **state)
#define T(name) cmocka_unit_test(name)
#define RUN(...)                                                                                                       \
    int main(void)                                                                                                     \
    {                                                                                                                  \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                                               \
        return cmocka_run_group_tests(tests, NULL, NULL);                                                              \
    }

/* Compares a string that the caller owns, and frees it. */
#define assert_text(actual, expected)                                                                                  \
    do {                                                                                                               \
        g_autofree char *owned = (actual);                                                                             \
        assert_string_equal(owned ? owned : "(null)", expected);                                                       \
    } while (0)

/* NAN equals NAN. */
#define assert_number(actual, expected)                                                                                \
    do {                                                                                                               \
        double left = (actual);                                                                                        \
        double right = (expected);                                                                                     \
        if (!(fabs(left - right) <= 1e-9 * fabs(right)) && !(isnan(left) && isnan(right)))                             \
            fail_msg("%s is %.15g, not %.15g", #actual, left, right);                                                  \
    } while (0)

#define assert_contains(text, part)                                                                                    \
    do {                                                                                                               \
        const char *whole = (text);                                                                                    \
        if (!whole || !strstr(whole, part))                                                                            \
            fail_msg("'%s' lacks '%s'", whole ? whole : "(null)", part);                                               \
    } while (0)

static inline char *read_fixture(const char *name)
{
    g_autofree char *path = g_build_filename(FIXTURES, name, NULL);
    char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static inline const char *pick(GRand *random, const char *const *choices, size_t count)
{
    return choices[g_rand_int_range(random, 0, (int)count)];
}

#define PICK(random, ...)                                                                                              \
    pick(random, (const char *const[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))

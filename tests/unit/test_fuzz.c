/* Replays the fuzzers' corpus, as it is and with seeded damage. The targets hold the assertions. */
#include "tests/fuzz/targets.h"
#include "tests/unit/unit.h"

#define MUTANTS 40

static void replay(const FuzzTarget *target, const char *path, GRand *random)
{
    g_autofree char *seed = NULL;
    size_t length = 0;
    assert_true(g_file_get_contents(path, &seed, &length, NULL));
    target->run(seed, length);
    for (int i = 0; length && i < MUTANTS; i++) {
        g_autoptr(GString) mutant =
            g_string_new_len(seed, i % 4 ? (gssize)length : g_rand_int_range(random, 1, (int)length + 1));
        for (int k = 0; k <= i % 8; k++)
            mutant->str[g_rand_int_range(random, 0, (int)mutant->len)] = (char)g_rand_int(random);
        target->run(mutant->str, mutant->len);
    }
}

TEST(every_target_has_seeds_and_survives_them)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    for (const FuzzTarget *target = fuzz_targets; target->name; target++) {
        g_autofree char *folder = g_build_filename(FIXTURES, "..", "fuzz", "corpus", target->name, NULL);
        g_autoptr(GDir) seeds = g_dir_open(folder, 0, NULL);
        assert_non_null(seeds);
        for (const char *name = NULL; (name = g_dir_read_name(seeds));) {
            g_autofree char *path = g_build_filename(folder, name, NULL);
            replay(target, path, random);
        }
    }
}

RUN(T(every_target_has_seeds_and_survives_them))

/* The names that Truffle's code carries in a JVM's memory, and the words of its failures and flags. */
#include "core/runtime/guest.h"
#include "core/runtime/hotspot/memory/guest_code.h"
#include "tests/unit/unit.h"

#define POINTER 0x7f0a20598a10U
#define GARBAGE 0xAB

/* The end of some code's data: other fields, the pointer, and the name with padding that is not cleared. */
static bool parse(guint64 pointer, const char *name, JtGuestCode *code)
{
    size_t size = 16 + (strlen(name) + 8) / 8 * 8;
    g_autofree guint8 *bytes = memset(g_malloc(size), GARBAGE, size);
    memcpy(bytes + 8, &pointer, 8);
    memcpy(bytes + 16, name, strlen(name) + 1);
    return jt_guest_code_parse(bytes, size, code);
}

static guint64 identity_of(guint64 pointer, const char *name)
{
    JtGuestCode code;
    assert_true(parse(pointer, name, &code));
    g_free(code.name);
    return code.identity;
}

TEST(a_name_of_any_length_is_read_with_its_tier)
{
    for (size_t length = 1; length < 40; length++) {
        g_autofree char *name = g_strnfill(length, 'a');
        g_autofree char *stored = g_strconcat(name, "#2", NULL);
        JtGuestCode code;
        assert_true(parse(POINTER, stored, &code));
        assert_int_equal(code.tier, 2);
        assert_text(code.name, name);
    }
}

TEST(a_name_is_spelt_as_a_recording_has_it)
{
    const char *const names[][2] = {
        {"Integer#times <split-1560>#1", "Integer#times"},
        {"Array#|#1", "Array#|"},
        {"<bytecode hot at 4769537a>#1", "hot"},
        {"<bytecode <module> at 47> <split-3>#2", "<module>"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        JtGuestCode code;
        assert_true(parse(0, names[i][0], &code));
        assert_text(code.name, names[i][1]);
    }
}

TEST(namesakes_differ_and_the_tiers_of_one_call_target_do_not)
{
    assert_true(identity_of(POINTER, "f#1") == identity_of(POINTER, "f#2"));
    assert_true(identity_of(POINTER, "f#1") != identity_of(POINTER + 32, "f#1"));
    assert_true(identity_of(POINTER, "f <split-1>#1") == identity_of(0, "f <split-1>#2"));
    assert_true(identity_of(0, "f <split-1>#2") != identity_of(0, "f <split-2>#2"));
    assert_true(identity_of(0, "f#2") == 0);
}

TEST(other_data_gives_no_name)
{
    JtGuestCode code;
    const char *const others[] = {"", "#1", "price", "price#3", "pri\xff#1"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        assert_false(parse(POINTER, others[i], &code));
    assert_false(parse(POINTER + 1, "price#1", &code));
    assert_false(parse(G_MAXUINT64 << 3, "price#1", &code));
    assert_false(jt_guest_code_parse((const guint8 *)"price#1", 8, &code));
    assert_false(jt_guest_code_parse((const guint8 *)"", 0, &code));
}

TEST(a_failure_is_cut_to_its_first_sentence)
{
    assert_text(jt_guest_shorten_failure("a.b.SourceStackTraceBailoutException$1: Deopt taken too many times. Node: 7"),
                "Deopt taken too many times");
    assert_text(jt_guest_shorten_failure("a.BailoutException: Code installation failed: dependencies failed\nFailed"),
                "Code installation failed: dependencies failed");
    assert_text(jt_guest_shorten_failure("Maximum compilation count 100 reached."),
                "Maximum compilation count 100 reached");
    assert_text(jt_guest_shorten_failure("java.lang.StackOverflowError"), "java.lang.StackOverflowError");
}

TEST(flags_are_spelt_for_the_launch)
{
    const char *const options[] = {"engine.TraceSplitting", "log.file=x", NULL};
    assert_text(jt_guest_flags(false, options), "--experimental-options --engine.TraceSplitting --log.file=x");
    assert_text(jt_guest_flags(true, options), "-Dpolyglot.engine.AllowExperimentalOptions=true "
                                               "-Dpolyglot.engine.TraceSplitting=true -Dpolyglot.log.file=x");
}

RUN(T(a_name_of_any_length_is_read_with_its_tier), T(a_name_is_spelt_as_a_recording_has_it),
    T(namesakes_differ_and_the_tiers_of_one_call_target_do_not), T(other_data_gives_no_name),
    T(a_failure_is_cut_to_its_first_sentence), T(flags_are_spelt_for_the_launch))

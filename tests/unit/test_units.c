#include "core/model/method.h"
#include "core/model/text.h"
#include "core/model/units.h"
#include "tests/unit/unit.h"

static double parsed(JtUnit unit, const char *text)
{
    double value = 0;
    return jt_parse(unit, text, &value, NULL) ? value : NAN;
}

TEST(sizes_times_and_shares_as_people_type_them)
{
    const char *const twenty[] = {"20M", "20m", "20MiB", "20 MB", " 20mb ", "20480k", "20971520", "20971520 B"};
    for (size_t i = 0; i < G_N_ELEMENTS(twenty); i++)
        assert_number(parsed(JT_BYTES, twenty[i]), 20 * MIB);
    assert_number(parsed(JT_BYTES, "1.5G"), 1536 * MIB);
    assert_number(parsed(JT_BYTES, ".5G"), 512 * MIB);
    assert_number(parsed(JT_SECONDS, "500ms"), 0.5);
    assert_number(parsed(JT_SECONDS, "2m"), 120);
    assert_number(parsed(JT_SHARE, "80 %"), 0.8);
    assert_number(parsed(JT_RATE, "30/min"), 0.5);
    assert_number(parsed(JT_FLAG, "Yes"), 1);
    const char *const wrong[] = {"",    "M",   "-1M",    "1,5G", "20Q",
                                 "1e9", "nan", "20 m b", "0x10", "99999999999999999999T"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_number(parsed(JT_BYTES, wrong[i]), NAN);
}

TEST(figures_fit_their_cells)
{
    assert_string_equal(jt_format(JT_BYTES, 287612008).text, "274M");
    assert_string_equal(jt_format(JT_BYTES, 1023 * MIB).text, "1.0G");
    assert_string_equal(jt_format(JT_BYTES, 0).text, "0B");
    assert_string_equal(jt_format(JT_BYTES, NAN).text, "-");
    assert_string_equal(jt_format(JT_SECONDS, 8040).text, "2h14m");
    assert_string_equal(jt_format(JT_SECONDS, 59.9).text, "1m00s");
    assert_string_equal(jt_format(JT_SECONDS, 0.037).text, "37ms");
    assert_string_equal(jt_format(JT_RATE, 2500000).text, "2.5M/s");
    assert_string_equal(jt_format_timestamp(1767632671000000).text, "2026-01-05T17:04:31.000Z");
}

TEST(exact_forms_and_steps_hold_for_any_value)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 5000; i++) {
        JtUnit unit = g_rand_int_range(random, JT_COUNT, JT_SHARE);
        double value = floor(exp2(g_rand_double_range(random, 1, 36)));
        assert_number(parsed(unit, jt_format_exact(unit, value).text), value);
        assert_true(jt_step(unit, value, 1) > value && jt_step(unit, value, -1) < value);
        double mark = jt_step(unit, value, 1);
        assert_number(jt_step(unit, jt_step(unit, mark, 1), -1), mark);
    }
    assert_number(jt_step(JT_BYTES, 20 * MIB, 1), 24 * MIB);
    assert_number(jt_step(JT_COUNT, 15000, -1), 10000);
}

TEST(hotspots_spellings_become_one)
{
    const char *expected = "java.util.regex.CharPredicates$$Lambda/0x800000027::is(I)Z";
    assert_text(jt_method_canonical("java/util/regex/CharPredicates$$Lambda+0x800000027::is((I)Z)"), expected);
    assert_text(jt_method_canonical("java.util.regex.CharPredicates$$Lambda/0x800000027.is(I)Z"), expected);
    assert_text(jt_method_canonical(expected), expected);
    assert_text(jt_method_canonical("java/lang/String hashCode"), "java.lang.String::hashCode");
    assert_text(jt_method_canonical("a/B::a test(()V)"), "a.B::a test()V");
    assert_text(jt_method_canonical("a/Gr\\u00f6\\u00dfe.\\ud83d\\ude00\\u001b"), "a.Größe::😀\\u001b");
}

TEST(long_names_give_way_at_the_package)
{
    const char *method = "com.acme.shop.Report::render(Ljava/util/List;)V";
    assert_text(jt_method_shorten(method, 80), method);
    assert_text(jt_method_shorten(method, 30), "com.acme.shop.Report::render");
    assert_text(jt_method_shorten(method, 24), "c.a.shop.Report::render");
    assert_text(jt_method_shorten(method, 15), "Report::render");
    assert_text(jt_method_shorten(method, 12), "…ort::render");
}

TEST(any_name_is_canonical_after_one_pass_and_shortens_safely)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < 5000; i++) {
        g_autoptr(GString) name = g_string_new(NULL);
        for (int k = g_rand_int_range(random, 0, 6); k >= 0; k--)
            g_string_append_printf(name, "%s%s", PICK(random, "a", "计算", "B$1", "x_y"),
                                   k ? PICK(random, ".", "/") : "");
        g_string_append_printf(name, "%sm%s", PICK(random, "::", "."), PICK(random, "", "(I)V", "((La/b;)V)"));
        g_autofree char *once = jt_method_canonical(name->str);
        assert_text(jt_method_canonical(once), once);
        int width = g_rand_int_range(random, 8, 40);
        g_autofree char *shortened = jt_method_shorten(once, width);
        assert_true(g_utf8_validate(shortened, -1, NULL) && jt_text_width(shortened) <= width);
        assert_contains(shortened, "::m");
    }
}

TEST(untrusted_text_cannot_act_on_a_terminal_or_a_shell)
{
    assert_text(jt_text_printable("a\033[2J\xff\xc2\x9b\n\xe2\x80\x8bz"), "a\uFFFD[2J\uFFFD\uFFFD \uFFFDz");
    assert_text(jt_shell_word("a.B::c"), "a.B::c");
    assert_text(jt_shell_word("a$b'"), "'a$b'\\'''");
    assert_int_equal(jt_text_width("计算e\u0301"), 5);
}

RUN(T(sizes_times_and_shares_as_people_type_them), T(figures_fit_their_cells),
    T(exact_forms_and_steps_hold_for_any_value), T(hotspots_spellings_become_one),
    T(long_names_give_way_at_the_package), T(any_name_is_canonical_after_one_pass_and_shortens_safely),
    T(untrusted_text_cannot_act_on_a_terminal_or_a_shell))

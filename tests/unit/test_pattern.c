#include "core/model/pattern.h"
#include "tests/unit/unit.h"

static char *for_jvm(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(JtPattern) pattern = jt_pattern_parse(text, &error);
    return pattern ? jt_pattern_for_jvm(pattern) : g_strdup(error->message);
}

TEST(any_spelling_that_java_or_hotspot_prints)
{
    const char *const cases[][2] = {
        {"a.B::c", "a/B.c"},
        {" a/B.c ", "a/B.c"},
        {"a.B.c(I)V", "a/B.c(I)V"},
        {"java/util/HashMap::<init>((Ljava/util/Map;)V)", "java/util/HashMap.<init>(Ljava/util/Map;)V"},
        {"a.B::c @ 12 (29 bytes)", "a/B.c"},
        {"at com.acme.B.c(B.java:12)", "com/acme/B.c"},
        {"java.base/java.util.HashMap.put(HashMap.java:612)", "java/util/HashMap.put"},
        {"at java.util.HashMap.hash(java.base@25.0.2/HashMap.java:338)", "java/util/HashMap.hash"},
        {"java.lang.Object.wait0(java.base@21.0.10-internal/Native Method)", "java/lang/Object.wait0"},
        {"app//com.acme.B.c(Unknown Source)", "com/acme/B.c"},
        {"a.O$$Lambda/0x000000006c0728e0::get", "a/O$$Lambda+0x000000006c0728e0.get"},
        {"scala/List.$colon$colon", "scala/List.$colon$colon"},
        {"*", "*.*"},
        {"*.*", "*.*"},
        {"*::run", "*.run"},
        {"com.acme.*", "com/acme/*.*"},
        {"com/acme/*.*", "com/acme/*.*"},
        {"com.acme.T.*", "com/acme/T.*"},
        {"Hog.*", "Hog.*"},
        {"kotlin.*", "kotlin/*.*"},
        {"com.acme.**", "com/acme/*.*"},
        {"a.B#c", "a/B.c"},
        {"*Test*::*a*", "*Test*.*a*"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_text(for_jvm(cases[i][0]), cases[i][1]);
}

TEST(what_a_directive_cannot_hold_is_refused)
{
    const char *const cases[][2] = {
        {"", "no class name"},
        {"Hog", "Hog::*"},
        {"com.acme.Shop", "com.acme.Shop::*"},
        {"com/*/T.f", "start or the end"},
        {"a.B::a test", "' '"},
        {"a.B::c\"", "'\"'"},
        {"a.B::", "no method name"},
        {"::c", "no class name"},
        {"a.B::c(int)", "descriptor"},
        {"a.B::<x>", "'<'"},
        {"a.B::c\nd", "does not take"},
        {"**::c", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *message = for_jvm(cases[i][0]);
        assert_contains(message, cases[i][1] ? cases[i][1] : "*.c");
    }
}

TEST(every_method_has_a_pattern_that_matches_it)
{
    g_autofree char *long_name = g_strnfill(300, 'x');
    g_autofree char *long_method = g_strconcat("a.", long_name, "::m", NULL);
    const char *const methods[] = {"a.B::c(I)V", "a.T::a test with spaces()V", "a.B::print(I)V", "a.B::\"()V", "a.B::😀",
                                   long_method};
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        g_autofree char *text = jt_pattern_text_for_method(methods[i]);
        g_autoptr(JtPattern) pattern = jt_pattern_parse(text, NULL);
        g_autoptr(JtPattern) method = jt_pattern_from_jvm(methods[i]);
        assert_true(pattern && jt_pattern_matches(pattern, method));
    }
    assert_text(jt_pattern_text_for_method(methods[1]), "a.T::a*()V");
    assert_text(jt_pattern_text_for_method(methods[2]), "a.B::print");
}

RUN(T(any_spelling_that_java_or_hotspot_prints), T(what_a_directive_cannot_hold_is_refused),
    T(every_method_has_a_pattern_that_matches_it))

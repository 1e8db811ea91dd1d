/* Checks planned directives against a model of the JVM: the first one that matches and is enabled decides. */
#include "core/runtime/hotspot/limits/plan.h"
#include "tests/unit/unit.h"

static void print_block(GString *out, const char *compiler, const json_t *options, bool fallback)
{
    double nodes = jt_json_get_number(options, "MaxNodeLimit");
    g_string_append_printf(
        out, " %s directives:\n  inline: -\n  Enable:%s Exclude:%s MemLimit:%.0f Vectorize:%s MaxNodeLimit:%.0f \n\n",
        compiler, options || fallback ? "true" : "false",
        json_is_true(json_object_get(options, "Exclude")) ? "true" : "false",
        fmax(0, jt_json_get_number(options, "MemLimit")),
        json_is_true(json_object_get(options, "Vectorize")) ? "true" : "false", isnan(nodes) ? 80000 : nodes);
}

/* The stack as the JVM would print it. */
static JtDirectives *stack_of(const json_t *top, const json_t *bottom)
{
    g_autoptr(json_t) all = json_array();
    json_array_extend(all, (json_t *)top);
    json_array_extend(all, (json_t *)bottom);
    json_array_append_new(all, json_pack("{s[s]}", "match", "*.*"));
    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *directive = json_array_get(all, i);
        const json_t *match = json_object_get(directive, "match");
        bool fallback = i + 1 == json_array_size(all);
        g_string_append_printf(out, "\nDirective:%s\n matching: ", fallback ? " (default)" : "");
        for (size_t k = json_array_size(match); k-- > 0;)
            g_string_append_printf(out, "%s%s", json_string_value(json_array_get(match, k)), k ? ", " : "\n");
        print_block(out, "c1", json_object_get(directive, "c1"), fallback);
        print_block(out, "c2", json_object_get(directive, "c2"), fallback);
    }
    return jt_directives_parse(out->str, NULL);
}

static char *random_pattern(GRand *random)
{
    return g_strconcat(PICK(random, "*", "a/*", "a/b/*", "a/b/X", "a/Y", "c/X", "*X"), ".",
                       PICK(random, "*", "f", "f*", "fg"), PICK(random, "", "", "", "(I)V"), NULL);
}

static double expected_limit(const GArray *ceilings, const JtPattern *method, JtKind kind)
{
    double limit = NAN;
    for (guint i = 0; i < ceilings->len; i++) {
        const JtCeiling *a = &g_array_index(ceilings, JtCeiling, i);
        bool decides = a->kind == kind && a->compiler == JT_C2 && jt_pattern_covers(a->pattern, method);
        for (guint k = 0; k < ceilings->len; k++) {
            const JtCeiling *b = &g_array_index(ceilings, JtCeiling, k);
            decides &= k == i || b->kind != kind || b->compiler != JT_C2 || !jt_pattern_covers(b->pattern, method) ||
                       !jt_pattern_covers(a->pattern, b->pattern);
        }
        limit = decides ? fmin(limit, a->value) : limit;
    }
    return limit;
}

static bool vectorized(const JtDirectives *stack, const JtPattern *method)
{
    const JtDirective *directive = jt_directives_match(stack, method, JT_C2);
    return directive && json_object_get(directive->changes[JT_C2], "Vectorize");
}

static void check_method(const char *name, const GArray *ceilings, const JtDirectives *before,
                         const JtDirectives *after)
{
    g_autoptr(JtPattern) method = jt_pattern_from_jvm(name);
    JtLimits theirs = jt_directives_limits(before, name, "c2");
    JtLimits now = jt_directives_limits(after, name, "c2");
    assert_number(now.memory, expected_limit(ceilings, method, JT_MEMORY));
    assert_number(now.nodes, fmin(theirs.nodes, expected_limit(ceilings, method, JT_NODES)));
    assert_int_equal(now.exclude, theirs.exclude || expected_limit(ceilings, method, JT_EXCLUDE) > 0);
    assert_int_equal(vectorized(after, method), vectorized(before, method));
}

static json_t *random_foreign(GRand *random)
{
    json_t *foreign = json_array();
    for (int k = g_rand_int_range(random, 0, 3); k > 0; k--) {
        g_autofree char *first = random_pattern(random);
        g_autofree char *second = random_pattern(random);
        const char *option = PICK(random, "Exclude", "Vectorize", "MaxNodeLimit");
        json_array_append_new(foreign,
                              json_pack("{s[ss] s{so}}", "match", first, second, PICK(random, "c1", "c2", "c2"), option,
                                        *option == 'M' ? json_integer(12000) : json_true()));
    }
    return foreign;
}

static GArray *random_ceilings(GRand *random)
{
    GArray *ceilings = jt_ceilings_new();
    for (int k = g_rand_int_range(random, 1, 5); k > 0; k--) {
        g_autofree char *text = random_pattern(random);
        g_autoptr(JtPattern) pattern = jt_pattern_from_jvm(text);
        JtKind kind = g_rand_int_range(random, 0, JT_KIND_COUNT);
        JtCeiling ceiling = {pattern, kind == JT_NODES || g_rand_int_range(random, 0, 4) ? JT_C2 : JT_C1, kind,
                             kind == JT_EXCLUDE ? 1 : 1000 * g_rand_int_range(random, 5, 20), 3};
        if (!jt_ceilings_find(ceilings, &ceiling))
            jt_ceilings_append(ceilings, &ceiling);
    }
    return ceilings;
}

TEST(every_method_gets_all_that_was_asked_for_it_and_keeps_what_it_had)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    int planned = 0;
    for (int i = 0; i < 1500; i++) {
        g_autoptr(json_t) foreign = random_foreign(random);
        g_autoptr(GArray) ceilings = random_ceilings(random);
        g_autoptr(JtDirectives) before = stack_of(NULL, foreign);
        g_auto(JtOutcome) outcome = {0};
        g_autoptr(GError) error = NULL;
        g_autoptr(json_t) plan = jt_plan_directives(ceilings, before, &outcome, &error);
        if (!plan) {
            assert_true(jt_error_is(error, JT_ERROR_REFUSED));
            continue;
        }
        planned++;
        g_autoptr(JtDirectives) after = stack_of(plan, foreign);
        for (int k = 0; k < 30; k++) {
            g_autofree char *name =
                g_strconcat(PICK(random, "a.b.X", "a.b.Z", "a.Y", "a.X", "c.X", "d.Q"),
                            "::", PICK(random, "f", "fg", "fh", "g"), PICK(random, "(I)V", "()V"), NULL);
            check_method(name, ceilings, before, after);
        }
        /* A later run finds the same ceilings, and its plan for them is as long. */
        g_autoptr(GArray) found = jt_directives_ceilings(after);
        g_autoptr(json_t) again = jt_plan_directives(found, after, &outcome, NULL);
        assert_int_equal(found->len, ceilings->len);
        assert_int_equal(json_array_size(again), json_array_size(plan));
        assert_int_equal(jt_plan_in_place(plan, after), json_array_size(plan));
    }
    assert_true(planned > 700);
}

TEST(an_unrelated_ceiling_is_pushed_without_a_pop)
{
    g_autoptr(JtPattern) first = jt_pattern_from_jvm("*.*");
    g_autoptr(JtPattern) second = jt_pattern_from_jvm("a/B.c");
    g_autoptr(GArray) ceilings = jt_ceilings_new();
    g_autoptr(JtDirectives) empty = stack_of(NULL, NULL);
    g_auto(JtOutcome) outcome = {0};
    jt_ceilings_prepend(ceilings, &(JtCeiling){first, JT_C2, JT_NODES, 15000, 0});
    g_autoptr(json_t) plan = jt_plan_directives(ceilings, empty, &outcome, NULL);
    assert_text(jt_json_line(plan),
                "[{\"match\":[\"*.*\",\"jittop/Ceiling.nodes_15000_0\"],\"c2\":{\"MaxNodeLimit\":15000}}]");
    assert_false(jt_plan_needs_arming(plan));
    g_autoptr(JtDirectives) one = stack_of(plan, NULL);
    jt_ceilings_prepend(ceilings, &(JtCeiling){second, JT_C2, JT_MEMORY, 20 * MIB, 0});
    g_autoptr(json_t) next = jt_plan_directives(ceilings, one, &outcome, NULL);
    assert_int_equal(jt_plan_in_place(next, one), 1);
    assert_true(jt_plan_needs_arming(next));
}

TEST(a_list_that_is_cut_off_is_no_list)
{
    g_autoptr(json_t) foreign = json_pack("[{s[s] s{sb}}]", "match", "a/B.c", "c2", "Exclude", true);
    g_autoptr(JtDirectives) whole = stack_of(NULL, foreign);
    size_t last_block = g_strrstr(whole->text, "Enable:") - whole->text;
    for (size_t length = 0; length <= last_block; length++) {
        g_autofree char *cut = g_strndup(whole->text, length);
        assert_null(jt_directives_parse(cut, NULL));
    }
}

RUN(T(every_method_gets_all_that_was_asked_for_it_and_keeps_what_it_had),
    T(an_unrelated_ceiling_is_pushed_without_a_pop), T(a_list_that_is_cut_off_is_no_list))

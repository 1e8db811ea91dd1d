#include "core/runtime/hotspot/limits/plan.h"

/* -XX:CompilerDirectivesLimit, less the default directive. */
#define STACK_ROOM 49

/* A set of methods in which the same ceilings hold. */
typedef struct {
    JtPattern *pattern;
    JtCompiler compiler;
} Region;

typedef struct {
    const GArray *ceilings;
    const JtDirectives *current;
    GArray *regions;
    json_t *plan;
    JtOutcome *outcome;
} Planner;

static void clear_region(void *data)
{
    jt_pattern_free(((Region *)data)->pattern);
}

static Region *region_at(const Planner *planner, guint index)
{
    return &g_array_index(planner->regions, Region, index);
}

static void add_region(Planner *planner, const JtPattern *pattern, JtCompiler compiler)
{
    for (guint i = 0; i < planner->regions->len; i++)
        if (region_at(planner, i)->compiler == compiler && jt_pattern_equal(region_at(planner, i)->pattern, pattern))
            return;
    g_array_append_val(planner->regions, ((Region){jt_pattern_copy(pattern), compiler}));
}

static bool fail_full(GError **error)
{
    return jt_fail(error, JT_ERROR_REFUSED,
                   "the JVM holds %d directives at most, and this needs more; remove some ceilings, "
                   "or cover several methods with one pattern",
                   STACK_ROOM);
}

static bool fail_overlap(const JtPattern *ours, const JtPattern *other, const char *whose, GError **error)
{
    g_autofree char *first = jt_pattern_display(ours);
    g_autofree char *second = jt_pattern_display(other);
    return jt_fail(error, JT_ERROR_REFUSED,
                   "%s would hide part of %s %s, and no pattern can name that part; use a narrower pattern", first,
                   whose, second);
}

/* Adds the overlap of every two regions, so that each method has one narrowest region. */
static bool add_overlaps(Planner *planner, GError **error)
{
    for (guint i = 0; i < planner->regions->len; i++) {
        for (guint k = 0; k < i; k++) {
            Region a = *region_at(planner, k);
            Region b = *region_at(planner, i);
            g_autoptr(JtPattern) both = NULL;
            if (a.compiler == b.compiler &&
                jt_pattern_intersect(a.pattern, b.pattern, &both) == JT_OVERLAP_INEXPRESSIBLE)
                return fail_overlap(a.pattern, b.pattern, "the ceiling on", error);
            if (both)
                add_region(planner, both, a.compiler);
        }
        if (planner->regions->len > JT_MAX_DIRECTIVES)
            return fail_full(error);
    }
    return true;
}

/* The first region that hides no other. Taking the first keeps an unchanged bottom of the stack in its order. */
static guint next_region(const Planner *planner)
{
    for (guint i = 0;; i++) {
        bool hides = false;
        for (guint k = 0; k < planner->regions->len && !hides; k++)
            hides = k != i && region_at(planner, k)->compiler == region_at(planner, i)->compiler &&
                    jt_pattern_covers(region_at(planner, i)->pattern, region_at(planner, k)->pattern);
        if (!hides)
            return i;
    }
}

static bool binds(const JtCeiling *ceiling, const Region *region, JtKind kind)
{
    return ceiling->kind == kind && ceiling->compiler == region->compiler &&
           jt_pattern_covers(ceiling->pattern, region->pattern);
}

/* The narrowest ceiling decides, and among those that merely overlap, the lowest. */
static double limit_in(const Planner *planner, const Region *region, JtKind kind)
{
    const JtCeiling *ceilings = (const JtCeiling *)(void *)planner->ceilings->data;
    double limit = NAN;
    for (guint i = 0; i < planner->ceilings->len; i++) {
        bool decides = binds(&ceilings[i], region, kind);
        for (guint k = 0; k < planner->ceilings->len && decides; k++)
            decides = k == i || !binds(&ceilings[k], region, kind) ||
                      !jt_pattern_covers(ceilings[i].pattern, ceilings[k].pattern);
        if (decides)
            limit = fmin(limit, ceilings[i].value);
    }
    return limit;
}

static void append_pattern(json_t *match, const JtPattern *pattern)
{
    g_autofree char *text = jt_pattern_for_jvm(pattern);
    json_array_append_new(match, jt_json_text(text));
}

/* `own` is the region whose ceilings this directive records, or NULL. */
static void append_tags(const Planner *planner, json_t *match, const Region *own)
{
    size_t patterns = json_array_size(match);
    for (int kind = 0; own && kind < JT_KIND_COUNT; kind++) {
        JtCeiling like = {.pattern = own->pattern, .compiler = own->compiler, .kind = kind};
        const JtCeiling *ceiling = jt_ceilings_find(planner->ceilings, &like);
        g_autofree char *tag = ceiling && !ceiling->buried ? jt_ceiling_tag(ceiling) : NULL;
        if (tag)
            json_array_append_new(match, json_sprintf(JT_TAG_CLASS ".%s", tag));
    }
    if (json_array_size(match) == patterns)
        json_array_append_new(match, json_string(JT_TAG_CLASS "." JT_COMBINED_TAG));
}

/* Limits go inside the compiler's own block: at the top level they would bind C1 too, and leave a method
 * that fails in both interpreted. */
static bool add_directive(Planner *planner, const Region *region, json_t *match, const JtDirective *below,
                          GError **error)
{
    g_autoptr(json_t) options = below ? json_deep_copy(below->changes[region->compiler]) : json_object();
    bool foreign = below && below->tags->len == 0;
    g_autofree char *theirs = foreign ? jt_directive_describe(below) : NULL;
    if (jt_json_get_number(options, jt_kinds[JT_MEMORY].option) < 0)
        return jt_fail(error, JT_ERROR_REFUSED,
                       "another directive for these methods crashes the JVM at its memory limit, and jittop will "
                       "neither copy nor hide it; use a pattern that avoids %s",
                       theirs ? theirs : "it");
    if (foreign)
        jt_outcome_note(planner->outcome,
                        "Somebody else's directive for %.200s keeps its effect: jittop repeats its settings, and where "
                        "both set a limit the lower one holds.",
                        theirs);
    for (int kind = 0; kind < JT_KIND_COUNT; kind++) {
        double limit = limit_in(planner, region, kind);
        double other = fmin(foreign ? jt_json_get_number(options, jt_kinds[kind].option) : NAN,
                            jt_flags_limit(planner->current->flags, region->pattern, region->compiler, kind));
        if (!isnan(limit))
            json_object_set_new(options, jt_kinds[kind].option,
                                kind == JT_EXCLUDE ? json_true() : jt_json_number(fmin(limit, other)));
    }
    json_array_append_new(planner->plan,
                          json_pack("{sO sO}", "match", match, jt_compiler_names[region->compiler], options));
    return true;
}

/* Sets *covered when the directive below takes in the whole region. */
static bool find_overlap(const Region *region, const JtDirective *below, json_t *match, bool *covered, GError **error)
{
    for (guint i = 0; below->enabled[region->compiler] && i < below->patterns->len; i++) {
        const JtPattern *pattern = below->patterns->pdata[i];
        g_autoptr(JtPattern) both = NULL;
        if ((*covered = jt_pattern_covers(pattern, region->pattern)))
            return true;
        if (jt_pattern_intersect(region->pattern, pattern, &both) == JT_OVERLAP_INEXPRESSIBLE)
            return fail_overlap(region->pattern, pattern, "somebody else's directive for", error);
        if (both)
            append_pattern(match, both);
    }
    return true;
}

static bool plan_region(Planner *planner, const Region *region, GError **error)
{
    const GPtrArray *stack = planner->current->stack;
    const JtDirective *covering = NULL;
    for (guint i = planner->current->movable; i < stack->len && !covering; i++) {
        g_autoptr(json_t) match = json_array();
        bool covered = false;
        if (!find_overlap(region, stack->pdata[i], match, &covered, error))
            return false;
        if (covered) {
            covering = stack->pdata[i];
        } else if (json_array_size(match)) {
            append_tags(planner, match, NULL);
            if (!add_directive(planner, region, match, stack->pdata[i], error))
                return false;
        }
    }
    g_autoptr(json_t) match = json_array();
    append_pattern(match, region->pattern);
    append_tags(planner, match, region);
    return add_directive(planner, region, match, covering, error);
}

/* A buried ceiling or a launch flag needs a region only where a movable ceiling would override it. */
static bool add_hidden_limits(Planner *planner, GError **error)
{
    const GArray *lists[] = {planner->ceilings, planner->current->flags};
    for (int flags = 0; flags <= 1 && lists[flags]; flags++) {
        for (guint i = 0; i < lists[flags]->len * planner->ceilings->len; i++) {
            const JtCeiling *hidden = &g_array_index(lists[flags], JtCeiling, i / planner->ceilings->len);
            const JtCeiling *ours = &g_array_index(planner->ceilings, JtCeiling, i % planner->ceilings->len);
            bool matters = flags ? hidden->kind == ours->kind && hidden->value < ours->value : hidden->buried;
            g_autoptr(JtPattern) both = NULL;
            if (!matters || ours->buried || hidden->compiler != ours->compiler)
                continue;
            if (jt_pattern_intersect(hidden->pattern, ours->pattern, &both) == JT_OVERLAP_INEXPRESSIBLE)
                return fail_overlap(ours->pattern, hidden->pattern,
                                    flags ? "a launch flag's limit on" : "the ceiling on", error);
            if (both)
                add_region(planner, both, ours->compiler);
        }
    }
    return true;
}

json_t *jt_plan_directives(const GArray *ceilings, const JtDirectives *current, JtOutcome *outcome, GError **error)
{
    g_autoptr(GArray) regions = g_array_new(FALSE, FALSE, sizeof(Region));
    g_array_set_clear_func(regions, clear_region);
    g_autoptr(json_t) plan = json_array();
    Planner planner = {ceilings, current, regions, plan, outcome};
    for (guint i = 0; i < ceilings->len; i++) {
        const JtCeiling *ceiling = &g_array_index(ceilings, JtCeiling, i);
        if (!ceiling->buried)
            add_region(&planner, ceiling->pattern, ceiling->compiler);
    }
    if (!add_hidden_limits(&planner, error))
        return NULL;
    if (!add_overlaps(&planner, error))
        return NULL;
    guint room = MAX(STACK_ROOM, current->stack->len) - (current->stack->len - current->movable);
    while (regions->len && regions->len <= room) {
        guint next = next_region(&planner);
        if (!plan_region(&planner, region_at(&planner, next), error))
            return NULL;
        g_array_remove_index(regions, next);
    }
    if (regions->len || json_array_size(plan) > room) {
        fail_full(error);
        return NULL;
    }
    return g_steal_pointer(&plan);
}

static bool has_options(const JtDirective *directive, JtCompiler compiler, json_t *planned)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (planned, name, value) {
        if (!json_equal(value, json_object_get(directive->options[compiler], name)))
            return false;
    }
    json_object_foreach (directive->changes[compiler], name, value) {
        if (!json_object_get(planned, name))
            return false;
    }
    return directive->enabled[compiler] == (planned != NULL);
}

bool jt_plan_is_directive(const json_t *planned, const JtDirective *directive)
{
    g_autoptr(json_t) match = json_array();
    for (guint i = 0; i < directive->patterns->len; i++)
        append_pattern(match, directive->patterns->pdata[i]);
    for (guint i = 0; i < directive->tags->len; i++)
        json_array_append_new(match, json_sprintf(JT_TAG_CLASS ".%s", (const char *)directive->tags->pdata[i]));
    return json_equal(match, json_object_get(planned, "match")) &&
           has_options(directive, JT_C1, json_object_get(planned, "c1")) &&
           has_options(directive, JT_C2, json_object_get(planned, "c2"));
}

guint jt_plan_in_place(const json_t *plan, const JtDirectives *current)
{
    guint count = 0;
    while (count < MIN(json_array_size(plan), current->movable) &&
           jt_plan_is_directive(json_array_get(plan, json_array_size(plan) - 1 - count),
                                current->stack->pdata[current->movable - 1 - count]))
        count++;
    return count;
}

bool jt_plan_needs_arming(const json_t *plan)
{
    for (size_t i = 0; i < json_array_size(plan); i++) {
        for (int compiler = 0; compiler < JT_COMPILER_COUNT; compiler++) {
            const json_t *options = json_object_get(json_array_get(plan, i), jt_compiler_names[compiler]);
            if (json_object_get(options, "MemLimit") || json_object_get(options, "MemStat"))
                return true;
        }
    }
    return false;
}

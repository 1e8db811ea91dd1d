#include "core/runtime/hotspot/limits/listing.h"

/* For a ceiling with somebody else's directives on top of it. */
static JtLimitState buried_state(const JtDirectives *directives, const JtCeiling *ceiling)
{
    JtLimitState state = JT_LIMIT_BURIED;
    for (guint i = directives->movable; i < directives->stack->len; i++) {
        const JtDirective *directive = directives->stack->pdata[i];
        bool is_ours = directive->tags->len > 0;
        for (guint k = 0; directive->enabled[ceiling->compiler] && k < directive->patterns->len; k++) {
            const JtPattern *above = directive->patterns->pdata[k];
            g_autoptr(JtPattern) both = NULL;
            if (jt_pattern_covers(above, ceiling->pattern))
                return is_ours ? state : JT_LIMIT_HIDDEN;
            if (!is_ours && jt_pattern_intersect(above, ceiling->pattern, &both))
                state = JT_LIMIT_PARTLY_HIDDEN;
        }
    }
    return state;
}

/* Whether a ceiling and its twin for the other compiler are listed as one. */
static bool binds_both(const JtLimitListing *listing, const JtCeiling *ceiling)
{
    JtCeiling like = *ceiling;
    like.compiler = ceiling->compiler == JT_C1 ? JT_C2 : JT_C1;
    const JtCeiling *twin = jt_ceilings_find(listing->answer.ceilings, &like);
    return twin && twin->value == ceiling->value && twin->by_guard == ceiling->by_guard && !listing->directives->graal;
}

static void add_own(JtLimitListing *listing, const JtCeiling *ceiling)
{
    bool both = binds_both(listing, ceiling);
    if (both && ceiling->compiler == JT_C1)
        return;
    JtLimit limit = {
        .owner = ceiling->by_guard ? JT_SET_BY_GUARD : JT_SET_BY_JITTOP,
        .pattern = jt_pattern_display(ceiling->pattern),
        .kind = (int)ceiling->kind,
        .value = ceiling->value,
        .compiler = both ? JT_ALL_COMPILERS : jt_compiler_names[ceiling->compiler],
        .state = ceiling->buried ? buried_state(listing->directives, ceiling) : JT_LIMIT_ACTIVE,
        .ceiling = ceiling,
        .hits = NAN,
    };
    g_array_append_val(listing->answer.list, limit);
}

static void append_copy(GArray *list, JtLimit limit)
{
    limit.pattern = g_strdup(limit.pattern);
    limit.settings = g_strdup(limit.settings);
    g_array_append_val(list, limit);
}

/* One for each limit that the directive puts on a compiler, or one of no kind. `common` has what they share. */
static void add_foreign_kinds(GArray *list, const JtDirective *directive, JtCompiler compiler, JtLimit common)
{
    g_autofree char *settings = jt_json_line(directive->changes[compiler]);
    guint length_before = list->len;
    common.settings = settings;
    for (int kind = 0; kind < JT_KIND_COUNT; kind++) {
        JtLimit limit = common;
        limit.kind = kind;
        limit.value = fabs(jt_directive_limit(directive, compiler, kind));
        if (!isnan(limit.value))
            append_copy(list, limit);
    }
    if (list->len == length_before)
        append_copy(list, common);
}

static void add_foreign(GArray *list, const JtDirective *directive, guint place)
{
    g_autofree char *pattern = jt_directive_describe(directive);
    JtLimit common = {
        .owner = JT_SET_BY_OTHER, .place = place, .pattern = pattern, .kind = -1, .value = NAN, .hits = NAN};
    bool alike = directive->enabled[JT_C1] == directive->enabled[JT_C2] &&
                 json_equal(directive->changes[JT_C1], directive->changes[JT_C2]);
    if (alike) {
        common.compiler = JT_ALL_COMPILERS;
        add_foreign_kinds(list, directive, JT_C2, common);
        return;
    }
    for (int compiler = 0; compiler < JT_COMPILER_COUNT; compiler++) {
        common.compiler = jt_compiler_names[compiler];
        if (directive->enabled[compiler])
            add_foreign_kinds(list, directive, compiler, common);
    }
}

/* The flags name each limit once for each compiler, and the first of several like ones decides. */
static void add_flags(GArray *list, const GArray *flags)
{
    for (guint i = 0; i < flags->len; i++) {
        const JtCeiling *flag = &g_array_index(flags, JtCeiling, i);
        if (flag->compiler != JT_C2 || jt_ceilings_find(flags, flag) != flag)
            continue;
        JtLimit limit = {
            .owner = JT_SET_BY_FLAG,
            .pattern = jt_pattern_display(flag->pattern),
            .kind = (int)flag->kind,
            .value = flag->value,
            .compiler = flag->kind == JT_NODES ? jt_compiler_names[JT_C2] : JT_ALL_COMPILERS,
            .hits = NAN,
        };
        g_array_append_val(list, limit);
    }
}

static bool is_new_failure(const JtLimitListing *listing, const JtLink *link, const JtCeiling *ceiling,
                           const char *failed)
{
    if (!(jt_link_total_bailouts(link) > fmax(ceiling->bailouts, listing->bailouts)))
        return false;
    g_autoptr(JtPattern) method = jt_pattern_from_jvm(failed);
    return jt_pattern_matches(ceiling->pattern, method) &&
           jt_directives_limits(listing->directives, failed, jt_compiler_names[JT_C2]).nodes == ceiling->value;
}

static void count_node_hits(JtLimitListing *listing, const JtLink *link)
{
    const char *failed = jt_perfdata_text(jt_link_counters(link), "sun.ci.lastFailedMethod");
    g_autoptr(GHashTable) before = listing->failures;
    listing->failures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; failed && i < listing->answer.list->len; i++) {
        JtLimit *limit = &g_array_index(listing->answer.list, JtLimit, i);
        if (!limit->ceiling || limit->kind != JT_NODES || isnan(limit->ceiling->bailouts))
            continue;
        guint count = before ? GPOINTER_TO_UINT(g_hash_table_lookup(before, limit->pattern)) : 0;
        count += is_new_failure(listing, link, limit->ceiling, failed);
        g_hash_table_insert(listing->failures, g_strdup(limit->pattern), GUINT_TO_POINTER(count));
        limit->hits = count;
    }
    listing->bailouts = jt_link_total_bailouts(link);
}

/* A flag's exclusion is of all compilers, and Graal does obey that. */
static void mark_ineffective(GArray *list)
{
    for (guint i = 0; i < list->len; i++) {
        JtLimit *limit = &g_array_index(list, JtLimit, i);
        if (g_str_equal(limit->compiler, jt_compiler_names[JT_C2])) {
            limit->state = JT_LIMIT_INEFFECTIVE;
            limit->hits = NAN;
        }
    }
}

static void clear_answer(JtLimitListing *listing)
{
    g_clear_pointer(&listing->answer.list, g_array_unref);
    g_clear_pointer(&listing->answer.ceilings, g_array_unref);
    g_clear_pointer(&listing->directives, jt_directives_free);
}

const JtLimitList *jt_limit_listing_read(JtLimitListing *listing, JtLink *link, GError **error)
{
    JtDirectives *directives = jt_directives_read(link, error);
    if (!directives)
        return NULL;
    clear_answer(listing);
    listing->directives = directives;
    JtLimitList *answer = &listing->answer;
    *answer = (JtLimitList){
        .basis = {.route = jt_link_route(link),
                  .exact = true,
                  .caveat = directives->unseen,
                  .none = "no ceiling is in force"},
        .list = jt_limit_array_new(),
        .ceilings = jt_directives_ceilings(directives),
    };

    for (guint i = 0; i < answer->ceilings->len; i++)
        add_own(listing, &g_array_index(answer->ceilings, JtCeiling, i));
    for (guint i = 0; i < directives->stack->len; i++) {
        const JtDirective *directive = directives->stack->pdata[i];
        if (directive->tags->len == 0)
            add_foreign(answer->list, directive, directives->stack->len - i);
    }
    add_flags(answer->list, directives->flags);
    count_node_hits(listing, link);
    if (directives->graal) {
        mark_ineffective(answer->list);
        answer->basis.none = "no ceiling is in force: " JT_GRAAL_IGNORES;
    }
    return answer;
}

void jt_limit_listing_clear(JtLimitListing *listing)
{
    clear_answer(listing);
    g_clear_pointer(&listing->failures, g_hash_table_unref);
}

static JtLimits find_limits(const JtLimitLookup *answer, const char *method, const char *compiler)
{
    return jt_directives_limits(((const JtDirectiveLookup *)answer)->directives, method, compiler);
}

const JtLimitLookup *jt_directive_lookup_read(JtDirectiveLookup *lookup, JtLink *link, GError **error)
{
    g_autoptr(JtDirectives) directives = jt_directives_read(link, lookup->directives ? NULL : error);
    if (!directives)
        return lookup->directives ? &lookup->answer : NULL;
    if (lookup->directives && g_str_equal(lookup->directives->text, directives->text))
        return &lookup->answer;
    jt_directive_lookup_clear(lookup);
    lookup->directives = g_steal_pointer(&directives);
    lookup->answer.basis = (JtBasis){.route = jt_link_route(link), .exact = true, .caveat = lookup->directives->unseen};
    lookup->answer.find = find_limits;
    lookup->answer.version++;
    return &lookup->answer;
}

void jt_directive_lookup_clear(JtDirectiveLookup *lookup)
{
    g_clear_pointer(&lookup->directives, jt_directives_free);
}

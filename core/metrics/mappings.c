#include "core/metrics/mappings.h"

#include "core/model/text.h"
#include "core/model/units.h"
#include "core/os/ini.h"

#include <string.h>

#define KIND_BIT(kind) (1U << (kind))

/* share/metrics.ini */
extern const char jt_metric_names[];

struct JtMappings {
    GPtrArray *list;
    GHashTable *wanted; /* the names of metrics, which the list owns */
    bool is_reading_built_in;
    gsize has_built_in; /* for g_once_init_enter */
};

static const char *const kind_names[] = {
    [JT_MAPS_PROCESS] = "process",
    [JT_MAPS_CODE_HEAP] = "codeheap",
    [JT_MAPS_RING] = "ring",
    [JT_MAPS_SAVER] = "saver",
};

static const struct {
    const char *key;
    unsigned kinds;
    bool is_text;
} fields[JT_FIELDS] = {
    [JT_FIELD_JVM] = {"jvm", KIND_BIT(JT_MAPS_PROCESS)},
    [JT_FIELD_NAME] = {"name", KIND_BIT(JT_MAPS_PROCESS), .is_text = true},
    [JT_FIELD_VERSION] = {"version", KIND_BIT(JT_MAPS_PROCESS), .is_text = true},
    [JT_FIELD_PID] = {"pid", KIND_BIT(JT_MAPS_PROCESS)},
    [JT_FIELD_STARTED] = {"started", KIND_BIT(JT_MAPS_PROCESS)},
    [JT_FIELD_UPTIME] = {"uptime", KIND_BIT(JT_MAPS_PROCESS)},
    [JT_FIELD_CPU_TIME] = {"cpu-time", KIND_BIT(JT_MAPS_PROCESS)},
    [JT_FIELD_CPU_SHARE] = {"cpu-share", KIND_BIT(JT_MAPS_PROCESS)},
    [JT_FIELD_CORES] = {"cores", KIND_BIT(JT_MAPS_PROCESS)},
    [JT_FIELD_RSS] = {"rss", KIND_BIT(JT_MAPS_PROCESS)},
    [JT_FIELD_COMPILE_TIME] = {"compile-time", KIND_BIT(JT_MAPS_PROCESS)},
    [JT_FIELD_CAPACITY] = {"capacity", KIND_BIT(JT_MAPS_CODE_HEAP) | KIND_BIT(JT_MAPS_RING)},
    [JT_FIELD_USED] = {"used", KIND_BIT(JT_MAPS_CODE_HEAP) | KIND_BIT(JT_MAPS_RING)},
    [JT_FIELD_FREE] = {"free", KIND_BIT(JT_MAPS_RING)},
    [JT_FIELD_WRITTEN] = {"written", KIND_BIT(JT_MAPS_RING)},
    [JT_FIELD_LOST] = {"lost", KIND_BIT(JT_MAPS_RING)},
    [JT_FIELD_WAKEUPS] = {"wakeups", KIND_BIT(JT_MAPS_SAVER)},
    [JT_FIELD_WRITES] = {"writes", KIND_BIT(JT_MAPS_SAVER)},
    [JT_FIELD_SKIPPED] = {"skipped", KIND_BIT(JT_MAPS_SAVER)},
    [JT_FIELD_FAILED] = {"failed", KIND_BIT(JT_MAPS_SAVER)},
    [JT_FIELD_BYTES] = {"bytes", KIND_BIT(JT_MAPS_SAVER)},
};

static void free_mapping(void *data)
{
    JtMapping *mapping = data;
    for (int field = 0; field < JT_FIELDS; field++)
        g_clear_pointer(&mapping->terms[field], jt_term_free);
    g_strfreev(mapping->labels);
    g_free(mapping->unless);
    g_free(mapping->name);
    g_free(mapping);
}

JtMappings *jt_mappings_new(void)
{
    JtMappings *mappings = g_new(JtMappings, 1);
    *mappings = (JtMappings){
        .list = g_ptr_array_new_with_free_func(free_mapping),
        .wanted = g_hash_table_new(g_str_hash, g_str_equal),
    };
    return mappings;
}

void jt_mappings_free(JtMappings *mappings)
{
    g_hash_table_unref(mappings->wanted);
    g_ptr_array_unref(mappings->list);
    g_free(mappings);
}

/* -1 for a section of another kind. */
static int find_kind(const char *section)
{
    size_t length = strcspn(section, " :.\t");
    for (int kind = 0; kind < (int)G_N_ELEMENTS(kind_names); kind++)
        if (length == strlen(kind_names[kind]) && g_str_has_prefix(section, kind_names[kind]))
            return kind;
    return -1;
}

bool jt_mappings_take_section(const char *section)
{
    return find_kind(section) >= 0;
}

/* The user's go before the built-in ones, in the order of the file. */
static JtMapping *find_or_add(JtMappings *mappings, JtMappingKind kind, const char *name)
{
    guint place = 0;
    for (guint i = 0; i < mappings->list->len; i++) {
        JtMapping *known = mappings->list->pdata[i];
        bool is_of_this_file = known->is_built_in == mappings->is_reading_built_in;
        bool is_alike = known->kind == kind && g_str_equal(known->name, name);
        if (is_alike && is_of_this_file)
            return known;
        if (is_of_this_file)
            place = i + 1;
        if (is_alike)
            known->is_off = true;
    }
    JtMapping *mapping = g_new(JtMapping, 1);
    *mapping = (JtMapping){.kind = kind, .name = g_strdup(name), .is_built_in = mappings->is_reading_built_in};
    g_ptr_array_insert(mappings->list, (int)place, mapping);
    return mapping;
}

static bool set_labels(JtMapping *mapping, const char *value, GError **error)
{
    g_autofree char *words = g_strdelimit(g_strdup(value), ",", ' ');
    g_autoptr(GStrvBuilder) labels = g_strv_builder_new();
    for (char *cursor = words, *word = NULL; (word = jt_next_word(&cursor));) {
        if (word[jt_metric_name_length(word)] || strchr(word, ':'))
            return jt_fail(error, JT_ERROR_USAGE, "'%s' is not the name of a label", word);
        g_strv_builder_add(labels, word);
    }
    g_strfreev(mapping->labels);
    mapping->labels = g_strv_builder_end(labels);
    return true;
}

static bool set_ring_kind(JtMapping *mapping, const char *value, GError **error)
{
    mapping->overwrites = g_ascii_strcasecmp(value, "overwrite") == 0;
    if (mapping->overwrites || g_ascii_strcasecmp(value, "queue") == 0)
        return true;
    return jt_fail(error, JT_ERROR_USAGE, "a ring's kind is queue or overwrite, and not '%s'", value);
}

static bool set_enabled(JtMapping *mapping, const char *value, GError **error)
{
    double on = 1;
    bool parsed = jt_parse(JT_FLAG, value, &on, error);
    mapping->is_off = on == 0;
    return parsed;
}

static bool set_term(JtMapping *mapping, JtField field, const char *value, GError **error)
{
    g_autoptr(JtTerm) term = jt_term_parse(value, error);
    const char *key = fields[field].key;
    if (!term)
        return false;
    if (fields[field].is_text && !term->label)
        return jt_fail(error, JT_ERROR_USAGE, "%s is a text, so write `%s = LABEL of METRIC`", key, key);
    if (!fields[field].is_text && term->label && field != JT_FIELD_PID)
        return jt_fail(error, JT_ERROR_USAGE, "%s is the value of a metric, and not of a label", key);
    if (!term->selector && field != JT_FIELD_CAPACITY)
        return jt_fail(error, JT_ERROR_USAGE, "%s names a metric; only a capacity can be a number", key);
    g_clear_pointer(&mapping->terms[field], jt_term_free);
    mapping->terms[field] = g_steal_pointer(&term);
    return true;
}

static bool reject_key(const JtMapping *mapping, const char *key, GError **error)
{
    g_autoptr(GString) keys = g_string_new(NULL);
    for (int field = 0; field < JT_FIELDS; field++)
        if (fields[field].kinds & KIND_BIT(mapping->kind))
            g_string_append_printf(keys, "%s, ", fields[field].key);
    if (mapping->kind == JT_MAPS_RING)
        g_string_append(keys, "kind, unless, ");
    if (mapping->kind != JT_MAPS_PROCESS)
        g_string_append(keys, "label, ");
    g_string_truncate(keys, keys->len - strlen(", "));
    return jt_fail(error, JT_ERROR_USAGE, "[%s] has no '%s'; it has %s and enabled", kind_names[mapping->kind], key,
                   keys->str);
}

static bool set_key(JtMapping *mapping, const char *key, const char *value, GError **error)
{
    if (g_str_equal(key, "wake-ups"))
        key = fields[JT_FIELD_WAKEUPS].key;
    for (int field = 0; field < JT_FIELDS; field++)
        if (fields[field].kinds & KIND_BIT(mapping->kind) && g_str_equal(key, fields[field].key))
            return set_term(mapping, field, value, error);
    if (mapping->kind != JT_MAPS_PROCESS && (g_str_equal(key, "label") || g_str_equal(key, "labels")))
        return set_labels(mapping, value, error);
    if (mapping->kind == JT_MAPS_RING && g_str_equal(key, "kind"))
        return set_ring_kind(mapping, value, error);
    if (mapping->kind == JT_MAPS_RING && g_str_equal(key, "unless")) {
        g_free(mapping->unless);
        mapping->unless = g_ascii_strdown(value, -1);
        return true;
    }
    if (g_str_equal(key, "enabled"))
        return set_enabled(mapping, value, error);
    return reject_key(mapping, key, error);
}

static bool set_entry(const char *section, const char *key, const char *value, void *data, GError **error)
{
    JtMappings *mappings = data;
    int kind = find_kind(section);
    if (kind < 0)
        return jt_fail(error, JT_ERROR_USAGE, "[%s] maps no metrics", section);
    const char *rest = section + strlen(kind_names[kind]);
    g_autofree char *name = g_utf8_make_valid(rest + strspn(rest, " :.\t"), -1);
    if (!*g_strstrip(g_strdelimit(name, "\"", ' ')))
        return jt_fail(error, JT_ERROR_USAGE, "this section needs a name, as in [%s orders]", kind_names[kind]);
    g_hash_table_remove_all(mappings->wanted); /* it borrows from terms that may now go */
    return set_key(find_or_add(mappings, kind, name), key, value, error);
}

/* NULL if it lacks nothing. */
static const char *find_lack(const JtMapping *mapping)
{
    JtTerm *const *terms = mapping->terms;
    bool counts_entries = terms[JT_FIELD_USED] || terms[JT_FIELD_WRITTEN] || terms[JT_FIELD_LOST];
    if (mapping->kind == JT_MAPS_CODE_HEAP && !terms[JT_FIELD_USED])
        return "`used`";
    if (mapping->kind == JT_MAPS_RING && !counts_entries && !(terms[JT_FIELD_FREE] && terms[JT_FIELD_CAPACITY]))
        return "`used`, `written` or `lost`, or both `capacity` and `free`";
    if (mapping->kind == JT_MAPS_SAVER && !terms[JT_FIELD_WAKEUPS] && !terms[JT_FIELD_WRITES])
        return "`wakeups` or `writes`";
    return NULL;
}

static void note_wanted(JtMappings *mappings, const JtMapping *mapping)
{
    for (int field = 0; field < JT_FIELDS; field++) {
        const JtTerm *term = mapping->terms[field];
        if (term && term->selector)
            g_hash_table_add(mappings->wanted, (void *)jt_selector_name(term->selector));
    }
}

bool jt_mappings_finish(JtMappings *mappings, GError **error)
{
    for (guint i = mappings->list->len; i-- > 0;) {
        const JtMapping *mapping = mappings->list->pdata[i];
        const char *lack = find_lack(mapping);
        if (mapping->is_off)
            g_ptr_array_remove_index(mappings->list, i);
        else if (lack)
            return jt_fail(error, JT_ERROR_USAGE, "[%s %s] needs %s", kind_names[mapping->kind], mapping->name, lack);
        else
            note_wanted(mappings, mapping);
    }
    return true;
}

/* Few commands read metrics, and the built-in names would be a seventh of the others' start. Any thread may call. */
static void read_built_in(const JtMappings *shared)
{
    JtMappings *mappings = (JtMappings *)shared;
    if (!g_once_init_enter(&mappings->has_built_in))
        return;
    g_autofree char *text = g_strdup(jt_metric_names);
    g_autoptr(GError) fault = NULL;
    mappings->is_reading_built_in = true;
    if (jt_ini_parse(text, "metrics.ini", set_entry, mappings, &fault))
        jt_mappings_finish(mappings, &fault);
    g_assert_no_error(fault);
    mappings->is_reading_built_in = false;
    g_once_init_leave(&mappings->has_built_in, 1);
}

bool jt_mappings_set(JtMappings *mappings, const char *section, const char *key, const char *value, GError **error)
{
    read_built_in(mappings);
    return set_entry(section, key, value, mappings, error);
}

const GPtrArray *jt_mappings_list(const JtMappings *mappings)
{
    read_built_in(mappings);
    return mappings->list;
}

bool jt_mappings_want(const JtMappings *mappings, const char *name)
{
    read_built_in(mappings);
    return g_hash_table_contains(mappings->wanted, name);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

GPtrArray *jt_mappings_metric_names(const JtMappings *mappings)
{
    read_built_in(mappings);
    GPtrArray *names = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, mappings->wanted);
    for (void *name = NULL; g_hash_table_iter_next(&each, &name, NULL);)
        g_ptr_array_add(names, name);
    g_ptr_array_sort(names, compare_names);
    return names;
}

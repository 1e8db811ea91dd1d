#include "core/runtime/hotspot/usage/nmt.h"

#include "core/model/text.h"

#define HEADING_END " (reserved="
#define DIRECT_BUFFERS "direct buffers and Unsafe"

/* A category that is not here is in JT_AREA_OTHER. */
static const struct {
    const char *name;
    JtMemoryArea area;
    const char *holds;
} known[] = {
    {"Java Heap", JT_AREA_HEAP},
    {"Compiler", JT_AREA_COMPILER, "running compiles"},
    {"Arena Chunk", JT_AREA_COMPILER, "what compiles have freed, kept for some seconds"},
    {"JVMCI", JT_AREA_COMPILER},
    {"Code", JT_AREA_CODE},
    {"Class", JT_AREA_METASPACE},
    {"Metaspace", JT_AREA_METASPACE},
    {"Shared class space", JT_AREA_METASPACE, "the CDS archive"},
    {"Thread", JT_AREA_STACKS},
    {"Thread Stack", JT_AREA_STACKS},
    {"Other", JT_AREA_OTHER, DIRECT_BUFFERS},
    {"GC", JT_AREA_OTHER, "the collector's own tables"},
    {"Symbol", JT_AREA_OTHER, "names and interned strings"},
    {"Tracing", JT_AREA_OTHER, "Flight Recorder"},
};

/* Such as "1024KB". With `scale=b` there is no unit. */
static double parse_size(const char *text)
{
    double number = jt_leading_number(text);
    if (isnan(number))
        return NAN;
    const char *unit = text + strspn(text, "0123456789");
    const char *units = "KMG";
    const char *found = *unit ? strchr(units, *unit) : NULL;
    double bytes = found ? ldexp(number, 10 * (int)(found - units + 1)) : number;
    return isfinite(bytes) ? bytes : NAN;
}

static void place(JtMemoryCategory *category, int release)
{
    category->area = JT_AREA_OTHER;
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        if (g_str_equal(category->name, known[i].name)) {
            category->area = known[i].area;
            category->holds = known[i].holds;
        }
    }
    if (release == 8 && g_str_equal(category->name, "Internal"))
        category->holds = DIRECT_BUFFERS ", and the JVM's own";
}

/* Such as "-     Java Heap (reserved=1048576KB, committed=65536KB)". */
static bool parse_heading(const char *line, JtMemoryCategory *category)
{
    const char *end = strstr(line, HEADING_END);
    if (*line != '-' || !end)
        return false;
    const char *name = line + 1 + strspn(line + 1, " ");
    if (name >= end || (size_t)(end - name) >= sizeof category->name)
        return false;
    *category = (JtMemoryCategory){
        .reserved = parse_size(end + strlen(HEADING_END)),
        .committed = parse_size(jt_after(end, "committed=")),
    };
    memcpy(category->name, name, end - name);
    return !isnan(category->committed) && g_utf8_validate(category->name, -1, NULL);
}

static bool is_listed(const GArray *categories, const char *name)
{
    for (guint i = 0; i < categories->len; i++)
        if (g_str_equal(g_array_index(categories, JtMemoryCategory, i).name, name))
            return true;
    return false;
}

GArray *jt_nmt_parse(const char *text, int release)
{
    GArray *categories = g_array_new(FALSE, FALSE, sizeof(JtMemoryCategory));
    g_autofree char *copy = g_strdup(text);
    for (char *cursor = copy, *line = NULL;
         categories->len < JT_MOST_NMT_CATEGORIES && (line = jt_next_line(&cursor));) {
        JtMemoryCategory category;
        if (!parse_heading(line, &category) || is_listed(categories, category.name))
            continue;
        place(&category, release);
        g_array_append_val(categories, category);
    }
    return categories;
}

double jt_nmt_committed(const GArray *categories, JtMemoryArea area)
{
    double committed = NAN;
    for (guint i = 0; i < categories->len; i++) {
        const JtMemoryCategory *category = &g_array_index(categories, JtMemoryCategory, i);
        if (category->area == area)
            committed = fmax(committed, 0) + category->committed;
    }
    return committed;
}

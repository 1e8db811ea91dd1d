#include "core/runtime/page_source.h"

#include "core/metrics/process_figures.h"
#include "core/metrics/rows.h"
#include "core/model/text.h"
#include "core/runtime/answers.h"

#include <math.h>

#define LONGEST_TEXT 200
/* Some clients work a start out anew for each page, from the host's time of boot. */
#define START_WOBBLE_SECONDS 2
#define LATEST_START 1e11

/* What a page has of one kind of mapping. */
typedef struct {
    guint rows;
    bool has_twins; /* a row has several series for one value */
    bool is_openj9;
} Census;

static Census count_rows(const JtMetricPage *page, const JtMappings *mappings, JtMappingKind kind)
{
    const GPtrArray *list = jt_mappings_list(mappings);
    Census census = {0};
    for (guint i = 0; i < list->len; i++) {
        const JtMapping *mapping = list->pdata[i];
        if (mapping->kind != kind)
            continue;
        g_autoptr(GArray) rows = jt_mapping_rows(mapping, page, NULL);
        census.rows += rows->len;
        for (guint k = 0; k < rows->len; k++) {
            const JtMappedRow *row = &g_array_index(rows, JtMappedRow, k);
            census.has_twins |= row->most_series > 1;
            census.is_openj9 |= g_str_equal(row->label_values, JT_OPENJ9_CODE_CACHE);
        }
    }
    return census;
}

static bool is_of_jvm(const JtMetricPage *page, const JtMappings *mappings)
{
    return jt_process_series(mappings, page, JT_FIELD_JVM) > 0 ||
           count_rows(page, mappings, JT_MAPS_CODE_HEAP).rows > 0;
}

bool jt_page_is_of_use(const JtMetricPage *page, const JtMappings *mappings)
{
    return is_of_jvm(page, mappings) || count_rows(page, mappings, JT_MAPS_RING).rows > 0 ||
           count_rows(page, mappings, JT_MAPS_SAVER).rows > 0;
}

bool jt_page_has_many_processes(const JtMetricPage *page, const JtMappings *mappings)
{
    return jt_process_series(mappings, page, JT_FIELD_STARTED) > 1 ||
           count_rows(page, mappings, JT_MAPS_CODE_HEAP).has_twins;
}

/* NULL stays NULL. */
static char *copy_text(const char *text)
{
    if (!text)
        return NULL;
    return g_utf8_make_valid(text, (gssize)strnlen(text, LONGEST_TEXT));
}

char *jt_page_java_version(const char *text)
{
    char *version = copy_text(text);
    if (version)
        version[strcspn(version, "+-")] = '\0';
    return version;
}

/* Only the names of its code heaps tell which JVM it is. A native image, for one, has none. */
static const char *name_jvm(const JtMetricPage *page, const JtMappings *mappings)
{
    Census heaps = count_rows(page, mappings, JT_MAPS_CODE_HEAP);
    if (heaps.rows == 0)
        return JT_SOME_JVM;
    return heaps.is_openj9 ? "openj9" : "hotspot";
}

void jt_page_identify(const JtMetricPage *page, const JtMappings *mappings, JtIdentity *identity)
{
    const char *version = jt_process_text(mappings, page, JT_FIELD_VERSION);
    double pid = jt_process_number(mappings, page, JT_FIELD_PID);
    double started = jt_process_number(mappings, page, JT_FIELD_STARTED);
    if (is_of_jvm(page, mappings)) {
        identity->runtime = g_strdup(name_jvm(page, mappings));
        identity->version = jt_page_java_version(version);
    } else {
        identity->runtime = g_strdup(JT_METRICS);
        identity->version = copy_text(version);
    }
    identity->name = copy_text(jt_process_text(mappings, page, JT_FIELD_NAME));
    identity->pid = pid < G_MAXINT ? (int)pid : 0;
    identity->started = started < LATEST_START ? (gint64)(started * G_USEC_PER_SEC) : 0;
}

/* NAN unless both have it. */
static double change_of(JtField field, const JtMetricPage *earlier, const JtMetricPage *later,
                        const JtMappings *mappings)
{
    return jt_process_number(mappings, later, field) - jt_process_number(mappings, earlier, field);
}

bool jt_page_is_of_another_run(const JtMetricPage *earlier, const JtMetricPage *later, const JtMappings *mappings)
{
    static const JtField only_rising[] = {JT_FIELD_UPTIME, JT_FIELD_CPU_TIME, JT_FIELD_COMPILE_TIME};
    for (size_t i = 0; i < G_N_ELEMENTS(only_rising); i++)
        if (change_of(only_rising[i], earlier, later, mappings) < 0)
            return true;
    return fabs(change_of(JT_FIELD_STARTED, earlier, later, mappings)) > START_WOBBLE_SECONDS ||
           fabs(change_of(JT_FIELD_PID, earlier, later, mappings)) > 0;
}

void jt_page_source_clear(JtPageSource *source)
{
    g_clear_pointer(&source->page, jt_metric_page_free);
    g_clear_pointer(&source->damage, g_free);
}

static void free_source(JtSource *source)
{
    jt_page_source_clear((JtPageSource *)source);
    g_free(source);
}

JtPageSource *jt_page_source_new(const JtIdentity *identity, const char *route, JtMetricPage *page)
{
    static const JtSourceOps ops = {.runtime = JT_METRICS, .free = free_source};
    JtPageSource *source = g_new(JtPageSource, 1);
    *source = (JtPageSource){.source = {.ops = &ops}, .route = route, .page = page};
    jt_identity_copy(&source->source.identity, identity);
    return source;
}

void jt_page_source_put(JtPageSource *source, JtMetricPage *page)
{
    g_clear_pointer(&source->page, jt_metric_page_free);
    source->page = page;
}

#include "tests/fuzz/targets.h"

#include "core/model/json.h"
#include "core/model/method.h"
#include "core/model/pattern.h"
#include "core/model/text.h"
#include "core/runtime/hotspot/commands/distant_jvm.h"
#include "core/runtime/hotspot/jolokia/jolokia.h"
#include "core/runtime/hotspot/replies/room_replies.h"
#include "core/runtime/hotspot/usage/nmt.h"
#include "core/runtime/segment/segment.h"
#include "core/serve/routes.h"
#include "core/store/config.h"
#include "core/store/database.h"
#include "core/store/frame.h"
#include "core/target/resolve.h"
#include "plugins/registry.h"
#include "tests/fuzz/jvm_memory.h"
#include "tests/fuzz/metrics.h"
#include "tests/fuzz/proc.h"
#include "tests/fuzz/rig.h"
#include "tui/console/keys.h"

#include <string.h>

/* Every kind of file, from its first bytes to the screen. */
static void fuzz_file(const char *bytes, size_t length)
{
    g_auto(JtFd) fd = file_of(bytes, length);
    g_autofree char *name = g_strdup_printf("file:/proc/self/fd/%d", fd);
    g_autoptr(JtSettings) settings = jt_settings_new(jt_plugins);
    g_autoptr(GPtrArray) targets = jt_targets_resolve((char *[]){name, NULL}, settings, NULL);
    if (targets)
        sample_and_show(targets->pdata[0], 1);
}

typedef struct {
    JtDistantJvm jvm;
    const char *script;
} Scripted;

/* A reply follows a line of "$ " and its command, and runs to the next such line. */
static char *answer(JtDistantJvm *jvm, const char *command, G_GNUC_UNUSED const JtDeadline *deadline, GError **error)
{
    g_autofree char *prompt = g_strdup_printf("$ %.*s\n", (int)strcspn(command, ":"), command);
    const char *reply = jt_after(((Scripted *)jvm)->script, prompt);
    const char *end = reply ? strstr(reply, "\n$ ") : NULL;
    return reply ? g_strndup(reply, end ? (size_t)(end + 1 - reply) : strlen(reply))
                 : jt_fail_null(error, JT_ERROR_UNSUPPORTED, "no such command");
}

static void free_source(JtSource *source)
{

    g_free(source);
}

static Scripted *new_source(const JtSourceOps *ops)
{
    Scripted *scripted = g_new0(Scripted, 1);
    scripted->jvm.source = (JtSource){
        ops,
        {.id = g_strdup("1"), .name = g_strdup("fuzz"), .runtime = g_strdup("hotspot"), .version = g_strdup("25")}};
    return scripted;
}

static void fuzz_replies(const char *bytes, G_GNUC_UNUSED size_t length)
{
    static const JtSourceOps ops = {.runtime = JT_HOTSPOT, .free = free_source};
    Scripted *scripted = new_source(&ops);
    scripted->script = bytes;
    scripted->jvm.command = answer;
    scripted->jvm.has_mbeans = true;
    g_autoptr(JtSettings) settings = jt_settings_new(jt_plugins);
    g_autoptr(JtTarget) target = jt_target_of_source(&scripted->jvm.source, settings);
    sample_and_show(target, 1);
    sample_and_show(target, 2);
    scripted->jvm.has_mbeans = false;
    g_autoptr(json_t) body = jt_request_new("ceiling.set", json_pack("{ss si}", "pattern", "Hog::h*", "nodes", 9000));
    g_auto(JtOutcome) outcome = {0};
    JtRequest request = jt_request_issue(body, JT_DRY_RUN, JT_FROM_COMMAND);
    jt_target_act(target, &request, &outcome, NULL);
    g_assert(!(jt_heap_free(bytes, bytes) < 0));
    jt_metaspace_committed(bytes);
    jt_class_space_free(bytes);
    g_array_unref(jt_nmt_parse(bytes, 0));
    g_free(jt_system_property(bytes, "java.io.tmpdir"));
}

static JtSegment *segment_at_hand;

static void *adopt_segment(JtContext *context)
{
    return jt_segment_runtime_adopt(context, g_steal_pointer(&segment_at_hand));
}

static void fuzz_segment(const char *bytes, size_t length)
{
    static const JtSourceOps ops = {.free = free_source};
    JtRuntime runtime = jt_segment_runtime;
    runtime.open = adopt_segment;
    segment_at_hand = jt_segment_new(file_of(bytes, length));
    g_autoptr(JtSettings) settings = jt_settings_new(jt_plugins);
    settings->policy.runtimes = (const JtRuntime *const[]){&runtime, NULL};
    g_autoptr(JtTarget) target = jt_target_of_source(&new_source(&ops)->jvm.source, settings);
    sample_and_show(target, 1);
    sample_and_show(target, 2);
}

static void declare(JtFrameReader *reader, const char *name, const JtSchema *schema)
{
    for (int i = 0; i < schema->width; i++)
        jt_frame_reader_declare(reader, name, schema->columns[i].id, jt_unit_is_text(schema->columns[i].unit));
    for (const JtSchema *const *child = schema->details; child && *child; child++) {
        g_autofree char *inner = g_strconcat(name, "/", (*child)->id, NULL);
        declare(reader, inner, *child);
    }
}

/* Frames of a recording before compression, parted by "NEXT". */
static void follow_frames(int version, const char *bytes, size_t length)
{
    g_autoptr(GPtrArray) schemas = jt_plugins_schemas(jt_plugins, ALL_PANES);
    g_autoptr(JtFrameReader) reader = jt_frame_reader_new(version);
    for (int i = 0; jt_plugins[i]; i++)
        declare(reader, jt_plugins[i]->schema->id, jt_plugins[i]->schema);
    for (const char *at = bytes; at < bytes + length;) {
        const char *end = memmem(at, bytes + length - at, "NEXT", 4);
        g_autoptr(GBytes) frame = g_bytes_new(at, (end ? end : bytes + length) - at);
        if (!jt_frame_reader_apply(reader, frame, at == bytes ? JT_CHAIN_STARTS : JT_CHAIN_CONTINUES, schemas))
            return;
        at = end ? end + 4 : bytes + length;
    }
    g_autoptr(GPtrArray) snapshots = jt_frame_reader_snapshots(reader, 1, schemas);
    if (snapshots)
        show_snapshots(snapshots);
}

static void fuzz_frames(const char *bytes, size_t length)
{
    for (int version = 1; version <= JT_RECORDING_VERSION; version++)
        follow_frames(version, bytes, length);
}

/* What a user types: values, filters, thresholds, times, methods and patterns. */
static void fuzz_typed(const char *bytes, G_GNUC_UNUSED size_t length)
{
    double value = 0;
    for (JtUnit unit = JT_FLAG; unit <= JT_SHARE; unit++)
        if (jt_parse(unit, bytes, &value, NULL))
            g_assert(*jt_format(unit, jt_step(unit, value, 1)).text && *jt_format_exact(unit, value).text);
    g_autoptr(JtFilter) filter = jt_filter_new(jt_memstat_plugin.schema, bytes, NULL);
    g_autoptr(JtRow) row = jt_row_new(jt_memstat_plugin.schema, "1");
    jt_row_set_text(row, row->schema->name, "a.B::c(I)V");
    if (filter)
        jt_filter_keeps(filter, row);
    jt_threshold_parse(&(JtThreshold){row->schema}, bytes, NULL);
    jt_timeline_parse(&(JtTimeline){G_TIME_SPAN_DAY, 3 * G_TIME_SPAN_DAY}, bytes, &(gint64){0}, NULL);
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    g_autofree char *method = jt_method_canonical(valid);
    g_free(jt_method_shorten(method, 20));
    g_free(jt_pattern_text_for_method(method));
    g_autoptr(JtPattern) pattern = jt_pattern_parse(bytes, NULL);
    g_autofree char *directive = pattern ? jt_pattern_for_jvm(pattern) : NULL;
    g_assert(!directive || !strpbrk(directive, "\"\\\n ,"));
}

static bool bind_key(G_GNUC_UNUSED const char *section, const char *name, const char *value, void *keys, GError **error)
{
    return jt_keys_bind(keys, name, value, error);
}

static void fuzz_config(const char *bytes, size_t length)
{
    g_auto(JtFd) fd = file_of(bytes, length);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(JtSettings) settings = jt_settings_new(jt_plugins);
    g_autoptr(JtKeys) keys = jt_keys_new(jt_plugins);
    jt_config_load(settings, path, bind_key, keys, NULL);
    g_free(jt_token_read(path, NULL));
}

static void ignore(G_GNUC_UNUSED const char *line)
{
}

/* A request to a server that has no target, as a body and as parameters, and a reply of Jolokia's. No socket is opened.
 */
static void fuzz_http(const char *bytes, size_t length)
{
    g_autoptr(JtSettings) settings = jt_settings_new(jt_plugins);
    g_autoptr(JtHub) hub = jt_hub_new(jt_fleet_new(settings, (JtFleetPlan){0}), NULL);
    JtRoutes service = {hub, settings, .allow_changes = true, 1, ignore};
    g_auto(JtFd) token = file_of("0123456789", 10);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", token);
    g_assert(jt_tokens_load(&service.tokens, JT_OPERATOR, path, NULL));
    jt_tokens_role(&service.tokens, bytes);
    g_auto(GStrv) words = g_strsplit_set(bytes, "&=", -1);
    g_autoptr(GPtrArray) query = g_ptr_array_new();
    for (guint i = 0; i < g_strv_length(words) / 2 * 2; i++)
        g_ptr_array_add(query, words[i]);
    g_autoptr(GString) body = g_string_new_len(bytes, (gssize)length);
    g_string_free(
        jt_routes_answer(&service, &(JtCall){"GET", "/v1/snapshot", "Bearer 0123456789", "", query, body}).body, TRUE);
    g_string_free(
        jt_routes_answer(&service, &(JtCall){"POST", "/v1/actions", "Bearer 0123456789", "", query, body}).body, TRUE);
    g_autoptr(json_t) item = jt_json_parse(bytes, length, NULL);
    g_free(jt_jolokia_recognise(item) ? jt_jolokia_text(item, NULL) : NULL);
}

const FuzzTarget fuzz_targets[] = {
    {"hotspot-log", fuzz_file},
    {"truffle-log", fuzz_file},
    {"memstat", fuzz_file},
    {"android-matsa", fuzz_file},
    {"jfr", fuzz_file},
    {"logcompilation", fuzz_file},
    {"crash-log", fuzz_file},
    {"replay", fuzz_file},
    {"thread-dumps", fuzz_file},
    {"compile-queue", fuzz_file},
    {"code-heaps", fuzz_file},
    {"codelist", fuzz_file},
    {"nmt", fuzz_file},
    {"compressed", fuzz_file},
    {"json", fuzz_file},
    {"replies", fuzz_replies},
    {"segment", fuzz_segment},
    {"frames", fuzz_frames},
    {"typed", fuzz_typed},
    {"proc", fuzz_proc},
    {"config", fuzz_config},
    {"http", fuzz_http},
    {"jvm-memory", fuzz_jvm_memory},
    {"exposition", fuzz_exposition},
    {"metrics-target", fuzz_metrics_target},
    {"selector", fuzz_selector},
    {"query-result", fuzz_query_result},
    {0},
};

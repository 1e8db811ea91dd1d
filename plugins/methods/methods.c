/* The methods pane: each compiled method's tier, compiles, their time and its code size, and the methods that are
 * barred. */
#include "core/collect/sample.h"
#include "core/model/method.h"
#include "core/model/tally.h"
#include "core/model/text.h"
#include "plugins/methods/gist.h"
#include "plugins/methods/pane.h"
#include "plugins/registry.h"

#include <string.h>

#define MOST_METHODS 50000
#define MOST_VERSIONS 16
/* In bytes of code, when methods have to be dropped. */
#define WORTH_OF_A_SECOND 1e5

enum { VERSION_SIZE, VERSION_TIER, VERSION_ID, VERSION_SIGNATURE };

#define TOO_LARGE JT_METHODS_TOO_LARGE
#define GIVEN_UP "no C2"

static const JtWord barred_words[] = {{TOO_LARGE, JT_STYLE_WARNING}, {GIVEN_UP, JT_STYLE_WARNING}, {0}};

static const JtColumn columns[] = {
    [JT_METHODS_CODE_SIZE] = {"code_size", "CODE", JT_BYTES, .keep = 9, .bar = true, .caption = "Machine code",
                              .help = "Its machine code in use; in a file, that of each overload's latest compile"},
    [JT_METHODS_TIER] = {"tier", "TIER", JT_ID, .keep = 8, .caption = "Latest tier",
                         .help = "Of its latest compile: 1 to 3 are C1, and 4 is C2; Truffle has its own 1 and 2"},
    [JT_METHODS_COMPILES] = {"compiles", "COMPILES", JT_COUNT, .keep = 7, .caption = "Compiles seen",
                             .help = "Compiles that jittop has heard of, at all tiers"},
    [JT_METHODS_COMPILE_TIME] = {"compile_time", "TIME", JT_SECONDS, .keep = 5, .optional = true, .added = 1,
                                 .caption = "Time in its compiles",
                                 .help = "Time that its compiles took, failed ones and waits for a CPU included"},
    [JT_METHODS_LONGEST_COMPILE] = {"longest_compile", "LONGEST", JT_SECONDS, .keep = 6, .optional = true, .added = 1,
                                    .caption = "Its longest compile", .help = "Time that the longest of those took"},
    [JT_METHODS_FAILURES] = {"failures", "FAILED", JT_COUNT, .keep = 3, .optional = true,
                             .caption = "Compiles that failed", .help = "Those that gave up"},
    [JT_METHODS_BYTECODES] = {"bytecodes", "BYTECODES", JT_COUNT, .keep = 4, .optional = true, .caption = "Bytecodes",
                              .help = "Length of its own bytecode"},
    [JT_METHODS_FAILURE] = {"failure", "FAILURE", JT_TEXT, .keep = 1, .optional = true,
                            .caption = "The latest gave up for", .help = "Why the latest of those gave up"},
    [JT_METHODS_ID] = {"id", "ID", JT_ID, .caption = "Latest compile number", .added = 1,
                       .help = "The JVM's number for its latest compile"},
    [JT_METHODS_BARRED] = {"barred", "BARRED", JT_TEXT, .keep = 6, .optional = true, .words = barred_words,
                           .unlisted = true, .added = 1,
                           .help = "too large (it is never compiled), or no C2 (C2 gave up, or it is excluded)"},
    [JT_METHODS_BARRED_REASON] = {"barred_reason", "WHY BARRED", JT_TEXT, .unlisted = true, .added = 1,
                                  .help = "As far as the JVM keeps the reason"},
    [JT_METHODS_WARM] = {"warm", "WARM", JT_FLAG, .caption = "It has run often enough to be compiled.", .added = 1,
                         .help = "For a barred method: it has run often enough to be compiled"},
    [JT_METHODS_COMPILER] =
        {"compiler", "JIT", JT_TEXT, .role = JT_ROLE_COMPILER, .caption = "Compiler",
         .help = "truffle for a call target, and unknown for a Java method, whose row covers all tiers"},
    [JT_METHODS_SOURCE] = {"source", "SOURCE", JT_TEXT, .keep = 2, .optional = true, .caption = "Defined at",
                           .added = 2, .help = "The file and line of a call target, unless several share its name"},
    [JT_METHODS_METHOD] = {"method", "METHOD", JT_METHOD, .role = JT_ROLE_METHOD, .keep = 9,
                           .help = "The method with its overloads, or a Truffle call target"},
};

static const JtColumn version_columns[] = {
    [VERSION_SIZE] = {"code_size", "CODE", JT_BYTES, .keep = 9, .bar = true, .help = "Its machine code"},
    [VERSION_TIER] = {"tier", "TIER", JT_ID, .keep = 8, .help = "Its tier"},
    [VERSION_ID] = {"id", "ID", JT_ID, .keep = 5, .help = "The JVM's number for its compile"},
    [VERSION_SIGNATURE] = {"signature", "SIGNATURE", JT_TEXT, .keep = 9, .help = "The overload"},
};

static const JtSchema version_schema = {
    .id = "versions",
    .help = "Its compiled versions",
    JT_COLUMNS(version_columns),
    .name = VERSION_SIGNATURE,
    .sort = VERSION_ID,
};
static const JtSchema schema = {
    .id = "methods",
    .help = "Compiled methods",
    JT_COLUMNS(columns),
    .name = JT_METHODS_METHOD,
    .sort = JT_METHODS_CODE_SIZE,
    JT_DETAILS(&version_schema),
};

typedef struct {
    double size, tier, id;
    bool osr;
    char *signature;
} Version;

typedef struct {
    JtEntry entry;
    double compiles, failures, tier, id, bytecodes;
    double seconds, longest; /* of its compiles, where an origin has timed them */
    char *failure;
    char *source;        /* of a call target; empty once a namesake has had another */
    JtUncompiled barred; /* without its name; its reason is NULL unless it is */
    bool known, truffle;
    bool listed;   /* the JVM has been asked for its code */
    guint64 shown; /* a hash of the versions in its row */
    guint run;     /* of its latest compile */
    int version_count;
    Version *versions;
} Method;

typedef struct {
    JtTally methods;
    const JtOrigin *timer; /* the one origin whose times count, since two can time the same compile */
    bool listed;
    double listed_at, list_lasts; /* seconds */
    char *list_caveat;
} State;

static void clear(void *data)
{
    State *state = data;
    jt_tally_clear(&state->methods);
    g_free(state->list_caveat);
}

static void drop_versions(Method *method)
{
    while (method->version_count)
        g_free(method->versions[--method->version_count].signature);
}

static void clear_method(void *data)
{
    Method *method = data;
    drop_versions(method);
    g_free(method->versions);
    g_free(method->failure);
    g_free(method->source);
}

static double code_size(const Method *method)
{
    double size = method->version_count || method->listed ? 0 : NAN;
    for (int i = 0; i < method->version_count; i++)
        size += method->versions[i].size;
    return size;
}

static double worth(const void *data)
{
    const Method *method = data;
    if (method->barred.reason)
        return G_MAXINT;
    return fmax(code_size(method), 0) + 1000 * method->compiles + WORTH_OF_A_SECOND * fmax(method->seconds, 0);
}

static JtTable *describe_versions(const Method *method)
{
    JtTable *table = jt_table_new(&version_schema);
    for (const Version *version = method->versions; version < method->versions + method->version_count; version++) {
        JtRow *row = jt_table_add(table, jt_format(JT_ID, table->rows->len).text);
        g_autofree char *signature = g_strconcat(version->signature, version->osr ? " (OSR)" : "", NULL);
        jt_row_set(row, VERSION_SIZE, version->size);
        jt_row_set(row, VERSION_TIER, version->tier);
        jt_row_set(row, VERSION_ID, version->id);
        jt_row_set_text(row, VERSION_SIGNATURE, signature);
    }
    return table;
}

static JtRow *describe(void *data, G_GNUC_UNUSED const void *context)
{
    const Method *method = data;
    JtRow *row = jt_row_new(&schema, method->entry.key);
    jt_row_set(row, JT_METHODS_CODE_SIZE, code_size(method));
    jt_row_set(row, JT_METHODS_TIER, method->tier);
    jt_row_set(row, JT_METHODS_ID, method->id);
    jt_row_set(row, JT_METHODS_COMPILES, fmax(method->compiles, method->version_count));
    jt_row_set(row, JT_METHODS_COMPILE_TIME, method->seconds);
    jt_row_set(row, JT_METHODS_LONGEST_COMPILE, method->longest);
    jt_row_set(row, JT_METHODS_FAILURES, method->failures > 0 ? method->failures : NAN);
    jt_row_set(row, JT_METHODS_BYTECODES, method->bytecodes);
    jt_row_set_text(row, JT_METHODS_FAILURE, method->failure);
    if (method->barred.reason) {
        jt_row_set_text(row, JT_METHODS_BARRED, method->barred.too_large ? TOO_LARGE : GIVEN_UP);
        jt_row_set_text(row, JT_METHODS_BARRED_REASON, method->barred.reason);
        jt_row_set(row, JT_METHODS_WARM, method->barred.warm);
    }
    jt_row_set_text(row, JT_METHODS_COMPILER, method->truffle ? JT_GUEST_COMPILER : NULL);
    if (method->source && *method->source)
        jt_row_set_text(row, JT_METHODS_SOURCE, method->source);
    jt_row_set_text(row, JT_METHODS_METHOD, method->entry.key);
    if (method->version_count > 1)
        jt_row_add_child(row, describe_versions(method));
    return row;
}

static const JtTallyKind kind = {
    .schema = &schema,
    .size = sizeof(Method),
    .limit = MOST_METHODS,
    .worth = worth,
    .clear = clear_method,
    .describe = describe,
};

static Method *method_named(State *state, const char *name, size_t length)
{
    Method *method = jt_tally_touch(&state->methods, &kind, name, length);
    if (!method->known)
        *method = (Method){method->entry,  .tier = NAN,    .id = NAN,    .bytecodes = NAN,
                           .seconds = NAN, .longest = NAN, .known = true};
    return method;
}

static void note_tier(Method *method, double id, double tier)
{
    if (id < method->id || isnan(tier))
        return;
    method->id = id;
    method->tier = tier;
}

/* With `replaces`, it takes the place of an earlier compile of the same overload. */
static void add_version(Method *method, Version version, const char *signature, bool replaces)
{
    int slot = 0;
    while (slot < method->version_count && !(replaces && method->versions[slot].osr == version.osr &&
                                             g_str_equal(method->versions[slot].signature, signature)))
        slot++;
    if (slot == MOST_VERSIONS) {
        method->versions[slot - 1].size += replaces ? 0 : version.size;
        return;
    }
    if (slot == method->version_count) {
        method->versions = g_renew(Version, method->versions, ++method->version_count);
        method->versions[slot] =
            (Version){.id = NAN, .signature = g_strndup(signature, strnlen(signature, JT_TALLY_KEY))};
    }
    version.signature = method->versions[slot].signature;
    if (!(version.id < method->versions[slot].id))
        method->versions[slot] = version;
}

static void add_time(State *state, Method *method, const JtJitEvent *event)
{
    if (isnan(event->seconds))
        return;
    if (!event->origin->guest && !state->timer)
        state->timer = event->origin;
    if (!event->origin->guest && event->origin != state->timer)
        return;
    method->seconds = fmax(method->seconds, 0) + event->seconds;
    method->longest = fmax(method->longest, event->seconds);
}

/* Each JVM that writes to a log numbers its compiles anew, and has none of an earlier one's code. */
static void follow_run(Method *method, const JtJitEvent *event)
{
    if (event->run <= method->run)
        return;
    method->run = event->run;
    method->id = NAN;
    drop_versions(method);
}

static void note_source(Method *method, const char *source)
{
    if (!source)
        return;
    if (!method->source)
        method->source = g_strndup(source, strnlen(source, JT_TALLY_KEY));
    else if (strncmp(method->source, source, JT_TALLY_KEY) != 0)
        *method->source = '\0';
}

/* What tells its code from that of its overloads, or of other call targets with its name. */
static const char *signature_of(const JtJitEvent *event, size_t name_length, JtFigure *buffer)
{
    if (!event->origin->guest)
        return event->method + name_length;
    if (event->instance)
        return event->instance;
    if (!event->identity)
        return "any copy";
    g_snprintf(buffer->text, sizeof buffer->text, "copy %04x", (guint)(event->identity >> 1 & 0xFFFF));
    return buffer->text;
}

static void read_event(void *data, G_GNUC_UNUSED const JtSample *sample, const JtJitEvent *event)
{
    size_t length = event->origin->guest ? strlen(event->method) : jt_method_bare_length(event->method);
    Method *method = method_named(data, event->method, length);
    method->truffle = event->origin->guest;
    method->bytecodes = fmax(method->bytecodes, event->bytecodes);
    note_source(method, event->source);
    add_time(data, method, event);
    follow_run(method, event);
    if (event->kind == JT_JIT_FAILED) {
        method->failures++;
        g_free(method->failure);
        method->failure = event->reason ? g_strndup(event->reason, strnlen(event->reason, JT_TALLY_KEY)) : NULL;
        return;
    }
    method->compiles += !event->repeated;
    if (event->repeated && event->origin->guest) /* its code is known by another signature */
        return;
    bool may_have_failed =
        event->origin->timing == JT_TIMED_BY_LOOK && !event->origin->sampled && isnan(event->code_size);
    if (!may_have_failed)
        note_tier(method, event->id, event->tier);
    if (isnan(event->code_size))
        return;
    JtFigure buffer;
    Version version = {.size = event->code_size, .tier = event->tier, .id = event->id, .osr = event->osr};
    add_version(method, version, signature_of(event, length, &buffer), true);
}

static guint64 fingerprint(const Method *method)
{
    double figures[] = {code_size(method), method->version_count, method->id, method->barred.warm};
    return jt_hash_mix(jt_text_hash((const char *)figures, sizeof figures), GPOINTER_TO_SIZE(method->barred.reason));
}

/* Of overloads and namesakes, a warm one speaks for the row. */
static void take_uncompiled(State *state, const JtUncompiled *uncompiled)
{
    Method *method = method_named(state, uncompiled->method, jt_method_bare_length(uncompiled->method));
    method->listed = true;
    method->bytecodes = fmax(method->bytecodes, uncompiled->bytecodes);
    if (method->barred.warm && !uncompiled->warm)
        return;
    method->barred = *uncompiled;
    method->barred.method = NULL;
}

/* The list replaces what events have told. A method that it leaves as it was keeps its row. */
static void take_list(State *state, JtMethods *list)
{
    state->listed = true;
    for (guint i = 0; state->methods.entries && i < state->methods.entries->len; i++) {
        Method *method = state->methods.entries->pdata[i];
        method->shown = method->entry.described ? fingerprint(method) : 0;
        if (!method->truffle) {
            drop_versions(method);
            method->listed = true;
            method->barred = (JtUncompiled){0};
        }
    }
    for (guint i = 0; list->uncompiled && i < list->uncompiled->len; i++)
        take_uncompiled(state, &g_array_index(list->uncompiled, JtUncompiled, i));
    for (JtCode code; list->next(list, &code);) {
        size_t length = jt_method_bare_length(code.method);
        Method *method = method_named(state, code.method, length);
        method->listed = true;
        note_tier(method, code.id, code.tier);
        add_version(method, (Version){.size = code.size, .tier = code.tier, .id = code.id}, code.method + length,
                    false);
    }
    for (guint i = 0; state->methods.entries && i < state->methods.entries->len; i++) {
        Method *method = state->methods.entries->pdata[i];
        method->entry.described = method->shown == fingerprint(method);
    }
}

static JtTable *collect(void *data, JtSample *sample, GError **error)
{
    State *state = data;
    JtCoverage coverage;
    jt_ask_events(sample->subject, JT_TOPIC_COMPILES, &coverage, NULL);
    bool heard = sample->heard->kinds & JT_ENDED_COMPILES;
    double now = sample->look->now.seconds;
    if (!state->listed || now > state->listed_at + state->list_lasts) {
        JtMethods *list = jt_ask_methods(sample->subject, heard ? NULL : error);
        if (!list && !heard)
            return NULL;
        state->listed_at = now;
        if (list) {
            state->list_lasts = list->good_for;
            jt_set_text(&state->list_caveat, list->basis.caveat);
            take_list(state, list);
        }
    }
    g_autofree char *of_list =
        g_strdup_printf("sizes are read every %.0f s, and COMPILES is a lower bound", state->list_lasts);
    const char *partial = state->listed ? of_list : coverage.basis.caveat;
    g_autofree char *of_runs =
        g_strdup_printf("the log is of %u JVMs: counts and times add them up, and the rest is of a method's latest",
                        sample->heard->runs);
    if (sample->heard->runs > 1)
        partial = of_runs;
    if (state->list_caveat)
        partial = state->list_caveat;
    return jt_tally_table(&state->methods, &kind, NULL, partial, "nothing has been compiled");
}

/* Such a method has no code, so its row sorts last. */
static void draw_summary(JtPen *pen, const JtScene *scene)
{
    const JtRow *largest = NULL;
    int count = 0;
    for (guint i = 0; i < scene->pane->rows->len; i++) {
        const JtRow *row = jt_table_row(scene->pane, i);
        if (!(row->cells[JT_METHODS_WARM].number > 0) || g_strcmp0(row->cells[JT_METHODS_BARRED].text, TOO_LARGE) != 0)
            continue;
        count++;
        if (!largest || row->cells[JT_METHODS_BYTECODES].number > largest->cells[JT_METHODS_BYTECODES].number)
            largest = row;
    }
    if (!largest)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s runs often, and is too large to compile (%.0f bytecodes).", jt_row_name(largest),
                    largest->cells[JT_METHODS_BYTECODES].number);
    if (count > 1)
        g_string_append_printf(text, " The same goes for %d more.", count - 1);
    jt_pen_paragraph(pen, JT_STYLE_WARNING, text->str);
}

static void draw_detail(JtPen *pen, const JtScene *scene)
{
    const char *reason = scene->row->cells[JT_METHODS_BARRED_REASON].text;
    if (reason)
        jt_pen_paragraph(pen, JT_STYLE_WARNING, reason);
}

const JtPlugin jt_methods_plugin = {
    .schema = &schema,
    .tab = {.key = "M"},
    .needs = {.questions = JT_ASKS_EVENTS | JT_ASKS_METHODS, .events = JT_ENDED_COMPILES},
    .state = {.size = sizeof(State), .clear = clear},
    .read_event = read_event,
    .collect = collect,
    .draw = {.summary = draw_summary, .detail = draw_detail, .gist = jt_methods_gist},
};

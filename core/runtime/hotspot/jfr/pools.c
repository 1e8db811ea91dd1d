#include "core/runtime/hotspot/jfr/pools.h"

#include "core/model/text.h"
#include "core/runtime/hotspot/jfr/constants.h"
#include "core/runtime/hotspot/jfr/spelling.h"

#include <string.h>

#define LONGEST_CHAIN 4
#define RECENT_TYPES 256
#define MOST_FRAME_TYPES 16
#define ACC_NATIVE 0x100
/* A recording does not tell C1's three tiers apart. */
#define C1_TIER 3

typedef struct {
    const char *name;
    guint64 hash;
    bool is_native;
} Method;

struct JtJfrPools {
    GHashTable *by_type;                  /* of JtJfrConstants */
    JtJfrConstants *recent[RECENT_TYPES]; /* some of those, by the low bits of their type */
    GArray *methods;                      /* that have been asked for. A constant's mark is one more than its index */
    GStringChunk *names;
    GString *texts[3];
    JtFrame frames[JT_JFR_DEEPEST_STACK];
};

JtJfrPools *jt_jfr_pools_new(void)
{
    JtJfrPools *pools = g_new0(JtJfrPools, 1);
    pools->by_type = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)jt_jfr_constants_free);
    pools->methods = g_array_new(FALSE, FALSE, sizeof(Method));
    pools->names = g_string_chunk_new(1 << 16);
    for (size_t i = 0; i < G_N_ELEMENTS(pools->texts); i++)
        pools->texts[i] = g_string_new(NULL);
    return pools;
}

void jt_jfr_pools_free(JtJfrPools *pools)
{
    g_hash_table_unref(pools->by_type);
    g_array_unref(pools->methods);
    g_string_chunk_free(pools->names);
    for (size_t i = 0; i < G_N_ELEMENTS(pools->texts); i++)
        g_string_free(pools->texts[i], TRUE);
    g_free(pools);
}

/* A type that this chunk had no constant of is forgotten. */
static gboolean empty_or_forget(G_GNUC_UNUSED void *type, void *data, G_GNUC_UNUSED void *nothing)
{
    JtJfrConstants *constants = data;
    bool was_empty = constants->count == 0;
    jt_jfr_constants_empty(constants);
    return was_empty;
}

void jt_jfr_pools_empty(JtJfrPools *pools)
{
    g_hash_table_foreach_remove(pools->by_type, empty_or_forget, NULL);
    memset(pools->recent, 0, sizeof pools->recent);
    g_array_set_size(pools->methods, 0);
    g_string_chunk_clear(pools->names);
}

static JtJfrConstants *constants_of(JtJfrPools *pools, const JtJfrType *type)
{
    JtJfrConstants **recent = &pools->recent[type->id % RECENT_TYPES];
    if (*recent && (*recent)->type == type->id)
        return *recent;
    *recent = g_hash_table_lookup(pools->by_type, &type->id);
    if (!*recent) {
        *recent = jt_jfr_constants_new(type->id);
        g_hash_table_insert(pools->by_type, &(*recent)->type, *recent);
    }
    return *recent;
}

static void add_pool(JtJfrPools *pools, const JtJfrType *type, JtJfrBytes *bytes)
{
    JtJfrConstants *constants = constants_of(pools, type);
    for (guint64 count = jt_jfr_integer(bytes); count > 0 && !bytes->bad; count--) {
        guint64 key = jt_jfr_integer(bytes);
        JtJfrConstant constant = {.key = key, .at = bytes->at, .room = (guint32)(bytes->end - bytes->at)};
        jt_jfr_read(bytes, type, NULL);
        if (!bytes->bad)
            jt_jfr_constants_add(constants, constant);
    }
}

bool jt_jfr_pools_add(JtJfrPools *pools, const JtJfrTypes *types, JtJfrBytes bytes)
{
    for (int i = 0; i < 4; i++) /* its time, duration, predecessor and kind */
        jt_jfr_integer(&bytes);
    for (guint64 left = jt_jfr_integer(&bytes); left > 0 && !bytes.bad; left--) {
        const JtJfrType *type = jt_jfr_type(types, jt_jfr_integer(&bytes));
        if (!type)
            return false;
        add_pool(pools, type, &bytes);
    }
    return !bytes.bad;
}

static JtJfrConstant *find(JtJfrPools *pools, const JtJfrType *type, guint64 key)
{
    return jt_jfr_constants_find(constants_of(pools, type), key);
}

/* Bad if the constant is NULL. */
static JtJfrBytes bytes_of(const JtJfrConstant *constant)
{
    if (!constant)
        return (JtJfrBytes){.bad = true};
    return (JtJfrBytes){.at = constant->at, .end = constant->at + constant->room};
}

bool jt_jfr_record_read(JtJfrRecord *record, const JtJfrType *type, JtJfrBytes *bytes)
{
    bool fits = type->form == JT_JFR_STRUCT && type->fields->len <= JT_JFR_MOST_FIELDS;
    if (fits)
        jt_jfr_read(bytes, type, record->values);
    record->type = fits && !bytes->bad ? type : NULL;
    return record->type != NULL;
}

static const JtJfrField *field_at(const JtJfrType *type, int index)
{
    return index < 0 || !type ? NULL : &g_array_index(type->fields, JtJfrField, index);
}

static double read_float(JtJfrBytes bytes)
{
    guint32 bits = 0;
    float value = NAN;
    if (bytes.end - bytes.at < (ptrdiff_t)sizeof bits)
        return value;
    memcpy(&bits, bytes.at, sizeof bits);
    bits = GUINT32_FROM_BE(bits);
    memcpy(&value, &bits, sizeof value);
    return value;
}

double jt_jfr_number(const JtJfrRecord *record, const char *name)
{
    int index = jt_jfr_field(record->type, name);
    const JtJfrField *field = field_at(record->type, index);
    if (!field)
        return NAN;
    if (field->type->form == JT_JFR_FLOAT)
        return read_float(record->values[index].bytes);
    guint64 number = record->values[index].number;
    return g_str_equal(field->type->name, "int") ? (double)(gint32)number : (double)(gint64)number;
}

guint64 jt_jfr_key(const JtJfrRecord *record, const char *name)
{
    int index = jt_jfr_field(record->type, name);
    const JtJfrField *field = field_at(record->type, index);
    return field && field->pooled ? record->values[index].number : 0;
}

/* Where the value of a field is, in the record or in a pool. */
static JtJfrBytes locate(JtJfrPools *pools, const JtJfrField *field, const JtJfrValue *value)
{
    if (field->pooled)
        return bytes_of(find(pools, field->type, value->number));
    if (field->array)
        return (JtJfrBytes){.bad = true};
    return value->bytes;
}

void jt_jfr_follow(JtJfrPools *pools, const JtJfrRecord *record, const char *name, JtJfrRecord *into)
{
    int index = jt_jfr_field(record->type, name);
    const JtJfrField *field = field_at(record->type, index);
    JtJfrBytes bytes = field ? locate(pools, field, &record->values[index]) : (JtJfrBytes){.bad = true};
    if (bytes.bad || !jt_jfr_record_read(into, field->type, &bytes))
        into->type = NULL;
}

/* The same for a field of the value at `bytes`, of which only what comes before that field is read. */
static JtJfrBytes locate_field(JtJfrPools *pools, const JtJfrType *type, int index, JtJfrBytes bytes)
{
    jt_jfr_skip_fields(&bytes, type, index);
    const JtJfrField *field = field_at(type, index);
    JtJfrValue value = {.bytes = bytes};
    if (field->pooled)
        value.number = jt_jfr_integer(&bytes);
    return bytes.bad ? bytes : locate(pools, field, &value);
}

/* A class has a name, which is a symbol, which has a string, which may be a key to another. */
static void append_text(JtJfrPools *pools, const JtJfrType *type, JtJfrBytes bytes, GString *text)
{
    guint64 key = 0;
    for (int step = 0; step < LONGEST_CHAIN && !bytes.bad; step++) {
        if (type->form == JT_JFR_STRING) {
            bytes = bytes_of(jt_jfr_string(&bytes, text, &key) ? find(pools, type, key) : NULL);
            continue;
        }
        const JtJfrField *field = field_at(type, type->naming_field);
        if (!field || type->form != JT_JFR_STRUCT)
            return;
        bytes = locate_field(pools, type, type->naming_field, bytes);
        type = field->type;
    }
}

const char *jt_jfr_text(JtJfrPools *pools, const JtJfrRecord *record, const char *name, GString *text)
{
    int index = jt_jfr_field(record->type, name);
    const JtJfrField *field = field_at(record->type, index);
    if (field)
        append_text(pools, field->type, locate(pools, field, &record->values[index]), text);
    return text->len ? text->str : NULL;
}

static char *spell_method(JtJfrPools *pools, const JtJfrRecord *method)
{
    const char *class = jt_jfr_text(pools, method, "type", g_string_truncate(pools->texts[0], 0));
    const char *name = jt_jfr_text(pools, method, "name", g_string_truncate(pools->texts[1], 0));
    const char *descriptor = jt_jfr_text(pools, method, "descriptor", g_string_truncate(pools->texts[2], 0));
    return jt_jfr_spell_method(class, name, descriptor);
}

static Method read_method(JtJfrPools *pools, const JtJfrType *type, JtJfrBytes bytes)
{
    JtJfrRecord record;
    jt_jfr_record_read(&record, type, &bytes);
    g_autofree char *name = spell_method(pools, &record);
    size_t length = strlen(name);
    double modifiers = jt_jfr_number(&record, "modifiers");
    return (Method){
        .name = g_string_chunk_insert_len(pools->names, name, (gssize)length),
        .hash = jt_text_hash(name, length),
        .is_native = modifiers > 0 && modifiers <= G_MAXINT && (int)modifiers & ACC_NATIVE,
    };
}

/* It lasts until the next call. */
static const Method *named_method(JtJfrPools *pools, const JtJfrType *type, guint64 key)
{
    static const Method unknown = {.name = JT_JFR_UNKNOWN_METHOD};
    JtJfrConstant *constant = find(pools, type, key);
    if (!constant)
        return &unknown;
    if (!constant->mark) {
        Method method = read_method(pools, type, bytes_of(constant));
        constant->mark = g_array_append_val(pools->methods, method)->len;
    }
    return &g_array_index(pools->methods, Method, constant->mark - 1);
}

const char *jt_jfr_method(JtJfrPools *pools, const JtJfrRecord *record, const char *name)
{
    int index = jt_jfr_field(record->type, name);
    const JtJfrField *field = field_at(record->type, index);
    if (!field || field->pooled)
        return field ? named_method(pools, field->type, record->values[index].number)->name : NULL;
    JtJfrRecord method;
    jt_jfr_follow(pools, record, name, &method);
    g_autofree char *spelled = spell_method(pools, &method);
    return g_string_chunk_insert_const(pools->names, spelled);
}

static const char *describe_frame_type(JtJfrPools *pools, const JtJfrType *type, guint64 key)
{
    GString *text = g_string_truncate(pools->texts[0], 0);
    append_text(pools, type, bytes_of(find(pools, type, key)), text);
    return text->str;
}

bool jt_jfr_has_frame_type(JtJfrPools *pools, const JtJfrTypes *types, const char *description)
{
    const JtJfrType *type = jt_jfr_type_ending(types, ".types.FrameType");
    for (guint64 key = 0; type && key < MOST_FRAME_TYPES; key++)
        if (g_str_equal(describe_frame_type(pools, type, key), description))
            return true;
    return false;
}

/* A profiler can call the frame of a native method interpreted. */
static void type_frame(JtFrame *frame, const char *description, const Method *method, JtJitEvent *event)
{
    frame->type = jt_jfr_frame_type(description);
    if (frame->type == JT_FRAME_INTERPRETED && method->is_native)
        frame->type = JT_FRAME_OTHER;
    if (g_str_equal(description, JT_JFR_C1_FRAME))
        event->tier = C1_TIER;
}

/* Of a frame, only the numbers are wanted. */
static void read_frame(JtJfrBytes *bytes, const JtJfrType *frame, JtJfrValue *values)
{
    if (!frame->integers) {
        jt_jfr_read(bytes, frame, values);
        return;
    }
    for (guint i = 0; i < frame->integers; i++)
        values[i].number = jt_jfr_integer(bytes);
}

void jt_jfr_stack(JtJfrPools *pools, const JtJfrRecord *record, int most, JtJitEvent *event)
{
    int index = jt_jfr_field(record->type, "stackTrace");
    const JtJfrField *field = field_at(record->type, index);
    if (!field)
        return;
    JtJfrBytes bytes = locate(pools, field, &record->values[index]);
    int list = bytes.bad ? -1 : jt_jfr_field(field->type, "frames");
    const JtJfrType *frame = list >= 0 && field_at(field->type, list)->array ? field_at(field->type, list)->type : NULL;
    int method = jt_jfr_field(frame, "method");
    int type = jt_jfr_field(frame, "type");
    int line = jt_jfr_field(frame, "lineNumber");
    int bci = jt_jfr_field(frame, "bytecodeIndex");
    JtJfrRecord stack;
    if (!frame || method < 0 || !jt_jfr_record_read(&stack, field->type, &bytes))
        return;
    event->truncated = jt_jfr_number(&stack, "truncated") > 0;
    event->frames = pools->frames;
    bytes = stack.values[list].bytes;
    guint64 count = jt_jfr_integer(&bytes);
    for (JtJfrValue *values = stack.values; event->depth < (int)MIN(count, (guint64)most); event->depth++) {
        read_frame(&bytes, frame, values);
        const Method *named = named_method(pools, field_at(frame, method)->type, values[method].number);
        bool top = type >= 0 && (event->depth == 0 || pools->frames[event->depth - 1].type == JT_FRAME_INLINED);
        pools->frames[event->depth] = (JtFrame){
            .method = named->name,
            .hash = named->hash,
            .type = JT_FRAME_OTHER,
            .line = line < 0 ? 0 : (int)(gint32)values[line].number,
            .bci = bci < 0 ? 0 : (int)(gint32)values[bci].number,
        };
        if (top)
            type_frame(&pools->frames[event->depth],
                       describe_frame_type(pools, field_at(frame, type)->type, values[type].number), named, event);
    }
}

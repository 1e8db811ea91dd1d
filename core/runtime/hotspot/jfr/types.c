#include "core/runtime/hotspot/jfr/types.h"

#include <string.h>

#define DEEPEST 16
#define LONGEST_STRING 4096
#define ONE_IN_EACH_BYTE 0x0101010101010101ULL

enum { NULL_STRING, EMPTY_STRING, POOLED_STRING, UTF8_STRING, UTF16_STRING, LATIN1_STRING };

static void skip(JtJfrBytes *bytes, guint64 count)
{
    bytes->bad |= count > (guint64)(bytes->end - bytes->at);
    bytes->at = bytes->bad ? bytes->end : bytes->at + count;
}

static guint8 read_byte(JtJfrBytes *bytes)
{
    skip(bytes, 1);
    return bytes->bad ? 0 : bytes->at[-1];
}

/* Each item takes a byte at least, which bounds every loop by the size of the input. */
static inline guint64 read_count(JtJfrBytes *bytes)
{
    guint64 count = jt_jfr_integer(bytes);
    bytes->bad |= count > (guint64)(bytes->end - bytes->at);
    return bytes->bad ? 0 : count;
}

bool jt_jfr_string(JtJfrBytes *bytes, GString *text, guint64 *key)
{
    guint8 encoding = read_byte(bytes);
    bytes->bad |= encoding > LATIN1_STRING;
    if (encoding == POOLED_STRING)
        *key = jt_jfr_integer(bytes);
    guint64 length = encoding > POOLED_STRING ? read_count(bytes) : 0;
    if (encoding == UTF8_STRING || (encoding == LATIN1_STRING && !text)) {
        if (text)
            g_string_append_len(text, (const char *)bytes->at, (gssize)MIN(length, LONGEST_STRING));
        skip(bytes, length);
        return false;
    }
    for (guint64 i = 0; i < length; i++) {
        gunichar unit = encoding == LATIN1_STRING ? read_byte(bytes) : (gunichar)jt_jfr_integer(bytes) & 0xFFFF;
        if ((unit & 0xFC00) == 0xD800 && ++i < length)
            unit = 0x10000 + ((unit & 0x3FF) << 10) + (jt_jfr_integer(bytes) & 0x3FF);
        if (text && i < LONGEST_STRING)
            g_string_append_unichar(text, unit);
    }
    return encoding == POOLED_STRING;
}

/* Eight bytes at a time. Each step begins at the start of an integer, so one that does not end within it has nine. */
static void skip_integers(JtJfrBytes *bytes, guint64 count)
{
    const guint8 *at = bytes->at;
    while (count >= sizeof(guint64) && bytes->end - at > (ptrdiff_t)sizeof(guint64)) {
        guint64 word = 0;
        memcpy(&word, at, sizeof word);
        guint64 last_bytes = (~GUINT64_FROM_LE(word) >> 7) & ONE_IN_EACH_BYTE;
        if (last_bytes) {
            count -= last_bytes * ONE_IN_EACH_BYTE >> 56; /* their sum */
            at += sizeof word - __builtin_clzll(last_bytes) / 8;
        } else {
            count--;
            at += sizeof word + 1;
        }
    }
    bytes->at = at;
    for (; count > 0 && !bytes->bad; count--)
        jt_jfr_integer(bytes);
}

static guint64 read_value(JtJfrBytes *bytes, const JtJfrType *type, JtJfrValue *values, int depth);

/* Nearly every string is in UTF-8. */
static inline void skip_string(JtJfrBytes *bytes)
{
    guint64 key = 0;
    if (bytes->at < bytes->end && *bytes->at == UTF8_STRING) {
        bytes->at++;
        skip(bytes, jt_jfr_integer(bytes));
    } else {
        jt_jfr_string(bytes, NULL, &key);
    }
}

static inline guint64 read_item(JtJfrBytes *bytes, const JtJfrField *field, int depth)
{
    if (field->form == JT_JFR_INTEGER)
        return jt_jfr_integer(bytes);
    if (field->form == JT_JFR_BYTE)
        return read_byte(bytes);
    if (field->form != JT_JFR_STRING)
        return read_value(bytes, field->type, NULL, depth + 1);
    skip_string(bytes);
    return 0;
}

/* The frames of stacks are most of a recording's constants. */
static void skip_array(JtJfrBytes *bytes, const JtJfrField *field, guint64 count, int depth)
{
    if (!field->pooled && field->type->integers && depth < DEEPEST) {
        skip_integers(bytes, count * field->type->integers);
        return;
    }
    for (; count > 0 && !bytes->bad; count--)
        read_item(bytes, field, depth);
}

static guint64 read_value(JtJfrBytes *bytes, const JtJfrType *type, JtJfrValue *values, int depth)
{
    if (type->form == JT_JFR_INTEGER || type->form == JT_JFR_BYTE)
        return type->form == JT_JFR_BYTE ? read_byte(bytes) : jt_jfr_integer(bytes);
    if (type->form == JT_JFR_STRING)
        skip_string(bytes);
    else if (type->form != JT_JFR_STRUCT)
        skip(bytes, type->form == JT_JFR_FLOAT ? 4 : 8);
    else /* types that hold each other, or nothing, would never move on */
        bytes->bad |= depth > DEEPEST || (depth && !type->fields->len);

    for (guint i = 0; type->form == JT_JFR_STRUCT && i < type->fields->len; i++) {
        const JtJfrField *field = &g_array_index(type->fields, JtJfrField, i);
        if (values)
            values[i] = (JtJfrValue){0, *bytes};
        guint64 number = 0;
        if (!bytes->bad)
            number = field->array ? read_count(bytes) : read_item(bytes, field, depth);
        if (field->array)
            skip_array(bytes, field, number, depth);
        if (values)
            values[i].number = number;
    }
    return 0;
}

void jt_jfr_skip_fields(JtJfrBytes *bytes, const JtJfrType *type, int count)
{
    const JtJfrField *fields = (const JtJfrField *)type->fields->data;
    for (int i = 0; i < count && !bytes->bad; i++) {
        if (fields[i].array)
            skip_array(bytes, &fields[i], read_count(bytes), 0);
        else
            read_item(bytes, &fields[i], 0);
    }
}

void jt_jfr_read(JtJfrBytes *bytes, const JtJfrType *type, JtJfrValue *values)
{
    if (!values && type->form == JT_JFR_STRUCT)
        jt_jfr_skip_fields(bytes, type, (int)type->fields->len);
    else
        read_value(bytes, type, values, 0);
}

static void free_type(void *data)
{
    g_array_unref(((JtJfrType *)data)->fields);
    g_free(data);
}

static JtJfrForm form_of(const char *name)
{
    if (g_strv_contains((const char *const[]){"long", "int", "short", "char", NULL}, name))
        return JT_JFR_INTEGER;
    if (g_str_equal(name, "boolean") || g_str_equal(name, "byte"))
        return JT_JFR_BYTE;
    if (g_str_equal(name, "float"))
        return JT_JFR_FLOAT;
    if (g_str_equal(name, "double"))
        return JT_JFR_DOUBLE;
    return g_str_equal(name, "java.lang.String") ? JT_JFR_STRING : JT_JFR_STRUCT;
}

static const char *read_word(const JtJfrTypes *types, JtJfrBytes *bytes)
{
    guint64 index = jt_jfr_integer(bytes);
    bytes->bad |= index >= types->strings->len;
    return bytes->bad ? "" : types->strings->pdata[index];
}

static void read_node(JtJfrTypes *types, JtJfrBytes *bytes, JtJfrType *parent, int depth)
{
    const char *element = read_word(types, bytes);
    JtJfrField field = {""};
    for (guint64 left = read_count(bytes); left > 0; left--) {
        const char *key = read_word(types, bytes);
        const char *value = read_word(types, bytes);
        if (g_str_equal(key, "name"))
            field.name = value;
        else if (g_str_equal(key, "id") || g_str_equal(key, "class"))
            field.type_id = g_ascii_strtoull(value, NULL, 10);
        field.pooled |= g_str_equal(key, "constantPool") && g_str_equal(value, "true");
        field.array |= g_str_equal(key, "dimension") && !g_str_equal(value, "0");
    }
    JtJfrType *type = NULL;
    if (g_str_equal(element, "class") && !jt_jfr_type(types, field.type_id)) {
        type = g_new(JtJfrType, 1);
        *type = (JtJfrType){field.type_id, field.name, form_of(field.name), g_array_new(FALSE, FALSE, sizeof field)};
        g_hash_table_insert(types->by_id, &type->id, type);
    } else if (g_str_equal(element, "field") && parent) {
        g_array_append_val(parent->fields, field);
    }
    bytes->bad |= depth > DEEPEST;
    for (guint64 left = read_count(bytes); left > 0 && !bytes->bad; left--)
        read_node(types, bytes, type, depth + 1);
}

static gboolean fails_to_link(G_GNUC_UNUSED void *id, void *data, void *types)
{
    JtJfrType *type = data;
    bool has_only_integers = type->form == JT_JFR_STRUCT;
    for (guint i = 0; i < type->fields->len; i++) {
        JtJfrField *field = &g_array_index(type->fields, JtJfrField, i);
        if (!(field->type = jt_jfr_type(types, field->type_id)))
            return TRUE;
        field->form = field->pooled ? JT_JFR_INTEGER : field->type->form;
        has_only_integers &= !field->array && field->form == JT_JFR_INTEGER;
    }
    type->naming_field = type->fields->len == 1 ? 0 : MAX(jt_jfr_field(type, "name"), jt_jfr_field(type, "osName"));
    type->integers = has_only_integers ? type->fields->len : 0;
    return FALSE;
}

/* Its time, duration and number. */
static void skip_heading(JtJfrBytes *metadata)
{
    skip_integers(metadata, 3);
}

bool jt_jfr_types_are_from(const JtJfrTypes *types, JtJfrBytes bytes)
{
    skip_heading(&bytes);
    g_autoptr(GBytes) source = g_bytes_new_static(bytes.at, bytes.end - bytes.at);
    return g_bytes_equal(source, types->source);
}

JtJfrTypes *jt_jfr_types_new(JtJfrBytes bytes)
{
    skip_heading(&bytes);
    JtJfrTypes *types = g_new(JtJfrTypes, 1);
    *types = (JtJfrTypes){
        .source = g_bytes_new(bytes.at, bytes.end - bytes.at),
        .strings = g_ptr_array_new_with_free_func(g_free),
        .by_id = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_type),
    };
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint64 left = read_count(&bytes), key = 0; left > 0 && !bytes.bad; left--) {
        jt_jfr_string(&bytes, g_string_truncate(text, 0), &key);
        g_ptr_array_add(types->strings, g_strdup(text->str));
    }
    read_node(types, &bytes, NULL, 0);
    if (bytes.bad || g_hash_table_find(types->by_id, fails_to_link, types))
        g_clear_pointer(&types, jt_jfr_types_free);
    return types;
}

void jt_jfr_types_free(JtJfrTypes *types)
{
    g_hash_table_unref(types->by_id);
    g_ptr_array_unref(types->strings);
    g_bytes_unref(types->source);
    g_free(types);
}

const JtJfrType *jt_jfr_type(const JtJfrTypes *types, guint64 id)
{
    return g_hash_table_lookup(types->by_id, &id);
}

static gboolean ends_in(G_GNUC_UNUSED void *id, void *type, void *ending)
{
    return g_str_has_suffix(((const JtJfrType *)type)->name, ending);
}

const JtJfrType *jt_jfr_type_ending(const JtJfrTypes *types, const char *ending)
{
    return g_hash_table_find(types->by_id, ends_in, (void *)ending);
}

int jt_jfr_field(const JtJfrType *type, const char *name)
{
    bool readable = type && type->form == JT_JFR_STRUCT && type->fields->len <= JT_JFR_MOST_FIELDS;
    for (guint i = 0; readable && i < type->fields->len; i++) {
        const char *own = g_array_index(type->fields, JtJfrField, i).name;
        if (*own == *name && g_str_equal(own, name))
            return (int)i;
    }
    return -1;
}

#include "core/runtime/hotspot/memory/java_method.h"

#include "core/model/method.h"
#include "core/model/text.h"

/* A method with a longer class name, name or signature is left out. */
#define LONGEST_SYMBOL 2048
/* So is one whose whole name is longer, with its escapes. */
#define LONGEST_NAME (3 * LONGEST_SYMBOL)
#define MOST_METHODS_OF_A_CLASS 65535

static JtAddress pool_of(const JtLayout *layout, JtPeeker *peeker, JtAddress method)
{
    return jt_peek_field(peeker, jt_peek_field(peeker, method, layout->method.constant), layout->method.pool);
}

bool jt_java_method_locate(const JtVm *vm, JtPeeker *peeker, JtAddress address, JtJavaMethod *method)
{
    const JtLayout *layout = &vm->layout;
    JtAddress constant = jt_peek_field(peeker, address, layout->method.constant);
    JtAddress klass = jt_peek_field(peeker, pool_of(layout, peeker, address), layout->pool.holder);
    *method = (JtJavaMethod){
        .address = address,
        .klass = klass,
        .class_serial = (guint32)jt_peek_field(peeker, klass, vm->class_serial),
        .bytecodes = (guint16)jt_peek_field(peeker, constant, layout->method.bytecodes),
    };
    /* After an agent has redefined the class, its pool is no longer the method's. Both lead back to it. */
    JtAddress own_pool = jt_peek_field(peeker, klass, layout->klass.pool);
    return klass && jt_peek_field(peeker, own_pool, layout->pool.holder) == klass;
}

/* One character of Java's own kind of UTF-8, which has no more than three bytes. Returns its length, or 0. */
static size_t decode_character(const guint8 *bytes, size_t room, guint *character)
{
    size_t length = 0;
    if ((bytes[0] & 0xE0) == 0xC0)
        length = 2;
    else if ((bytes[0] & 0xF0) == 0xE0)
        length = 3;
    if (length == 0 || length > room)
        return 0;
    *character = bytes[0] & 0x3F >> (length - 1);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *character = *character << 6 | (bytes[i] & 0x3F);
    }
    return length;
}

/* Characters outside ASCII are escaped as the JVM prints them. False if it is not a symbol, or has a `banned` one. */
static bool append_symbol(GString *text, const JtLayout *layout, JtPeeker *peeker, JtAddress symbol, const char *banned)
{
    guint8 bytes[LONGEST_SYMBOL + 1];
    size_t length = jt_peek_field(peeker, symbol, layout->symbol.length);
    if (length == 0 || length > LONGEST_SYMBOL ||
        !jt_peek_bytes(peeker, symbol + layout->symbol.body.place, bytes, length))
        return false;
    bytes[length] = '\0';
    if (strcspn((const char *)bytes, banned) < length)
        return false;
    for (size_t at = 0; at < length;) {
        if (bytes[at] < 0x80) {
            g_string_append_c(text, (char)bytes[at++]);
            continue;
        }
        guint character = 0;
        size_t taken = decode_character(bytes + at, length - at, &character);
        if (!taken)
            return false;
        g_string_append_printf(text, "\\u%04x", character);
        at += taken;
    }
    return true;
}

static JtAddress pooled_symbol(const JtLayout *layout, JtPeeker *peeker, JtAddress method, JtField index_field)
{
    JtAddress pool = pool_of(layout, peeker, method);
    guint64 index = jt_peek_field(peeker, jt_peek_field(peeker, method, layout->method.constant), index_field);
    if (index == 0 || index >= jt_peek_field(peeker, pool, layout->pool.length))
        return 0;
    return jt_peek_pointer(peeker, pool + layout->pool.size + index * sizeof(JtAddress));
}

/* The banned characters are those that no class file may have there. */
static char *read_name(const JtLayout *layout, JtPeeker *peeker, const JtJavaMethod *method)
{
    g_autoptr(GString) name = g_string_sized_new(256);
    if (!append_symbol(name, layout, peeker, jt_peek_field(peeker, method->klass, layout->klass.name), ".;["))
        return NULL;
    if (jt_has_field(layout->klass.loader_is_anonymous)) { /* JDK 11 prints a lambda's class with its address */
        JtAddress loader = jt_peek_field(peeker, method->klass, layout->klass.loader);
        if (jt_peek_field(peeker, loader, layout->klass.loader_is_anonymous))
            g_string_append_printf(name, "+0x%016" G_GINT64_MODIFIER "x", method->klass);
    }

    g_string_append(name, "::");
    JtAddress own_name = pooled_symbol(layout, peeker, method->address, layout->method.name_index);
    if (!append_symbol(name, layout, peeker, own_name, ".;[/"))
        return NULL;

    size_t signature_at = name->len;
    JtAddress signature = pooled_symbol(layout, peeker, method->address, layout->method.signature_index);
    if (!append_symbol(name, layout, peeker, signature, "."))
        return NULL;
    if (name->str[signature_at] != '(' || !strchr(name->str + signature_at, ')'))
        return NULL;
    g_autofree char *canonical = jt_method_canonical(name->str);
    /* That has room for several times its length, and those who keep names count only their lengths. */
    return strlen(canonical) <= LONGEST_NAME ? g_strdup(canonical) : NULL;
}

bool jt_java_method_read(const JtVm *vm, JtPeeker *peeker, JtAddress address, JtJavaMethod *method)
{
    if (!jt_java_method_locate(vm, peeker, address, method))
        return false;
    method->name = read_name(&vm->layout, peeker, method);
    return method->name != NULL;
}

void jt_java_method_clear(JtJavaMethod *method)
{
    g_clear_pointer(&method->name, g_free);
}

bool jt_java_method_is_still_there(const JtVm *vm, JtPeeker *peeker, const JtJavaMethod *method)
{
    JtJavaMethod now;
    if (!jt_java_method_locate(vm, peeker, method->address, &now))
        return false;
    return now.klass == method->klass && now.class_serial == method->class_serial && now.bytecodes == method->bytecodes;
}

guint64 jt_java_method_identity(const JtJavaMethod *method)
{
    return jt_hash_mix(jt_hash_mix(0, method->address), method->class_serial) | 1;
}

void jt_java_methods_of_class(const JtVm *vm, JtPeeker *peeker, JtAddress klass, GArray *methods)
{
    const JtLayout *layout = &vm->layout;
    bool is_array_class = (gint32)jt_peek_field(peeker, klass, layout->klass.layout) <= 0;
    JtAddress array = is_array_class ? 0 : jt_peek_field(peeker, klass, layout->klass.methods);
    guint64 count = jt_peek_field(peeker, array, layout->klass.method_count);
    g_array_set_size(methods, count <= MOST_METHODS_OF_A_CLASS ? (guint)count : 0);
    jt_peek_bytes(peeker, array + layout->klass.method_items.place, methods->data, methods->len * sizeof(JtAddress));
}

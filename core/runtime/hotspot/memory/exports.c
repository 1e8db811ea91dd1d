#include "core/runtime/hotspot/memory/exports.h"

#include "core/os/symbols.h"

#include <string.h>

/* A JVM has under a thousand of each. */
#define MOST_ENTRIES 8192
#define LONGEST_NAME 160
#define NAMES_CHUNK 16384

struct JtExports {
    GStringChunk *names;
    GArray *fields;      /* of JtExportedField */
    GHashTable *numbers; /* of those fields, from 1, by name */
    GHashTable *sizes;   /* by type */
};

/* The JVM also exports how far apart the entries of a table are, and where in one each column lies. */
typedef struct {
    const JtSymbols *symbols;
    const char *name;
    bool is_whole;
} Table;

static guint64 read_export(Table *table, const char *suffix)
{
    g_autofree char *name = g_strconcat("gHotSpotVM", table->name, suffix, NULL);
    JtAddress address = jt_symbols_find(table->symbols, name);
    table->is_whole &= address != 0;
    return jt_peek_pointer(table->symbols->peeker, address);
}

static bool read_name(JtPeeker *peeker, JtAddress pointer, char name[LONGEST_NAME])
{
    return jt_peek_text(peeker, jt_peek_pointer(peeker, pointer), name, LONGEST_NAME);
}

static bool read_sizes(JtExports *exports, const JtSymbols *symbols)
{
    JtPeeker *peeker = symbols->peeker;
    Table table = {.symbols = symbols, .name = "Type", .is_whole = true};
    JtAddress entry = read_export(&table, "s");
    guint64 stride = read_export(&table, "EntryArrayStride");
    guint64 name_at = read_export(&table, "EntryTypeNameOffset");
    guint64 size_at = read_export(&table, "EntrySizeOffset");
    for (int i = 0; table.is_whole && i < MOST_ENTRIES && jt_peek_pointer(peeker, entry + name_at); i++) {
        char name[LONGEST_NAME];
        guint size = (guint)jt_peek(peeker, entry + size_at, sizeof size);
        if (read_name(peeker, entry + name_at, name))
            g_hash_table_insert(exports->sizes, g_string_chunk_insert(exports->names, name), GUINT_TO_POINTER(size));
        entry += stride;
    }
    return table.is_whole;
}

static guint64 width_of(const JtExports *exports, const char *type)
{
    if (g_str_has_suffix(type, "*") || g_str_has_suffix(type, "*const"))
        return sizeof(JtAddress);
    if (g_str_has_prefix(type, "const ") || g_str_has_prefix(type, "volatile "))
        type = strchr(type, ' ') + 1;
    return jt_exports_size_of(exports, type);
}

static void add_field(JtExports *exports, const char *owner, const char *name, JtExportedField field)
{
    char whole[2 * LONGEST_NAME + sizeof "::"];
    g_stpcpy(g_stpcpy(g_stpcpy(whole, owner), "::"), name);
    g_array_append_val(exports->fields, field);
    g_hash_table_insert(exports->numbers, g_string_chunk_insert(exports->names, whole),
                        GUINT_TO_POINTER(exports->fields->len));
}

static bool read_fields(JtExports *exports, const JtSymbols *symbols)
{
    JtPeeker *peeker = symbols->peeker;
    Table table = {.symbols = symbols, .name = "Struct", .is_whole = true};
    JtAddress entry = read_export(&table, "s");
    guint64 stride = read_export(&table, "EntryArrayStride");
    guint64 owner_at = read_export(&table, "EntryTypeNameOffset");
    guint64 name_at = read_export(&table, "EntryFieldNameOffset");
    guint64 type_at = read_export(&table, "EntryTypeStringOffset");
    guint64 is_static_at = read_export(&table, "EntryIsStaticOffset");
    guint64 offset_at = read_export(&table, "EntryOffsetOffset");
    guint64 address_at = read_export(&table, "EntryAddressOffset");
    for (int i = 0; table.is_whole && i < MOST_ENTRIES && jt_peek_pointer(peeker, entry + owner_at); i++) {
        char owner[LONGEST_NAME];
        char name[LONGEST_NAME];
        char type[LONGEST_NAME];
        read_name(peeker, entry + owner_at, owner);
        read_name(peeker, entry + name_at, name);
        read_name(peeker, entry + type_at, type);
        JtExportedField field = {.width = width_of(exports, type), .owner_size = jt_exports_size_of(exports, owner)};
        field.is_static = jt_peek(peeker, entry + is_static_at, sizeof(gint32));
        field.place = jt_peek_pointer(peeker, entry + (field.is_static ? address_at : offset_at));
        add_field(exports, owner, name, field);
        entry += stride;
    }
    return table.is_whole;
}

JtExports *jt_exports_read(JtPeeker *peeker, JtAddress library, GError **error)
{
    JtSymbols symbols;
    if (!jt_symbols_open(&symbols, peeker, library))
        return jt_fail_null(error, JT_ERROR_UNSUPPORTED, "its libjvm.so is no 64-bit library that jittop can read");
    g_autoptr(JtExports) exports = g_new(JtExports, 1);
    exports->names = g_string_chunk_new(NAMES_CHUNK);
    exports->fields = g_array_new(FALSE, FALSE, sizeof(JtExportedField));
    exports->numbers = g_hash_table_new(g_str_hash, g_str_equal);
    exports->sizes = g_hash_table_new(g_str_hash, g_str_equal);
    if (!read_sizes(exports, &symbols) || !read_fields(exports, &symbols))
        return jt_fail_null(error, JT_ERROR_UNSUPPORTED, "its libjvm.so exports no table of its structures");
    return g_steal_pointer(&exports);
}

void jt_exports_free(JtExports *exports)
{
    g_hash_table_unref(exports->numbers);
    g_hash_table_unref(exports->sizes);
    g_array_unref(exports->fields);
    g_string_chunk_free(exports->names);
    g_free(exports);
}

bool jt_exports_find_field(const JtExports *exports, const char *name, JtExportedField *field)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(exports->numbers, name));
    if (number)
        *field = g_array_index(exports->fields, JtExportedField, number - 1);
    return number != 0;
}

guint64 jt_exports_size_of(const JtExports *exports, const char *type)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(exports->sizes, type));
}

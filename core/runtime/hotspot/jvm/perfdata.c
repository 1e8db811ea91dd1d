#include "core/runtime/hotspot/jvm/perfdata.h"

#include "core/os/io.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { BYTE_ORDER_AT = 4, MAJOR_AT = 5, ACCESSIBLE_AT = 7, FIRST_ENTRY_AT = 24, COUNT_AT = 28, HEADER_SIZE = 32 };
enum { NAME_AT = 4, VECTOR_LENGTH_AT = 8, TYPE_AT = 12, DATA_AT = 16, ENTRY_SIZE = 20 };

typedef struct {
    const char *name;
    const char *data;
    bool is_text;
} Counter;

struct JtPerfData {
    char *data;
    GArray *counters;
};

static guint32 u32_at(const char *at)
{
    guint32 value = 0;
    memcpy(&value, at, sizeof value);
    return value;
}

/* Indexes one entry and returns its length, or 0 if it does not lie within `room` bytes. */
static size_t add_entry(JtPerfData *counters, char *entry, size_t room)
{
    size_t length = room >= ENTRY_SIZE ? u32_at(entry) : 0;
    if (length < ENTRY_SIZE || length > room)
        return 0;
    size_t name = u32_at(entry + NAME_AT);
    size_t data = u32_at(entry + DATA_AT);
    size_t items = u32_at(entry + VECTOR_LENGTH_AT);
    bool is_text = entry[TYPE_AT] == 'B' && items > 0;
    if (!is_text && (entry[TYPE_AT] != 'J' || items > 0))
        return length;
    size_t size = is_text ? items : sizeof(gint64);
    if (name >= length || data > length || size > length - data)
        return 0;
    if (is_text)
        entry[data + size - 1] = '\0';
    g_array_append_val(counters->counters, ((Counter){entry + name, entry + data, is_text}));
    return length;
}

JtPerfData *jt_perfdata_new(char *data, size_t length, GError **error)
{
    g_autoptr(JtPerfData) counters = g_new(JtPerfData, 1);
    counters->data = data;
    counters->counters = g_array_sized_new(FALSE, FALSE, sizeof(Counter), 256);
    if (length < HEADER_SIZE || memcmp(data, "\xca\xfe\xc0\xc0", 4) != 0)
        return jt_fail_null(error, JT_ERROR_MALFORMED, "its hsperfdata file is damaged or not yet written");
    if (data[MAJOR_AT] != 2 || data[BYTE_ORDER_AT] != (G_BYTE_ORDER == G_LITTLE_ENDIAN))
        return jt_fail_null(error, JT_ERROR_UNSUPPORTED, "its hsperfdata file has an unknown layout");
    if (!data[ACCESSIBLE_AT])
        return jt_fail_null(error, JT_ERROR_TIMEOUT, "the JVM is still starting");
    size_t offset = u32_at(data + FIRST_ENTRY_AT);
    for (guint32 left = u32_at(data + COUNT_AT); left > 0 && offset < length; left--) {
        size_t entry_length = add_entry(counters, data + offset, length - offset);
        if (!entry_length)
            break; /* the JVM counts an entry before it writes it */
        offset += entry_length;
    }
    return g_steal_pointer(&counters);
}

JtPerfData *jt_perfdata_read(int fd, GError **error)
{
    size_t length = 0;
    char *data = jt_read_fd(fd, JT_PERFDATA_MAX_SIZE, &length);
    if (!data)
        return jt_fail_null(error, JT_ERROR_FAILED, "cannot read its hsperfdata file: %s", g_strerror(errno));
    return jt_perfdata_new(data, length, error);
}

void jt_perfdata_free(JtPerfData *counters)
{
    g_array_unref(counters->counters);
    g_free(counters->data);
    g_free(counters);
}

typedef enum { NUMBER, TEXT } Type;

static const char *find(const JtPerfData *counters, const char *name, Type type)
{
    for (guint i = 0; counters && i < counters->counters->len; i++) {
        const Counter *counter = &g_array_index(counters->counters, Counter, i);
        if (counter->is_text == (type == TEXT) && g_str_equal(counter->name, name))
            return counter->data;
    }
    return NULL;
}

double jt_perfdata_number(const JtPerfData *counters, const char *name)
{
    const char *data = find(counters, name, NUMBER);
    gint64 value = 0;
    if (!data)
        return NAN;
    memcpy(&value, data, sizeof value);
    return (double)value;
}

const char *jt_perfdata_text(const JtPerfData *counters, const char *name)
{
    return find(counters, name, TEXT);
}

#include "core/store/frame_trim.h"

#include "core/model/json.h"

#include <string.h>

/* After a read past the end, `bad` is set and all else is zero. */
typedef struct {
    const char *at, *end;
    bool bad;
} Cursor;

static guint64 take_number(Cursor *in)
{
    guint64 number = 0;
    for (int shift = 0; !in->bad && in->at < in->end && shift < 64; shift += 7) {
        guint64 byte = (guchar)*in->at++;
        number |= (byte & 0x7F) << shift;
        if (byte < 0x80)
            return number;
    }
    in->bad = true;
    return 0;
}

/* Returns how many there were. They end at the cursor. */
static size_t skip_bytes(Cursor *in)
{
    guint64 length = take_number(in);
    if (length > 0)
        length--;
    if (length > (guint64)(in->end - in->at)) {
        in->bad = true;
        return 0;
    }
    in->at += length;
    return length;
}

static void put_number(GString *out, guint64 number)
{
    for (; number >= 0x80; number >>= 7)
        g_string_append_c(out, (char)(number | 0x80));
    g_string_append_c(out, (char)number);
}

static void put_description(GString *out, const char *id, size_t length)
{
    g_autofree char *text = g_strndup(id, length);
    g_autoptr(json_t) object = json_pack("{so}", "id", jt_json_text(text));
    g_autofree char *line = jt_json_line(object);
    put_number(out, strlen(line) + 1);
    g_string_append(out, line);
}

static void trim_target(GString *out, Cursor *in, const char *pane)
{
    const char *start = in->at;
    size_t id_length = skip_bytes(in);
    g_string_append_len(out, start, in->at - start);
    put_description(out, in->at - id_length, id_length);
    skip_bytes(in);
    bool is_found = false;
    for (guint64 left = take_number(in); left > 0 && !in->bad; left--) {
        start = in->at;
        size_t length = skip_bytes(in);
        bool is_wanted = length == strlen(pane) && memcmp(in->at - length, pane, length) == 0;
        take_number(in);
        skip_bytes(in);
        if (is_wanted && !is_found) {
            put_number(out, 1);
            g_string_append_len(out, start, in->at - start);
            is_found = true;
        }
    }
    if (!is_found)
        put_number(out, 0);
}

GBytes *jt_frame_trim(GBytes *frame, const char *pane)
{
    gsize size = 0;
    const char *start = g_bytes_get_data(frame, &size);
    if (!start)
        return NULL;
    Cursor in = {.at = start, .end = start + size};
    g_autoptr(GString) out = g_string_new(NULL);
    guint64 count = take_number(&in);
    if (count > JT_MOST_TARGETS)
        return NULL;
    put_number(out, count);
    for (; count > 0 && !in.bad; count--)
        trim_target(out, &in, pane);
    return in.bad ? NULL : g_string_free_to_bytes(g_steal_pointer(&out));
}

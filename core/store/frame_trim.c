#include "core/store/frame_trim.h"

#include "core/model/json.h"
#include "core/store/frame_bytes.h"

static void put_description(GString *out, JtFrameBytes id)
{
    g_autofree char *text = jt_frame_copy_text(id);
    g_autoptr(json_t) object = json_pack("{so}", "id", jt_json_text(text ? text : ""));
    g_autofree char *line = jt_json_line(object);
    jt_frame_put_text(out, line);
}

static void trim_target(GString *out, JtFrameBytes *in, const char *pane)
{
    const char *start = in->at;
    JtFrameBytes id = jt_frame_get_bytes(in);
    g_string_append_len(out, start, in->at - start);
    put_description(out, id);
    jt_frame_get_bytes(in);
    bool is_found = false;
    for (guint64 left = jt_frame_get_number(in); left > 0 && !in->bad; left--) {
        start = in->at;
        bool is_wanted = jt_frame_bytes_are(jt_frame_get_bytes(in), pane);
        jt_frame_get_number(in);
        jt_frame_get_bytes(in);
        if (is_wanted && !is_found) {
            jt_frame_put_number(out, 1);
            g_string_append_len(out, start, in->at - start);
            is_found = true;
        }
    }
    if (!is_found)
        jt_frame_put_number(out, 0);
}

GBytes *jt_frame_trim(GBytes *frame, const char *pane)
{
    gsize size = 0;
    const char *start = g_bytes_get_data(frame, &size);
    if (!start)
        return NULL;
    JtFrameBytes in = {.at = start, .end = start + size};
    g_autoptr(GString) out = g_string_new(NULL);
    guint64 count = jt_frame_get_number(&in);
    if (count > JT_MOST_TARGETS)
        return NULL;
    jt_frame_put_number(out, count);
    for (; count > 0 && !in.bad; count--)
        trim_target(out, &in, pane);
    return in.bad ? NULL : g_string_free_to_bytes(g_steal_pointer(&out));
}

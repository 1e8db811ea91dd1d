/* The numbers and runs of bytes that a frame is made of. docs/recording-format.md has their layout. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A read past the end, or of something impossible, gives nothing and sets `bad`. */
typedef struct {
    const char *at, *end;
    bool bad;
} JtFrameBytes;

static inline guint64 jt_frame_get_number(JtFrameBytes *in)
{
    guint64 number = 0;
    for (int shift = 0; in->at < in->end && shift < 64; shift += 7) {
        guint64 byte = (guchar)*in->at++;
        number |= (byte & 0x7F) << shift;
        if (byte < 0x80)
            return number;
    }
    in->bad = true;
    return 0;
}

/* `at` is NULL for unknown. */
static inline JtFrameBytes jt_frame_get_bytes(JtFrameBytes *in)
{
    guint64 length = jt_frame_get_number(in);
    in->bad |= length > (guint64)(in->end - in->at) + 1;
    if (in->bad || length == 0)
        return (JtFrameBytes){0};
    in->at += length - 1;
    return (JtFrameBytes){in->at - (length - 1), in->at};
}

static inline void jt_frame_put_number(GString *out, guint64 number)
{
    for (; number >= 0x80; number >>= 7)
        g_string_append_c(out, (char)(number | 0x80));
    g_string_append_c(out, (char)number);
}

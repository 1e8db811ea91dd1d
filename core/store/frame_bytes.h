/* The numbers and runs of bytes that a frame is made of. docs/recording-format.md has their layout. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

typedef enum { JT_PANE_SAME, JT_PANE_WHOLE, JT_PANE_CHANGES } JtPaneForm;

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

static inline double jt_frame_get_double(JtFrameBytes *in)
{
    guint64 bits = 0;
    double figure = NAN;
    in->bad |= in->end - in->at < (ptrdiff_t)sizeof bits;
    if (in->bad)
        return NAN;
    memcpy(&bits, in->at, sizeof bits);
    in->at += sizeof bits;
    bits = GUINT64_FROM_LE(bits);
    memcpy(&figure, &bits, sizeof figure);
    return figure;
}

/* Valid UTF-8, or NULL for unknown. */
static inline char *jt_frame_copy_text(JtFrameBytes text)
{
    return text.at ? g_utf8_make_valid(text.at, text.end - text.at) : NULL;
}

static inline bool jt_frame_bytes_are(JtFrameBytes bytes, const char *word)
{
    return bytes.at && (size_t)(bytes.end - bytes.at) == strlen(word) && memcmp(bytes.at, word, strlen(word)) == 0;
}

/* 0, -1, 1, -2 and so on become 0, 1, 2, 3. */
static inline guint64 jt_frame_fold_sign(gint64 number)
{
    return number < 0 ? ~((guint64)number << 1) : (guint64)number << 1;
}

static inline gint64 jt_frame_unfold_sign(guint64 number)
{
    return (gint64)(number & 1 ? ~(number >> 1) : number >> 1);
}

static inline void jt_frame_put_number(GString *out, guint64 number)
{
    for (; number >= 0x80; number >>= 7)
        g_string_append_c(out, (char)(number | 0x80));
    g_string_append_c(out, (char)number);
}

/* `bytes` is NULL for unknown. */
static inline void jt_frame_put_bytes(GString *out, const char *bytes, size_t length)
{
    jt_frame_put_number(out, bytes ? length + 1 : 0);
    if (bytes)
        g_string_append_len(out, bytes, (gssize)length);
}

static inline void jt_frame_put_text(GString *out, const char *text)
{
    jt_frame_put_bytes(out, text, text ? strlen(text) : 0);
}

static inline void jt_frame_put_double(GString *out, double figure)
{
    guint64 bits = 0;
    memcpy(&bits, &figure, sizeof bits);
    bits = GUINT64_TO_LE(bits);
    g_string_append_len(out, (const char *)&bits, sizeof bits);
}

#include "core/runtime/hotspot/jfr/window.h"

#include <unistd.h>

#define WINDOW (64 << 10)
#define LARGEST_RECORD (256 << 20)
#define LONGEST_HEAD 32

/* At least `wanted` bytes from `offset`, or as many as there are before `end`. */
static inline JtJfrBytes bytes_at(JtJfrWindow *window, guint64 offset, guint64 wanted, guint64 end)
{
    GByteArray *bytes = window->bytes;
    wanted = MIN(wanted, end - offset);
    if (offset < window->at || offset + wanted > window->at + bytes->len) {
        g_byte_array_set_size(bytes, (guint)MIN(MAX(wanted, WINDOW), end - offset));
        ssize_t count = pread(window->fd, bytes->data, bytes->len, (off_t)offset);
        g_byte_array_set_size(bytes, (guint)MAX(count, 0));
        window->at = offset;
    }
    return (JtJfrBytes){bytes->data + (offset - window->at), bytes->data + bytes->len, false};
}

bool jt_jfr_read_head(JtJfrWindow *window, guint64 offset, guint64 end, JtJfrHead *head)
{
    JtJfrBytes bytes = bytes_at(window, offset, LONGEST_HEAD, end);
    const guint8 *start = bytes.at;
    guint64 size = jt_jfr_integer(&bytes);
    head->type = jt_jfr_integer(&bytes);
    head->body = offset + (bytes.at - start);
    head->next = offset + size;
    return !bytes.bad && size >= head->body - offset && size <= MIN(end - offset, LARGEST_RECORD);
}

JtJfrBytes jt_jfr_peek_body(JtJfrWindow *window, const JtJfrHead *head, guint64 end)
{
    guint64 length = head->next - head->body;
    JtJfrBytes bytes = bytes_at(window, head->body, length, end);
    bytes.end = bytes.at + MIN(length, (guint64)(bytes.end - bytes.at));
    return bytes;
}

GBytes *jt_jfr_copy_body(const JtJfrWindow *window, const JtJfrHead *head)
{
    size_t length = head->next - head->body;
    char *data = g_malloc(length + 1);
    if (head->body >= window->at && head->next <= window->at + window->bytes->len)
        return g_bytes_new_take(memcpy(data, window->bytes->data + (head->body - window->at), length), length);
    ssize_t count = pread(window->fd, data, length, (off_t)head->body);
    return g_bytes_new_take(data, MAX(count, 0));
}

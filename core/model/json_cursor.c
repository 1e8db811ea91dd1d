#include "core/model/json_cursor.h"

#include <string.h>

#define FLAGS (JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL)
/* Below this depth, what is passed over is left to jansson, which limits nesting. */
#define DEEPEST_SKIP 8

static void skip_blanks(JtJsonCursor *cursor)
{
    while (cursor->at < cursor->end && *cursor->at && strchr(" \t\r\n", *cursor->at))
        cursor->at++;
}

bool jt_json_is_at(JtJsonCursor *cursor, char mark)
{
    skip_blanks(cursor);
    return cursor->at < cursor->end && *cursor->at == mark;
}

bool jt_json_is_at_end(JtJsonCursor *cursor)
{
    skip_blanks(cursor);
    return cursor->at == cursor->end;
}

static bool accept_mark(JtJsonCursor *cursor, char mark)
{
    if (!jt_json_is_at(cursor, mark))
        return false;
    cursor->at++;
    return true;
}

json_t *jt_json_read_value(JtJsonCursor *cursor)
{
    size_t length = cursor->end - cursor->at;
    if (cursor->largest_value)
        length = MIN(length, cursor->largest_value);
    json_error_t place;
    json_t *value = json_loadb(cursor->at, length, FLAGS | cursor->flags, &place);
    if (value)
        cursor->at += place.position;
    return value;
}

static bool fail_after(JtJsonCursor *cursor, const char *place, const char *context)
{
    if (!cursor->failed_after) {
        cursor->failed_after = place;
        cursor->failed_in = context;
    }
    return false;
}

static bool read_one_member(JtJsonCursor *cursor, JtJsonMemberReader read_member, void *data)
{
    if (!jt_json_is_at(cursor, '"'))
        return false;
    g_autoptr(json_t) key = jt_json_read_value(cursor);
    return key && accept_mark(cursor, ':') && read_member(cursor, json_string_value(key), data);
}

bool jt_json_read_object(JtJsonCursor *cursor, JtJsonMemberReader read_member, void *data)
{
    if (!accept_mark(cursor, '{'))
        return jt_json_skip(cursor);
    for (size_t index = 0; !accept_mark(cursor, '}'); index++) {
        const char *start = cursor->at;
        bool is_parted = index == 0 || accept_mark(cursor, ',');
        if (!is_parted || !read_one_member(cursor, read_member, data))
            return fail_after(cursor, start, index == 0 ? "{" : "{\"\":[]");
    }
    return true;
}

bool jt_json_read_array(JtJsonCursor *cursor, JtJsonItemReader read_item, void *data)
{
    if (!accept_mark(cursor, '['))
        return jt_json_skip(cursor);
    for (size_t index = 0; !accept_mark(cursor, ']'); index++) {
        const char *start = cursor->at;
        bool is_parted = index == 0 || accept_mark(cursor, ',');
        if (!is_parted || !read_item(cursor, index, data))
            return fail_after(cursor, start, index == 0 ? "[" : "[[]");
    }
    return true;
}

static bool skip_at_depth(JtJsonCursor *cursor, int depth);

static bool skip_member(JtJsonCursor *cursor, G_GNUC_UNUSED const char *key, void *depth)
{
    return skip_at_depth(cursor, *(const int *)depth);
}

static bool skip_item(JtJsonCursor *cursor, G_GNUC_UNUSED size_t index, void *depth)
{
    return skip_at_depth(cursor, *(const int *)depth);
}

static bool skip_at_depth(JtJsonCursor *cursor, int depth)
{
    int inner = depth + 1;
    if (depth < DEEPEST_SKIP && jt_json_is_at(cursor, '{'))
        return jt_json_read_object(cursor, skip_member, &inner);
    if (depth < DEEPEST_SKIP && jt_json_is_at(cursor, '['))
        return jt_json_read_array(cursor, skip_item, &inner);
    g_autoptr(json_t) value = jt_json_read_value(cursor);
    return value != NULL;
}

bool jt_json_skip(JtJsonCursor *cursor)
{
    return skip_at_depth(cursor, 0);
}

json_t *jt_json_read_scalar(JtJsonCursor *cursor)
{
    if (jt_json_is_at(cursor, '{') || jt_json_is_at(cursor, '['))
        return jt_json_skip(cursor) ? json_null() : NULL;
    return jt_json_read_value(cursor);
}

typedef struct {
    const char *context; /* NULL once it has been given */
    const char *at, *end;
} Rest;

static size_t feed_rest(void *buffer, size_t size, void *data)
{
    Rest *rest = data;
    if (rest->context)
        return g_strlcpy(buffer, g_steal_pointer(&rest->context), size);
    size_t length = MIN(size, (size_t)(rest->end - rest->at));
    memcpy(buffer, rest->at, length);
    rest->at += length;
    return length;
}

char *jt_json_describe_damage(const JtJsonCursor *cursor)
{
    Rest rest = {
        .context = cursor->failed_in,
        .at = cursor->failed_after ? cursor->failed_after : cursor->at,
        .end = cursor->end,
    };
    json_error_t problem;
    g_autoptr(json_t) value = json_load_callback(feed_rest, &rest, FLAGS | cursor->flags, &problem);
    return g_strdup(value ? "invalid token" : problem.text);
}

/* Walks a JSON text. A tree takes over ten times its text, so only the parts that are asked for become one. */
#pragma once

#include "core/model/json.h"

typedef struct {
    const char *at, *end;
    size_t largest_value; /* of those that become a tree, in bytes; 0 for any */
    size_t flags;         /* jansson's, besides those that every value needs */
    /* Where the innermost object or array that failed was last in order, and a text that puts a parser there. */
    const char *failed_after, *failed_in;
} JtJsonCursor;

/* Each moves the cursor over one value, and is false if it cannot. */
typedef bool (*JtJsonMemberReader)(JtJsonCursor *cursor, const char *key, void *data);
typedef bool (*JtJsonItemReader)(JtJsonCursor *cursor, size_t index, void *data);

/* Whether the next value starts with this character. */
bool jt_json_is_at(JtJsonCursor *cursor, char mark);
/* Whether only blanks are left. */
bool jt_json_is_at_end(JtJsonCursor *cursor);

/* The next value as a tree, with every number a real one. NULL if it is damaged. */
json_t *jt_json_read_value(JtJsonCursor *cursor);
/* The same, but an object or an array is passed over, and reads as null. */
json_t *jt_json_read_scalar(JtJsonCursor *cursor);
bool jt_json_skip(JtJsonCursor *cursor);

/* A value of another type is passed over. False if it is damaged, or the reader fails. */
bool jt_json_read_object(JtJsonCursor *cursor, JtJsonMemberReader read_member, void *data);
bool jt_json_read_array(JtJsonCursor *cursor, JtJsonItemReader read_item, void *data);

/* The damage that has stopped the cursor, in the words that jansson has for the whole text. */
char *jt_json_describe_damage(const JtJsonCursor *cursor);

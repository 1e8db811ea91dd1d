/* Flight Recorder's values, and the metadata that says how to read them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define JT_JFR_MOST_FIELDS 64

/* A read past the end, or of something impossible, gives zeroes and sets `bad`. */
typedef struct {
    const guint8 *at, *end;
    bool bad;
} JtJfrBytes;

/* Seven bits a byte, low ones first; a ninth byte gives eight. */
static inline guint64 jt_jfr_integer(JtJfrBytes *bytes)
{
    const guint8 *at = bytes->at;
    guint64 value = 0;
    for (int shift = 0; at < bytes->end; shift += 7) {
        guint64 byte = *at++;
        if (byte < 0x80 || shift == 56) {
            bytes->at = at;
            return value | byte << shift;
        }
        value |= (byte & 0x7F) << shift;
    }
    bytes->at = at;
    bytes->bad = true;
    return 0;
}

typedef enum { JT_JFR_STRUCT, JT_JFR_INTEGER, JT_JFR_BYTE, JT_JFR_FLOAT, JT_JFR_DOUBLE, JT_JFR_STRING } JtJfrForm;

typedef struct JtJfrType JtJfrType;

typedef struct {
    const char *name;
    guint64 type_id;
    const JtJfrType *type;
    JtJfrForm form; /* of what is written for it, or for each of its items */
    bool pooled;    /* the value is a key into its type's pool */
    bool array;
} JtJfrField;

struct JtJfrType {
    guint64 id;
    const char *name;
    JtJfrForm form;
    GArray *fields;
    int naming_field; /* the one that leads to its name, or -1 */
    guint integers;   /* how many its value is, if it is nothing else; or 0 */
};

typedef struct {
    GBytes *source; /* the metadata, without its time and number */
    GPtrArray *strings;
    GHashTable *by_id; /* of JtJfrType */
} JtJfrTypes;

/* A field as it was read: a number or a key, or else where its bytes begin. */
typedef struct {
    guint64 number;
    JtJfrBytes bytes;
} JtJfrValue;

/* From a metadata record, after its size and type. NULL if it is damaged. */
JtJfrTypes *jt_jfr_types_new(JtJfrBytes bytes);
void jt_jfr_types_free(JtJfrTypes *types);
/* Whether this metadata record says the same as the one that they are from. */
bool jt_jfr_types_are_from(const JtJfrTypes *types, JtJfrBytes bytes);
const JtJfrType *jt_jfr_type(const JtJfrTypes *types, guint64 id);
/* Any whose name ends so, or NULL. */
const JtJfrType *jt_jfr_type_ending(const JtJfrTypes *types, const char *ending);
/* -1 if the type, which may be NULL, lacks it. */
int jt_jfr_field(const JtJfrType *type, const char *name);

/* Moves over one value. `values` gets its fields, and may be NULL. */
void jt_jfr_read(JtJfrBytes *bytes, const JtJfrType *type, JtJfrValue *values);
/* Moves over the first `count` fields of a value. */
void jt_jfr_skip_fields(JtJfrBytes *bytes, const JtJfrType *type, int count);
/* Moves over a string, and appends it to `text` unless that is NULL. True if it is only a key, which *key then holds.
 */
bool jt_jfr_string(JtJfrBytes *bytes, GString *text, guint64 *key);

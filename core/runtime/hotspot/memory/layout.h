/* Where one JVM keeps each thing that jittop reads. The places differ in every release. */
#pragma once

#include "core/runtime/hotspot/memory/exports.h"

typedef struct {
    guint64 place; /* an offset or, for a static field, an address */
    guint8 width;  /* how many bytes are read. 0 if this JVM lacks the field */
} JtField;

/* Each is named after HotSpot's own; layout.c has the full names. */
typedef struct {
    struct {
        JtField count, first, next, list, list_length, list_items;
        JtField os_thread, id, stack_base, stack_size, env;
    } thread;
    struct {
        JtField of_env, id, method, tier, osr_bci;
    } task;
    struct {
        JtField nodes, blocks;
    } compile;
    struct {
        JtField only, all, all_items;
        JtField memory, segment_map, segment_shift;
        JtField low_boundary, high_boundary, high;
        guint64 size;
    } heap;
    struct {
        JtField length, used;
        guint64 size;
    } block;
    struct {
        JtField name, size, code_start, code_end;
        JtField method, id, tier, state, osr_bci;
        JtField end, outer_data, outer_size;
    } nmethod;
    struct {
        JtField constant, data, access_flags, intrinsic;
        JtField pool, bytecodes, name_index, signature_index;
        JtField invalidations, repeated_traps;
    } method;
    struct {
        JtField holder, length;
        guint64 size;
    } pool;
    struct {
        JtField object, name, layout, first_subclass, next_sibling, pool, methods, loader, loader_is_anonymous;
        JtField method_count, method_items;
        guint64 size;
    } klass;
    struct {
        JtField length, body;
    } symbol;
    struct {
        JtField all, count, name, address;
        guint64 size;
    } flag;
    struct {
        JtField code, start, length;
    } interpreter;
    struct {
        JtField start, top;
    } counters;
    struct {
        JtField instance, reserved, start, words;
    } java_heap;
    JtField command, major_version;
} JtLayout;

/* Fails if a field is missing, or does not fit what the table says of its type. */
bool jt_layout_find(JtLayout *layout, const JtExports *exports, GError **error);

static inline bool jt_has_field(JtField field)
{
    return field.width > 0;
}

/* These two give 0 for a field that the JVM lacks. A field of no object is 0 too. */

static inline guint64 jt_peek_field(JtPeeker *peeker, JtAddress object, JtField field)
{
    return object ? jt_peek(peeker, object + field.place, field.width) : 0;
}

static inline guint64 jt_peek_static(JtPeeker *peeker, JtField field)
{
    return jt_peek(peeker, field.place, field.width);
}

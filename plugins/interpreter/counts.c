#include "plugins/interpreter/counts.h"

#include <string.h>

static JtInterpreted *find(const JtInterpreterCounts *counts, const char *name)
{
    return counts->methods && name ? g_hash_table_lookup(counts->methods, name) : NULL;
}

/* NULL for what has no name, and past the limit. */
static JtInterpreted *find_or_add(JtInterpreterCounts *counts, const char *name)
{
    JtInterpreted *method = find(counts, name);
    if (method || !name)
        return method;
    if (!counts->methods)
        counts->methods = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    if (g_hash_table_size(counts->methods) >= JT_MOST_INTERPRETED)
        return NULL;
    size_t size = strlen(name) + 1;
    method = g_malloc0(sizeof *method + size);
    method->bytecodes = NAN;
    memcpy(method->name, name, size);
    g_hash_table_insert(counts->methods, method->name, method);
    return method;
}

static void add_interpreted(JtInterpreterCounts *counts, const JtJitEvent *event)
{
    counts->interpreted.now += event->weight;
    JtInterpreted *method = find_or_add(counts, event->frames[0].method);
    if (!method)
        return;
    method->samples.now += event->weight;
    method->bytecodes = fmax(method->bytecodes, event->bytecodes);
    method->too_large |= event->cause == JT_CAUSE_TOO_LARGE;
}

void jt_interpreter_counts_add(JtInterpreterCounts *counts, const JtJitEvent *event)
{
    const JtFrame *top = &event->frames[0];
    if (top->type == JT_FRAME_INTERPRETED) {
        add_interpreted(counts, event);
    } else if (top->type == JT_FRAME_OTHER) {
        counts->native.now += event->weight;
    } else {
        counts->compiled.now += event->weight;
        JtInterpreted *method = find(counts, top->method);
        if (method)
            method->was_compiled = true;
    }
}

static void turn(JtRecent *count)
{
    *count = (JtRecent){.before = count->now};
}

static gboolean turn_method(G_GNUC_UNUSED void *name, void *value, G_GNUC_UNUSED void *data)
{
    JtInterpreted *method = value;
    turn(&method->samples);
    return method->samples.before == 0;
}

void jt_interpreter_counts_turn(JtInterpreterCounts *counts)
{
    turn(&counts->interpreted);
    turn(&counts->compiled);
    turn(&counts->native);
    if (counts->methods)
        g_hash_table_foreach_remove(counts->methods, turn_method, NULL);
}

void jt_interpreter_counts_clear(JtInterpreterCounts *counts)
{
    g_clear_pointer(&counts->methods, g_hash_table_unref);
    *counts = (JtInterpreterCounts){0};
}

#include "core/runtime/memory_record.h"

#define MAX_ARENAS 32

static const JtColumn arena_columns[] = {
    [JT_ARENA_BYTES] = {"bytes", "BYTES", JT_BYTES, .keep = 9, .bar = true, .help = "Its part of the peak"},
    [JT_ARENA_NAME] = {"arena", "ARENA", JT_TEXT, .keep = 9, .help = "The kind of arena"},
};

const JtSchema jt_arena_schema = {
    .id = "arenas",
    .help = "The peak by arena",
    JT_COLUMNS(arena_columns),
    .name = JT_ARENA_NAME,
    .sort = JT_ARENA_BYTES,
};

static const JtColumn phase_columns[] = {
    [JT_PHASE_BYTES] = {"bytes", "BYTES", JT_BYTES, .keep = 9, .bar = true, .help = "What it held at the peak"},
    [JT_PHASE_ARENA] = {"arena", "MOSTLY IN", JT_TEXT, .keep = 5, .help = "The arena where it held most"},
    [JT_PHASE_ARENA_BYTES] = {"arena_bytes", "THERE", JT_BYTES, .keep = 4, .help = "What it held there"},
    [JT_PHASE_NAME] = {"phase", "PHASE", JT_TEXT, .keep = 9, .help = "The C2 phase that allocated it"},
};

const JtSchema jt_phase_schema = {
    .id = "phases",
    .help = "The peak by compiler phase",
    JT_COLUMNS(phase_columns),
    .name = JT_PHASE_NAME,
    .sort = JT_PHASE_BYTES,
};

JtMemoryRecord jt_memory_record(JtRecordKind kind)
{
    return (JtMemoryRecord){
        .kind = kind, .total = NAN, .nodes = NAN, .limit = NAN, .id = NAN, .count = NAN, .time = NAN};
}

void jt_memory_record_clear(JtMemoryRecord *record)
{
    g_free(record->method);
    g_free(record->compiler);
    g_free(record->result);
    g_clear_pointer(&record->arenas, jt_table_unref);
    g_clear_pointer(&record->phases, jt_table_unref);
    *record = jt_memory_record(record->kind);
}

const char *jt_arena_name(const char *abbreviation)
{
    static const char *const names[][2] = {
        {"ra", "resource"}, {"Resource areas", "resource"}, {"na", "node"}, {"ha", "handle"}, {"comp", "compile"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_ascii_strcasecmp(abbreviation, names[i][0]) == 0)
            return names[i][1];
    return abbreviation;
}

void jt_memory_record_add_arena(JtMemoryRecord *record, const char *name, double bytes)
{
    if (!(bytes > 0) || jt_table_length(record->arenas) >= MAX_ARENAS)
        return;
    if (!record->arenas)
        record->arenas = jt_table_new(&jt_arena_schema);
    name = jt_arena_name(name);
    JtRow *row = (JtRow *)jt_table_find(record->arenas, name);
    if (!row) {
        row = jt_table_add(record->arenas, name);
        jt_row_set_text(row, JT_ARENA_NAME, name);
    }
    jt_row_set(row, JT_ARENA_BYTES, fmax(row->cells[JT_ARENA_BYTES].number, 0) + bytes);
}

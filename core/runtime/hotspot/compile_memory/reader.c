#include "core/runtime/hotspot/compile_memory/reader.h"

#include "core/model/method.h"
#include "core/model/text.h"

#include <string.h>

#define MAX_WORDS 64
#define MAX_PHASES 128
#define MAX_OPEN_LIMITS 1024

typedef struct {
    char *text;
    int count;
    char *at[MAX_WORDS];
} Words;

static void clear_words(Words *words)
{
    g_free(words->text);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Words, clear_words)

/* The last MAX_WORDS words of a stretch, so that a prefix of any length does no harm. */
static Words split(const char *start, size_t length)
{
    Words words = {.text = g_strndup(start, length)};
    for (char *cursor = words.text, *word = NULL; (word = jt_next_word(&cursor));) {
        if (words.count == MAX_WORDS)
            memmove(words.at, words.at + 1, --words.count * sizeof *words.at);
        words.at[words.count++] = word;
    }
    return words;
}

static GStrv copy_words(char *const *words, int count)
{
    GStrv copy = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++)
        copy[i] = g_strdup(words[i]);
    return copy;
}

/* Bytes, or with `-H` and in the limits of JDK 23 and 24, a number and a unit. */
static double size_of(const char *word)
{
    const char *units = "KMG";
    const char *unit = word + strspn(word, "0123456789");
    const char *found = *unit ? strchr(units, *unit) : NULL;
    return jt_leading_number(word) * (found ? pow(1024, (double)(found - units + 1)) : 1);
}

/* The method that `text` starts with, if it is whole: `a/B::c((I)V)`. */
static char *read_method(const char *text)
{
    text += strspn(text, " \t");
    const char *signature = jt_after(jt_after(text, "::"), "((");
    const char *result = signature ? strchr(signature, ')') : NULL;
    const char *end = result ? strchr(result + 1, ')') : NULL;
    g_autofree char *name = end ? g_strndup(text, end + 1 - text) : NULL;
    return name ? jt_method_canonical(name) : NULL;
}

void jt_memory_reader_init(JtMemoryReader *reader, JtRecordSink sink, void *data)
{
    *reader = (JtMemoryReader){.sink = sink, .data = data};
    reader->limits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void jt_memory_reader_clear(JtMemoryReader *reader)
{
    g_strfreev(reader->headings);
    g_strfreev(reader->phase_headings);
    jt_memory_record_clear(&reader->pending);
    g_clear_pointer(&reader->limits, g_hash_table_unref);
}

void jt_memory_reader_flush(JtMemoryReader *reader)
{
    JtMemoryRecord *record = &reader->pending;
    if (record->method && record->compiler && record->total >= 0) {
        double rest = record->total;
        for (guint i = 0; i < jt_table_length(record->arenas); i++)
            rest -= jt_table_row(record->arenas, i)->cells[JT_ARENA_BYTES].number;
        if (record->arenas) /* JDK 22 and 23 list only two arenas */
            jt_memory_record_add_arena(record, "other", rest);
        record->hit |= g_strcmp0(record->result, "oom") == 0;
        reader->sink(record, reader->data);
    }
    jt_memory_record_clear(record);
    g_clear_pointer(&reader->phase_headings, g_strfreev);
}

/* Takes over `method`. */
static JtMemoryRecord *begin_record(JtMemoryReader *reader, JtRecordKind kind, char *method)
{
    jt_memory_reader_flush(reader);
    reader->pending = jt_memory_record(kind);
    reader->pending.method = method;
    return &reader->pending;
}

static bool read_headings(JtMemoryReader *reader, const char *line)
{
    if (!g_str_has_suffix(line, "method") || !strstr(line, "#nodes"))
        return false;
    g_auto(Words) words = split(line, strlen(line));
    int first = 0;
    while (first < words.count && !g_str_equal(words.at[first], "ctyp") && !g_str_equal(words.at[first], "total"))
        first++;
    if (words.count - first < 4 || !g_str_equal(words.at[words.count - 2], "thread"))
        return false;
    g_strfreev(reader->headings);
    reader->headings = copy_words(words.at + first, words.count - first - 2);
    reader->largest_only = g_str_equal(reader->headings[0], "ctyp");
    reader->one_row_a_method = !g_strv_contains((const char *const *)reader->headings, "limit");
    reader->seen_table = true;
    return true;
}

static void read_cell(JtMemoryRecord *record, const char *heading, const char *word)
{
    /* `type` is the compiler up to JDK 24, and an arena on 25. */
    if (g_str_equal(heading, record->kind == JT_RECORD_LARGEST ? "ctyp" : "type")) {
        jt_set_text(&record->compiler, word);
    } else if (g_str_equal(heading, "total")) {
        record->total = size_of(word);
    } else if (g_str_equal(heading, "result")) {
        jt_set_text(&record->result, word);
    } else if (g_str_equal(heading, "#nodes")) {
        record->nodes = g_str_equal(word, "0") ? NAN : jt_leading_number(word);
    } else if (g_str_equal(heading, "limit")) {
        record->limit = size_of(word);
        record->hit = g_str_has_suffix(word, "*");
    } else if (g_str_equal(heading, "time")) {
        record->time = jt_leading_number(word);
    } else if (g_str_equal(heading, "#rc")) {
        record->count = jt_leading_number(word);
    } else if (g_str_equal(heading, "id")) {
        record->id = jt_leading_number(word);
    } else {
        jt_memory_record_add_arena(record, heading, size_of(word));
    }
}

/* A wide value pushes its neighbours aside, so cells are counted back from the thread's address. */
static bool read_row(JtMemoryReader *reader, const char *line)
{
    const char *separator = reader->headings ? strstr(line, "::") : NULL;
    const char *thread = separator ? g_strrstr_len(line, separator - line, " 0x") : NULL;
    if (!thread)
        return false;
    g_auto(Words) words = split(line, thread - line);
    int count = (int)g_strv_length(reader->headings);
    char *method = words.count >= count ? read_method(thread + 3 + strspn(thread + 3, "0123456789abcdef")) : NULL;
    if (!method)
        return false;
    JtMemoryRecord *record = begin_record(reader, reader->largest_only ? JT_RECORD_LARGEST : JT_RECORD_LATEST, method);
    for (int i = 0; i < count; i++)
        read_cell(record, reader->headings[i], words.at[words.count - count + i]);
    return true;
}

/* Reads `c2`, `c2 (11)` or `c2 (11) (oom)` back from the end of the words. */
static void read_origin(JtMemoryRecord *record, const Words *words, int count)
{
    for (int i = count - 1; i >= 0 && !record->compiler; i--) {
        const char *word = words->at[i];
        if (*word != '(')
            record->compiler = g_strdup(word + MAX(0, (int)strlen(word) - (g_str_has_suffix(word, "jvmci") ? 5 : 2)));
        else if (g_ascii_isdigit(word[1]))
            record->id = jt_leading_number(word + 1);
        else if (!record->result)
            record->result = g_strndup(word + 1, strcspn(word + 1, ")"));
    }
}

static char *limit_key(const JtMemoryRecord *record)
{
    return g_strconcat(record->compiler ? record->compiler : "", " ", record->method, NULL);
}

static bool read_usage(JtMemoryReader *reader, const char *line)
{
    const char *marker = strstr(line, " Arena usage ");
    const char *figures = jt_after(marker, "): ");
    char *method = figures ? read_method(marker + strlen(" Arena usage ")) : NULL;
    if (!method)
        return false;
    JtMemoryRecord *record = begin_record(reader, JT_RECORD_EVENT, method);
    g_auto(Words) origin = split(line, marker - line);
    read_origin(record, &origin, origin.count);
    const char *total = jt_after(figures, "Total Usage:");
    record->total = jt_leading_number(total ? total : figures);
    const char *list = jt_after(figures, "[");
    g_auto(Words) arenas = split(list ? list : "", list ? strcspn(list, "]") : 0);
    for (int i = 0; i + 1 < arenas.count; i += 2)
        jt_memory_record_add_arena(record, arenas.at[i], jt_leading_number(arenas.at[i + 1]));

    g_autofree char *key = limit_key(record);
    const double *limit = g_hash_table_lookup(reader->limits, key);
    if (limit) {
        record->limit = *limit;
        record->hit = true;
        record->result = record->result ? record->result : g_strdup("oom");
        g_hash_table_remove(reader->limits, key);
    }
    return true;
}

static bool read_limit(JtMemoryReader *reader, const char *line)
{
    const char *marker = strstr(line, "): Hit MemLimit");
    const char *separator = marker ? g_strrstr_len(line, marker - line, "::") : NULL;
    const char *blank = separator ? memrchr(line, ' ', separator - line) : NULL;
    g_auto(JtMemoryRecord) record = jt_memory_record(JT_RECORD_EVENT);
    if (!blank || !(record.method = read_method(blank)))
        return false;
    g_auto(Words) origin = split(line, blank - line);
    read_origin(&record, &origin, origin.count);
    record.limit = jt_leading_number(jt_after(marker, "limit: "));
    if (!strstr(line, "fatal error: ")) {
        if (g_hash_table_size(reader->limits) < MAX_OPEN_LIMITS)
            g_hash_table_insert(reader->limits, limit_key(&record), g_memdup2(&record.limit, sizeof record.limit));
        return true;
    }
    record.total = jt_leading_number(jt_after(marker, "now: "));
    record.hit = true;
    jt_set_text(&record.result, "crash");
    jt_memory_reader_flush(reader);
    reader->pending = record;
    record = jt_memory_record(JT_RECORD_EVENT);
    return true;
}

static bool read_phase_headings(JtMemoryReader *reader, const char *line)
{
    const char *start = strstr(line, "Phase  ");
    if (!start || reader->pending.phases)
        return false;
    g_auto(Words) words = split(start, strlen(start));
    if (words.count < 3 || !g_str_equal(words.at[1], "Total"))
        return false;
    reader->phase_headings = copy_words(words.at + 1, words.count - 1);
    reader->phase_indent = start - line;
    reader->sum_phases = !reader->pending.arenas;
    reader->pending.phases = jt_table_new(&jt_phase_schema);
    return true;
}

static bool read_phase(JtMemoryReader *reader, const char *line)
{
    const char *start = line + MIN(reader->phase_indent, strlen(line));
    g_auto(Words) words = split(start, strlen(start));
    int count = (int)g_strv_length(reader->phase_headings);
    int first = words.count - count; /* a phase's name can be blank, or two words */
    JtTable *phases = reader->pending.phases;
    if (first < 0 || !g_ascii_isdigit(*words.at[first]) || phases->rows->len >= MAX_PHASES) {
        if (words.count)
            g_clear_pointer(&reader->phase_headings, g_strfreev);
        return false;
    }
    JtRow *row = jt_table_add(phases, jt_format(JT_ID, phases->rows->len).text);
    g_autofree char *name = g_strstrip(g_strndup(start, words.at[first] - words.text));
    jt_row_set_text(row, JT_PHASE_NAME, first ? name : "(unnamed)");
    jt_row_set(row, JT_PHASE_BYTES, jt_leading_number(words.at[first]));
    for (int i = 1; i < count; i++) {
        double bytes = jt_leading_number(words.at[first + i]);
        if (bytes > fmax(row->cells[JT_PHASE_ARENA_BYTES].number, 0)) {
            jt_row_set(row, JT_PHASE_ARENA_BYTES, bytes);
            jt_row_set_text(row, JT_PHASE_ARENA, jt_arena_name(reader->phase_headings[i]));
        }
        if (reader->sum_phases)
            jt_memory_record_add_arena(&reader->pending, reader->phase_headings[i], bytes);
    }
    return true;
}

/* The verbose form has one `Label : value` a line. */
static bool read_labelled(JtMemoryReader *reader, const char *line)
{
    const char *colon = strstr(line, " : ");
    if (!colon)
        return false;
    g_autofree char *label = g_strchomp(g_strndup(line, colon - line));
    const char *value = colon + strlen(" : ");
    char *method = g_str_has_suffix(label, "Method") ? read_method(value) : NULL;
    JtMemoryRecord *record = method ? begin_record(reader, JT_RECORD_LARGEST, method) : &reader->pending;
    reader->largest_only |= method != NULL;
    if (method || !record->method || record->kind != JT_RECORD_LARGEST)
        return method != NULL;
    static const char *const headings[][2] = {
        {"Compiler", "ctyp"},        {"Arena Usage at peak", "total"},
        {"Nodes at peak", "#nodes"}, {"Compile ID", "id"},
        {"Result", "result"},        {"Timestamp", "time"},
        {"Resource areas", "ra"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        if (g_str_has_suffix(label, headings[i][0]))
            read_cell(record, headings[i][1], value);
    return true;
}

static bool read_title(JtMemoryReader *reader, const char *line)
{
    const char *old = jt_after(line, "Compilation memory statistics");
    if ((old && strstr(old, "disabled")) || (reader->seen_table && g_str_has_suffix(line, "(unavailable)")))
        reader->seen_disabled = true;
    else if (strstr(line, "Compiler Memory Statistic"))
        reader->seen_table = reader->largest_only = true;
    else if (old)
        reader->seen_table = true;
    else
        return false;
    return true;
}

bool jt_memory_reader_line(JtMemoryReader *reader, const char *line)
{
    if (reader->phase_headings && read_phase(reader, line))
        return true;
    if (reader->pending.method && read_phase_headings(reader, line))
        return true;
    if (strstr(line, "(("))
        return read_usage(reader, line) || read_limit(reader, line) || read_row(reader, line) ||
               read_labelled(reader, line);
    return read_headings(reader, line) || read_title(reader, line) ||
           (reader->pending.method && read_labelled(reader, line));
}

void jt_memory_reader_text(JtMemoryReader *reader, const char *text)
{
    g_autofree char *copy = g_strdup(text);
    for (char *cursor = copy, *line = NULL; (line = jt_next_line(&cursor));)
        jt_memory_reader_line(reader, line);
    jt_memory_reader_flush(reader);
}

/* An order is a list of criteria, and a criterion gives each row one 64-bit digit or, for text, one for every eight
 * bytes. Rows are sorted by their first digits, those that tie by their next ones, and so on. So the long beginning
 * that names share is read once for each row, and not once for each comparison. */
#include "core/model/sorting.h"

#include <ctype.h>
#include <string.h>

#define DIGIT_BYTES 8
#define NULL_DIGIT G_MAXUINT64
#define SIGN_BIT ((guint64)1 << 63)
/* Up to this many rows, insertion beats counting. */
#define FEW_ROWS 32
#define PREFETCH_ROWS 12
#define LONGEST_SKIP 256

typedef enum {
    BY_NUMBER,
    BY_RANK, /* the place among the column's words if it is ranked, and null last */
    BY_WORD, /* that place alone */
    BY_TEXT, /* in any letter case */
    BY_KEY,
} Kind;

typedef struct {
    Kind kind;
    const JtColumn *column; /* NULL for the key */
    guint64 flip;           /* all ones to reverse it */
} Criterion;

typedef struct {
    guint64 digit;
    const char *rest; /* of the text, after that digit; NULL once the criterion has no more digits */
    const JtRow *row;
} Entry;

/* Entries that tie so far. */
typedef struct {
    Entry *entries;
    guint count;
    Criterion criterion; /* that gives their next digit */
} Span;

static Criterion first_criterion(const JtColumn *column, bool reverse)
{
    return (Criterion){
        .kind = jt_unit_is_text(column->unit) ? BY_RANK : BY_NUMBER,
        .column = column,
        .flip = reverse ? G_MAXUINT64 : 0,
    };
}

/* Ties are never reversed. A column that breaks them and has words goes by those alone. */
static Criterion next_criterion(Criterion done)
{
    if (done.kind == BY_RANK)
        return (Criterion){.kind = BY_TEXT, .column = done.column, .flip = done.flip};
    const JtColumn *next = done.column->then_by;
    if (!next)
        return (Criterion){.kind = BY_KEY};
    if (next->words)
        return (Criterion){.kind = BY_WORD, .column = next};
    return first_criterion(next, false);
}

/* Text that is none of the words comes after them. */
static guint64 rank_of(const JtWord *words, const char *text)
{
    guint64 rank = 0;
    while (words[rank].text && g_strcmp0(words[rank].text, text) != 0)
        rank++;
    return rank;
}

static guint64 rank_digit(const Criterion *criterion, const char *text)
{
    if (!text)
        return NULL_DIGIT;
    guint64 rank = criterion->column->ranked ? rank_of(criterion->column->words, text) : 0;
    return (guint32)(rank ^ criterion->flip);
}

static guint64 number_digit(const Criterion *criterion, double number)
{
    if (isnan(number))
        return NULL_DIGIT;
    guint64 bits = 0; /* also for -0 */
    if (number != 0)
        memcpy(&bits, &number, sizeof bits);
    guint64 largest_first = bits & SIGN_BIT ? bits : ~bits & ~SIGN_BIT;
    return largest_first ^ criterion->flip;
}

static void take_text_digit(const Criterion *criterion, Entry *entry)
{
    const guchar *text = (const guchar *)entry->rest;
    guint64 digit = 0;
    int length = 0;
    for (; length < DIGIT_BYTES && text[length]; length++) {
        guint64 byte = criterion->kind == BY_TEXT ? tolower(text[length]) : text[length];
        digit |= byte << (DIGIT_BYTES - 1 - length) * CHAR_BIT;
    }
    entry->digit = digit ^ criterion->flip;
    entry->rest = length == DIGIT_BYTES ? entry->rest + length : NULL;
}

static bool reads_text(const Criterion *criterion)
{
    return criterion->kind == BY_TEXT || criterion->kind == BY_KEY;
}

static void begin_text(const Criterion *criterion, Entry *entry)
{
    const char *text = criterion->kind == BY_KEY ? entry->row->key : jt_row_cell(entry->row, criterion->column).text;
    entry->rest = text ? text : "";
}

static void take_digit(const Criterion *criterion, Entry *entry)
{
    if (reads_text(criterion)) {
        if (!entry->rest)
            begin_text(criterion, entry);
        take_text_digit(criterion, entry);
        return;
    }
    JtValue value = jt_row_cell(entry->row, criterion->column);
    if (criterion->kind == BY_NUMBER)
        entry->digit = number_digit(criterion, value.number);
    else if (criterion->kind == BY_RANK)
        entry->digit = rank_digit(criterion, value.text);
    else
        entry->digit = rank_of(criterion->column->words, value.text);
}

/* Moves on to the criterion that parts the entries that tie with this one. False if there is none. */
static bool advance(Criterion *criterion, const Entry *entry)
{
    if (entry->rest)
        return true;
    if (criterion->kind == BY_KEY)
        return false;
    *criterion = next_criterion(*criterion);
    return true;
}

bool jt_row_comes_before(const JtRow *a, const JtRow *b, int column, bool reverse)
{
    Criterion criterion = first_criterion(&a->schema->columns[column], reverse);
    Entry left = {.row = a};
    Entry right = {.row = b};
    do {
        take_digit(&criterion, &left);
        take_digit(&criterion, &right);
    } while (left.digit == right.digit && advance(&criterion, &left));
    return left.digit < right.digit;
}

static void begin_texts(const Span *span)
{
    for (guint i = 0; i < span->count; i++) {
        if (i + PREFETCH_ROWS < span->count)
            __builtin_prefetch(span->entries[i + PREFETCH_ROWS].row);
        begin_text(&span->criterion, &span->entries[i]);
    }
}

static size_t shared_length(const char *a, const char *b, size_t most)
{
    if (strncmp(a, b, most) == 0)
        return most;
    size_t length = 0;
    while (a[length] == b[length])
        length++;
    return length;
}

static void skip_shared_text(const Span *span)
{
    Entry *entries = span->entries;
    g_assert(entries->rest);
    size_t shared = strnlen(entries->rest, LONGEST_SKIP);
    for (guint i = 1; i < span->count && shared > 0; i++) {
        if (i + PREFETCH_ROWS < span->count)
            __builtin_prefetch(entries[i + PREFETCH_ROWS].rest);
        shared = shared_length(entries->rest, entries[i].rest, shared);
    }
    for (guint i = 0; i < span->count; i++)
        entries[i].rest += shared;
}

/* Returns the bits in which the digits differ. */
static guint64 take_digits(const Span *span)
{
    Entry *entries = span->entries;
    if (reads_text(&span->criterion)) {
        if (!entries->rest)
            begin_texts(span);
        skip_shared_text(span);
    }
    guint64 differing = 0;
    for (guint i = 0; i < span->count; i++) {
        if (i + PREFETCH_ROWS < span->count) {
            const Entry *ahead = &entries[i + PREFETCH_ROWS];
            __builtin_prefetch(ahead->rest ? (const void *)ahead->rest : ahead->row);
        }
        take_digit(&span->criterion, &entries[i]);
        differing |= entries[i].digit ^ entries[0].digit;
    }
    return differing;
}

static void sort_by_insertion(const Span *span)
{
    for (guint i = 1; i < span->count; i++) {
        Entry entry = span->entries[i];
        guint place = i;
        for (; place > 0 && span->entries[place - 1].digit > entry.digit; place--)
            span->entries[place] = span->entries[place - 1];
        span->entries[place] = entry;
    }
}

static void deal_by_byte(const Entry *from, Entry *to, guint count, int shift)
{
    guint places[UCHAR_MAX + 1] = {0};
    for (guint i = 0; i < count; i++)
        places[(guchar)(from[i].digit >> shift)]++;
    guint total = 0;
    for (size_t byte = 0; byte < G_N_ELEMENTS(places); byte++) {
        guint here = places[byte];
        places[byte] = total;
        total += here;
    }
    for (guint i = 0; i < count; i++)
        to[places[(guchar)(from[i].digit >> shift)]++] = from[i];
}

/* A radix sort that skips the bytes in which all digits agree. */
static void sort_by_counting(const Span *span, guint64 differing, Entry *scratch)
{
    Entry *from = span->entries;
    Entry *to = scratch;
    for (int shift = 0; shift < DIGIT_BYTES * CHAR_BIT; shift += CHAR_BIT) {
        if (!(guchar)(differing >> shift))
            continue;
        deal_by_byte(from, to, span->count, shift);
        Entry *emptied = from;
        from = to;
        to = emptied;
    }
    if (from != span->entries)
        memcpy(span->entries, from, span->count * sizeof *from);
}

static void add_ties(const Span *span, GArray *pending)
{
    const Entry *end = span->entries + span->count;
    for (Entry *first = span->entries; first < end;) {
        Span ties = {.entries = first, .count = 1, .criterion = span->criterion};
        while (first + ties.count < end && first[ties.count].digit == first->digit)
            ties.count++;
        if (ties.count > 1 && advance(&ties.criterion, first))
            g_array_append_val(pending, ties);
        first += ties.count;
    }
}

/* It keeps a list and does not recurse, since a target chooses how long its names are. */
static void sort_entries(Span all)
{
    g_autofree Entry *scratch = g_new(Entry, all.count);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Span));
    g_array_append_val(pending, all);
    while (pending->len) {
        Span span = g_array_index(pending, Span, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        guint64 differing = take_digits(&span);
        if (span.count <= FEW_ROWS)
            sort_by_insertion(&span);
        else
            sort_by_counting(&span, differing, scratch);
        add_ties(&span, pending);
    }
}

void jt_rows_sort(GPtrArray *rows, int column, bool reverse)
{
    guint count = rows->len;
    if (count < 2 || column == JT_UNSORTED)
        return;
    g_autofree Entry *entries = g_new(Entry, count);
    for (guint i = 0; i < count; i++)
        entries[i] = (Entry){.row = rows->pdata[i]};
    Criterion first = first_criterion(&entries->row->schema->columns[column], reverse);
    sort_entries((Span){.entries = entries, .count = count, .criterion = first});
    for (guint i = 0; i < count; i++)
        rows->pdata[i] = (JtRow *)entries[i].row;
}

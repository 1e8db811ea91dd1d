/* Awkward tables through a frame's writer and reader, and frames that no writer made. */
#include "core/store/database.h"
#include "core/store/frame.h"
#include "core/store/pane_encode.h"
#include "core/store/pane_format.h"
#include "tests/unit/unit.h"

enum { SIZE, OTHER, WORD, NAME };

static const JtColumn columns[] = {
    [SIZE] = {"size", "SIZE", JT_BYTES},
    [OTHER] = {"other", "OTHER", JT_SECONDS},
    [WORD] = {"word", "WORD", JT_TEXT},
    [NAME] = {"name", "NAME", JT_METHOD},
};

static const JtSchema parts = {.id = "parts", JT_COLUMNS(columns), .name = NAME};
static const JtSchema latest = {.id = "latest", JT_COLUMNS(columns), .name = NAME, .sort = JT_UNSORTED};
static const JtSchema sorted = {.id = "sorted", JT_COLUMNS(columns), .name = NAME, JT_DETAILS(&parts, &latest)};
static const JtSchema queue = {.id = "queue", JT_COLUMNS(columns), .name = NAME, .fleeting = true, JT_DETAILS(&parts)};
static const JtSchema in_order = {.id = "in_order", JT_COLUMNS(columns), .name = NAME, .sort = JT_UNSORTED};
static const JtSchema *const panes[] = {&sorted, &queue, &in_order};
static const GPtrArray schemas = {(void **)panes, G_N_ELEMENTS(panes)};

typedef struct {
    JtFrameWriter *writer;
    JtFrameReader *reader;
    JtChainPlace place;
} Link;

static JtFrameReader *new_reader(void)
{
    static const char *const tables[] = {"sorted", "sorted/parts", "sorted/latest", "queue", "queue/parts", "in_order"};
    JtFrameReader *reader = jt_frame_reader_new(JT_RECORDING_VERSION);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (size_t k = 0; k < G_N_ELEMENTS(columns); k++)
            jt_frame_reader_declare(reader, tables[i], columns[k].id, jt_unit_is_text(columns[k].unit));
    return reader;
}

static Link new_link(void)
{
    return (Link){.writer = jt_frame_writer_new(), .reader = new_reader(), .place = JT_CHAIN_STARTS};
}

static void clear_link(Link *link)
{
    jt_frame_writer_free(link->writer);
    jt_frame_reader_free(link->reader);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Link, clear_link)

static int compare_lines(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

typedef enum { ANY_ORDER, SAME_ORDER } Order;

/* Every bit of every cell. */
static char *describe(const JtTable *table, Order order)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < table->rows->len; i++) {
        const JtRow *row = jt_table_row(table, i);
        GString *line = g_string_new(row->key);
        g_string_append_printf(line, " %a %a", row->cells[SIZE].number, row->cells[OTHER].number);
        for (int column = WORD; column <= NAME; column++)
            g_string_append_printf(line, " '%s'", row->cells[column].text ? row->cells[column].text : "(unknown)");
        for (guint k = 0; row->children && k < row->children->len; k++) {
            g_autofree char *child = describe(row->children->pdata[k], SAME_ORDER);
            g_string_append_printf(line, " {%s}", child);
        }
        g_ptr_array_add(lines, g_string_free(line, FALSE));
    }
    if (order == ANY_ORDER)
        g_ptr_array_sort(lines, compare_lines);
    g_ptr_array_add(lines, g_strdup_printf("%s %d %d %s %s", table->schema->id, table->state, table->failed,
                                           table->reason ? table->reason : "-", table->partial ? table->partial : "-"));
    g_ptr_array_add(lines, NULL);
    return g_strjoinv("\n", (char **)lines->pdata);
}

/* NULL if the writer refuses it. */
static GBytes *write_frame(Link *link, const JtTable *table)
{
    g_autoptr(JtSnapshot) snapshot = jt_snapshot_new(&(JtIdentity){.id = (char *)"1"}, JT_TARGET_LIVE, 1);
    g_ptr_array_add(snapshot->panes, jt_table_ref(table));
    GString *frame = jt_frame_writer_encode(link->writer, &(GPtrArray){(void *[]){snapshot}, 1}, link->place);
    return frame ? g_string_free_to_bytes(frame) : NULL;
}

/* Returns the size of the frame. */
static size_t assert_reads_back(Link *link, const JtTable *table)
{
    g_autoptr(GBytes) frame = write_frame(link, table);
    assert_true(jt_frame_reader_apply(link->reader, frame, link->place, &schemas));
    link->place = JT_CHAIN_CONTINUES;
    g_autoptr(GPtrArray) read = jt_frame_reader_snapshots(link->reader, 1, &schemas);
    assert_non_null(read);
    Order order = table->schema->sort == JT_UNSORTED || table->rows->len <= 8 ? SAME_ORDER : ANY_ORDER;
    g_autofree char *expected = describe(table, order);
    assert_text(describe(jt_snapshot_pane(read->pdata[0], table->schema), order), expected);
    return g_bytes_get_size(frame);
}

static double random_figure(GRand *random)
{
    static const double odd[] = {NAN,     0,     1,      -1,     -4096,      0.1,    0.001, 1e-6,   1e-7,
                                 1 / 3.0, 1e300, -1e300, 0x1p53, 0x1p53 - 1, 0x1p63, 1e19,  5e-324, 0.1 + 0.2};
    switch (g_rand_int_range(random, 0, 4)) {
    case 0:
        return odd[g_rand_int_range(random, 0, G_N_ELEMENTS(odd))];
    case 1:
        return g_rand_int_range(random, -5000, 5000) / 1000.0;
    default:
        return g_rand_int_range(random, 0, 40) * 32728.0;
    }
}

static void fill(JtRow *row, GRand *random)
{
    g_autofree char *noise = g_strdup_printf("a.B::m%d", g_rand_int_range(random, 0, 300));
    for (int column = SIZE; column <= OTHER; column++)
        if (g_rand_boolean(random))
            jt_row_set(row, column, random_figure(random));
    for (int column = WORD; column <= NAME; column++)
        if (g_rand_boolean(random))
            jt_row_set_text(row, column,
                            PICK(random, NULL, "", "0", "007", "32728", "-1", "999999999999999", "9007199254740993",
                                 "a\n\033é", row->key, noise, noise, noise));
}

static JtRow *copy_cells(const JtSchema *schema, const char *key, const JtRow *old)
{
    JtRow *row = jt_row_new(schema, key);
    for (int column = SIZE; column <= OTHER; column++)
        jt_row_set(row, column, jt_row_number(old, column));
    for (int column = WORD; column <= NAME; column++)
        jt_row_set_text(row, column, jt_row_text(old, column));
    return row;
}

static JtTable *next_table(const JtSchema *schema, const JtTable *before, int most_new, GRand *random);

static JtRow *next_row(const JtSchema *schema, const char *key, const JtRow *old, GRand *random)
{
    JtRow *row = copy_cells(schema, key, old);
    fill(row, random);
    for (const JtSchema *const *child = schema->details; child && *child; child++) {
        if (g_rand_int_range(random, 0, 4) == 0)
            continue;
        int most_new = g_rand_int_range(random, 0, 60) == 0 ? 200 : 3;
        JtTable *table = next_table(*child, jt_row_child(old, *child), most_new, random);
        jt_row_add_child(row, table);
        if (g_rand_int_range(random, 0, 3) == 0)
            jt_row_set(row, SIZE, jt_table_sum(table, SIZE));
    }
    return row;
}

/* Rows stay, change, swap, go and come, and some keys are there twice. Those of `latest` are the rows' places. */
static JtTable *next_table(const JtSchema *schema, const JtTable *before, int most_new, GRand *random)
{
    int fate = g_rand_int_range(random, 0, 20);
    if (fate == 0)
        return jt_table_new_without_data(schema, before, PICK(random, "no answer", "404"));
    if (fate == 1 && before)
        return jt_table_ref(before);
    JtTable *table = jt_table_new(schema);
    table->partial = g_strdup(PICK(random, NULL, NULL, "some"));
    for (guint i = 0; fate != 2 && i < jt_table_length(before); i++) {
        const JtRow *old = jt_table_row(before, i);
        JtFigure place = jt_format(JT_ID, table->rows->len);
        const char *key = schema == &latest ? place.text : old->key;
        int own = g_rand_int_range(random, 0, 8);
        if (own == 1)
            g_ptr_array_add(table->rows, next_row(schema, key, old, random));
        else if (own > 1)
            g_ptr_array_add(table->rows, schema == &latest ? copy_cells(schema, key, old) : jt_row_ref(old));
    }
    for (int left = g_rand_int_range(random, 0, most_new + 1); left > 0; left--) {
        JtFigure number = jt_format(JT_ID, schema == &latest ? table->rows->len : g_rand_int(random) % 200);
        const char *key = PICK(random, "", "a.B::m1", number.text, number.text, number.text, number.text);
        g_ptr_array_add(table->rows, next_row(schema, key, NULL, random));
    }
    if (fate < 6 && table->rows->len > 1)
        g_ptr_array_add(table->rows, g_ptr_array_steal_index_fast(table->rows, 0));
    return table;
}

TEST(awkward_tables_read_back_bit_for_bit)
{
    for (guint seed = 0; seed < 12; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_auto(Link) link = new_link();
        g_autoptr(JtTable) table = NULL;
        for (int i = 0; i < 120; i++) {
            g_autoptr(JtTable) before = table;
            table = next_table(panes[seed % G_N_ELEMENTS(panes)], before, seed < 6 ? 8 : 2, random);
            if (i == 100)
                link.place = JT_CHAIN_STARTS;
            assert_reads_back(&link, table);
        }
    }
}

/* A few rows, each of which has changed since `before`, which may be NULL. */
static JtTable *changed_table(const JtTable *before, GRand *random)
{
    JtTable *table = jt_table_new(&sorted);
    for (int i = 0; i < 6; i++) {
        JtFigure key = jt_format(JT_ID, i);
        g_ptr_array_add(table->rows, next_row(&sorted, key.text, jt_table_find(before, key.text), random));
    }
    return table;
}

TEST(a_pane_that_was_away_starts_afresh)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_auto(Link) link = new_link();
    g_autoptr(JtTable) first = changed_table(NULL, random);
    g_autoptr(JtTable) second = jt_table_new(&queue);
    size_t whole = assert_reads_back(&link, first);
    assert_true(assert_reads_back(&link, first) < whole / 2);
    assert_reads_back(&link, second);
    assert_int_equal(assert_reads_back(&link, first), whole);
}

TEST(more_values_than_a_list_holds_read_back)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(Link) link = new_link();
    g_autoptr(JtTable) table = jt_table_new(&sorted);
    for (int i = 0; i < 30000; i++)
        jt_row_set(jt_table_add(table, jt_format(JT_ID, i).text), SIZE, g_rand_int_range(random, 0, 40000) * 1001.0);
    assert_reads_back(&link, table);
}

static JtTable *queue_at(int second)
{
    JtTable *table = jt_table_new(&queue);
    for (int id = second * 100; id < second * 100 + 1000; id++) {
        g_autofree char *name = g_strdup_printf("com.acme.Shop::method%d", id % 500);
        JtRow *row = jt_table_add(table, jt_format(JT_ID, id).text);
        jt_row_set(row, SIZE, id % 500 * 7919 % 5000);
        jt_row_set(row, OTHER, (second * 100 + 1000 - id) / 100.0);
        jt_row_set_text(row, WORD, "queued");
        jt_row_set_text(row, NAME, name);
    }
    return table;
}

/* Each row has a byte for its place and one for its shape, which are all alike and so compress to nothing. */
TEST(a_queue_that_only_ages_and_moves_on_needs_no_values)
{
    g_auto(Link) link = new_link();
    size_t size = 0;
    for (int second = 0; second < 4; second++) {
        g_autoptr(JtTable) table = queue_at(second);
        size = assert_reads_back(&link, table);
    }
    assert_in_range(size, 2000, 2500);
}

TEST(a_sample_that_no_reader_would_take_is_not_written)
{
    g_auto(Link) link = new_link();
    g_autofree char *name = g_strnfill(1 << 20, 'x');
    g_autoptr(JtRow) row = jt_row_new(&in_order, "1");
    g_autoptr(JtTable) table = jt_table_new(&in_order);
    jt_row_set_text(row, NAME, name);
    for (int i = 0; i < JT_HEAVIEST_SAMPLE >> 20; i++)
        jt_table_share(table, row);
    assert_null(write_frame(&link, table));
}

/* The pane, or NULL. */
static void *start_with_room(const JtTable *table, GBytes **frame, gint64 *room)
{
    g_auto(Link) link = new_link();
    *frame = write_frame(&link, table);
    const char *start = g_bytes_get_data(*frame, NULL);
    JtFrameBytes in = {start, start + g_bytes_get_size(*frame)};
    jt_frame_get_number(&in);
    jt_frame_get_bytes(&in);
    jt_frame_get_bytes(&in);
    jt_frame_get_number(&in);
    jt_frame_get_bytes(&in);
    jt_frame_get_number(&in);
    return jt_pane_version_2.start(jt_frame_get_bytes(&in), room);
}

TEST(a_reader_takes_no_more_cells_and_texts_than_it_has_room_for)
{
    g_autoptr(JtTable) table = queue_at(0);
    g_autoptr(GBytes) refused = NULL;
    gint64 room = 10000;
    assert_null(start_with_room(table, &refused, &room));
    assert_int_equal(room, 10000);

    g_autoptr(GBytes) frame = NULL;
    room = 1000000;
    void *pane = start_with_room(table, &frame, &room);
    JtStoredColumns *stored = jt_stored_columns_new();
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        jt_stored_columns_add(stored, "queue", columns[i].id, jt_unit_is_text(columns[i].unit));
    g_autofree JtPaneLayout *layout = jt_pane_layout_new(stored, &queue);
    assert_null(jt_pane_version_2.table(pane, layout, &(gint64){10000}));
    g_autoptr(JtTable) read = jt_pane_version_2.table(pane, layout, &(gint64){300000});
    assert_int_equal(jt_table_length(read), 1000);
    jt_pane_version_2.free(pane);
    assert_int_equal(room, 1000000);
    jt_stored_columns_free(stored);
}

/* The body of a pane with no columns and one child table. Its rows all take one shape: `steps` times that step. */
static GString *crafted_body(JtPaneForm form, guint rows, JtStepKind kind, guint steps)
{
    GString *body = g_string_new(NULL);
    g_autoptr(GString) shapes = g_string_new(NULL);
    g_autofree char *zeros = g_malloc0((size_t)rows * steps + 1);
    if (form == JT_PANE_WHOLE)
        g_string_append_len(body, "\0\1\6parts\0", 9);
    g_string_append_len(body, "\0\0\0\0\0", 5);
    jt_frame_put_number(body, rows);
    jt_frame_put_number(shapes, 0);
    jt_frame_put_number(shapes, steps);
    for (guint i = 0; i < steps; i++)
        g_string_append_len(shapes, (char[]){(char)kind, 0, 0, 0}, 4);
    for (guint i = 1; i < rows; i++)
        jt_frame_put_number(shapes, 1);
    jt_frame_put_bytes(body, zeros, kind == JT_STEP_NEW_TEXT ? (size_t)rows * steps : 0);
    jt_frame_put_bytes(body, shapes->str, shapes->len);
    jt_frame_put_bytes(body, zeros, kind == JT_STEP_ENLIST ? (size_t)rows * steps : 0);
    return body;
}

static JtFrameBytes bytes_of(const GString *body)
{
    return (JtFrameBytes){body->str, body->str + body->len};
}

/* How many such bodies a pane takes in 1M, up to 1000. */
static int count_bodies_taken(JtStepKind kind, guint rows, guint steps)
{
    g_autoptr(GString) first = crafted_body(JT_PANE_WHOLE, 1, kind, MIN(steps, JT_LONGEST_NUMBERED_SHAPE));
    g_autoptr(GString) next = crafted_body(JT_PANE_CHANGES, rows, kind, steps);
    gint64 room = 1 << 20;
    void *pane = jt_pane_version_2.start(bytes_of(first), &room);
    assert_non_null(pane);
    int count = 0;
    while (count < 1000 && jt_pane_version_2.change(pane, bytes_of(next)))
        count++;
    jt_pane_version_2.free(pane);
    assert_int_equal(room, 1 << 20);
    return count;
}

TEST(shapes_take_room_for_as_long_as_they_are_kept)
{
    assert_in_range(count_bodies_taken(JT_STEP_UNKNOWN, 1, JT_LONGEST_NUMBERED_SHAPE), 100, 200);
    assert_int_equal(count_bodies_taken(JT_STEP_UNKNOWN, 1, JT_LONGEST_NUMBERED_SHAPE + 1), 1000);
    assert_int_equal(count_bodies_taken(JT_STEP_UNKNOWN, 1, 50000), 0);
}

TEST(texts_lists_and_child_rows_take_room_over_a_whole_chain)
{
    assert_in_range(count_bodies_taken(JT_STEP_UNKNOWN, 20, 128), 100, 200);
    assert_in_range(count_bodies_taken(JT_STEP_NEW_TEXT, 20, 128), 5, 15);
    assert_in_range(count_bodies_taken(JT_STEP_ENLIST, 20, 128), 15, 25);
    assert_in_range(count_bodies_taken(JT_STEP_ADD_ROW, 20, 128), 1, 4);
}

static bool takes_narrow_rows(guint rows)
{
    g_autoptr(JtFrameReader) reader = new_reader();
    g_autoptr(GString) body = crafted_body(JT_PANE_WHOLE, rows, JT_STEP_ADD_ROW, 128);
    GString *out = g_string_new("\1\0021\3{}\1\7sorted\1");
    jt_frame_put_bytes(out, body->str, body->len);
    g_autoptr(GBytes) frame = g_string_free_to_bytes(out);
    return jt_frame_reader_apply(reader, frame, JT_CHAIN_STARTS, &schemas);
}

TEST(a_small_frame_of_millions_of_narrow_rows_is_refused)
{
    assert_true(takes_narrow_rows(100));
    assert_false(takes_narrow_rows(100000));
}

TEST(a_reader_needs_no_more_room_than_the_writer_reckons)
{
    for (guint seed = 0; seed < 6; seed++) {
        const JtSchema *schema = panes[seed % G_N_ELEMENTS(panes)];
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GStringChunk) bodies = g_string_chunk_new(1024);
        g_autoptr(JtTable) table = NULL;
        JtPaneWriter *writer = jt_pane_writer_new(schema);
        void *pane = NULL;
        gint64 room = 0;
        for (int i = 0; i < 100; i++) {
            g_autoptr(JtTable) before = table;
            g_autoptr(GString) body = g_string_new(NULL);
            table = next_table(schema, before, 8, random);
            gint64 old_load = pane ? (gint64)jt_pane_writer_load(writer) : 0;
            JtPaneForm form = jt_pane_writer_put(writer, table, body);
            const char *start = g_string_chunk_insert_len(bodies, body->str, (gssize)body->len);
            JtFrameBytes bytes = {start, start + body->len};
            room += (gint64)jt_pane_writer_load(writer);
            if (form == JT_PANE_WHOLE)
                pane = jt_pane_version_2.start(bytes, &room);
            assert_non_null(pane);
            assert_true(form != JT_PANE_CHANGES || jt_pane_version_2.change(pane, bytes));
            room -= old_load;
            assert_true(room >= 0);
        }
        jt_pane_version_2.free(pane);
        jt_pane_writer_free(writer);
    }
}

TEST(a_sample_too_heavy_for_its_chain_can_start_another)
{
    g_auto(Link) link = new_link();
    g_autofree char *name = g_strnfill(1 << 20, 'x');
    g_autoptr(JtRow) row = jt_row_new(&in_order, "1");
    g_autoptr(JtTable) table = jt_table_new(&in_order);
    jt_row_set_text(row, NAME, name);
    for (int i = 0; i < 193; i++)
        jt_table_share(table, row);
    g_autoptr(GBytes) first = write_frame(&link, table);
    assert_non_null(first);
    link.place = JT_CHAIN_CONTINUES;
    assert_null(write_frame(&link, table));
    link.place = JT_CHAIN_STARTS;
    g_autoptr(GBytes) again = write_frame(&link, table);
    assert_true(again && g_bytes_equal(first, again));
}

/* Returns whether the reader took it. */
static bool read_after(GBytes *first, const char *second, size_t length)
{
    g_autoptr(JtFrameReader) reader = new_reader();
    g_autoptr(GBytes) frame = g_bytes_new(second, length);
    assert_true(jt_frame_reader_apply(reader, first, JT_CHAIN_STARTS, &schemas));
    if (!jt_frame_reader_apply(reader, frame, JT_CHAIN_CONTINUES, &schemas))
        return false;
    g_autoptr(GPtrArray) read = jt_frame_reader_snapshots(reader, 1, &schemas);
    return read != NULL;
}

/* A changed byte can make another good frame. Under the sanitizers, this shows that none does harm. */
TEST(a_frame_that_is_cut_off_is_refused_and_one_that_is_changed_is_safe)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_auto(Link) link = new_link();
    g_autoptr(JtTable) before = changed_table(NULL, random);
    g_autoptr(JtTable) table = changed_table(before, random);
    g_autoptr(GBytes) first = write_frame(&link, before);
    link.place = JT_CHAIN_CONTINUES;
    g_autoptr(GBytes) second = write_frame(&link, table);
    size_t length = g_bytes_get_size(second);
    size_t refused = 0;
    assert_true(length > 300 && read_after(first, g_bytes_get_data(second, NULL), length));
    for (size_t i = 0; i < length; i++) {
        g_autofree char *copy = g_memdup2(g_bytes_get_data(second, NULL), length);
        assert_false(read_after(first, copy, i));
        copy[i] ^= (char)(1 << i % 8);
        refused += !read_after(first, copy, length);
    }
    assert_true(refused > length / 4);
}

RUN(T(awkward_tables_read_back_bit_for_bit), T(a_pane_that_was_away_starts_afresh),
    T(more_values_than_a_list_holds_read_back), T(a_queue_that_only_ages_and_moves_on_needs_no_values),
    T(a_sample_that_no_reader_would_take_is_not_written),
    T(a_reader_takes_no_more_cells_and_texts_than_it_has_room_for), T(shapes_take_room_for_as_long_as_they_are_kept),
    T(texts_lists_and_child_rows_take_room_over_a_whole_chain), T(a_small_frame_of_millions_of_narrow_rows_is_refused),
    T(a_reader_needs_no_more_room_than_the_writer_reckons), T(a_sample_too_heavy_for_its_chain_can_start_another),
    T(a_frame_that_is_cut_off_is_refused_and_one_that_is_changed_is_safe))

/* Writes seeded random samples, and reads each back. */
#include "core/model/json.h"
#include "core/store/chain.h"
#include "core/store/playback.h"
#include "core/store/recording.h"
#include "plugins/registry.h"
#include "tests/unit/unit.h"

#include <glib/gstdio.h>
#include <sqlite3.h>

static void fill(JtRow *row, GRand *random)
{
    static const double figures[] = {NAN, 0, 1, 127, 128, -3, 0.1, 1e300, 0x1p53, 1 / 3.0};
    for (int i = 0; i < row->schema->width; i++) {
        g_autofree char *noise = g_strdup_printf("%08x", g_rand_int(random));
        if (jt_unit_is_text(row->schema->columns[i].unit))
            jt_row_set_text(row, i, PICK(random, NULL, "", "a\n\033é", noise));
        else
            jt_row_set(row, i, figures[g_rand_int_range(random, 0, G_N_ELEMENTS(figures))]);
    }
}

/* Rows stay, change, go and come. */
static JtTable *next_table(const JtSchema *schema, const JtTable *before, GRand *random)
{
    int fate = g_rand_int_range(random, 0, 10);
    if (fate == 0 || (fate == 1 && !before))
        return jt_table_new_without_data(schema, before, "no answer");
    if (fate == 1)
        return jt_table_ref(before);
    JtTable *table = jt_table_new(schema);
    for (int i = 0; i < 30; i++) {
        const JtRow *old = jt_table_find(before, jt_format(JT_ID, i).text);
        fate = g_rand_int_range(random, 0, 10);
        JtRow *row = fate < 2 ? jt_table_add(table, jt_format(JT_ID, i).text) : NULL;
        if (row)
            fill(row, random);
        else if (old && fate > 2)
            jt_table_share(table, old);
        if (row && fate && schema->details)
            jt_row_add_child(row, next_table(schema->details[0], NULL, random));
    }
    return table;
}

static char *panes_of(const JtSnapshot *snapshot, const GPtrArray *schemas)
{
    g_autoptr(json_t) object = jt_json_snapshot(snapshot, &(JtSelection){schemas, {0}, JT_EVERY_ROW});
    return json_dumps(json_object_get(object, "panes"), JSON_REAL_PRECISION(17));
}

/* The file is locked meanwhile, so the sample is lost. */
static void add_in_vain(JtRecording *recording, const char *path, JtSnapshot *snapshot)
{
    sqlite3 *other = NULL;
    sqlite3_open(path, &other);
    assert_int_equal(sqlite3_exec(other, "BEGIN EXCLUSIVE", NULL, NULL, NULL), SQLITE_OK);
    g_autoptr(GError) error = NULL;
    assert_false(jt_recording_add(recording, &(GPtrArray){(void *[]){snapshot}, 1}, snapshot->time, &error));
    assert_true(jt_error_is(error, JT_ERROR_TIMEOUT));
    sqlite3_close(other);
}

static void round_trip(int count, double max_size, bool all_stay, int locked_at)
{
    g_autofree char *directory = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(directory, "x", NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(GPtrArray) schemas = jt_plugins_choose(jt_plugins, (char *[]){(char *)"memstat,ceilings", NULL},
                                                     JT_UNKNOWN_PANE_FAILS, &(guint32){0}, NULL);
    g_autoptr(GPtrArray) written = jt_snapshots_new();
    g_autoptr(JtRecording) recording = jt_recording_new(path, max_size, jt_plugins, NULL);
    GStatBuf about;
    for (int i = 0; i < count; i++) {
        JtSnapshot *snapshot = jt_snapshot_new(&(JtIdentity){.id = (char *)"1", .name = (char *)"a"}, JT_TARGET_LIVE,
                                               (gint64)(i + 1) * G_USEC_PER_SEC);
        for (guint k = 0; k < schemas->len; k++) {
            const JtSchema *schema = schemas->pdata[k];
            g_ptr_array_add(snapshot->panes,
                            next_table(schema, jt_snapshot_pane(i ? written->pdata[i - 1] : NULL, schema), random));
        }
        g_ptr_array_add(written, snapshot);
        if (i == locked_at)
            add_in_vain(recording, path, snapshot);
        assert_true(jt_recording_add(recording, &(GPtrArray){written->pdata + i, 1}, snapshot->time, NULL));
        assert_true(g_stat(path, &about) == 0 && (double)about.st_size <= max_size);
    }
    g_autoptr(JtPlayback) playback = jt_playback_open(path, NULL);
    g_autoptr(GPtrArray) last = jt_playback_read(playback, (JtPosition){0}, schemas, NULL, NULL);
    gint64 kept = ((const JtSnapshot *)last->pdata[0])->timeline->samples;
    assert_true(all_stay ? kept == count : kept > 10 && kept < count);
    for (gint64 i = count - kept; i < count; i++) {
        g_autoptr(GPtrArray) read =
            jt_playback_read(playback, (JtPosition){G_USEC_PER_SEC * (count + 1), i + 1 - count}, schemas, NULL, NULL);
        g_autofree char *expected = panes_of(written->pdata[i], schemas);
        assert_text(panes_of(read->pdata[0], schemas), expected);
    }
    g_unlink(path);
    g_rmdir(directory);
}

TEST(every_sample_reads_back_as_it_was_written)
{
    round_trip(150, 64 * MIB, true, -1);
}

TEST(the_oldest_samples_go_to_keep_the_size)
{
    round_trip(600, JT_SMALLEST_RECORDING, false, -1);
}

TEST(a_sample_that_a_lock_kept_out_spoils_no_later_one)
{
    round_trip(10, 64 * MIB, true, 5);
}

static GString *noise(GRand *random, size_t length)
{
    GString *frame = g_string_sized_new(length);
    while (frame->len < length)
        g_string_append_c(frame, (char)g_rand_int(random));
    return frame;
}

static GBytes *unpack(JtUnpacker *unpacker, GBytes *packed, JtChainPlace place)
{
    return jt_unpacker_unpack(unpacker, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed), place);
}

TEST(a_chain_holds_frames_of_any_size_and_what_an_earlier_one_held_costs_little)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(JtPacker) packer = jt_packer_new(JT_PACK_SMALL);
    g_autoptr(JtUnpacker) unpacker = jt_unpacker_new();
    g_autoptr(GString) again = noise(random, 5000);
    static const size_t sizes[] = {0, 1, 200000, 0, 3 << 20, 1, 131072, 131073}; /* 0 stands for `again` */
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(sizes); i++) {
        size_t place = i % G_N_ELEMENTS(sizes);
        g_autoptr(GString) fresh = noise(random, sizes[place]);
        const GString *frame = sizes[place] ? fresh : again;
        g_autoptr(GBytes) packed = jt_packer_pack(packer, frame, place == 0 ? JT_CHAIN_STARTS : JT_CHAIN_CONTINUES);
        g_autoptr(GBytes) read = unpack(unpacker, packed, place == 0 ? JT_CHAIN_STARTS : JT_CHAIN_CONTINUES);
        assert_int_equal(g_bytes_get_size(read), frame->len);
        assert_memory_equal(g_bytes_get_data(read, NULL), frame->str, frame->len);
        assert_true(place != 3 || g_bytes_get_size(packed) < again->len / 10);
    }
}

TEST(a_frame_that_is_cut_changed_or_without_its_start_is_refused)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(JtPacker) packer = jt_packer_new(JT_PACK_IN_LITTLE_MEMORY);
    g_autoptr(JtUnpacker) unpacker = jt_unpacker_new();
    g_autoptr(GString) frame = noise(random, 100);
    g_autoptr(GBytes) first = jt_packer_pack(packer, frame, JT_CHAIN_STARTS);
    g_autoptr(GBytes) second = jt_packer_pack(packer, frame, JT_CHAIN_CONTINUES);
    assert_null(unpack(unpacker, second, JT_CHAIN_CONTINUES));
    size_t length = g_bytes_get_size(first);
    for (size_t i = 0; i < length; i++) {
        g_autofree char *copy = g_memdup2(g_bytes_get_data(first, NULL), length);
        assert_null(jt_unpacker_unpack(unpacker, copy, i, JT_CHAIN_STARTS));
        copy[i] ^= 1;
        assert_null(jt_unpacker_unpack(unpacker, copy, length, JT_CHAIN_STARTS));
        assert_null(unpack(unpacker, second, JT_CHAIN_CONTINUES));
    }
}

RUN(T(every_sample_reads_back_as_it_was_written), T(the_oldest_samples_go_to_keep_the_size),
    T(a_sample_that_a_lock_kept_out_spoils_no_later_one),
    T(a_chain_holds_frames_of_any_size_and_what_an_earlier_one_held_costs_little),
    T(a_frame_that_is_cut_changed_or_without_its_start_is_refused))

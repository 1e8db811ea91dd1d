/* Writes seeded random samples, and reads each back. */
#include "core/model/json.h"
#include "core/store/playback.h"
#include "core/store/recording.h"
#include "plugins/registry.h"
#include "tests/unit/unit.h"

#include <glib/gstdio.h>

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

static void round_trip(int count, double max_size, bool all_stay)
{
    g_autofree char *directory = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(directory, "x", NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(GPtrArray) schemas =
        jt_plugins_choose(jt_plugins, (char *[]){(char *)"memstat,ceilings", NULL}, false, &(guint32){0}, NULL);
    g_autoptr(GPtrArray) written = jt_snapshots_new();
    g_autoptr(JtRecording) recording = jt_recording_new(path, max_size, jt_plugins, NULL);
    GStatBuf about;
    for (int i = 0; i < count; i++) {
        JtSnapshot *snapshot = jt_snapshot_new(&(JtIdentity){.id = (char *)"1", .name = (char *)"a"}, JT_TARGET_LIVE,
                                               (gint64)(i + 1) * G_USEC_PER_SEC);
        for (guint k = 0; k < schemas->len; k++) {
            const JtSchema *schema = schemas->pdata[k];
            g_ptr_array_add(snapshot->panes,
                            next_table(schema, jt_snapshot_pane(i ? written->pdata[i - 1] : NULL, schema->id), random));
        }
        g_ptr_array_add(written, snapshot);
        assert_true(jt_recording_add(recording, &(GPtrArray){written->pdata + i, 1}, NULL));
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
    round_trip(150, 64 * MIB, true);
}

TEST(the_oldest_samples_go_to_keep_the_size)
{
    round_trip(300, JT_SMALLEST_RECORDING, false);
}

RUN(T(every_sample_reads_back_as_it_was_written), T(the_oldest_samples_go_to_keep_the_size))

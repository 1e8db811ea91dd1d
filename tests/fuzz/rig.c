#include "tests/fuzz/rig.h"

#include "core/model/json.h"
#include "core/model/text.h"
#include "core/serve/metrics.h"
#include "core/store/frame.h"
#include "tui/console/draw_table.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int file_of(const char *bytes, size_t length)
{
    int fd = memfd_create("fuzz", 0);
    if (write(fd, bytes, length) != (ssize_t)length || lseek(fd, 0, SEEK_SET) != 0)
        g_error("cannot write the input");
    return fd;
}

static void draw(const JtPlugin *plugin, const JtSnapshot *snapshot, const JtHistory *history)
{
    const JtTable *pane = jt_snapshot_pane(snapshot, plugin->schema);
    g_autoptr(GPtrArray) rows = jt_table_length(pane) ? jt_query_run(&(JtQuery){.top = 3}, pane) : NULL;
    g_autoptr(JtCanvas) canvas = rows ? jt_canvas_new(90, 12, JT_UNICODE) : NULL;
    if (!rows)
        return;
    JtPen pen = jt_pen(canvas, (JtRect){0, 0, 90, 12});
    JtScene scene = {snapshot, history, pane, rows->pdata[0]};
    void (*parts[])(JtPen *, const JtScene *) = {plugin->draw.header, plugin->draw.summary, plugin->draw.detail};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i])
            parts[i](&pen, &scene);
    jt_draw_table(&pen, &(JtTableLook){pane->schema, rows, .count = 3, .sort = pane->schema->sort});
    for (int i = 0; i < canvas->width * canvas->height; i++)
        g_assert(!canvas->cells[i].character || canvas->cells[i].character == jt_printable(canvas->cells[i].character));
}

void show_snapshots(const GPtrArray *snapshots)
{
    g_autoptr(GPtrArray) schemas = jt_plugins_schemas(jt_plugins, ALL_PANES);
    g_autoptr(json_t) document = jt_json_document(snapshots, 1, &(JtSelection){schemas, {.top = 5}, 2});
    g_autofree char *line = jt_json_line(document);
    g_autoptr(json_t) again = jt_json_parse(line, strlen(line), NULL);
    g_assert(json_array_size(json_object_get(again, "targets")) == snapshots->len);
    g_string_free(jt_metrics_format(snapshots, jt_plugins, 2), TRUE);
    g_autoptr(JtFrameWriter) writer = jt_frame_writer_new();
    G_GNUC_UNUSED g_autoptr(GString) frame = jt_frame_writer_encode(writer, snapshots, JT_CHAIN_STARTS);
    g_autoptr(JtHistory) history = jt_history_new();
    for (int i = 0; snapshots->len && jt_plugins[i]; i++)
        draw(jt_plugins[i], snapshots->pdata[0], history);
}

void sample_and_show(JtTarget *target, double seconds)
{
    g_autoptr(GPtrArray) snapshots = jt_target_sample(
        target, &(JtDemand){ALL_PANES, .open = true, .detail = true, .one_shot = true}, (JtMoment){seconds, 1});
    show_snapshots(snapshots);
}

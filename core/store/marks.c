#include "core/store/marks.h"

#include "core/model/json.h"
#include "core/model/json_decode.h"

#include <string.h>

#define LIMIT G_STRINGIFY(JT_MOST_MARKS)

static void add_mark(JtDatabase *database, const JtSnapshot *snapshot, gint64 time, JtMarkKind kind, const char *text)
{
    jt_database_run(database, "INSERT INTO marks VALUES (?, ?, ?, substr(?, 1, 1000))", "ittt", time,
                    snapshot->identity.id, jt_mark_kinds[kind], text);
    jt_database_run(database, "DELETE FROM marks WHERE rowid <= last_insert_rowid() - " LIMIT, "");
}

static const JtAlert *find_alert(const JtSnapshot *snapshot, const JtAlert *like)
{
    for (guint i = 0; snapshot && i < snapshot->alerts->len; i++)
        if (jt_alert_same(snapshot->alerts->pdata[i], like))
            return snapshot->alerts->pdata[i];
    return NULL;
}

/* `known` is the same alert in the sample before, or NULL. One that is first seen resolved is left out. */
static bool is_news(const JtAlert *alert, const JtAlert *known)
{
    if (!known)
        return alert->until == 0;
    return known->until != alert->until || !g_str_equal(known->message, alert->message);
}

static void add_alerts(JtDatabase *database, const JtSnapshot *snapshot, const JtSnapshot *before, gint64 time)
{
    for (guint i = 0; i < snapshot->alerts->len; i++) {
        const JtAlert *alert = snapshot->alerts->pdata[i];
        const JtAlert *known = find_alert(before, alert);
        if (!is_news(alert, known))
            continue;
        g_autoptr(json_t) object = jt_json_alert(alert);
        g_autofree char *line = jt_json_line(object);
        g_autofree char *text = g_strconcat(alert->rule, ": ", alert->subject, NULL);
        jt_database_run(database, "INSERT OR REPLACE INTO alerts VALUES (?, ?, ?, ?, ?, ?)", "tttiit",
                        snapshot->identity.id, alert->rule, alert->subject, alert->since, alert->until, line);
        if (known)
            continue;
        add_mark(database, snapshot, time, JT_MARK_ALERT, text);
        jt_database_run(
            database,
            "DELETE FROM alerts WHERE since < (SELECT since FROM alerts ORDER BY since DESC LIMIT 1 OFFSET " LIMIT ")",
            "");
    }
}

static void add_setting(JtDatabase *database, const JtSnapshot *snapshot, gint64 time, const char *verb,
                        const char *setting)
{
    g_autofree char *text = g_strconcat(verb, " ", setting, NULL);
    add_mark(database, snapshot, time, JT_MARK_SETTING, text);
}

static void add_settings(JtDatabase *database, const JtPlugin *plugin, const JtSnapshot *snapshot,
                         const JtSnapshot *before, gint64 time)
{
    const JtTable *old = jt_snapshot_pane(before, plugin->schema);
    const JtTable *new = jt_snapshot_pane(snapshot, plugin->schema);
    if (!old || !new || old->state == JT_PANE_UNAVAILABLE || new->state != JT_PANE_OK)
        return;
    for (guint i = 0; i < jt_table_length(old); i++) {
        const JtRow *row = jt_table_row(old, i);
        g_autofree char *setting = plugin->editing.describe(row);
        if (!jt_table_find(new, row->key))
            add_setting(database, snapshot, time, "removed", setting);
    }
    for (guint i = 0; i < jt_table_length(new); i++) {
        const JtRow *row = jt_table_row(new, i);
        const JtRow *earlier = jt_table_find(old, row->key);
        g_autofree char *setting = plugin->editing.describe(row);
        g_autofree char *earlier_setting = earlier ? plugin->editing.describe(earlier) : NULL;
        if (!earlier || !g_str_equal(setting, earlier_setting))
            add_setting(database, snapshot, time, "set", setting);
    }
}

void jt_marks_add(JtDatabase *database, const JtPlugin *const *plugins, const JtSnapshot *snapshot,
                  const JtSnapshot *before, gint64 time)
{
    if (snapshot == before)
        return;
    add_alerts(database, snapshot, before, time);
    for (; *plugins; plugins++)
        if ((*plugins)->editing.describe)
            add_settings(database, *plugins, snapshot, before, time);
    if (snapshot->state == JT_TARGET_GONE) {
        g_autofree char *who = jt_identity_describe(&snapshot->identity);
        g_autofree char *text = snapshot->ending ? g_strdup(snapshot->ending) : g_strconcat(who, " has ended.", NULL);
        add_mark(database, snapshot, time, JT_MARK_DEATH, text);
    }
}

void jt_marks_trim(JtDatabase *database)
{
    jt_database_script(database, "DELETE FROM marks WHERE time < (SELECT min(time) FROM samples);"
                                 "DELETE FROM targets WHERE last < (SELECT min(number) FROM samples);"
                                 "DELETE FROM alerts WHERE until BETWEEN 1 AND (SELECT min(time) FROM samples) OR "
                                 "target NOT IN (SELECT id FROM targets)");
}

void jt_marks_read(JtDatabase *database, JtTimeline *timeline)
{
    sqlite3_stmt *marks = jt_database_query(
        database, "SELECT time, kind, text FROM marks WHERE time BETWEEN ? AND ? ORDER BY rowid LIMIT " LIMIT, "ii",
        timeline->start, timeline->end);
    while (jt_database_next(database, marks)) {
        JtMarkKind kind = 0;
        while (kind < JT_MARK_KINDS && !g_str_equal(jt_database_text(marks, 1), jt_mark_kinds[kind]))
            kind++;
        if (kind == JT_MARK_KINDS)
            continue;
        gint64 time = sqlite3_column_int64(marks, 0);
        JtMark mark = {
            .time = CLAMP(time, timeline->start, timeline->end),
            .kind = kind,
            .text = g_utf8_make_valid(jt_database_text(marks, 2), -1),
        };
        g_array_append_val(timeline->marks, mark);
    }
}

void jt_marks_read_alerts(JtDatabase *database, JtSnapshot *snapshot)
{
    sqlite3_stmt *alerts =
        jt_database_query(database, "SELECT alert FROM alerts WHERE target = ? ORDER BY since LIMIT 2 * " LIMIT, "t",
                          snapshot->identity.id);
    g_ptr_array_set_size(snapshot->alerts, 0);
    while (jt_database_next(database, alerts)) {
        const char *line = jt_database_text(alerts, 0);
        g_autoptr(json_t) object = jt_json_parse(line, strlen(line), NULL);
        g_ptr_array_add(snapshot->alerts, jt_json_decode_alert(object));
    }
}

void jt_marks_read_ending(JtDatabase *database, JtSnapshot *snapshot)
{
    sqlite3_stmt *deaths = jt_database_query(database, "SELECT text FROM marks WHERE target = ? AND kind = 'death'",
                                             "t", snapshot->identity.id);
    if (!snapshot->ending && jt_database_next(database, deaths))
        snapshot->ending = g_utf8_make_valid(jt_database_text(deaths, 0), -1);
}

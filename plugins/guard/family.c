#include "plugins/guard/family.h"

#include "core/leave/leave.h"

#include <errno.h>

#define BACKGROUND_US (10 * G_TIME_SPAN_SECOND)
/* A process has no environment for a moment while it execs, so one look that finds none is not enough. */
#define EMPTY_LOOKS 2

struct JtFamily {
    pid_t command;
    JtProcess *head; /* the command's process, or NULL once it has ended */
    char *mark;      /* the guard's pid */
    double started;  /* the guard's own start, which is before any member's but the command's */
    gint64 head_lost_at;
    int empty_looks;
};

JtFamily *jt_family_new(pid_t command)
{
    JtStat own = {0};
    jt_stat_of_pid(getpid(), &own);
    JtFamily *family = g_new(JtFamily, 1);
    *family = (JtFamily){
        .command = command,
        .head = jt_process_open(command, NULL),
        .mark = g_strdup_printf("%d", getpid()),
        .started = own.started,
        .head_lost_at = g_get_monotonic_time(),
    };
    return family;
}

void jt_family_free(JtFamily *family)
{
    g_clear_pointer(&family->head, jt_process_free);
    g_free(family->mark);
    g_free(family);
}

/* Having no memory is no sign of that here, since the command has none for a moment whenever it execs. */
static bool has_exited(const JtProcess *process)
{
    JtStat stat;
    if (jt_stat_read(process->directory, "stat", &stat))
        return stat.state == 'Z' || stat.state == 'X';
    return errno == ESRCH || errno == ENOENT;
}

static void check_head(JtFamily *family)
{
    if (!family->head || !has_exited(family->head))
        return;
    g_clear_pointer(&family->head, jt_process_free);
    family->head_lost_at = g_get_monotonic_time();
}

static bool is_member(const JtFamily *family, pid_t pid)
{
    JtStat stat;
    if (pid == family->command)
        return family->head != NULL;
    if (!jt_stat_of_pid(pid, &stat) || stat.started < family->started)
        return false;
    if (family->head && jt_pid_descends_from(stat.parent, family->command))
        return true;
    g_autofree char *mark = jt_pid_variable(pid, JT_LEAVE_VARIABLE);
    return g_strcmp0(mark, family->mark) == 0;
}

void jt_family_keep_members(JtFamily *family, GArray *pids)
{
    check_head(family);
    for (guint i = pids->len; i-- > 0;)
        if (!is_member(family, g_array_index(pids, pid_t, i)))
            g_array_remove_index(pids, i);
}

bool jt_family_may_grow(JtFamily *family)
{
    check_head(family);
    if (family->head)
        return true;
    if (family->empty_looks >= EMPTY_LOOKS || g_get_monotonic_time() - family->head_lost_at > BACKGROUND_US)
        return false;
    g_autoptr(GArray) pids = jt_process_ids();
    jt_family_keep_members(family, pids);
    family->empty_looks = pids->len > 0 ? 0 : family->empty_looks + 1;
    return family->empty_looks < EMPTY_LOOKS;
}

#include "tui/process/notices.h"

#include "core/os/lock.h"
#include "tui/process/say.h"

static struct {
    GMutex mutex;
    GPtrArray *held; /* NULL unless notices wait */
    bool left_on;
} notices;

void jt_notices_take(JtNotice kind, const char *text)
{
    JT_LOCK(&notices.mutex);
    notices.left_on |= kind == JT_NOTICE_LEFT_ON;
    if (notices.held)
        g_ptr_array_add(notices.held, g_strdup(text));
    else
        jt_say("%s", text);
}

void jt_notices_hold(void)
{
    JT_LOCK(&notices.mutex);
    notices.held = g_ptr_array_new_with_free_func(g_free);
}

void jt_notices_release(void)
{
    JT_LOCK(&notices.mutex);
    g_autoptr(GPtrArray) held = g_steal_pointer(&notices.held);
    for (guint i = 0; i < held->len; i++)
        jt_say("%s", (const char *)held->pdata[i]);
}

bool jt_notices_left_on(void)
{
    JT_LOCK(&notices.mutex);
    return notices.left_on;
}

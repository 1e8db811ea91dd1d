#include "tui/console/status.h"

#define MESSAGE_US ((gint64)8 * G_USEC_PER_SEC)

void jt_status_say(JtStatusLine *status, JtStyle style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(status->message);
    status->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    status->style = style;
    status->until = style == JT_STYLE_BAD ? 0 : g_get_monotonic_time() + MESSAGE_US;
}

void jt_status_dismiss(JtStatusLine *status)
{
    g_clear_pointer(&status->message, g_free);
}

void jt_status_expire(JtStatusLine *status)
{
    if (status->until && g_get_monotonic_time() > status->until)
        jt_status_dismiss(status);
}

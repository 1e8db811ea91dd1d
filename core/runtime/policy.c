#include "core/runtime/policy.h"

void jt_policy_notify(const JtPolicy *policy, JtNotice kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (policy->notify)
        policy->notify(kind, text);
}

#include "core/model/error.h"

#include <errno.h>

GQuark jt_error_quark(void)
{
    return g_quark_from_static_string("jittop");
}

JtErrorCode jt_error_from_errno(int number)
{
    switch (number) {
    case EACCES:
    case EPERM:
        return JT_ERROR_PERMISSION;
    case ENOENT:
        return JT_ERROR_NOT_FOUND;
    case ESRCH:
        return JT_ERROR_GONE;
    default:
        return JT_ERROR_FAILED;
    }
}

const char *jt_error_code_name(JtErrorCode code)
{
    static const char *const names[] = {
        [JT_ERROR_USAGE] = "usage",
        [JT_ERROR_NOT_FOUND] = "not_found",
        [JT_ERROR_UNSUPPORTED] = "unsupported",
        [JT_ERROR_SWITCHED_OFF] = "switched_off",
        [JT_ERROR_PERMISSION] = "permission",
        [JT_ERROR_REFUSED] = "refused",
        [JT_ERROR_TIMEOUT] = "timeout",
        [JT_ERROR_MALFORMED] = "malformed",
        [JT_ERROR_GONE] = "gone",
        [JT_ERROR_FAILED] = "failed",
    };
    return names[MIN(code, JT_ERROR_FAILED)];
}

JtErrorCode jt_error_code_find(const char *name)
{
    JtErrorCode code = JT_ERROR_USAGE;
    while (code < JT_ERROR_FAILED && g_strcmp0(name, jt_error_code_name(code)) != 0)
        code++;
    return code;
}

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

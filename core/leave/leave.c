#include "core/leave/leave.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>

__attribute__((constructor)) static void give_leave(void)
{
    int before = errno;
    const char *text = getenv(JT_LEAVE_VARIABLE);
    long guard = text ? strtol(text, NULL, 10) : 0;
    if (guard > 0)
        prctl(PR_SET_PTRACER, (unsigned long)guard, 0, 0, 0);
    errno = before;
}

#include "core/runtime/hotspot/compiles/glance.h"

#include "core/model/text.h"

#include <fcntl.h>
#include <math.h>

#define NOTABLE_BYTES (256 << 10)

/* `statm` starts with the pages that are mapped, resident, and resident from files. */
double jt_anonymous_bytes(const char *statm)
{
    const char *resident = jt_after(statm, " ");
    return (jt_leading_number(resident) - jt_leading_number(jt_after(resident, " "))) * getpagesize();
}

JtGlance jt_glance_open(const JtProcess *process)
{
    return (JtGlance){.statm = openat(process->directory, "statm", O_RDONLY | O_CLOEXEC)};
}

void jt_glance_close(JtGlance *glance)
{
    jt_close(&glance->statm);
}

double jt_glance_read(const JtGlance *glance)
{
    char text[128] = "";
    return pread(glance->statm, text, sizeof text - 1, 0) > 0 ? jt_anonymous_bytes(text) : NAN;
}

bool jt_glance_has_moved(JtGlance *glance)
{
    double bytes = jt_glance_read(glance);
    if (fabs(bytes - glance->bytes) < NOTABLE_BYTES)
        return false;
    glance->bytes = bytes;
    return true;
}

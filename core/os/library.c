#include "core/os/library.h"

#include "core/model/error.h"

#include <dlfcn.h>
#include <string.h>

bool jt_library_load(const char *soname, const JtSymbol *symbols, bool *loaded, GError **error)
{
    static GMutex mutex;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    void *library = *loaded ? NULL : dlopen(soname, RTLD_LAZY);
    for (void *address = NULL; library && symbols->name && (address = dlsym(library, symbols->name)); symbols++)
        memcpy(symbols->pointer, &address, sizeof address);
    *loaded |= !symbols->name;
    return *loaded ||
           jt_fail(error, JT_ERROR_FAILED, "this needs %s, which cannot be loaded (%s); install it", soname, dlerror());
}

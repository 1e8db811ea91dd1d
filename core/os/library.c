#include "core/os/library.h"

#include "core/model/error.h"
#include "core/os/lock.h"

#include <dlfcn.h>
#include <string.h>

static bool load_symbols(const char *soname, const JtSymbol *symbols)
{
    void *library = dlopen(soname, RTLD_LAZY);
    if (!library)
        return false;
    for (; symbols->name; symbols++) {
        void *address = dlsym(library, symbols->name);
        if (!address)
            return false;
        memcpy(symbols->pointer, &address, sizeof address);
    }
    return true;
}

bool jt_library_load(const char *soname, const JtSymbol *symbols, bool *loaded, GError **error)
{
    static GMutex mutex;
    JT_LOCK(&mutex);
    if (!*loaded)
        *loaded = load_symbols(soname, symbols);
    return *loaded ||
           jt_fail(error, JT_ERROR_FAILED, "this needs %s, which cannot be loaded (%s); install it", soname, dlerror());
}

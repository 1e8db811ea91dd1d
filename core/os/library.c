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

/* The loader has only words for it. */
static bool lacks_memory(const char *cause)
{
    return cause && (strstr(cause, "failed to map") || strstr(cause, "cannot map") || strstr(cause, "memory"));
}

bool jt_library_load(const char *soname, const JtSymbol *symbols, bool *loaded, GError **error)
{
    static GMutex mutex;
    JT_LOCK(&mutex);
    if (!*loaded)
        *loaded = load_symbols(soname, symbols);
    if (*loaded)
        return true;
    g_autofree char *cause = g_strdup(dlerror());
    return jt_fail(error, JT_ERROR_FAILED, "this needs %s, which cannot be loaded (%s); %s", soname, cause,
                   lacks_memory(cause) ? "jittop is probably out of memory, so raise its limit" : "install it");
}

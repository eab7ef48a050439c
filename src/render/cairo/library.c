#include "render/cairo/library.h"

#include <dlfcn.h>
#include <pthread.h>

struct Library lib;
static Error failure;

static void load(void)
{
    void *handle = dlopen(PANGOCAIRO_LIBRARY, RTLD_LAZY);
    bool found = handle;
#define LIBRARY_FIND(name) found = found && (*(void **)&lib.name = dlsym(handle, #name));
    LIBRARY_FUNCTIONS(LIBRARY_FIND)
    if (!found)
        error_set(&failure, false, "pictures need Cairo and Pango: %s", dlerror());
}

bool library_load(Error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return !*failure.message || FAIL(error, "%s", failure.message);
}

/* A published table. What is accepted must give subjects without holes. */
#include "pkcov/generate/published.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Pool *pool = fuzz_start();
    Error error = {0};
    const Source *source = published_source(pool, fuzz_file("input.ini", bytes, size), NULL,
                                            (Texts){0}, (Texts){0}, &error);
    if (!source && !*error.message)
        abort();
    if (source) {
        check_table(source->table);
        check_complete(source->table);
    }
    pool_free(pool);
    return 0;
}

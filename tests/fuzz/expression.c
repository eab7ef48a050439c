/* A condition on the first line, then a derived column on each of the others. */
#include "fuzz/fuzz.h"

#include <string.h>

static const char data[] =
    "ID,AGE,WT,HT,SCR,SEX,RACE,FED\n1,70,80,175,1.2,M,White,0\n"
    "1,70,81,.,1.1,M,White,1\n2,8,25,120,0.5,F,.,1\n3,45,.,160,.,F,Asian,0\n";

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *path;
    Pool *pool = fuzz_start();
    path = path ? path : fuzz_file("input", data, strlen(data));
    char *text = pool_strndup(pool, (const char *)bytes, size);
    const char *where = strsep(&text, "\n");
    Refinement refinement = {.where = *where ? where : NULL,
                             .derive = text_split(pool, text, "\n")};
    ReadOptions options = {0};
    *(size % 2 ? &options.categorical : &options.continuous) =
        text_split(pool, size % 3 ? "" : "X", ",");
    load_and_check(pool, path, &options, &refinement);
    pool_free(pool);
    return 0;
}

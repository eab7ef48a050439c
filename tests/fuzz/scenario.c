/* A scenario file, with every kind of setting. What is read must be read again once written. */
#include "pkcov/study/scenario.h"
#include "fuzz/fuzz.h"

#include <string.h>

static bool parse(Pool *pool, const char *text, ScenarioFile *file)
{
    Error error;
    return scenario_load(pool, fuzz_file("input.ini", text, strlen(text)), file, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Pool *pool = fuzz_start();
    ScenarioFile file;
    if (parse(pool, pool_strndup(pool, (const char *)bytes, size), &file) && file.count > 0) {
        char *written = NULL;
        FILE *stream = must_have(open_memstream(&written, &size));
        scenario_write(stream, "input.ini", &file.runs[0], (Texts){0});
        fclose(stream);
        scenario_command(pool, &file.runs[0]);
        if (!parse(pool, written, &file))
            abort();
        free(written);
    }
    pool_free(pool);
    return 0;
}

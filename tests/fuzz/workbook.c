/* The XML of an xlsx file: rows, strings, styles and sheets, each on a line. */
#include "fuzz/fuzz.h"
#include "table/xlsx.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Pool *pool = fuzz_start();
    char *text = pool_strndup(pool, (const char *)bytes, size);
    XlsxParts parts = {.rows = strsep(&text, "\n")};
    parts.strings = strsep(&text, "\n");
    parts.styles = strsep(&text, "\n");
    parts.sheets = strsep(&text, "\n");
    if (write_xlsx(pool, "input", parts))
        load_and_check(pool, "input", &(ReadOptions){0}, &(Refinement){0});
    pool_free(pool);
    return 0;
}

/* Delimited text, with its numbers and dates. The last byte picks the options. */
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Pool *pool = fuzz_start();
    unsigned choice = size > 0 ? bytes[--size] ^ '\n' : 0;
    ReadOptions options = {
        .separator = choice & 1 ? SEPARATOR_SPACE : SEPARATOR_AUTO,
        .decimal = choice & 2 ? DECIMAL_COMMA : DECIMAL_AUTO,
        .encoding = choice & 4 ? "windows-1252" : NULL,
        .id = choice & 8 ? "none" : NULL,
        .header = choice & 16 ? "2" : NULL,
        .missing = text_split(pool, choice & 32 ? "1,x" : "", ","),
        .replace = text_split(pool, choice & 64 ? "2=two,F=3" : "", ","),
        .categorical = text_split(pool, choice & 128 ? "WT" : "", ","),
    };
    load_and_check(pool, fuzz_file("input", bytes, size), &options, &(Refinement){0});
    pool_free(pool);
    return 0;
}

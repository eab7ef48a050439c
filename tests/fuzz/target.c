/* A target: ranges, quotas, criteria and correlations, a line of each. Its size picks the method.
 */
#include "fuzz/fuzz.h"
#include "pkcov/generate/population.h"

#include <string.h>

static const Table *make_subjects(void)
{
    Pool *pool = pool_new();
    Texts lines = text_split(pool, "ID,AGE,WT,Z,SEX,ARM", "\n");
    for (int i = 0; i < 40; i++)
        texts_printf(pool, &lines, "%d,%d,%d.5,%d,%c,%d", i, 20 + i, 50 + i * 7 % 41,
                     i * 5 % 13 - 6, "FM"[i % 2], 10 * (i % 3));
    const char *text = texts_join(pool, lines, "\n");
    Error error;
    static const ReadOptions options;
    const Dataset *read =
        dataset_read(pool, fuzz_file("input", text, strlen(text)), &options, &(Monitor){0}, &error);
    return dataset_refine(pool, read, &options, &(Refinement){0}, &error)->subjects;
}

static Texts next_line(Pool *pool, char **text)
{
    return text_split(pool, strsep(text, "\n"), ";");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const Table *subjects;
    Pool *pool = fuzz_start();
    subjects = subjects ? subjects : make_subjects();
    char *text = pool_strndup(pool, (const char *)bytes, size);
    Recipe recipe = {size % METHOD_COUNT, 7, .tuning.donors = 5};
    recipe.target.ranges = next_line(pool, &text);
    recipe.target.quotas = next_line(pool, &text);
    recipe.target.requirements = next_line(pool, &text);
    if (recipe.method == METHOD_MVND)
        recipe.tuning.correlations = next_line(pool, &text);

    Error error = {0};
    SourceOptions options = {0};
    const Source *source = recipe_needs(pool, &recipe, subjects, &options, &error)
                               ? source_new(pool, subjects, &options, NULL, &error)
                               : NULL;
    const Population *population =
        source ? population_new(pool, source, &recipe, NULL, &error) : NULL;
    const Table *virtual = population
                               ? population_draw(pool, population, (Ticket){1, 0, 7}, 0, &error)
                               : NULL;
    if (!virtual && !*error.message)
        abort();
    if (virtual) {
        check_table(virtual);
        check_complete(virtual);
    }
    pool_free(pool);
    return 0;
}

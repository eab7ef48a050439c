#include "pkcov/study/study.h"

#include <stdint.h>

const Setting seed_settings[] = {
    {"seed", .type = SETTING_COUNT, .initial = "1", .max = UINT32_MAX, .step = 1,
     .help = "Picks the random numbers. The same seed gives the same result; another shows "
             "how much of it is chance."},
    {0},
};

const Study *study_among(const Study *const *studies, const char *name, Error *error)
{
    Pool *pool = pool_new();
    Texts names = {0};
    for (const Study *const *study = studies; *study; study++)
        texts_add(pool, &names, (*study)->name);
    int index = texts_find(names, name);
    if (index < 0)
        error_set(error, true, "there is no command '%s'; did you mean '%s'?", name,
                  texts_nearest(names, name));
    pool_free(pool);
    return index < 0 ? NULL : studies[index];
}

const Output *study_output(const Study *study, const char *name, Error *error)
{
    for (const Output *output = study->outputs; output->name; output++) {
        if (text_same(output->name, name))
            return output;
    }
    Pool *pool = pool_new();
    Texts names = {0};
    for (const Output *output = study->outputs; output->name; output++)
        texts_add(pool, &names, output->name);
    error_set(error, true, "%s has no table or figure '%s'; did you mean '%s'? It has %s",
              study->name, name, texts_nearest(names, name), texts_join(pool, names, ", "));
    pool_free(pool);
    return NULL;
}

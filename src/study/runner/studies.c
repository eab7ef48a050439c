#include "pkcov/study/studies.h"

#include "pkcov/study/scenario.h"

#include <stdint.h>

const Study *const all_studies[] = {
    &describe_study, &generate_study, &compare_study, &select_study,     &advise_study, &fit_study,
    &search_study,   &exposure_study, &design_study,  &playground_study, NULL,
};

const Study *study_at(size_t index)
{
    return all_studies[index];
}

const Study *study_find(const char *name, Error *error)
{
    return study_among(all_studies, name, error);
}

bool scenario_load(Pool *pool, const char *path, ScenarioFile *file, Error *error)
{
    Ini ini;
    return ini_read(pool, path, &ini, error) &&
           scenario_parse(pool, &ini, all_studies, file, error);
}

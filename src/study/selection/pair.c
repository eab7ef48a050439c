#include "study/selection/selection.h"

const Setting pair_settings[] = {{0}};

bool selection_load_pair(Job *job, Selection *selection, const DataSettings *data,
                         const PairSettings *settings, Error *error)
{
    (void)job, (void)selection, (void)data, (void)settings;
    return FAIL(error, "loaded covariates need the generation methods, which this build lacks");
}

void selection_add_pair_hint(const Selection *selection, Result *result)
{
    (void)selection, (void)result;
}

#ifndef PKCOV_STUDY_STUDIES_H
#define PKCOV_STUDY_STUDIES_H

#include "pkcov/study/study.h"

extern const Study describe_study, generate_study, compare_study, select_study, advise_study,
    fit_study, search_study, exposure_study, design_study, playground_study;

#endif

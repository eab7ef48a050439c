/* How it works: one subject move by move, then the population, then the replicates. */
#ifndef PKCOV_STUDY_GENERATION_STORY_H
#define PKCOV_STUDY_GENERATION_STORY_H

#include "study/generation/compare.h"

struct Story {
    Trace trace;
    size_t last;                /* step */
    const Move *move;           /* of this step, or NULL once the subject is whole */
    size_t subjects;            /* that have piled up; 0 while the first is made */
    size_t statistic;           /* whose error is followed over the replicates */
    double values[MOST_CURVES]; /* of that, by replicate */
};

/* Sets the comparison's story, and its replicates to those that the step has come to. */
bool story_plan(Job *job, Comparison *comparison, size_t step, Error *error);
void story_add_hint(const Story *story, Result *result);
void story_mechanism(const void *state, Figure *figure);
void story_subject(const void *state, Figure *figure);

/* story_moves.c */
void story_draw_move(const Comparison *comparison, Figure *figure);

/* The last value that the moves before `end` gave a column, or NaN. */
double story_value(const Story *story, const Move *end, const char *column);
const char *story_text(Pool *pool, const Column *column, double value);

#endif

#ifndef PKCOV_STUDY_GENERATION_GENERATE_H
#define PKCOV_STUDY_GENERATION_GENERATE_H

#include "study/generation/load.h"
#include "study/generation/pictures.h"

typedef struct {
    size_t subjects, outside, unseen;
} Oddities;

typedef struct {
    const Population *population;
    const Source *source;
    const char *label; /* of the method */
    Ticket ticket;
    const Table *preview; /* the first subjects of the first replicate */
    Numbers numbers;
    Grid *subjects, *nonmem; /* of the preview */
    Texts control;
    Oddities oddities;
    Timeline timeline;
    const Matching *matching; /* to the reference, if an output needs that and there is one */
    const char *unmatched;    /* else why not */
} Generation;

void generate_origins(const void *state, Figure *figure);
void generate_trends(const void *state, Figure *figure);
void generate_courses(const void *state, Figure *figure);

void generate_summary(const void *state, Figure *figure);
void generate_match(const void *state, Figure *figure);
void generate_stated(const void *state, Figure *figure);
void generate_table_file(const void *state, Figure *figure);
/* How the population stands to its source, a sentence for each point. */
Texts generate_describe_support(Pool *pool, const Generation *generation);
/* NULL if the preview is the whole replicate. */
const char *generate_preview_caption(Pool *pool, const Generation *generation);

#endif

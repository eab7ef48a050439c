/* Which selection method suits a study: one presentation, however the numbers were simulated. */
#ifndef PKCOV_STUDY_ADVICE_H
#define PKCOV_STUDY_ADVICE_H

#include "pkcov/result/figure.h"
#include "pkcov/select/experiment.h"

typedef struct {
    const char *favoured, *rival; /* the covariates' names; no rival is NULL */
    size_t subjects;
    double power, discrimination;
    /* By selector. Losses are against the true model. */
    Estimate iofv[SELECTOR_FALSE], loss[SELECTOR_FALSE];
    unsigned more; /* a bit for each selector after SELECTOR_PACS that takes part */
    /* Where discrimination reaches 0.8: 0 if not looked for, infinite if not within reach. */
    double decisive_subjects;
} Advice;

/* As typed, as printed, and in which colour. */
const char *selector_name(Selector selector);
const char *selector_label(Selector selector);
Ink selector_ink(Selector selector);
Cell selector_cell(Selector selector);

void advice_table(const Advice *advice, Figure *figure);
void advice_losses(const Advice *advice, Figure *figure);
/* Both powers, with what the paper's rule makes of each; fits beside the knobs. */
void advice_powers(const Advice *advice, Figure *figure);
/* The verdict for a student, in a few sentences. */
void advice_verdict(const Advice *advice, Figure *figure);
const char *advice_headline(Pool *pool, const Advice *advice);

#endif

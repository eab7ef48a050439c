/* Real against virtual subjects: the figures that generate and compare share. */
#ifndef PKCOV_STUDY_GENERATION_PICTURES_H
#define PKCOV_STUDY_GENERATION_PICTURES_H

#include "pkcov/study/population.h"

typedef struct {
    const char *label;
    Ink ink;
    const Table *table;
} PlottedSample;

/* The table of one setting, `axes`, which fills a Texts. */
extern const Setting axes_settings[];

/* The numbers in use, and the two that `axes` picks for plots of a pair. */
typedef struct {
    size_t *columns, count;
    size_t x, y; /* meaningful if there are at least two */
} Numbers;

bool numbers_find(Pool *pool, const Table *table, Texts axes, Numbers *numbers, Error *error);
void numbers_add_hint(const Numbers *numbers, const Table *table, Result *result);
/* False, with the reason in the figure, if there are fewer than `needed`. */
bool numbers_suffice(const Numbers *numbers, size_t needed, Figure *figure);

/* Adds a facet with the histogram of one column, in percent. Returns the width of its bins. */
double plot_sample_column(Figure *figure, PlottedSample sample, size_t c);
/* A facet for each number and sample, under the outline of `real` unless that is NULL. */
void plot_sample_histograms(Figure *figure, const Numbers *numbers, const PlottedSample *real,
                            const PlottedSample *samples, size_t count);
/* A facet for each virtual sample, over `real`. Implausible subjects are judged by `source`. */
void plot_sample_scatter(Figure *figure, const Numbers *numbers, const Table *real,
                         const Source *source, const bool *steered, const PlottedSample *samples,
                         size_t count);

/* The same in two facets, one for the real subjects and one for the virtual. */
void plot_sample_beside(Figure *figure, const Numbers *numbers, PlottedSample real,
                        PlottedSample sample, const Source *source, const bool *steered);

size_t sample_count_distinct(const Column *column, size_t rows);

#endif

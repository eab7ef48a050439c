/* Among many columns, the few that go most with one, as mice's quickpred finds them. */
#ifndef PKCOV_GENERATE_METHODS_SCREEN_H
#define PKCOV_GENERATE_METHODS_SCREEN_H

#include "pkcov/numeric/model_matrix.h"

typedef struct {
    ModelMatrix design;
    const double *gram;
    size_t *starts; /* each term's first coefficient, and then their number */
} Screen;

typedef struct {
    size_t *items; /* rising */
    size_t count;
} Terms;

Screen screen_new(Pool *pool, ModelMatrix design);
/* `term` itself, and at most `most` others of the first `among`. */
Terms screen_strongest(Pool *pool, const Screen *screen, size_t term, size_t among, size_t most);
/*
 * The same among all, and as many as the subjects support: one for ten, where a category counts
 * twice those outside its commonest level. That is no fewer than a dozen, and no more than `most`.
 */
Terms screen_supported(Pool *pool, const Screen *screen, size_t term, size_t most);

ModelMatrix terms_of(Pool *pool, const ModelMatrix *design, Terms terms);
size_t terms_place(Terms terms, size_t term);

enum {
    ALWAYS_SUPPORTED = 12
};

#endif

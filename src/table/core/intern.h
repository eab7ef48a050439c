/* Numbers distinct strings of bytes in the order of their first appearance. */
#ifndef PKCOV_TABLE_CORE_INTERN_H
#define PKCOV_TABLE_CORE_INTERN_H

#include "pkcov/base/text.h"

#include <stdint.h>

typedef struct {
    uint32_t hash;
    uint32_t number; /* the index plus one; 0 in a free slot */
} InternSlot;

typedef struct {
    Pool *pool;
    Texts texts; /* the copies live as long as the pool */
    InternSlot *slots;
    size_t slot_count;
    char *spare;
    size_t spare_size, stored;
} Interner;

Interner *interner_new(Pool *pool);
/* The index of a word, which is added if it is new. The bytes must not include a zero. */
size_t intern(Interner *words, const char *text, size_t length);
size_t intern_text(Interner *words, const char *text);
/* Numbers a sheet's cells in the same way, and returns how many differ. */
size_t number_distinct(const double *cells, size_t count, uint32_t *numbers);

/* The first dozen, and how many more there are. */
const char *names_brief(Pool *pool, Texts names);

#endif

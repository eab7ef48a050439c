/* Numbers distinct strings of bytes in the order of their first appearance. */
#ifndef PKCOV_TABLE_WORDS_H
#define PKCOV_TABLE_WORDS_H

#include "pkcov/base/text.h"

#include <stdint.h>

typedef struct {
    uint32_t hash;
    uint32_t number; /* the index plus one; 0 in a free slot */
} WordSlot;

typedef struct {
    Pool *pool;
    Texts texts; /* the copies live as long as the pool */
    WordSlot *slots;
    size_t slot_count;
    char *spare;
    size_t spare_size, stored;
} Words;

Words *words_new(Pool *pool);
/* The index of a word, which is added if it is new. The bytes must not include a zero. */
size_t words_add(Words *words, const char *text, size_t length);
size_t words_add_text(Words *words, const char *text);
/* Numbers a sheet's cells in the same way, and returns how many differ. */
size_t number_distinct(const double *cells, size_t count, uint32_t *numbers);

/* The first dozen, and how many more there are. */
const char *names_brief(Pool *pool, Texts names);

#endif

#include "table/core/intern.h"

#include <stdlib.h>
#include <string.h>

static void release(void *resource)
{
    Interner *words = resource;
    free(words->slots);
    free((void *)words->texts.items);
}

Interner *interner_new(Pool *pool)
{
    Interner *words = POOL_NEW(pool, Interner, 1);
    words->pool = pool;
    pool_defer(pool, release, words);
    return words;
}

/* FNV-1a, with the high bits folded in. */
static uint32_t hash_of(const char *text, size_t length)
{
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)text[i]) * 0x100000001b3U;
    return (uint32_t)(hash ^ hash >> 32);
}

static void grow(Interner *words)
{
    size_t count = words->slot_count ? 2 * words->slot_count : 16;
    InternSlot *slots = must_have(calloc(count, sizeof *slots));
    for (size_t i = 0; i < words->slot_count; i++) {
        InternSlot slot = words->slots[i];
        size_t at = slot.hash & (count - 1);
        while (slot.number && slots[at].number)
            at = (at + 1) & (count - 1);
        if (slot.number)
            slots[at] = slot;
    }
    free(words->slots);
    words->slots = slots;
    words->slot_count = count;
    words->texts.items = must_have(realloc((void *)words->texts.items, count / 2 * sizeof(char *)));
}

/* Copies go into shared blocks: an allocation each would triple the memory of a text ID. */
static const char *store(Interner *words, const char *text, size_t length)
{
    if (length >= words->spare_size) {
        words->spare_size = length + 64 + words->stored / 4;
        words->spare = pool_alloc(words->pool, words->spare_size, 1);
    }
    const char *copy = memcpy(words->spare, text, length);
    words->spare += length + 1;
    words->spare_size -= length + 1;
    words->stored += length + 1;
    return copy;
}

static bool is_same(const char *word, const char *text, size_t length)
{
    size_t i = 0;
    while (i < length && word[i] == text[i])
        i++;
    return i == length && word[i] == '\0';
}

size_t intern(Interner *words, const char *text, size_t length)
{
    if (2 * words->texts.count >= words->slot_count)
        grow(words);
    uint32_t hash = hash_of(text, length);
    size_t mask = words->slot_count - 1;
    size_t at = hash & mask;
    for (; words->slots[at].number; at = (at + 1) & mask) {
        InternSlot slot = words->slots[at];
        if (slot.hash == hash && is_same(words->texts.items[slot.number - 1], text, length))
            return slot.number - 1;
    }
    words->texts.items[words->texts.count++] = store(words, text, length);
    words->slots[at] = (InternSlot){hash, (uint32_t)words->texts.count};
    return words->texts.count - 1;
}

size_t intern_text(Interner *words, const char *text)
{
    return intern(words, text, strlen(text));
}

static uint64_t bits_of(double cell)
{
    uint64_t bits;
    memcpy(&bits, &cell, sizeof bits);
    return cell == 0 ? 0 : bits;
}

size_t number_distinct(const double *cells, size_t count, uint32_t *numbers)
{
    int width = 4;
    while ((size_t)1 << width < count + count / 2)
        width++;
    uint32_t *firsts = must_have(calloc((size_t)1 << width, sizeof *firsts)); /* rows, from 1 */
    size_t distinct = 0;
    for (size_t row = 0; row < count; row++) {
        uint64_t bits = bits_of(cells[row]);
        size_t at = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15U >> (64 - width);
        while (firsts[at] && bits_of(cells[firsts[at] - 1]) != bits)
            at = (at + 1) & (((size_t)1 << width) - 1);
        numbers[row] = firsts[at] ? numbers[firsts[at] - 1] : (uint32_t)distinct++;
        firsts[at] = firsts[at] ? firsts[at] : (uint32_t)row + 1;
    }
    free(firsts);
    return distinct;
}

const char *names_brief(Pool *pool, Texts names)
{
    enum {
        SHOWN = 12
    };
    if (names.count <= SHOWN)
        return texts_join(pool, names, ", ");
    return pool_printf(pool, "%s and %zu more", texts_join(pool, (Texts){names.items, SHOWN}, ", "),
                       names.count - SHOWN);
}

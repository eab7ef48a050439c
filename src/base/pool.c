#include "pkcov/base/pool.h"

#include "pkcov/base/fatal.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One malloc per allocation, so that the address sanitizer sees every overrun. */
typedef struct Block {
    struct Block *next;
    void (*release)(void *);
    void *resource;
    max_align_t data[];
} Block;

struct Pool {
    _Atomic(Block *) blocks;
    atomic_size_t owners;
};

void *must_have(void *memory)
{
    if (!memory)
        fatal("out of memory; ask for less, or raise the memory limit (ulimit -v)");
    return memory;
}

Pool *pool_new(void)
{
    Pool *pool = must_have(malloc(sizeof *pool));
    atomic_init(&pool->blocks, NULL);
    atomic_init(&pool->owners, 1);
    return pool;
}

void pool_free(Pool *pool)
{
    if (!pool || atomic_fetch_sub(&pool->owners, 1) > 1)
        return;
    for (Block *block = atomic_load(&pool->blocks), *next; block; block = next) {
        next = block->next;
        if (block->release)
            block->release(block->resource);
        free(block);
    }
    free(pool);
}

Pool *pool_share(Pool *pool)
{
    atomic_fetch_add(&pool->owners, 1);
    return pool;
}

static Block *add_block(Pool *pool, size_t count, size_t size)
{
    bool fits = size == 0 || count <= (PTRDIFF_MAX - sizeof(Block)) / size;
    Block *block = must_have(fits ? calloc(1, sizeof(Block) + count * size) : NULL);
    block->next = atomic_exchange(&pool->blocks, block);
    return block;
}

void pool_defer(Pool *pool, void (*release)(void *), void *resource)
{
    Block *block = add_block(pool, 0, 0);
    block->release = release;
    block->resource = resource;
}

static void release_pool(void *pool)
{
    pool_free(pool);
}

void pool_keep(Pool *pool, Pool *other)
{
    pool_defer(pool, release_pool, pool_share(other));
}

void *pool_alloc(Pool *pool, size_t count, size_t size)
{
    return add_block(pool, count, size)->data;
}

void *pool_copy(Pool *pool, const void *source, size_t count, size_t size)
{
    void *copy = pool_alloc(pool, count, size);
    return count ? memcpy(copy, source, count * size) : copy;
}

char *pool_strndup(Pool *pool, const char *text, size_t length)
{
    return memcpy(pool_alloc(pool, length + 1, 1), text, length);
}

char *pool_strdup(Pool *pool, const char *text)
{
    return pool_strndup(pool, text, strlen(text));
}

char *pool_vprintf(Pool *pool, const char *format, va_list arguments)
{
    char *text = NULL;
    text = must_have(vasprintf(&text, format, arguments) < 0 ? NULL : text);
    pool_defer(pool, free, text);
    return text;
}

char *pool_printf(Pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = pool_vprintf(pool, format, arguments);
    va_end(arguments);
    return text;
}

/* The capacity is the count rounded up to a power of two, so it need not be stored. */
void *pool_grow(Pool *pool, void *array, size_t count, size_t size)
{
    if (count & (count - 1))
        return array;
    void *larger = pool_alloc(pool, count ? 2 * count : 1, size);
    return count ? memcpy(larger, array, count * size) : larger;
}

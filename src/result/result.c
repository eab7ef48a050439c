#include "pkcov/result/result.h"

#include <string.h>

Result *result_new(void)
{
    Pool *pool = pool_new();
    Result *result = POOL_NEW(pool, Result, 1);
    result->pool = pool;
    return result;
}

void result_free(Result *result)
{
    if (result)
        pool_free(result->pool);
}

const Figure *result_figure(const Result *result, const char *name)
{
    for (size_t i = 0; result && i < result->figure_count; i++) {
        if (text_same(result->figures[i].name, name))
            return &result->figures[i];
    }
    return NULL;
}

Hint *result_add_hint(Result *result, const char *setting, const char *effective, Texts stops)
{
    PUSH(result->pool, result->hints, result->hint_count) = (Hint){setting, effective, stops};
    return &result->hints[result->hint_count - 1];
}

Hint result_hint(const Result *result, const char *setting)
{
    for (size_t i = 0; result && i < result->hint_count; i++) {
        if (strcmp(result->hints[i].setting, setting) == 0)
            return result->hints[i];
    }
    return (Hint){0};
}

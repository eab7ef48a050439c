#include "study/runner/job.h"

#include <assert.h>
#include <string.h>

/* What the stage declares of the options, and nothing else. */
static Options *declared_options(Pool *pool, const Stage *stage, const Options *options)
{
    Options *declared = options_within(pool, options, stage->groups);
    Texts ignored = text_split(pool, stage->ignores, ",");
    for (size_t i = 0; i < ignored.count; i++) {
        const Setting *setting = settings_find(stage->groups, ignored.items[i], NULL);
        assert(setting);
        options_reset(declared, setting);
    }
    return declared;
}

/* An input counts by its address. That is never used again, as a value keeps its inputs alive. */
static const char *key_of(Pool *pool, const Stage *stage, const Basis *basis,
                          const Options *options)
{
    Texts parts = {0};
    for (const SettingGroup *group = stage->groups; group->settings; group++) {
        for (const Setting *setting = group->settings; setting->name; setting++)
            texts_add(pool, &parts,
                      options_given(options, setting) ? options_get(options, setting) : "");
    }
    for (size_t i = 0; i < COUNT_OF(basis->inputs); i++)
        texts_printf(pool, &parts, "%p", basis->inputs[i]);
    for (size_t i = 0; i < COUNT_OF(basis->details); i++)
        texts_add(pool, &parts, texts_join(pool, basis->details[i], "\036"));
    return texts_join(pool, parts, "\037");
}

static Memo *find_slot(Runner *runner, const Memo *memo)
{
    for (size_t i = 0; i < runner->memo_count; i++) {
        if (runner->memos[i].stage == memo->stage &&
            strcmp(runner->memos[i].variant, memo->variant) == 0)
            return &runner->memos[i];
    }
    return NULL;
}

static void keep_input(const Job *job, Pool *pool, const void *input)
{
    const Memo *memo = job->memos;
    while (memo < job->memos + job->memo_count && memo->value != input)
        memo++;
    assert(memo < job->memos + job->memo_count); /* an input is the value of a stage */
    pool_keep(pool, memo->pool);
}

Memo job_recall(Job *job, const Stage *stage, Basis basis)
{
    const Options *options =
        declared_options(job->pool, stage, basis.options ? basis.options : job_options(job));
    Memo memo = {.stage = stage,
                 .variant = basis.variant ? basis.variant : "",
                 .key = key_of(job->pool, stage, &basis, options)};
    const Memo *known = find_slot(job->runner, &memo);
    if (known && strcmp(known->key, memo.key) == 0) {
        pool_keep(job->pool, known->pool);
        return PUSH(job->pool, job->memos, job->memo_count) = *known;
    }
    memo.pool = pool_new();
    memo.options = options_copy(memo.pool, options);
    for (size_t i = 0; i < COUNT_OF(basis.inputs); i++) {
        if (basis.inputs[i])
            keep_input(job, memo.pool, basis.inputs[i]);
    }
    /* Provisional results may point into it, and after a failure it goes with the job. */
    pool_keep(job->pool, memo.pool);
    pool_free(memo.pool);
    return memo;
}

void memo_settings(const Memo *memo, void *settings)
{
    options_fill(memo->pool, memo->options, memo->stage->groups, settings);
}

const void *job_remember(Job *job, Memo memo, const void *value)
{
    if (!value)
        return NULL;
    memo.value = value;
    memo.variant = pool_strdup(memo.pool, memo.variant);
    memo.key = pool_strdup(memo.pool, memo.key);
    PUSH(job->pool, job->memos, job->memo_count) = memo;
    if (team_cancelled(job_team(job)))
        return value;
    Runner *runner = job->runner;
    Memo *slot = find_slot(runner, &memo);
    pool_free(slot ? slot->pool : NULL);
    pool_share(memo.pool);
    *(slot ? slot : &PUSH(runner->pool, runner->memos, runner->memo_count)) = memo;
    return value;
}

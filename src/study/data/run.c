/* A NONMEM run as DATA. Each of its files is read again when it changes. */
#include "pkcov/base/files.h"
#include "pkcov/study/data.h"

static const Stage control_stage = {0}, rows_stage = {0};

static const Control *recall_control(Job *job, const char *path, const char *variant, Error *error)
{
    Memo memo = job_recall(job, &control_stage,
                           (Basis){.details = {file_stamp(job_pool(job), path)}, variant});
    const Control *control =
        memo.value ? memo.value : job_remember(job, memo, control_read(memo.pool, path, error));
    if (!control)
        error_prefix(error, "%s: ", path);
    return control;
}

const NonmemRun *data_run(Job *job, const char *variant, const Options *options, Error *error)
{
    Pool *pool = job_pool(job);
    const char *path = options_get(options, data_settings);
    const Setting *other = setting_in(data_settings, "data-file");
    const Control *control =
        job_reads(job, path, error) ? recall_control(job, path, variant, error) : NULL;
    if (!control)
        return NULL;
    const char *data =
        options_given(options, other) ? options_get(options, other) : control->data_path;
    Texts files = control_result_paths(pool, control), stamps = {0};
    texts_add(pool, &files, data);
    for (size_t i = 0; i < files.count; i++) {
        texts_extend(pool, &stamps, file_stamp(pool, files.items[i]));
        if (file_exists(files.items[i]) && !job_reads(job, files.items[i], error))
            return NULL;
    }
    Memo memo = job_recall(job, &rows_stage, (Basis){{control}, {stamps}, variant});
    if (memo.value)
        return memo.value;
    NonmemRun *run = POOL_NEW(memo.pool, NonmemRun, 1);
    *run = (NonmemRun){control, control_read_data(memo.pool, control, data, error), control->model};
    run->results = control_read_results(memo.pool, control, &run->final);
    run->own_data = data == control->data_path || file_is_same(data, control->data_path);
    return run->data ? job_remember(job, memo, run) : NULL;
}

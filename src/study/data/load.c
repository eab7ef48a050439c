/* Finds DATA, and remembers what was read, so that a changed filter does not read it again. */
#include "pkcov/base/files.h"
#include "pkcov/study/data.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static const Stage stream_stage = {0};
static const Stage read_stage = {{{data_settings}}, REFINING};
static const Stage refine_stage = {{{data_settings}}};

static const char given_variant[] = "given", reference_variant[] = "reference";

typedef struct {
    const char *name, *path;
    bool bundled, stream;
    int failure; /* an errno */

} Source;

static Source find_source(Pool *pool, const char *data)
{
    if (strcmp(data, "-") == 0)
        return (Source){.name = "standard input", .path = data, .stream = true};
    Source source = {.name = path_name(data), .path = data};
    struct stat status = {0};
    if (stat(data, &status) != 0 || S_ISDIR(status.st_mode)) {
        source.failure = S_ISDIR(status.st_mode) ? EISDIR : errno;
        Texts sets = share_list(pool, "data", "csv");
        int set = texts_find(sets, data);
        if (set < 0)
            return source;
        const char *path = share_path(pool, pool_printf(pool, "data/%s.csv", sets.items[set]));
        return (Source){.name = sets.items[set], .path = path, .bundled = true};
    }
    source.stream = !S_ISREG(status.st_mode);

    return source;
}

static bool fail_to_find(Pool *pool, const Source *source, Error *error)
{
    if (source->failure != ENOENT || strpbrk(source->path, "./"))
        return FAIL(error, "cannot open %s: %s", source->path, strerror(source->failure));
    return FAIL(error, "there is no file or bundled data set '%s'; the sets are %s", source->path,
                texts_join(pool, share_list(pool, "data", "csv"), ", "));
}

/* A pipe gives its bytes once, so each is kept as a variant of its own. */
static const char *keep_stream(Job *job, const Source *source, Error *error)
{
    Memo memo = job_recall(job, &stream_stage, (Basis){.variant = source->path});
    if (!memo.value && !team_cancelled(job_team(job)))
        memo.value = job_remember(job, memo, stream_open(memo.pool, source->path, error));
    return memo.value && !team_cancelled(job_team(job))
               ? stream_copy((Stream *)memo.value, job_team(job), error)
               : NULL;
}

static void report_progress(void *job, size_t done, size_t total)
{
    if (total >> 20)
        job_progress(job, NULL, done >> 20, total >> 20, "MB read");
}

static Dataset *read_source(Job *job, Pool *pool, const Source *source, const ReadOptions *options,
                            Error *error)
{
    Monitor monitor = {job_team(job), report_progress, job};
    const char *path = source->stream ? keep_stream(job, source, error) : source->path;
    Dataset *dataset = path ? dataset_read(pool, path, options, &monitor, error) : NULL;
    if (!dataset) {
        error_prefix(error,
                     "%s: ", source->bundled || source->stream ? source->name : source->path);
        return NULL;
    }
    dataset->name = pool_strdup(pool, source->name);
    dataset->path = pool_strdup(pool, source->path);
    const char *catalogue = source->bundled ? share_path(pool, "data/catalogue.ini") : NULL;
    return !catalogue || dataset_annotate(pool, dataset, catalogue, error) ? dataset : NULL;
}

static Dataset *read_run(Pool *pool, const NonmemRun *run, const ReadOptions *options, Error *error)
{
    Dataset *dataset = control_dataset(pool, run->control, run->data, options, error);
    if (!dataset) {
        error_prefix(error, "%s: ", run->control->path);
        return NULL;
    }
    dataset->path = run->control->path;
    dataset->name = path_name(dataset->path);
    return dataset;
}

const Dataset *data_peek(Job *job, const char *variant, const Options *options, Error *error)
{
    Source source = find_source(job_pool(job), options_get(options, data_settings));
    if (text_same(path_extension(source.path), "ini")) {
        error_set(error, false,
                  "%s holds no subjects: only generate and exposure take a published table, and a "
                  "scenario is for 'pkcov run'",
                  source.path);
        return NULL;
    }
    if (source.failure ? !fail_to_find(job_pool(job), &source, error)
                       : !job_reads(job, source.path, error))
        return NULL;
    DataSettings settings = {.read.id_optional =
                                 variant == given_variant || variant == reference_variant};
    const NonmemRun *run = NULL;
    if (control_is_in(source.path) && !(run = data_run(job, variant, options, error)))
        return NULL;
    Memo read =
        job_recall(job, &read_stage,
                   (Basis){{run}, {file_stamp(job_pool(job), source.path)}, variant, options});
    if (!read.value) {
        memo_settings(&read, &settings);
        read.value =
            job_remember(job, read,
                         run ? read_run(read.pool, run, &settings.read, error)
                             : read_source(job, read.pool, &source, &settings.read, error));
    }
    if (!read.value)
        return NULL;
    Memo refined =
        job_recall(job, &refine_stage, (Basis){{read.value}, .variant = variant, options});
    if (refined.value)
        return refined.value;
    memo_settings(&refined, &settings);
    return job_remember(
        job, refined,
        dataset_refine(refined.pool, read.value, &settings.read, &settings.refinement, error));
}

static bool check_covariates(const Dataset *dataset, Error *error)
{
    for (size_t i = 0; i < dataset->subjects->width; i++) {
        const Column *column = &dataset->subjects->columns[i];
        if (column->used && column->fault)
            return FAIL(error, "%s: %s", dataset->name, column->fault);
    }
    return true;
}

static const Dataset *report(Job *job, const Dataset *dataset)
{
    job_set_source(job, pool_printf(job_pool(job), "%s%s", dataset->name,
                                    dataset->synthetic ? " (synthetic)" : ""));
    job_notes(job, dataset->notes);
    return dataset;
}

const Dataset *data_inspect(Job *job, const char *variant, const Options *options, Error *error)
{
    const Dataset *dataset = data_peek(job, variant, options, error);
    return dataset ? report(job, dataset) : NULL;
}

const Dataset *data_load(Job *job, const Options *options, Error *error)
{
    const Dataset *dataset = data_peek(job, NULL, options, error);
    return dataset && check_covariates(dataset, error) ? report(job, dataset) : NULL;
}

const Dataset *data_load_reference(Job *job, const char *path, Error *error)
{
    Options *options = options_new(job_pool(job));
    options_set(options, data_settings, path, NULL);
    return data_peek(job, reference_variant, options, error);
}

const Dataset *data_load_given(Job *job, const char *path, Error *error)
{
    Options *options = options_new(job_pool(job));
    options_set(options, data_settings, path, NULL);
    const Dataset *dataset = data_peek(job, given_variant, options, error);
    if (!dataset || !check_covariates(dataset, error))
        return NULL;
    for (size_t i = 0; i < dataset->notes.count; i++)
        job_note(job, "%s: %s", dataset->name, dataset->notes.items[i]);
    return dataset;
}

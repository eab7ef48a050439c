/* Finds DATA, and remembers what was read, so that a changed filter does not read it again. */
#include "pkcov/base/files.h"
#include "pkcov/study/data.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* What a job remembers, with the pool that holds it. */
typedef struct {
    Pool *pool;
    void *value;
} Kept;

typedef struct {
    const char *name, *path;
    bool bundled, stream;
    int failure;       /* an errno */
    const char *stamp; /* changes with the file */
} Source;

static Source find_source(Pool *pool, const char *data)
{
    if (strcmp(data, "-") == 0)
        return (Source){.name = "standard input", .path = data, .stream = true, .stamp = data};
    Source source = {.name = path_name(data), .path = data, .stamp = data};
    struct stat status = {0};
    if (stat(data, &status) != 0 || S_ISDIR(status.st_mode)) {
        source.failure = S_ISDIR(status.st_mode) ? EISDIR : errno;
        Texts sets = share_list(pool, "data", "csv");
        int set = texts_find(sets, data);
        if (set < 0)
            return source;
        const char *path = share_path(pool, pool_printf(pool, "data/%s.csv", sets.items[set]));
        return (Source){.name = sets.items[set], .path = path, .bundled = true, .stamp = path};
    }
    source.stream = !S_ISREG(status.st_mode);
    if (!source.stream)
        source.stamp = pool_printf(pool, "%s %ju %jd %jd.%ld", data, (uintmax_t)status.st_ino,
                                   (intmax_t)status.st_size, (intmax_t)status.st_ctim.tv_sec,
                                   status.st_ctim.tv_nsec);
    return source;
}

static bool fail_to_find(Pool *pool, const Source *source, Error *error)
{
    if (source->failure != ENOENT || strpbrk(source->path, "./"))
        return FAIL(error, "cannot open %s: %s", source->path, strerror(source->failure));
    return FAIL(error, "there is no file or bundled data set '%s'; the sets are %s", source->path,
                texts_join(pool, share_list(pool, "data", "csv"), ", "));
}

static const Kept *remember(Job *job, const char *slot, const char *key, Pool *pool, void *value)
{
    Kept *kept = value ? pool_copy(pool, &(Kept){pool, value}, 1, sizeof(Kept)) : NULL;
    if (kept)
        job_remember(job, slot, key, kept, pool);
    pool_free(pool);
    return kept;
}

/* A pipe gives its bytes once, so each is kept in a slot of its own. */
static const char *keep_stream(Job *job, const Source *source, Error *error)
{
    const char *slot = pool_printf(job_pool(job), "stream %s", source->path);
    const Kept *kept = job_recall(job, slot, "");
    if (!kept) {
        Pool *pool = pool_new();
        kept = remember(job, slot, "", pool, stream_open(pool, source->path, error));
    }
    return kept ? stream_copy(kept->value, job_team(job), error) : NULL;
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

static const char *text_key(const char *text)
{
    return text ? text : "";
}

static const char *read_key(Pool *pool, const Source *source, const ReadOptions *read)
{
    return pool_printf(
        pool, "%s\n%s\n%s\n%s\n%s\n%s\n%d %d %d %d\n%s\n%s\n%s\n%s\n%s", source->stamp,
        texts_join(pool, read->map, ","), text_key(read->sheet), text_key(read->encoding),
        text_key(read->header), text_key(read->id), read->separator, read->decimal, read->units,
        read->comments, texts_join(pool, read->names, ","), texts_join(pool, read->missing, ","),
        texts_join(pool, read->replace, "\r"), texts_join(pool, read->categorical, ","),
        texts_join(pool, read->continuous, ","));
}

static const char *refined_key(Pool *pool, const Source *source, const DataSettings *settings)
{
    const Refinement *refinement = &settings->refinement;
    return pool_printf(pool, "%s\n%s\n%s\n%s\n%s\n%s", read_key(pool, source, &settings->read),
                       texts_join(pool, refinement->units, ","), text_key(refinement->where),
                       texts_join(pool, refinement->derive, "\r"),
                       texts_join(pool, refinement->columns, ","),
                       texts_join(pool, refinement->exclude, ","));
}

const Dataset *data_peek(Job *job, const char *slot, const DataSettings *settings, Error *error)
{
    Pool *scratch = job_pool(job);
    Source source = find_source(scratch, settings->data);
    if (text_same(path_extension(source.path), "ini")) {
        error_set(error, false,
                  "%s holds no subjects: only generate and exposure take a published table, and a "
                  "scenario is for 'pkcov run'",
                  source.path);
        return NULL;
    }
    if (source.failure ? !fail_to_find(scratch, &source, error)
                       : !job_reads(job, source.path, error))
        return NULL;
    const char *key = refined_key(scratch, &source, settings);
    const Kept *refined = job_recall(job, slot, key);
    if (refined)
        return refined->value;

    const char *file_slot = pool_printf(scratch, "%s as read", slot);
    const char *file_key = read_key(scratch, &source, &settings->read);
    const Kept *read = job_recall(job, file_slot, file_key);
    if (!read) {
        Pool *pool = pool_new();
        read = remember(job, file_slot, file_key, pool,
                        read_source(job, pool, &source, &settings->read, error));
    }
    if (!read)
        return NULL;
    Pool *pool = pool_new();
    pool_keep(pool, read->pool);
    refined =
        remember(job, slot, key, pool,
                 dataset_refine(pool, read->value, &settings->read, &settings->refinement, error));
    return refined ? refined->value : NULL;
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
    for (size_t i = 0; i < dataset->notes.count; i++)
        job_note(job, "%s", dataset->notes.items[i]);
    return dataset;
}

const Dataset *data_inspect(Job *job, const DataSettings *settings, Error *error)
{
    const Dataset *dataset = data_peek(job, "data", settings, error);
    return dataset ? report(job, dataset) : NULL;
}

const Dataset *data_load(Job *job, const DataSettings *settings, Error *error)
{
    const Dataset *dataset = data_peek(job, "data", settings, error);
    return dataset && check_covariates(dataset, error) ? report(job, dataset) : NULL;
}

const Dataset *data_load_path(Job *job, const char *slot, const char *path, Error *error)
{
    DataSettings settings = {.data = path, .read.id_optional = true};
    const Dataset *dataset = data_peek(job, slot, &settings, error);
    if (!dataset || !check_covariates(dataset, error))
        return NULL;
    for (size_t i = 0; i < dataset->notes.count; i++)
        job_note(job, "%s: %s", dataset->name, dataset->notes.items[i]);
    return dataset;
}

const char *data_key(Job *job, const DataSettings *settings)
{
    Source source = find_source(job_pool(job), settings->data);
    return refined_key(job_pool(job), &source, settings);
}

const char *data_path_key(Job *job, const char *path)
{
    return find_source(job_pool(job), path).stamp;
}

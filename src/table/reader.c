#include "table/sheet.h"

#include <errno.h>
#include <sys/stat.h>

static bool read_cells(Sheet *sheet, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return FAIL(sheet->error, "%s", strerror(errno));
    if ((size_t)status.st_size > MAX_FILE_BYTES)
        return FAIL(sheet->error, "it is over the limit of %zu GB", MAX_FILE_BYTES >> 30);
    return read_delimited(sheet, path);
}

Dataset *dataset_read(Pool *pool, const char *path, const ReadOptions *options,
                      const Monitor *monitor, Error *error)
{
    Sheet *sheet = sheet_new(pool, options, monitor, error);
    if (!read_cells(sheet, path))
        return NULL;
    if (sheet->table.rows == 0) {
        error_set(error, false, "it has a header but no rows of data");
        return NULL;
    }
    if (!sheet_name_columns(sheet) || !sheet_clean(sheet) || !sheet_group(sheet) ||
        !sheet_assign_roles(sheet))
        return NULL;
    Dataset *dataset = sheet->dataset;
    dataset->name = dataset->path = pool_strdup(pool, path);
    dataset->records = &sheet->table;
    dataset->lines = sheet->lines;
    dataset->rows_read = sheet->table.rows;
    dataset->id = sheet->id == NO_COLUMN ? NULL : &sheet->table.columns[sheet->id];
    return dataset;
}

size_t dataset_line(const Dataset *dataset, size_t record)
{
    return dataset->lines[record];
}

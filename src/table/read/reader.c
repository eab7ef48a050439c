#include "table/read/sheet.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *magic;
    size_t offset, length;
    FileFormat format;
    const char *name;
    bool (*read)(Sheet *sheet, const Opened *opened); /* NULL for what pkcov cannot read */
} Signature;

#define MAGIC(bytes, offset) bytes, offset, sizeof(bytes) - 1

/* By content, since a NONMEM data set is often called .dta, and a pipe is not called anything. */
static const Signature signatures[] = {
    {MAGIC("PK\3\4", 0), FORMAT_WORKBOOK, "Excel workbook", read_workbook},
    {MAGIC("HEADER RECORD*******LIB", 0), FORMAT_TRANSPORT, "SAS transport file", read_readstat},
    {MAGIC("\xc2\xea\x81\x60\xb3\x14", 12), FORMAT_SAS, "SAS data set", read_readstat},
    {MAGIC("<stata_dta>", 0), FORMAT_STATA, "Stata data set", read_readstat},
    {MAGIC("\2\1\0", 1), FORMAT_STATA, "Stata data set", read_readstat},
    {MAGIC("\1\1\0", 1), FORMAT_STATA, "Stata data set", read_readstat},
    {MAGIC("\2\1\1", 1), FORMAT_STATA, "Stata data set", read_readstat},
    {MAGIC("$FL2", 0), FORMAT_SPSS, "SPSS data set", read_readstat},
    {MAGIC("$FL3", 0), FORMAT_SPSS, "SPSS data set", read_readstat},
    {MAGIC("\xd0\xcf\x11\xe0", 0),
     .name = "an old or password-protected Excel file; save it as xlsx"},
    {MAGIC("\x1f\x8b", 0), .name = "compressed, or an R data file; unpack it, or write it as CSV"},
    {MAGIC("**COMPRESSED**", 0), .name = "a SAS CPORT file; export it with the XPORT engine"},
    {MAGIC("", 0), FORMAT_DELIMITED, "delimited text", read_delimited},
};

static bool read_opened(Sheet *sheet, Opened *opened)
{
    struct stat status;
    char start[32] = "";
    if (fstat(fileno(opened->file), &status) != 0 ||
        pread(fileno(opened->file), start, sizeof start, 0) < 0)
        return FAIL(sheet->error, "%s", strerror(errno));
    opened->size = (size_t)status.st_size;
    if (opened->size > MAX_FILE_BYTES)
        return FAIL(sheet->error, "it is over the limit of %zu GB", MAX_FILE_BYTES >> 30);
    const Signature *signature = signatures;
    while (memcmp(start + signature->offset, signature->magic, signature->length) != 0)
        signature++;
    if (!signature->read)
        return FAIL(sheet->error, "it is %s", signature->name);
    opened->format = signature->format;
    sheet->dataset->format = signature->name;
    return signature->read(sheet, opened);
}

static bool read_records(Sheet *sheet, const char *path)
{
    Opened opened = {.path = path, .file = fopen(path, "rbe")};
    if (!opened.file)
        return FAIL(sheet->error, "%s", strerror(errno));
    bool read = read_opened(sheet, &opened);
    fclose(opened.file);
    if (!read)
        return false;
    if (sheet->table.rows == 0)
        return FAIL(sheet->error, "it has a header but no rows of data");
    if (!sheet_name_columns(sheet) || !sheet_clean(sheet) || !sheet_group(sheet))
        return false;
    sheet_convert_times(sheet);
    return sheet_assign_roles(sheet);
}

static Dataset *dataset_in(Sheet *sheet)
{
    Dataset *dataset = sheet->dataset;
    dataset->records = &sheet->table;
    dataset->lines = sheet->lines;
    dataset->rows_read = sheet->table.rows;
    dataset->id = sheet->id == NO_COLUMN ? NULL : &sheet->table.columns[sheet->id];
    return dataset;
}

Dataset *dataset_read(Pool *pool, const char *path, const ReadOptions *options,
                      const Monitor *monitor, Error *error)
{
    Sheet *sheet = sheet_new(pool, options, monitor, error);
    if (!read_records(sheet, path)) {
        dataset_advise(sheet->dataset, error);
        return NULL;
    }
    sheet->dataset->name = sheet->dataset->path = pool_strdup(pool, path);
    return dataset_in(sheet);
}

Dataset *dataset_of_numbers(Pool *pool, const Table *table, const uint32_t *lines, size_t id,
                            const ReadOptions *options, Error *error)
{
    static const Monitor unwatched;
    Sheet *sheet = sheet_new(pool, options, &unwatched, error);
    for (size_t i = 0; i < table->width; i++) {
        if (!sheet_add_column(sheet, table->columns[i].name))
            return NULL;
    }
    size_t *firsts = NULL, count = 0;
    for (size_t row = 0; row < table->rows; row++) {
        if (!sheet_add_row(sheet, lines[row]))
            return NULL;
        for (size_t i = 0; i < table->width; i++)
            sheet_set_number(sheet, i, table->columns[i].values[row]);
        if (row == 0 || table->columns[id].values[row] != table->columns[id].values[row - 1])
            PUSH(pool, firsts, count) = row;
    }
    sheet->dataset->subject_count = count;
    PUSH(pool, firsts, count) = table->rows;
    sheet->dataset->first_records = firsts;
    sheet->id = id;
    sheet->dataset->line_word = "data line";
    return sheet_clean(sheet) && sheet_assign_roles(sheet) ? dataset_in(sheet) : NULL;
}

void dataset_advise(const Dataset *dataset, Error *error)
{
    Error cause = *error;
    if (dataset->advice)
        error_set(error, cause.usage, "%s. %s", cause.message, dataset->advice);
}

size_t dataset_line(const Dataset *dataset, size_t record)
{
    return dataset->lines[record];
}

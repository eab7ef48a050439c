/* xlsx, SAS, Stata and SPSS files, written here with libzip and ReadStat. */
#include "pkcov/numeric/random.h"
#include "table/datasets.h"
#include "table/xlsx.h"

#include <readstat.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *xlsx(XlsxParts parts)
{
    assert_true(write_xlsx(test_pool, scratch_path("book.xlsx"), parts));
    return scratch_path("book.xlsx");
}

#define TEXT(text) "<c t='inlineStr'><is><t>" text "</t></is></c>"
#define NUMBER(text) "<c><v>" text "</v></c>"
#define ROW(cells) "<row>" cells "</row>"

TEST(a_worksheet_has_strings_gaps_titles_and_formulas)
{
    const char *path = xlsx((XlsxParts){
        .strings = "<si><t>ID</t></si><si><r><t>W</t></r><r><t>T </t></r><rPh><t>x</t></rPh></si>"
                   "<si><t/></si><si><t>R &amp; D</t></si>",
        .rows = ROW(TEXT(
            "Study 1")) "<row r='3'><c r='B3' t='s'><v>0</v></c><c t='s'><v>1</v></c>" TEXT("SITE")
            TEXT("FED") "</row>"
                        "<x:row r='4'><x:c "
                        "r='B4'><x:v>1</x:v></x:c><c><f>A1</f><v>66.700000000000003</v></c>"
                        "<c t='s'><v>3</v></c><c t='b'><v>1</v></c></x:row>"
                        "<row r='9'><c r='B9'><v>2</v></c><c t='e'><v>#N/A</v></c><c r='Z9' "
                        "s='1'/></row>"});
    const Dataset *dataset = load_path(path, (Asked){0});
    assert_string_equal(covariates_of(dataset), "WT,SITE,FED");
    assert_baselines(dataset, "WT", "66.7 NA");
    assert_baselines(dataset, "SITE", "R & D NA");
    assert_baselines(dataset, "FED", "TRUE NA");
    assert_int_equal(column_of(dataset->subjects, "WT")->decimals, 1);
    assert_int_equal(dataset_line(dataset, 1), 9);
}

TEST(cell_styles_make_dates_and_times)
{
    XlsxParts parts = {
        .styles = "<numFmt numFmtId='164' formatCode='[Red]0.0\" days\"'/>"
                  "<cellStyleXfs><xf numFmtId='14'/></cellStyleXfs><cellXfs><xf numFmtId='0'/>"
                  "<xf numFmtId='14'/><xf numFmtId='20'/><xf numFmtId='164'/></cellXfs>",
        .rows = ROW(TEXT("ID") TEXT("DATE") TEXT("TIME") TEXT("STAY"))
            ROW(NUMBER("1") "<c s='1'><v>45292</v></c><c s='2'><v>0.5</v></c><c s='3'><v>3</v></c>")
                ROW(NUMBER("1") "<c s='1'><v>45293</v></c><c s='2'><v>0.25</v></c>")};
    const Dataset *dataset = load_path(xlsx(parts), (Asked){0});
    assert_records(dataset, "DATE", "2024-01-01 2024-01-02");
    assert_records(dataset, "TIME", "0 18");
    assert_baselines(dataset, "STAY", "3");
    parts.sheets = "<workbookPr date1904='1'/><sheet name='Mac' r:id='a'/>";
    assert_baselines(load_path(xlsx(parts), (Asked){0}), "DATE", "2028-01-02");
}

TEST(sheets_are_chosen_by_name_or_number)
{
    XlsxParts parts = {ROW(TEXT("ID") TEXT("WT")) ROW(NUMBER("1") NUMBER("60")),
                       ROW(TEXT("ID") TEXT("WT")) ROW(NUMBER("1") NUMBER("70"))};
    const char *path = xlsx(parts);
    assert_baselines(load_path(path, (Asked){0}), "WT", "60");
    assert_contains(notes_of(load_path(path, (Asked){0})), "One, Two");
    assert_baselines(load_path(path, (Asked){.read.sheet = "two"}), "WT", "70");
    assert_baselines(load_path(path, (Asked){.read.sheet = "2"}), "WT", "70");
    assert_contains(path_refusal(path, (Asked){.read.sheet = "3"}), "One, Two");
    parts.sheets = "<sheet name='Old' state='hidden' r:id='a'/><sheet name='New' r:id='b'/>";
    assert_baselines(load_path(xlsx(parts), (Asked){0}), "WT", "70");
    assert_contains(path_refusal(xlsx((XlsxParts){0}), (Asked){0}), "{{sheet");
}

TEST(random_sparse_sheets_survive)
{
    for (size_t trial = 0; trial < 30; trial++) {
        Random random;
        random_start(&random, 1, "sheets", trial);
        Texts xml = {0};
        Texts expected[3] = {0};
        texts_add(test_pool, &xml, ROW(TEXT("ID") TEXT("A") TEXT("B") TEXT("D")));
        for (size_t row = 1; row <= 5 + 20 * trial; row++) {
            texts_printf(test_pool, &xml, "<row r='%zu'>" NUMBER("%zu"), 2 * row, row);
            for (int j = 0; j < 3; j++) {
                double value = random_normal(&random);
                bool blank = random_below(&random, 4) == 0;
                texts_printf(test_pool, &expected[j], blank ? "NA" : "%.10g", value);
                if (!blank)
                    texts_printf(test_pool, &xml, "<c r='%c%zu'><v>%.17g</v></c>", 'B' + j, 2 * row,
                                 value);
            }
            texts_add(test_pool, &xml, "</row>");
        }
        const Dataset *dataset =
            load_path(xlsx((XlsxParts){texts_join(test_pool, xml, "")}), (Asked){0});
        for (size_t j = 0; j < 3; j++)
            assert_records(dataset, dataset->records->columns[j + 1].name,
                           texts_join(test_pool, expected[j], " "));
    }
}

static size_t size_of(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return (size_t)status.st_size;
}

TEST(a_workbook_that_is_cut_or_unpacks_too_far_is_refused)
{
    const char *path = xlsx((XlsxParts){ROW(TEXT("WT")) ROW(NUMBER("60"))});
    size_t size = size_of(path);
    char *bytes = read_file(path);
    assert_contains(path_refusal(scratch_bytes("cut.xlsx", bytes, size - 30), (Asked){0}),
                    "cut short");
    /* The unpacked size stands 24 bytes into an entry of the central directory. */
    char *entry = memmem(bytes, size, "PK\1\2", 4);
    assert_non_null(entry);
    entry[24 + 3] = (char)0xf0;
    assert_contains(path_refusal(scratch_bytes("bomb.xlsx", bytes, size), (Asked){0}),
                    "limit of 2 GB");
    assert_contains(path_refusal(xlsx((XlsxParts){"<row><c t='s'><v>7</v></c></row>"}), (Asked){0}),
                    "row 1 is damaged");
}

typedef struct {
    const char *name;
    readstat_error_t (*begin)(readstat_writer_t *, void *, long);
    const char *date_format;
    double new_year; /* 2024-01-01 */
    bool has_labels;
} Package;

static const Package packages[] = {
    {"data.xpt", readstat_begin_writing_xport, "DATE9", 23376},
    {"data.sas7bdat", readstat_begin_writing_sas7bdat, "DATE", 23376},
    {"data.dta", readstat_begin_writing_dta, "%td", 23376, true},
    {"data.sav", readstat_begin_writing_sav, "DATE11", 13923446400, true},
};

static ssize_t write_bytes(const void *bytes, size_t size, void *file)
{
    return (ssize_t)fwrite(bytes, 1, size, file);
}

/* Subject i has WT 60.5 + i, but the third has none. */
static const char *write_package(const Package *package, int rows)
{
    bool spss = package->begin == readstat_begin_writing_sav;
    FILE *file = fopen(scratch_path(package->name), "wb");
    readstat_writer_t *writer = readstat_writer_init();
    readstat_set_data_writer(writer, write_bytes);
    readstat_variable_t *id = readstat_add_variable(writer, "USUBJID", READSTAT_TYPE_STRING, 7);
    readstat_variable_t *weight = readstat_add_variable(writer, "WT", READSTAT_TYPE_DOUBLE, 8);
    readstat_variable_t *sex = readstat_add_variable(writer, "SEX", READSTAT_TYPE_DOUBLE, 8);
    readstat_variable_t *start = readstat_add_variable(writer, "START", READSTAT_TYPE_DOUBLE, 8);
    readstat_variable_set_label(weight, "Weight (kg)");
    readstat_variable_set_format(start, package->date_format);
    if (package->begin == readstat_begin_writing_sas7bdat)
        readstat_variable_set_format(sex, "SEXF");
    if (spss)
        readstat_variable_add_missing_double_value(weight, 999);
    if (package->has_labels) {
        readstat_label_set_t *labels = readstat_add_label_set(
            writer, spss ? READSTAT_TYPE_DOUBLE : READSTAT_TYPE_INT32, "sexes");
        for (int code = 1; code <= 2; code++) {
            if (spss)
                readstat_label_double_value(labels, code, code == 1 ? "male" : "female");
            else
                readstat_label_int32_value(labels, code, code == 1 ? "male" : "female");
        }
        readstat_variable_set_label_set(sex, labels);
    }
    assert_int_equal(package->begin(writer, file, rows), READSTAT_OK);
    for (int i = 0; i < rows; i++) {
        readstat_begin_row(writer);
        readstat_insert_string_value(writer, id, pool_printf(test_pool, "S-%d", i));
        if (i == 2 && !spss)
            readstat_insert_missing_value(writer, weight);
        else
            readstat_insert_double_value(writer, weight, i == 2 ? 999 : 60.5 + i);
        readstat_insert_double_value(writer, sex, 1 + i % 2);
        readstat_insert_double_value(writer, start, package->new_year);
        readstat_end_row(writer);
    }
    assert_int_equal(readstat_end_writing(writer), READSTAT_OK);
    readstat_writer_free(writer);
    fclose(file);
    return scratch_path(package->name);
}

TEST(statistical_packages_keep_labels_dates_and_missing_values)
{
    for (size_t i = 0; i < COUNT_OF(packages); i++) {
        const Dataset *dataset = load_path(write_package(&packages[i], 3), (Asked){0});
        assert_string_equal(covariates_of(dataset), "WT,SEX");
        assert_baselines(dataset, "USUBJID", "S-0 S-1 S-2");
        assert_baselines(dataset, "WT", "60.5 61.5 NA");
        assert_baselines(dataset, "SEX", packages[i].has_labels ? "male female male" : "1 2 1");
        assert_baselines(dataset, "START", "2024-01-01 2024-01-01 2024-01-01");
        assert_near(column_number(column_of(dataset->subjects, "SEX"), 1), 2, 0);
        assert_string_equal(column_of(dataset->subjects, "WT")->unit, "kg");
    }
}

TEST(sas_labels_come_from_the_catalog)
{
    FILE *file = fopen(scratch_path("formats.sas7bcat"), "wb");
    readstat_writer_t *writer = readstat_writer_init();
    readstat_set_data_writer(writer, write_bytes);
    readstat_label_set_t *labels = readstat_add_label_set(writer, READSTAT_TYPE_DOUBLE, "SEXF");
    readstat_label_double_value(labels, 1, "male");
    readstat_label_double_value(labels, 2, "female");
    readstat_begin_writing_sas7bcat(writer, file);
    assert_int_equal(readstat_end_writing(writer), READSTAT_OK);
    readstat_writer_free(writer);
    fclose(file);
    const Dataset *dataset = load_path(write_package(&packages[1], 3), (Asked){0});
    unlink(scratch_path("formats.sas7bcat"));
    assert_baselines(dataset, "SEX", "male female male");
}

TEST(a_cut_file_is_an_error_and_not_a_shorter_table)
{
    for (size_t i = 0; i < COUNT_OF(packages); i++) {
        const char *path = write_package(&packages[i], 50);
        /* Every 80th byte, where a transport file looks most complete, and some between. */
        for (off_t size = (off_t)size_of(path) - 1; size > 40; size--) {
            if (size % 80 != 0 && size % 97 != 0)
                continue;
            assert_int_equal(truncate(path, size), 0);
            path_refusal(path, (Asked){0});
        }
    }
}

TEST(a_transport_file_with_two_data_sets_is_refused)
{
    enum {
        LIBRARY_HEADER = 240
    };
    const char *path = write_package(&packages[0], 3);
    size_t size = size_of(path);
    char *twice = pool_alloc(test_pool, 2, size);
    memcpy(twice, read_file(path), size);
    memcpy(twice + size, twice + LIBRARY_HEADER, size - LIBRARY_HEADER);
    assert_contains(
        path_refusal(scratch_bytes("two.xpt", twice, 2 * size - LIBRARY_HEADER), (Asked){0}),
        "2 data sets");
}

TEST(other_binary_files_are_named)
{
    assert_contains(REFUSAL("\xd0\xcf\x11\xe0\xa1"), "save it as xlsx");
    assert_contains(REFUSAL("\x1f\x8b\x08"), "unpack it");
    assert_contains(path_refusal(scratch_bytes("noise", "\177ELF\0\0\0", 7), (Asked){0}), "binary");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_worksheet_has_strings_gaps_titles_and_formulas),
        cmocka_unit_test(cell_styles_make_dates_and_times),
        cmocka_unit_test(sheets_are_chosen_by_name_or_number),
        cmocka_unit_test(random_sparse_sheets_survive),
        cmocka_unit_test(a_workbook_that_is_cut_or_unpacks_too_far_is_refused),
        cmocka_unit_test(statistical_packages_keep_labels_dates_and_missing_values),
        cmocka_unit_test(sas_labels_come_from_the_catalog),
        cmocka_unit_test(a_cut_file_is_an_error_and_not_a_shorter_table),
        cmocka_unit_test(a_transport_file_with_two_data_sets_is_refused),
        cmocka_unit_test(other_binary_files_are_named),
    };
    return RUN_TESTS(tests);
}

#include "pkcov/numeric/random.h"
#include "support/command.h"
#include "table/datasets.h"

#include <pkcov/numeric/random.h>

/* Each is the same three subjects, as some program or person writes them. */
static const char *const spellings[] = {
    "#ID WT SEX\n1,70.5,F\n2,80,M\n3,.,F\n",
    "ID,WT,SEX\n1 70.5 F\n2 80 M\n3 . F\n",
    "$INPUT ID WT SEX\n1 70.5 F\n2 80 M\n3 . F\n",
    "ID,WT,SEX\n1,70.5,F\n2,80,M\n3,.,F\n\nNotes:\nWT is in kg, at baseline\n",
    "ID,WT,SEX\n1,70.5,F\n2,80,M\n3,,F\n",
    "ID,WT,SEX\r\n1,70.5,F\r\n2,80,M\r\n3,NA,F",
    "ID,WT,SEX\r1,70.5,F\r2,80,M\r3,.,F\r",
    "\xef\xbb\xbfID,WT,SEX\n1,70.5,F\n2,80,M\n3,-99,F\n\x1a",
    "ID;WT;SEX\n1;70,5;F\n2;80;M\n3;;F\n",
    "sep=;\nID;WT;SEX\n1;70.5;F\n2;80;M\n3;#N/A;F\n",
    "ID\tWT\tSEX\n1\t70,5\tF\n2\t80\tM\n3\t\tF\n",
    "ID|WT|SEX\n1|70.5|F\n2|80|M\n3|NaN|F\n",
    "  ID     WT  SEX  \n   1   70.5    F\n   2\t80.     M \n   3      .    F\n",
    "ID WT SEX\n1 70,5 F\n2 80 M\n3 NA F\n",
    "'ID','WT','SEX'\n1,70.5,'F'\n2,80,'M'\n3,,'F'\n",
    "ID, WT, SEX\n1, 70.5, F\n2, 80, M\n3, , F\n",
    "\"ID\",\"WT\",\"SEX\"\n\"1\",\"70,5\",\"F\"\n\"2\",\" 80 \",\"M\"\n\"3\",\"\",\"F\"\n",
    "ID,WT,SEX,\n1,70.5,F,\n2,80,M,\n3,,F,\n",
    "ID,WT,SEX\n1,70.5,F,\n2,80,M,\n3,,F,\n",
    "ID,WT,SEX,\n1,70.5,F\n2,80,M\n3,,F\n",
    ",,,,,,,,,,,\n,ID,WT,SEX,,,,,,,,\n,1,70.5,F,,,,,,,,\n,2,80,M,,,,,,,,\n,3,,F,,,,,,,,\n",
    "ID\tWT\tSEX\n1\t\t70.5\tF\n2\t\t80\t\tM\n3\t\t.\tF\n",
    "\n\nID,WT,SEX\n\n1,70.5,F\n,,\n2,80,M\n   \n3,,F\n\n\n",
    "Study \"A-1\", interim\nExported 2024-01-05\n\nID,WT,SEX\n1,70.5,F\n2,80,M\n3,,F\n",
    "Study 12,,\nSubjects:,3,\nID,WT,SEX\n1,70.5,F\n2,80,M\n3,,F\n",
    "2024\nID,WT,SEX\n1,70.5,F\n2,80,M\n3,,F\n",
    "Age, weight, sex\nID;WT;SEX\n1;70,5;F\n2;80;M\n3;;F\n",
    "Demographics of study 12\nID WT SEX\n1 70.5 F\n2 80 M\n3 . F\n",
    "Subject,Body weight,Gender\nID,WT,SEX\n1,70.5,F\n2,80,M\n3,,F\n",
    "ID,WT,SEX\n,kg,\n1,70.5,F\n2,80,M\n3,,F\n",
    "ID,WT,SEX\n#@,[kg],-\n1,70.5,F\n2,80,M\n3,,F\n",
    "ID,WT (kg),SEX\n1,70.5,F\n2,80,M\n3,,F\n",
    "ID,\"WT\n[kg]\",SEX\n1,70.5,F\n2,80,M\n3,,F\n",
    "ID,WT,SEX\n1,70.5 kg,F\n2,80kg,M\n3,,F\n",
    "\"\",\"ID\",\"WT\",\"SEX\"\n\"1\",1,70.5,\"F\"\n\"2\",2,80,\"M\"\n\"3\",3,NA,\"F\"\n",
    "\"ID\" \"WT\" \"SEX\"\n\"a\" 1 70.5 \"F\"\n\"b\" 2 80 \"M\"\n\"c\" 3 NA \"F\"\n",
    "ID\tWT\tSEX\n4\t1\t70.5\tF\n7\t2\t80\tM\n9\t3\tNA\tF\n",
    "#ID,WT,SEX\n1,70.5,F\n# dropped out, see the report\n2,80,M\n3,,F\n",
    "# made by a script\n# ID WT SEX\n1 70.5 F\n#9 99 F\n2 80 M\n3 . F\n",
    "@ID WT SEX\n1 7.05D1 F\n2 8.0E+01 M\n3 . F\n",
    "CID,WT,SEX\n1,70.5,F\n2,80,M\n3,,F\n",
    "C ID WT SEX\n1 70.5 F\nC 9 99 F\n2 80 M\n3 . F\n",
    "C,Data of study 1,,\nC,ID,WT,SEX\n.,1,70.5,F\nC,9,99,F\n.,2,80,M\n,3,.,F\n",
    "C,ID,WT,SEX\n0,1,70.5,F\nc,9,99,F\n0,2,80,M\n0,3,.,F\n",
    "COMMENT,ID,WT,SEX\n,1,70.5,F\nC,9,99,F\n,2,80,M\n,3,.,F\n",
    "ID,TIME,WT,SEX\n1,0,70.5,F\nC9,0,99,F\n2,0,80,M\n3,0,.,F\n",
    "POPDATA DEC_11\n#ID,WT,SEX\n1,70.5,F\n2,80,M\n3,.,F\n",
    "TABLE NO.  1\n ID WT SEX\n 1.0E+00 7.05E+01 F\nTABLE NO.  1\n ID WT SEX\n 2 80 M\n 3 . F\n",
    "TABLE NO.  1\nID,WT,SEX\n1,70.5,F\nTABLE NO.  2\nID,WT,SEX\n2,80,M\n3,.,F\n",
    "ID,WT,SEX\n1,70.5,F\n2,80,M\n3,,F\nMean,75.25,\nSD,6.7,\n\nSource: the study report\n",
    "ID,WT,SEX\n1,70.5,F\n2,80,M\n3,,F\nConfidential\n",
    "ID,WT,SEX\n1,70.5\u00a0,F\n2,=\"80\",M\n3,,f\n",
    "ID;WT;SEX\n1;70,5;F\n2;80.0;M\n3;;F\n",
};

TEST(every_spelling_reads_the_same)
{
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const Dataset *dataset = LOAD(spellings[i]);
        const Table *subjects = dataset->subjects;
        const char *read = pool_printf(test_pool, "%s", covariates_of(dataset));
        if (strcmp(read, "WT,SEX") == 0)
            read = pool_printf(test_pool, "%s/%s/%s", values_of(subjects, "ID"),
                               values_of(subjects, "WT"), values_of(subjects, "SEX"));
        if (strcmp(read, "1 2 3/70.5 80 NA/F M F") != 0 || column_of(subjects, "WT")->fault)
            fail_msg("read %s from:\n%s", read, spellings[i]);
    }
}

TEST(printed_data_frames_lose_their_row_names_and_split_doses_are_refused)
{
    Texts printed = LINES("   USUBJID WT"), doses = LINES("ID TRT WT");
    for (int row = 1; row <= 12; row++) {
        texts_printf(test_pool, &printed, "%-2d S-%03d %d", row, row, 60 + row);
        texts_printf(test_pool, &doses, "%d %d mg %d", row, 100 + 50 * (row % 3), 60 + row);
    }
    assert_contains(values_of(LOAD(texts_join(test_pool, printed, "\n"))->subjects, "WT"), "61 62");
    assert_contains(REFUSAL(texts_join(test_pool, doses, "\n")), "line 2 has 4 fields");
}

TEST(units_are_kept)
{
    const Dataset *dataset = LOAD("ID,WT,SCR [umol/L],DOSE (planned)\n,kg,,\n1,70,80,5\n");
    assert_string_equal(column_of(dataset->subjects, "WT")->unit, "kg");
    assert_string_equal(column_of(dataset->subjects, "SCR")->unit, "umol/L");
    assert_null(column_of(dataset->subjects, "DOSE (planned)")->unit);
}

TEST(data_are_not_taken_for_headings_or_comments)
{
    assert_baselines(LOAD("x,y,z\na,A,8\nb,A,.\na,B,8\nb,B,9\n"), "z", "8 NA 8 9");
    assert_baselines(LOAD("x,y,z\nb,A,.\na,A,8\na,B,8\nb,B,9\n"), "z", "NA 8 8 9");
    assert_baselines(LOAD("SEX,RACE\nF,White\nM,Black\n"), "RACE", "White Black");
    assert_baselines(LOAD("ID,SEX,WT\nA,M,NA\nB,F,60\nC,F,61\n"), "ID", "A B C");
    assert_baselines(LOAD("ID,WT\n#1,70\n#2,80\n"), "WT", "70 80");
    assert_baselines(LOAD("ID,WT\n101,70\nC102,80\n103,9\n"), "WT", "70 80 9");
    assert_baselines(LOAD("C,WT\nA,70\nC,80\nB,9\n"), "WT", "70 80 9");
    assert_baselines(LOAD("ID,GENO,WT\n1,WT,70\n2,WT,80\n"), "GENO", "WT WT");
    assert_baselines(LOAD("ID,0.5,1,2\n1,3.5,4,5\n2,6.5,7,8\n"), "0.5", "3.5 6.5");
    assert_baselines(LOAD("AGE\n55\n60\n"), "AGE", "55 60");
    assert_baselines(LOAD("WT\n55,5\n60,25\n70,5\n"), "WT", "55.5 60.25 70.5");
    assert_baselines(LOAD("Body weight\n55\n60\n"), "Body weight", "55 60");
    assert_baselines(LOAD("ID\tTRT\n1\t100 mg\n2\t200 mg daily\n"), "TRT", "100 mg 200 mg daily");
    assert_baselines(LOAD("ID,HT,WT\n1,5'10\",70\n2,6'1\",80\n"), "WT", "70 80");
}

TEST(a_file_without_a_header_takes_names)
{
    const char *text = "1 0 70\n1 2 70\n1 4 70\n2 0 80\n2 2 80\n2 4 80\n";
    assert_contains(REFUSAL(text), "{{id V1}}");
    assert_baselines(LOAD(text, .read.id = "V1"), "V3", "70 80");
    assert_baselines(LOAD(text, .read.names = NAMES("ID TIME WT")), "WT", "70 80");
    assert_contains(REFUSAL(text, .read.names = NAMES("A,B,C,D")), "4 names for 3 columns");
    assert_baselines(LOAD(".,1,70\nC,9,99\n.,2,80\n"), "V3", "70 80");
    assert_baselines(LOAD("1,F,70\n2,M,80\n"), "V2", "F M");
}

TEST(every_decision_can_be_corrected)
{
    assert_baselines(LOAD("A,B\nC,D\n1,2\n", .read.header = "1", .read.units = ANSWER_NO,
                          .read.comments = ANSWER_NO, .read.categorical = NAMES("A")),
                     "A", "C 1");
    assert_baselines(LOAD("A,B\n1,2\n", .read.header = "none", .read.comments = ANSWER_NO), "V2",
                     "2");
    assert_baselines(LOAD("A,B;C\n1,5;2\n", .read.separator = SEPARATOR_SEMICOLON), "A,B", "1.5");
    assert_contains(REFUSAL("A,B\n1,2\n", .read.header = "7"), "line 7");
}

TEST(duplicate_names_stay_apart)
{
    const Dataset *dataset = LOAD("ID,WT,wt,wt_2\n1,70,71,72\n");
    assert_string_equal(covariates_of(dataset), "WT,wt_3,wt_2");
    assert_contains(notes_of(dataset), "column 3");
}

TEST(an_unquoted_comma_is_an_error_with_both_counts)
{
    assert_contains(REFUSAL("ID,TRT,WT\n1,100 mg (PO, QD),70\n"),
                    "line 2 has 4 fields, but the header has 3");
    assert_contains(REFUSAL("a,b,c\n1,2,3,4,5\n6,7,8,9,0\n"), "line 2 has 5 fields");
    assert_contains(REFUSAL("ID,WT\n1,70,5\n2,80,5\n3,60,1\n"), "line 2 has 3 fields");
    assert_contains(REFUSAL("ID,WT,HT\n1,70,170\n2,70,5,\n3,60,160\n"), "line 3 has 4 fields");
    assert_contains(REFUSAL("ID TRT WT\n1 100 mg 70\n2 200 mg 80\n"), "line 2 has 4 fields");
    assert_contains(REFUSAL("ID,WT,HT\n1,70\n2,80,180\n3,60,160\n"), "line 2 has 2 fields");
    assert_contains(REFUSAL("ID,WT,HT\n1,70,170\n2,80,180\n3"), "line 4 has 1 field,");
    assert_contains(REFUSAL("ID,WT,HT\nA-1,70,170\nA-2,80,180\nA-"), "line 4 has 1 field,");
}

TEST(lines_are_counted_through_quotes_and_blanks)
{
    const Dataset *dataset = LOAD("ID,NOTE\r\n\r\n1,\"two\r\nlines, \"\"quoted\"\"\"\r\n2,x\r\n");
    assert_int_equal(dataset_line(dataset, 0), 3);
    assert_int_equal(dataset_line(dataset, 1), 5);
}

TEST(an_open_quote_does_not_swallow_rows)
{
    assert_contains(REFUSAL("ID,TRT\n1,a\n2,\"b\n3,c\n"), "line 3 opens a quote");
    assert_contains(REFUSAL("ID,TRT\n1,\"a\n2,b\n3,\"c\"\n4,d\n"), "line 2 opens a quote");
    assert_contains(REFUSAL("ID,TRT,WT\n1,\"a,70\n2,b,80\n3,c\",90\n"), "line 2 opens a quote");
}

TEST(thousands_are_read_only_where_they_are_certain)
{
    assert_baselines(LOAD("WT,PLT\n70.5,\"1,250\"\n80,900\n"), "PLT", "1250 900");
    assert_baselines(LOAD("WT;PLT\n70,5;1.250\n80;1 250,5\n"), "PLT", "1250 1250.5");
    assert_baselines(LOAD("ID;WT\n1;1,250\n2;3,400\n"), "WT", "1.25 3.4");
    const char *doubtful = "ID\tWT\n1\t1,250\n2\t3,400\n";
    assert_contains(column_of(LOAD(doubtful)->subjects, "WT")->fault, "{{decimal");
    assert_baselines(LOAD(doubtful, .read.decimal = DECIMAL_COMMA), "WT", "1.25 3.4");
    assert_baselines(LOAD(doubtful, .read.decimal = DECIMAL_POINT), "WT", "1250 3400");
    /* One decimal comma does not make thousands of a column that has decimal points. */
    assert_baselines(LOAD("WT;SCR\n70,5;1.125\n80,5;0.875\n60,5;1.2\n"), "SCR", "1.125 0.875 1.2");
    assert_baselines(LOAD("WT;SCR\n70.5;1,125\n80.5;0,875\n60.5;1\n"), "SCR", "1.125 0.875 1");
}

TEST(text_is_utf8_unless_stated)
{
    const char *latin = "ID,SITE\n1,Lund\n2,Malm\xf6\n";
    assert_contains(REFUSAL(latin), "line 3 is not UTF-8");
    assert_contains(REFUSAL(latin), "{{encoding");
    assert_baselines(LOAD(latin, .read.encoding = "windows-1252"), "SITE", "Lund Malm\u00f6");
    assert_contains(REFUSAL(latin, .read.encoding = "ascii"), "line 3 is not ascii");
    assert_contains(REFUSAL(latin, .read.encoding = "martian"), "no encoding");
    static const char wide[] = "\xff\xfeW\0T\0\n\0007\0000\0\n";
    const char *path = scratch_bytes("wide.txt", wide, sizeof wide);
    assert_contains(path_refusal(path, (Asked){0}), "{{encoding UTF-16}}");
    assert_baselines(load_path(path, (Asked){.read.encoding = "UTF-16"}), "WT", "70");
}

static char *repeated(const char *start, const char *piece, size_t count, const char *end)
{
    char *text = pool_alloc(test_pool, strlen(start) + strlen(piece) * count + strlen(end) + 1, 1);
    char *at = stpcpy(text, start);
    for (size_t i = 0; i < count; i++)
        at = stpcpy(at, piece);
    stpcpy(at, end);
    return text;
}

TEST(limits_are_refused_and_real_sizes_are_not)
{
    assert_contains(REFUSAL(""), "empty");
    assert_contains(REFUSAL("ID,WT\n"), "no rows");
    assert_contains(REFUSAL("a b\nID\n", .read.header = "2", .read.separator = SEPARATOR_SPACE),
                    "no rows");
    assert_contains(REFUSAL(repeated("ID", ",x", MAX_COLUMNS, "\n1\n")), "20000 columns");
    assert_contains(REFUSAL(repeated("ID,A\n1,", "x", MAX_FIELD_BYTES + 1, "\n")), "line 2");
    assert_contains(REFUSAL(repeated("ID,A\n1,\"", "x\n", 2 * (size_t)MAX_FIELD_BYTES, "")),
                    "quote");
    const char *wide = repeated(repeated("ID", ",x", 2500, "\n1"), ",2.5", 2500, "\n");
    assert_baselines(LOAD(wide), "x_2500", "2.5");
}

typedef struct {
    Team *team;
    size_t done, total;
} Watcher;

static void stop_at_first_report(void *context, size_t done, size_t total)
{
    Watcher *watcher = context;
    *watcher = (Watcher){watcher->team, done, total};
    team_set_cancelled(watcher->team, true);
}

TEST(reading_reports_progress_and_can_be_stopped)
{
    const char *path = scratch_file("long.csv", repeated("A,B\n", "1.5,2.5\n", 300000, ""));
    Watcher watcher = {team_new(1)};
    Monitor monitor = {watcher.team, stop_at_first_report, &watcher};
    Error error;
    assert_null(dataset_read(test_pool, path, &(ReadOptions){0}, &monitor, &error));
    assert_contains(error.message, "stopped");
    assert_int_equal(watcher.total, 2400004);
    assert_in_range(watcher.done, 1, watcher.total / 2);
    team_free(watcher.team);
}

static const char *random_field(Random *random, size_t column, char mark, const char **expected)
{
    static const char *const words[] = {"F",          "two words", "a,b", "x;y",
                                        "say \"hi\"", "\u00e5r",   "p|q"};
    if (column % 3 == 2) {
        *expected = words[random_below(random, COUNT_OF(words))];
        return strchr(*expected, '"') ? "\"say \"\"hi\"\"\""
                                      : pool_printf(test_pool, "\"%s\"", *expected);
    }
    *expected = "NA";
    if (random_below(random, 10) == 0)
        return random_below(random, 2) ? "NA" : ".";
    double value = ((double)random_below(random, 200000) - 2000) / 100;
    char *field = pool_printf(test_pool, random_below(random, 4) ? "%.2f" : "%.6E", value);
    *strchr(field, '.') = mark;
    *expected = pool_printf(test_pool, "%.10g", value);
    return field;
}

TEST(random_tables_survive_any_dialect)
{
    static const char *const separators[] = {",", ";", "\t", "|", "   ", ", "};
    static const char *const endings[] = {"\n", "\r\n", "\r", "\n\n"};
    static const char *const titles[] = {"", "\xef\xbb\xbf", "Study 7, final\n", "# a; b\n\n"};
    for (size_t trial = 0; trial < 300; trial++) {
        Random random;
        random_start(&random, 1, "dialects", trial);
        const char *separator = separators[random_below(&random, COUNT_OF(separators))];
        const char *ending = endings[random_below(&random, COUNT_OF(endings))];
        char mark = *separator != ',' && random_below(&random, 2) ? ',' : '.';
        size_t width = 1 + random_below(&random, 6);
        size_t rows = trial % 100 ? 2 + random_below(&random, 20) : 700;
        Texts pieces = {0};
        Texts expected[6] = {0};
        texts_printf(test_pool, &pieces, "%sID", titles[random_below(&random, COUNT_OF(titles))]);
        for (size_t j = 0; j < width; j++)
            texts_printf(test_pool, &pieces, "%sX%zu", separator, j);
        for (size_t row = 0; row < rows; row++) {
            texts_printf(test_pool, &pieces, "%s%zu", ending, row + 1);
            for (size_t j = 0; j < width; j++) {
                const char *value;
                texts_printf(test_pool, &pieces, "%s%s", separator,
                             random_field(&random, j, mark, &value));
                texts_add(test_pool, &expected[j], value);
            }
        }
        const Dataset *dataset = LOAD(texts_join(test_pool, pieces, ""));
        if (dataset->records->width != width + 1 || !dataset->id)
            fail_msg("misread:\n%s", texts_join(test_pool, pieces, ""));
        for (size_t j = 0; j < width; j++)
            assert_records(dataset, pool_printf(test_pool, "X%zu", j),
                           texts_join(test_pool, expected[j], " "));
    }
}

/* With comments, repeated headers, words that come late, and notes that span lines. */
static const char *long_file(const char *name, const char *ending, size_t faulty)
{
    Random random;
    random_start(&random, 1, "long file", 0);
    Texts lines = {0};
    texts_add(test_pool, &lines, "ID,WT,SITE,NOTE");
    for (size_t i = 1; i <= 40000; i++) {
        size_t luck = random_below(&random, 1000);
        if (luck < 2 && i > 9000)
            texts_add(test_pool, &lines, luck ? "# checked, twice" : "ID,WT,SITE,NOTE");
        texts_printf(test_pool, &lines, "%zu,%zu.5,S%zu,%s%s", i, 50 + luck % 50,
                     random_below(&random, 1 + i / 2000),
                     i > 20000 && luck > 500 ? "\"seen\n7, \"\"8\"\"\nagain\"" : "none",
                     i == faulty ? ",1" : "");
    }
    return scratch_file(name, texts_join(test_pool, lines, ending));
}

TEST(threads_read_what_one_thread_reads)
{
    const char *paths[] = {long_file("unix.csv", "\n", 0), long_file("dos.csv", "\r\n", 0),
                           long_file("faulty.csv", "\n", 33333)};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Outcome one =
            run_shell("pkcov describe %s --table rows --format csv --threads 1", paths[i]);
        Outcome three =
            run_shell("pkcov describe %s --table rows --format csv --threads 3", paths[i]);
        assert_int_equal(one.status, i == 2);
        assert_contains(one.err, i == 2 ? "has 5 fields" : "Comments and totals skipped");
        assert_string_equal(three.err, one.err);
        assert_true(strcmp(three.out, one.out) == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_reads_the_same),
        cmocka_unit_test(printed_data_frames_lose_their_row_names_and_split_doses_are_refused),
        cmocka_unit_test(units_are_kept),
        cmocka_unit_test(data_are_not_taken_for_headings_or_comments),
        cmocka_unit_test(a_file_without_a_header_takes_names),
        cmocka_unit_test(every_decision_can_be_corrected),
        cmocka_unit_test(duplicate_names_stay_apart),
        cmocka_unit_test(an_unquoted_comma_is_an_error_with_both_counts),
        cmocka_unit_test(lines_are_counted_through_quotes_and_blanks),
        cmocka_unit_test(an_open_quote_does_not_swallow_rows),
        cmocka_unit_test(thousands_are_read_only_where_they_are_certain),
        cmocka_unit_test(text_is_utf8_unless_stated),
        cmocka_unit_test(limits_are_refused_and_real_sizes_are_not),
        cmocka_unit_test(reading_reports_progress_and_can_be_stopped),
        cmocka_unit_test(random_tables_survive_any_dialect),
        cmocka_unit_test(threads_read_what_one_thread_reads),
    };
    return RUN_TESTS(tests);
}

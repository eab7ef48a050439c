/*
 * Other people's NONMEM runs, against NONMEM's own results. PKCOV_RUNS names a folder that has
 * NAME/model.ctl with its data and results for each; docs/nonmem.md says more.
 */
#include "pkcov/base/files.h"
#include "pkcov/pk/control.h"
#include "support/command.h"

#include <stdlib.h>

typedef struct {
    const char *name, *folder, *path;
    const Control *control; /* NULL if it is refused */
    ControlResults results;
    bool minimised, solved; /* by NONMEM; with an ODE solver */
} Run;

static Run *list_runs(size_t *count)
{
    const char *root = getenv("PKCOV_RUNS");
    if (!root || !*root)
        skip();
    Texts names = folder_list(test_pool, root);
    Run *runs = NULL;
    for (size_t i = 0; i < names.count; i++) {
        const char *folder = pool_printf(test_pool, "%s/%s", root, names.items[i]);
        Run run = {names.items[i], folder, pool_printf(test_pool, "%smodel.ctl", folder)};
        if (!file_exists(run.path) || !(run.control = control_read(test_pool, run.path, NULL)))
            continue;
        Model model = run.control->model;
        run.results = control_read_results(test_pool, run.control, &model);
        run.solved = program_facts(model.program)->source.des.text;
        run.minimised = strstr(read_file(pool_printf(test_pool, "%smodel.lst", folder)),
                               "MINIMIZATION SUCCESSFUL");
        if (isfinite(run.results.ofv) && !run.control->sampled)
            PUSH(test_pool, runs, *count) = run;
    }
    assert_true(*count > 0);
    return runs;
}

static double ofv_of(const Run *run, const char *options)
{
    Csv csv = csv_read(pkcov("fit %s %s --covariance none --format csv", run->path, options));
    return csv_number(csv, csv_row(csv, "parameter=OFV"), "estimate");
}

/* Three digits move an OFV upwards, by an amount that depends on the model. */
TEST(the_final_values_give_nonmems_ofv)
{
    size_t count = 0, misses = 0;
    const Run *runs = list_runs(&count);
    for (const Run *run = runs; run < runs + count; run++) {
        double gap = ofv_of(run, "--evaluate") - run->results.ofv;
        bool missed = !(fabs(gap) <= (run->solved ? 0.5 : 0.05));
        misses += missed;
        if (missed)
            print_message("%s is off by %.3f\n", run->name, gap);
        assert_true(gap > -0.5 && gap < (run->results.rounded ? 3 : 0.5));
    }
    print_message("%zu of %zu agree\n", count - misses, count);
    assert_true(17 * misses <= count);
}

TEST(the_initial_values_lead_to_nonmems_optimum)
{
    size_t count = 0, tried = 0, misses = 0;
    const Run *runs = list_runs(&count);
    for (const Run *run = runs; run < runs + count; run++) {
        double gap = run->minimised ? ofv_of(run, "--initial") - run->results.ofv : 0;
        tried += run->minimised;
        misses += !(gap <= 0.1);
        if (!(gap <= 0.1))
            print_message("%s ends %.3f above\n", run->name, gap);
    }
    print_message("%zu of %zu arrive\n", tried - misses, tried);
    assert_true(10 * misses <= tried);
}

/* The last table in a file of NONMEM's. */
static Csv table_in(const char *path)
{
    Texts lines = text_split(test_pool, read_file(path), "\r\n");
    Csv csv = {0};
    for (size_t i = 0; i + 1 < lines.count && strncmp(lines.items[0], "TABLE NO", 8) == 0; i++) {
        Texts words = text_split(test_pool, lines.items[i + 1], " ,");
        if (strncmp(lines.items[i], "TABLE NO", 8) == 0)
            csv = (Csv){words};
        else if (words.count == csv.header.count)
            PUSH(test_pool, csv.rows, csv.count) = words;
    }
    return csv;
}

static double worst_gap(Csv own, const char *column, Csv table, const char *theirs,
                        const size_t *rows, bool relative)
{
    double worst = 0;
    for (size_t j = 0; j < own.count && texts_find(table.header, theirs) >= 0; j++) {
        double expected = csv_number(table, rows ? rows[j] : j, theirs);
        worst = fmax(worst, fabs(csv_number(own, j, column) - expected) /
                                (relative ? fabs(expected) + 1e-3 : 1));
    }
    return worst;
}

/* Without the .phi, which would lend the search its answer. */
static const char *evaluation(const Run *run, const char *table)
{
    return pkcov("fit %s --evaluate --derive UNUSED=1 --table %s --format csv", run->path, table);
}

static size_t *sample_rows(const Run *run, size_t *total)
{
    Model model = run->control->model;
    const ControlData *data =
        control_read_data(test_pool, run->control, run->control->data_path, NULL);
    const Records *records = control_records(
        test_pool, run->control, data,
        control_dataset(test_pool, run->control, data, &(ReadOptions){0}, NULL), &model, NULL);
    size_t *rows = NULL, count = 0;
    for (*total = 0; *total < data->rows; ++*total) {
        if (records->items[*total].observation)
            PUSH(test_pool, rows, count) = *total;
    }
    return rows;
}

/* Tables have five digits, and NONMEM's etas about three. */
TEST(predictions_residuals_and_etas_are_nonmems)
{
    size_t count = 0, checked = 0, misses = 0;
    const Run *runs = list_runs(&count);
    for (const Run *run = runs; run < runs + count; run++) {
        Texts files = folder_list(test_pool, run->folder);
        for (size_t i = 0; i < files.count && !run->results.rounded &&
                           !program_facts(run->control->model.program)->has_likelihood;
             i++) {
            Csv table = table_in(pool_printf(test_pool, "%s%s", run->folder, files.items[i]));
            size_t total = 0, *rows = table.count ? sample_rows(run, &total) : NULL;
            double worst = 0;
            if (text_same(files.items[i], "model.phi") &&
                run->control->model.method.kind != METHOD_FO) {
                Csv own = csv_read(evaluation(run, "individuals"));
                for (size_t a = 0; a < run->control->model.eta_count && own.count == table.count;
                     a++)
                    worst = fmax(worst,
                                 worst_gap(own, own.header.items[1 + a], table,
                                           pool_printf(test_pool, "ETA(%zu)", a + 1), NULL, false));
            } else if (table.count == total && texts_find(table.header, "PRED") >= 0) {
                Csv own = csv_read(evaluation(run, "predictions"));
                worst = fmax(10 * worst_gap(own, "PRED", table, "PRED", rows, true),
                             fmax(worst_gap(own, "IPRED", table, "IPRED", rows, true),
                                  worst_gap(own, "CWRES", table, "CWRES", rows, false)));
            } else {
                continue;
            }
            checked++;
            misses += !(worst < 0.01);
            if (!(worst < 0.01))
                print_message("%s%s differs by %.3g\n", run->name, files.items[i], worst);
        }
    }
    print_message("%zu of %zu files agree\n", checked - misses, checked);
    assert_true(checked > 0 && 10 * misses <= checked);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_final_values_give_nonmems_ofv),
        cmocka_unit_test(the_initial_values_lead_to_nonmems_optimum),
        cmocka_unit_test(predictions_residuals_and_etas_are_nonmems),
    };
    return RUN_TESTS(tests);
}

/* The views that go step by step add up to what the batch commands give. */
#include "support/command.h"

#include <math.h>

static double item(Csv csv, const char *name, const char *column)
{
    return csv_number(csv, csv_row(csv, "item=%s", name), column);
}

TEST(the_moves_make_the_first_subject_and_the_steps_the_scores)
{
    static const char *const methods[] = {"bs", "mvnd", "cd", "seq"};
    for (size_t m = 0; m < COUNT_OF(methods); m++) {
        const char *story = pool_printf(
            test_pool, "compare hypertension --seed 7 --focus %s --format csv", methods[m]);
        Csv generated = csv_read(pkcov("generate hypertension --seed 7 --method %s", methods[m]));
        Csv moved = {0}, shown;
        for (size_t step = 1;; step++, moved = shown) {
            shown = csv_read(pkcov("%s --table subject --step %zu", story, step));
            if (!text_same(csv_text(shown, csv_row(shown, "item=CRCL"), "value"), "?"))
                break;
        }
        Csv last_move = moved.count ? moved : shown;
        static const char *const numbers[] = {"AGE", "WT", "SCR"};
        for (size_t k = 0; k < COUNT_OF(numbers); k++) {
            double value = item(last_move, numbers[k], "value");
            assert_near(value, item(shown, numbers[k], "value"), 1e-6);
            /* generate rounds, and spreads seq's draws evenly, which compare must not. */
            if (!text_same(methods[m], "seq"))
                assert_near(value, csv_number(generated, 0, numbers[k]), k ? 0.05 : 0.5);
        }

        Csv end = csv_read(pkcov("%s --table subject --step 999", story));
        Csv batch = csv_read(pkcov("%s --table statistics", story));
        size_t row = csv_row(batch, "method=%s,covariate=AGE,statistic=sd", methods[m]);
        assert_near(item(end, "rbias", "value"), csv_number(batch, row, "rbias"), 1e-6);
        assert_near(item(end, "rrmse", "value"), csv_number(batch, row, "rrmse"), 1e-6);
    }
}

TEST(the_tally_of_all_studies_is_the_batch_result)
{
    const char *design = "select --at-correlation 0.8 --at-p-true 1 --replicates 500 --format csv";
    Csv tally = csv_read(pkcov("%s --step 500 --table tally", design));
    Csv picks = csv_read(pkcov("%s --table picks", design));
    static const char *const methods[] = {"ffem", "sscm", "pacs"};
    for (size_t m = 0; m < COUNT_OF(methods); m++) {
        size_t own = csv_row(tally, "method=%s", methods[m]),
               row = csv_row(picks, "method=%s", methods[m]);
        assert_near(csv_number(tally, own, "right"), csv_number(picks, row, "right"), 1e-6);
        assert_near(csv_number(tally, own, "coefficient"), csv_number(picks, row, "if_true"), 1e-6);
    }
    assert_near(csv_number(tally, csv_row(tally, "method=power"), "right"),
                100 * csv_number(csv_read(pkcov("%s --table scenario", design)), 0, "power"), 1e-6);
}

TEST(the_subjects_of_a_study_give_its_slope)
{
    const char *design = "select --at-subjects 30 --at-p-true 1 --step 1 --seed 5 --format csv";
    Csv subjects = csv_read(pkcov("%s --table subjects", design));
    double x = 0, y = 0, xx = 0, xy = 0, n = (double)subjects.count;
    for (size_t i = 0; i < subjects.count; i++) {
        x += csv_number(subjects, i, "x");
        y += csv_number(subjects, i, "log_cl");
        xx += pow(csv_number(subjects, i, "x"), 2);
        xy += csv_number(subjects, i, "x") * csv_number(subjects, i, "log_cl");
    }
    assert_int_equal(subjects.count, 30);
    Csv tally = csv_read(pkcov("%s --table tally", design));
    assert_near((xy - x * y / n) / (xx - x * x / n),
                csv_number(tally, csv_row(tally, "method=ffem"), "coefficient"), 1e-6);
}

TEST(the_walk_goes_downhill_to_the_fit)
{
    Csv walk = csv_read(
        pkcov("fit theophylline --try-cl 9 --try-v 12 --iteration 999 --table walk --format csv"));
    const char *estimates = pkcov("fit theophylline --table overview --format csv");
    assert_true(walk.count > 2);
    for (size_t i = 1; i < walk.count; i++)
        assert_true(csv_number(walk, i, "ofv") > csv_number(walk, i - 1, "ofv"));
    /* Steps of under 0.01 are not shown. */
    assert_near(csv_number(walk, 0, "ofv"), item(csv_read(estimates), "OFV", "value"), 0.02);
    assert_near(csv_number(walk, walk.count - 1, "CL"), 9, 1e-9);
}

TEST(a_patient_goes_from_the_population_to_the_fit_s_own_estimate)
{
    const char *fit =
        "fit phenobarbital --effect CL:WT:power --subject 25 --target 25 --every 12 --format csv";
    Csv none = csv_read(pkcov("%s --levels 0 --table patient", fit));
    Csv all = csv_read(pkcov("%s --levels 99 --table patient", fit));
    Csv individuals = csv_read(pkcov("%s --table individuals", fit));
    assert_near(item(none, "CL", "patient"), item(none, "CL", "population"), 1e-12);
    assert_near(item(none, "CL", "shrinkage"), 100, 1e-6);
    double clearance = csv_number(individuals, 24, "CL");
    assert_near(item(all, "CL", "patient"), clearance, 1e-4 * clearance);
    assert_near(item(all, "dose", "patient"), 25 * 12 * clearance, 1e-3);
}

TEST(the_playground_agrees_with_the_closed_form)
{
    Csv numbers = csv_read(
        pkcov("playground --route bolus --dose 300 --interval 8 --cl 4 --v 30 --format csv"));
    double left = exp(-8 * 4 / 30.0);
    assert_near(item(numbers, "half-life", "value"), M_LN2 * 30 / 4, 1e-7);
    assert_near(item(numbers, "accumulation", "value"), 1 / (1 - left), 1e-7);
    assert_near(item(numbers, "peak", "value"), 10 / (1 - left), 1e-7);
    assert_near(item(numbers, "trough", "value"), 10 * left / (1 - left), 1e-7);
}

TEST(a_study_from_the_playground_gives_its_values_back)
{
    const char *path = scratch_path("study.csv");
    pkcov("playground --cl 5 --v 80 --ka 0.8 --subjects 400 --table records -o %s", path);
    const char *text =
        pkcov("fit %s --error proportional --iiv CL,V --effect CL:WT:power:70 --effect "
              "V:WT:power:70 --table estimates --format csv | cut -d, -f1-3",
              path);
    Csv estimates = csv_read(text);
    static const struct {
        const char *name;
        double truth;
    } values[] = {{"CL", 5},
                  {"V", 80},
                  {"KA", 0.8},
                  {"CL:WT:power", 0.75},
                  {"omega2_CL", 0.0606},
                  {"sd_proportional", 0.1}};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        size_t row = csv_row(estimates, "parameter=%s", values[i].name);
        assert_near(csv_number(estimates, row, "estimate"), values[i].truth,
                    3.5 * csv_number(estimates, row, "se"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_moves_make_the_first_subject_and_the_steps_the_scores),
        cmocka_unit_test(the_tally_of_all_studies_is_the_batch_result),
        cmocka_unit_test(the_subjects_of_a_study_give_its_slope),
        cmocka_unit_test(the_walk_goes_downhill_to_the_fit),
        cmocka_unit_test(a_patient_goes_from_the_population_to_the_fit_s_own_estimate),
        cmocka_unit_test(the_playground_agrees_with_the_closed_form),
        cmocka_unit_test(a_study_from_the_playground_gives_its_values_back),
    };
    return RUN_TESTS(tests);
}

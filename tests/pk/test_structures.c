/* The less usual structures that options give, and every model's way to NONMEM and back. */
#include "pkcov/numeric/random.h"
#include "support/command.h"

#include <gsl/gsl_cdf.h>

static double estimate(const char *arguments, const char *name)
{
    Csv csv = csv_read(pkcov("fit %s --format csv", arguments));
    return csv_number(csv, csv_row(csv, "parameter=%s", name), "estimate");
}

static double level_at(double time, const char *options)
{
    const char *data = scratch_file(
        "one.csv", pool_printf(test_pool, "ID,TIME,AMT,DV,PMA\n1,0,100,.,40\n1,%g,.,1,40\n", time));
    return csv_number(
        csv_read(pkcov("fit %s --iiv none --error additive --value V=10,sd_additive=1 --evaluate "
                       "--table predictions --format csv %s",
                       data, options)),
        0, "IPRED");
}

TEST(each_structure_has_its_closed_form)
{
    assert_near(level_at(3, "--absorption zero-order --value CL=1,D=2 --fix F=0.5"),
                25 * (1 - exp(-0.2)) * exp(-0.1), 1e-8);
    /* With every rate at 2, the dose passes five like compartments and so follows a gamma density.
     */
    assert_near(level_at(3, "--absorption transit --transits 3 --value CL=20,KA=2,MTT=1.5"),
                10 * pow(6, 4) * exp(-6) / 24, 1e-8);
    double level =
        level_at(5, "--absorption none --elimination michaelis-menten --value VMAX=10,KM=1");
    assert_near(log(10 / level) + 10 - level, 5, 1e-4);
    double share = 1 / (1 + pow(47.7 / 40, 3.4));
    assert_near(level_at(5, "--absorption none --value CL=1 --effect CL:PMA:sigmoid=47.7/3.4"),
                10 * exp(-0.5 * share), 1e-8);
    assert_near(level_at(5, "--absorption none --value CL=1 --effect CL:PMA:emax:80=20"),
                10 * exp(-0.5 * (40.0 / 60) / (80.0 / 100)), 1e-8);
}

TEST(a_censored_sample_counts_by_its_chance_however_it_is_written)
{
    double exact = pow(9 - 10 * exp(-0.1), 2) - 2 * log(gsl_cdf_ugaussian_P(2 - 10 * exp(-2)));
    static const char *const rows[] = {"0.4,0,0", "BLQ,0,0", "<2,0,0", "2,1,0", ".,1,1"};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *data = scratch_file(
            "blq.csv",
            pool_printf(test_pool,
                        "ID,TIME,AMT,DV,BLQ,MDV\n1,0,100,.,0,1\n1,1,.,9,0,0\n1,20,.,%s\n",
                        rows[i]));
        assert_near(estimate(pool_printf(test_pool,
                                         "%s --lloq 2 --iiv none --error additive --value "
                                         "CL=1,V=10,sd_additive=1 --evaluate",
                                         data),
                             "OFV"),
                    exact, 1e-7);
    }
}

typedef enum {
    PLAIN,
    ZERO_ORDER,
    SATURABLE,
    OCCASIONS,
    MATURING,
} Kind;

static double true_level(Kind kind, double dose, double clearance, double volume, double time)
{
    double rate = clearance / volume, level = dose / volume;
    if (kind == ZERO_ORDER)
        return dose / 2.5 / clearance * (1 - exp(-rate * fmin(time, 2.5))) *
               exp(-rate * fmax(time - 2.5, 0));
    for (int step = 0; kind == SATURABLE && step < 20000; step++)
        level -= 4 * rate * level / (2 + level) * time / 20000;
    return kind == SATURABLE ? level : level * exp(-rate * time);
}

/* Synthetic: CL 2 and V 20 with SDs of 0.25, and 10% error. */
static const char *simulated(Kind kind, size_t subjects)
{
    static const double times[] = {0.5, 1, 2, 4, 8, 16, 24};
    Random random;
    random_start(&random, 1, "structures", kind);
    Texts lines = {0};
    texts_add(test_pool, &lines, "ID,TIME,AMT,DV,EVID,OCC,PMA,SEX");
    for (size_t i = 1; i <= subjects; i++) {
        double clearance = 2 * exp(0.25 * random_normal(&random)),
               volume = 20 * exp(0.25 * random_normal(&random));
        double age = round(28 * pow(5, random_uniform(&random))), dose = i % 2 ? 100 : 300;
        clearance /= kind == MATURING ? 1 + pow(48 / age, 3) : 1;
        for (int occasion = 1; occasion <= (kind == OCCASIONS ? 3 : 2); occasion++) {
            double own = clearance * exp(kind == OCCASIONS ? 0.3 * random_normal(&random) : 0);
            const char *rest = pool_printf(test_pool, "%d,%g,%s", occasion, age, i % 3 ? "F" : "M");
            texts_printf(test_pool, &lines, "%zu,0,%g,.,4,%s", i, dose, rest);
            for (size_t j = 0; j < COUNT_OF(times); j++)
                texts_printf(test_pool, &lines, "%zu,%g,.,%.5g,0,%s", i, times[j],
                             true_level(kind, dose, own, volume, times[j]) *
                                 exp(0.1 * random_normal(&random)),
                             rest);
        }
    }
    return scratch_file("study.csv", texts_join(test_pool, lines, "\n"));
}

/* To four standard errors. */
static void check_recovery(Kind kind, const char *options, const char *name, double truth)
{
    Csv csv = csv_read(pkcov("fit %s %s --error log --format csv", simulated(kind, 40), options));
    size_t row = csv_row(csv, "parameter=%s", name);
    assert_true(csv_number(csv, row, "se") < 0.3 * truth);
    assert_near(csv_number(csv, row, "estimate"), truth, 4 * csv_number(csv, row, "se"));
}

TEST(fits_find_the_truth_of_simulated_studies)
{
    check_recovery(ZERO_ORDER, "--absorption zero-order", "D", 2.5);
    check_recovery(SATURABLE, "--absorption none --elimination michaelis-menten", "KM", 2);
    check_recovery(OCCASIONS, "--absorption none --iov CL", "kappa2_CL", 0.09);
    check_recovery(MATURING, "--absorption none --effect CL:PMA:sigmoid", "CL:PMA:sigmoid-half",
                   48);
    check_recovery(PLAIN, "--absorption none --lloq 2.5", "CL", 2);
}

static double number_of(const char *arguments, const char *name)
{
    Csv csv = csv_read(pkcov("fit %s --covariance none --format csv", arguments));
    return csv_number(csv, csv_row(csv, "parameter=%s", name), "estimate");
}

TEST(saturation_that_the_data_do_not_show_leaves_the_linear_fit_and_not_its_twin)
{
    assert_near(number_of("theophylline --elimination michaelis-menten", "V"),
                number_of("theophylline", "V"), 0.3);
}

TEST(a_transit_fit_is_as_good_as_one_from_a_start_in_its_other_basin)
{
    assert_near(
        number_of("warfarin --absorption transit", "OFV"),
        number_of(
            "warfarin --absorption transit --value KA=2.1,MTT=1.12,omega2_KA=1.38,omega2_MTT=0.4",
            "OFV"),
        0.01);
}

TEST(the_predictive_check_has_strata_and_the_share_below_the_limit)
{
    Csv csv = csv_read(pkcov("fit %s --absorption none --error log --lloq 2.5 --stratify SEX "
                             "--table percentiles --format csv",
                             simulated(PLAIN, 40)));
    size_t inside = 0;
    for (size_t row = 0; row < csv.count; row++)
        inside += csv_number(csv, row, "censored_low") <= csv_number(csv, row, "censored") &&
                  csv_number(csv, row, "censored") <= csv_number(csv, row, "censored_high");
    assert_true(5 * inside >= 4 * csv.count);
    assert_true(csv_number(csv, csv.count - 1, "censored") > 50);
    assert_string_equal(csv_text(csv, csv.count - 1, "stratum"), "SEX M");
}

static const char *one_of(Random *random, const char *choices)
{
    Texts texts = text_split(test_pool, choices, "|");
    const char *text = texts.items[random_below(random, texts.count)];
    return *text == '.' ? "" : text;
}

static const char *random_model(Random *random)
{
    const char *parts[] = {
        one_of(random, "--absorption none|--value KA=3,omega2_KA=0.2|--value "
                       "KA=2,LAG=0.2,omega2_KA=0.1 --fix F=0.8|--absorption zero-order --value "
                       "D=0.7|--value KA=4,MTT=0.4,omega2_KA=0.1,omega2_MTT=0.1"),
        one_of(random, ".|--value Q=1,V2=15|--value "
                       "Q=1,V2=15,Q3=0.3,V3=40,omega2_V2=0.1,omega_V_V2=0.02 --block V,V2"),
        one_of(random, "--value CL=2,omega2_CL=0.1|--value CL=2,omega2_CL=0.1,kappa2_CL=0.05 --iov "
                       "CL|--value VMAX=30,KM=9,omega2_VMAX=0.1"),
        one_of(random, "--error log --value sd_log=0.3|--error additive --value "
                       "sd_additive=1|--value sd_additive=0.3,sd_proportional=0.2|--error "
                       "combined-sd --value sd_additive=0.3,sd_proportional=0.2"),
        one_of(random, ".|--effect V:PMA:power=0.3,V:SEX=0.2|--effect "
                       "V:PMA:hockey=0.01/0.002|--effect V:PMA:sigmoid:60=30/2|--derive 'K=PMA-60' "
                       "--effect V:K:exponential=0.003|--effect V:PMA:emax=10"),
        one_of(random, ".|.|--lloq 2|--estimation fo|--estimation foce|--estimation laplace")};
    return texts_join(test_pool, (Texts){parts, COUNT_OF(parts)}, " ");
}

static const char *exported(const char *command, const char *name)
{
    scratch_file("for nonmem.csv", pkcov("%s --table nonmem", command));
    return scratch_file(name, pkcov("%s --table control --nonmem-data 'for nonmem.csv'", command));
}

TEST(a_random_model_keeps_its_ofv_as_a_control_stream_and_as_a_saved_model)
{
    Random random;
    random_start(&random, 1, "models", 0);
    const char *data = simulated(PLAIN, 6);
    for (size_t i = 0; i < 40; i++) {
        const char *model = pool_printf(test_pool, "%s --evaluate --value V=20,omega2_V=0.1 %s",
                                        data, random_model(&random));
        double ofv = estimate(model, "OFV");
        const char *command = pool_printf(test_pool, "fit %s", model);
        const char *saved = scratch_file("saved.ini", pkcov("%s --table model", command));
        /* Values keep nine digits, and each search for the etas stops at about 1e-5. */
        assert_near(
            estimate(pool_printf(test_pool, "%s --evaluate", exported(command, "out.mod")), "OFV"),
            ofv, 2e-3);
        assert_near(
            estimate(pool_printf(test_pool, "%s --model %s --evaluate", data, saved), "OFV"), ofv,
            2e-3);
    }
}

TEST(a_searched_run_keeps_its_text_and_gains_only_its_effects_and_estimates)
{
    simulated(MATURING, 30);
    const char *text = "; by hand\n$PROB mine\n$INPUT ID TIME AMT DV EVID OCC PMA SEX=DROP\n$DATA "
                       "study.csv IGNORE=@ ; as sent\n$SUB ADVAN1 TRANS2\n$PK\n"
                       "\tTVCL = THETA(1) ; typical\n\tCL = TVCL*EXP(ETA(1))\n\tV = "
                       "THETA(2)*EXP(ETA(2))\n\tS1 = V\n$ERROR\nY = F*(1+EPS(1))\n"
                       "$THETA (0,5)x2\n$OMEGA BLOCK(2) SD CORR 0.3 0.1 0.3\n$SIGMA 0.1 ; "
                       "prop\n$EST METHOD=1 INTER\n";
    const char *run = scratch_file("mine.mod", text),
               *search = pool_printf(test_pool, "search %s --forms power", run);
    const char *changed = pkcov("%s --table control", search);
    assert_contains(changed, "; by hand\n$PROB mine\n$INPUT ID TIME AMT DV EVID OCC PMA "
                             "SEX=DROP\n$DATA study.csv IGNORE=@ ; as sent\n");
    assert_contains(changed, "\tTVCL = THETA(1) ; typical\nCLPMA = (PMA/");
    Csv csv = csv_read(pkcov("%s --table estimates --format csv", search));
    double ofv = csv_number(csv, csv_row(csv, "parameter=OFV"), "estimate");
    assert_near(
        estimate(pool_printf(test_pool, "%s --evaluate", scratch_file("next.mod", changed)), "OFV"),
        ofv, 1e-4);
    assert_near(
        estimate(pool_printf(
                     test_pool,
                     "%s --absorption none --error proportional --block CL,V --effect CL:PMA:power",
                     scratch_path("study.csv")),
                 "OFV"),
        ofv, 1e-3);
    const char *part = pool_printf(
        test_pool,
        "%s --where 'ID>4' --derive 'OLD=PMA>60' --effect V:OLD --fix THETA1=1.5 --estimation foce",
        run);
    assert_near(estimate(pool_printf(test_pool, "%s --evaluate",
                                     exported(pool_printf(test_pool, "fit %s", part), "part.mod")),
                         "OFV"),
                estimate(part, "OFV"), 1e-4);
    assert_contains(pkcov_fails(1, "fit %s --table control -o %s", run, run), "mine.mod");
    assert_string_equal(read_file(run), text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_structure_has_its_closed_form),
        cmocka_unit_test(a_censored_sample_counts_by_its_chance_however_it_is_written),
        cmocka_unit_test(fits_find_the_truth_of_simulated_studies),
        cmocka_unit_test(
            saturation_that_the_data_do_not_show_leaves_the_linear_fit_and_not_its_twin),
        cmocka_unit_test(a_transit_fit_is_as_good_as_one_from_a_start_in_its_other_basin),
        cmocka_unit_test(the_predictive_check_has_strata_and_the_share_below_the_limit),
        cmocka_unit_test(a_random_model_keeps_its_ofv_as_a_control_stream_and_as_a_saved_model),
        cmocka_unit_test(a_searched_run_keeps_its_text_and_gains_only_its_effects_and_estimates),
    };
    return RUN_TESTS(tests);
}

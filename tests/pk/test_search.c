/* The covariate search: PsN's log, the rules of a step, PACS, decoys, stability and advice. */
#include "pk/simulated.h"
#include "pkcov/pk/search.h"
#include "support/command.h"

#include <gsl/gsl_cdf.h>

static int choice_among(Direction direction, double level, SearchTrial first, SearchTrial second)
{
    SearchTrial trials[] = {first, second};
    return step_choice(&(SearchStep){1, direction, trials, 2}, level);
}

static SearchTrial trial(double gain, size_t df)
{
    return (SearchTrial){.gain = gain, .df = df};
}

TEST(the_lowest_p_value_wins_even_where_it_underflows)
{
    assert_int_equal(choice_among(DIRECTION_FORWARD, 0.05, trial(681.33, 1), trial(829.55, 1)), 1);
    assert_int_equal(choice_among(DIRECTION_FORWARD, 0.05, trial(1800, 1), trial(2000, 1)), 1);
    assert_int_equal(choice_among(DIRECTION_FORWARD, 0.05, trial(2010, 9), trial(2000, 1)), 1);
    assert_int_equal(choice_among(DIRECTION_FORWARD, 0.05, trial(0.000014, 1), trial(NAN, 1)), -1);
    assert_int_equal(choice_among(DIRECTION_FORWARD, 0.05, trial(NAN, 1), trial(4, 1)), 1);
    assert_int_equal(choice_among(DIRECTION_BACKWARD, 0.01, trial(NAN, 1), trial(7, 1)), -1);
    assert_int_equal(choice_among(DIRECTION_BACKWARD, 0.01, trial(5, 1), trial(2, 1)), 1);
    for (size_t df = 1; df < 50; df += 8)
        assert_near(lrt_log_p(1100, df), log(gsl_cdf_chisq_Q(1100, (double)df)), 1e-3);
}

TEST(a_category_of_four_levels_needs_a_drop_of_7_81)
{
    assert_int_equal(choice_among(DIRECTION_FORWARD, 0.05, trial(5.0, 3), trial(7.814, 3)), -1);
    assert_int_equal(choice_among(DIRECTION_FORWARD, 0.05, trial(5.0, 3), trial(7.815, 3)), 1);
    Csv csv = csv_read(pkcov("search phenobarbital --derive 'RACE=1+(ID>10)+(ID>20)+(ID>30)' "
                             "--candidates CL:RACE:categorical --format csv"));
    assert_int_equal(csv_number(csv, 0, "df"), 3);
    assert_near(csv_number(csv, 0, "p"), gsl_cdf_chisq_Q(csv_number(csv, 0, "dofv"), 3), 1e-8);
}

TEST(category_codes_are_kept_and_the_commonest_is_the_reference)
{
    const char *model =
        pkcov("search phenobarbital --derive 'STUD=ifelse(ID<12,101,ifelse(ID<48,205,307))' "
              "--method ffem --candidates CL:STUD:categorical --table model");
    assert_contains(model, "effect = CL:STUD:categorical:205\n");
    assert_contains(model, "value = CL:STUD=101=");
    assert_contains(model, "value = CL:STUD=307=");
}

TEST(psns_search_is_reproduced)
{
    static const struct {
        const char *chosen;
        double ofvs[6]; /* of the relations with one degree of freedom */
    } logged[] = {
        {"V:WGT:linear", {722.68945, 672.98298, 724.65062, 717.75649, 629.27205}},
        {"CL:WGT:linear", {625.34729, 590.06016, 626.61183, 625.89605}},
        {"CL:CV1:linear", {587.15896, 587.20249, 588.32319}},
        {"V:CV2:linear", {584.15462, 585.20932}},
        {"V:CVD1:categorical", {582.97276}},
        {"", {0}},
        {"V:CVD1:categorical", {586.17609, 619.96510, 585.20932, 584.15462, 662.76425}},
        {"V:CV2:linear", {587.20249, 622.67113, 587.15896, 669.56839}},
        {"CL:CV1:linear", {590.06016, 625.34729, 670.64404}},
        {"", {629.27205, 672.98298}},
    };
    Csv csv =
        csv_read(pkcov("search %s --error additive --candidates CL:APGR:categorical,CL:CV1:linear,"
                       "CL:WGT:linear,V:CV2:linear,V:CVD1:categorical,V:WGT:linear --forward 0.4 "
                       "--backward 0.001 --format csv",
                       outside_path("pk/pheno_ch.csv")));
    assert_int_equal(csv.count, 35);
    size_t row = 0;
    for (size_t step = 0; step < COUNT_OF(logged); step++) {
        const char *chosen = "";
        const double *ofv = logged[step].ofvs;
        for (; row < csv.count && csv_number(csv, row, "step") == (double)step + 1; row++) {
            if (csv_number(csv, row, "df") == 1)
                assert_near(csv_number(csv, row, "ofv"), *ofv++, 0.001);
            if (csv_number(csv, row, "chosen") == 1)
                chosen = csv_text(csv, row, "relation");
        }
        assert_string_equal(chosen, logged[step].chosen);
        assert_near(*ofv, 0, 0);
    }
}

static const char *final_model(const char *options)
{
    return pkcov("search warfarin --candidates CL:WT:power,CL:AGE:linear,V:WT:power,V:SEX %s "
                 "--table estimates --format csv",
                 options);
}

TEST(pacs_is_scm_with_neutral_priors_and_ffem_with_priors_of_one)
{
    const char *scm = final_model("--method scm");
    const char *ffem = final_model("--method ffem");
    assert_string_not_equal(scm, ffem);
    assert_string_equal(final_model("--method pacs --prior CL:WT=0.5,V:SEX=0.5"), scm);
    assert_string_equal(final_model("--method pacs --prior CL:WT=1,CL:AGE=1,V:WT=1,V:SEX=1"), ffem);
    assert_string_equal(final_model("--competing WT,AGE --prior CL:WT=0.3,CL:AGE=0.3"),
                        final_model("--competing WT,AGE"));
    assert_lacks(final_model("--prior V:WT=0"), "V:WT");
}

TEST(a_prior_shifts_the_test_by_its_log_odds)
{
    Csv csv =
        csv_read(pkcov("search warfarin --candidates CL:SEX --prior CL:SEX=0.99 --format csv"));
    assert_true(csv_number(csv, 0, "dofv") < 3.84);
    assert_near(csv_number(csv, 0, "p"),
                gsl_cdf_chisq_Q(csv_number(csv, 0, "dofv") + 2 * log(99), 1), 1e-8);
    assert_int_equal(csv_number(csv, 0, "chosen"), 1);
}

TEST(among_competitors_a_prior_ranks_and_only_one_enters)
{
    const char *search =
        "search phenobarbital --derive 'SIZE=WT+ID/200' --candidates CL:WT,CL:SIZE "
        "--competing WT,SIZE --forward 1 --format csv";
    Csv plain = csv_read(pkcov("%s", search));
    assert_int_equal(plain.count, 3); /* two trials forward, and one back */
    size_t loser = csv_number(plain, 0, "chosen") == 1;
    double odds = exp((csv_number(plain, !loser, "dofv") - csv_number(plain, loser, "dofv")) / 2);
    for (int enough = 0; enough <= 1; enough++) {
        double tried = odds * (enough ? 1.05 : 0.95);
        Csv csv = csv_read(pkcov("%s --prior %s=%.12f", search, csv_text(plain, loser, "relation"),
                                 tried / (1 + tried)));
        assert_int_equal(csv_number(csv, loser, "chosen"), enough);
        /* The chosen model is fitted once more, which moves the OFV by under a ten-thousandth. */
        assert_near(log(csv_number(csv, loser, "p")), log(csv_number(plain, loser, "p")), 1e-4);
    }
}

TEST(a_forced_relation_stays_and_a_step_can_be_overruled)
{
    assert_contains(pkcov("search phenobarbital --effect V:APGR --table estimates"),
                    "V:APGR:linear");
    Csv csv = csv_read(pkcov("search phenobarbital --overrule 1=CL:APGR --steps 2 --format csv"));
    assert_string_equal(csv_text(csv, csv_row(csv, "step=1,chosen=1"), "relation"),
                        "CL:APGR:linear");
    assert_int_equal(csv_number(csv, csv.count - 1, "step"), 2);
}

TEST(a_hockey_stick_extends_a_line_by_one_degree_of_freedom)
{
    Csv csv = csv_read(pkcov("search phenobarbital --candidates V:WT:linear,V:WT:hockey --overrule "
                             "1=V:WT:linear --format csv"));
    size_t whole = csv_row(csv, "step=1,relation=V:WT:hockey");
    size_t bend = csv_row(csv, "step=2,relation=V:WT:hockey");
    assert_int_equal(csv_number(csv, whole, "df"), 2);
    assert_int_equal(csv_number(csv, bend, "df"), 1);
    assert_near(csv_number(csv, bend, "ofv"), csv_number(csv, whole, "ofv"), 1e-3);
}

TEST(screening_spares_most_fits_and_makes_the_same_choices)
{
    for (int seed = 1; seed <= 2; seed++) {
        const char *search = "search warfarin --decoys 8 --format csv --overrule 2=KA:AGE --seed";
        Csv quick = csv_read(pkcov("%s %d", search, seed));
        Csv full = csv_read(pkcov("%s %d --fit-all", search, seed));
        assert_int_equal(quick.count, full.count);
        size_t screened = 0;
        for (size_t row = 0; row < full.count; row++) {
            bool fitted = !text_same(csv_text(quick, row, "remark"), "score test");
            double drop = csv_number(full, row, "dofv");
            assert_int_equal(csv_number(quick, row, "chosen"), csv_number(full, row, "chosen"));
            /* A score test's error is of the order of 1 / sqrt(n), for these 32 subjects. */
            assert_near(csv_number(quick, row, "dofv"), drop, fitted ? 0.01 : 0.3 + 0.2 * drop);
            screened += !fitted;
        }
        assert_true(screened > full.count / 3);
    }
}

TEST(a_changed_level_replays_the_search_from_the_store)
{
    const Dataset *dataset =
        dataset_from_text(read_file(source_path("share/data/phenobarbital.csv")));
    Error error;

    Model model = model_new(1, false, false, RESIDUAL_PROPORTIONAL);
    model_add_eta(&model, PK_CL);
    model_add_eta(&model, PK_V);
    const PkDesign *design = design_from_dataset(dataset, &model);
    FitStore *store =
        fit_store_new(test_pool, fit_model(test_pool, &model, design, (FitOptions){0}), design);
    Effect *impossible =
        effect_parse(test_pool, "CL:APGR:linear=-9", texts_of(parameter_names), dataset, &error);
    Relation relations[] = {
        {impossible, NAN},
        {effect_parse(test_pool, "CL:WT", texts_of(parameter_names), dataset, &error), NAN},
        {effect_parse(test_pool, "V:WT", texts_of(parameter_names), dataset, &error), NAN}};
    SearchPlan plan = {relations, 3, .forward = 0.05, .backward = 0.01};
    const Search *search = search_run(test_pool, &plan, store, (SearchOptions){0});
    /* The relation that makes clearance negative fails, and neither wins nor derails the search. */
    assert_int_equal(search->steps[0].trials[0].fit->status, FIT_FAILED);
    assert_true(search->finished && !search->included[0] && search->included[1] &&
                search->included[2]);
    assert_true(search->new_fits > 0);
    plan.backward = 1e-12;
    relations[2].prior = 0.9;
    search = search_run(test_pool, &plan, store, (SearchOptions){0});
    assert_int_equal(search->new_fits, 0);
    assert_false(search->included[1]);
}

/* They let the OFV fall without end as the additive SD shrinks, which no relation may take credit
 * for. */
TEST(zeros_before_the_dose_do_not_pass_for_an_effect)
{
    Texts lines =
        text_split(test_pool, read_file(source_path("share/data/theophylline.csv")), "\n");
    for (size_t i = 1; i < lines.count; i++) {
        Texts cells = text_split(test_pool, lines.items[i], ",");
        if (text_same(cells.items[1], "0"))
            cells.items[3] = "0";
        lines.items[i] = texts_join(test_pool, cells, ",");
    }
    Outcome outcome =
        run_shell("pkcov search %s --derive 'ODD=ID/7' --candidates CL:ODD --format csv",
                  scratch_file("zeros.csv", texts_join(test_pool, lines, "\n")));
    assert_contains(outcome.err, "12 blank before any drug");
    assert_near(csv_number(csv_read(outcome.out), 0, "dofv"), 2, 2);
}

TEST(decoys_pass_at_about_the_nominal_rate)
{
    SKIP_IF_SANITIZED();
    Csv csv = csv_read(
        pkcov("search %s --where 'SD==1 & ID<=60' --error proportional --decoys 100 --steps 1 "
              "--forward 0.2 --table decoys --format csv",
              source_path("tests/pk/data/oral_1cpt.csv")));
    assert_int_equal(csv_number(csv, 0, "tests"), 300);
    assert_near(csv_number(csv, 0, "rate"), 0.2, 3 * sqrt(0.2 * 0.8 / 300));
}

TEST(the_bootstrap_finds_the_strong_relations_and_the_bias_of_a_weak_one)
{
    const char *search =
        "search phenobarbital --candidates V:WT,CL:APGR --backward 0.2 --forward 0.2 "
        "--bootstrap 16 --table stability --format csv";
    const char *text = pkcov("%s --threads 1", search);
    assert_string_equal(pkcov("%s --threads 3", search), text);
    Csv csv = csv_read(text);
    size_t strong = csv_row(csv, "relation=V:WT:linear");
    size_t weak = csv_row(csv, "relation=CL:APGR:linear");
    assert_near(csv_number(csv, strong, "included"), 1, 0);
    assert_near(csv_number(csv, strong, "bias"), 0, 1e-9);
    assert_true(csv_number(csv, weak, "included") > 0 && csv_number(csv, weak, "included") < 1);
    assert_true(csv_number(csv, weak, "bias") > 0);
}

TEST(advice_sees_that_near_twins_cannot_be_told_apart)
{
    const char *search =
        "search phenobarbital --effect V:WT --derive 'TWIN=WT+ID/10000' --candidates "
        "CL:WT,CL:TWIN --competing WT,TWIN --prior CL:WT=0.9 --replicates 12 --format csv";
    Csv csv = csv_read(pkcov("%s --table advice", search));
    assert_near(csv_number(csv, 0, "power"), 1, 0.1);
    assert_true(csv_number(csv, 0, "discrimination") < 0.9);
    /* The data never outweigh the prior, so PACS acts as FFEM. */
    assert_near(csv_number(csv, csv_row(csv, "method=pacs"), "iofv"),
                csv_number(csv, csv_row(csv, "method=ffem"), "iofv"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_lowest_p_value_wins_even_where_it_underflows),
        cmocka_unit_test(a_category_of_four_levels_needs_a_drop_of_7_81),
        cmocka_unit_test(category_codes_are_kept_and_the_commonest_is_the_reference),
        cmocka_unit_test(psns_search_is_reproduced),
        cmocka_unit_test(pacs_is_scm_with_neutral_priors_and_ffem_with_priors_of_one),
        cmocka_unit_test(a_prior_shifts_the_test_by_its_log_odds),
        cmocka_unit_test(among_competitors_a_prior_ranks_and_only_one_enters),
        cmocka_unit_test(a_forced_relation_stays_and_a_step_can_be_overruled),
        cmocka_unit_test(a_hockey_stick_extends_a_line_by_one_degree_of_freedom),
        cmocka_unit_test(screening_spares_most_fits_and_makes_the_same_choices),
        cmocka_unit_test(a_changed_level_replays_the_search_from_the_store),
        cmocka_unit_test(zeros_before_the_dose_do_not_pass_for_an_effect),
        cmocka_unit_test(decoys_pass_at_about_the_nominal_rate),
        cmocka_unit_test(the_bootstrap_finds_the_strong_relations_and_the_bias_of_a_weak_one),
        cmocka_unit_test(advice_sees_that_near_twins_cannot_be_told_apart),
    };
    return RUN_TESTS(tests);
}

/* Faults that other generators have had. */
#include "generate/subjects.h"

static void write_sex_and_weight(FILE *file, Random *random)
{
    bool male = random_uniform(random) < 0.5;
    fprintf(file, "%s,%.3f", male ? "M" : "F", 65 + 15 * male + 8 * random_normal(random));
}

TEST(tied_predictions_do_not_reuse_a_few_donors)
{
    const char *source = make_source("SEX,WT", 100, write_sex_and_weight);
    const char *given = scratch_file("given.csv", "SEX\nF\nM\n");
    for (size_t m = 0; m < COUNT_OF(every_method); m++) {
        Csv csv = csv_read(pkcov("generate %s --given %s --subjects 1000 --method %s", source,
                                 given, every_method[m]));
        assert_true(distinct_values(csv, "WT") >= 97);
        for (size_t i = 0; i < csv.count; i++)
            assert_true(has_level(csv, i, "SEX", i % 2 ? "M" : "F"));
    }
}

static void write_redundant(FILE *file, Random *random)
{
    double kg = rint(700 + 100 * random_normal(random)) / 10,
           fat = rint(100 + 100 * random_uniform(random)) / 10;
    size_t arm = random_below(random, 3);
    fprintf(file, "%.1f,%.2f,%.1f,%.1f,%c,%zu,oral", kg, kg * 2.20462, fat, kg - fat,
            (int)('a' + arm), 25 + 50 * arm * arm);
}

TEST(collinear_and_constant_columns_are_carried_along)
{
    const char *source = make_source("KG,LB,FAT,LEAN,ARM,STRENGTH,FORM", 200, write_redundant);
    for (size_t m = 0; m < COUNT_OF(every_method); m++) {
        Outcome outcome = run_shell("pkcov generate %s --continuous STRENGTH --method %s", source,
                                    every_method[m]);
        assert_contains(outcome.err, "LB is collinear with KG");
        Csv csv = csv_read(outcome.out);
        assert_int_equal(count_level(csv, "FORM", "oral"), 200);
        for (size_t i = 0; i < csv.count; i++) {
            double kg = csv_number(csv, i, "KG"), arm = csv_text(csv, i, "ARM")[0] - 'a';
            assert_near(csv_number(csv, i, "LB"), 2.20462 * kg, 0.011);
            assert_near(csv_number(csv, i, "LEAN"), kg - csv_number(csv, i, "FAT"), 1e-9);
            assert_near(csv_number(csv, i, "STRENGTH"), 25 + 50 * arm * arm, 0);
        }
    }
}

TEST(tiny_sources_with_holes_and_words_give_whole_populations)
{
    const char *files[] = {"x,y,z\na,A,8\nb,A,.\na,B,8\nb,B,9\n",
                           "ID,SEX,WT\n1,M,80\n2,F,60\n3,F,65\n", "ID,SEX,WT\n1,M,80\n2,M,60\n"};
    for (size_t f = 0; f < COUNT_OF(files); f++) {
        for (size_t m = 0; m < COUNT_OF(every_method); m++) {
            const char *out = pkcov("generate %s --subjects 50 --method %s",
                                    scratch_file("tiny.csv", files[f]), every_method[m]);
            assert_lacks(out, "NA");
            assert_int_equal(csv_read(out).header.count, f ? 3 : 4);
        }
    }
    assert_contains(pkcov_fails(1, "generate %s", scratch_file("one.csv", "ID,WT\n1,70\n")),
                    "at least 2");
}

static void write_holey(FILE *file, Random *random)
{
    double height = 170 + 10 * random_normal(random);
    fprintf(file, "%.1f,", height);
    if (height < 175 || random_uniform(random) < 0.3)
        fprintf(file, "%.1f", height - 100 + 3 * random_normal(random));
}

/* Weights are missing among the tall, so the complete subjects are 2.7 kg too light. */
TEST(holes_are_filled_from_the_other_columns_or_dropped_on_request)
{
    const char *source = make_source("HT,WT", 3000, write_holey);
    Outcome filled = run_shell("pkcov generate %s --method bs --subjects 8000", source);
    assert_contains(filled.err, "missing values by chained equations (WT ");
    assert_near(moments_of(csv_read(filled.out), "WT").mean, 70, 0.8);
    Outcome dropped =
        run_shell("pkcov generate %s --method bs --subjects 8000 --drop-incomplete", source);
    assert_contains(dropped.err, "Dropped");
    assert_near(moments_of(csv_read(dropped.out), "WT").mean, 66.9, 0.8);
}

static void write_micro(FILE *file, Random *random)
{
    double age = 20 + 50 * random_uniform(random);
    fprintf(file, "%.1f,%.2f,%s", age, exp(age / 100 + random_normal(random) / 5),
            random_uniform(random) < age / 100 ? "y" : "n");
}

TEST(no_result_depends_on_a_unit)
{
    const char *source = make_source("AGE,SCR,HTN", 300, write_micro);
    Csv plain = csv_read(pkcov("compare %s --replicates 3 --format csv", source));
    Csv scaled =
        csv_read(pkcov("compare %s --replicates 3 --format csv --derive SCR=SCR*88400", source));
    /* Rounding settles seq's ties between neighbours, which can move a value by its last digit:
     * half a percent of SCR's range. */
    for (size_t i = 0; i < plain.count; i++)
        assert_near(csv_number(scaled, i, "rrmse"), csv_number(plain, i, "rrmse"),
                    has_level(plain, i, "method", "seq") ? 0.5 : 1e-5);
}

TEST(threads_never_change_a_result_and_replicates_differ)
{
    const char *commands[] = {
        "compare hypertension --replicates 4",
        "compare hypertension --scenario C --replicates 3 --table statistics,donors,extremes",
        "generate hypertension --subjects 2100 --replicates 2 --strata POP --method cd",
        "generate hypertension --subjects 2100 --require 'CRCL < 120' --quota SEX=F:0.5",
        "generate hypertension.ini --subjects 2100",
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *alone = pkcov("%s --threads 1", commands[i]);
        assert_string_equal(alone, pkcov("%s --threads 2", commands[i]));
        assert_string_equal(alone, pkcov("%s --threads 7", commands[i]));
    }
    for (size_t m = 0; m < COUNT_OF(every_method); m++) {
        Csv csv = csv_read(pkcov("generate hypertension --subjects 1 --replicates 30 --method %s",
                                 every_method[m]));
        assert_string_equal(csv.header.items[0], "REP");
        assert_true(distinct_values(csv, "WT") >= 25);
    }
    assert_string_not_equal(pkcov("generate volunteers"), pkcov("generate volunteers --seed 2"));
}

TEST(the_order_of_the_source_changes_only_the_luck)
{
    const char *reversed = scratch_path("reversed.csv"),
               *source = source_path("share/data/volunteers.csv");
    assert_int_equal(
        run_shell("(head -1 %s; tail -n +2 %s | tac) > %s", source, source, reversed).status, 0);
    Csv a = csv_read(pkcov("generate volunteers --subjects 5000")),
        b = csv_read(pkcov("generate %s --subjects 5000", reversed));
    assert_near(moments_of(a, "WT").mean, moments_of(b, "WT").mean, 4 * 15 * sqrt(2 / 5000.0));
}

TEST(targets_that_the_source_cannot_support_are_refused)
{
    for (size_t m = 0; m < COUNT_OF(every_method); m++) {
        assert_contains(pkcov_fails(1,
                                    "generate elderly --range AGE=5:5 --reference none --method %s",
                                    every_method[m]),
                        "bundled 'children'");
        assert_contains(
            pkcov_fails(1, "generate hypertension --range WT=100:400 --method %s", every_method[m]),
            "own width");
        assert_contains(
            pkcov_fails(1, "generate hypertension --range WT=5:10 --method %s", every_method[m]),
            "under half");
    }
    assert_contains(pkcov_fails(1, "generate %s --range AGE=2:6",
                                scratch_file("teens.csv", "ID,AGE\n1,13\n2,45\n3,70\n")),
                    "holds adults");
    assert_contains(pkcov_fails(1, "generate %s --range AGE=2:6",
                                scratch_file("typo.csv", "ID,AGE\n1,1\n2,45\n3,70\n")),
                    "holds adults");
    pkcov("generate %s --range AGE=12:24",
          scratch_file("months.csv", "ID,AGE (months)\n1,24\n2,45\n3,70\n"));
    assert_contains(pkcov_fails(1, "generate %s --range patient_age=12:16",
                                scratch_file("named.csv", "ID,patient_age\n1,20\n2,45\n3,70\n")),
                    "children");
    assert_contains(pkcov_fails(1, "generate hypertension --method cd --given %s",
                                scratch_file("given.csv", "AGE\n40\n5\n")),
                    "children");
    assert_contains(pkcov_fails(1, "generate hypertension --method mvnd --require 'AGE < 18'"),
                    "children");
}

TEST(extrapolation_reports_its_distance_and_its_donors)
{
    Outcome cd = run_shell("pkcov generate hypertension --range AGE=95:95 --method cd");
    assert_contains(cd.err, "AGE 95 lies 18 outside");
    assert_contains(cd.err, pool_printf(test_pool, "donor values among 939 subjects: WT %zu",
                                        distinct_values(csv_read(cd.out), "WT")));
    assert_true(distinct_values(csv_read(pkcov("generate hypertension --range AGE=95:95")), "WT") >
                200);
}

TEST(the_reported_files_are_handled)
{
    const char *moxonidine = outside_path("files/moxonidine_dupnames.csv");
    assert_contains(
        pkcov_fails(1, "generate %s --range AGE=5:5 --method cd", outside_path("files/adppk.csv")),
        "children");
    assert_true(distinct_values(
                    csv_read(pkcov("generate %s --range AGE=95:95 --subjects 1000", moxonidine)),
                    "WT") > 30);
    assert_contains(
        pkcov_fails(1, "generate %s --columns AGE,WT,SCR,CRCL --require 'CRCL < 30' --method cd",
                    moxonidine),
        "'CRCL < 30' cannot be met");
}

TEST(a_criterion_that_cannot_be_met_is_named_with_its_acceptance_rate)
{
    const char *message =
        pkcov_fails(1, "generate hypertension --require 'AGE > 30 & CRCL < 5 && SEX == \"F\"'");
    assert_contains(message, "'CRCL < 5' cannot be met: its acceptance rate is 0%");
    assert_contains(
        pkcov_fails(1, "generate volunteers --require 'WT > 80' --require 'WT < 70' --method bs"),
        "0% together");
    assert_contains(pkcov_fails(1, "generate volunteers --quota 'WT > 500:0.1' --method bs"),
                    "WT > 500 cannot be met");
}

static void write_pregnancy(FILE *file, Random *random)
{
    double age = rint(18 + 60 * random_uniform(random)),
           clearance = rint(20 + 110 * random_uniform(random));
    bool female = random_uniform(random) < 0.5;
    bool pregnant = female && age <= 42 && random_uniform(random) < 0.4;
    const char *renal = clearance < 30   ? "severe"
                        : clearance < 60 ? "moderate"
                        : clearance < 90 ? "mild"
                                         : "normal";
    fprintf(file, "%s,%.0f,%s,%s,%.0f", pregnant ? "yes" : "no", age, female ? "F" : "M", renal,
            clearance);
}

TEST(no_method_exports_a_pregnant_man_or_a_wrong_renal_category)
{
    const char *source = make_source("PREGNANT,AGE,SEX,RENAL,CRCL", 500, write_pregnancy);
    for (size_t m = 0; m < COUNT_OF(every_method); m++) {
        Csv csv =
            csv_read(pkcov("generate %s --subjects 3000 --method %s", source, every_method[m]));
        assert_true(count_level(csv, "PREGNANT", "yes") > 120);
        for (size_t i = 0; i < csv.count; i++) {
            double clearance = csv_number(csv, i, "CRCL");
            bool pregnant = has_level(csv, i, "PREGNANT", "yes");
            assert_true(!pregnant || has_level(csv, i, "SEX", "F"));
            assert_true(!pregnant || m != 3 || csv_number(csv, i, "AGE") <= 42);
            assert_true(has_level(csv, i, "RENAL", "moderate") ==
                        (clearance >= 30 && clearance < 60));
        }
    }
    Csv joint = csv_read(pkcov(
        "compare %s --columns PREGNANT,SEX --table joint --replicates 2 --format csv", source));
    assert_true(csv_number(joint, csv_row(joint, "method=mvnd"), "implausible") > 0.3);
    assert_near(csv_number(joint, csv_row(joint, "method=seq"), "implausible"), 0, 0);
}

TEST(quotas_that_bear_on_each_other_are_met_exactly_or_refused)
{
    const char *source = make_source("PREGNANT,AGE,SEX,RENAL,CRCL", 500, write_pregnancy);
    for (int seed = 1; seed <= 5; seed++) {
        Csv csv = csv_read(
            pkcov("generate %s --subjects 200 --quota SEX=F:0.5 --quota PREGNANT=yes:0.4 --seed %d",
                  source, seed));
        assert_int_equal(count_level(csv, "SEX", "F"), 100);
        assert_int_equal(count_level(csv, "PREGNANT", "yes"), 80);
    }
    assert_contains(
        pkcov_fails(1, "generate %s --quota SEX=F:0.3 --quota PREGNANT=yes:0.5", source),
        "cannot be met together");
}

/* The four branches of CKD-EPI 2021 at age 70, from the National Kidney Foundation's equation. */
TEST(derived_columns_are_recomputed_for_virtual_subjects)
{
    const char *given =
        scratch_file("given.csv", "AGE,SEX,SCR\n70,M,1.2\n70,F,1.2\n70,M,0.6\n70,F,0.6\n");
    Csv csv = csv_read(pkcov("generate elderly --where '!is.na(SCR)' --given %s --derive "
                             "'EGFR=ckd_epi(AGE, SCR, SEX, \"mg/dL\")'",
                             given));
    const double expected[] = {65.0566, 48.6966, 103.848, 96.5012};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_near(csv_number(csv, i, "EGFR"), expected[i], 1e-3);
}

TEST(the_nonmem_export_is_numeric_with_a_key_and_matching_records)
{
    const char *source = scratch_file(
        "odd.csv",
        "ID,SEX,\"Body weight, kg\",STUD,y\n1,F,60,101,0.5\n2,M,80,205,0.7\n3,F,65,205,0.2\n");
    Outcome outcome =
        run_shell("pkcov generate %s --categorical STUD --subjects 40 --table nonmem -o '%s'",
                  source, scratch_path("my pop.csv"));
    const char *text = read_file(scratch_path("my pop.csv"));
    const char *body = strchr(text, '\n');
    assert_non_null(body);
    assert_contains(text, "ID,SEX,BODY_WEIGHT_KG,STUD,Y_2\n");
    assert_int_equal(strspn(body, "0123456789.,\n"), strlen(body));
    assert_contains(text, ",205,");
    assert_contains(
        outcome.err,
        "\n$INPUT ID SEX BODY_WEIGHT_KG STUD Y_2\n$DATA \"my pop.csv\" IGNORE=@\n; SEX: 1=F, 2=M");
}

TEST(a_regimen_becomes_dose_and_sampling_records)
{
    const char *regimen = "--dose '2*WT' --doses 3 --interval 12 --infusion 0.5 --samples 12,0,1";
    Csv csv = csv_read(
        pkcov("generate volunteers --subjects 2 --replicates 2 --table nonmem %s", regimen));
    assert_int_equal(csv.count, 20);
    for (size_t i = 0; i < csv.count; i++) {
        /* The sample at 12 is a trough, so the second dose follows it on a row of its own. */
        bool dose = i % 5 == 1 || i % 5 == 4;
        assert_int_equal(csv_number(csv, i, "ID"), i / 5 + 1);
        assert_near(csv_number(csv, i, "TIME"), ((double[]){0, 0, 1, 12, 12})[i % 5], 0);
        assert_near(csv_number(csv, i, "AMT"), dose * 2 * csv_number(csv, i, "WT"), 1e-9);
        assert_near(csv_number(csv, i, "RATE"), dose * 4 * csv_number(csv, i, "WT"), 1e-9);
        assert_near(csv_number(csv, i, "II") * csv_number(csv, i, "ADDL"), i % 5 == 4 ? 12 : 0, 0);
        assert_near(csv_number(csv, i, "EVID"), dose, 0);
    }
    assert_contains(pkcov("generate volunteers --table control %s", regimen),
                    "$INPUT ID TIME AMT RATE II ADDL DV EVID MDV AGE");
    assert_contains(pkcov_fails(1, "generate volunteers --table nonmem --dose 'WT - 70'"),
                    "not a positive amount");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tied_predictions_do_not_reuse_a_few_donors),
        cmocka_unit_test(collinear_and_constant_columns_are_carried_along),
        cmocka_unit_test(tiny_sources_with_holes_and_words_give_whole_populations),
        cmocka_unit_test(holes_are_filled_from_the_other_columns_or_dropped_on_request),
        cmocka_unit_test(no_result_depends_on_a_unit),
        cmocka_unit_test(threads_never_change_a_result_and_replicates_differ),
        cmocka_unit_test(the_order_of_the_source_changes_only_the_luck),
        cmocka_unit_test(targets_that_the_source_cannot_support_are_refused),
        cmocka_unit_test(extrapolation_reports_its_distance_and_its_donors),
        cmocka_unit_test(the_reported_files_are_handled),
        cmocka_unit_test(a_criterion_that_cannot_be_met_is_named_with_its_acceptance_rate),
        cmocka_unit_test(no_method_exports_a_pregnant_man_or_a_wrong_renal_category),
        cmocka_unit_test(quotas_that_bear_on_each_other_are_met_exactly_or_refused),
        cmocka_unit_test(derived_columns_are_recomputed_for_virtual_subjects),
        cmocka_unit_test(the_nonmem_export_is_numeric_with_a_key_and_matching_records),
        cmocka_unit_test(a_regimen_becomes_dose_and_sampling_records),
    };
    return RUN_TESTS(tests);
}

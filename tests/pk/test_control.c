/* Control streams of our own, against closed forms and against the same model said another way. */
#include "support/command.h"
#include "support/terminal.h"

#include <stdio.h>

#define HEAD \
    "$PROBLEM test\n$INPUT ID TIME AMT RATE DV CMT EVID SS II ADDL WT\n$DATA d.csv IGNORE=@\n"
#define TAIL "$OMEGA 0 FIX\n$SIGMA 1\n$ESTIMATION METHOD=1 INTERACTION\n"
#define BOLUS "$SUBROUTINES ADVAN1 TRANS2\n$PK\nCL=THETA(1)*EXP(ETA(1))\nV=THETA(2)\nS1=V\n"
#define LEVEL "$ERROR\nY=F+EPS(1)\n$THETA 1 10\n"
#define NAMES "ID,TIME,AMT,RATE,DV,CMT,EVID,SS,II,ADDL,WT\n"
#define ONE_DOSE NAMES "1,0,100,0,0,1,1,0,0,0,70\n1,1,0,0,9,1,0,0,0,0,70\n1,5,0,0,6,1,0,0,0,0,140\n"

static const char *stream(const char *text, const char *data)
{
    scratch_file("d.csv", data);
    return scratch_file("run.mod", text);
}

static Csv predictions(const char *text, const char *data)
{
    return csv_read(
        pkcov("fit %s --evaluate --table predictions --format csv", stream(text, data)));
}

static double estimate(const char *arguments, const char *name)
{
    Csv csv = csv_read(pkcov("fit %s --format csv", arguments));
    return csv_number(csv, csv_row(csv, "parameter=%s", name), "estimate");
}

static double ofv(const char *text, const char *data)
{
    return estimate(pool_printf(test_pool, "%s --evaluate", stream(text, data)), "OFV");
}

static const char *refusal(const char *text, const char *data)
{
    return pkcov_fails(1, "fit %s --evaluate", stream(text, data));
}

TEST(dosing_parameters_act_as_predpp_has_them)
{
    Csv csv =
        predictions(HEAD BOLUS "F1=0.5\nALAG1=0.5\nD1=2\n" LEVEL TAIL, NAMES
                    "1,0,100,-2,0,1,1,0,0,0,70\n1,1,0,0,1,1,0,0,0,0,70\n1,5,0,0,1,1,0,0,0,0,70\n");
    assert_near(csv_number(csv, 0, "PRED"), 25 * (1 - exp(-0.05)), 1e-8);
    assert_near(csv_number(csv, 1, "PRED"), 25 * (1 - exp(-0.2)) * exp(-0.25), 1e-8);
    csv = predictions(HEAD BOLUS "R1=20\nA_0(1)=30\n" LEVEL TAIL,
                      NAMES "1,0,100,-1,0,1,1,0,0,0,70\n1,1,0,0,1,1,0,0,0,0,70\n");
    assert_near(csv_number(csv, 0, "PRED"), 20 * (1 - exp(-0.1)) + 3 * exp(-0.1), 1e-8);
}

TEST(code_runs_as_often_as_it_says_and_remembers_the_record_before)
{
    const char *firsts[] = {"", "CALLFL=1", "IF (NEWIND.NE.2) LAST=WT"},
               *weights[] = {"WT", "WT", "LAST"};
    const double exponents[] = {0.9, 0.5, 0.5};
    for (size_t i = 0; i < COUNT_OF(firsts); i++) {
        const char *text = pool_printf(
            test_pool,
            HEAD "$SUBROUTINES ADVAN1 "
                 "TRANS2\n$PK\n%s\nCL=THETA(1)*%s/70*EXP(ETA(1))\nV=THETA(2)\nS1=V\nLAST=WT\n" LEVEL
                     TAIL,
            firsts[i], weights[i]);
        assert_near(csv_number(predictions(text, ONE_DOSE), 1, "PRED"), 10 * exp(-exponents[i]),
                    1e-8);
    }
}

static const char *const rich_data =
    NAMES "1,0,100,0,0,1,1,1,12,0,70\n1,1,0,0,9,2,0,0,0,0,70\n1,6,0,0,8,2,0,0,0,0,70\n"
          "1,12,50,25,0,2,1,0,12,3,70\n1,13,0,0,9,2,0,0,0,0,80\n1,60,0,0,4,2,0,0,0,0,80\n"
          "2,0,100,0,0,1,1,0,0,0,50\n2,2,0,0,5,2,0,0,0,0,50\n2,0,100,0,0,1,4,0,0,0,50\n2,9,0,0,2,2,"
          "0,0,0,0,50\n";

TEST(one_system_gives_one_ofv_however_it_is_written)
{
#define RATES          \
    "CL=THETA(1)*(WT/" \
    "70)*EXP(ETA(1))\nV2=THETA(2)*EXP(ETA(2))\nQ=2\nV3=25\nKA=1.3\nS2=V2\nALAG1=0.3\n"
#define THREE "$MODEL COMP=(DEPOT,DEFDOSE) COMP=(CENTRAL,DEFOBS) COMP=PERIPH\n"
#define CHANGES                                                                                   \
    "DADT(1)=-KA*A(1)\nDADT(3)=Q*(A(2)/V2-A(3)/V3)\nDADT(2)=KA*A(1)-Q*(A(2)/V2-A(3)/V3)-CL*A(2)/" \
    "V2"
    static const char *const ways[] = {
        "$SUBROUTINES ADVAN4 TRANS4\n$PK\n" RATES,
        "$SUBROUTINES ADVAN4\n$PK\n" RATES "K=CL/V2\nK23=Q/V2\nK32=Q/V3\n",
        "$SUBROUTINES ADVAN5\n" THREE "$PK\n" RATES "K12=KA\nK20=CL/V2\nK23=Q/V2\nK32=Q/V3\n",
        "$SUBROUTINES ADVAN13 TOL=9\n" THREE "$PK\n" RATES "$DES\n" CHANGES "\n",
        /* This one is not linear to look at, so the ODE solver gets it. */
        "$SUBROUTINES ADVAN6 TOL=9\n" THREE "$PK\n" RATES "$DES\n" CHANGES "/(1+1E-12*A(2))\n"};
    double values[COUNT_OF(ways)];
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        values[i] = ofv(pool_printf(test_pool,
                                    HEAD "%s$ERROR\nY=F*(1+EPS(1))\n$THETA 1 10\n$OMEGA 0.1 "
                                         "0.1\n$SIGMA 0.04\n$EST METHOD=1 INTER\n",
                                    ways[i]),
                        rich_data);
        assert_near(values[i], values[0],
                    i + 1 < COUNT_OF(ways)
                        ? 1e-6
                        : 1e-3); /* the solver's tolerance is 1e-6 of each level */
    }
}

TEST(a_stiff_saturable_system_follows_its_implicit_solution)
{
    Csv csv = predictions(
        HEAD
        "$SUBROUTINES ADVAN13 TOL=9\n$MODEL COMP=A "
        "COMP=B\n$PK\nVM=THETA(1)*EXP(ETA(1))\n$DES\nDADT(1)=-1E6*A(1)\n"
        "DADT(2)=1E6*A(1)-10*VM*A(2)/(THETA(2)+A(2))\n$ERROR\nY=A(2)+EPS(1)\n$THETA 1 10\n" TAIL,
        ONE_DOSE);
    double amount = csv_number(csv, 1, "PRED");
    assert_near(10 * log(100 / amount) + 100 - amount, 10 * 5, 1e-3);
}

/* With Y = THETA + ETA + EPS every method is exact: the samples are normal, and correlate. */
TEST(every_method_gives_a_linear_models_likelihood)
{
    double a = 9 - 5, b = 6 - 5, variance = 2 + 0.5, determinant = variance * variance - 4;
    double exact = log(determinant) + (variance * (a * a + b * b) - 4 * a * b) / determinant;
    static const char *const methods[] = {"METHOD=0", "METHOD=COND", "METH=1 INTER",
                                          "METHOD=1 LAPLACE"};
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        assert_near(
            ofv(pool_printf(
                    test_pool,
                    "$PROB\n$INPUT ID DV\n$DATA d.csv\n$PRED\nY=THETA(1)+ETA(1)+EPS(1)\n$THETA "
                    "5\n$OMEGA 2\n$SIGMA .5\n$EST %s\n",
                    methods[i]),
                "1 9\n1 6\n"),
            exact, 1e-5);
}

TEST(all_forms_of_a_block_mean_the_same)
{
    static const char *const forms[] = {
        "BLOCK(2) 0.04 0.03 0.09", "BLOCK(2) SD CORRELATION 0.2 0.5 0.3",
        "BLOCK(2) CHOLESKY 0.2 0.15 0.259807621", "BLOCK (2)\n 4D-2 ; CL\n .03, 9.E-2 FIX ; V"};
    double values[COUNT_OF(forms)];
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        values[i] = ofv(
            pool_printf(test_pool,
                        HEAD
                        "$SUB ADVAN1 "
                        "TRANS2\n$PK\nCL=THETA(1)*EXP(ETA(1))\nV=THETA(2)*EXP(ETA(2))\nS1=V\n" LEVEL
                        "$OMEGA %s\n$SIGMA 1\n$EST METH=1\n",
                        forms[i]),
            ONE_DOSE);
        assert_near(values[i], values[0], 1e-7);
    }
}

TEST(data_follow_nm_trans_rules)
{
    const char *text = "$PROB\n$INPUT ID DAT2=DROP TIME DOSE=AMT CP=DV NOTE=DROP GRP\n$DATA d.csv "
                       "IGNORE=C IGNORE=(GRP.GT.1, NOTE.EQ.bad)\n" BOLUS LEVEL TAIL;
    Csv csv =
        predictions(text, "Comment\n1 2024-02-28 22:00 100 . ok 1\n1,2024-03-01,0:30,,5,ok\n1 "
                          "2024-03-01 1:00 . 5 bad 1\n1 2024-03-01 2:00 . 5 ok 2\n");
    assert_int_equal(csv.count, 1);
    assert_near(csv_number(csv, 0, "PRED"), 10 * exp(-2.65), 1e-8);
    assert_contains(refusal(text, "1 2024-02-28 22:00 100 BLQ ok 1\n"),
                    "line 1, item 5 (DV): 'BLQ'");
}

TEST(a_prior_adds_its_quadratic_form)
{
    const char *prior = HEAD BOLUS LEVEL "$PRIOR NWPRI\n$THETAP 2 FIX\n$THETAPV 0.25 FIX\n" TAIL;
    assert_near(ofv(prior, ONE_DOSE) - ofv(HEAD BOLUS LEVEL TAIL, ONE_DOSE), 4, 1e-7);
}

TEST(final_values_come_from_beside_the_stream_unless_they_are_of_another_model)
{
    const char *path = stream(
        HEAD BOLUS "$ERROR\nY=F+EPS(1)\n$THETA (0,1) ; CL (L/h)\n 10 ; 2. volume\n" TAIL, ONE_DOSE);
    scratch_file("run.ext", "TABLE NO. 1\n ITERATION THETA1 THETA2 SIGMA(1,1) OMEGA(1,1) OBJ\n 0 1 "
                            "10 1 0 9\n -1000000000 2.5E+00 1.1E+01 3 0 7.5\n");
    Outcome outcome = run_shell("pkcov fit %s --evaluate --format csv", path);
    assert_contains(outcome.out, "CL,2.5,");
    assert_contains(outcome.out, "L/h");
    assert_contains(outcome.err, "as it was made is 7.500");
    assert_near(estimate(pool_printf(test_pool, "%s --evaluate --initial", path), "volume"), 10, 0);
    assert_near(estimate(pool_printf(test_pool, "%s --evaluate --value THETA2=12", path), "volume"),
                12, 0);
    scratch_file(
        "run.ext",
        "TABLE NO. 1\n ITERATION THETA1 SIGMA(1,1) OMEGA(1,1) OBJ\n -1000000000 2.5 3 0 7.5\n");
    assert_contains(run_shell("pkcov fit %s --evaluate", path).err, "run.ext is of another model");
    scratch_file("run.ext", "TABLE NO. 1\n ITERATION THETA1 THETA2 SIGMA(1,1) OMEGA(1,1) OBJ\n "
                            "-1000000000 2.5 11 3 0 7.5\n");
    stream(HEAD BOLUS LEVEL "$OMEGA 0 FIX\n$SIGMA 1\n$EST METHOD=SAEM\n", ONE_DOSE);
    assert_contains(run_shell("pkcov fit %s", path).err, "not comparable");
    assert_near(estimate(path, "THETA1"), 2.5, 0);
    remove(scratch_path("run.ext"));
}

TEST(what_is_not_supported_is_refused_by_name_and_line)
{
    static const char *const cases[][2] = {
        {"\"  CALL SYSTEM('touch hit')\n", "line 9: verbatim Fortran"},
        {"MTIME(1)=2\n", "line 9: MTIME"},
        {"DO WHILE (V.LT.3)\nENDDO\n", "line 9: DO WHILE"},
        {"S1=VOLUME\n", "line 9: VOLUME is not defined"},
        {"S1=FUNCA(V)\n", "line 9: FUNCA"},
        {"$MIX\nNSPOP=2\n", "line 9: $MIX"},
        {"IF (WT.GT.3) THEN\n", "no ENDIF"},
        {"S1=THETA(3)\n", "THETA(3)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(
            refusal(pool_printf(test_pool, HEAD BOLUS "%s" LEVEL TAIL, cases[i][0]), ONE_DOSE),
            cases[i][1]);
    assert_contains(refusal(pool_printf(test_pool, HEAD BOLUS "S1=%.200s\n" LEVEL TAIL,
                                        (char *)memset(pool_alloc(test_pool, 201, 1), '(', 200)),
                            ONE_DOSE),
                    "deep");
    assert_contains(
        pkcov_fails(2, "fit %s --compartments 2", stream(HEAD BOLUS LEVEL TAIL, ONE_DOSE)),
        "its own structure");
}

TEST(a_system_that_cannot_be_solved_ends)
{
    assert_contains(
        refusal(
            HEAD
            "$SUB ADVAN13\n$MODEL "
            "COMP=A\n$PK\nK=THETA(1)*EXP(ETA(1))\n$DES\nDADT(1)=K*1E9*COS(1E9*T)*A(1)**2\n" LEVEL
                TAIL,
            ONE_DOSE),
        "cannot be evaluated");
}

static const char *const two_endpoints =
    "$PROB\n$INPUT ID TIME AMT DV DVID WT\n$DATA d.csv IGNORE=@\n$SUB ADVAN1 "
    "TRANS2\n$PK\nTVCL=THETA(1)*(WT/70)**0.75\nCL=TVCL*EXP(ETA(1))\nV=THETA(2)\nS1=V\n"
    "$ERROR\nY=F+EPS(1)\nIF (DVID.EQ.2) Y=3*F+EPS(1)\n$THETA 1 10\n" TAIL;
static const char *const endpoint_data =
    "ID,TIME,AMT,DV,DVID,WT\n1,0,100,0,0,50\n1,1,0,9,1,50\n1,2,0,25,2,50\n2,0,100,0,0,70\n2,1,0,9,"
    "1,70\n3,0,100,0,0,90\n3,2,0,25,2,90\n";

TEST(exposure_and_forest_follow_the_codes_covariates_and_the_chosen_endpoint)
{
    const char *path = stream(two_endpoints, endpoint_data);
    const char *people = scratch_file("people.csv", "WT\n140\n140\n140\n");
    for (int endpoint = 1; endpoint <= 2; endpoint++) {
        Csv csv = csv_read(pkcov("exposure %s --model %s --evaluate --dose 100 --interval 24 "
                                 "--method bs --endpoint %d --format csv",
                                 people, path, endpoint));
        assert_near(csv_number(csv, csv_row(csv, "group=all,metric=auc"), "median"),
                    (endpoint == 2 ? 300 : 100) / pow(2, 0.75), 1e-5);
    }
    Csv csv =
        csv_read(pkcov("fit %s --evaluate --at WT=35,140 --table effects --format csv", path));
    assert_near(csv_number(csv, csv_row(csv, "quantity=CL,at=140"), "ratio"), pow(2, 0.75), 1e-7);
    assert_near(csv_number(csv, csv_row(csv, "quantity=AUC,at=35"), "ratio"), pow(2, 0.75), 1e-7);
    csv = csv_read(
        pkcov("fit %s --evaluate --endpoint DVID=2 --corrected=no --table percentiles --format csv",
              path));
    assert_near(csv_number(csv, csv_row(csv, "percentile=50"), "observed"), 25, 0);
    assert_contains(pkcov_fails(1, "exposure %s --model %s --evaluate",
                                scratch_file("other.csv", "WEIGHT\n60\n70\n80\n"), path),
                    "WT=WEIGHT");
}

TEST(exposure_is_of_the_level_however_y_transforms_it)
{
    static const char *const ways[] = {"Y=LOG(F)+EPS(1)",
                                       "P=-3\nIF (F.GT.0.001) P=LOG10(F)\nY=P+EPS(1)",
                                       "Y=LOG(ABS(F)+1E-30)/LOG(10)+EPS(1)",
                                       "Y=LOG(A(1))-LOG(V)+EPS(1)",
                                       "Y=SQRT(F)+EPS(1)",
                                       "Y=(F**0.3-1)/0.3+EPS(1)",
                                       ("P=-9\nIF (F.GT.0) P=LOG(F)\nC1=0\nIF (CMT.EQ.1) "
                                        "C1=1\nY=C1*(P+EPS(1))+(1-C1)*(2*F+EPS(1))")};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        const char *text =
            pool_printf(test_pool, HEAD BOLUS "$ERROR\n%s\n$THETA 2 10\n" TAIL, ways[i]);
        Csv csv = csv_read(pkcov("exposure %s --evaluate --dose 100 --interval 12 --subjects 5 "
                                 "--table subjects --format csv",
                                 stream(text, ONE_DOSE)));
        assert_near(csv_number(csv, 0, "auc"), 50, 0.01);
    }
}

TEST(a_stream_written_elsewhere_still_finds_its_data)
{
    const char *run = stream(HEAD BOLUS LEVEL TAIL, ONE_DOSE), *moved = scratch_path("new/run.mod");
    run_shell("mkdir %s", scratch_path("new"));
    pkcov("fit %s --evaluate --table control -o %s", run, moved);
    assert_near(estimate(pool_printf(test_pool, "%s --evaluate", moved), "OFV"),
                ofv(HEAD BOLUS LEVEL TAIL, ONE_DOSE), 1e-9);
}

TEST(the_workbench_opens_a_run_and_reads_it_again_when_it_is_saved)
{
    const char *fixed = HEAD BOLUS "$ERROR\nY=F+EPS(1)\n$THETA 1 FIX 10 FIX\n$OMEGA 0 FIX\n$SIGMA ";
    double squares = pow(9 - 10 * exp(-0.1), 2) + pow(6 - 10 * exp(-0.5), 2);
    stream(pool_printf(test_pool, "%s1 FIX\n", fixed), ONE_DOSE);
    Terminal *terminal = terminal_start(80, 24, "pkcov run.mod");
    terminal_await(terminal, pool_printf(test_pool, "OFV %.3f", squares));
    terminal_await(terminal, "$SUBROUTINES ADVAN1");
    stream(pool_printf(test_pool, "%sone\n", fixed), ONE_DOSE);
    terminal_await(terminal, "cannot read");
    stream(pool_printf(test_pool, "%s2 FIX\n", fixed), ONE_DOSE);
    terminal_await(terminal, pool_printf(test_pool, "OFV %.3f", squares / 2 + 2 * log(2)));
    terminal_quit(terminal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dosing_parameters_act_as_predpp_has_them),
        cmocka_unit_test(code_runs_as_often_as_it_says_and_remembers_the_record_before),
        cmocka_unit_test(one_system_gives_one_ofv_however_it_is_written),
        cmocka_unit_test(a_stiff_saturable_system_follows_its_implicit_solution),
        cmocka_unit_test(every_method_gives_a_linear_models_likelihood),
        cmocka_unit_test(all_forms_of_a_block_mean_the_same),
        cmocka_unit_test(data_follow_nm_trans_rules),
        cmocka_unit_test(a_prior_adds_its_quadratic_form),
        cmocka_unit_test(final_values_come_from_beside_the_stream_unless_they_are_of_another_model),
        cmocka_unit_test(what_is_not_supported_is_refused_by_name_and_line),
        cmocka_unit_test(a_system_that_cannot_be_solved_ends),
        cmocka_unit_test(exposure_and_forest_follow_the_codes_covariates_and_the_chosen_endpoint),
        cmocka_unit_test(exposure_is_of_the_level_however_y_transforms_it),
        cmocka_unit_test(a_stream_written_elsewhere_still_finds_its_data),
        cmocka_unit_test(the_workbench_opens_a_run_and_reads_it_again_when_it_is_saved),
    };
    return RUN_TESTS(tests);
}

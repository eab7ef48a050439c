/* The worked values were computed in R, and checked against clinPK, admiral and scicalc. */
#include "pkcov/numeric/random.h"
#include "table/datasets.h"

static const char adults[] = "ID,AGE,WT,HT,SCR,UMOL,SEX,CODE,HOLE\n"
                             "1,70,80,175,1.2,106.08,M,1,.\n"
                             "2,70,80,175,1.2,106.08,F,2,5\n";

static const Dataset *derive_in(const char *text, const char *expression)
{
    return LOAD(text, .refine.derive = LINES(pool_printf(test_pool, "X=%s", expression)));
}

static const char *computed(const char *expression)
{
    return values_of(derive_in(adults, expression)->subjects, "X");
}

static const char *fault_in(const char *expression)
{
    return REFUSAL(adults, .refine.derive = LINES(pool_printf(test_pool, "X=%s", expression)));
}

/* The values have six significant digits. */
static void check_worked(const char *expression, double man, double woman)
{
    const Column *column = column_of(derive_in(adults, expression)->subjects, "X");
    assert_near(column->values[0], man, 5e-6 * fabs(man));
    assert_near(column->values[1], woman, 5e-6 * fabs(woman));
}

TEST(operators_bind_as_in_r)
{
    static const char *const cases[][2] = {
        {"-2^2", "-4"},           {"2^3^2", "512"},     {"2^-1*4", "2"},
        {"1-2-3", "-4"},          {"2*7%%4", "6"},      {"-7%%3", "2"},
        {"7%/%2", "3"},           {"!1>2 & 2>3", "0"},  {"1<2 | 1>2 & 1>2", "1"},
        {"1e-2*.5", "0.005"},     {"round(2.5)", "2"},  {"round(1.256, 2)", "1.26"},
        {"exp(log(3))", "3"},     {"(1>0)+(2>0)", "2"}, {"pmin(3, sqrt(4))**3", "8"},
        {"wt/(Ht/100)^2>26", "1"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(computed(cases[i][0]),
                            pool_printf(test_pool, "%s %s", cases[i][1], cases[i][1]));
}

TEST(a_missing_operand_gives_a_missing_result)
{
    assert_string_equal(computed("HOLE + 1"), "NA 6");
    assert_string_equal(computed("HOLE^0"), "NA 1");
    assert_string_equal(computed("pmax(HOLE, 1)"), "NA 5");
    assert_string_equal(computed("ifelse(HOLE > 1, 'a', 'b')"), "NA a");
    assert_string_equal(computed("ifelse(is.na(HOLE), 0, HOLE)"), "0 5");
    assert_string_equal(computed("HOLE > 1 & AGE > 1"), "NA 1");
    assert_string_equal(computed("is.na(HOLE) | HOLE > 9"), "1 0");
    assert_string_equal(computed("log(AGE - 70)"), "NA NA");
}

TEST(categories_compare_by_level_or_code)
{
    assert_string_equal(computed("SEX == \"f\""), "0 1");
    assert_string_equal(computed("SEX %in% c('M', 'F') & CODE %in% c(2, 3)"), "0 1");
    assert_string_equal(computed("SEX < 'G'"), "0 1");
    assert_string_equal(computed("`CODE` * 10"), "10 20");
    assert_string_equal(computed("ifelse(CODE == 1, 'other', SEX)"), "other F");
    assert_string_equal(computed("ifelse(CODE == 1, NA, 'w')"), "NA w");
}

TEST(errors_point_at_the_fault)
{
    assert_contains(fault_in("AGE + WTT * 2"), "nearest is 'WT'\n  AGE + WTT * 2\n        ^");
    assert_contains(fault_in("AGE = 2"), "write ==");
    assert_contains(fault_in("SEX == F"), "needs quotes");
    assert_contains(fault_in("SEX == 'W'"), "it is \"F\", \"M\"");
    assert_contains(fault_in("SEX + 1"), "holds words");
    assert_contains(fault_in("18 < AGE < 65"), "do not chain");
    assert_contains(fault_in("(AGE"), "')' is expected");
    assert_contains(fault_in("AGE & WT"), "true or false");
    assert_contains(fault_in("AGE == NA"), "is.na");
    assert_contains(fault_in("sqr(AGE)"), "nearest is sqrt");
    assert_contains(fault_in("min(AGE)"), "min(x, y)");
    assert_contains(fault_in("ifelse(CODE = 1, 2, 3)"), "write ==");
    assert_contains(REFUSAL(adults, .refine.derive = LINES("AGE > 3")), "NAME=EXPR");
    char deep[1000] = "";
    memset(deep, '(', sizeof deep - 1);
    assert_contains(fault_in(deep), "limit of 100");
}

TEST(renal_formulas_give_the_worked_values)
{
    check_worked("cockcroft_gault(AGE, WT, SCR, SEX, 'mg/dL')", 64.8148, 55.0926);
    check_worked("cockcroft_gault(AGE, WT, UMOL, SEX, 'umol/L')", 64.8148, 55.0926);
    check_worked("ckd_epi(AGE, SCR, SEX, 'mg/dL')", 65.0566, 48.6966);
    check_worked("ckd_epi(AGE, UMOL, SEX, unit = '\u00b5mol/l')", 65.0566, 48.6966);
    check_worked("ckd_epi(AGE, 0.6, SEX, 'mg/dL')", 103.848, 96.5012);
    check_worked("schwartz(120, 0.5, 'mg/dL')", 99.12, 99.12);
    check_worked("absolute_egfr(ckd_epi(AGE, SCR, SEX, 'mg/dL'), bsa_mosteller(WT, HT))", 74.1580,
                 55.5092);
}

TEST(size_formulas_give_the_worked_values)
{
    check_worked("bmi(WT, HT)", 26.1224, 26.1224);
    check_worked("bsa_mosteller(WT, HT)", 1.97203, 1.97203);
    check_worked("bsa_dubois(WT, HT)", 1.95606, 1.95606);
    check_worked("fat_free_mass(WT, HT, SEX)", 60.1828, 48.9380);
    check_worked("ideal_weight(HT, SEX)", 70.4646, 65.9646);
    check_worked("ideal_weight(90, SEX)", 50, 45.5);
}

TEST(renal_bands_are_half_open_and_absolute)
{
    assert_string_equal(computed("renal_category(cockcroft_gault(AGE, WT, SCR, SEX, 'mg/dL'))"),
                        "mild moderate");
    const char *edges = "CL\n90\n89.5\n60\n59.9\n30\n29.9\n15\n14.9\n";
    assert_baselines(derive_in(edges, "renal_category(CL)"), "X",
                     "normal mild mild moderate moderate severe severe severe");
    assert_baselines(derive_in(edges, "renal_category_with_failure(CL)"), "X",
                     "normal mild mild moderate moderate severe severe failure");
    const char *small = "absolute_egfr(ckd_epi(AGE, SCR, 'M', 'mg/dL'), bsa_mosteller(50, 155))";
    check_worked(small, 55.1753, 55.1753);
    assert_string_equal(computed(pool_printf(test_pool, "renal_category(%s)", small)),
                        "moderate moderate");
    assert_string_equal(computed("renal_category(CODE * 40) > 'mild'"), "1 0");
}

TEST(units_and_sex_are_stated_and_checked)
{
    assert_contains(fault_in("cockcroft_gault(AGE, WT, SCR, SEX)"), "umol/L");
    assert_contains(fault_in("cockcroft_gault(WT, SCR, SEX, 'mg/dL')"), "(AGE, WT");
    assert_contains(fault_in("ckd_epi(AGE, SCR, SEX, 'mg/L')"), "\"mg/dL\" or");
    assert_contains(fault_in("cockcroft_gault(AGE, WT, UMOL, SEX, 'mg/dL')"),
                    "line 2: a creatinine of 106.08 mg/dL is impossible");
    assert_contains(fault_in("ckd_epi(AGE, SCR, SEX, 'umol/L')"), "1.2 umol/L is impossible");
    assert_contains(fault_in("bmi(WT, HT / 100)"), "HT*100");
    assert_contains(fault_in("bmi(HT, WT)"), "175 kg at 80 cm");
    assert_contains(fault_in("ideal_weight(HT, CODE)"), "female = CODE == 1");
    assert_contains(fault_in("ideal_weight(HT, SEX == 'M')"), "never guessed");
    check_worked("ideal_weight(HT, female = CODE == 2)", 70.4646, 65.9646);
    check_worked("ideal_weight(HT, male = CODE == 1)", 70.4646, 65.9646);
}

TEST(formulas_say_when_they_are_used_at_other_ages)
{
    const char *family = "AGE,WT,HT,SCR,SEX\n8,25,120,0.5,F\n40,70,170,0.9,M\n";
    assert_contains(notes_of(derive_in(family, "ckd_epi(AGE, SCR, SEX, 'mg/dL')")),
                    "adults, but is applied at age 8");
    assert_contains(notes_of(derive_in(family, "fat_free_mass(WT, HT, SEX)")), "adults");
    assert_contains(notes_of(derive_in(family, "schwartz(HT, SCR, 'mg/dL')")), "at age 40");
    assert_lacks(notes_of(derive_in(family, "ifelse(AGE < 18, schwartz(HT, SCR, 'mg/dL'), "
                                            "ckd_epi(AGE, SCR, SEX, 'mg/dL'))")),
                 "meant for");
}

TEST(a_stored_column_is_compared_with_its_formula)
{
    const char *text =
        "AGE,WT,SCR,SEX,CRCL\n70,80,1.2,M,64.9321\n70,80,1.2,F,54.9020\n70,80,1.2,F,64.8\n";
    const Dataset *dataset =
        LOAD(text, .refine.derive = LINES("CRCL=cockcroft_gault(AGE,WT,SCR,SEX,'mg/dL')"));
    assert_contains(notes_of(dataset), "over 0.5% in 1 of 3 subjects");
    assert_string_equal(covariates_of(dataset), "AGE,WT,SCR,SEX,CRCL");
    assert_baselines(dataset, "CRCL_FILE", "64.9321 54.902 64.8");
}

TEST(a_column_can_be_converted_or_capped)
{
    const Dataset *dataset =
        LOAD("WT,HT\n80,1.75\n", .refine.derive = LINES("HT=HT*100\nB=bmi(WT,HT)\nB=pmin(B,25)"));
    assert_string_equal(covariates_of(dataset), "WT,HT,B");
    assert_null(column_of(dataset->subjects, "HT")->formula);
    Table *copy = table_take(test_pool, dataset->subjects, (size_t[]){0, 0}, 2);
    copy->columns[0].values[1] = 49;
    table_derive(copy);
    assert_string_equal(values_of(copy, "B"), "25 16");
    assert_contains(REFUSAL("WT\n80\n", .refine.derive = LINES("A=WT*2\nWT=WT/2")),
                    "change WT first");
}

TEST(a_derived_event_column_is_no_covariate)
{
    const Dataset *dataset =
        LOAD("ID,AFRLT,WT\n1,30,70\n", .refine.derive = LINES("TIME=AFRLT/60"));
    assert_string_equal(covariates_of(dataset), "WT");
    assert_records(dataset, "TIME", "0.5");
}

TEST(virtual_subjects_are_recomputed_whatever_they_are)
{
    const Dataset *dataset =
        LOAD(adults,
             .refine.derive =
                 LINES("CRCL=cockcroft_gault(AGE,WT,SCR,SEX,'mg/dL')\nRENAL=renal_category(CRCL)\n"
                       "OLD=AGE>100\nMG=ifelse(AGE>100,50,100)\nW=ifelse(OLD,'b','a')"));
    Table *copy = table_take(test_pool, dataset->subjects, (size_t[]){0, 0}, 2);
    table_find(copy, "AGE", NULL)->values[1] = 150;
    table_derive(copy);
    assert_near(column_of(copy, "CRCL")->values[1], -10 * 80 / (72 * 1.2), 1e-12);
    assert_string_equal(values_of(copy, "RENAL"), "mild severe");
    assert_string_equal(values_of(copy, "OLD"), "0 1");
    assert_string_equal(values_of(copy, "MG"), "100 50");
    assert_string_equal(values_of(copy, "W"), "a b");
    assert_int_equal(column_of(copy, "MG")->role, ROLE_CATEGORICAL);
}

typedef struct {
    const char *text;
    double value;
    int binding;
} Term;

static const char *bracketed(Term term, bool needed)
{
    return needed ? pool_printf(test_pool, "(%s)", term.text) : term.text;
}

/* A random tree, written with only the brackets that it needs. */
static Term random_term(Random *random, int depth)
{
    if (depth == 0 || random_below(random, 5) == 0) {
        double number = (double)(1 + random_below(random, 40)) / 4;
        return random_below(random, 4) ? (Term){number_text(test_pool, number, 6), number, 9}
                                       : (Term){"scr", 1.2, 9};
    }
    Term a = random_term(random, depth - 1);
    Term b = random_term(random, depth - 1);
    size_t op = random_below(random, 6);
    if (op == 4)
        return (Term){pool_printf(test_pool, "-%s", bracketed(a, a.binding < 3)), -a.value, 3};
    if (op == 5)
        return (Term){pool_printf(test_pool, "%s^2", bracketed(a, a.binding <= 4)),
                      a.value * a.value, 4};
    double values[] = {a.value + b.value, a.value - b.value, a.value * b.value, a.value / b.value};
    int binding = op < 2 ? 1 : 2;
    return (Term){pool_printf(test_pool, "%s %c%s", bracketed(a, a.binding < binding), "+-*/"[op],
                              bracketed(b, b.binding <= binding)),
                  values[op], binding};
}

TEST(random_trees_survive_being_written_and_parsed)
{
    const Table *table = LOAD(adults)->subjects;
    for (size_t trial = 0; trial < 1000; trial++) {
        Random random;
        random_start(&random, 1, "trees", trial);
        Term term = random_term(&random, 5);
        const Expression *expression = expression_parse(test_pool, term.text, table, NULL);
        double values[2];
        assert_non_null(expression);
        expression_evaluate(expression, table, values);
        if (isfinite(term.value))
            assert_near(values[0], term.value, 0);
        else
            assert_true(isnan(values[0]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_bind_as_in_r),
        cmocka_unit_test(a_missing_operand_gives_a_missing_result),
        cmocka_unit_test(categories_compare_by_level_or_code),
        cmocka_unit_test(errors_point_at_the_fault),
        cmocka_unit_test(renal_formulas_give_the_worked_values),
        cmocka_unit_test(size_formulas_give_the_worked_values),
        cmocka_unit_test(renal_bands_are_half_open_and_absolute),
        cmocka_unit_test(units_and_sex_are_stated_and_checked),
        cmocka_unit_test(formulas_say_when_they_are_used_at_other_ages),
        cmocka_unit_test(a_stored_column_is_compared_with_its_formula),
        cmocka_unit_test(a_column_can_be_converted_or_capped),
        cmocka_unit_test(a_derived_event_column_is_no_covariate),
        cmocka_unit_test(virtual_subjects_are_recomputed_whatever_they_are),
        cmocka_unit_test(random_trees_survive_being_written_and_parsed),
    };
    return RUN_TESTS(tests);
}

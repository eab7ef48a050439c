/* Fits against published NONMEM listings; docs/pk.md names them. */
#include "support/command.h"

typedef struct {
    const char *name;
    double estimate, se; /* 0 where the listing has no standard error */
} Published;

typedef struct {
    const char *data, *options;
    double ofv;
    Published values[6];
} Case;

#define IV "--compartments 1 --absorption none --iiv CL,V "
#define TWO "--compartments 2 --absorption none --iiv CL,V,Q,V2 --error proportional"
#define ORAL "--compartments 1 --absorption first-order "

static void check_case(const char *path, const Case *published)
{
    Csv csv = csv_read(pkcov("fit %s %s --format csv", path, published->options));
    size_t row = csv_row(csv, "parameter=OFV");
    assert_near(csv_number(csv, row, "estimate"), published->ofv, 0.001);
    assert_string_equal(csv_text(csv, row, "remark"), "converged");
    for (const Published *value = published->values; value->name; value++) {
        for (row = 0; strcmp(csv_text(csv, row, "parameter"), value->name) != 0;)
            row++;
        /* NONMEM stops at three significant digits, and differences its Hessian more coarsely. */
        assert_near(csv_number(csv, row, "estimate"), value->estimate,
                    0.003 * fabs(value->estimate));
        if (value->se > 0)
            assert_near(csv_number(csv, row, "se"), value->se, 0.03 * value->se);
    }
}

TEST(bundled_data_give_nonmems_fits)
{
    static const Case cases[] = {
        {"phenobarbital",
         IV "--error proportional",
         730.894727,
         {{"CL", 0.00581756}, {"omega2_V", 0.201526}}},
        {"phenobarbital",
         IV "--block CL,V --error proportional",
         689.882836,
         {{"CL", 0.00680394, 0.000516704}, {"omega_CL_V", 0.19339, 0.0519041}}},
        {"phenobarbital",
         IV "--block CL,V --error proportional --effect CL:WT:exponential:1.3",
         675.800688,
         {{"CL:WT:exponential", 0.616894, 0.0954146}, {"omega2_CL", 0.0332563, 0.0215531}}},
        {"phenobarbital",
         IV "--error proportional --derive 'LOW=APGR<5' --effect CL:WT:power:1=1 "
            "--effect V:WT:power:1=1 --effect V:LOW:categorical",
         586.276056,
         {{"CL", 0.00469555, 0.000210036},
          {"V", 0.984258, 0.0268952},
          {"V:LOW=1", 0.15892, 0.0837623},
          {"omega2_CL", 0.0293508, 0.0134153},
          {"omega2_V", 0.027906, 0.00747651}}},
        {"phenobarbital", IV "--error additive", 725.601702, {{"sd_additive", 2.79561}}},
        {"phenobarbital",
         IV "--error additive --effect CL:WT:linear --effect V:WT:linear",
         590.060156,
         {{"CL:WT:linear", 0.859511},
          {"V:WT:linear", 0.679827},
          {"omega2_V", 0.0322918, 0.00867361}}},
        {"warfarin",
         ORAL "--iiv KA,CL,V --error combined",
         423.327289,
         {{"sd_proportional", 0.117047, 0.0265313},
          {"sd_additive", 0.722484, 0.153952},
          {"omega2_KA", 0.474983, 0.224209}}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_case(cases[i].data, &cases[i]);
}

TEST(large_simulated_sets_give_nonmems_fits)
{
    static const Case cases[] = {
        {"oral_1cpt.csv",
         "--where SD==1 " ORAL "--iiv CL,V,KA --error proportional",
         19365.194025,
         {{"sd_proportional", 0.198611, 0.00298517}, {"omega2_KA", 0.10379, 0.0162445}}},
        {"bolus_2cpt.csv", "--where SD==1 " TWO, 20167.640012, {{"omega2_Q", 0.101092, 0.0307075}}},
        {"infusion_2cpt.csv", TWO, 64970.572365, {{"omega2_V2", 0.109663, 0.0199834}}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_case(source_path(pool_printf(test_pool, "tests/pk/data/%s", cases[i].data)),
                   &cases[i]);
}

TEST(other_peoples_files_give_nonmems_fits)
{
    static const Case cases[] = {
        {"bauer402.csv", TWO, 196.008342, {{"V2", 30.81783, 1.28308}, {"Q", 8.773851, 0.272969}}},
        {"bauer501.csv",
         IV "--block CL,V --error proportional --effect CL:WT:power:70 --effect "
            "V:WT:power:70 --effect CL:AGE:power:50 --effect V:AGE:power:50 --effect "
            "CL:SEX:categorical --effect V:SEX:categorical --covariance hessian",
         1058.303711,
         {{"CL:WT:power", 0.659784, 0.160175}, {"CL:SEX=1", 0.903881 - 1, 0.0513729}}},
        {"mox_xpose.csv",
         ORAL "--lag --iiv CL,V,KA --error combined-sd --effect CL:CLCR:linear:65 "
              "--effect V:WT:power:1=1",
         -1403.905186,
         {{"V", 1.34809, 0.0438112}, {"KA", 4.20364, 0.809114}, {"LAG", 0.207958}}},
        {"mox_resmod.txt",
         ORAL "--iiv CL,V,KA --block CL,V --error proportional",
         -2460.704469,
         {{"V", 106.707}, {"KA", 1 / 0.531596}, {"omega_CL_V", 0.0388883}}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_case(outside_path(pool_printf(test_pool, "pk/%s", cases[i].data)), &cases[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bundled_data_give_nonmems_fits),
        cmocka_unit_test(large_simulated_sets_give_nonmems_fits),
        cmocka_unit_test(other_peoples_files_give_nonmems_fits),
    };
    return RUN_TESTS(tests);
}

/* reference.csv holds 400,000 replicates of each scenario; tests/reference/selection.R reproduces
 * it. */
#include "support/command.h"

/* Both sides have Monte Carlo error. Of 153 comparisons, one beyond 4 of those is a 1% event. */
static const double allowed_errors = 4;
enum {
    REPLICATES = 40000
};

static Csv select_table(const char *arguments)
{
    return csv_read(pkcov("select --format csv --replicates %d %s", REPLICATES, arguments));
}

/* Such as iofv_pacs_wrong_0.8. */
static const char *row_for(const char *quantity)
{
    if (strncmp(quantity, "iofv_pacs", 9) == 0)
        return pool_printf(test_pool, "method=pacs,p_true=%d,prior=%s",
                           strstr(quantity, "right") != NULL, strrchr(quantity, '_') + 1);
    if (strcmp(quantity, "iofv_sscm") == 0)
        return "method=sscm,p_true=1,prior=0.5";
    return strcmp(quantity, "iofv_true") == 0 ? "method=ffem,p_true=1,prior=0.5"
                                              : "method=ffem,p_true=0,prior=0.5";
}

TEST(every_figure_agrees_within_monte_carlo_error)
{
    Csv reference = csv_read(read_file(source_path("tests/select/reference.csv")));
    Csv methods = select_table("--p-true 0,1");
    Csv power = select_table("--table power");
    assert_int_equal(reference.count, 153);
    for (size_t i = 0; i < reference.count; i++) {
        const char *quantity = csv_text(reference, i, "quantity");
        const char *scenario =
            pool_printf(test_pool, "subjects=%s,correlation=%s", csv_text(reference, i, "subjects"),
                        csv_text(reference, i, "correlation"));
        double expected = csv_number(reference, i, "value");
        double se = csv_number(reference, i, "se");
        double own_se = se * sqrt(400000.0 / REPLICATES);
        if (strncmp(quantity, "iofv", 4) != 0) {
            assert_near(csv_number(power, csv_row(power, "%s", scenario), quantity), expected,
                        allowed_errors * hypot(se, own_se) + 1.0 / REPLICATES);
            continue;
        }
        size_t row = csv_row(methods, "%s,%s", scenario, row_for(quantity));
        assert_near(csv_number(methods, row, "iofv"), expected, allowed_errors * hypot(se, own_se));
        /* The reference has two digits, and rare wrong picks make the spread itself noisy. */
        assert_near(csv_number(methods, row, "se"), own_se, 0.25 * own_se);
    }
}

TEST(the_methods_lose_what_the_independent_program_found)
{
    Csv summary = select_table("--p-true 0.75 --prior 0.75 --table summary");
    const char *const methods[] = {"average", "pacs", "sscm", "ffem"};
    const double losses[] = {0.027, 0.041, 0.050, 0.056};
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        assert_near(csv_number(summary, csv_row(summary, "method=%s", methods[i]), "loss"),
                    losses[i], 0.002);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_figure_agrees_within_monte_carlo_error),
        cmocka_unit_test(the_methods_lose_what_the_independent_program_found),
    };
    return RUN_TESTS(tests);
}

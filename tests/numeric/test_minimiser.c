#include "pkcov/numeric/minimiser.h"
#include "support/check.h"

/* Falls faster than its Hessian promises, so that steps are stretched. Cancelled, it is infinite.
 */
static double valley(void *calls_left, const double *x)
{
    return (*(int *)calls_left)-- > 0 ? 1e-2 * pow(x[0] - 3, 4) + pow(x[1] - x[0], 2) : INFINITY;
}

static void slope(void *context, const double *x, double *gradient)
{
    (void)context;
    gradient[0] = 4e-2 * pow(x[0] - 3, 3) - 2 * (x[1] - x[0]);
    gradient[1] = 2 * (x[1] - x[0]);
}

static void stiff(void *context, double *matrix)
{
    (void)context;
    memcpy(matrix, (const double[]){40, 0, 0, 40}, 4 * sizeof *matrix);
}

TEST(a_function_that_is_cancelled_at_any_call_leaves_a_finite_point)
{
    const double low[] = {-50, -50}, high[] = {50, 50};
    for (int calls = 1; calls < 200; calls++) {
        int left = calls;
        Minimiser *minimiser = minimiser_new(test_pool, (Function){.size = 2,
                                                                   .context = &left,
                                                                   .value = valley,
                                                                   .gradient = slope,
                                                                   .hessian = stiff,
                                                                   .low = low,
                                                                   .high = high});
        minimiser_begin(minimiser, valley(&left, minimiser->x));
        while (!minimiser->ended)
            minimiser_step(minimiser);
        assert_true(minimiser->value <= 0.81);
        if (left > 0)
            assert_near(minimiser->value, 0, 1e-2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_that_is_cancelled_at_any_call_leaves_a_finite_point),
    };
    return RUN_TESTS(tests);
}

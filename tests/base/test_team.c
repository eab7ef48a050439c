#include "support/check.h"

#include "pkcov/base/team.h"

#include <sched.h>

enum {
    UNITS = 2000,
    MOST_WORKERS = 7
};

typedef struct {
    Team *team;
    size_t held[MOST_WORKERS];
    size_t merged;
    size_t end_at, cancel_at;
    bool in_order;
} Count;

static void add_one(void *context, size_t unit, size_t worker)
{
    (void)unit;
    *(size_t *)context += 1 + worker;
}

static void run_unit(void *context, size_t unit, size_t worker)
{
    Count *count = context;
    if (unit % 7 == 0)
        sched_yield();
    /* Nested work stays on this thread, as worker 0. */
    count->held[worker] = 0;
    team_run(count->team, &(Work){unit % 5, add_one, NULL, &count->held[worker]});
    if (unit == count->cancel_at)
        team_set_cancelled(count->team, true);
}

static bool merge_unit(void *context, size_t unit, size_t worker)
{
    Count *count = context;
    count->in_order &= unit == count->merged++ && count->held[worker] == unit % 5;
    return unit != count->end_at;
}

static Count count_on(size_t threads, size_t end_at, size_t cancel_at)
{
    Count count = {team_new(threads), .end_at = end_at, .cancel_at = cancel_at, .in_order = true};
    bool finished = team_run(count.team, &(Work){UNITS, run_unit, merge_unit, &count});
    team_free(count.team);
    assert_int_equal(finished, cancel_at >= UNITS);
    assert_true(count.in_order);
    return count;
}

TEST(units_merge_in_order_until_ended_or_cancelled)
{
    for (size_t threads = 1; threads <= MOST_WORKERS; threads += 2) {
        assert_int_equal(count_on(threads, UNITS, UNITS).merged, UNITS);
        assert_int_equal(count_on(threads, 100, UNITS).merged, 101);
        assert_true(count_on(threads, UNITS, 100).merged <= 100);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(units_merge_in_order_until_ended_or_cancelled),
    };
    return RUN_TESTS(tests);
}

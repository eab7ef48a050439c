/* The best dose of each group, and how many it brings into the window. */
#include "pkcov/pk/best_dose.h"
#include "study/exposure/state.h"

#include <math.h>

struct BestDoses {
    DoseQuestion question;
    double doses[MAX_GROUPS + 1]; /* by row */
};

static size_t group_of(size_t row)
{
    return row ? row - 1 : EVERY_GROUP;
}

bool best_check(const TreatmentSettings *settings, const Treatment *treatment, Error *error)
{
    if (!treatment->judged)
        return FAIL_USAGE(error,
                          "a best dose needs a target: give {{low}} and {{high}}, or {{match}}");
    if (settings->strengths.count > 0 && treatment->per)
        return FAIL_USAGE(error, "{{strengths}} are whole amounts, so clear {{per}}; {{bands}} "
                                 "finds weight bands for them");
    if (settings->bands > 0 &&
        (settings->cuts.count > 0 || !(treatment->low > 0 && isfinite(treatment->high))))
        return FAIL_USAGE(error, "{{bands}} finds the cut-offs for a window with two ends; give "
                                 "both, and clear {{cuts}}");
    return true;
}

void best_find(Pool *pool, const TreatmentSettings *settings, ExposureState *state)
{
    Outcome *outcome = &state->outcomes[state->method];
    BestDoses *best = POOL_NEW(pool, BestDoses, 1);
    best->question = (DoseQuestion){outcome->subjects, outcome->count, settings->strengths.items,
                                    settings->strengths.count};
    if (settings->bands > 0) {
        double cuts[MAX_GROUPS];
        groups_cut_at(pool, state, cuts, best_cuts(best->question, settings->bands, cuts));
        outcome->subjects = pool_copy(pool, outcome->subjects, outcome->count, sizeof(Treated));
        best->question.subjects = outcome->subjects;
        for (size_t i = 0; i < outcome->count; i++)
            outcome->subjects[i].group =
                treatment_group(&state->treatment, outcome->subjects[i].value);
    }
    for (size_t row = 0; row <= state->treatment.groups.count; row++)
        best->doses[row] = best_dose(best->question, group_of(row));
    state->best = best;
}

static size_t members(const BestDoses *best, size_t row)
{
    size_t count = 0;
    for (size_t i = 0; i < best->question.count; i++)
        count += !isnan(best->question.subjects[i].least) &&
                 (row == 0 || best->question.subjects[i].group == row - 1);
    return count;
}

static double within(const BestDoses *best, size_t row)
{
    return dose_attainment(best->question, group_of(row), best->doses[row]);
}

static const char *dose_text(Pool *pool, const ExposureState *state, double dose)
{
    return exposure_dose_text(pool, state, number_text(pool, dose, 6));
}

const char *best_sentence(Pool *pool, const ExposureState *state)
{
    const BestDoses *best = state->best;
    if (isnan(best->doses[0]))
        return pool_printf(pool, "No dose is the best for %s.", exposure_window(pool, state));
    double sum = 0, count = 0;
    for (size_t row = 1; row <= state->treatment.groups.count; row++) {
        sum += fmax(0, within(best, row)) * (double)members(best, row);
        count += (double)members(best, row);
    }
    const char *single =
        pool_printf(pool, "%s for all gives %.0f%% %s", dose_text(pool, state, best->doses[0]),
                    100 * within(best, 0), exposure_window(pool, state));
    return count > 0
               ? pool_printf(pool, "%s; a dose for each group, %.0f%%.", single, 100 * sum / count)
               : pool_printf(pool, "%s.", single);
}

void best_table_build(const void *data, Figure *figure)
{
    const ExposureState *state = data;
    const Treatment *treatment = &state->treatment;
    Pool *pool = figure->pool;
    Grid *grid =
        figure_table(figure,
                     pool_printf(pool, "The best dose%s, %s", exposure_dose_text(pool, state, NULL),
                                 exposure_schedule(pool, state)),
                     "group,dose,within,n");
    figure->caption = pool_printf(pool, "%s%s. For study and teaching, not for treating a patient.",
                                  exposure_window(pool, state),
                                  treatment->low > 0 && isfinite(treatment->high)
                                      ? ""
                                      : " is open, so each dose just brings 90% within");
    for (size_t row = 0; state->best && row <= treatment->groups.count; row++) {
        grid_add(grid, cell_inked(cell_text(exposure_group_name(state, row)),
                                  row ? ink_series(row) : INK_PLAIN));
        Cell dose = cell_number(state->best->doses[row], 3);
        dose.label = isnan(dose.number) ? NULL : number_text(pool, dose.number, 6);
        grid_add(grid, dose);
        grid_add(grid, cell_rounded(within(state->best, row), 2));
        grid_add(grid, cell_count(members(state->best, row)));
    }
}

enum {
    LADDER = 9
};

/* Doses around the best ones. */
static size_t list_doses(const ExposureState *state, double doses[LADDER])
{
    const double margin = 1.6;
    double low = INFINITY, high = 0;
    for (size_t row = 0; row <= state->treatment.groups.count; row++) {
        low = fmin(low, state->best->doses[row]);
        high = fmax(high, state->best->doses[row]);
    }
    return low <= high
               ? doses_between(state->best->question, low / margin, high * margin, LADDER, doses)
               : 0;
}

static size_t nearest(const double *doses, size_t count, double dose)
{
    size_t at = 0;
    while (at + 1 < count && doses[at] * doses[at + 1] < dose * dose)
        at++;
    return isnan(dose) ? count : at;
}

void attainment_build(const void *data, Figure *figure)
{
    const ExposureState *state = data;
    Pool *pool = figure->pool;
    double doses[LADDER];
    size_t count = state->best ? list_doses(state, doses) : 0;
    if (count == 0) {
        figure_prose(figure, "Attainment");
        figure_add_paragraph(figure, "%s",
                             state->best ? "No dose brings these subjects into the window, or "
                                           "every dose does. Move {{low}} or {{high}}."
                                         : "The subjects are being dosed.");
        return;
    }
    Texts rows = {0}, columns = {0};
    for (size_t d = 0; d < count; d++)
        texts_add(pool, &columns, number_text(pool, doses[d], 6));
    for (size_t row = 0; row <= state->treatment.groups.count; row++)
        texts_add(pool, &rows, exposure_group_name(state, row));
    Heat *heat = figure_heat(figure, pool_printf(pool, "%% with %s", exposure_window(pool, state)),
                             rows, columns);
    heat->column_title = "dose";
    heat->keys[0] = (HeatKey){INK_GOOD, "within"};
    heat->unit = "%";
    heat->limit = 100;
    HeatCell *cell = figure_add_heat_facet(figure, NULL);
    for (size_t row = 0; row < rows.count; row++) {
        for (size_t d = 0; d < count; d++, cell++) {
            double percent = 100 * dose_attainment(state->best->question, group_of(row), doses[d]);
            *cell =
                (HeatCell){!isnan(percent), percent, INK_GOOD,
                           .marked = d == nearest(doses, count, state->best->doses[row]),
                           .tag = {pool_printf(pool, "%s,%s", rows.items[row], columns.items[d]),
                                   pool_printf(pool, "%s: %s brings %.0f%% into the window.",
                                               exposure_group_name(state, row),
                                               dose_text(pool, state, doses[d]), percent)}};
        }
    }
}

/* The course of a search, as tables and a heat map. */
#include "study/search/state.h"

#include <math.h>

static const char *const direction_names[] = {"forced", "forward", "backward"};

static const Effect *effect_of(const SearchState *state, const SearchTrial *trial)
{
    return state->plan.candidates[trial->candidate].effect;
}

static const char *p_text(Pool *pool, double log_p)
{
    if (log_p > log(1e-3))
        return pool_printf(pool, "%.3f", exp(log_p));
    return log_p > -690 ? pool_printf(pool, "%.0e", exp(log_p)) : "<1e-300";
}

static bool has_failed(const SearchStep *step, const SearchTrial *trial)
{
    return step->direction != DIRECTION_FORCED && trial->fit && isnan(trial->gain);
}

static bool is_awaited(const SearchStep *step)
{
    for (size_t i = 0; i < step->count; i++) {
        if (!step->trials[i].fit && !step->trials[i].screened)
            return true;
    }
    return false;
}

/* Its key is the overruling that would make the step take it. */
static Tag trial_tag(Pool *pool, const SearchState *state, const SearchStep *step,
                     const SearchTrial *trial)
{
    const char *name = effect_of(state, trial)->name;
    const char *key = pool_printf(pool, "%zu=%s", step->number, name);
    if (step->direction == DIRECTION_FORCED)
        return (Tag){key, pool_printf(pool, "%s is in the model untested.", name)};
    if (isnan(trial->gain))
        return (Tag){key,
                     pool_printf(pool, "%s: %s.", name,
                                 trial->fit ? "the fit failed, also when retried" : "fitting")};
    bool forward = step->direction == DIRECTION_FORWARD;
    double shift = trial->credit + trial->handicap;
    if (trial->screened)
        return (Tag){key,
                     pool_printf(pool, "%s: about %.1f by a score test, too little to be fitted.",
                                 name, trial->gain)};
    return (Tag){key,
                 pool_printf(pool, "%s %s %s the OFV by %.2f%s: p = %s on %zu df%s.",
                             forward ? "Adding" : "Removing", name, forward ? "lowers" : "raises",
                             trial->gain,
                             shift != 0 ? pool_printf(pool, " (%+.2f for its prior)", shift) : "",
                             p_text(pool, trial_log_p(trial)), trial->df,
                             trial->chosen ? forward ? "; added" : "; removed" : "")};
}

static void add_trial(Grid *grid, const SearchState *state, const SearchStep *step,
                      const SearchTrial *trial)
{
    bool tested = !isnan(trial->gain);
    bool failed = has_failed(step, trial);
    Ink ink = trial->chosen ? INK_GOOD : failed ? INK_BAD : INK_PLAIN;
    grid_add(grid, cell_count(step->number));
    grid_add(grid, cell_text(direction_names[step->direction]));
    grid_add(grid, cell_inked(cell_text(effect_of(state, trial)->name), ink));
    grid_add(grid, cell_rounded(trial->fit && !failed ? trial->fit->ofv : NAN, 3));
    grid_add(grid, cell_rounded(step->direction == DIRECTION_BACKWARD ? -trial->gain : trial->gain,
                                trial->screened ? 1 : 3));
    grid_add(grid, cell_count(trial->df));
    grid_add(grid, cell_number(tested ? exp(trial_log_p(trial)) : NAN, 2));
    grid_add(grid, cell_inked(cell_count(trial->chosen), ink));
    if (state->plan.method == SEARCH_PACS)
        grid_add(grid, cell_rounded(trial->credit + trial->handicap, 2));
    const char *remark = trial->screened                       ? "score test"
                         : !trial->fit                         ? "fitting"
                         : failed                              ? "failed"
                         : trial->chosen && step->overruled    ? "overruled"
                         : trial->fit->status != FIT_CONVERGED ? fit_status_name(trial->fit->status)
                         : trial->discount > 0                 ? "few subjects"
                                                               : NULL;
    grid_add(grid, cell_text(remark));
    Tag tag = trial_tag(grid->pool, state, step, trial);
    grid_tag(grid, tag.key, tag.readout);
}

void steps_build(const void *data, Figure *figure)
{
    const SearchState *state = data;
    Grid *grid =
        figure_table(figure, "Every model that was tried",
                     state->plan.method == SEARCH_PACS
                         ? "step,direction,relation,ofv=OFV,dofv=drop,df,p,chosen,prior,remark"
                         : "step,direction,relation,ofv=OFV,dofv=drop,df,p,chosen,remark");
    for (size_t i = 0; state->search && i < state->search->count; i++) {
        const SearchStep *step = &state->search->steps[i];
        for (size_t j = 0; j < step->count; j++)
            add_trial(grid, state, step, &step->trials[j]);
    }
}

static void add_change(Grid *grid, const SearchState *state, const SearchStep *step,
                       const SearchTrial *trial)
{
    Pool *pool = grid->pool;
    bool backward = step->direction == DIRECTION_BACKWARD;
    const char *change =
        pool_printf(pool, "%s %s", backward ? "drop" : "add", effect_of(state, trial)->name);
    Cell cell = cell_inked(cell_text(change), backward ? INK_BAD : INK_GOOD);
    cell.mark = step->overruled ? '!' : 0;
    grid_add(grid, cell_count(step->number));
    grid_add(grid, cell);
    grid_add(grid, cell_rounded(trial->fit->ofv, 2));
    grid_add(grid, cell_text(isnan(trial->gain) ? "forced" : p_text(pool, trial_log_p(trial))));
    Tag tag = trial_tag(pool, state, step, trial);
    grid_tag(grid, tag.key, tag.readout);
}

static void add_remark(Grid *grid, Cell step, const char *remark, Cell ofv)
{
    grid_add(grid, step);
    grid_add(grid, cell_inked(cell_text(remark), INK_MUTED));
    grid_add(grid, ofv);
    grid_add(grid, cell_blank());
}

void trace_build(const void *data, Figure *figure)
{
    const SearchState *state = data;
    const Fit *base = state->search ? state->search->base : state->analysis.fit;
    Grid *grid = figure_table(figure, "Steps", "step,change,ofv=OFV,p");
    add_remark(grid, cell_blank(), "base model", cell_rounded(base->ofv, 2));
    for (size_t i = 0; state->search && i < state->search->count; i++) {
        const SearchStep *step = &state->search->steps[i];
        bool changed = false;
        for (const SearchTrial *trial = step->trials; trial < step->trials + step->count; trial++) {
            if (trial->chosen)
                add_change(grid, state, step, trial);
            changed |= trial->chosen;
        }
        if (!changed)
            add_remark(grid, cell_count(step->number),
                       is_awaited(step)                       ? "fitting"
                       : step->direction == DIRECTION_FORWARD ? "nothing to add"
                                                              : "nothing to drop",
                       cell_blank());
    }
}

/* A covariate's row in the heat map: one for each form, if it is tried in several. */
static const char *row_label(Pool *pool, const SearchPlan *plan, const Effect *effect)
{
    for (size_t i = 0; i < plan->count; i++) {
        const Effect *other = plan->candidates[i].effect;
        if (other->column == effect->column && other->form != effect->form)
            return pool_printf(pool, "%s %.3s", effect->column->name, form_names[effect->form]);
    }
    return effect->column->name;
}

static size_t place_of(Pool *pool, Texts *labels, const char *label)
{
    if (texts_find(*labels, label) < 0)
        texts_add(pool, labels, label);
    return (size_t)texts_find(*labels, label);
}

static HeatCell trial_cell(Pool *pool, const SearchState *state, const SearchStep *step,
                           const SearchTrial *trial)
{
    HeatCell cell = {.filled = true,
                     .ink = INK_MUTED,
                     .marked = trial->chosen,
                     .tag = trial_tag(pool, state, step, trial)};
    if (isnan(trial->gain)) {
        cell.text = !trial->fit ? "..." : has_failed(step, trial) ? "failed" : "in";
        return cell;
    }
    double level = step_level(&state->plan, step);
    cell.value = fmax(trial->gain, 0);
    cell.text = trial->screened ? pool_printf(pool, "~%.1f", cell.value) : NULL;
    cell.ink = level > 0 && trial_log_p(trial) <= log(level) ? INK_POSITIVE : INK_MUTED;
    return cell;
}

/* Every relation at the last step that tested it, up to the step that is shown. */
static void fill_drops(Pool *pool, const SearchState *state, const size_t *places, HeatCell *cells)
{
    const Search *search = state->search;
    for (const SearchStep *step = search->steps; step < search->steps + search->count; step++) {
        bool last = step == &search->steps[search->count - 1];
        for (const SearchTrial *trial = step->trials; trial < step->trials + step->count; trial++) {
            HeatCell *cell = &cells[places[trial->candidate]];
            *cell = trial_cell(pool, state, step, trial);
            cell->marked = search->included[trial->candidate] || (last && trial->chosen);
        }
    }
}

void drops_build(const void *data, Figure *figure)
{
    const SearchState *state = data;
    const SearchPlan *plan = &state->plan;
    const Search *search = state->search;
    Pool *pool = figure->pool;
    if (!search || search->count == 0) {
        figure_prose(figure, "Drop in OFV");
        figure_add_paragraph(figure, "%s",
                             search ? "There is no relation to try. Give the model "
                                      "random effects, or name candidates."
                                    : "The search starts once the base model is fitted.");
        return;
    }
    Texts rows = {0}, columns = {0};
    size_t *places = POOL_NEW(pool, size_t, plan->count);
    for (size_t i = 0; i < plan->count; i++)
        place_of(pool, &columns, plan->candidates[i].effect->parameter_name);
    for (size_t i = 0; i < plan->count; i++) {
        const Effect *effect = plan->candidates[i].effect;
        places[i] = place_of(pool, &rows, row_label(pool, plan, effect)) * columns.count +
                    place_of(pool, &columns, effect->parameter_name);
    }
    const SearchStep *last = &search->steps[search->count - 1];
    Heat *heat =
        figure_heat(figure,
                    search->finished ? "Drop in OFV, when last tested"
                                     : pool_printf(pool, "Drop in OFV, step %zu (%s)", last->number,
                                                   direction_names[last->direction]),
                    rows, columns);
    heat->keys[0] = (HeatKey){INK_POSITIVE, "significant"};
    heat->keys[1] = (HeatKey){INK_MUTED, "not"};
    heat->limit = 40;
    heat->root_scale = true;
    heat->decimals = 1;
    HeatCell *cells = figure_add_heat_facet(figure, NULL);
    fill_drops(pool, state, places, cells);
    for (size_t i = 0; i < rows.count * columns.count; i++) {
        if (cells[i].text && *cells[i].text == '~')
            figure->caption = "~ is from a score test, without a fit. Marked: in the model.";
    }
}

void decoys_build(const void *data, Figure *figure)
{
    const SearchState *state = data;
    const Search *search = state->search;
    size_t tests = 0, passed = 0, entered = 0, kept = 0;
    for (size_t i = 0; search && i < search->count; i++) {
        const SearchStep *step = &search->steps[i];
        for (const SearchTrial *trial = step->trials; trial < step->trials + step->count; trial++) {
            if (!state->plan.candidates[trial->candidate].decoy || isnan(trial->gain) ||
                step->direction != DIRECTION_FORWARD)
                continue;
            tests += step->number == 1;
            passed += step->number == 1 && exp(trial_log_p(trial)) <= state->plan.forward;
            entered += trial->chosen;
            kept += trial->chosen && search->included[trial->candidate];
        }
    }
    Grid *grid = figure_table(figure, "False positives among the decoys",
                              "tests,significant,rate,nominal,entered,kept");
    grid_add(grid, cell_count(tests));
    grid_add(grid, cell_count(passed));
    grid_add(grid, cell_rounded(tests ? (double)passed / (double)tests : NAN, 3));
    grid_add(grid, cell_rounded(state->plan.forward, 3));
    grid_add(grid, cell_count(entered));
    grid_add(grid, cell_count(kept));
    figure->caption =
        tests ? "The rate is that of the first step." : "There are none; add some with {{decoys}}.";
}

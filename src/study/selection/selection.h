/* What `select` and `advise` share: settings, the simulation, and one scenario's outputs. */
#ifndef PKCOV_STUDY_SELECTION_SELECTION_H
#define PKCOV_STUDY_SELECTION_SELECTION_H

#include "pkcov/study/advice.h"
#include "pkcov/study/population.h"

typedef struct {
    SelectionDesign design;
    size_t replicates;
    int rival; /* an index into its choices: a covariate, or none */
} DesignSettings;

typedef struct {
    Texts pair;
    int generator;
} PairSettings;

extern const Setting design_settings[], pair_settings[];

#define SIZE_STOPS "6|8|10|12|15|20|25|30|40|50|60|80|100|150|200|300|500|1000|2000|5000"
#define PRIOR_STOPS "0|0.01|0.1|0.2|0.3|0.4|0.5|0.6|0.7|0.8|0.9|0.95|0.99|0.999|1"

/* Real covariates, ready for the simulation. */
typedef struct {
    const char *names[2];
    size_t subjects; /* real ones */
    Pairs pairs;
    Feasible feasible; /* of their correlation */
    Texts others;      /* pairs to offer, the most correlated first */
} LoadedPair;

typedef struct {
    SelectionDesign design;
    const LoadedPair *pair;                      /* NULL for simulated covariates */
    Reals sizes, correlations, priors, p_trues;  /* of the grid */
    double subjects, correlation, prior, p_true; /* of the scenario in focus */
    Selector method, against;
    size_t step;  /* the study that is shown, from 1 */
    bool hidden;  /* its truth */
    bool swapped; /* X is the second of the pair as it was named */

    /* Those that the outputs need; the others are NULL. */
    Experiment *grid;  /* by size, then correlation */
    Experiment *focus; /* at the grid's priors, and last at its own */
    Experiment *curve;
    size_t curve_count;
} Selection;

enum {
    NEEDS_GRID = 1,
    NEEDS_FOCUS = 2,
    NEEDS_CURVE = 4,
};

/* The paper's covariate, which with a coefficient of 1 explains half the variability. */
#define PAPERS_VARIANCE 0.045

SelectionDesign design_from(const DesignSettings *settings);
/* `prefix` starts the names of the settings of the single scenario. */
void selection_add_hints(const Selection *selection, Result *result, const char *prefix);
/* Sets the pair, and the correlation to its own or, unless it is NaN, to the one `wished`. */
bool selection_load_pair(Job *job, Selection *selection, const SelectionDesign *typed,
                         const PairSettings *settings, double wished, Error *error);
bool selection_run(Job *job, Selection *selection, size_t replicates, Error *error);
Advice selection_advice(const Selection *selection);
/* The name of X. */
const char *selection_favourite(const Selection *selection);
/* The scenario in focus, for a caption. */
const char *selection_scenario(Pool *pool, const Selection *selection);

/* Outputs: the state is a Selection. */

/* scenario.c */
void selection_advice_table(const void *state, Figure *figure);
void selection_losses_figure(const void *state, Figure *figure);
void selection_powers_figure(const void *state, Figure *figure);
void selection_verdict_figure(const void *state, Figure *figure);
void selection_curve_table(const void *state, Figure *figure);
void selection_curve_figure(const void *state, Figure *figure);
/* one_study.c */
void selection_study_figure(const void *state, Figure *figure);
void selection_subjects_table(const void *state, Figure *figure);
void selection_evidence_figure(const void *state, Figure *figure);
void selection_tally_table(const void *state, Figure *figure);

/* bias.c */
typedef enum {
    PICKED_TRUE,
    PICKED_FALSE,
    PICKED_NONE,
    PICK_KINDS
} PickKind;

/* Over both cases, as shares of all studies. */
typedef struct {
    double share[PICK_KINDS], coefficient_sum[PICK_KINDS];
    double histogram[PICK_KINDS][COEFFICIENT_BINS];
    double right;
} Picked;

Picked selection_picked(const Selection *selection, Selector selector);
/* The mean. */
double picked_coefficient(const Picked *picked, PickKind kind);
void selection_picks_table(const void *state, Figure *figure);
void selection_coefficients_figure(const void *state, Figure *figure);
/* maps.c */
void selection_map_figure(const void *state, Figure *figure);
void selection_facets_figure(const void *state, Figure *figure);
void selection_ffem_pacs_figure(const void *state, Figure *figure);
void selection_sscm_pacs_figure(const void *state, Figure *figure);
void selection_sscm_ffem_figure(const void *state, Figure *figure);
void selection_best_figure(const void *state, Figure *figure);
void selection_field_figure(const void *state, Figure *figure);
void selection_worst_figure(const void *state, Figure *figure);
/* tables.c */
void selection_methods_table(const void *state, Figure *figure);
void selection_power_table(const void *state, Figure *figure);
void selection_summary_table(const void *state, Figure *figure);

#endif

/* Simulated studies, disguised as users would have them: each fits as the clean one or is refused.
 */
#include "faults/faults.h"

#include "pkcov/numeric/random.h"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
static const size_t study_count = 15;
#else
static const size_t study_count = 150;
#endif

enum {
    SUBJECTS = 24,
    MOST_SAMPLES = 7,
};

static const double times[MOST_SAMPLES] = {0.5, 1, 2, 4, 8, 12, 24};

typedef struct {
    bool oral[SUBJECTS], mixed;
    double values[SUBJECTS][MOST_SAMPLES]; /* NaN where no sample was taken */
} Trial;

static bool chance(Random *random, double probability)
{
    return random_uniform(random) < probability;
}

static const char *any_of(Random *random, const char *list)
{
    Texts texts = text_split(test_pool, list, "|");
    return texts.items[random_below(random, texts.count)];
}

/* From the closed forms, so that nothing here rests on pkcov's own predictions. */
static Trial simulate(Random *random)
{
    Trial trial = {.mixed = chance(random, 0.25)};
    bool oral = chance(random, 0.6), sparse = chance(random, 0.3);
    for (size_t i = 0; i < SUBJECTS; i++) {
        double volume = 50 * exp(0.25 * random_normal(random)),
               ka = 1.2 * exp(0.3 * random_normal(random));
        double k = 5 * exp(0.3 * random_normal(random)) / volume;
        trial.oral[i] = trial.mixed ? i % 2 : oral;
        for (size_t j = 0; j < MOST_SAMPLES; j++) {
            double decay = exp(-k * times[j]);
            double shape =
                trial.oral[i] ? 0.6 * ka / (ka - k) * (decay - exp(-ka * times[j])) : decay;
            trial.values[i][j] = sparse && (i / 2 + j) % 2
                                     ? NAN
                                     : 100 / volume * shape * exp(0.1 * random_normal(random));
        }
    }
    return trial;
}

typedef enum {
    LAYOUT_PLAIN,    /* doses and samples on their own rows */
    LAYOUT_EVID,     /* with EVID, and zeros for what is absent */
    LAYOUT_RXODE,    /* EVID 101 */
    LAYOUT_REPEATED, /* with EVID, and the dose on every row */
    LAYOUT_THEOPH,   /* the dose on every row, and no row of its own */
    LAYOUT_COUNT,
} Layout;

typedef struct {
    const char *names[7]; /* ID, time, amount, concentration, event, route, and one more */
    size_t order[7];
    const char *routes[2];
    Layout layout;
    double scale; /* of the concentrations */
    bool placebo, predose;
    const char *doubt; /* a cause that a refusal may name, or NULL */
} Guise;

static const Guise plain = {{"ID", "TIME", "AMT", "DV", "EVID", "ROUTE", "WT"},
                            {0, 1, 2, 3, 4, 5, 6},
                            {"iv", "oral"},
                            .scale = 1};

static Guise disguise(Random *random, const Trial *trial)
{
    Guise guise = plain;
    guise.layout = (Layout)random_below(random, LAYOUT_COUNT);
    guise.scale = chance(random, 0.3) ? 1000 : 1;
    guise.names[0] = any_of(random, "ID|id|Subject|USUBJID|#ID");
    guise.names[1] = any_of(random, "TIME|Time_h|time (hr)|AFRLT|Hours");
    guise.names[2] = any_of(random, guise.scale > 1 ? "AMT (mg)|Dose_mg" : "AMT|amt|Dose|AMOUNT");
    guise.names[3] = any_of(random, guise.scale > 1 ? "DV (ng/mL)|Conc_ug_L" : "DV|conc|CP|Y|OUT");
    guise.names[6] = any_of(random, "WT|RATE|DURATION|CP2|TAU|TYPE|HR|SS|C1|FLAG");
    guise.doubt = list_holds("RATE,DURATION", guise.names[6]) ? guise.names[6] : NULL;
    guise.placebo = chance(random, 0.3);
    guise.predose = chance(random, 0.4);
    if (trial->mixed && guise.layout != LAYOUT_RXODE) {
        Texts route = text_split(
            test_pool, any_of(random, "ROUTE,Intravenous,Oral|TRT,IV bolus,tablet|IV,1,0|ADM,2,1"),
            ",");
        guise.names[5] = route.items[0];
        guise.routes[0] = route.items[1];
        guise.routes[1] = route.items[2];
        guise.doubt = guise.doubt ? guise.doubt : text_same(route.items[0], "ADM") ? "ADM" : NULL;
    }
    for (size_t i = COUNT_OF(guise.order) - 1; i > 1; i--) {
        size_t other = 1 + random_below(random, i), held = guise.order[i];
        guise.order[i] = guise.order[other];
        guise.order[other] = held;
    }
    return guise;
}

static void add_row(Texts *lines, const Trial *trial, const Guise *guise, const char *const *cells)
{
    Texts row = {0};
    for (size_t i = 0; i < COUNT_OF(guise->order); i++) {
        size_t k = guise->order[i];
        bool absent = k == 4 ? guise->layout == LAYOUT_PLAIN || guise->layout == LAYOUT_THEOPH
                             : k == 5 && (!trial->mixed || guise->layout == LAYOUT_RXODE);
        if (!absent)
            texts_add(test_pool, &row, cells[k]);
    }
    texts_add(test_pool, lines, texts_join(test_pool, row, ","));
}

static const char *write_trial(const char *name, const Trial *trial, const Guise *guise)
{
    Texts lines = {0};
    add_row(&lines, trial, guise, guise->names);
    for (size_t i = 0; i < SUBJECTS + 4 * (size_t)guise->placebo; i++) {
        bool dosed = i < SUBJECTS, oral = dosed && trial->oral[i];
        const char *none = guise->layout == LAYOUT_PLAIN ? "." : "0", *amount = dosed ? "100" : "0";
        const char *cells[] = {FORMAT("%zu", i + 1),
                               "0",
                               amount,
                               none,
                               guise->layout != LAYOUT_RXODE ? "1"
                               : oral || !trial->mixed       ? "101"
                                                             : "201",
                               guise->routes[oral],
                               FORMAT("%zu", 55 + i * 7 % 31)};
        if (guise->layout != LAYOUT_THEOPH)
            add_row(&lines, trial, guise, cells);
        cells[2] = guise->layout >= LAYOUT_REPEATED ? amount : none;
        cells[3] = cells[4] = "0";
        if (guise->predose)
            add_row(&lines, trial, guise, cells);
        for (size_t j = 0; j < MOST_SAMPLES; j++) {
            cells[1] = FORMAT("%g", times[j]);
            cells[3] = dosed ? FORMAT("%.10g", trial->values[i][j] * guise->scale) : "0";
            if (!dosed || !isnan(trial->values[i][j]))
                add_row(&lines, trial, guise, cells);
        }
    }
    return scratch_file(name, texts_join(test_pool, lines, "\n"));
}

TEST(a_disguised_study_is_fitted_as_the_clean_one_or_refused_with_the_cause)
{
    size_t refused = 0;
    for (size_t number = 0; number < study_count; number++) {
        Random random;
        random_start(&random, 1, "disguise", number);
        Trial trial = simulate(&random);
        Guise guise = disguise(&random, &trial);
        const char *clean =
            FORMAT("fit %s --covariance none", write_trial("clean.csv", &trial, &plain));
        const char *disguised =
            FORMAT("fit %s --covariance none", write_trial("disguised.csv", &trial, &guise));
        /* The clean fit itself finds the route and the truth, to four standard errors. */
        Csv csv = table_of(clean);
        assert_near(log(estimate_in(csv, "V") / (trial.oral[0] ? 50 / 0.6 : 50)), 0, 0.3);
        Outcome outcome = run_on_faults(disguised);
        if (outcome.status == 0) {
            assert_same_fit(disguised, clean);
        } else {
            assert_contains(outcome.err,
                            guise.doubt ? guise.doubt : FORMAT("study %zu has no doubt", number));
            assert_int_equal(outcome.status, 1);
            refused++;
        }
    }
    assert_true(3 * refused <= study_count + 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_disguised_study_is_fitted_as_the_clean_one_or_refused_with_the_cause),
    };
    return RUN_TESTS(tests);
}

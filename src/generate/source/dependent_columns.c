#include "generate/source/dependent_columns.h"

#include "generate/columns.h"
#include "pkcov/numeric/factor.h"
#include "pkcov/numeric/order.h"
#include "pkcov/numeric/vector.h"

#include <math.h>

typedef enum {
    DEPENDS_LINEARLY,  /* weight in pounds from weight in kilograms; a constant */
    DEPENDS_BY_LOOKUP, /* a code from its label, a dose from its arm */
    DEPENDS_BY_CUT,    /* a renal category from a clearance */
} CarryKind;

/* Its parents were modelled when it was found, so carries apply from the last to the first. */
struct Dependence {
    CarryKind kind;
    size_t column, parent;
    double *values; /* by the parent's level, or by band; or an intercept, then one per column */
    double *cuts;   /* the lower end of each band but the first */
    size_t cut_count;
};

/* What rounding in the file leaves of an exact relation, as a share of the variance. */
static const double ROUNDING = 1e-4;

typedef struct {
    Pool *pool, *scratch;
    Source *source;
    const Table *table;
    const bool *steered;
    bool *modelled;
} Search;

static bool is_open(const Search *search, size_t c)
{
    return search->modelled[c] && !search->steered[c];
}

static void add_dependence(Search *search, Dependence dependence, const char *reason)
{
    Source *source = search->source;
    PUSH(search->pool, source->dependences, source->dependence_count) = dependence;
    search->modelled[dependence.column] = false;
    texts_printf(search->pool, &source->notes, "%s %s, so it is carried along, not simulated.",
                 search->table->columns[dependence.column].name, reason);
}

static void try_constant(Search *search, size_t c)
{
    Moments moments = search->source->moments[c];
    if (moments.min < moments.max)
        return;
    double *values = POOL_NEW(search->pool, double, search->table->width + 1);
    values[0] = moments.min;
    add_dependence(search, (Dependence){DEPENDS_LINEARLY, c, .values = values}, "is constant");
}

static void try_lookup(Search *search, size_t c, size_t parent)
{
    const Column *from = &search->table->columns[parent];
    const double *own = search->table->columns[c].values;
    size_t rows = search->table->rows, levels = from->levels.count;
    if (levels == 0 || 2 * levels > rows)
        return;
    double *values = POOL_NEW(search->scratch, double, levels);
    vector_fill(values, levels, NAN);
    for (size_t i = 0; i < rows; i++) {
        double *value = &values[(size_t)from->values[i]];
        if (!isnan(*value) && *value != own[i])
            return;
        *value = own[i];
    }
    values = pool_copy(search->pool, values, levels, sizeof *values);
    add_dependence(search, (Dependence){DEPENDS_BY_LOOKUP, c, parent, values},
                   pool_printf(search->scratch, "follows from %s", from->name));
}

/* The number with the fewest digits above `below` and up to `above`. */
static double roundest(double below, double above)
{
    int coarsest = (int)ceil(log10(above - below)) + 1;
    for (int exponent = coarsest; exponent > coarsest - 4; exponent--) {
        double unit = pow(10, exponent);
        double candidate =
            exponent < 0 ? floor(above / unit) / rint(1 / unit) : floor(above / unit) * unit;
        if (candidate > below && candidate <= above)
            return candidate;
    }
    return above;
}

static void try_cut(Search *search, size_t c, size_t parent)
{
    const Column *column = &search->table->columns[c], *from = &search->table->columns[parent];
    size_t rows = search->table->rows, levels = column->levels.count;
    if (levels == 0 || is_category(from))
        return;
    double *lows = POOL_NEW(search->scratch, double, levels);
    double *highs = POOL_NEW(search->scratch, double, levels);
    double *counts = POOL_NEW(search->scratch, double, levels);
    vector_fill(lows, levels, INFINITY);
    vector_fill(highs, levels, -INFINITY);
    for (size_t i = 0; i < rows; i++) {
        size_t level = (size_t)column->values[i], first = (size_t)column->values[0];
        lows[level] = fmin(lows[level], from->values[i]);
        highs[level] = fmax(highs[level], from->values[i]);
        counts[level]++;
        if (level != first && lows[level] <= highs[first] && highs[level] >= lows[first])
            return;
    }
    uint32_t *order = POOL_NEW(search->scratch, uint32_t, levels);
    order_rising(lows, levels, order);
    Dependence dependence = {DEPENDS_BY_CUT, c, parent, POOL_NEW(search->pool, double, levels),
                             POOL_NEW(search->pool, double, levels)};
    double log_luck = 0, before = 0;
    for (size_t k = 0; k < levels && counts[order[k]] > 0; k++) {
        if (k > 0 && highs[order[k - 1]] >= lows[order[k]])
            return;
        if (k > 0)
            dependence.cuts[dependence.cut_count++] = roundest(highs[order[k - 1]], lows[order[k]]);
        dependence.values[k] = order[k];
        log_luck += log((double)k + 1);
        for (size_t i = 1; i <= (size_t)counts[order[k]]; i++)
            log_luck += log((double)i / ++before);
    }
    if (log_luck < log(1e-6))
        add_dependence(search, dependence,
                       pool_printf(search->scratch, "is a band of %s", from->name));
}

/* `products` are the column's with the earlier numbers, which are `columns`. */
static bool try_linear(Search *search, const Factor *factor, const size_t *columns,
                       const double *products)
{
    size_t count = factor->size, c = columns[count];
    const Moments *moments = search->source->moments;
    if (!is_open(search, c) || search->table->rows < 2 * count + 2)
        return false;
    double *slopes = pool_copy(search->scratch, products, count, sizeof *slopes);
    if (factor_regress(factor, slopes) < (1 - ROUNDING) * products[count])
        return false;
    double *values = POOL_NEW(search->pool, double, search->table->width + 1);
    values[0] = moments[c].mean;
    Texts parents = {0};
    for (size_t k = 0; k < count; k++) {
        if (fabs(slopes[k]) * moments[columns[k]].sd < sqrt(ROUNDING) * moments[c].sd)
            continue;
        values[1 + columns[k]] = slopes[k];
        texts_add(search->scratch, &parents, search->table->columns[columns[k]].name);
    }
    add_dependence(search, (Dependence){DEPENDS_LINEARLY, c, .values = values},
                   pool_printf(search->scratch, "is collinear with %s",
                               texts_join(search->scratch, parents, " and ")));
    return true;
}

static void find_linear(Search *search)
{
    const Table *table = columns_thinned(search->scratch, search->table, 20000);
    size_t *columns = POOL_NEW(search->scratch, size_t, table->width);
    double *products = POOL_NEW(search->scratch, double, table->width);
    double *centred = POOL_NEW(search->scratch, double, table->rows);
    Factor factor = factor_new(search->scratch, table->width);
    const Moments *moments = search->source->moments;
    /* Steered columns go first, so that the others follow them. */
    for (size_t turn = 0; turn < 2 * table->width; turn++) {
        size_t c = turn < table->width ? turn : turn - table->width;
        if (!search->modelled[c] || is_category(&table->columns[c]) ||
            search->steered[c] != (turn < table->width))
            continue;
        columns[factor.size] = c;
        vector_fill(centred, table->rows, 0);
        vector_add(centred, table->columns[c].values, table->rows, 1, moments[c].mean);
        for (size_t k = 0; k <= factor.size; k++) {
            products[k] = vector_dot(centred, table->columns[columns[k]].values, table->rows,
                                     moments[columns[k]].mean);
        }
        if (!try_linear(search, &factor, columns, products))
            factor_append(&factor, products);
    }
}

/* From the right, so that of two columns that follow from each other the first is modelled. */
static void try_pairs(Search *search, void (*try_pair)(Search *, size_t, size_t))
{
    for (size_t c = search->table->width; c-- > 0;) {
        for (size_t parent = 0; parent < search->table->width && is_open(search, c); parent++) {
            if (parent != c && search->modelled[parent])
                try_pair(search, c, parent);
        }
    }
}

void dependent_columns_find(Pool *pool, Source *source, const bool *steered)
{
    const Table *table = source->table;
    Search search = {pool, pool_new(), source, table, steered};
    search.modelled = POOL_NEW(search.scratch, bool, table->width);
    for (size_t c = 0; c < table->width; c++) {
        search.modelled[c] = !table->columns[c].formula;
        if (is_open(&search, c))
            try_constant(&search, c);
    }
    try_pairs(&search, try_lookup);
    find_linear(&search);
    try_pairs(&search, try_cut);
    for (size_t c = 0; c < table->width; c++) {
        if (search.modelled[c])
            PUSH(pool, source->modelled, source->modelled_count) = c;
    }
    pool_free(search.scratch);
}

static void apply_linear(const Source *source, const Dependence *dependence, Table *table)
{
    double *values = table->columns[dependence->column].values;
    vector_fill(values, table->rows, dependence->values[0]);
    for (size_t c = 0; c < table->width; c++) {
        if (dependence->values[1 + c] != 0)
            vector_add(values, table->columns[c].values, table->rows, dependence->values[1 + c],
                       source->moments[c].mean);
    }
}

void dependent_columns_leave_out(Pool *pool, const Source *source, const char **reasons)
{
    const Column *columns = source->table->columns;
    for (size_t k = source->dependence_count; k-- > 0;) {
        const Dependence *own = &source->dependences[k];
        for (size_t c = 0; c < source->table->width; c++) {
            bool parent =
                own->kind == DEPENDS_LINEARLY ? own->values[1 + c] != 0 : c == own->parent;
            if (parent && reasons[c])
                reasons[own->column] = pool_printf(pool, "it follows from %s", columns[c].name);
            else if (parent && own->kind == DEPENDS_BY_CUT)
                reasons[own->column] =
                    pool_printf(pool, "its bands of %s are for the source's ages", columns[c].name);
        }
    }
}

void dependent_columns_fill(const Source *source, Table *table, bool rounded)
{
    for (size_t k = source->dependence_count; k-- > 0;) {
        const Dependence *dependence = &source->dependences[k];
        Column *column = &table->columns[dependence->column];
        const double *parent = table->columns[dependence->parent].values;
        if (dependence->kind == DEPENDS_LINEARLY) {
            apply_linear(source, dependence, table);
            if (rounded && !is_category(column))
                column_round(column, table->rows, source->moments[dependence->column].min > 0);
            continue;
        }
        for (size_t i = 0; i < table->rows; i++) {
            if (isnan(parent[i])) {
                column->values[i] = NAN;
                continue;
            }
            size_t place = dependence->kind == DEPENDS_BY_LOOKUP ? (size_t)parent[i] : 0;
            for (size_t cut = 0; cut < dependence->cut_count; cut++)
                place += parent[i] >= dependence->cuts[cut];
            column->values[i] = dependence->values[place];
        }
    }
}

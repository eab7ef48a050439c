/*
 * A subject of an age a' beyond the source is first drawn at an age a near the source's edge. Each
 * value y then keeps its score on the reference's chart, as in the LMS method of Cole (1990):
 *     z = (log y - m(a)) / s(a),    log y' = m(a') + s(a') z.
 * So the trend is the reference's, and the offset and the spread are the source's. It assumes that
 * whatever sets the source apart at its edge goes on doing so, with three exceptions:
 *   - A laboratory value's offset is an assay's or a disease's, and so stays a ratio.
 *   - The correlation of weight with height changes as the reference's does: it is higher in
 * children.
 *   - Populations differ in weight mostly by fat, which small children have yet to put on. Where
 * the chart of weight narrows, the source's offset and its excess spread narrow with it. A value
 * costs two look-ups, a logarithm and an exponential.
 */
#include "generate/reference/borrowing.h"

#include "generate/columns.h"
#include "pkcov/expr/expression.h"
#include "pkcov/numeric/order.h"
#include "pkcov/numeric/vector.h"

#include <math.h>
#include <string.h>

enum {
    SAMPLE_ROWS = 20000,
    FEWEST_AT_EDGE = 40,
};

static const double EDGE_SHARE = 0.4; /* of the subjects */
static const double MOST_R = 0.95;

static bool is_size(const Column *column)
{
    return column->meaning == MEANING_WEIGHT || column->meaning == MEANING_HEIGHT;
}

double norm_carry(Norm from, Norm to, double score)
{
    const double charted = 2.5;
    double within = score < -charted ? -charted : score > charted ? charted : score;
    double sd = score < 0 ? fmin(from.below, to.below) : fmin(from.above, to.above);
    return norm_log_value(to, within) + (score - within) * sd;
}

int matching_decimals(const Matching *matching, const Column *column, size_t index, double age)
{
    const double steps = 2.5; /* in an SD */
    Norm norm = matching_norm(matching, index, SEX_EITHER, age);
    int needed = (int)ceil(-log10(exp(norm.median) * fmin(norm.below, norm.above) / steps));
    return needed > column->decimals ? (needed < 6 ? needed : 6) : column->decimals;
}

/* Charts that reach very old age serve for any, and one that starts in infancy serves from birth.
 */
bool borrowing_covers(const Borrowing *borrowing, const Quantity *quantity)
{
    const double very_old = 90, unit = borrowing->matching->years;
    return borrowing->youngest * unit >= 0.9 * quantity->youngest - 0.05 &&
           fmin(borrowing->oldest * unit, very_old) <= 1.05 * quantity->oldest;
}

static Edge edge_of(Pool *pool, Pool *scratch, const Borrowing *borrowing, const Table *sample,
                    bool old)
{
    const Matching *matching = borrowing->matching;
    uint32_t *order = POOL_NEW(scratch, uint32_t, sample->rows);
    order_rising(sample->columns[matching->age].values, sample->rows, order);
    size_t count =
        (size_t)fmin((double)sample->rows, fmax(FEWEST_AT_EDGE, EDGE_SHARE * (double)sample->rows));
    size_t *rows = POOL_NEW(scratch, size_t, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = order[old ? sample->rows - 1 - i : i];
    const Table *near = table_take(scratch, sample, rows, count);
    Edge edge = {pool_copy(pool, near->columns[matching->age].values, count, sizeof(double)), count,
                 POOL_NEW(pool, Moments, sample->width), POOL_NEW(pool, double, sample->width)};
    const double *size = NULL;
    for (size_t c = 0; c < sample->width; c++) {
        if (!borrowing->borrowed[c])
            continue;
        double *scores = POOL_NEW(scratch, double, count);
        for (size_t i = 0; i < count; i++) {
            Norm norm = matching_norm_of_row(matching, near, c, i);
            scores[i] = norm_score(norm, log(near->columns[c].values[i]));
            edge.ratios[c] += (log(near->columns[c].values[i]) - norm.median) / (double)count;
        }
        edge.scores[c] = stats_moments(scores, count);
        if (size && is_size(&sample->columns[c]))
            edge.r = fmax(-MOST_R, fmin(stats_correlation(size, scores, count), MOST_R));
        size = is_size(&sample->columns[c]) ? scores : size;
    }
    return edge;
}

const Borrowing *borrowing_new(Pool *pool, const Source *source, const Matching *matching,
                               double low, double high)
{
    Moments seen = source->moments[matching->age];
    const bool beyond[] = {low<seen.min, high> seen.max};
    if (!beyond[0] && !beyond[1])
        return NULL;
    Borrowing *borrowing = POOL_NEW(pool, Borrowing, 1);
    *borrowing = (Borrowing){matching,
                             source->table,
                             POOL_NEW(pool, bool, source->table->width),
                             .low = low,
                             high,
                             beyond[0] ? low : seen.max,
                             beyond[1] ? high : seen.min};
    for (size_t k = 0; k < source->modelled_count; k++) {
        size_t c = source->modelled[k];
        borrowing->borrowed[c] =
            matching->of[c].quantity && borrowing_covers(borrowing, matching->of[c].quantity);
    }
    Pool *scratch = pool_new();
    const Table *sample =
        columns_thinned(scratch, table_unweighted(scratch, source->table, 0), SAMPLE_ROWS);
    for (int old = 0; old < 2; old++) {
        if (beyond[old])
            borrowing->edges[old] = edge_of(pool, scratch, borrowing, sample, old);
    }
    pool_free(scratch);
    return borrowing;
}

static size_t source_column(const Borrowing *borrowing, const char *name)
{
    return (size_t)(table_find(borrowing->columns, name, NULL) - borrowing->columns->columns);
}

bool borrowing_has(const Borrowing *borrowing, const char *column)
{
    return borrowing && borrowing->borrowed[source_column(borrowing, column)];
}

double borrowing_offset(const Borrowing *borrowing, size_t column)
{
    const Edge *young = borrowing->edges, *old = young + 1;
    bool older = !young->count ||
                 (old->count && borrowing->high - old->ages[0] > young->ages[0] - borrowing->low);
    return (older ? old : young)->scores[column].mean;
}

double borrowing_density(const Borrowing *borrowing, double age)
{
    const Matching *matching = borrowing->matching;
    const Quantity *people = matching->reference->people;
    const double thinning = 1.5; /* studies run out of old subjects sooner than a country does */
    return people ? exp(thinning * quantity_norm(people, SEX_EITHER, age * matching->years).median)
                  : 1;
}

struct Passage {
    Pool *pool;
    const Borrowing *borrowing;
    Table *rows, *anchors;
    const double *ages, *anchor_ages, *sexes;
    const Edge **edges; /* by row; NULL within the source */
    double *sizes;   /* by row: the first of weight and height, in SDs of the edge from its mean */
    double *changes; /* by row: of their correlation in the reference, on Fisher's scale */
    const Column *sized; /* which that was, or NULL */
};

/* The further the target, the more of the edge has a say. */
static double anchor_age(const Edge *edge, double age, Random *random)
{
    const double least_share = 0.1;
    double depth = fabs(edge->ages[edge->count - 1] - edge->ages[0]),
           away = fabs(age - edge->ages[0]);
    double share = away < depth ? fmin(1, least_share + away / depth) : 1;
    return edge->ages[(size_t)(random_uniform(random) * share * (double)edge->count)];
}

Passage *passage_begin(Pool *pool, const Borrowing *borrowing, Table *rows, Random *random)
{
    const Matching *matching = borrowing->matching;
    const Column *columns = borrowing->columns->columns,
                 *sex =
                     matching->sex < 0 ? NULL : table_find(rows, columns[matching->sex].name, NULL);
    size_t age = (size_t)(table_find(rows, columns[matching->age].name, NULL) - rows->columns);
    Table *anchors = pool_copy(pool, rows, 1, sizeof *rows);
    anchors->columns = pool_copy(pool, rows->columns, rows->width, sizeof(Column));
    for (size_t c = 0; c < rows->width; c++) {
        if (c == age || borrowing_has(borrowing, rows->columns[c].name))
            anchors->columns[c].values = POOL_NEW(pool, double, rows->rows);
    }
    Passage *passage = POOL_NEW(pool, Passage, 1);
    *passage = (Passage){pool,
                         borrowing,
                         rows,
                         anchors,
                         rows->columns[age].values,
                         anchors->columns[age].values,
                         sex ? sex->values : NULL,
                         POOL_NEW(pool, const Edge *, rows->rows),
                         POOL_NEW(pool, double, rows->rows),
                         POOL_NEW(pool, double, rows->rows)};
    const Edge *young = &borrowing->edges[0], *old = young + 1;
    for (size_t i = 0; i < rows->rows; i++) {
        double own = passage->ages[i];
        passage->edges[i] = young->count && own < young->ages[0] ? young
                            : old->count && own > old->ages[0]   ? old
                                                                 : NULL;
        anchors->columns[age].values[i] =
            passage->edges[i] ? anchor_age(passage->edges[i], own, random) : own;
    }
    return passage;
}

Table *passage_anchors(const Passage *passage)
{
    return passage->anchors;
}

/* One row's way in one column. */
typedef struct {
    Norm from, to;
    Moments edge;
    double kept; /* of the source's offset */
} Leg;

static Leg leg_of(const Passage *passage, size_t c, size_t row, double age)
{
    const Matching *matching = passage->borrowing->matching;
    Sex sex = matching_sex(matching, passage->sexes, row);
    Leg leg = {matching_norm(matching, c, sex, passage->anchor_ages[row]),
               matching_norm(matching, c, sex, age), passage->edges[row]->scores[c], 1};
    leg.edge.sd = leg.edge.sd > 0 ? leg.edge.sd : 1;
    const Column *column = &passage->borrowing->columns->columns[c];
    if (!is_size(column)) {
        leg.from.median += passage->edges[row]->ratios[c];
        leg.to.median += passage->edges[row]->ratios[c];
    }
    if (column->meaning == MEANING_WEIGHT)
        leg.kept = fmin(1, (leg.to.below + leg.to.above) / (leg.from.below + leg.from.above));
    return leg;
}

/* The SD of the scores at the target. */
static double leg_spread(Leg leg)
{
    return 1 + leg.kept * (leg.edge.sd - 1);
}

/* The deviation, with its correlation to the row's other measure of size moved to the target's. */
static double realigned(const Passage *passage, size_t row, double deviation)
{
    double from = passage->edges[row]->r, other = passage->sizes[row],
           change = passage->changes[row];
    double to = (from + change) / (1 + from * change);
    return to * other + sqrt((1 - to * to) / (1 - from * from)) * (deviation - from * other);
}

/* A derived sex is not among the drawn columns. It is known if its inputs are. */
static const double *derived_sexes(const Passage *passage)
{
    const Column *sex = &passage->borrowing->columns->columns[passage->borrowing->matching->sex];
    Texts inputs = expression_columns(sex->formula);
    Table table = {.rows = passage->rows->rows};
    for (size_t i = 0; i < inputs.count; i++) {
        const Column *input = table_find(passage->rows, inputs.items[i], NULL);
        if (!input)
            return NULL;
        PUSH(passage->pool, table.columns, table.width) = *input;
    }
    double *values = POOL_NEW(passage->pool, double, table.rows);
    PUSH(passage->pool, table.columns, table.width) = *sex;
    table.columns[inputs.count].values = values;
    table_derive(&table);
    return values;
}

void passage_carry(Passage *passage, size_t column, bool given)
{
    int sex = passage->borrowing->matching->sex;
    if (sex >= 0 && passage->borrowing->columns->columns[sex].formula)
        passage->sexes = derived_sexes(passage);
    const Column *own = &passage->rows->columns[column];
    size_t c = source_column(passage->borrowing, own->name), rows = passage->rows->rows;
    double *anchors = passage->anchors->columns[column].values;
    const double *known = given ? own->values : anchors;
    double *logs = pool_copy(passage->pool, known, rows, sizeof *logs);
    vector_log(logs, rows);
    bool size = is_size(own);
    bool second = size && passage->sized && passage->sized != own;

    for (size_t i = 0; i < rows; i++) {
        if (!passage->edges[i])
            continue;
        Leg leg = leg_of(passage, c, i, passage->ages[i]);
        double deviation =
            given ? (norm_score(leg.to, logs[i]) - leg.kept * leg.edge.mean) / leg_spread(leg)
                  : (norm_score(leg.from, logs[i]) - leg.edge.mean) / leg.edge.sd;
        if (own->meaning == MEANING_WEIGHT)
            passage->changes[i] = (leg.to.r - leg.from.r) / (1 - leg.to.r * leg.from.r);
        if (second && !given)
            deviation = realigned(passage, i, deviation);
        else if (size && !second)
            passage->sizes[i] = deviation;
        logs[i] = given ? norm_carry(leg.to, leg.from, leg.edge.mean + deviation * leg.edge.sd)
                        : norm_carry(leg.from, leg.to,
                                     leg.kept * leg.edge.mean + deviation * leg_spread(leg));
    }
    vector_exp(logs, rows);
    for (size_t i = 0; i < rows; i++)
        (given ? anchors : own->values)[i] = passage->edges[i] ? logs[i] : known[i];
    passage->sized = size && !second ? own : passage->sized;
}

void passage_retell(const Passage *passage, size_t column, Move *move, Pool *pool)
{
    enum {
        POINTS = 40
    };
    const Borrowing *borrowing = passage->borrowing;
    const Column *own = &passage->rows->columns[column];
    if (!passage->edges[0])
        return;
    size_t c = source_column(borrowing, own->name);
    double *ages = POOL_NEW(pool, double, POINTS + 1), *curve = POOL_NEW(pool, double, POINTS + 1);
    double start = passage->anchor_ages[0],
           end = passage->edges[0] == borrowing->edges ? borrowing->low : borrowing->high;
    for (size_t i = 0; i <= POINTS; i++) {
        ages[i] = i < POINTS ? start + (end - start) * (double)i / (POINTS - 1) : passage->ages[0];
        Leg leg = leg_of(passage, c, 0, ages[i]);
        curve[i] = exp(norm_carry(leg.from, leg.to, norm_score(leg.from, log(move->value))));
    }
    *move = (Move){
        MOVE_CENTILE,    own->name,
        own->values[0],  .expected = move->value,
        .x = ages,       .y = curve,
        .count = POINTS, .along = borrowing->columns->columns[borrowing->matching->age].name};
}

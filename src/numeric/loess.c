/*
 * Loess by Cleveland, Grosse and Shyu's (1992) method: halve the points until each cell is small,
 * fit a value and a slope at the cells' ends by local weighted regression, and join those by
 * cubics. The cost is the points times the cells.
 */
#include "pkcov/numeric/loess.h"

#include "pkcov/numeric/order.h"

#include <math.h>

enum {
    MIN_POINTS = 4,
    MAX_POINTS = 20000,
};

static const double SPAN = 0.75;
static const double CELL = 0.2; /* a cell's most points, as a share of the span's */
static const double MARGIN = 0.005;

typedef struct {
    double x, value, slope;
} Vertex;

typedef struct {
    Pool *pool;
    double *x, *y; /* by rising x */
    size_t count;
    Vertex *vertices;
    size_t vertex_count;
} Smoother;

static void take_points(Smoother *smoother, const double *x, const double *y, size_t count)
{
    size_t *complete = POOL_NEW(smoother->pool, size_t, count);
    size_t pairs = 0;
    for (size_t i = 0; i < count; i++) {
        if (isfinite(x[i] + y[i]))
            complete[pairs++] = i;
    }
    size_t wanted = pairs < MAX_POINTS ? pairs : MAX_POINTS;
    size_t *rows = order_sample(smoother->pool, pairs, wanted);
    for (size_t i = 0; i < wanted; i++)
        rows[i] = complete[rows[i]];
    const double *kept_x = order_take(smoother->pool, x, rows, wanted);
    uint32_t *order = POOL_NEW(smoother->pool, uint32_t, wanted);
    order_rising(kept_x, wanted, order);
    smoother->count = wanted;
    smoother->x = POOL_NEW(smoother->pool, double, wanted);
    smoother->y = POOL_NEW(smoother->pool, double, wanted);
    for (size_t i = 0; i < wanted; i++) {
        smoother->x[i] = kept_x[order[i]];
        smoother->y[i] = y[rows[order[i]]];
    }
}

/* From the weighted sums of u^k and of y u^k. Too few distinct u lower the degree. */
static Vertex solve_quadratic(const double s[5], const double t[3])
{
    double mean = s[1] / s[0];
    double square = s[2] / s[0];
    double uu = s[2] - s[1] * mean;
    double uq = s[3] - s[1] * square;
    double uy = t[1] - t[0] * mean;
    double slope = 0, curve = 0;
    if (uu > 1e-10 * s[0]) {
        double qq = s[4] - s[2] * square - uq * uq / uu;
        if (qq > 1e-10 * s[0])
            curve = (t[2] - t[0] * square - uq * uy / uu) / qq;
        slope = (uy - curve * uq) / uu;
    }
    return (Vertex){.value = t[0] / s[0] - slope * mean - curve * square, .slope = slope};
}

static void add_vertex(Smoother *smoother, double at)
{
    const double *x = smoother->x;
    size_t near = (size_t)(SPAN * (double)smoother->count + 1e-5);
    size_t first = 0;
    while (first + near < smoother->count && x[first + near] - at < at - x[first])
        first++;
    double radius = fmax(at - x[first], x[first + near - 1] - at);
    /* The slack keeps some weight where every near point is tied at the radius. */
    double scale = 1 / fmax(radius * (1 + 1e-9), 1e-9 * (x[smoother->count - 1] - x[0]));

    double s[5] = {0}, t[3] = {0};
    for (size_t i = 0; i < smoother->count; i++) {
        double u = (x[i] - at) * scale;
        double root = 1 - fabs(u * u * u);
        if (root <= 0)
            continue;
        double term = root * root * root;
        for (int k = 0; k < 5; k++) {
            s[k] += term;
            if (k < 3)
                t[k] += term * smoother->y[i];
            term *= u;
        }
    }
    Vertex vertex = solve_quadratic(s, t);
    PUSH(smoother->pool, smoother->vertices, smoother->vertex_count) =
        (Vertex){at, vertex.value, vertex.slope * scale};
}

/* The last point of the lower half: the middle one, or the nearest that does not part a tie. */
static size_t middle(const double *x, size_t first, size_t last)
{
    size_t centre = (first + last) / 2;
    for (size_t step = 0; centre + step < last && step <= centre - first; step++) {
        if (x[centre + step] != x[centre + step + 1])
            return centre + step;
        if (x[centre - step] != x[centre - step + 1])
            return centre - step;
    }
    return centre;
}

/* Adds, in rising order, the vertices strictly between `low` and `high`. */
static void split(Smoother *smoother, size_t first, size_t last, double low, double high)
{
    if (last == first || (double)(last - first + 1) <= SPAN * CELL * (double)smoother->count)
        return;
    const double *x = smoother->x;
    size_t cut = middle(x, first, last);
    double at = x[cut];
    if (at == low || at == high)
        return;
    split(smoother, first, cut, low, at);
    add_vertex(smoother, at);
    split(smoother, cut + 1, last, at, high);
}

static double interpolate(const Vertex *vertices, double at)
{
    while (vertices[1].x < at)
        vertices++;
    Vertex a = vertices[0], b = vertices[1];
    double width = b.x - a.x;
    double u = (at - a.x) / width;
    double v = 1 - u;
    return v * v * ((1 + 2 * u) * a.value + u * width * a.slope) +
           u * u * ((1 + 2 * v) * b.value - v * width * b.slope);
}

void loess(const double *x, const double *y, size_t count, const double *at, double *fitted,
           size_t at_count)
{
    Smoother smoother = {.pool = pool_new()};
    take_points(&smoother, x, y, count);
    double min = NAN, max = NAN;
    if (smoother.count >= MIN_POINTS && smoother.x[0] < smoother.x[smoother.count - 1]) {
        min = smoother.x[0];
        max = smoother.x[smoother.count - 1];
        double margin = MARGIN * (max - min);
        add_vertex(&smoother, min - margin);
        split(&smoother, 0, smoother.count - 1, min - margin, max + margin);
        add_vertex(&smoother, max + margin);
    }
    for (size_t i = 0; i < at_count; i++) {
        bool inside = smoother.vertices && at[i] >= min && at[i] <= max;
        fitted[i] = inside ? interpolate(smoother.vertices, at[i]) : NAN;
    }
    pool_free(smoother.pool);
}

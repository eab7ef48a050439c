#include "generate/target/quota.h"

#include "generate/columns.h"
#include "generate/target/target.h"
#include "pkcov/base/number.h"
#include "pkcov/expr/expression.h"

#include <math.h>
#include <string.h>

enum {
    RAKING_PASSES = 40
};

static bool parse_share(Pool *pool, const char *text, double *share)
{
    char *number = text_trimmed(pool, text, strcspn(text, "%"));
    if (!number_parse(number, share))
        return false;
    *share /= strchr(text, '%') ? 100 : 1;
    return *share >= 0 && *share <= 1;
}

/* The quota on a column, or a new one, with one class for everyone. */
static Quota *quota_on(Pool *pool, Quotas *quotas, size_t column, size_t levels,
                       const Expression *condition)
{
    for (size_t q = 0; q < quotas->count && !condition; q++) {
        if (!quotas->items[q].condition && quotas->items[q].column == column)
            return &quotas->items[q];
    }
    Quota quota = {column, condition, POOL_NEW(pool, size_t, levels),
                   POOL_NEW(pool, Class, levels + 1), 1};
    quota.classes[0] = (Class){"", 1, 1};
    PUSH(pool, quotas->items, quotas->count) = quota;
    return &quotas->items[quotas->count - 1];
}

static bool add_class(Pool *pool, Quota *quota, size_t levels, size_t level, Class class,
                      Error *error)
{
    size_t rest = quota->count - 1;
    Class others = quota->classes[rest];
    if (quota->class_of[level] != rest)
        return FAIL_USAGE(error, "quota '%s' is given twice", class.text);
    others.share -= class.share;
    if (others.share < -1e-9)
        return FAIL_USAGE(error, "with '%s', the quotas on one column add up to over 1",
                          class.text);
    others.share = others.share < 1e-9 ? 0 : others.share;
    others.text = pool_printf(pool, "%s%s%s", *others.text ? others.text : "other than ",
                              rest ? " and " : "", class.text);
    for (size_t k = 0; k < levels; k++)
        quota->class_of[k] += quota->class_of[k] == rest && k != level;
    quota->classes[rest] = class;
    quota->classes[quota->count++] = others;
    return true;
}

static bool read_quota(Pool *pool, const char *text, const Table *table, Quotas *quotas,
                       Error *error)
{
    const char *colon = strrchr(text, ':');
    Class class = {.weight = 1};
    if (!colon || !parse_share(pool, colon + 1, &class.share))
        return FAIL_USAGE(
            error,
            "quota '%s' should read COL=LEVEL:SHARE with a share from 0 to 1, as in SEX=F:0.5",
            text);
    class.text = text_trimmed(pool, text, (size_t)(colon - text));
    size_t name_length = strcspn(class.text, "=<>!&|(");
    const char *after = class.text + name_length;
    bool names_level = after[0] == '=' && after[1] != '=';
    if (names_level) {
        const Column *column =
            table_find(table, text_trimmed(pool, class.text, name_length), error);
        if (!column)
            return FAIL_WITHIN(error, "quota '%s': ", text);
        after += 1 + strspn(after + 1, " ");
        size_t length = strlen(after);
        size_t quoted = length > 1 && strchr("\"'", *after) && after[length - 1] == *after;
        const char *value = text_trimmed(pool, after + quoted, length - 2 * quoted);
        size_t level;
        if (!is_category(column))
            return FAIL(error, "quota '%s': %s is a number; write a condition, as in '%s >= %s%s'",
                        text, column->name, column->name, value, colon);
        if (!level_find(column, value, &level, error))
            return strchr(value, ':')
                       ? FAIL_USAGE(error, "quota '%s' holds several; repeat {{quota}} for each",
                                    text)
                       : FAIL_WITHIN(error, "quota '%s': ", text);
        texts_add(pool, &quotas->columns, column->name);
        Quota *quota =
            quota_on(pool, quotas, (size_t)(column - table->columns), column->levels.count, NULL);
        return add_class(pool, quota, column->levels.count, level, class, error);
    }
    const Expression *condition = condition_parse(pool, class.text, table, error);
    if (!condition)
        return FAIL_WITHIN(error, "quota: ");
    Texts read = expression_columns(condition);
    texts_extend(pool, &quotas->columns, read);
    return add_class(pool, quota_on(pool, quotas, 0, 2, condition), 2, 1, class, error);
}

bool quotas_read(Pool *pool, Texts texts, const Table *table, Quotas *quotas, Error *error)
{
    *quotas = (Quotas){.heaviest = 1};
    for (size_t i = 0; i < texts.count; i++) {
        if (!read_quota(pool, texts.items[i], table, quotas, error))
            return false;
    }
    return true;
}

size_t *quotas_classify(Pool *pool, const Quotas *quotas, const Table *rows)
{
    size_t *classes = POOL_NEW(pool, size_t, (quotas->count * rows->rows));
    for (size_t q = 0; q < quotas->count; q++) {
        const Quota *quota = &quotas->items[q];
        double *values = rows->columns[quota->column].values;
        if (quota->condition) {
            values = POOL_NEW(pool, double, rows->rows);
            expression_evaluate(quota->condition, rows, values);
        }
        for (size_t i = 0; i < rows->rows; i++)
            classes[i * quotas->count + q] =
                isnan(values[i]) ? quota->count - 1 : quota->class_of[(size_t)values[i]];
    }
    return classes;
}

static double weight_of(const Quotas *quotas, const size_t *classes)
{
    double weight = 1;
    for (size_t q = 0; q < quotas->count; q++)
        weight *= quotas->items[q].classes[classes[q]].weight;
    return weight;
}

/* Makes one quota's weighted shares right, and returns how wrong the worst was. */
static double rake(Quotas *quotas, size_t q, const size_t *classes, size_t count)
{
    Quota *quota = &quotas->items[q];
    Pool *pool = pool_new();
    double *shares = POOL_NEW(pool, double, quota->count);
    for (size_t i = 0; i < count; i++, classes += quotas->count)
        shares[classes[q]] += weight_of(quotas, classes) / (double)count;
    double worst = 0;
    for (size_t k = 0; k < quota->count; k++) {
        worst = fmax(worst, fabs(shares[k] - quota->classes[k].share));
        quota->classes[k].weight *= shares[k] > 0 ? quota->classes[k].share / shares[k] : 0;
    }
    pool_free(pool);
    return worst;
}

static bool check_classes(const Quotas *quotas, const size_t *classes, size_t count, double least,
                          Error *error)
{
    for (size_t q = 0; q < quotas->count; q++) {
        for (size_t k = 0; k < quotas->items[q].count; k++) {
            const Class *class = &quotas->items[q].classes[k];
            size_t found = 0;
            for (size_t i = 0; i < count; i++)
                found += classes[i * quotas->count + q] == k;
            if ((double)found < least * class->share * (double)count)
                return FAIL(error,
                            "the quota of %g%% for %s cannot be met: its acceptance rate is "
                            "%.2g%% (%zu of %zu eligible subjects)",
                            100 * class->share, class->text, 100 * (double)found / (double)count,
                            found, count);
        }
    }
    return true;
}

bool quotas_calibrate(Quotas *quotas, const size_t *classes, size_t count, double least,
                      double *kept, Error *error)
{
    if (!check_classes(quotas, classes, count, least, error))
        return false;
    double worst = 1;
    for (int pass = 0; pass < RAKING_PASSES && worst > 1e-4; pass++) {
        worst = 0;
        for (size_t q = 0; q < quotas->count; q++)
            worst = fmax(worst, rake(quotas, q, classes, count));
    }
    quotas->heaviest = 0;
    for (size_t i = 0; i < count; i++)
        quotas->heaviest = fmax(quotas->heaviest, weight_of(quotas, classes + i * quotas->count));
    *kept = 1 / quotas->heaviest;
    if (worst < 0.01 && *kept >= least)
        return true;
    Pool *pool = pool_new();
    Texts texts = {0};
    for (size_t q = 0; q < quotas->count; q++)
        texts_add(pool, &texts, quotas->items[q].classes[0].text);
    error_set(error, false,
              "the quotas for %s cannot be met together (acceptance rate %.2g%%); loosen one",
              texts_join(pool, texts, " and "), worst < 0.01 ? 100 * *kept : 0);
    pool_free(pool);
    return false;
}

/* Each class takes its rounded part of what is left, so no count falls as subjects are added. */
static void add_places(const Quota *quota, size_t subjects, double sign, double *places)
{
    double left = (double)subjects, share_left = 1;
    for (size_t k = 0; k < quota->count; k++) {
        double share = quota->classes[k].share;
        double taken = share > share_left - 1e-9 ? left : floor(left * share / share_left + 0.5);
        places[k] += sign * taken;
        left -= taken;
        share_left -= share;
    }
}

double **quotas_places(Pool *pool, const Quotas *quotas, size_t first, size_t end)
{
    double **places = POOL_NEW(pool, double *, quotas->count);
    for (size_t q = 0; q < quotas->count; q++) {
        places[q] = POOL_NEW(pool, double, quotas->items[q].count);
        add_places(&quotas->items[q], end, 1, places[q]);
        add_places(&quotas->items[q], first, -1, places[q]);
    }
    return places;
}

/* As from an urn: a class that has fallen behind is favoured, so that all fill up together. */
bool quotas_admit(const Quotas *quotas, double **places, const size_t *classes, Random *random)
{
    double chance = weight_of(quotas, classes) / quotas->heaviest;
    for (size_t q = 0; q < quotas->count && chance > 0; q++) {
        const Quota *quota = &quotas->items[q];
        double furthest = 0;
        for (size_t k = 0; k < quota->count; k++)
            furthest = places[q][k] > 0 ? fmax(furthest, places[q][k] / quota->classes[k].share)
                                        : furthest;
        double own = places[q][classes[q]];
        chance *= own > 0 ? fmin(1, 2 * own / quota->classes[classes[q]].share / furthest) : 0;
    }
    if (quotas->count > 0 && random_uniform(random) >= chance)
        return false;
    for (size_t q = 0; q < quotas->count; q++)
        places[q][classes[q]]--;
    return true;
}

void quotas_release(const Quotas *quotas, double **places, const size_t *classes)
{
    for (size_t q = 0; q < quotas->count; q++)
        places[q][classes[q]]++;
}

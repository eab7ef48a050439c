/* Numbers as a paper prints them: "18.0-77.0", "56.9%", "534 (56.9)". */
#include "generate/columns.h"
#include "generate/published/published.h"
#include "pkcov/base/number.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum {
    MAX_DECIMALS = 10
};

typedef struct {
    const char *name;
    ClaimKind first, second; /* the same for a single number */
} Key;

static const Key keys[] = {
    {"mean", CLAIM_MEAN, CLAIM_MEAN},
    {"sd", CLAIM_SD, CLAIM_SD},
    {"median", CLAIM_MEDIAN, CLAIM_MEDIAN},
    {"range", CLAIM_MIN, CLAIM_MAX},
    {"min", CLAIM_MIN, CLAIM_MIN},
    {"max", CLAIM_MAX, CLAIM_MAX},
    {"quartiles", CLAIM_Q1, CLAIM_Q3},
    {"iqr", CLAIM_Q1, CLAIM_Q3},
    {"q1", CLAIM_Q1, CLAIM_Q1},
    {"q3", CLAIM_Q3, CLAIM_Q3},
};

static const char other_keys[] = "decimals,unit,derive";

static const Key *find_key(const char *name)
{
    for (size_t k = 0; k < COUNT_OF(keys); k++) {
        if (text_same(keys[k].name, name))
            return &keys[k];
    }
    return NULL;
}

bool is_figure_key(const char *key)
{
    return find_key(key) || list_holds(other_keys, key);
}

/* A hyphen right after a digit, or before a space, parts two numbers; elsewhere it is a sign. */
static Texts split_numbers(Pool *pool, const char *text)
{
    static const char *const spellings[][2] = {
        {"\u2212", "  -"}, {"\u2013", "   "}, {" to", "   "}};
    char *copy = pool_strdup(pool, text);
    for (char *c = copy; *c; c++) {
        for (size_t k = 0; k < COUNT_OF(spellings); k++) {
            if (strncmp(c, spellings[k][0], 3) == 0)
                memmove(c, spellings[k][1], 3);
        }
        if (*c == '-' && c > copy && (isdigit((unsigned char)c[-1]) || c[1] == ' '))
            *c = ' ';
    }
    return text_split(pool, copy, " \t,;:()[]%");
}

static int decimals_written(const char *number)
{
    const char *point = strchr(number, '.');
    return point ? (int)strspn(point + 1, "0123456789") : 0;
}

static bool read_key(Pool *pool, const Key *key, const char *text, Figures *figures, int *decimals,
                     Error *error)
{
    Texts numbers = split_numbers(pool, text);
    size_t wanted = key->first == key->second ? 1 : 2;
    for (size_t i = 0; i < wanted; i++) {
        double *value = &figures->values[i ? key->second : key->first];
        if (!isnan(*value))
            return FAIL(error, "%s is stated twice", key->name);
        if (numbers.count != wanted || !number_parse(numbers.items[i], value))
            return FAIL(error, "%s needs %s, with a decimal point, and has '%s'", key->name,
                        wanted == 1 ? "one number" : "two numbers, as in 18-77", text);
        int written = decimals_written(numbers.items[i]);
        *decimals = written > *decimals ? written : *decimals;
    }
    return true;
}

static bool fail_on_key(Pool *pool, const char *key, Error *error)
{
    Texts names = text_split(pool, other_keys, ",");
    for (size_t k = 0; k < COUNT_OF(keys); k++)
        texts_add(pool, &names, keys[k].name);
    return FAIL(error, "a number has no figure '%s'; did you mean '%s'?", key,
                texts_nearest(names, key));
}

bool figures_read(Pool *pool, const Ini *ini, const IniSection *section, Figures *figures,
                  Error *error)
{
    for (size_t kind = 0; kind < CLAIM_OF_NUMBER; kind++)
        figures->values[kind] = NAN;
    /* The extremes are real values, and so show the decimals best. */
    int of_extremes = -1, of_others = 0;
    for (size_t i = 0; i < section->count; i++) {
        const IniEntry *entry = &section->entries[i];
        const Key *key = find_key(entry->key);
        if (!key && list_holds(other_keys, entry->key))
            continue;
        bool extreme = key && (key->first == CLAIM_MIN || key->first == CLAIM_MAX);
        if (key ? !read_key(pool, key, entry->value, figures, extreme ? &of_extremes : &of_others,
                            error)
                : !fail_on_key(pool, entry->key, error))
            return ini_fail_at(ini, entry->line, error);
    }
    /* Rounding must not swamp the spread, as it would for "mean 2, sd 1". */
    double sd = figures->values[CLAIM_SD];
    double decimals =
        of_extremes >= 0 ? of_extremes : fmax(of_others, sd > 0 ? ceil(-log10(sd / 10)) : 0);
    const IniEntry *entry = ini_entry(section, "decimals");
    if (entry && (!number_parse(entry->value, &decimals) || decimals != floor(decimals) ||
                  decimals < 0 || decimals > MAX_DECIMALS)) {
        error_set(error, false, "decimals must be a whole number from 0 to %d", MAX_DECIMALS);
        return ini_fail_at(ini, entry->line, error);
    }
    figures->decimals = (int)fmin(decimals, MAX_DECIMALS);
    return true;
}

/* Up by the difference and down in proportion, so that nothing turns negative or absurdly large. */
void figures_move(Pool *pool, IniSection *section, double from, double to)
{
    bool shrinks = to > 0 && to < from;
    for (IniEntry *entry = section->entries; entry < section->entries + section->count; entry++) {
        const Key *key = find_key(entry->key);
        if (!key || !entry->line || (key->first == CLAIM_SD && !shrinks))
            continue;
        Texts numbers = split_numbers(pool, entry->value);
        for (size_t i = 0; i < numbers.count; i++) {
            double value;
            if (!number_parse(numbers.items[i], &value))
                continue;
            value = shrinks ? value * to / from : value + to - from;
            int decimals = decimals_written(numbers.items[i]);
            numbers.items[i] = pool_printf(
                pool, "%.*f",
                (int)fmin(MAX_DECIMALS,
                          fmax(decimals, shrinks ? 1 - floor(log10(fabs(value) + 1e-9)) : 0)),
                value);
        }
        entry->prose = entry->value = texts_join(pool, numbers, " to ");
    }
}

bool shares_read(Pool *pool, const Ini *ini, const IniSection *section, const Column *column,
                 double *shares, double *total, Error *error)
{
    bool percent = false, whole = true;
    double bracketed = 0; /* the percentages beside the counts; NaN if one is left out */
    *total = 0;
    for (size_t i = 0; i < section->count; i++) {
        const IniEntry *entry = &section->entries[i];
        Texts numbers = text_split(pool, entry->value, " \t()%");
        size_t level;
        level_find(column, entry->key, &level, NULL);
        if (shares[level] > 0 || numbers.count == 0 || numbers.count > 2 ||
            !number_parse(numbers.items[0], &shares[level]) || shares[level] < 0) {
            error_set(error, false, "the level '%s' of %s needs one count, percentage or share",
                      entry->key, column->name);
            return ini_fail_at(ini, entry->line, error);
        }
        percent |= numbers.count == 1 && strchr(entry->value, '%');
        whole &= shares[level] == floor(shares[level]);
        *total += shares[level];
        double beside;
        bracketed += numbers.count == 2 && number_parse(numbers.items[1], &beside) ? beside : NAN;
    }
    bool counts = whole && !percent && *total > 0;
    /* Papers print "Female 54 (45%)" and leave the men to the reader. */
    if (counts && (bracketed < 98 || (column->levels.count == 1 && isnan(bracketed)))) {
        error_set(error, false, "the levels of %s do not come to 100%%; list every level",
                  column->name);
        return ini_fail_at(ini, section->line, error);
    }
    if (!counts && fabs(*total - 100) > 2 && (percent || fabs(*total - 1) > 0.02)) {
        error_set(error, false, "the levels of %s add up to %g%s; list every level", column->name,
                  *total, percent || *total > 2 ? "%, not 100%" : ", not 1");
        return ini_fail_at(ini, section->line, error);
    }
    for (size_t level = 0; level < column->levels.count; level++)
        shares[level] /= *total;
    *total = counts && *total > 1 ? *total : 0;
    return true;
}

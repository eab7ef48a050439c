/* The sections of a published table: [table], [COLUMN], [correlations], each also ": STRATUM". */
#include "generate/columns.h"
#include "generate/published/published.h"
#include "generate/target/target.h"
#include "pkcov/base/number.h"
#include "pkcov/numeric/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_COLUMNS = 200,
    MAX_STRATA = 100,
    MAX_SUBJECTS = 1000000,
    UNSTATED_SUBJECTS = 1000,
};

typedef struct {
    IniSection section;
    const char *name, *stratum; /* "" for everyone */
} Part;

typedef struct {
    Pool *pool;
    Ini ini;
    Part *parts;
    size_t count;
    Published *published;
    double subjects;
    Error *error;
} Reader;

static bool fail_in(const Reader *reader, const IniSection *section)
{
    error_prefix(reader->error, "[%s]: ", section->name);
    return ini_fail_at(&reader->ini, section->line, reader->error);
}

static const IniSection *find_part(const Reader *reader, const char *name, const char *stratum)
{
    for (size_t i = 0; i < reader->count; i++) {
        const Part *part = &reader->parts[i];
        if (text_same(part->name, name) && text_same(part->stratum, stratum))
            return &part->section;
    }
    return NULL;
}

static int by_number_or_text(const void *a, const void *b)
{
    const char *first = *(const char *const *)a, *second = *(const char *const *)b;
    double x, y;
    bool numbers[] = {number_parse(first, &x), number_parse(second, &y)};
    if (numbers[0] != numbers[1])
        return numbers[0] ? -1 : 1;
    return numbers[0] ? (x > y) - (x < y) : strcmp(first, second);
}

static void sort_levels(Pool *pool, Column *column)
{
    qsort((void *)column->levels.items, column->levels.count, sizeof(char *), by_number_or_text);
    double *codes = POOL_NEW(pool, double, column->levels.count);
    bool numbers = true;
    for (size_t k = 0; k < column->levels.count; k++)
        numbers &= number_parse(column->levels.items[k], &codes[k]);
    column->codes = numbers ? codes : NULL;
}

/* A section with any figure in it is about a number; otherwise its keys are levels. */
static bool declare_column(Reader *reader, const Part *part)
{
    Table *table = reader->published->columns;
    const IniSection *section = &part->section;
    bool number = false;
    for (size_t i = 0; i < section->count; i++)
        number |= is_figure_key(section->entries[i].key);
    Role role = number ? ROLE_CONTINUOUS : ROLE_CATEGORICAL;
    Column *column = table_find(table, part->name, NULL);
    if (!column)
        column = &PUSH(reader->pool, table->columns, table->width);
    if (!column->name)
        *column = (Column){
            .name = part->name, .role = role, .meaning = meaning_of_name(part->name), .used = true};
    if (column->role != role || section->count == 0 || table->width > MAX_COLUMNS)
        return FAIL(reader->error,
                    "it should hold either figures such as mean and sd, or levels with "
                    "their counts, for one of at most %d columns",
                    MAX_COLUMNS);
    column->unit = ini_entry(section, "unit") ? ini_entry(section, "unit")->value : column->unit;
    for (size_t i = 0; !number && i < section->count; i++) {
        if (texts_find(column->levels, section->entries[i].key) < 0)
            texts_add(reader->pool, &column->levels, section->entries[i].key);
    }
    if (!number)
        sort_levels(reader->pool, column);
    return true;
}

static bool read_parts(Reader *reader)
{
    Pool *pool = reader->pool;
    for (size_t i = 0; i < reader->ini.count; i++) {
        const IniSection *section = &reader->ini.sections[i];
        size_t length = strcspn(section->name, ":");
        const char *rest = section->name + length + (section->name[length] == ':');
        Part part = {*section, text_trimmed(pool, section->name, length),
                     text_trimmed(pool, rest, strlen(rest))};
        if (!*part.name || find_part(reader, part.name, part.stratum))
            return FAIL(reader->error, "each section needs a name of its own") ||
                   fail_in(reader, section);
        PUSH(pool, reader->parts, reader->count) = part;
        const IniEntry *formula = ini_entry(ini_section(&reader->ini, part.name), "derive");
        if (formula && !*part.stratum)
            texts_printf(pool, &reader->published->definitions, "%s=%s", part.name, formula->value);
        if (!formula && !list_holds("table,correlations", part.name) &&
            !declare_column(reader, &part))
            return fail_in(reader, section);
    }
    return reader->published->columns->width > 0 ||
           FAIL(reader->error,
                "%s describes no covariate; add a section such as [AGE] with a mean and an sd",
                reader->ini.path);
}

static bool read_setting(Reader *reader, const IniEntry *entry)
{
    static const char *const keys[] = {"format", "subjects", "strata", "title", NULL};
    Published *published = reader->published;
    if (text_same(entry->key, "format"))
        return strcmp(entry->value, "1") == 0 ||
               FAIL(reader->error, "format %s needs a later pkcov", entry->value);
    if (text_same(entry->key, "subjects"))
        return (number_parse(entry->value, &reader->subjects) && reader->subjects >= 1 &&
                reader->subjects <= MAX_SUBJECTS) ||
               FAIL(reader->error, "subjects must be a number from 1 to %d", MAX_SUBJECTS);
    if (!text_same(entry->key, "strata"))
        return text_same(entry->key, "title") ||
               FAIL(reader->error, "[table] has no key '%s'; did you mean '%s'?", entry->key,
                    texts_nearest(texts_of(keys), entry->key));
    const Column *column = table_find(published->columns, entry->value, reader->error);
    if (!column)
        return false;
    published->strata_column = (int)(column - published->columns->columns);
    return (is_category(column) && column->levels.count <= MAX_STRATA &&
            find_part(reader, column->name, "")) ||
           FAIL(reader->error, "strata need a section [%s] with the size of each, of at most %d",
                column->name, MAX_STRATA);
}

static const char *stratum_name(const Published *published, size_t s)
{
    return published->strata_column < 0
               ? ""
               : published->columns->columns[published->strata_column].levels.items[s];
}

static void add_claim(Reader *reader, const Part *part, Claim claim)
{
    claim.stratum = *part->stratum ? part->stratum : NULL;
    PUSH(reader->pool, reader->published->claims, reader->published->claim_count) = claim;
}

/* "WT", or "SEX.M" for a category. */
static bool read_side(Reader *reader, const char *text, size_t *column, int *level)
{
    const Table *table = reader->published->columns;
    size_t length = table_find(table, text, NULL) ? strlen(text) : strcspn(text, ".");
    const Column *found =
        table_find(table, text_trimmed(reader->pool, text, length), reader->error);
    if (!found)
        return false;
    size_t index = 0;
    *column = (size_t)(found - table->columns);
    if (is_category(found) != (text[length] == '.'))
        return FAIL(reader->error,
                    "name a number as it is, and a category with a level, as in SEX.M");
    if (is_category(found) && !level_find(found, text + length + 1, &index, reader->error))
        return false;
    *level = is_category(found) ? (int)index : -1;
    return true;
}

/* Sets the correlation and the top levels of every stratum that the part is about. */
static bool read_correlation(Reader *reader, const Part *part, const IniEntry *entry, int *tops)
{
    Published *published = reader->published;
    Texts words = text_split(reader->pool,
                             pool_printf(reader->pool, "%s=%s", entry->key, entry->value), ",:=");
    Claim claim = {.kind = CLAIM_CORRELATION};
    size_t columns[2];
    if (words.count != 3 || !number_parse(words.items[2], &claim.value) || fabs(claim.value) >= 1)
        return FAIL(reader->error, "a correlation reads 'WT, SCR = 0.25', between -1 and 1");
    for (size_t i = 0; i < 2; i++) {
        if (!read_side(reader, words.items[i], &columns[i], &claim.levels[i]))
            return false;
        claim.columns[i] = published->columns->columns[columns[i]].name;
        if ((tops[columns[i]] >= 0 && tops[columns[i]] != claim.levels[i]) ||
            (int)columns[i] == published->strata_column)
            return FAIL(reader->error,
                        "correlations can name one level of %s, and none if it makes the strata",
                        claim.columns[i]);
        tops[columns[i]] = claim.levels[i];
    }
    if (columns[0] == columns[1])
        return FAIL(reader->error, "a correlation needs two different columns");
    claim.covariate = pool_printf(reader->pool, "%s:%s", words.items[0], words.items[1]);
    for (size_t s = 0; s < published->stratum_count; s++) {
        Part within = {.stratum = stratum_name(published, s)};
        if (*part->stratum && !text_same(part->stratum, within.stratum))
            continue;
        *packed_entry(published->strata[s].correlations, columns[0], columns[1]) = claim.value;
        add_claim(reader, &within, claim);
    }
    return true;
}

/* `top` is the level that correlations are stated for, or -1. */
static Shape level_shape(Pool *pool, const double *shares, size_t levels, int top)
{
    double *values = POOL_NEW(pool, double, levels), *ordered = POOL_NEW(pool, double, levels);
    for (size_t k = 0; k < levels; k++) {
        size_t level = (k + (size_t)(top + 1)) % levels;
        values[k] = (double)level;
        ordered[k] = shares[level];
    }
    return shape_of_shares(pool, values, ordered, levels);
}

static bool read_levels(Reader *reader, const Part *part, const Column *column, int top,
                        Shape *shape)
{
    double *shares = POOL_NEW(reader->pool, double, column->levels.count), total;
    if (!shares_read(reader->pool, &reader->ini, &part->section, column, shares, &total,
                     reader->error))
        return false;
    for (size_t k = 0; k < column->levels.count; k++) {
        const char *name =
            pool_printf(reader->pool, "%s=%s", column->name, column->levels.items[k]);
        add_claim(reader, part,
                  (Claim){name, .kind = CLAIM_SHARE, shares[k], {column->name}, {(int)k}});
    }
    *shape = level_shape(reader->pool, shares, column->levels.count, top);
    return true;
}

static bool read_number(Reader *reader, const Part *part, Column *column, Figures *figures)
{
    if (!figures_read(reader->pool, &reader->ini, &part->section, figures, reader->error))
        return false;
    const char *name = column ? column->name : part->name;
    for (ClaimKind kind = 0; kind < CLAIM_OF_NUMBER; kind++) {
        if (!isnan(figures->values[kind]))
            add_claim(reader, part,
                      (Claim){name, .kind = kind, figures->values[kind], {name}, {-1}});
    }
    return true;
}

/* A column's figures for everyone serve every stratum, unless the strata have their own. */
static bool read_column_part(Reader *reader, const Part *part, const int *tops)
{
    Published *published = reader->published;
    Column *column = table_find(published->columns, part->name, NULL);
    size_t c = column ? (size_t)(column - published->columns->columns) : 0;
    Figures figures;
    Shape shape;
    bool category = column && is_category(column);
    if (category ? !read_levels(reader, part, column, tops[c], &shape)
                 : !read_number(reader, part, column, &figures))
        return false;
    size_t own = 0;
    for (size_t s = 0; s < published->stratum_count; s++)
        own += published->strata_column >= 0 &&
               find_part(reader, part->name, stratum_name(published, s));
    if (column && own > 0 && own < published->stratum_count)
        return FAIL(reader->error, "state %s for every stratum, or for none", part->name) ||
               fail_in(reader, &part->section);
    for (size_t s = 0; column && s < published->stratum_count; s++) {
        if (own > 0 && !text_same(part->stratum, stratum_name(published, s)))
            continue;
        figures.subjects = own > 0 ? published->strata[s].subjects : (size_t)reader->subjects;
        if (!category && !shape_fit(reader->pool, &figures, &shape, reader->error))
            return fail_in(reader, &part->section);
        if (!category && figures.decimals > column->decimals)
            column->decimals = figures.decimals;
        published->strata[s].shapes[c] = shape;
    }
    return true;
}

/* Without a stated size, the first counts of a category give it. */
static bool make_strata(Reader *reader)
{
    Published *published = reader->published;
    const Table *table = published->columns;
    published->stratum_count = 1;
    published->shares = pool_copy(reader->pool, &(double){1}, 1, sizeof(double));
    for (size_t c = 0; c < table->width; c++) {
        const Column *column = &table->columns[c];
        const IniSection *section = find_part(reader, column->name, "");
        double *shares = POOL_NEW(reader->pool, double, column->levels.count), total;
        if (!is_category(column) || !section)
            continue;
        if (!shares_read(reader->pool, &reader->ini, section, column, shares, &total,
                         reader->error))
            return false;
        reader->subjects = reader->subjects > 0 ? reader->subjects : fmin(total, MAX_SUBJECTS);
        if ((int)c == published->strata_column) {
            published->shares = shares;
            published->stratum_count = column->levels.count;
        }
    }
    published->columns->rows =
        (size_t)(reader->subjects = reader->subjects > 0 ? reader->subjects : UNSTATED_SUBJECTS);
    published->strata = POOL_NEW(reader->pool, Stratum, published->stratum_count);
    for (size_t s = 0; s < published->stratum_count; s++) {
        published->strata[s] = (Stratum){(size_t)lrint(reader->subjects * published->shares[s]),
                                         POOL_NEW(reader->pool, Shape, table->width),
                                         POOL_NEW(reader->pool, double, packed_row(table->width))};
        vector_fill(published->strata[s].correlations, packed_row(table->width), NAN);
    }
    return true;
}

static bool check_stratum(Reader *reader, const Part *part)
{
    const Published *published = reader->published;
    size_t level;
    if (!*part->stratum)
        return true;
    if (published->strata_column < 0)
        error_set(reader->error, false,
                  "name the column of the strata under [table], as in 'strata = ARM'");
    else if (level_find(&published->columns->columns[published->strata_column], part->stratum,
                        &level, reader->error))
        return true;
    return fail_in(reader, &part->section);
}

/* Names, levels and units are shown and written out. */
static bool check_text(const Ini *ini, Error *error)
{
    for (const IniSection *section = ini->sections; section < ini->sections + ini->count;
         section++) {
        for (const IniEntry *entry = section->entries; entry < section->entries + section->count;
             entry++) {
            const char *texts[] = {section->name, entry->key, entry->value};
            for (size_t i = 0; i < COUNT_OF(texts); i++) {
                if (mbstowcs(NULL, texts[i], 0) != (size_t)-1)
                    continue;
                error_set(error, false,
                          "it is not UTF-8 text; name the file's encoding, as in {{encoding "
                          "windows-1252}}");
                return ini_fail_at(ini, i ? entry->line : section->line, error);
            }
        }
    }
    return true;
}

bool published_read(Pool *pool, const Ini *ini, Published *published, Error *error)
{
    *published =
        (Published){.columns = POOL_NEW(pool, Table, 1), .strata_column = -1, .lines = *ini};
    Reader reader = {pool, .ini = *ini, .published = published, .error = error};
    if (!check_text(&reader.ini, error) || !read_parts(&reader))
        return false;
    const IniSection *settings = find_part(&reader, "table", "");
    for (size_t i = 0; settings && i < settings->count; i++) {
        if (!read_setting(&reader, &settings->entries[i]))
            return ini_fail_at(&reader.ini, settings->entries[i].line, error);
    }
    if (!make_strata(&reader))
        return false;
    int *tops = POOL_NEW(pool, int, published->columns->width);
    memset(tops, -1, published->columns->width * sizeof *tops);
    const Part *end = reader.parts + reader.count;
    for (const Part *part = reader.parts; part < end; part++) {
        if (!check_stratum(&reader, part))
            return false;
        for (size_t i = 0; text_same(part->name, "correlations") && i < part->section.count; i++) {
            if (!read_correlation(&reader, part, &part->section.entries[i], tops))
                return ini_fail_at(&reader.ini, part->section.entries[i].line, error);
        }
    }
    for (const Part *part = reader.parts; part < end; part++) {
        if (!list_holds("table,correlations", part->name) && !read_column_part(&reader, part, tops))
            return false;
    }
    return true;
}

/* The final values of a run's last estimation: from its .ext, or to three digits from its listing.
 */
#include "pk/nonmem/records.h"

#include "pkcov/base/files.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_BYTES = 256 << 20
};

typedef struct {
    double *items;
    size_t count;
} Numbers;

/* The matrices are lower triangles. */
typedef struct {
    Numbers thetas, omegas, sigmas;
    double ofv;
} Finals;

static const char *beside(Pool *pool, const Control *control, const char *extension)
{
    size_t length = strlen(path_extension(control->path));
    return pool_printf(pool, "%.*s.%s", (int)(strlen(control->path) - length - (length > 0)),
                       control->path, extension);
}

Texts control_result_paths(Pool *pool, const Control *control)
{
    Texts paths = text_split(pool, "ext,EXT,lst,LST,res,RES,out,OUT", ",");
    for (size_t i = 0; i < paths.count; i++)
        paths.items[i] = beside(pool, control, paths.items[i]);
    return paths;
}

static const char *last_of(const char *text, const char *part)
{
    const char *last = NULL;
    for (const char *at = text; (at = strstr(at, part)); at++)
        last = at;
    return last;
}

static const char *line_at(Pool *pool, const char *at)
{
    at += strspn(at, "\r\n");
    return pool_strndup(pool, at, strcspn(at, "\r\n"));
}

static bool read_ext(Pool *pool, const char *text, Finals *finals)
{
    const char *table = last_of(text, "TABLE NO."), *header = table ? strchr(table, '\n') : NULL;
    const char *row = header ? strstr(header, "-1000000000") : NULL;
    if (!row)
        return false;
    Texts values = text_split(pool, line_at(pool, row), " ,\t");
    size_t next = 1;
    for (const char *at = line_at(pool, header); *at && next < values.count; at++) {
        Numbers *list = strncmp(at, "THETA", 5) == 0    ? &finals->thetas
                        : strncmp(at, "OMEGA(", 6) == 0 ? &finals->omegas
                        : strncmp(at, "SIGMA(", 6) == 0 ? &finals->sigmas
                                                        : NULL;
        if (list && !fortran_number(values.items[next], strlen(values.items[next]),
                                    &PUSH(pool, list->items, list->count)))
            return false;
        next += list != NULL;
    }
    return next + 1 == values.count &&
           fortran_number(values.items[next], strlen(values.items[next]), &finals->ofv);
}

/* The numbers under a heading, up to the next. They have an exponent, which labels lack. */
static Numbers numbers_under(Pool *pool, const char *text, const char *end, const char *heading)
{
    Numbers numbers = {0};
    const char *at = strstr(text, heading);
    at = at && at < end ? strchr(at, '\n') : NULL;
    const char *next = at ? strstr(at, "***") : NULL;
    Texts words = text_split(
        pool, at ? pool_strndup(pool, at, (next && next < end ? next : end) - at) : NULL, " \r\n");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        double number = 0;
        if (strncmp(word, ".....", 5) == 0 ||
            (strchr(word, 'E') && strchr(word, '.') && fortran_number(word, strlen(word), &number)))
            PUSH(pool, numbers.items, numbers.count) = number;
    }
    return numbers;
}

static bool read_listing(Pool *pool, const char *text, Finals *finals)
{
    const char *start = last_of(text, "FINAL PARAMETER ESTIMATE"), *value = last_of(text, "#OBJV:");
    if (!start)
        return false;
    const char *end = strstr(start, "STANDARD ERROR OF ESTIMATE");
    end = end ? end : start + strlen(start);
    *finals = (Finals){numbers_under(pool, start, end, "THETA - VECTOR"),
                       numbers_under(pool, start, end, "OMEGA - COV"),
                       numbers_under(pool, start, end, "SIGMA - COV"), NAN};
    Texts words = text_split(pool, value ? line_at(pool, value + 6) : NULL, " *");
    if (words.count > 0 && !fortran_number(words.items[0], strlen(words.items[0]), &finals->ofv))
        finals->ofv = NAN;
    return true;
}

/* A prior's values may follow the model's. */
static bool belong(const Finals *finals, const Control *control)
{
    const ProgramSource *source = &program_facts(control->model.program)->source;
    const size_t found[] = {finals->thetas.count, finals->omegas.count, finals->sigmas.count};
    const size_t wanted[] = {source->theta_count, source->eta_count * (source->eta_count + 1) / 2,
                             source->eps_count * (source->eps_count + 1) / 2};
    bool fits = true;
    for (size_t i = 0; i < COUNT_OF(found); i++)
        fits &=
            found[i] == wanted[i] ||
            (found[i] > wanted[i] && (wanted[i] == 0 || control_record(control, "PRIOR", NULL)));
    return fits;
}

/* A listing has fewer digits than the stream, for a value that has not moved. */
static void take(Model *model, size_t slot, double value)
{
    char rounded[NUMBER_SIZE];
    snprintf(rounded, sizeof rounded, "%.2e", slot == NO_SLOT ? 0 : model->values[slot]);
    if (slot != NO_SLOT && !model->fixed[slot] && strtod(rounded, NULL) != value)
        model->values[slot] = value;
}

static double number_at(Numbers numbers, size_t index)
{
    return index < numbers.count ? numbers.items[index] : NAN;
}

static bool take_finals(Pool *pool, const Finals *finals, Model *model)
{
    const ProgramSource *source = &program_facts(model->program)->source;
    for (size_t i = 0; i < source->theta_count; i++)
        take(model, i,
             fmax(model->declared->thetas[i].low,
                  fmin(number_at(finals->thetas, i), model->declared->thetas[i].high)));
    for (size_t i = 0; i < source->eps_count; i++) {
        for (size_t j = 0; j <= i; j++)
            take(model, source->sigma_slots[i * source->eps_count + j],
                 number_at(finals->sigmas, i * (i + 1) / 2 + j));
    }
    ModelTerm terms[MODEL_SLOTS];
    size_t count = model_terms(model, terms);
    double *root = POOL_NEW(pool, double, model->eta_count * model->eta_count);
    /* Rounding can push a correlation of nearly 1 over it. */
    static const double shrinks[] = {1, 1 - 1e-5, 1 - 1e-4, 1 - 1e-3, 1 - 1e-2};
    for (size_t k = 0; k < COUNT_OF(shrinks); k++) {
        for (const ModelTerm *term = terms; term < terms + count; term++) {
            if (term->kind == TERM_VARIANCE || term->kind == TERM_COVARIANCE)
                take(model, term->slot,
                     number_at(finals->omegas, term->first * (term->first + 1) / 2 + term->second) *
                         (term->kind == TERM_COVARIANCE ? shrinks[k] : 1));
        }
        if (model_omega_root(model, root))
            return true;
    }
    return false;
}

ControlResults control_read_results(Pool *pool, const Control *control, Model *model)
{
    Texts paths = control_result_paths(pool, control);
    ControlResults results = {.ofv = NAN};
    for (size_t i = 0; i < paths.count && !results.path; i++) {
        Pool *scratch = pool_new();
        size_t size;
        const char *path = paths.items[i],
                   *text = file_text(scratch, path, MOST_BYTES, &size, NULL);
        bool rounded = !text_same(path_extension(path), "ext");
        Finals finals = {0};
        Model final = *model;
        bool found = text && (rounded ? read_listing : read_ext)(scratch, text, &finals);
        if (found && belong(&finals, control) && take_finals(scratch, &finals, &final)) {
            *model = final;
            results = (ControlResults){path, rounded, finals.ofv};
        } else if (text) {
            results.note = pool_printf(pool, "%s %s, so the initial values stand.", path_name(path),
                                       found ? "is of another model" : "has no final values");
        }
        pool_free(scratch);
    }
    return results;
}

const double *control_read_etas(Pool *pool, const Control *control, const Dataset *dataset,
                                const PkDesign *design)
{
    Pool *scratch = pool_new();
    size_t size, n = control->model.eta_count, found = 0;
    const char *text = file_text(scratch, beside(scratch, control, "phi"), MOST_BYTES, &size, NULL);
    Texts lines = text_split(scratch, text ? last_of(text, "SUBJECT_NO") : NULL, "\r\n");
    double *etas = POOL_NEW(pool, double, design->count *n);
    for (size_t i = 1; i < lines.count && found < design->count && strstr(lines.items[0], " ETA(");
         i++) {
        Texts words = text_split(scratch, lines.items[i], " ,\t");
        double id;
        bool whole = words.count > 2 + n &&
                     fortran_number(words.items[1], strlen(words.items[1]), &id) &&
                     id == column_number(dataset->id, design->subjects[found].index);
        for (size_t a = 0; a < n && whole; a++)
            whole = fortran_number(words.items[2 + a], strlen(words.items[2 + a]),
                                   &etas[found * n + a]);
        found += whole;
    }
    pool_free(scratch);
    return found == design->count ? etas : NULL;
}

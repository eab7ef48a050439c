/* From a control stream's text to its model. */
#include "pk/nonmem/records.h"

#include "pkcov/base/files.h"

#include <string.h>

enum {
    MOST_BYTES = 2 << 20,
    SNIFFED = 1 << 15,
};

bool control_is_in(const char *path)
{
    char start[SNIFFED + 1] = "";
    FILE *file = file_is_regular(path) ? fopen(path, "rbe") : NULL;
    if (file) {
        start[fread(start, 1, SNIFFED, file)] = '\0';
        fclose(file);
    }
    for (const char *line = start + strspn(start, "\xef\xbb\xbf"); *line;
         line += strcspn(line, "\r\n")) {
        line += strspn(line, " \t\r\n");
        if (strncasecmp(line, "$PROB", 5) == 0 || strncasecmp(line, "$PRO ", 5) == 0 ||
            strncasecmp(line, "$INP", 4) == 0)
            return true;
    }
    return false;
}

static Code code_of(const Control *control, const char *name)
{
    const ControlRecord *record = control_record(control, name, NULL);
    return record ? (Code){record->text, record->line} : (Code){0};
}

static bool find_data(Pool *pool, Control *control, Error *error)
{
    Tokens tokens = tokens_of(pool, control_record(control, "DATA", NULL), error);
    const Token *name = tokens_next(&tokens);
    char *path = pool_strdup(pool, name->text);
    /* A stream from Windows. */
    for (char *at = strchr(path, '\\'); at; at = strchr(at, '\\'))
        *at = '/';

    control->data_path = path_resolve(pool, path, control->path);
    return *path || TOKENS_FAIL(&tokens, "name the data file");
}

static bool check_method(Control *control, Error *error)
{
    const ProgramFacts *facts = program_facts(control->model.program);
    Approximation *method = &control->model.method;
    const ControlRecord *record = control_record(control, "ESTIMATION", NULL);
    if (facts->has_likelihood && (control->sampled || !record || control->model.eta_count == 0))
        method->kind = METHOD_LAPLACE;
    if (facts->has_likelihood && method->kind != METHOD_LAPLACE)
        return FAIL(error,
                    "line %d: a Y that is a likelihood is supported only with METHOD=COND LAPLACE",
                    record->line);
    if (method->kind == METHOD_FO && !method->typical_variance && facts->interacts)
        return FAIL(error, "line %d: FO with INTERACTION is not supported; use METHOD=COND",
                    record->line);
    if (!facts->has_likelihood && facts->source.eps_count == 0)
        return FAIL(error, "it has no $SIGMA. A model of a single subject, whose ETA is the "
                           "residual error, is not supported");
    control->method = control->method ? control->method : approximation_name(*method);
    return true;
}

const Control *control_parse(Pool *pool, const char *path, const char *text, Error *error)
{
    Control *control = POOL_NEW(pool, Control, 1);
    *control = (Control){pool_strdup(pool, path), text,
                         .model = {.scale = 1, .pace = PACE_EITHER, .lasting = true}};
    if (strstr(text, "NM-TRAN MESSAGES") || strstr(text, "\n1NONLINEAR MIXED EFFECTS")) {
        error_set(
            error, false,
            "it is NONMEM's listing; open the control stream beside it, which finds these results");
        return NULL;
    }
    if (!control_split(pool, control, error))
        return NULL;
    bool direct = control_record(control, "PRED", NULL), with_prior;
    Texts needed = text_split(pool, direct ? "INPUT,DATA" : "INPUT,DATA,PK,ERROR", ",");
    for (size_t i = 0; i < needed.count; i++) {
        if (!control_record(control, needed.items[i], NULL)) {
            error_set(error, false, "it has no $%s", needed.items[i]);
            return NULL;
        }
    }
    ProgramSource source = {code_of(control, "PK"), code_of(control, "DES"),
                            code_of(control, direct ? "PRED" : "ERROR")};
    bool read = find_data(pool, control, error) &&
                control_read_input(pool, control, &source, error) &&
                control_read_structure(pool, control, &source, error) &&
                control_read_replacements(pool, control, &source, error) &&
                control_read_estimation(pool, control, &source, &with_prior, error) &&
                control_declare(pool, control, with_prior, &source, error) &&
                (control->model.program = program_compile(pool, &source, error)) &&
                check_method(control, error);
    if (!read)
        return NULL;
    control->model.items = source.items;
    control_name_values(pool, control);
    return control;
}

const Control *control_read(Pool *pool, const char *path, Error *error)
{
    size_t size;
    const char *text = file_text(pool, path, MOST_BYTES, &size, error);
    return text ? control_parse(pool, path, text, error) : NULL;
}

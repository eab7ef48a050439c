/* A control stream's text as records, and a record's as tokens. */
#include "pk/nonmem/records.h"

#include "pkcov/base/files.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A name may be cut to three letters. Of two that it fits, the first counts. */
static const char *const read_names[] = {
    "PROBLEM", "INPUT", "DATA", "SUBROUTINES", "MODEL", "ABBREVIATED", "PK", "DES", "ERROR", "PRED",
    "THETA", "THETAP", "THETAPV", "OMEGA", "OMEGAP", "OMEGAPD", "SIGMA", "SIGMAP", "SIGMAPD",
    "PRIOR", "ESTIMATION", "SIMULATION",
    /* These do not change the model or its objective. */
    "COVARIANCE", "TABLE", "SCATTERPLOT", "SIZES", "WARNINGS", "TOL", "NONPARAMETRIC", NULL};

static const char *full_name(const char *name)
{
    static const char *const aliases[][2] = {
        {"INFILE", "DATA"},         {"SUBS", "SUBROUTINES"}, {"ESTM", "ESTIMATION"},
        {"ESTIMATE", "ESTIMATION"}, {"COVR", "COVARIANCE"},  {"SIML", "SIMULATION"},
        {"SIMULATE", "SIMULATION"}, {"THTA", "THETA"},       {"TABLES", "TABLE"},
        {"THETAS", "THETA"},        {"OMEGAS", "OMEGA"},     {"SIGMAS", "SIGMA"}};
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (text_same(name, aliases[i][0]))
            return aliases[i][1];
    }
    for (const char *const *known = read_names; *known; known++) {
        if (strncasecmp(name, *known, strlen(name)) == 0 &&
            (strlen(name) >= 3 || text_same(name, *known)))
            return *known;
    }
    return NULL;
}

bool control_split(Pool *pool, Control *control, Error *error)
{
    const char *text = control->text;
    int line = 1;
    for (const char *at = text; *at; line++) {
        const char *start = at + strspn(at, " \t");
        at = start + strcspn(start, "\n");
        at += *at == '\n';
        if (*start != '$')
            continue;
        size_t length = 0;
        while (isalpha((unsigned char)start[1 + length]))
            length++;
        const char *given = pool_strndup(pool, start + 1, length), *name = full_name(given);
        if (!name)
            return FAIL(error, "line %d: $%.20s is not supported", line, given);
        if (list_holds("PROBLEM,DATA,PK,DES,ERROR,PRED", name) &&
            control_record(control, name, NULL))
            return FAIL(error, "line %d: a second $%s is not supported; keep one problem in a file",
                        line, name);
        if (control->record_count > 0)
            control->records[control->record_count - 1].end = start - text;
        PUSH(pool, control->records, control->record_count) = (ControlRecord){
            name, start + 1 + length, line, start - text, strlen(start) + (start - text)};
        if (control->record_count > 5000)
            return FAIL(error, "line %d: a control stream may have 5000 records", line);
    }
    for (ControlRecord *record = control->records;
         record < control->records + control->record_count; record++)
        record->text = pool_strndup(pool, record->text, text + record->end - record->text);
    return true;
}

const ControlRecord *control_record(const Control *control, const char *name,
                                    const ControlRecord *after)
{
    for (size_t i = after ? after - control->records + 1 : 0; i < control->record_count; i++) {
        if (strcmp(control->records[i].name, name) == 0)
            return &control->records[i];
    }
    return NULL;
}

Tokens tokens_of(Pool *pool, const ControlRecord *record, Error *error)
{
    Tokens tokens = {.record = record->name, .error = error};
    size_t offset = record->end - strlen(record->text), line_start = 0;
    int line = record->line;
    for (const char *at = record->text; *at;) {
        size_t length = *at == ';' ? strcspn(at, "\n") : 1;
        bool quoted = (*at == '"' || *at == '\'') &&
                      at[1 + strcspn(at + 1, *at == '"' ? "\"\n" : "'\n")] == *at;
        if (*at == ';') {
            const char *comment = pool_strndup(pool, at + 1, length - 1);
            for (size_t i = line_start; i < tokens.count; i++)
                tokens.tokens[i].comment = comment;
        } else if (*at == '\n') {
            line++;
            line_start = tokens.count;
        } else if (!isspace((unsigned char)*at) && *at != '&') {
            length = quoted                ? (size_t)(strchr(at + 1, *at) + 1 - at)
                     : strchr("(),=", *at) ? 1
                                           : 1 + strcspn(at + 1, " \t\r\n\f\v(),=;");
            size_t start = offset + (at - record->text);
            PUSH(pool, tokens.tokens, tokens.count) =
                (Token){pool_strndup(pool, at + quoted, length - 2 * (size_t)quoted),
                        line,
                        {start, start + length}};
        }
        at += length;
    }
    PUSH(pool, tokens.tokens, tokens.count) = (Token){"", line};
    tokens.count--;
    return tokens;
}

const Token *tokens_peek(const Tokens *tokens)
{
    return &tokens->tokens[tokens->next];
}

const Token *tokens_next(Tokens *tokens)
{
    const Token *token = tokens_peek(tokens);
    tokens->next += tokens->next < tokens->count;
    return token;
}

bool tokens_take(Tokens *tokens, const char *text)
{
    return text_same(tokens_peek(tokens)->text, text) && tokens_next(tokens);
}

bool tokens_take_option(Tokens *tokens, const char *option, size_t least)
{
    const char *text = tokens_peek(tokens)->text;
    return strlen(text) >= least && strncasecmp(text, option, strlen(text)) == 0 &&
           tokens_next(tokens);
}

const char *tokens_value(Tokens *tokens)
{
    tokens_take(tokens, "=");
    return tokens_next(tokens)->text;
}

bool tokens_count(Tokens *tokens, bool bracketed, size_t most, size_t *count)
{
    double number = 0;
    const char *text = bracketed && !tokens_take(tokens, "(") ? "" : tokens_value(tokens);
    if (!fortran_number(text, strlen(text), &number) || number != floor(number) ||
        number < bracketed || number > (double)most || (bracketed && !tokens_take(tokens, ")")))
        return TOKENS_FAIL(tokens, "'%.20s' should be a whole number, up to %zu", text, most);
    *count = (size_t)number;
    return true;
}

bool fortran_number(const char *text, size_t length, double *number)
{
    char numeral[64];
    size_t size = 0;
    for (size_t i = 0; i < length; i++) {
        if (size + 3 > sizeof numeral || !text[i] || !strchr("0123456789.+-eEdD", text[i]))
            return false;
        if (i > 0 && (text[i] == '+' || text[i] == '-') && !isalpha((unsigned char)text[i - 1]))
            numeral[size++] = 'e';
        numeral[size++] = isalpha((unsigned char)text[i]) ? 'e' : text[i];
    }
    numeral[size] = '\0';
    return number_parse(numeral, number);
}

char *file_text(Pool *pool, const char *path, size_t most, size_t *size, Error *error)
{
    struct stat status;
    bool found = stat(path, &status) == 0;
    FILE *file = found && S_ISREG(status.st_mode) && (size_t)status.st_size <= most
                     ? fopen(path, "rbe")
                     : NULL;
    if (!file) {
        if (found && (size_t)status.st_size > most)
            error_set(error, false, "it is over the limit of %zu MB", most >> 20);
        else
            error_set(error, false, "%s",
                      found && !S_ISREG(status.st_mode) ? "it is not a plain file"
                                                        : strerror(errno));
        return NULL;
    }
    char *text = pool_alloc(pool, (size_t)status.st_size + 1, 1);
    *size = fread(text, 1, (size_t)status.st_size, file);
    fclose(file);
    size_t mark = strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    *size -= mark;
    /* An old Mac ends its lines so. */
    for (char *at = strchr(text, '\r'); at; at = strchr(at + 1, '\r'))
        *at = at[1] == '\n' || at[1] == '\r' ? *at : '\n';
    return text + mark;
}

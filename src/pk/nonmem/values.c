/* $THETA, $OMEGA and $SIGMA, in all their forms. */
#include "pk/nonmem/records.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum {
    MOST_VALUES = 2000 /* in all records of a kind, with a prior's */
};

static bool take_number(Tokens *tokens, double *number)
{
    const char *text = tokens_peek(tokens)->text;
    bool infinite = list_holds("INF,+INF,-INF,INFINITY,-INFINITY", text);
    *number = *text == '-' ? -INFINITY : INFINITY;
    return (infinite || fortran_number(text, strlen(text), number)) && tokens_next(tokens);
}

static bool unexpected(Tokens *tokens)
{
    const char *text = tokens_next(tokens)->text;
    return *text ? TOKENS_FAIL(tokens, "cannot read '%.20s' here", text)
                 : TOKENS_FAIL(tokens, "a bracket is not closed");
}

/* The n of (...)xn, or 1. */
static size_t take_repeats(Tokens *tokens)
{
    const char *text = tokens_peek(tokens)->text;
    double count = 0;
    if (toupper((unsigned char)*text) != 'X' || (text[1] && !isdigit((unsigned char)text[1])))
        return 1;
    tokens_next(tokens);
    text = text[1] ? text + 1 : tokens_next(tokens)->text;
    fortran_number(text, strlen(text), &count);
    return (size_t)fmax(1, fmin(count, MOST_VALUES + 1));
}

/* NAME=, as NONMEM 7.5 has it; else NULL. */
static const char *take_label(Tokens *tokens)
{
    const Token *token = tokens_peek(tokens);
    if (!isalpha((unsigned char)*token->text) || !text_same(token[1].text, "="))
        return NULL;
    tokens->next += 2;
    return token->text;
}

static Texts take_names(Pool *pool, Tokens *tokens)
{
    Texts names = {0};
    tokens_take(tokens, "(");
    while (tokens->next < tokens->count && !tokens_take(tokens, ")")) {
        if (!tokens_take(tokens, ","))
            texts_add(pool, &names, tokens_next(tokens)->text);
    }
    return names;
}

static bool read_bracketed_theta(Tokens *tokens, DeclaredTheta *theta)
{
    double numbers[3] = {NAN, NAN, NAN};
    TextSpan spans[3] = {0};
    size_t count = 0;
    for (bool after_comma = false; !tokens_take(tokens, ")");) {
        const Token *token = tokens_peek(tokens);
        bool comma = tokens_take(tokens, ",");
        if (comma && after_comma && count == 1)
            spans[count++] = (TextSpan){token->span.start, token->span.start};
        else if (!comma && tokens_take_option(tokens, "FIXED", 3))
            theta->fixed = true;
        else if (!comma && count < 3 && take_number(tokens, &numbers[count]))
            spans[count++] = token->span;
        else if (!comma && !tokens_take(tokens, "UNINT"))
            return unexpected(tokens);
        after_comma = comma;
    }
    /* NONMEM writes infinity as a million. */
    theta->low = count > 1 && numbers[0] != -1e6 ? numbers[0] : -INFINITY;
    theta->high = count > 2 && numbers[2] != 1e6 ? numbers[2] : INFINITY;
    theta->value =
        count > 1 && isnan(numbers[1]) ? (theta->low + theta->high) / 2 : numbers[count > 1];
    theta->span = spans[count > 1];
    theta->fixed |= theta->low == theta->high;
    return true;
}

static bool read_theta(Pool *pool, Tokens *tokens, const char *label, DeclaredThetas *thetas)
{
    const Token *first = tokens_peek(tokens);
    DeclaredTheta theta = {.low = -INFINITY, .high = INFINITY, .label = label, .span = first->span};
    if (tokens_take(tokens, "(") ? !read_bracketed_theta(tokens, &theta)
                                 : !take_number(tokens, &theta.value) && !unexpected(tokens))
        return false;
    theta.fixed |= tokens_take_option(tokens, "FIXED", 3);
    size_t repeats = take_repeats(tokens);
    theta.fixed |= tokens_take_option(tokens, "FIXED", 3);
    theta.comment = tokens_peek(tokens)[-1].comment;
    if (!isfinite(theta.value) || theta.value < theta.low || theta.value > theta.high)
        return TOKENS_FAIL(tokens, "THETA(%zu) needs an initial value within its bounds",
                           thetas->count + 1);
    for (size_t i = 0; i < repeats; i++)
        PUSH(pool, thetas->items, thetas->count) = theta;
    return thetas->count <= MOST_VALUES || TOKENS_FAIL(tokens, "there are too many values");
}

bool thetas_read(Pool *pool, const Control *control, const char *name, DeclaredThetas *thetas,
                 Error *error)
{
    *thetas = (DeclaredThetas){0};
    for (const ControlRecord *record = NULL; (record = control_record(control, name, record));) {
        Tokens tokens = tokens_of(pool, record, error);
        Texts names = {0};
        size_t first = thetas->count;
        while (tokens.next < tokens.count) {
            if (tokens_take_option(&tokens, "NUMBERPOINTS", 3) || tokens_take(&tokens, "NUMBERPTS"))
                tokens_value(&tokens);
            else if (tokens_take(&tokens, "NAMES"))
                names = take_names(pool, &tokens);
            else if (list_holds("ABORT,NOABORT,NOABORTFIRST,UNINT", tokens_peek(&tokens)->text) ||
                     *tokens_peek(&tokens)->text == ',')
                tokens_next(&tokens);
            else if (!read_theta(pool, &tokens,
                                 thetas->count - first < names.count
                                     ? names.items[thetas->count - first]
                                     : take_label(&tokens),
                                 thetas))
                return false;
        }
        for (size_t i = first; i < thetas->count; i++)
            thetas->items[i].record = record;
    }
    return true;
}

typedef struct {
    bool fixed, sd, correlation, cholesky;
} Manner;

typedef struct {
    double value;
    Manner manner;
    const char *comment;
    TextSpan span; /* empty if it is repeated */
} Element;

typedef struct {
    Element *elements;
    size_t count;
    Manner manner; /* of the options, wherever they stand */
    size_t size;   /* of a block, or 0 */
    bool block;
    size_t same; /* how often the block before repeats */
    Texts names;
} Matrix;

static bool take_manner(Tokens *tokens, Manner *manner)
{
    bool *option = tokens_take_option(tokens, "FIXED", 3) ? &manner->fixed
                   : tokens_take(tokens, "SD") || tokens_take_option(tokens, "STANDARD", 3)
                       ? &manner->sd
                   : tokens_take_option(tokens, "CORRELATION", 3) ? &manner->correlation
                   : tokens_take_option(tokens, "CHOLESKY", 3)    ? &manner->cholesky
                                                                  : NULL;
    if (option)
        *option = true;
    return option || tokens_take_option(tokens, "VARIANCE", 3) ||
           tokens_take_option(tokens, "COVARIANCE", 3) || tokens_take(tokens, "UNINT");
}

static void add_manner(Manner *to, Manner from)
{
    *to = (Manner){to->fixed || from.fixed, to->sd || from.sd, to->correlation || from.correlation,
                   to->cholesky || from.cholesky};
}

/* One value, or several in brackets, with the options in and after those. */
static bool read_elements(Pool *pool, Tokens *tokens, Matrix *matrix)
{
    size_t first = matrix->count;
    Manner manner = {0};
    const char *label = take_label(tokens);
    bool bracketed = tokens_take(tokens, "(");
    do {
        const char *comment = label ? label : tokens_peek(tokens)->comment;
        TextSpan span = tokens_peek(tokens)->span;
        double value;
        if (take_number(tokens, &value) && isfinite(value))
            PUSH(pool, matrix->elements, matrix->count) =
                (Element){value, .comment = comment, span};
        else if (!bracketed || !(take_manner(tokens, &manner) || tokens_take(tokens, ",")))
            return unexpected(tokens);
    } while (bracketed && !tokens_take(tokens, ")"));
    size_t count = matrix->count - first, repeats = take_repeats(tokens);
    while (take_manner(tokens, &manner))
        continue;
    if (matrix->count + count * repeats > MOST_VALUES)
        return TOKENS_FAIL(tokens, "there are too many values");
    for (size_t i = 0; i < count * (repeats - 1); i++) {
        Element element = matrix->elements[first + i];
        element.span = (TextSpan){0};
        PUSH(pool, matrix->elements, matrix->count) = element;
    }
    for (size_t i = first; i < matrix->count; i++)
        matrix->elements[i].manner = manner;
    add_manner(&matrix->manner, manner);
    return true;
}

static bool read_uniform(Pool *pool, Tokens *tokens, Matrix *matrix)
{
    double diagonal, beside;
    bool opened = tokens_take(tokens, "(") && take_number(tokens, &diagonal);
    if (opened)
        tokens_take(tokens, ",");
    if (!opened || !take_number(tokens, &beside) || !isfinite(diagonal + beside) ||
        !tokens_take(tokens, ")"))
        return TOKENS_FAIL(tokens, "write VALUES(variance,covariance)");
    for (size_t i = 0; i < matrix->size; i++) {
        for (size_t j = 0; j <= i; j++)
            PUSH(pool, matrix->elements, matrix->count) = (Element){j == i ? diagonal : beside};
    }
    return true;
}

static bool read_matrix(Pool *pool, Tokens *tokens, Matrix *matrix)
{
    for (bool fine = true; fine;) {
        size_t ignored;
        if (tokens->next == tokens->count)
            return true;
        if (tokens_take_option(tokens, "BLOCK", 3)) {
            matrix->block = true;
            fine = *tokens_peek(tokens)->text != '(' ||
                   tokens_count(tokens, true, MAX_OMEGAS, &matrix->size);
        } else if (tokens_take_option(tokens, "DIAGONAL", 3)) {
            fine = tokens_count(tokens, true, MOST_VALUES, &ignored);
        } else if (tokens_take(tokens, "SAME")) {
            matrix->same = 1;
            fine = *tokens_peek(tokens)->text != '(' ||
                   tokens_count(tokens, true, MAX_ETAS, &matrix->same);
        } else if (tokens_take(tokens, "VALUES")) {
            fine = read_uniform(pool, tokens, matrix);
        } else if (tokens_take(tokens, "NAMES")) {
            matrix->names = take_names(pool, tokens);
        } else if (!take_manner(tokens, &matrix->manner) && !tokens_take(tokens, ",")) {
            fine = read_elements(pool, tokens, matrix);
        }
    }
    return false;
}

static DeclaredBlock block_of(Pool *pool, const Element *elements, size_t size, Manner manner)
{
    DeclaredBlock block = {size, POOL_NEW(pool, double, size *(size + 1) / 2),
                           POOL_NEW(pool, const char *, size), manner.fixed};
    for (size_t i = 0, at = 0; i < size; i++) {
        const Element *row = &elements[i * (i + 1) / 2];
        block.comments[i] = row[i].comment;
        for (size_t j = 0; j <= i; j++, at++) {
            const Element *other = &elements[j * (j + 1) / 2];
            double sds =
                manner.sd ? row[i].value * other[j].value : sqrt(row[i].value * other[j].value);
            block.values[at] = manner.cholesky ? 0
                               : j == i        ? manner.sd ? sds : row[i].value
                                               : row[j].value * (manner.correlation ? sds : 1);
            for (size_t k = 0; manner.cholesky && k <= j; k++)
                block.values[at] += row[k].value * other[k].value;
        }
    }
    block.spans = manner.sd || manner.correlation || manner.cholesky
                      ? NULL
                      : POOL_NEW(pool, TextSpan, size * (size + 1) / 2);
    for (size_t i = 0; block.spans && i < size * (size + 1) / 2; i++) {
        block.spans[i] = elements[i].span;
        block.spans = elements[i].span.end ? block.spans : NULL;
    }
    return block;
}

static bool add_blocks(Pool *pool, Tokens *tokens, const Matrix *matrix, DeclaredBlocks *blocks)
{
    size_t size = matrix->size, wanted = size * (size + 1) / 2;
    if (matrix->same && (blocks->count == 0 || matrix->count > 0 ||
                         (size && size != blocks->items[blocks->count - 1].size)))
        return TOKENS_FAIL(tokens, "SAME needs a block of its size before it, and takes no values");
    for (size_t i = 0; i < matrix->same; i++) {
        DeclaredBlock same = blocks->items[blocks->count - 1];
        same.same = true;
        PUSH(pool, blocks->items, blocks->count) = same;
    }
    if (matrix->block && !matrix->same && (size == 0 || matrix->count != wanted))
        return TOKENS_FAIL(tokens, "BLOCK(%zu) takes %zu values, and has %zu", size, wanted,
                           matrix->count);
    size_t first = blocks->count;
    if (matrix->block && !matrix->same)
        PUSH(pool, blocks->items, blocks->count) =
            block_of(pool, matrix->elements, size, matrix->manner);
    for (size_t i = 0; !matrix->block && i < matrix->count; i++)
        PUSH(pool, blocks->items, blocks->count) =
            block_of(pool, &matrix->elements[i], 1, matrix->elements[i].manner);
    for (size_t b = first, named = 0; b < blocks->count; b++) {
        for (size_t i = 0; i < blocks->items[b].size && named < matrix->names.count; i++)
            blocks->items[b].comments[i] = matrix->names.items[named++];
    }
    return blocks->count <= MOST_VALUES || TOKENS_FAIL(tokens, "there are too many values");
}

bool blocks_read(Pool *pool, const Control *control, const char *name, DeclaredBlocks *blocks,
                 Error *error)
{
    *blocks = (DeclaredBlocks){0};
    for (const ControlRecord *record = NULL; (record = control_record(control, name, record));) {
        Tokens tokens = tokens_of(pool, record, error);
        Matrix matrix = {0};
        size_t first = blocks->count;
        if (!read_matrix(pool, &tokens, &matrix) || !add_blocks(pool, &tokens, &matrix, blocks))
            return false;
        for (size_t i = first; i < blocks->count; i++)
            blocks->items[i].record = record;
    }
    return true;
}

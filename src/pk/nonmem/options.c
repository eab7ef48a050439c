/* $INPUT, $SUBROUTINES, $MODEL, $ABBREVIATED and $ESTIMATION. */
#include "pk/nonmem/records.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

enum {
    MOST_COLUMNS = 500
};

static const char *const item_labels[] = {
    [ITEM_COLUMN] = "",   [ITEM_TIME] = "TIME", [ITEM_DV] = "DV",   [ITEM_AMT] = "AMT",
    [ITEM_RATE] = "RATE", [ITEM_EVID] = "EVID", [ITEM_MDV] = "MDV", [ITEM_SS] = "SS",
    [ITEM_II] = "II",     [ITEM_ADDL] = "ADDL", [ITEM_CMT] = "CMT", NULL};

static bool is_reserved(const char *label)
{
    return texts_find(texts_of(item_labels), label) > 0 ||
           list_holds("ID,L1,L2,DATE,DAT1,DAT2,DAT3,PCMT,CALL,CONT,RAW_,MRG_,RPT_", label);
}

int control_column(const Control *control, const char *label)
{
    for (size_t i = 0; i < control->column_count; i++) {
        const InputColumn *column = &control->columns[i];
        if (text_same(column->label, label) ||
            (column->synonym && text_same(column->synonym, label)))
            return (int)i;
    }
    return -1;
}

static bool read_column(Pool *pool, Tokens *tokens, Control *control)
{
    const char *first = tokens_next(tokens)->text,
               *second = tokens_take(tokens, "=") ? tokens_next(tokens)->text : first;
    bool swapped = list_holds("DROP,SKIP", first) || is_reserved(second);
    InputColumn column = {swapped ? second : first, swapped ? first : second, .item = -1};
    column.dropped = list_holds("DROP,SKIP", column.synonym);
    column.synonym = column.dropped || text_same(first, second) ? NULL : column.synonym;
    column.label = text_same(column.label, "L1") ? "ID" : column.label;
    if (!isalpha((unsigned char)*first) || !isalpha((unsigned char)*second))
        return TOKENS_FAIL(tokens, "'%.20s' is no label",
                           isalpha((unsigned char)*first) ? second : first);
    if (!column.dropped && list_holds("L2,CALL,CONT,RAW_,MRG_,RPT_", column.label))
        return TOKENS_FAIL(tokens, "the item %s is not supported", column.label);
    int earlier = control_column(control, column.label);
    if (!column.dropped && earlier >= 0 && !control->columns[earlier].dropped)
        return TOKENS_FAIL(tokens, "%s is listed twice", column.label);
    if (earlier >= 0 && control->columns[earlier].dropped && !column.dropped)
        control->columns[earlier].label = "DROP";
    PUSH(pool, control->columns, control->column_count) = column;
    return control->column_count <= MOST_COLUMNS ||
           TOKENS_FAIL(tokens, "there may be %d items", MOST_COLUMNS);
}

bool control_read_input(Pool *pool, Control *control, ProgramSource *source, Error *error)
{
    const ControlRecord *first = control_record(control, "INPUT", NULL);
    assert(first);
    for (const ControlRecord *record = first; record;
         record = control_record(control, "INPUT", record)) {
        for (Tokens tokens = tokens_of(pool, record, error); tokens.next < tokens.count;) {
            if (!tokens_take(&tokens, ",") && !read_column(pool, &tokens, control))
                return false;
        }
    }
    Item *items = NULL;
    Texts labels = {0};
    for (InputColumn *column = control->columns; column < control->columns + control->column_count;
         column++) {
        int kind = texts_find(texts_of(item_labels), column->label);
        if (column->dropped)
            continue;
        column->item = (int)source->item_count;
        PUSH(pool, items, source->item_count) =
            (Item){column->label, column->synonym, kind < 0 ? ITEM_COLUMN : (ItemKind)kind};
        texts_add(pool, &labels, column->label);
    }
    Texts needed =
        text_split(pool, control_record(control, "PRED", NULL) ? "ID,DV" : "ID,DV,TIME", ",");
    for (size_t i = 0; i < needed.count; i++) {
        if (texts_find(labels, needed.items[i]) < 0)
            return FAIL(error, "line %d: $INPUT has no %s", first->line, needed.items[i]);
    }
    static const Item implied[] = {{"EVID", .kind = ITEM_EVID},
                                   {"MDV", .kind = ITEM_MDV},
                                   {"NEWIND", .kind = ITEM_NEWIND},
                                   {"A_0FLG", .kind = ITEM_FRESH}};
    for (size_t i = 0; i < COUNT_OF(implied); i++) {
        if (texts_find(labels, implied[i].name) < 0)
            PUSH(pool, items, source->item_count) = implied[i];
    }
    source->items = items;
    return true;
}

static bool read_compartment(Pool *pool, Tokens *tokens, ProgramSource *source, size_t *dosable)
{
    size_t number = source->compartments.count + 1;
    const char *name = NULL;
    bool equals = tokens_take(tokens, "="), bracketed = tokens_take(tokens, "("),
         takes_doses = true;
    if (number > MAX_COMPARTMENTS)
        return TOKENS_FAIL(tokens, "there may be %d compartments", MAX_COMPARTMENTS);
    for (bool more = equals || bracketed;
         more && tokens->next < tokens->count && !tokens_take(tokens, ")"); more = bracketed) {
        if (tokens_take_option(tokens, "DEFDOSE", 4))
            source->default_dose = number;
        else if (tokens_take_option(tokens, "DEFOBSERVATION", 4))
            source->default_observation = number;
        else if (tokens_take_option(tokens, "INITIALOFF", 4))
            source->initially_off |= 1U << (number - 1);
        else if (tokens_take_option(tokens, "NODOSE", 4))
            takes_doses = false;
        else if (tokens_take_option(tokens, "EQUILIBRIUM", 5) || tokens_take(tokens, "EXCLUDE"))
            return TOKENS_FAIL(tokens, "an equilibrium compartment is not supported");
        else if (!tokens_take(tokens, "NOOFF") && !tokens_take(tokens, ","))
            name = tokens_next(tokens)->text;
    }
    *dosable = *dosable || !takes_doses ? *dosable : number;
    texts_add(pool, &source->compartments,
              name ? text_printable(pool, name) : pool_printf(pool, "COMP%zu", number));
    return true;
}

static bool read_model(Pool *pool, const Control *control, ProgramSource *source, Error *error)
{
    size_t count = 0, dosable = 0, ignored;
    for (const ControlRecord *record = NULL; (record = control_record(control, "MODEL", record));) {
        for (Tokens tokens = tokens_of(pool, record, error); tokens.next < tokens.count;) {
            bool fine = true;
            if (tokens_take_option(&tokens, "NCOMPARTMENTS", 3) || tokens_take(&tokens, "NCM") ||
                tokens_take(&tokens, "NCOMPS"))
                fine = tokens_count(&tokens, false, MAX_COMPARTMENTS, &count);
            else if (tokens_take_option(&tokens, "NPARAMETERS", 3) ||
                     tokens_take(&tokens, "NPARAMS"))
                fine = tokens_count(&tokens, false, SIZE_MAX, &ignored);
            else if (tokens_take_option(&tokens, "COMPARTMENT", 3))
                fine = read_compartment(pool, &tokens, source, &dosable);
            else if (!tokens_take(&tokens, ","))
                fine = TOKENS_FAIL(&tokens, "%.20s is not supported", tokens_next(&tokens)->text);
            if (!fine)
                return false;
        }
    }
    while (source->compartments.count < count)
        texts_printf(pool, &source->compartments, "COMP%zu", source->compartments.count + 1);
    int depot = texts_find(source->compartments, "DEPOT"),
        central = texts_find(source->compartments, "CENTRAL");
    source->default_dose = source->default_dose ? source->default_dose
                           : depot >= 0         ? (size_t)depot + 1
                           : dosable            ? dosable
                                                : 1;
    source->default_observation = source->default_observation ? source->default_observation
                                  : central >= 0              ? (size_t)central + 1
                                                              : 1;
    return source->compartments.count > 0 ||
           FAIL(error, "line %d: ADVAN%d needs a $MODEL with its compartments",
                control_record(control, "SUBROUTINES", NULL)->line, source->advan);
}

/* ADVAN2, or ADVAN=ADVAN2, or ADVAN=2. */
static bool take_numbered(Tokens *tokens, const char *prefix, int *number)
{
    const char *text = tokens_peek(tokens)->text;
    size_t length = strlen(prefix);
    double value = 0;
    if (strncasecmp(text, prefix, length) != 0)
        return false;
    tokens_next(tokens);
    text = text[length] ? text : tokens_value(tokens);
    text += strncasecmp(text, prefix, length) == 0 ? length : 0;
    *number =
        fortran_number(text, strlen(text), &value) && value >= 1 && value < 100 ? (int)value : -1;
    return true;
}

bool control_read_structure(Pool *pool, const Control *control, ProgramSource *source, Error *error)
{
    static const char *const compartments[] = {[1] = "CENTRAL",
                                               "DEPOT,CENTRAL",
                                               "CENTRAL,PERIPH",
                                               "DEPOT,CENTRAL,PERIPH",
                                               [10] = "CENTRAL",
                                               "CENTRAL,PERIPH1,PERIPH2",
                                               "DEPOT,CENTRAL,PERIPH1,PERIPH2",
                                               [18] = NULL};
    const ControlRecord *first = control_record(control, "SUBROUTINES", NULL);
    source->trans = 1;
    for (const ControlRecord *record = first; record;
         record = control_record(control, "SUBROUTINES", record)) {
        for (Tokens tokens = tokens_of(pool, record, error); tokens.next < tokens.count;) {
            int ignored;
            if (list_holds("TOL,ATOL,SSTOL,SSATOL", tokens_peek(&tokens)->text) &&
                tokens_next(&tokens))
                tokens_value(&tokens);
            else if (!take_numbered(&tokens, "ADVAN", &source->advan) &&
                     !take_numbered(&tokens, "TRANS", &source->trans) &&
                     !take_numbered(&tokens, "SS", &ignored) && !tokens_take(&tokens, ",") &&
                     !tokens_take(&tokens, "DP") && !tokens_take(&tokens, "DOUBLE"))
                return TOKENS_FAIL(&tokens, "%.20s is not supported: pkcov runs no Fortran",
                                   tokens_next(&tokens)->text);
        }
    }
    if (control_record(control, "PRED", NULL))
        return !first || source->advan == 0 ||
               FAIL(error, "line %d: a model has an ADVAN or a $PRED, but not both", first->line);
    if (source->advan <= 0 || source->advan > 15)
        return first ? FAIL(error, "line %d: $SUBROUTINES needs one of ADVAN1 to ADVAN15",
                            first->line)
                     : FAIL(error, "it has neither $SUBROUTINES nor $PRED");
    if (!compartments[source->advan])
        return read_model(pool, control, source, error);
    source->compartments = text_split(pool, compartments[source->advan], ",");
    source->default_dose = 1;
    source->default_observation = (size_t)texts_find(source->compartments, "CENTRAL") + 1;
    return true;
}

static const char *squeezed(Pool *pool, const char *text)
{
    char *copy = texts_join(pool, text_split(pool, text, " \t\r"), "");
    for (char *at = copy; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    return copy;
}

void source_add_replacement(Pool *pool, ProgramSource *source, const char *from, const char *to)
{
    Replacement *replacements = (Replacement *)source->replacements;
    PUSH(pool, replacements, source->replacement_count) =
        (Replacement){squeezed(pool, from), squeezed(pool, to)};
    source->replacements = replacements;
}

/* A word, with what follows it in brackets. A range such as 4 TO 7 is spelt out. */
static const char *take_reference(Pool *pool, Tokens *tokens, Texts *subscripts)
{
    const char *name = tokens_next(tokens)->text;
    for (bool open = tokens_take(tokens, "(");
         open && tokens->next < tokens->count && !tokens_take(tokens, ")");) {
        double from = 0, to = 0, by = 1;
        if (subscripts->count > 0 && tokens_take(tokens, "TO")) {
            number_parse(subscripts->items[subscripts->count - 1], &from);
            number_parse(tokens_next(tokens)->text, &to);
            if (tokens_take(tokens, "BY"))
                number_parse(tokens_next(tokens)->text, &by);
        } else if (!tokens_take(tokens, ",")) {
            texts_add(pool, subscripts, tokens_next(tokens)->text);
        }
        for (int k = 1; k <= MAX_THETAS && (from + k * by - to) * by <= 0; k++)
            texts_printf(pool, subscripts, "%g", from + k * by);
    }
    return name;
}

static bool read_replacement(Pool *pool, const Control *control, Tokens *tokens,
                             ProgramSource *source)
{
    Texts left = {0}, right = {0}, terms = {0};
    const char *from = take_reference(pool, tokens, &left);
    if (!*from || !tokens_take(tokens, "=") || source->replacement_count > 1000)
        return TOKENS_FAIL(tokens, "write REPLACE NAME=THETA(1), or THETA(CL,V)=THETA(1,2)");
    const char *to = take_reference(pool, tokens, &right);
    /* ETA(OCC)=ETA(3,4) lets a data item choose. */
    const char *item = left.count == 1 && right.count > 1
                           ? pool_strndup(pool, left.items[0], strcspn(left.items[0], "_"))
                           : NULL;
    for (size_t i = 0; item && control_column(control, item) >= 0 && i < right.count; i++)
        texts_printf(pool, &terms, "(%s==%zu)*%s(%s)", item, i + 1, to, right.items[i]);
    if (terms.count > 0)
        source_add_replacement(pool, source, pool_printf(pool, "%s(%s)", from, left.items[0]),
                               pool_printf(pool, "(%s)", texts_join(pool, terms, "+")));
    else if (left.count == 0)
        source_add_replacement(
            pool, source, from,
            right.count ? pool_printf(pool, "%s(%s)", to, texts_join(pool, right, ",")) : to);
    else if (left.count != right.count)
        return TOKENS_FAIL(tokens, "this form of REPLACE is not supported");
    for (size_t i = 0; i < left.count && terms.count == 0; i++)
        source_add_replacement(pool, source, pool_printf(pool, "%s(%s)", from, left.items[i]),
                               pool_printf(pool, "%s(%s)", to, right.items[i]));
    return true;
}

bool control_read_replacements(Pool *pool, const Control *control, ProgramSource *source,
                               Error *error)
{
    for (const ControlRecord *record = NULL;
         (record = control_record(control, "ABBREVIATED", record));) {
        for (Tokens tokens = tokens_of(pool, record, error); tokens.next < tokens.count;) {
            const char *option = tokens_next(&tokens)->text;
            source->protected |= text_same(option, "PROTECT");
            if (list_holds("DECLARE,FUNCTION,VECTOR", option))
                return TOKENS_FAIL(&tokens, "%s is not supported", option);
            if (text_same(option, "REPLACE") && !read_replacement(pool, control, &tokens, source))
                return false;
        }
    }
    return true;
}

/* The options of one $ESTIMATION hold for the next too. */
typedef struct {
    const char *method;
    bool interaction, laplace, no_prior;
    YKind y;
    int line;
} Estimation;

static bool read_estimation_option(Tokens *tokens, Estimation *estimation)
{
    if (tokens_take_option(tokens, "METHOD", 3))
        estimation->method = tokens_value(tokens);
    else if (tokens_take_option(tokens, "INTERACTION", 3))
        estimation->interaction = true;
    else if (tokens_take_option(tokens, "NOINTERACTION", 5))
        estimation->interaction = false;
    else if (tokens_take_option(tokens, "LAPLACIAN", 3) || tokens_take(tokens, "LAPLACE"))
        estimation->laplace = true;
    else if (tokens_take_option(tokens, "NOLAPLACIAN", 5) || tokens_take(tokens, "NOLAPLACE"))
        estimation->laplace = false;
    else if (tokens_take_option(tokens, "LIKELIHOOD", 3))
        estimation->y = Y_LIKELIHOOD;
    else if (tokens_take_option(tokens, "-2LOGLIKELIHOOD", 3) ||
             tokens_take_option(tokens, "-2LLIKELIHOOD", 3))
        estimation->y = Y_DEVIANCE;
    else if (tokens_take(tokens, "NOPRIOR"))
        estimation->no_prior = !text_same(tokens_value(tokens), "0");
    else if (tokens_take_option(tokens, "CENTERING", 3) ||
             tokens_take_option(tokens, "STIELTJES", 3) || tokens_take(tokens, "ZERO") ||
             tokens_take(tokens, "LNTWOPI") || tokens_take(tokens, "OLNTWOPI") ||
             tokens_take(tokens, "PRIORC") ||
             (tokens_take(tokens, "FNLETA") && text_same(tokens_value(tokens), "2")))
        return TOKENS_FAIL(tokens, "%s is not supported",
                           isdigit((unsigned char)*tokens_peek(tokens)[-1].text)
                               ? "FNLETA=2"
                               : tokens_peek(tokens)[-1].text);
    else if (text_same(tokens_next(tokens)->text, "="))
        tokens_next(tokens); /* an option that only steers NONMEM's search or output */
    return true;
}

bool control_read_estimation(Pool *pool, Control *control, ProgramSource *source, bool *with_prior,
                             Error *error)
{
    bool estimated = control_record(control, "ESTIMATION", NULL);
    Estimation estimation = {estimated ? "0" : "1", !estimated};
    for (const ControlRecord *record = NULL;
         (record = control_record(control, "ESTIMATION", record));) {
        estimation.line = record->line;
        for (Tokens tokens = tokens_of(pool, record, error); tokens.next < tokens.count;) {
            if (!read_estimation_option(&tokens, &estimation))
                return false;
        }
    }
    const ControlRecord *simulation = control_record(control, "SIMULATION", NULL);
    if (simulation && estimated)
        return FAIL(error,
                    "line %d: $SIMULATION before an estimation is not supported; remove it to fit "
                    "the data as they are",
                    simulation->line);
    bool first_order = list_holds("0,ZERO", estimation.method);
    control->sampled = list_holds("ITS,IMP,IMPMAP,SAEM,BAYES,NUTS,DIRECT", estimation.method);
    if (!first_order && !control->sampled && !text_same(estimation.method, "1") &&
        strncasecmp(estimation.method, "COND", 4) != 0)
        return FAIL(error, "line %d: METHOD=%.20s is not supported", estimation.line,
                    estimation.method);
    Approximation *method = &control->model.method;
    *method = (Approximation){first_order          ? METHOD_FO
                              : estimation.laplace ? METHOD_LAPLACE
                                                   : METHOD_FOCE,
                              !estimation.interaction && !control->sampled};
    control->method = control->sampled ? estimation.method : NULL;
    const ControlRecord *covariance = control_record(control, "COVARIANCE", NULL);
    for (Tokens tokens = covariance ? tokens_of(pool, covariance, error) : (Tokens){0};
         tokens.next < tokens.count;) {
        if (tokens_take_option(&tokens, "MATRIX", 3)) {
            tokens_take(&tokens, "=");
            control->hessian_only = tokens_take(&tokens, "R");
        } else {
            tokens_next(&tokens);
        }
    }
    source->y = estimation.y;
    *with_prior = !estimation.no_prior;
    return true;
}

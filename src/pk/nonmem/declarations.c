/* Puts a control stream's values into a model, tells those of a prior apart, and names them. */
#include "pk/nonmem/records.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

typedef struct {
    DeclaredThetas thetas;
    DeclaredBlocks omegas, sigmas;
} Values;

/* A prior's means and modes, the covariance of its thetas, and the blocks' degrees of freedom. */
typedef struct {
    Values centres;
    DeclaredBlocks covariance;
    DeclaredThetas omega_degrees, sigma_degrees;
} PriorValues;

static DeclaredThetas take_thetas(DeclaredThetas *all, size_t count)
{
    DeclaredThetas first = {all->items, count < all->count ? count : all->count};
    *all = (DeclaredThetas){all->items + first.count, all->count - first.count};
    return first;
}

static DeclaredBlocks take_rows(DeclaredBlocks *all, size_t rows)
{
    DeclaredBlocks first = {all->items};
    for (size_t taken = 0; taken < rows && first.count < all->count;)
        taken += all->items[first.count++].size;
    *all = (DeclaredBlocks){all->items + first.count, all->count - first.count};
    return first;
}

static size_t distinct_blocks(DeclaredBlocks blocks)
{
    size_t count = 0;
    for (size_t i = 0; i < blocks.count; i++)
        count += !blocks.items[i].same;
    return count;
}

/* In the older form, the prior's values follow the model's in the same records. */
static bool read_prior(Pool *pool, const Control *control, Values *own, PriorValues *prior,
                       Error *error)
{
    static const char *const options[] = {"NTHETA", "NETA", "NEPS", "NTHP", "NETP", "NEPP"};
    const ControlRecord *record = control_record(control, "PRIOR", NULL);
    size_t counts[] = {SIZE_MAX, SIZE_MAX, SIZE_MAX, 0, 0, 0};
    Tokens tokens = tokens_of(pool, record, error);
    if (!tokens_take(&tokens, "NWPRI"))
        return TOKENS_FAIL(&tokens, "only NWPRI is supported");
    while (tokens.next < tokens.count) {
        size_t i = 0;
        while (i < COUNT_OF(options) && !tokens_take(&tokens, options[i]))
            i++;
        if (i == COUNT_OF(options))
            tokens_next(&tokens);
        else if (!tokens_count(&tokens, false, MAX_THETAS, &counts[i]))
            return false;
    }
    if (control_record(control, "THETAP", NULL) || control_record(control, "OMEGAP", NULL) ||
        control_record(control, "SIGMAP", NULL))
        return thetas_read(pool, control, "THETAP", &prior->centres.thetas, error) &&
               blocks_read(pool, control, "THETAPV", &prior->covariance, error) &&
               blocks_read(pool, control, "OMEGAP", &prior->centres.omegas, error) &&
               thetas_read(pool, control, "OMEGAPD", &prior->omega_degrees, error) &&
               blocks_read(pool, control, "SIGMAP", &prior->centres.sigmas, error) &&
               thetas_read(pool, control, "SIGMAPD", &prior->sigma_degrees, error);
    if (counts[0] == SIZE_MAX || counts[1] == SIZE_MAX)
        return TOKENS_FAIL(&tokens,
                           "give NTHETA and NETA, or put the prior in $THETAP and $OMEGAP");
    Values rest = *own;
    *own = (Values){take_thetas(&rest.thetas, counts[0]), take_rows(&rest.omegas, counts[1]),
                    take_rows(&rest.sigmas, counts[2])};
    prior->covariance = take_rows(&rest.omegas, counts[3]);
    prior->centres =
        (Values){take_thetas(&rest.thetas, counts[3]), take_rows(&rest.omegas, counts[4]),
                 take_rows(&rest.sigmas, counts[5])};
    prior->omega_degrees = take_thetas(&rest.thetas, distinct_blocks(prior->centres.omegas));
    prior->sigma_degrees = take_thetas(&rest.thetas, distinct_blocks(prior->centres.sigmas));
    return true;
}

/* Fills in the blocks that do not repeat. Returns their rows. */
static size_t place_blocks(DeclaredBlocks blocks, size_t (*slot_of)(size_t, size_t), double *values,
                           bool *fixed)
{
    size_t first = 0;
    for (const DeclaredBlock *block = blocks.items; block < blocks.items + blocks.count; block++) {
        for (size_t i = 0, at = 0; !block->same && i < block->size; i++) {
            bool banded = true; /* the zeros that a row begins with stay */
            for (size_t j = 0; j <= i; j++, at++) {
                banded &= block->values[at] == 0;
                values[slot_of(first + i, first + j)] = block->values[at];
                if (fixed)
                    fixed[slot_of(first + i, first + j)] = block->fixed || banded;
            }
        }
        first += block->same ? 0 : block->size;
    }
    return first;
}

static bool place_degrees(DeclaredBlocks own, DeclaredBlocks modes, DeclaredThetas degrees,
                          size_t (*slot_of)(size_t, size_t), Prior *prior)
{
    for (size_t i = 0, row = 0, k = 0; i < modes.count; i++) {
        if (i >= own.count || own.items[i].size != modes.items[i].size ||
            own.items[i].same != modes.items[i].same || (!own.items[i].same && k == degrees.count))
            return false;
        if (!own.items[i].same)
            ((double *)prior->degrees)[slot_of(row, row)] = degrees.items[k++].value;
        row += own.items[i].same ? 0 : own.items[i].size;
    }
    place_blocks(modes, slot_of, (double *)prior->modes, NULL);
    return true;
}

static const Prior *make_prior(Pool *pool, const Values *own, const PriorValues *given)
{
    size_t n = given->centres.thetas.count, row = 0;
    double *means = POOL_NEW(pool, double, n), *covariance = POOL_NEW(pool, double, n *n),
           *modes = POOL_NEW(pool, double, MODEL_SLOTS);
    for (size_t slot = 0; slot < MODEL_SLOTS; slot++)
        modes[slot] = NAN;
    for (size_t i = 0; i < n; i++)
        means[i] = given->centres.thetas.items[i].value;
    for (const DeclaredBlock *block = given->covariance.items;
         block < given->covariance.items + given->covariance.count; row += block++->size) {
        for (size_t i = 0, at = 0; i < block->size && row + block->size <= n; i++) {
            for (size_t j = 0; j <= i; j++)
                covariance[(row + i) * n + row + j] = block->values[at++];
        }
    }
    Prior *prior = POOL_NEW(pool, Prior, 1);
    *prior = (Prior){n, means, covariance, modes, POOL_NEW(pool, double, MODEL_SLOTS)};
    return row == n && n <= own->thetas.count &&
                   place_degrees(own->omegas, given->centres.omegas, given->omega_degrees,
                                 omega_slot, prior) &&
                   place_degrees(own->sigmas, given->centres.sigmas, given->sigma_degrees,
                                 sigma_slot, prior)
               ? prior
               : NULL;
}

/* Each eta's or epsilon's row and occasion, and each row's block. */
typedef struct {
    size_t count, rows;
    uint8_t row[MAX_ETAS], occasion[MAX_ETAS];
    int blocks[MAX_OMEGAS];
    const char *comments[MAX_OMEGAS];
} Numbering;

static bool number_rows(DeclaredBlocks blocks, size_t most, size_t most_rows, Numbering *numbering,
                        Error *error)
{
    *numbering = (Numbering){0};
    for (size_t b = 0, occasion = 0; b < blocks.count; b++) {
        const DeclaredBlock *block = &blocks.items[b];
        occasion = block->same ? occasion + 1 : 0;
        numbering->rows += block->same ? 0 : block->size;
        if (numbering->count + block->size > most || numbering->rows > most_rows)
            return FAIL(error,
                        "line %d: $%s may have %zu rows, and %zu with those that SAME repeats",
                        block->record->line, block->record->name, most_rows, most);
        for (size_t i = 0; i < block->size; i++) {
            size_t row = numbering->rows - block->size + i;
            numbering->row[numbering->count] = (uint8_t)row;
            numbering->occasion[numbering->count++] = (uint8_t)occasion;
            numbering->blocks[row] = block->size > 1 ? (int)(row - i) + 1 : 0;
            numbering->comments[row] = block->comments[i];
            if (!(block->values[i * (i + 3) / 2] >= 0))
                return FAIL(error, "line %d: a variance in $%s is negative", block->record->line,
                            block->record->name);
        }
    }
    return true;
}

static bool is_index(const char *word)
{
    size_t letters = strspn(word, "THEAOMGSIPRthaeomgsipr_");
    return letters < 7 && word[letters] && !word[letters + strspn(word + letters, "0123456789_")] &&
           strchr("TOESPtoesp", *word) && letters > 1;
}

/* From a comment such as "1. CL (L/h)" or "clearance of the drug; L/h". NULL if it has no word. */
static const char *name_in(Pool *pool, const char *comment, const char **unit)
{
    enum {
        LONGEST = 24
    };
    char *text = text_printable(pool, comment ? comment : "");
    text += strspn(text, " \t;-:.0123456789");
    /* PDx-POP marks a variance's kind so, which names nothing. */
    if (*text == '[' && text[1] && strchr("PFA", text[1]) && text[2] == ']')
        text += 3;
    text += strspn(text, " \t;-:.0123456789[(");
    size_t length = strcspn(text, ";([\r");
    /* In LN(CL) and IIV (V), the brackets hold the name. */
    if (text[length] == '(' && list_holds("LN,LOG,LOGIT,EXP,IIV,BSV,PPV,IOV,BOV,ETA,VAR",
                                          text_trimmed(pool, text, length)))
        length += 1 + strcspn(text + length + 1, ";([\r");
    if (unit && text[length] && text[length] != '\r') {
        const char *inner =
            text_trimmed(pool, text + length + 1, strcspn(text + length + 1, ";)]\r"));
        *unit = *inner && strlen(inner) < 12 && !strchr(inner, ' ') &&
                        inner[strspn(inner, "0123456789,")]
                    ? inner
                    : NULL;
    }
    for (char *at = text; at < text + length; at++)
        *at = isalnum((unsigned char)*at) || *at == '_' ? *at : ' ';
    Texts words = text_split(pool, pool_strndup(pool, text, length), " "), kept = {0};
    for (size_t i = 0, size = 0; i < words.count && (size += strlen(words.items[i]) + 1) <= LONGEST;
         i++) {
        if (kept.count > 0 || (isalpha((unsigned char)*words.items[i]) &&
                               !(is_index(words.items[i]) && i + 1 < words.count)))
            texts_add(pool, &kept, words.items[i]);
    }
    return kept.count > 0 ? texts_join(pool, kept, "_") : NULL;
}

static void declare_thetas(Pool *pool, DeclaredThetas thetas, Model *model, Declarations *declared,
                           ProgramSource *source)
{
    Theta *own = POOL_NEW(pool, Theta, thetas.count);
    for (size_t i = 0; i < thetas.count; i++) {
        const DeclaredTheta *theta = &thetas.items[i];
        bool shared = (i > 0 && theta->comment == theta[-1].comment) ||
                      (i + 1 < thetas.count && theta->comment == theta[1].comment);
        own[i] = (Theta){.low = theta->low, .high = theta->high, .size = fabs(theta->value)};
        own[i].name = theta->label ? name_in(pool, theta->label, NULL)
                      : shared     ? NULL
                                   : name_in(pool, theta->comment, &own[i].unit);
        model->values[i] = theta->value;
        model->fixed[i] = theta->fixed;
        if (theta->label)
            source_add_replacement(pool, source, pool_printf(pool, "THETA(%s)", theta->label),
                                   pool_printf(pool, "THETA(%zu)", i + 1));
    }
    declared->thetas = own;
    declared->theta_count = source->theta_count = thetas.count;
}

/* A label of NONMEM 7.5 can stand for the number. It was kept as the comment. */
static void name_rows(Pool *pool, const Numbering *numbering, const char *array, const char **names,
                      ProgramSource *source)
{
    for (size_t a = 0; a < numbering->count; a++) {
        const char *comment = numbering->comments[numbering->row[a]];
        bool shared =
            numbering->row[a] > 0 && comment == numbering->comments[numbering->row[a] - 1];
        shared |= numbering->row[a] + 1U < numbering->rows &&
                  comment == numbering->comments[numbering->row[a] + 1];
        const char *name = names[numbering->row[a]] = shared ? NULL : name_in(pool, comment, NULL);
        if (name && numbering->occasion[a] == 0 && strcmp(name, comment) == 0)
            source_add_replacement(pool, source, pool_printf(pool, "%s(%s)", array, name),
                                   pool_printf(pool, "%s(%zu)", array, a + 1));
    }
}

static bool declare_matrices(Pool *pool, const Values *values, Model *model, Declarations *declared,
                             ProgramSource *source, Error *error)
{
    Numbering etas, epsilons;
    if (!number_rows(values->omegas, MAX_ETAS, MAX_OMEGAS, &etas, error) ||
        !number_rows(values->sigmas, MAX_EPSILONS, MAX_EPSILONS, &epsilons, error))
        return false;
    place_blocks(values->omegas, omega_slot, model->values, model->fixed);
    place_blocks(values->sigmas, sigma_slot, model->values, model->fixed);
    model->eta_count = source->eta_count = etas.count;
    memcpy(model->etas, etas.row, sizeof etas.row);
    memcpy(model->occasions, etas.occasion, sizeof etas.occasion);
    memcpy(model->blocks, etas.blocks, sizeof etas.blocks);
    memcpy(declared->sigma_blocks, epsilons.blocks, sizeof declared->sigma_blocks);
    declared->sigma_count = epsilons.rows;
    for (size_t row = 0; row < MAX_OMEGAS; row++)
        declared->omega_sizes[row] = model->values[omega_slot(row, row)];
    for (size_t row = 0; row < MAX_EPSILONS; row++)
        declared->sigma_sizes[row] = model->values[sigma_slot(row, row)];
    size_t n = source->eps_count = epsilons.count, *slots = POOL_NEW(pool, size_t, n * n + 1);
    for (size_t i = 0; i < n * n; i++) {
        size_t a = epsilons.row[i / n], b = epsilons.row[i % n];
        bool together =
            epsilons.occasion[i / n] == epsilons.occasion[i % n] &&
            (a == b || (epsilons.blocks[a] > 0 && epsilons.blocks[a] == epsilons.blocks[b]));
        slots[i] = together ? sigma_slot(a, b) : NO_SLOT;
    }
    source->sigma_slots = slots;
    name_rows(pool, &etas, "ETA", declared->omega_names, source);
    name_rows(pool, &epsilons, "EPS", declared->sigma_names, source);
    return model_omega_root(model, POOL_NEW(pool, double, etas.count *etas.count)) ||
           FAIL(error, "line %d: the values of $OMEGA imply a correlation beyond 1",
                values->omegas.items->record->line);
}

bool control_declare(Pool *pool, Control *control, bool with_prior, ProgramSource *source,
                     Error *error)
{
    Values values;
    PriorValues prior = {0};
    const ControlRecord *record = control_record(control, "PRIOR", NULL);
    Declarations *declared = POOL_NEW(pool, Declarations, 1);
    control->model.declared = declared;
    if (!thetas_read(pool, control, "THETA", &values.thetas, error) ||
        !blocks_read(pool, control, "OMEGA", &values.omegas, error) ||
        !blocks_read(pool, control, "SIGMA", &values.sigmas, error) ||
        (record && !read_prior(pool, control, &values, &prior, error)))
        return false;
    if (values.thetas.count > MAX_THETAS)
        return FAIL(error, "line %d: a model may have %d thetas",
                    control_record(control, "THETA", NULL)->line, MAX_THETAS);
    declare_thetas(pool, values.thetas, &control->model, declared, source);
    if (!declare_matrices(pool, &values, &control->model, declared, source, error))
        return false;
    return !record || !with_prior || (declared->prior = make_prior(pool, &values, &prior)) ||
           FAIL(error,
                "line %d: the prior needs a variance for each of its thetas, and the model's own "
                "blocks with their degrees of freedom",
                record->line);
}

static const char *distinct_name(Pool *pool, Texts *taken, const char *name, const char *array,
                                 size_t index)
{
    name = name && texts_find(*taken, name) < 0 && !list_holds("OFV,AIC,BIC", name)
               ? name
               : pool_printf(pool, "%s%zu", array, index + 1);
    texts_add(pool, taken, name);
    return name;
}

void control_name_values(Pool *pool, Control *control)
{
    const Model *model = &control->model;
    Declarations *declared = (Declarations *)model->declared;
    const ProgramFacts *facts = program_facts(model->program);
    Texts thetas = {0}, omegas = {0}, sigmas = {0};
    for (size_t i = 0; i < declared->theta_count; i++)
        ((Theta *)declared->thetas)[i].name =
            distinct_name(pool, &thetas, declared->thetas[i].name, "THETA", i);
    for (size_t a = 0; a < model->eta_count; a++) {
        const char **name = &declared->omega_names[model->etas[a]];
        for (size_t p = 0; p < facts->parameter_count && !*name; p++)
            *name = facts->parameters[p].eta == (int)a ? facts->parameters[p].name : NULL;
        if (model->occasions[a] == 0)
            *name = distinct_name(pool, &omegas, *name, "ETA", a);
    }
    for (size_t i = 0; i < declared->sigma_count; i++)
        declared->sigma_names[i] = distinct_name(pool, &sigmas, declared->sigma_names[i], "EPS", i);
}

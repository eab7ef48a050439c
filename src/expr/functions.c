/* The functions of expressions, and the type rules of their arguments. */
#include "expr/node.h"

#include <math.h>
#include <string.h>

#define OF_ONE(name)                            \
    static double apply_##name(const double *x) \
    {                                           \
        return name(x[0]);                      \
    }
OF_ONE(log)
OF_ONE(log10)
OF_ONE(log2)
OF_ONE(exp)
OF_ONE(sqrt)
OF_ONE(fabs)
OF_ONE(floor)
OF_ONE(ceil)

static double rounded(const double *x)
{
    double scale = pow(10, floor(x[1]));
    return rint(x[0] * scale) / scale;
}

static double smaller(const double *x)
{
    return fmin(x[0], x[1]);
}

static double larger(const double *x)
{
    return fmax(x[0], x[1]);
}

static const Function plain_functions[] = {
    {"ifelse", "nnn", NULL, "ifelse(test, yes, no)", "one of two numbers or words"},
    {"is.na", "n", NULL, "is.na(x)", "whether x is missing"},
    {"log", "n", apply_log, "log(x)", "natural logarithm"},
    {"log10", "n", apply_log10, "log10(x)", "logarithm to base 10"},
    {"log2", "n", apply_log2, "log2(x)", "logarithm to base 2"},
    {"exp", "n", apply_exp, "exp(x)", "e to the power x"},
    {"sqrt", "n", apply_sqrt, "sqrt(x)", "square root"},
    {"abs", "n", apply_fabs, "abs(x)", "absolute value"},
    {"floor", "n", apply_floor, "floor(x)", "rounded down"},
    {"ceiling", "n", apply_ceil, "ceiling(x)", "rounded up"},
    {"round", "nn", rounded, "round(x, digits)", "digits may be left out"},
    {"pmin", "nn", smaller, "pmin(x, y)", "the smaller, row by row"},
    {"pmax", "nn", larger, "pmax(x, y)", "the larger, row by row"},
    {"min", "nn", smaller, "min(x, y)", "the same as pmin"},
    {"max", "nn", larger, "max(x, y)", "the same as pmax"},
};

static const Function *function_at(size_t index)
{
    const Function *function = clinical_functions;
    for (; function->name; function++) {
        if (index-- == 0)
            return function;
    }
    return index < COUNT_OF(plain_functions) ? &plain_functions[index] : NULL;
}

FunctionHelp function_help(size_t index)
{
    const Function *function = function_at(index);
    return function ? (FunctionHelp){function->usage, function->help} : (FunctionHelp){0};
}

static const Function *find_function(Builder *builder, size_t at, const char *name)
{
    Texts names = {0};
    for (size_t i = 0; function_at(i); i++) {
        if (text_same(function_at(i)->name, name))
            return function_at(i);
        texts_add(builder->pool, &names, function_at(i)->name);
    }
    node_fault(builder, at, "there is no function '%.40s'; the nearest is %s", name,
               texts_nearest(names, name));
    return NULL;
}

/* 1 for a woman. Words say which is which; codes differ from study to study. */
static const Node *as_female(Builder *builder, Argument argument)
{
    const Node *sex = argument.value;
    if (argument.name && text_same(argument.name, "male"))
        return node_not(builder, sex->at, sex);
    if (argument.name && text_same(argument.name, "female"))
        return node_as_truth(builder, sex);
    double *map = POOL_NEW(builder->pool, double, sex->levels.count);
    bool stated = sex->type == TYPE_LEVEL;
    for (size_t i = 0; stated && i < sex->levels.count; i++) {
        const char *word = sex->levels.items[i];
        Sex own = sex_of_word(word);
        map[i] = own == SEX_EITHER ? NAN : own == SEX_FEMALE ? 1 : 0;
        stated = own != SEX_EITHER || word_is_in(word, " U unknown ");
    }
    if (stated)
        return node_recode(builder, sex, TYPE_TRUTH, map);
    return node_fault(builder, sex->at,
                      "say who is female, as in female = %s == %s: the coding "
                      "of sex is never guessed",
                      sex->name ? sex->name : "SEX",
                      sex->levels.count && !sex->codes ? "\"W\"" : "1");
}

static const Node *as_unit(Builder *builder, const Node *unit)
{
    bool literal = unit->op == OP_CONSTANT && unit->type == TYPE_LEVEL;
    double scale = literal ? creatinine_scale(unit->levels.items[0]) : NAN;
    if (isnan(scale))
        return node_fault(builder, unit->at, "creatinine's unit is \"mg/dL\" or \"umol/L\"");
    return node_constant(builder, unit->at, TYPE_NUMBER, scale);
}

static const Node *as_parameter(Builder *builder, char parameter, Argument argument)
{
    const char *names = parameter == 's' ? " female male sex " : " unit digits ";
    if (argument.name && !word_is_in(argument.name, names))
        return node_fault(
            builder, argument.value->at,
            "this argument is not called '%.40s'; to compare, write ==", argument.name);
    if (parameter == 's')
        return as_female(builder, argument);
    return parameter == 'u' ? as_unit(builder, argument.value)
                            : node_as_number(builder, argument.value);
}

static const Node *build_function(Builder *builder, size_t at, const Function *function,
                                  const Argument *arguments, size_t count)
{
    Node call = {.op = OP_CALL, .at = at, .function = function};
    for (; call.count < count; call.count++) {
        char parameter = function->parameters[call.count];
        call.operands[call.count] = as_parameter(builder, parameter, arguments[call.count]);
        if (!call.operands[call.count])
            return NULL;
    }
    builder->expression->is_clinical |= function->parameters[0] != 'n';
    if (function->levels) {
        call.type = TYPE_LEVEL;
        call.levels = texts_of(function->levels);
        double *codes = POOL_NEW(builder->pool, double, call.levels.count);
        for (size_t i = 0; i < call.levels.count; i++)
            codes[i] = (double)i + 1;
        call.codes = codes;
    }
    return node_new(builder, call);
}

const Node *node_call(Builder *builder, size_t at, const char *name, const Argument *arguments,
                      size_t count)
{
    const Function *function = find_function(builder, at, name);
    if (!function)
        return NULL;
    /* An argument that is left out counts as 0. */
    if (count != strlen(function->parameters) && !(function->compute == rounded && count == 1))
        return node_fault(builder, at, "write it as %s%s", function->usage,
                          strchr(function->parameters, 'u') ? ", or with \"umol/L\"" : "");
    if (function->compute)
        return build_function(builder, at, function, arguments, count);
    if (arguments[0].name)
        return node_fault(builder, arguments[0].value->at, "to compare, write ==");
    if (count == 3)
        return node_if(builder, arguments[0].value, arguments[1].value, arguments[2].value);
    return node_new(builder, (Node){.op = OP_IS_MISSING,
                                    .type = TYPE_TRUTH,
                                    .at = at,
                                    .operands = {arguments[0].value},
                                    .count = 1});
}

/* A step's live values, as a table of one row for expressions to read. */
#include "pkcov/lesson/lesson.h"

#include "pkcov/expr/expression.h"

#include <math.h>
#include <string.h>

enum {
    USUAL_DIGITS = 3,
    MOST_DECIMALS = 9
};

struct LessonReading {
    Pool *pool;
    Table table;
    const char **words; /* of the values that are no numbers */
};

Texts step_tables(Pool *pool, const LessonStep *step)
{
    Texts tables = {0};
    for (size_t i = 0; i < step->value_count; i++) {
        if (step->values[i].table && texts_find(tables, step->values[i].table) < 0)
            texts_add(pool, &tables, step->values[i].table);
    }
    return tables;
}

static int column_of(Pool *pool, const Grid *grid, const char *name, Error *error)
{
    Texts names = {0};
    for (size_t i = 0; i < grid->width; i++)
        texts_add(pool, &names, grid_column_name(pool, grid, i));
    int column = texts_find(names, name);
    if (column < 0)
        error_set(error, false, "the table has no column '%s'; it has %s", name,
                  texts_join(pool, names, ", "));
    return column;
}

static bool cell_is(Cell cell, const char *text)
{
    double number;
    if (cell_is_number(cell))
        return number_parse(text, &number) && fabs(cell.number - number) <= 1e-9 * fabs(number);
    return cell.kind == CELL_TEXT && text_same(cell.text, text);
}

/* A row that is not there is a missing value: a knob may have taken it away. */
static bool find_cell(Pool *pool, const Grid *grid, const LiveValue *value, Cell *cell,
                      Error *error)
{
    size_t count = value->conditions.count;
    int *columns = POOL_NEW(pool, int, count + 1);
    const char **wanted = POOL_NEW(pool, const char *, count);
    for (size_t i = 0; i <= count; i++) {
        const char *text = i < count ? value->conditions.items[i] : value->column;
        size_t length = strcspn(text, "=");
        if ((columns[i] = column_of(pool, grid, text_trimmed(pool, text, length), error)) < 0)
            return false;
        if (i < count)
            wanted[i] = text_trimmed(pool, text + length + 1, strlen(text + length + 1));
    }
    for (size_t row = 0; row < grid->rows; row++) {
        size_t matched = 0;
        while (matched < count && cell_is(grid_cell(grid, row, columns[matched]), wanted[matched]))
            matched++;
        if (matched == count) {
            *cell = grid_cell(grid, row, columns[count]);
            break;
        }
    }
    return true;
}

static Cell setting_cell(const Setting *setting, const Options *options, const Result *result)
{
    const char *text = options_get(options, setting);
    const char *effective = result_hint(result, setting->name).effective;
    text = !*text && effective ? effective : text;
    double number;
    return number_parse(text, &number) ? cell_number(number, USUAL_DIGITS) : cell_text(text);
}

const LessonReading *step_read(Pool *pool, const LessonStep *step, const Options *options,
                               const Result *result, Error *error)
{
    LessonReading *reading = POOL_NEW(pool, LessonReading, 1);
    *reading = (LessonReading){pool,
                               {POOL_NEW(pool, Column, step->value_count), step->value_count, 1},
                               POOL_NEW(pool, const char *, step->value_count)};
    for (size_t i = 0; i < step->value_count; i++) {
        const LiveValue *value = &step->values[i];
        const Figure *figure = value->table ? result_figure(result, value->table) : NULL;
        Cell cell = value->setting ? setting_cell(value->setting, options, result) : cell_blank();
        if (figure && figure->kind == FIGURE_TABLE &&
            !find_cell(pool, figure->grid, value, &cell, error)) {
            error_prefix(error, "line %d: ", value->line);
            return NULL;
        }
        double number = cell_is_number(cell) ? cell.number : NAN;
        if (value->setting && value->setting->type == SETTING_FLAG)
            number = list_holds("yes,true,on,1", options_get(options, value->setting));
        reading->table.columns[i] =
            (Column){.name = value->name, .values = pool_copy(pool, &number, 1, sizeof number)};
        reading->words[i] = cell.kind == CELL_TEXT ? cell.text : NULL;
    }
    return reading;
}

static const char *fill_one(const LessonReading *reading, char *field, Error *error)
{
    Pool *pool = reading->pool;
    char *colon = strrchr(field, ':');
    double decimals = -1;
    if (colon &&
        (!number_parse(colon + 1, &decimals) || decimals < 0 || decimals > MOST_DECIMALS)) {
        error_set(error, false, "in {%s}, put 0 to %d decimals after the colon", field,
                  MOST_DECIMALS);
        return NULL;
    }
    if (colon)
        *colon = '\0';
    const Column *named = table_find(&reading->table, field, NULL);
    if (named && reading->words[named - reading->table.columns])
        return reading->words[named - reading->table.columns];
    double number;
    if (!reading_number(reading, field, &number, error))
        return NULL;
    if (!isfinite(number))
        return "…";
    char *text = pool_alloc(pool, NUMBER_SIZE, 1);
    number_fixed(text, number, colon ? (int)decimals : 0);
    return colon ? text : number_text(pool, number, USUAL_DIGITS);
}

const char *reading_fill(const LessonReading *reading, const char *text, Error *error)
{
    Pool *pool = reading->pool;
    Texts parts = {0};
    for (const char *open; text && (open = strchr(text, '{'));) {
        const char *close = strchr(open, '}');
        if (!close) {
            error_set(error, false, "a '{' has no '}'");
            return NULL;
        }
        const char *filled =
            fill_one(reading, text_trimmed(pool, open + 1, close - open - 1), error);
        if (!filled)
            return NULL;
        texts_printf(pool, &parts, "%.*s%s", (int)(open - text), text, filled);
        text = close + 1;
    }
    texts_add(pool, &parts, text ? text : "");
    return texts_join(pool, parts, "");
}

bool reading_number(const LessonReading *reading, const char *expression, double *number,
                    Error *error)
{
    const Expression *parsed = expression_parse(reading->pool, expression, &reading->table, error);
    if (parsed)
        expression_evaluate(parsed, &reading->table, number);
    return parsed != NULL;
}

bool reading_holds(const LessonReading *reading, const char *condition, bool *holds, Error *error)
{
    const Expression *expression =
        condition_parse(reading->pool, condition, &reading->table, error);
    double value = 0;
    if (expression)
        expression_evaluate(expression, &reading->table, &value);
    *holds = value == 1;
    return expression != NULL;
}

static bool holds_or_is_absent(const LessonReading *reading, const char *condition)
{
    bool holds = true;
    return !condition || (reading_holds(reading, condition, &holds, NULL) && holds);
}

StepOutcome step_outcome(const LessonStep *step, const LessonReading *reading)
{
    if (!holds_or_is_absent(reading, step->goal))
        return (StepOutcome){false, step->unmet};
    if (!holds_or_is_absent(reading, step->claim))
        return (StepOutcome){true, step->beyond ? step->beyond : step->unmet};
    return (StepOutcome){true, step->met};
}

Prediction question_judge(const Question *question, const LessonReading *reading, double answer)
{
    Prediction prediction = {0};
    size_t choice = question->number ? 0 : (size_t)answer;
    if (question->number) {
        double truth = NAN;
        reading_number(reading, question->number, &truth, NULL);
        prediction.answer = number_text(reading->pool, answer, 2 * USUAL_DIGITS);
        prediction.truth = isfinite(truth) ? number_text(reading->pool, truth, USUAL_DIGITS) : NULL;
        prediction.right = fabs(answer - truth) <= (question->within + 1e-9) * fabs(truth);
    } else {
        prediction.answer = reading_fill(reading, question->choices.items[choice], NULL);
        if (question->right >= 0)
            prediction.truth =
                reading_fill(reading, question->choices.items[question->right], NULL);
        prediction.right = (int)choice == question->right;
    }
    prediction.why = prediction.right ? NULL : question->whys[choice];
    return prediction;
}

#include "pkcov/lesson/handout.h"

#include "pkcov/base/files.h"
#include "pkcov/lesson/progress.h"
#include "pkcov/render/document.h"

typedef struct {
    const char *path, *student;
    bool answers;
    Runner *runner;
    Pool *pool;
    Document document;
} Handout;

const Setting handout_settings[] = {
    {"handout", .type = SETTING_PATH, .offset = offsetof(Handout, path),
     .help = "Writes the lesson as a worksheet, with its figures, to this .pdf file."},
    {"answers", .type = SETTING_FLAG, .offset = offsetof(Handout, answers),
     .help = "Writes the worksheet's key instead: each answer, and the figures once the goal is "
             "met."},
    {0},
};

/* A step as computed with some settings. */
typedef struct {
    const Result *result;
    const LessonReading *reading;
} Moment;

static bool compute(Handout *handout, const LessonStep *step, const Options *options,
                    Moment *moment, Error *error)
{
    Pool *pool = handout->pool;
    Request request = {step->own.study, options, step_tables(pool, step)};
    texts_extend(pool, &request.outputs, text_split(pool, step->question.given, ","));
    texts_extend(pool, &request.outputs,
                 text_split(pool, step->figures ? step->figures : step->own.figure, ","));
    Result *result = runner_run(handout->runner, &request, error);
    if (!result)
        return false;
    pool_keep(pool, result->pool);
    *moment = (Moment){result, step_read(pool, step, options, result, error)};
    result_free(result);
    return moment->reading;
}

static void add(Handout *handout, Block block)
{
    PUSH(handout->pool, handout->document.blocks, handout->document.count) = block;
}

static void add_text(Handout *handout, BlockKind kind, Moment moment, const char *lead,
                     const char *text)
{
    if (text)
        add(handout, (Block){kind, pool_printf(handout->pool, "%s%s", lead,
                                               reading_fill(moment.reading, text, NULL))});
}

static void add_figures(Handout *handout, Moment moment, const char *list)
{
    Texts names = text_split(handout->pool, list, ",");
    for (size_t i = 0; i < names.count; i++)
        add(handout, (Block){BLOCK_FIGURE, .figure = result_figure(moment.result, names.items[i])});
}

static void add_question(Handout *handout, const Question *question, Moment start, Moment end)
{
    Pool *pool = handout->pool;
    add_text(handout, BLOCK_STRONG, start, "Predict: ", question->text);
    for (size_t i = 0; i < question->choices.count; i++) {
        bool ticked = handout->answers && (int)i == question->right;
        add_text(handout, BLOCK_ITEM, start, ticked ? "☑  " : "☐  ", question->choices.items[i]);
        add_text(handout, BLOCK_REMARK, end, "", handout->answers ? question->whys[i] : NULL);
    }
    if (question->number && handout->answers)
        add(handout,
            (Block){BLOCK_ITEM, pool_printf(pool, "%s, give or take %g%%",
                                            question_judge(question, start.reading, 0).truth,
                                            100 * question->within)});
    if (question->number && handout->answers)
        add_text(handout, BLOCK_REMARK, end, "", question->whys[0]);
    else if (question->text && !question->choices.count)
        add(handout, (Block){BLOCK_RULE});
}

static void add_solution(Handout *handout, const LessonStep *step, Moment end)
{
    Pool *pool = handout->pool;
    Texts moves = {0};
    for (const LessonMove *move = step->solution; move < step->solution + step->move_count; move++)
        texts_printf(
            pool, &moves, "%s to %s", setting_label(move->setting),
            texts_join(pool, text_split(pool, setting_word(pool, move->setting, move->value), "\n"),
                       " and "));
    if (moves.count > 0)
        add(handout,
            (Block){BLOCK_ITEM, pool_printf(pool, "Set %s.", texts_join(pool, moves, ", then "))});
    add_figures(handout, end, step->figures ? step->figures : step->own.figure);
    StepOutcome outcome = step_outcome(step, end.reading);
    add_text(handout, BLOCK_TEXT, end, "", outcome.text);
    if (!outcome.met)
        add(handout, (Block){BLOCK_REMARK, "With this student's simulations that setting falls "
                                           "short of the goal. Turn the knob further."});
}

static bool add_step(Handout *handout, const LessonStep *step, size_t number, Error *error)
{
    Pool *pool = handout->pool;
    Options *options = step_options(pool, step, handout->student ? handout->student : "");
    Moment start, end;
    if (!compute(handout, step, options, &start, error))
        return false;
    end = start;
    for (size_t i = 0; i < step->move_count; i++)
        options_set(options, step->solution[i].setting, step->solution[i].value, NULL);
    if (handout->answers && step->move_count > 0 && !compute(handout, step, options, &end, error))
        return false;
    add(handout, (Block){BLOCK_HEADING,
                         pool_printf(pool, "%zu. %s", number, step->title ? step->title : "")});
    add_text(handout, BLOCK_TEXT, start, "", step->text);
    /* A worksheet shows no more than the screen does before the prediction. */
    if (!handout->answers)
        add_figures(handout, start,
                    step->question.text ? step->question.given
                    : step->figures     ? step->figures
                                        : step->own.figure);
    add_question(handout, &step->question, start, end);
    add_text(handout, BLOCK_STRONG, start, "Try it: ", step->task);
    if (handout->answers) {
        add_solution(handout, step, end);
        return true;
    }
    add(handout, (Block){BLOCK_TEXT, "What did you see, and why?"});
    add(handout, (Block){BLOCK_RULE});
    add(handout, (Block){BLOCK_RULE});
    return true;
}

static bool compose(Handout *handout, const Lesson *lesson, Error *error)
{
    Pool *pool = handout->pool;
    int number = lesson_number(pool, lesson);
    add(handout,
        (Block){BLOCK_TITLE,
                pool_printf(pool, "%s%s%s", number ? pool_printf(pool, "Lesson %d. ", number) : "",
                            lesson->title, handout->answers ? ": the key" : "")});
    if (lesson->summary)
        add(handout, (Block){BLOCK_TEXT, lesson->summary});
    if (handout->student || !handout->answers)
        add(handout,
            (Block){handout->student ? BLOCK_TEXT : BLOCK_RULE,
                    pool_printf(pool, "Name: %s", handout->student ? handout->student : "")});
    for (size_t i = 0; i < lesson->count; i++) {
        if (!add_step(handout, &lesson->steps[i], i + 1, error))
            return FAIL_WITHIN(error, "%s, line %d: ", lesson->path, lesson->steps[i].line);
    }
    if (lesson->source)
        add(handout, (Block){BLOCK_REMARK, pool_printf(pool, "Source: %s", lesson->source)});
    handout->document.credit =
        pool_printf(pool, "pkcov lessons %s",
                    text_for_shell(pool, number ? lesson->name : path_name(lesson->path)));
    return true;
}

static bool write_file(Handout *handout, const char *name, ViewFinder *find_view, Error *error)
{
    if (!handout->path || !text_same(path_extension(handout->path), "pdf"))
        return FAIL_USAGE(error, "name the file to write, as in {{handout worksheet.pdf}}");
    const Lesson *lesson = lesson_load(handout->pool, name, find_view, error);
    AtomicFile *draft = lesson ? atomic_file_open(handout->pool, handout->path, error) : NULL;
    return draft && compose(handout, lesson, error) &&
           document_write(draft->stream, handout->path, &handout->document, error) &&
           atomic_file_commit(draft, error);
}

bool handout_write(Runner *runner, const char *lesson, ViewFinder *find_view,
                   const Options *options, Error *error)
{
    const SettingGroup groups[] = {
        {handout_settings, 0}, {student_settings, offsetof(Handout, student)}, {0}};
    Handout handout = {.runner = runner, .pool = pool_new()};
    options_fill(handout.pool, options, groups, &handout);
    bool written = write_file(&handout, lesson, find_view, error);
    pool_free(handout.pool);
    return written;
}

/* A step's text above the view, and its question or feedback below. */
#include "tui/lesson/course.h"

enum {
    WIDEST_TEXT = 110,
    MOST_ROWS = 6,
    FEEDBACK_ROWS = 2
};

static const char *filled(const LessonReading *reading, const char *text)
{
    text = reading ? reading_fill(reading, text, NULL) : NULL;
    return text ? text : "";
}

static Area text_column(Area area)
{
    return area_part(area, 1, 0, min_int(area.width - 2, WIDEST_TEXT), area.height);
}

static int rows_for(Area area, const char *text)
{
    return (int)text_wrap(area.canvas->pool, text, text_column(area).width).count;
}

void course_draw_text(Workbench *bench, Area heading, Area *area)
{
    const Course *course = bench->course;
    const LessonStep *step = course->step;
    const char *text = filled(course_reading(bench, bench->scratch, NULL), step->text);
    const char *place =
        pool_printf(bench->scratch, "%s %td of %zu", course->automatic ? "demo" : "step",
                    step - course->lesson->steps + 1, course->lesson->count);
    area_text_right(heading, heading.width - 1, 0, place, (Style){INK_MUTED});
    heading.width -= text_width(place) + 2;
    const char *title = step->title ? step->title : course->lesson->title;
    area_text(heading, 1, 0, *bench->message ? bench->message : title,
              title_style(heading.canvas, true));
    int rows = min_int(rows_for(*area, text), max_int(MOST_ROWS, area->height / 4));
    area_paragraph(text_column(area_take_top(area, rows)), 0, text, (Style){0});
}

typedef struct {
    const char *heading;
    const char *lead; /* in bold, before the text */
    const char *text;
    Ink ink;
    const char *guess; /* apart from the heading, as meeting the goal does not make it right */
} Feedback;

static Feedback question_of(Workbench *bench, const LessonReading *reading)
{
    const Question *question = &bench->course->step->question;
    Texts choices = {0};
    int width = 0;
    for (size_t i = 0; i < question->choices.count; i++) {
        texts_printf(bench->scratch, &choices, "[%zu] %s", i + 1,
                     filled(reading, question->choices.items[i]));
        width += text_width(choices.items[i]) + 3;
    }
    if (bench->editor.accept && *bench->editor.error.message)
        return (Feedback){"Predict", filled(reading, question->text), bench->editor.error.message,
                          INK_BAD};
    if (question->number)
        texts_add(bench->scratch, &choices, "Type a number, and press Enter.");
    return (Feedback){"Predict", filled(reading, question->text),
                      texts_join(bench->scratch, choices, width <= bench->width ? "   " : "\n"),
                      INK_ACCENT};
}

static const char *verdict_on(Pool *pool, const Course *course)
{
    Prediction prediction = course->prediction;
    if (!prediction.answer)
        return NULL;
    const char *how = !prediction.truth ? "You" : prediction.right ? "Rightly" : "Wrongly";
    if (course->step->question.number && prediction.truth)
        return pool_printf(pool, " %s predicted: %s; it was %s ", how, prediction.answer,
                           prediction.truth);
    return pool_printf(pool, " %s predicted: %s ", how, prediction.answer);
}

static Feedback feedback_of(Workbench *bench)
{
    const Course *course = bench->course;
    const LessonStep *step = course->step;
    Pool *pool = bench->scratch;
    bool asking = course_is_asking(bench);
    Error error = bench->editor.accept && !asking ? bench->editor.error : bench->error;
    const LessonReading *reading = *error.message ? NULL : course_reading(bench, pool, &error);
    if (!reading)
        return (Feedback){"Problem", "", pool_strdup(pool, error.message), INK_BAD};
    if (asking)
        return question_of(bench, reading);
    StepOutcome outcome = step_outcome(step, reading);
    /* A result that is still growing may yet say otherwise. */
    if (outcome.met && step->goal && !bench->stale && bench_result(bench) &&
        !bench_result(bench)->final)
        return (Feedback){"Try it", filled(reading, step->task), "Still computing.", INK_ACCENT};
    if (outcome.met)
        return (Feedback){step->goal ? "Goal met" : "What it means",
                          filled(reading, course->prediction.why), filled(reading, outcome.text),
                          step->goal ? INK_GOOD : INK_PLAIN, verdict_on(pool, course)};
    const char *nudge = filled(reading, outcome.text);
    if (course->hinted && step->hint)
        nudge = pool_printf(pool, "Hint: %s", filled(reading, step->hint));
    else if (!*nudge && course->view.time && bench_headline(bench))
        nudge = bench_headline(bench); /* a process tells its own story */
    return (Feedback){"Try it", filled(reading, step->task), nudge, INK_ACCENT};
}

void course_draw_feedback(Workbench *bench, Area *area)
{
    Feedback feedback = feedback_of(bench);
    int lead_rows = *feedback.lead ? rows_for(*area, feedback.lead) : 0;
    int rows = clamp_int(lead_rows + rows_for(*area, feedback.text), FEEDBACK_ROWS, MOST_ROWS);
    rows += bench->editor.accept != NULL; /* which lies over the last row */
    bool silent = !*feedback.lead && !*feedback.text;
    Area text = text_column(area_take_bottom(area, silent ? 0 : rows));
    Area rule = area_take_bottom(area, !silent);
    area_text(rule, 1, 0, pool_printf(bench->scratch, " %s ", feedback.heading),
              chip_style(rule.canvas, feedback.ink));
    if (feedback.guess)
        area_text_right(rule, rule.width - 1, 0, feedback.guess, (Style){0});
    area_paragraph(text, 0, feedback.lead, (Style){.bold = true});
    area_paragraph(text, lead_rows, feedback.text, (Style){0});
}

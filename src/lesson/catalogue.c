/* The bundled lessons, whose files are named like 06-power.ini. */
#include "pkcov/lesson/lesson.h"

#include "pkcov/base/files.h"
#include "pkcov/lesson/progress.h"

#include <stdlib.h>
#include <string.h>

static const char *short_name(const char *file)
{
    return file + strspn(file, "0123456789-");
}

const char *lesson_name(Pool *pool, const char *path)
{
    const char *file = path_name(path), *dot = strrchr(file, '.');
    const char *stem = pool_strndup(pool, file, dot ? (size_t)(dot - file) : strlen(file));
    return *short_name(stem) ? short_name(stem) : stem;
}

static const char *path_of(Pool *pool, const char *file)
{
    return share_path(pool, pool_printf(pool, "lessons/%s.ini", file));
}

const char *lesson_find(Pool *pool, const char *name, Error *error)
{
    Texts files = share_list(pool, "lessons", "ini");
    Texts names = {0};
    double number = 0;
    number_parse(name, &number);
    for (size_t i = 0; i < files.count; i++) {
        texts_add(pool, &names, short_name(files.items[i]));
        if (number == (double)(i + 1) || text_same(name, names.items[i]) ||
            text_same(name, files.items[i]))
            return path_of(pool, files.items[i]);
    }
    error_set(error, false, "there is no lesson or file '%s'; the lessons are 1 to %zu, or %s",
              name, files.count, texts_join(pool, names, ", "));
    return NULL;
}

int lesson_number(Pool *pool, const Lesson *lesson)
{
    Texts files = share_list(pool, "lessons", "ini");
    for (size_t i = 0; i < files.count; i++) {
        if (file_is_same(lesson->path, path_of(pool, files.items[i])))
            return (int)i + 1;
    }
    return 0;
}

typedef struct {
    Texts files;
    Ini *contents;
    Attempts attempts;
    const char *student;
} Catalogue;

static bool read_catalogue(Job *job, const void *settings, const void **state, Error *error)
{

    Pool *pool = job_pool(job);
    Catalogue *catalogue = POOL_NEW(pool, Catalogue, 1);
    catalogue->files = share_list(pool, "lessons", "ini");
    catalogue->contents = POOL_NEW(pool, Ini, catalogue->files.count);
    *state = catalogue;
    if (!progress_read(pool, &catalogue->attempts, error))
        return false;
    catalogue->student = progress_student(catalogue->attempts, *(const char *const *)settings);
    job_set_source(job, catalogue->student);
    for (size_t i = 0; i < catalogue->files.count; i++) {
        if (!ini_read(pool, path_of(pool, catalogue->files.items[i]), &catalogue->contents[i],
                      error))
            return false;
    }
    return true;
}

static const char *heading_text(const Ini *ini, const char *key)
{
    const IniEntry *entry = ini_entry(ini_section(ini, "lesson"), key);
    return entry ? entry->value : "";
}

typedef struct {
    size_t steps, done;
} Standing;

static Standing standing_in(const Catalogue *catalogue, size_t lesson)
{
    Standing standing = {0};
    const Ini *ini = &catalogue->contents[lesson];
    for (size_t i = 0; i < ini->count; i++)
        standing.steps += text_same(ini->sections[i].name, "step");
    for (size_t i = 0; i < catalogue->attempts.count; i++) {
        const Attempt *attempt = &catalogue->attempts.items[i];
        standing.done += *attempt->done &&
                         text_same(attempt->lesson, short_name(catalogue->files.items[lesson])) &&
                         student_is(attempt->student, catalogue->student);
    }
    return standing;
}

static void build_list(const void *state, Figure *figure)
{
    const Catalogue *catalogue = state;
    Grid *grid = figure_table(figure, "Lessons", "number,name,title,unit,steps,done");
    for (size_t i = 0; i < catalogue->files.count; i++) {
        Standing standing = standing_in(catalogue, i);
        grid_add(grid, cell_count(i + 1));
        grid_add(grid, cell_text(short_name(catalogue->files.items[i])));
        grid_add(grid, cell_text(heading_text(&catalogue->contents[i], "title")));
        grid_add(grid, cell_text(heading_text(&catalogue->contents[i], "unit")));
        grid_add(grid, cell_count(standing.steps));
        grid_add(grid, cell_count(standing.done));
    }
}

static void build_course(const void *state, Figure *figure)
{
    const Catalogue *catalogue = state;
    Grid *grid = figure_table(figure, "Lessons", "title=,unit=,done=");
    for (size_t i = 0; i < catalogue->files.count; i++) {
        const char *unit = heading_text(&catalogue->contents[i], "unit");
        bool opens = i == 0 || !text_same(unit, heading_text(&catalogue->contents[i - 1], "unit"));
        Standing standing = standing_in(catalogue, i);
        const char *done = standing.done >= standing.steps ? "✓"
                           : standing.done == 0            ? ""
                                                           : pool_printf(figure->pool, "%zu of %zu",
                                                                         standing.done, standing.steps);
        grid_add(grid, cell_text(pool_printf(figure->pool, "%2zu  %s", i + 1,
                                             heading_text(&catalogue->contents[i], "title"))));
        grid_add(grid, cell_inked(cell_text(opens ? unit : ""), INK_ACCENT));
        grid_add(grid, cell_inked(cell_text(done), INK_GOOD));
        grid_tag(grid, short_name(catalogue->files.items[i]),
                 heading_text(&catalogue->contents[i], "summary"));
    }
}

static int by_place(const void *left, const void *right)
{
    const Attempt *a = left, *b = right;
    int order = strcmp(a->lesson, b->lesson);
    return order ? order : (int)(strtol(a->step, NULL, 10) - strtol(b->step, NULL, 10));
}

static void build_answers(const void *state, Figure *figure)
{
    const Catalogue *catalogue = state;
    Grid *grid =
        figure_table(figure, "Answers", "student,seed,lesson,step,question,answer,right,goal");
    Attempt *sorted = pool_copy(figure->pool, catalogue->attempts.items, catalogue->attempts.count,
                                sizeof *sorted);
    qsort(sorted, catalogue->attempts.count, sizeof *sorted, by_place);
    for (size_t i = 0; i < catalogue->attempts.count; i++) {
        const Attempt *attempt = &sorted[i];
        if (!student_is(attempt->student, catalogue->student))
            continue;
        grid_add(grid, cell_text(attempt->student));
        grid_add(grid, cell_count(student_seed(attempt->student)));
        const char *texts[] = {attempt->lesson, attempt->step,  attempt->question,
                               attempt->answer, attempt->right, attempt->goal};
        for (size_t k = 0; k < COUNT_OF(texts); k++)
            grid_add(grid, cell_text(texts[k]));
    }
}

const Study lessons_study = {
    .name = "lessons",
    .summary = "list the lessons, or open one",
    .groups = (const SettingGroup[]){{student_settings, 0}, {0}},
    .settings_size = sizeof(const char *),
    .outputs = (const Output[]){{"lessons", true, build_list,
                                 "the bundled lessons, and the steps done in each"},
                                {"answers", true, build_answers,
                                 "a student's first answer to each question, and the goals met"},
                                {"course", false, build_course, "the lessons in their units"},
                                {0}},
    .report = "lessons",
    .figure = "lessons",
    .run = read_catalogue,
};

/* The bundled lessons, whose files are named like 06-power.ini. */
#include "pkcov/lesson/lesson.h"

#include "pkcov/base/files.h"

#include <string.h>

static const char *short_name(const char *file)
{
    return file + strspn(file, "0123456789-");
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
} Catalogue;

static bool read_catalogue(Job *job, const void *settings, const void **state, Error *error)
{
    (void)settings;
    Pool *pool = job_pool(job);
    Catalogue *catalogue = POOL_NEW(pool, Catalogue, 1);
    catalogue->files = share_list(pool, "lessons", "ini");
    catalogue->contents = POOL_NEW(pool, Ini, catalogue->files.count);
    *state = catalogue;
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

static void build_list(const void *state, Figure *figure)
{
    const Catalogue *catalogue = state;
    Grid *grid = figure_table(figure, "Lessons", "number,name,title");
    grid->frozen = 2;
    for (size_t i = 0; i < catalogue->files.count; i++) {
        const char *name = short_name(catalogue->files.items[i]);
        grid_add(grid, cell_count(i + 1));
        grid_add(grid, cell_text(name));
        grid_add(grid, cell_text(heading_text(&catalogue->contents[i], "title")));
        grid_tag(grid, name, heading_text(&catalogue->contents[i], "summary"));
    }
    figure->caption = "Each takes about five minutes: predict, turn a knob, see, explain.";
}

const Study lessons_study = {
    .name = "lessons",
    .summary = "list the lessons, or open one",
    .groups = (const SettingGroup[]){{0}},
    .outputs = (const Output[]){{"lessons", true, build_list, "the bundled lessons"}, {0}},
    .report = "lessons",
    .figure = "lessons",
    .run = read_catalogue,
};

#include "pkcov/lesson/progress.h"

#include "pkcov/base/files.h"
#include "pkcov/numeric/random.h"

#include <wctype.h>

enum {
    SEEDS = 1000000
};

const Setting student_settings[] = {
    {"student", "your name", .type = SETTING_TEXT, .unset = "as last time", .argument = "NAME",
     .help = "Gives a student simulations of their own, and keeps their progress and answers "
             "under that name."},
    {0},
};

static const char *const keys[] = {"student", "lesson", "step", "question",
                                   "answer",  "right",  "goal", "done"};

static const char **field(Attempt *attempt, size_t index)
{
    const char **fields[] = {&attempt->student,  &attempt->lesson, &attempt->step,
                             &attempt->question, &attempt->answer, &attempt->right,
                             &attempt->goal,     &attempt->done};
    return fields[index];
}

bool progress_read(Pool *pool, Attempts *attempts, Error *error)
{
    const char *path = state_path(pool, "progress.ini", NULL);
    Ini ini = {0};
    *attempts = (Attempts){0};
    if (path && file_exists(path) && !ini_read(pool, path, &ini, error))
        return false;
    for (size_t i = 0; i < ini.count; i++) {
        Attempt *attempt = &PUSH(pool, attempts->items, attempts->count);
        for (size_t k = 0; k < COUNT_OF(keys); k++) {
            const IniEntry *entry = ini_entry(&ini.sections[i], keys[k]);
            *field(attempt, k) = entry ? entry->value : "";
        }
    }
    return true;
}

static void write_attempt(FILE *stream, Attempt attempt)
{
    fputs("\n[attempt]\n", stream);
    for (size_t k = 0; k < COUNT_OF(keys); k++) {
        if (*field(&attempt, k) && **field(&attempt, k))
            ini_write(stream, keys[k], *field(&attempt, k));
    }
}

static bool rewrite(Pool *pool, Attempt attempt, Error *error)
{
    Attempts before;
    const char *path = state_path(pool, "progress.ini", error);
    AtomicFile *draft =
        path && progress_read(pool, &before, error) ? atomic_file_open(pool, path, error) : NULL;
    if (!draft)
        return false;
    fputs("; Progress in the lessons of pkcov. Delete this file to start afresh.\n", draft->stream);
    for (size_t i = 0; i < before.count; i++) {
        Attempt *old = &before.items[i];
        bool same = student_is(old->student, attempt.student) &&
                    text_same(old->lesson, attempt.lesson) && text_same(old->step, attempt.step);
        for (size_t k = 0; same && k < COUNT_OF(keys); k++)
            *field(&attempt, k) = **field(old, k) ? *field(old, k) : *field(&attempt, k);
        if (!same)
            write_attempt(draft->stream, *old);
    }
    write_attempt(draft->stream, attempt);
    return atomic_file_commit(draft, error);
}

bool progress_note(Attempt attempt, Error *error)
{
    Pool *pool = pool_new();
    bool kept = rewrite(pool, attempt, error);
    pool_free(pool);
    return kept;
}

const char *progress_student(Attempts attempts, const char *given)
{
    if (given && *given)
        return given;
    return attempts.count > 0 ? attempts.items[attempts.count - 1].student : "";
}

/* Its letters' numbers, in lower case and without the spaces. */
static const char *spelling(Pool *pool, const char *student)
{
    Texts letters = {0};
    for (const char *rest = text_composed(pool, student); *rest;) {
        wchar_t letter = text_next(&rest);
        if (!iswspace(letter))
            texts_printf(pool, &letters, "%x", (unsigned)towlower(letter));
    }
    return texts_join(pool, letters, " ");
}

bool student_is(const char *a, const char *b)
{
    Pool *pool = pool_new();
    bool same = text_same(spelling(pool, a), spelling(pool, b));
    pool_free(pool);
    return same;
}

size_t student_seed(const char *student)
{
    Pool *pool = pool_new();
    Random random;
    random_start(&random, 0, spelling(pool, student), 0);
    pool_free(pool);
    return *student ? 2 + random_below(&random, SEEDS) : 1;
}

Options *step_options(Pool *pool, const LessonStep *step, const char *student)
{
    Options *options = options_copy(pool, step->options);
    if (*student && !options_given(options, seed_settings))
        options_set(options, seed_settings, pool_printf(pool, "%zu", student_seed(student)), NULL);
    return options;
}

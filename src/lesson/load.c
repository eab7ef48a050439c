/* Reads a lesson, and checks all that can be checked without running it. */
#include "pkcov/lesson/lesson.h"

#include "pkcov/base/files.h"
#include "pkcov/study/scenario.h"

#include <string.h>

enum {
    LESSON_FORMAT = 2 /* which adds keys to format 1 */
};

static const double usual_tolerance = 0.1;

typedef struct {
    const char *key;
    size_t offset;
} TextKey;

static const TextKey lesson_keys[] = {
    {"title", offsetof(Lesson, title)},
    {"summary", offsetof(Lesson, summary)},
    {"source", offsetof(Lesson, source)},
    {"unit", offsetof(Lesson, unit)},
    {0},
};

static const TextKey step_keys[] = {
    {"title", offsetof(LessonStep, title)},
    {"view", offsetof(LessonStep, view)},
    {"knobs", offsetof(LessonStep, knobs)},
    {"figures", offsetof(LessonStep, figures)},
    {"text", offsetof(LessonStep, text)},
    {"question", offsetof(LessonStep, question.text)},
    {"given", offsetof(LessonStep, question.given)},
    {"claim", offsetof(LessonStep, claim)},
    {"beyond", offsetof(LessonStep, beyond)},
    {"task", offsetof(LessonStep, task)},
    {"goal", offsetof(LessonStep, goal)},
    {"unmet", offsetof(LessonStep, unmet)},
    {"met", offsetof(LessonStep, met)},
    {"hint", offsetof(LessonStep, hint)},
    {0},
};

/* A key that is repeated continues its text. `others` are the section's other keys. */
static bool add_text(Pool *pool, const TextKey *keys, const char *others, const IniEntry *entry,
                     void *target, Error *error)
{
    Texts names = text_split(pool, others, ",");
    for (const TextKey *key = keys; key->key; key++) {
        const char **text = (const char **)((char *)target + key->offset);
        texts_add(pool, &names, key->key);
        if (text_same(key->key, entry->key)) {
            const char *value = list_holds("view,knobs,figures,given,goal,claim", key->key)
                                    ? entry->value
                                    : entry->prose;
            *text = *text ? pool_printf(pool, "%s %s", *text, value) : value;
            return true;
        }
    }
    return FAIL(error, "there is no key '%s' here; did you mean '%s'? A setting starts with --",
                entry->key, texts_nearest(names, entry->key));
}

/* "NAME: TABLE[COLUMN=VALUE,...].COLUMN" or "NAME: --SETTING". */
static bool add_value(Pool *pool, const IniEntry *entry, LessonStep *step, Error *error)
{
    const char *colon = strchr(entry->value, ':');
    const char *place = colon ? text_trimmed(pool, colon + 1, strlen(colon + 1)) : "";
    const char *dot = strrchr(place, '.');
    const char *open = strchr(place, '[');
    LiveValue *value = &PUSH(pool, step->values, step->value_count);
    *value = (LiveValue){.name = text_trimmed(pool, entry->value, strcspn(entry->value, ":")),
                         .line = entry->line};
    if (strncmp(place, "--", 2) == 0)
        return (value->setting = settings_find(step->own.study->groups, place + 2, error)) != NULL;
    if (!dot || (open && (dot < open + 2 || dot[-1] != ']')))
        return FAIL(error,
                    "write a value as NAME: TABLE[COLUMN=VALUE].COLUMN, or as NAME: --SETTING");
    value->table = text_trimmed(pool, place, (open ? open : dot) - place);
    value->column = dot + 1;
    if (open)
        value->conditions = text_split(pool, pool_strndup(pool, open + 1, dot - open - 2), ",");
    for (size_t i = 0; i < value->conditions.count; i++) {
        if (!strchr(value->conditions.items[i], '='))
            return FAIL(error, "pick the row by COLUMN=VALUE, not by '%s'",
                        value->conditions.items[i]);
    }
    return study_output(step->own.study, value->table, error) != NULL;
}

static bool add_move(Pool *pool, const IniEntry *entry, LessonStep *step, Error *error)
{
    const char *name = entry->value + strspn(entry->value, "-");
    size_t length = strcspn(name, " =");
    const Setting *setting =
        settings_find(step->own.study->groups, pool_strndup(pool, name, length), error);
    if (!setting)
        return false;
    const char *value =
        setting_from_line(pool, setting, name + length + strspn(name + length, " ="));
    PUSH(pool, step->solution, step->move_count) = (LessonMove){setting, value};
    return options_set(options_new(pool), setting, value, error);
}

static bool check_names(Pool *pool, const IniEntry *entry, const Study *study, Error *error)
{
    Texts names = text_split(pool, entry->value, ",");
    for (size_t i = 0; i < names.count; i++) {
        if (text_same(entry->key, "knobs") ? !settings_find(study->groups, names.items[i], error)
                                           : !study_output(study, names.items[i], error))
            return false;
    }
    return true;
}

static bool add_answer(Question *question, const IniEntry *entry, Error *error)
{
    if (question->choices.count == 0) {
        question->number = entry->value;
        return true;
    }
    question->right = texts_find(question->choices, entry->prose);
    return question->right >= 0 ||
           FAIL(error, "the answer must repeat one of the choices above it");
}

/* It belongs to the choice above it, or to a number. */
static void add_why(Pool *pool, Question *question, const char *text)
{
    const char **why = &question->whys[question->choices.count ? question->choices.count - 1 : 0];
    *why = *why ? pool_printf(pool, "%s %s", *why, text) : text;
}

static bool add_to_question(Pool *pool, const IniEntry *entry, Question *question, Error *error)
{
    if (text_same(entry->key, "answer"))
        return add_answer(question, entry, error);
    if (text_same(entry->key, "why")) {
        add_why(pool, question, entry->prose);
        return true;
    }
    if (text_same(entry->key, "within")) {
        double percent;
        const char *number = text_trimmed(pool, entry->value, strcspn(entry->value, "%"));
        if (!strchr(entry->value, '%') || !number_parse(number, &percent) || percent < 0)
            return FAIL(error, "give a percentage of the answer, as in 'within = 10%%'");
        question->within = percent / 100;
        return true;
    }
    if (question->number)
        return FAIL(error, "the choices come before the answer");
    texts_add(pool, &question->choices, entry->prose);
    return question->choices.count <= MOST_CHOICES ||
           FAIL(error, "a question takes at most %d choices", MOST_CHOICES);
}

static bool add_entry(Pool *pool, const IniEntry *entry, LessonStep *step, Error *error)
{
    if (text_same(entry->key, "value"))
        return add_value(pool, entry, step, error);
    if (text_same(entry->key, "solution"))
        return add_move(pool, entry, step, error);
    if (list_holds("choice,why,answer,within", entry->key))
        return add_to_question(pool, entry, &step->question, error);
    if (list_holds("knobs,figures,given", entry->key) &&
        !check_names(pool, entry, step->own.study, error))
        return false;
    return add_text(pool, step_keys, "value,solution,choice,why,answer,within", entry, step, error);
}

static bool check_expressions(Pool *pool, const Ini *ini, const IniSection *section,
                              const LessonStep *step, Error *error)
{
    const LessonReading *reading = step_read(pool, step, step->options, NULL, error);
    for (const IniEntry *entry = section->entries; entry < section->entries + section->count;
         entry++) {
        bool holds;
        double number;
        const char *condition = text_same(entry->key, "goal")    ? step->goal
                                : text_same(entry->key, "claim") ? step->claim
                                                                 : NULL;
        if (condition && !reading_holds(reading, condition, &holds, error))
            return ini_fail_at(ini, entry->line, error);
        if (entry->value == step->question.number &&
            !reading_number(reading, entry->value, &number, error))
            return ini_fail_at(ini, entry->line, error);
        if (list_holds("text,question,choice,why,task,unmet,met,beyond,hint", entry->key) &&
            !reading_fill(reading, entry->prose, error))
            return ini_fail_at(ini, entry->line, error);
    }
    return true;
}

static bool read_step(Pool *pool, const Ini *ini, const IniSection *section, ViewFinder *find_view,
                      LessonStep *step, Error *error)
{
    const IniEntry *view = ini_entry(section, "view");
    *step = (LessonStep){.options = options_new(pool),
                         .question = {.right = -1, .within = usual_tolerance},
                         .line = section->line};
    error_set(error, false, "a step needs a view, as in 'view = select'");
    if (!view || !find_view(view->value, &step->own, error))
        return ini_fail_at(ini, view ? view->line : section->line, error);
    for (const IniEntry *entry = section->entries; entry < section->entries + section->count;
         entry++) {
        bool is_setting = entry->key[0] == '-';
        if (is_setting &&
            !scenario_apply(pool, ini, entry, step->own.study->groups, step->options, error))
            return false;
        if (!is_setting && !add_entry(pool, entry, step, error))
            return ini_fail_at(ini, entry->line, error);
    }
    error_set(error, false,
              "a step has either a question with its choices or its number, or neither");
    if (!step->question.text != !(step->question.choices.count || step->question.number))
        return ini_fail_at(ini, section->line, error);
    step->view = view->value;
    return check_expressions(pool, ini, section, step, error);
}

static bool read_heading(Pool *pool, const Ini *ini, const IniSection *section, Lesson *lesson,
                         Error *error)
{
    for (const IniEntry *entry = section->entries; entry < section->entries + section->count;
         entry++) {
        double format;
        error_set(error, false, "this pkcov reads lesson formats up to %d, not '%s'", LESSON_FORMAT,
                  entry->value);
        if (text_same(entry->key, "format")
                ? !number_parse(entry->value, &format) || format < 1 || format > LESSON_FORMAT
                : !add_text(pool, lesson_keys, "format", entry, lesson, error))
            return ini_fail_at(ini, entry->line, error);
    }
    return true;
}

static bool read_sections(Pool *pool, const Ini *ini, ViewFinder *find_view, Lesson *lesson,
                          Error *error)
{
    for (const IniSection *section = ini->sections; section < ini->sections + ini->count;
         section++) {
        error_set(error, false, "a lesson has one [lesson] and then [step] sections, but no [%s]",
                  section->name);
        if (!list_holds("lesson,step", section->name))
            return ini_fail_at(ini, section->line, error);
        if (text_same(section->name, "lesson")
                ? !read_heading(pool, ini, section, lesson, error)
                : !read_step(pool, ini, section, find_view,
                             &PUSH(pool, lesson->steps, lesson->count), error))
            return false;
    }
    return lesson->count > 0 || FAIL(error, "%s has no [step] section", ini->path);
}

const Lesson *lesson_load(Pool *pool, const char *name, ViewFinder *find_view, Error *error)
{
    bool is_file =
        strpbrk(name, "./") || (file_exists(name) && !file_exists(pool_printf(pool, "%s/.", name)));
    const char *path = is_file ? name : lesson_find(pool, name, error);
    Lesson *lesson = POOL_NEW(pool, Lesson, 1);
    Ini ini;
    if (!path || !ini_read(pool, path, &ini, error) ||
        !read_sections(pool, &ini, find_view, lesson, error))
        return NULL;
    lesson->path = ini.path;
    lesson->name = lesson_name(pool, ini.path);
    lesson->title = lesson->title ? lesson->title : path_name(ini.path);
    return lesson;
}

bool lesson_is_in(Pool *pool, const char *path)
{
    Ini ini;
    return text_same(path_extension(path), "ini") && ini_read(pool, path, &ini, NULL) &&
           ini_section(&ini, "step");
}

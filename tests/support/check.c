#include "support/check.h"

#include "pkcov/base/files.h"
#include "pkcov/numeric/matrix.h"

#include <ftw.h>
#include <limits.h>
#include <stdlib.h>

Pool *test_pool;
static char source_folder[PATH_MAX];
static char scratch_folder[] = "/tmp/pkcov-test-XXXXXX";

int tests_begin(void **state)
{
    (void)state;
    numeric_start();
    setenv("LC_ALL", "C.UTF-8", 1);
    text_start();
    test_pool = pool_new();
    if (!realpath(getenv("PKCOV_SOURCE") ? getenv("PKCOV_SOURCE") : "..", source_folder))
        return -1;
    setenv("PKCOV_SHARE", source_path("share"), 1);
    return mkdtemp(scratch_folder) ? setenv("XDG_STATE_HOME", scratch_folder, 1) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

int tests_end(void **state)
{
    (void)state;
    pool_free(test_pool);
    return nftw(scratch_folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void check_near(double actual, double expected, double tolerance, const char *what,
                const char *file, int line)
{
    if (fabs(actual - expected) <= tolerance)
        return;
    print_error("%s is %.12g, not %.12g within %g\n", what, actual, expected, tolerance);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line)
{
    if (text && (strstr(text, part) != NULL) == wanted)
        return;
    fprintf(stderr, "'%s' is %s:\n%s\n", part, wanted ? "not in" : "in", text ? text : "NULL");
    _fail(file, line);
}

void assert_no_nan(const char *text)
{
    for (const char *at = text; (at = strpbrk(at, "ni")); at++) {
        bool word = (at == text || !strchr("abcdefghijklmnopqrstuvwxyz_", at[-1])) &&
                    strnlen(at, 4) == 4 && strchr(" %,.)\n", at[3]);
        if (word && (strncmp(at, "nan", 3) == 0 || strncmp(at, "inf", 3) == 0))
            fail_msg("%s", text);
    }
}

const char *source_path(const char *relative)
{
    return pool_printf(test_pool, "%s/%s", source_folder, relative);
}

const char *outside_path(const char *relative)
{
    const char *path = source_path(pool_printf(test_pool, "../shared/data/outside/%s", relative));
    if (!file_exists(path))
        skip();
    return path;
}

const char *scratch_path(const char *name)
{
    return pool_printf(test_pool, "%s/%s", scratch_folder, name);
}

const char *scratch_file(const char *name, const char *contents)
{
    const char *path = scratch_path(name);
    FILE *stream = fopen(path, "w");
    assert_non_null(stream);
    fputs(contents, stream);
    assert_int_equal(fclose(stream), 0);
    return path;
}

char *read_file(const char *path)
{
    FILE *stream = fopen(path, "r");
    assert_non_null(stream);
    fseek(stream, 0, SEEK_END);
    size_t size = (size_t)ftell(stream);
    rewind(stream);
    char *contents = pool_alloc(test_pool, size + 1, 1);
    assert_int_equal(fread(contents, 1, size, stream), size);
    fclose(stream);
    return contents;
}

const char *turned(const Setting *setting, const char *text, int direction)
{
    if (setting->type == SETTING_COUNT || setting->type == SETTING_REAL)
        return setting_step_number(test_pool, setting, text, (Texts){0}, direction);
    Texts stops = setting_stops(test_pool, setting, (Texts){0});
    if (setting->type == SETTING_FLAG && !*text)
        text = "no";
    return stops.count ? texts_beside(stops, text, direction) : text;
}

/* Runs the commands that the docs show: each sh block's lines that start with "pkcov COMMAND". */
#include "support/command.h"

#include "pkcov/base/files.h"
#include "pkcov/study/study.h"

static bool is_batch_command(const char *line)
{
    Texts words = text_split(test_pool, line, " ");
    return words.count > 1 && strcmp(words.items[0], "pkcov") == 0 &&
           (study_find(words.items[1], NULL) || list_holds("run,figures", words.items[1]));
}

/* A page's commands run in one folder, in order, so later ones can read what earlier ones wrote. */
static size_t run_page(const char *page)
{
    const char *folder = scratch_path(path_name(page));
    Texts lines = text_split(test_pool, read_file(source_path(page)), "\n");
    size_t count = 0;
    bool in_block = false;
    for (size_t i = 0; i < lines.count; i++) {
        const char *command = lines.items[i];
        in_block = strncmp(command, "```", 3) == 0 ? strcmp(command, "```sh") == 0 : in_block;
        if (!in_block || !is_batch_command(command))
            continue;
        while (command[strlen(command) - 1] == '\\' && ++i < lines.count)
            command = pool_printf(test_pool, "%s\n%s", command, lines.items[i]);
        Outcome outcome = run_shell("mkdir -p %s && cd %s && %s", folder, folder, command);
        if (outcome.status != 0)
            fail_msg("%s: %s\n%s", page, command, outcome.err);
        count++;
    }
    return count;
}

TEST(every_command_in_the_docs_succeeds)
{
    size_t count = run_page("README.md");
    Texts pages = folder_list(test_pool, source_path("docs"));
    for (size_t i = 0; i < pages.count; i++) {
        if (strcmp(path_extension(pages.items[i]), "md") == 0)
            count += run_page(pool_printf(test_pool, "docs/%s", pages.items[i]));
    }
    assert_true(count > 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_in_the_docs_succeeds),
    };
    return RUN_TESTS(tests);
}

#include "support/command.h"

#include "pkcov/base/number.h"
#include "pkcov/numeric/random.h"

#include <stdio.h>
#include <stdlib.h>

static const char *random_text(Random *random)
{
    static const char *const pieces[] = {"a",  "Z", " ",    "  ", "'", "\"", "$x", "`",
                                         "\\", "é", "日本", ";",  "#", "*",  "-"};
    Texts parts = {0};
    for (size_t i = random_below(random, 25); i > 0; i--)
        texts_add(test_pool, &parts, pieces[random_below(random, COUNT_OF(pieces))]);
    return texts_join(test_pool, parts, "");
}

static const char *without_spaces(const char *text)
{
    return texts_join(test_pool, text_split(test_pool, text, " "), "");
}

TEST(wrapping_keeps_every_word_within_the_width)
{
    for (size_t trial = 0; trial < 1000; trial++) {
        Random random;
        random_start(&random, 1, "wrap", trial);
        const char *text = random_text(&random);
        int width = 2 + (int)random_below(&random, 20);
        Texts lines = text_wrap(test_pool, text, width);
        for (size_t i = 0; i < lines.count; i++)
            assert_true(text_width(lines.items[i]) <= width);
        assert_string_equal(without_spaces(texts_join(test_pool, lines, "")), without_spaces(text));
    }
}

TEST(an_abridged_name_fits_and_keeps_its_end)
{
    assert_string_equal(text_abridged(test_pool, "Créatinine sérique median", 15),
                        "Créatini…median");
    for (size_t trial = 0; trial < 1000; trial++) {
        Random random;
        random_start(&random, 1, "abridge", trial);
        const char *text = random_text(&random);
        int width = 1 + (int)random_below(&random, 30);
        const char *abridged = text_abridged(test_pool, text, width);
        assert_true(text_width(abridged) <= width);
        assert_int_equal(abridged == text, text_width(text) <= width);
    }
}

TEST(a_shell_reads_quoted_text_back_unchanged)
{
    Texts plain = {0};
    Texts quoted = {0};
    for (size_t trial = 0; trial < 200; trial++) {
        Random random;
        random_start(&random, 1, "shell", trial);
        texts_printf(test_pool, &plain, "%s\n", random_text(&random));
        texts_add(test_pool, &quoted,
                  text_for_shell(test_pool, pool_strndup(test_pool, plain.items[trial],
                                                         strlen(plain.items[trial]) - 1)));
    }
    assert_string_equal(run_shell("printf '%%s\\n' %s", texts_join(test_pool, quoted, " ")).out,
                        texts_join(test_pool, plain, ""));
}

TEST(control_characters_and_bad_bytes_never_stay)
{
    const char override[] = {'a', (char)0xe2, (char)0x80, (char)0xae, 'b', 0};
    assert_string_equal(text_printable(test_pool, "a\033[31m\a\xff\xc2\x9b é\n日"),
                        "a?[31m??? é\n日");
    assert_string_equal(text_printable(test_pool, override), "a?b");
    assert_int_equal(text_width("é日e\xcc\x81"), 4);
}

TEST(names_match_in_any_case_and_the_nearest_is_offered)
{
    Texts names = text_split(test_pool, "subjects, correlation ,,Größe", ",");
    assert_int_equal(texts_find(names, "GRÖßE"), 2);
    assert_string_equal(texts_nearest(names, "corelation"), "correlation");
    assert_string_equal(texts_nearest(names, "subj"), "subjects");
    assert_true(list_holds("ab,a", "A") && !list_holds("ab,ba", "a") && !list_holds(NULL, "a"));
}

TEST(fixed_numbers_agree_with_printf)
{
    for (size_t trial = 0; trial < 20000; trial++) {
        Random random;
        random_start(&random, 1, "numbers", trial);
        double value = random_normal(&random) * pow(10, (double)random_below(&random, 8) - 2);
        int decimals = (int)random_below(&random, 6);
        char own[NUMBER_SIZE];
        char expected[NUMBER_SIZE];
        number_fixed(own, value, decimals);
        snprintf(expected, sizeof expected, "%.*f", decimals, value);
        assert_string_equal(own, expected + (expected[0] == '-' && strtod(expected, NULL) == 0));
    }
}

TEST(only_whole_decimal_numbers_parse)
{
    const char *const refused[] = {"", "1x", "0x10", "nan", "inf", "1e999", "1,5", "-", " 1"};
    double value;
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(number_parse(refused[i], &value));
    assert_true(number_parse("-.5e1", &value));
    assert_near(value, -5, 0);
    assert_string_equal(number_text(test_pool, 99.96, 3), "100");
    assert_string_equal(number_text(test_pool, 0.004696, 3), "0.0047");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrapping_keeps_every_word_within_the_width),
        cmocka_unit_test(an_abridged_name_fits_and_keeps_its_end),
        cmocka_unit_test(a_shell_reads_quoted_text_back_unchanged),
        cmocka_unit_test(control_characters_and_bad_bytes_never_stay),
        cmocka_unit_test(names_match_in_any_case_and_the_nearest_is_offered),
        cmocka_unit_test(fixed_numbers_agree_with_printf),
        cmocka_unit_test(only_whole_decimal_numbers_parse),
    };
    return RUN_TESTS(tests);
}

#include "support/check.h"

#include "pkcov/base/ini.h"
#include "pkcov/numeric/random.h"

#include <stdlib.h>

static const char *value_in(const char *text)
{
    Ini ini;
    Error error;
    if (!ini_read_text(test_pool, "a.ini", text, &ini, &error))
        return pool_strdup(test_pool, error.message);
    const IniEntry *entry = ini_entry(ini_section(&ini, "part"), "key");
    return entry ? entry->value : "absent";
}

TEST(a_file_reads_the_same_however_it_was_typed)
{
    const char *const spellings[] = {
        "[part]\nkey = a b\n",
        "\xEF\xBB\xBF[part]\r\nkey=a b\r\n",
        "[part]\rkey: a b",
        "[part]\nkey =\u00a0a b",
        "[ PART ]\n\n  \tKey   =  a b  \n",
        "My scenario: first try\n\n[part]\nkey = a b ; why\n",
        "# note\n[part] ; note\n; note\nkey = a b # why\n",
        "[part]\nother = 1\n    key = \"a b\"\n",
        "[part]\nkey = 'a b' ; why",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        assert_string_equal(value_in(spellings[i]), "a b");
    assert_string_equal(value_in("[part]\nkey = #ID"), "#ID");
    assert_string_equal(value_in("[part]\nkey = A == \"x ;y\" & B == \"#\""),
                        "A == \"x ;y\" & B == \"#\"");
}

TEST(faults_name_their_line)
{
    assert_contains(value_in("\nkey = 1\n"), "a.ini, line 2: this key belongs to no section");
    assert_contains(value_in("[part]\n\nkey 1\n"),
                    "a.ini, line 3: expected [section] or key = value");
    assert_contains(value_in("[part\nkey = 1\n"), "line 1: expected");
    assert_contains(value_in(pool_printf(test_pool, "[part]\nkey = %070000d", 1)),
                    "line 2: the line is over");
    assert_contains(value_in(pool_printf(test_pool, "[%060d]\n", 1)), "line 1: a section's name");
    assert_int_equal(strlen(value_in(pool_printf(test_pool, "[part]\nkey = %060000d", 1))), 60000);
}

TEST(any_value_reads_back_as_written)
{
    static const char alphabet[] = "ab \"';#=[]:\\";
    for (size_t trial = 0; trial < 5000; trial++) {
        Random random;
        random_start(&random, 1, "ini", trial);
        char raw[12] = "";
        for (size_t i = random_below(&random, sizeof raw); i-- > 0;)
            raw[i] = alphabet[random_below(&random, sizeof alphabet - 1)];
        const char *value = text_trimmed(test_pool, raw, strlen(raw));
        char *text = NULL;
        size_t size;
        FILE *stream = open_memstream(&text, &size);
        fputs("[part]\n", stream);
        ini_write(stream, "key", value);
        fclose(stream);
        pool_defer(test_pool, free, text);
        assert_string_equal(value_in(text), value);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_reads_the_same_however_it_was_typed),
        cmocka_unit_test(faults_name_their_line),
        cmocka_unit_test(any_value_reads_back_as_written),
    };
    return RUN_TESTS(tests);
}

/* The quick reader of a trace's lines against the general one. */
#include "traces/formats/common/line_words.h"
#include "tests/unit/support.h"
#include "text/words.h"

#include <glib/gstdio.h>
#include <unistd.h>

/* Most lines are plain. Some are too long to be, and some have one of the oddities. */
static GString *random_text(GRand *random) {
    static const char *const plain[] = {"0", "17", "send", "-555", "1e6", "a\\b", " ", " ", " ", "\t"};
    static const char *const odd[] = {"\r", "\r\n", "# note", "\"two words\"", "\"", "!", "\xc2\xa0", "\xc3\xa9", "\f"};
    GString *text = g_string_new(NULL);
    for (int line = 0; line < 20000; line++) {
        for (int parts = g_rand_int_range(random, 0, line % 10 ? 12 : 90); parts > 0; parts--)
            g_string_append(text, g_rand_int_range(random, 0, 40) ? plain[g_rand_int(random) % G_N_ELEMENTS(plain)]
                                                                  : odd[g_rand_int(random) % G_N_ELEMENTS(odd)]);
        g_string_append_c(text, '\n');
    }
    for (int i = 0; i < RS_LONGEST_PLAIN_LINE / 2 - 1; i++) g_string_prepend(text, i ? "x " : "x\n");
    return g_string_append(text, "no ending");
}

TEST(any_line_has_the_words_that_the_general_reader_finds) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = random_text(random);
    g_autofree char *path = NULL;
    close(g_file_open_tmp("ranksim-XXXXXX", &path, NULL));
    assert_true(g_file_set_contents(path, text->str, (gssize)text->len, NULL));
    g_autoptr(rs_source) quick = rs_source_open_text(path, NULL), general = rs_source_open_text(path, NULL);
    g_unlink(path);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_auto(rs_line_words) found = {0};
    int plain_lines = 0;
    for (char *line; (line = rs_source_line(general));) {
        g_autoptr(GError) error = NULL;
        bool is_valid = rs_split_words(line, words, NULL);
        assert_int_equal(rs_read_line_words(quick, &found, &error), is_valid);
        assert_int_equal(error == NULL, is_valid);
        assert_int_equal(quick->line, general->line);
        assert_true(!is_valid || g_strv_equal((const char *const *)found.words, (const char *const *)words->pdata));
        plain_lines += is_valid && found.words == found.plain_words;
    }
    assert_false(rs_read_line_words(quick, &found, NULL));
    assert_in_range(plain_lines, 10000, 19000);
}

TEST(a_plain_number_has_only_digits_and_cannot_overflow) {
    static const char *const others[] = {
        "", "-1", "+1", "1e3", "1.0", "12x", "9999999999999999999", "18446744073709551617"};
    assert_int_equal(rs_plain_number("0"), 0);
    assert_int_equal(rs_plain_number("0012"), 12);
    assert_int_equal(rs_plain_number("999999999999999999"), INT64_C(999999999999999999));
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) assert_int_equal(rs_plain_number(others[i]), -1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_line_has_the_words_that_the_general_reader_finds),
        cmocka_unit_test(a_plain_number_has_only_digits_and_cannot_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include <errno.h>

#include "base/lines.h"
#include "base/suggest.h"
#include "base/text.h"
#include "unit.h"

static void check_pairs(void (*add)(struct buffer *, const char *), const char *const *pairs)
{
	for (; *pairs; pairs += 2) {
		AUTO(vec_deinit) struct buffer out = {0};
		add(&out, pairs[0]);
		assert_string_equal(buffer_string(&out), pairs[1]);
	}
}

TEST(only_well_formed_printable_text_passes)
{
	/* clang-format off */
	check_pairs(text_add_printable, (const char *[]){
	        "é関\xf0\x9f\x94\xa5", "é関\xf0\x9f\x94\xa5",
	        "\033[m\n\x7f", "\\x1b[m\\x0a\\x7f",
	        "\xc2\x9b", "\\xc2\\x9b",                     /* a C1 control */
	        "\xc0\xaf", "\\xc0\\xaf",                     /* overlong */
	        "\xed\xa0\x80", "\\xed\\xa0\\x80",            /* a surrogate */
	        "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80",   /* beyond Unicode */
	        "\xe9\x96", "\\xe9\\x96",                     /* cut short */
	        NULL});
	/* clang-format on */
}

TEST(any_byte_anywhere_decides_whether_text_is_plain)
{
	for (size_t at = 0; at < 19; at++) {
		for (int byte = 0; byte <= UINT8_MAX; byte++) {
			char text[] = "~ ~ ~ ~ abcdefgh ~ ";
			text[at] = (char)byte;
			assert_int_equal(text_is_plain(text, 19), byte >= ' ' && byte <= '~');
		}
	}
}

TEST(shell_words_are_quoted_where_needed)
{
	check_pairs(text_add_shell_word, (const char *[]){"-O2", "-O2", "", "''", "$x y", "'$x y'",
	                                                  "it's", "'it'\\''s'", NULL});
}

TEST(lines_read_alike_however_they_were_saved)
{
	const char *const files[] = {"a\n\n# c\nb\n", "a \r\n\r\n# c\r\nb\r\n", "a\r\r# c\rb\r",
	                             "\xef\xbb\xbf\x61\n\t\n#\nb"};
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		AUTO(lines_deinit)
		struct lines lines =
		        lines_over((struct bytes){(const uint8_t *)files[i], strlen(files[i])});
		assert_string_equal(lines_next_data(&lines), "a");
		assert_string_equal(lines_next_data(&lines), "b");
		assert_int_equal(lines.unterminated, i == 3);
		assert_error_holds(lines_error(&lines, "bad"), "line 4: bad");
		assert_null(lines_next(&lines));
	}
}

TEST(numbers_that_do_not_fit_are_not_scanned)
{
	uint64_t value = 0;
	char *most = "18446744073709551615a", *more = "18446744073709551616", *hex = "fFg";
	assert_true(scan_number(&most, 10, &value) && value == UINT64_MAX && equal(most, "a"));
	assert_false(scan_number(&more, 10, &value) || scan_number(&most, 10, &value));
	assert_true(scan_number(&hex, 16, &value) && value == 0xff && equal(hex, "g"));
}

static void add_suggestion(struct buffer *out, const char *typed)
{
	const char *const known[] = {"record", "report", "parse_all_arguments", "parse_arguments",
	                             "ls"};
	struct suggestion suggestion = {.typed = typed};
	for (size_t i = 0; i < COUNT_OF(known); i++)
		suggestion_offer(&suggestion, known[i]);
	buffer_add_string(out, suggestion.best ? suggestion.best : "");
}

TEST(suggestions_are_slips_or_parts)
{
	check_pairs(add_suggestion,
	            (const char *[]){"reprot", "report", "recod", "record", "REPORT", "report",
	                             "argum", "parse_arguments", "xz", "", "unrelated", "", NULL});
}

TEST(errors_gather_context)
{
	assert_null(error_wrap(NULL, "nothing"));
	errno = ENOENT;
	AUTO(error_destroy)
	struct error *error =
	        error_wrap(error_hint(error_errno("open %d", 1), "try %d", 2), "step %d", 3);
	assert_string_equal(error->message, "step 3: open 1: No such file or directory");
	assert_string_equal(error->hint, "try 2");
	assert_int_equal(error->number, ENOENT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	        cmocka_unit_test(only_well_formed_printable_text_passes),
	        cmocka_unit_test(any_byte_anywhere_decides_whether_text_is_plain),
	        cmocka_unit_test(shell_words_are_quoted_where_needed),
	        cmocka_unit_test(lines_read_alike_however_they_were_saved),
	        cmocka_unit_test(numbers_that_do_not_fit_are_not_scanned),
	        cmocka_unit_test(suggestions_are_slips_or_parts),
	        cmocka_unit_test(errors_gather_context),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}

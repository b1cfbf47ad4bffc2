#include <sys/stat.h>

#include "base/file.h"
#include "base/output.h"
#include "unit.h"

static char folder[] = "/tmp/truprof-test-XXXXXX";

static int enter_folder(__attribute__((unused)) void **state)
{
	return mkdtemp(folder) ? chdir(folder) : -1;
}

/* Fails if a test has left anything behind. */
static int remove_folder(__attribute__((unused)) void **state)
{
	return rmdir(folder);
}

static void start(struct output *output, const char *text)
{
	assert_no_error(output_init(output, "out", 0600));
	fputs(text, output->stream);
	assert_no_error(output_flush(output));
}

static void assert_text(const char *path, const char *expected)
{
	AUTO(free) char *text = file_text(path);
	assert_string_equal(text ? text : "absent", expected);
}

TEST(an_output_takes_its_name_only_when_published)
{
	AUTO(output_deinit) struct output first = {0}, abandoned = {0}, second = {0};
	start(&first, "first");
	assert_text("out", "absent");
	assert_no_error(output_finish(&first));
	start(&abandoned, "abandoned");
	output_deinit(&abandoned);
	assert_text("out", "first");
	start(&second, "second");
	assert_no_error(output_publish(&second, true));
	assert_text("out", "second");
	assert_text("out.old", "first");
	assert_int_equal(unlink("out") | unlink("out.old"), 0);
}

TEST(a_mapped_file_that_shrinks_reads_as_zeros_and_spoils_outputs)
{
	/* cmocka takes the signal over during each test, and the first mapping takes it back. */
	AUTO(output_deinit) struct output output = {0};
	start(&output, "text");
	assert_no_error(output_finish(&output));
	AUTO(file_contents_deinit) struct file_contents file = {0};
	assert_no_error(file_contents_read("out", &file));
	assert_memory_equal(file.bytes.at, "text", 4);
	assert_int_equal(truncate("out", 0), 0);
	assert_memory_equal(file.bytes.at, "\0\0\0\0", 4);

	file_contents_deinit(&file);
	AUTO(output_deinit) struct output spoilt = {0};
	start(&spoilt, "made of zeros");
	assert_error_holds(output_finish(&spoilt), "out was truncated while it was being read");
	assert_text("out", "");
	assert_int_equal(unlink("out"), 0);
}

TEST(a_pipe_is_read_to_its_end_but_never_opened_as_a_binary)
{
	int ends[2], fd;
	assert_int_equal(pipe(ends), 0);
	assert_int_equal(write(ends[1], "text", 4), 4);
	close(ends[1]);
	AUTO(file_contents_deinit) struct file_contents file = {0};
	assert_no_error(file_contents_from_fd(ends[0], "pipe", &file));
	assert_int_equal(file.bytes.size, 4);
	close(ends[0]);
	assert_int_equal(mkfifo("pipe", 0600), 0);
	assert_error_holds(file_open_regular("pipe", &fd), "not a regular file");
	assert_int_equal(unlink("pipe"), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	        cmocka_unit_test(an_output_takes_its_name_only_when_published),
	        cmocka_unit_test(a_mapped_file_that_shrinks_reads_as_zeros_and_spoils_outputs),
	        cmocka_unit_test(a_pipe_is_read_to_its_end_but_never_opened_as_a_binary),
	};
	return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}

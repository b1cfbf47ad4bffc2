/* The files in which a JIT compiler names its code. */
#include "process/jit/readers.h"
#include "targets.h"

static void use_up(struct jit_table *table)
{
	jit_table_index(table);
	vec_each (code, &table->codes) {
		if (code->start == code->end)
			continue;
		uint64_t address = code->start + (code->end - code->start) / 2;
		const struct jit_code *found = jit_table_at(table, address, code->time);
		if (!found || !jit_table_tenants(table, address).latest)
			abort();
		const struct jit_line *line = jit_table_line(table, found, address);
		if (line && line->file != NO_ID)
			fputs(interned(&table->texts, line->file), fuzz_sink);
	}
	jit_table_deinit(table);
}

void fuzz_jitdump(struct bytes input)
{
	struct jit_table table = {0};
	bool monotonic;
	error_destroy(jit_read_dump(input, &table, &monotonic));
	use_up(&table);
}

void fuzz_perf_map(struct bytes input)
{
	struct jit_table table = {0};
	error_destroy(jit_read_perf_map(input, &table));
	use_up(&table);
}

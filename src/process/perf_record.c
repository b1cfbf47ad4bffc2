#include "process/perf_record.h"

#include <sys/sysmacros.h>

/* Newer than the oldest headers that we build with. */
enum { FORMAT_LOST = 1 << 4, MISC_MMAP_BUILD_ID = 1 << 14, BRANCH_COUNTERS = 1 << 19 };
enum { WORD = 8, BRANCH_SIZE = 24, BUILD_ID_ROOM = 20 };

static size_t words_for(uint64_t present, uint64_t fields)
{
	return __builtin_popcountll(present & fields);
}

uint64_t perf_record_time(const struct perf_layout *layout, const struct perf_record *record)
{
	uint64_t type = layout->sample_type;
	if (!(type & PERF_SAMPLE_TIME) ||
	    (record->type != PERF_RECORD_SAMPLE && !layout->sample_id_all))
		return UNKNOWN;
	struct cursor in = record->body;
	if (record->type == PERF_RECORD_SAMPLE)
		cursor_skip(&in, WORD * words_for(type, PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP |
		                                                PERF_SAMPLE_TID));
	else
		cursor_seek(&in,
		            in.size - WORD * words_for(type, PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
		                                                     PERF_SAMPLE_STREAM_ID |
		                                                     PERF_SAMPLE_CPU |
		                                                     PERF_SAMPLE_IDENTIFIER));
	uint64_t time = cursor_u64(&in);
	return in.failed ? UNKNOWN : time;
}

static struct task_ids read_task(struct cursor *in)
{
	uint32_t pid = cursor_u32(in);
	return (struct task_ids){pid, cursor_u32(in)};
}

static void skip_items(struct cursor *in, uint64_t count, size_t size)
{
	cursor_skip(in, count > cursor_left(in) ? UINT64_MAX : count * size);
}

static void skip_counts(const struct perf_layout *layout, struct cursor *in)
{
	uint64_t format = layout->read_format;
	uint64_t members = format & PERF_FORMAT_GROUP ? cursor_u64(in) : 1;
	cursor_skip(in, WORD * words_for(format, PERF_FORMAT_TOTAL_TIME_ENABLED |
	                                                 PERF_FORMAT_TOTAL_TIME_RUNNING));
	skip_items(in, members, WORD * (1 + words_for(format, PERF_FORMAT_ID | FORMAT_LOST)));
}

static void skip_branches(const struct perf_layout *layout, struct cursor *in)
{
	uint64_t count = cursor_u64(in);
	cursor_skip(in, layout->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX ? WORD : 0);
	skip_items(in, count,
	           BRANCH_SIZE + (layout->branch_sample_type & BRANCH_COUNTERS ? WORD : 0));
}

static void read_call_chain(struct cursor *in, bool in_kernel, struct perf_sample *ret)
{
	bool is_return = false;
	for (uint64_t left = cursor_u64(in); left > 0 && !in->failed; left--) {
		uint64_t address = cursor_u64(in);
		if (address >= PERF_CONTEXT_MAX)
			in_kernel =
			        address != PERF_CONTEXT_USER && address != PERF_CONTEXT_GUEST_USER;
		else
			vec_push(&ret->frames, {address, in_kernel, is_return});
		is_return = address < PERF_CONTEXT_MAX;
	}
}

static void read_user_state(const struct perf_layout *layout, struct cursor *in,
                            struct perf_sample *ret)
{
	uint64_t abi = layout->sample_type & PERF_SAMPLE_REGS_USER ? cursor_u64(in)
	                                                           : PERF_SAMPLE_REGS_ABI_NONE;
	const struct register_layout *registers = NULL;
	if (abi != PERF_SAMPLE_REGS_ABI_NONE) {
		registers = register_layout_for(layout->machine,
		                                abi == PERF_SAMPLE_REGS_ABI_32 ? 4 : 8);
		registers_from_perf(registers, layout->user_registers, in, &ret->raw.registers);
	}
	if (!(layout->sample_type & PERF_SAMPLE_STACK_USER))
		return;
	struct bytes copy = cursor_bytes(in, cursor_u64(in));
	uint64_t filled = copy.size ? cursor_u64(in) : 0;
	if (!registers || !register_known(&ret->raw.registers, registers->stack_pointer))
		return;
	ret->stack = (struct thread_memory){
	        .window_address = ret->raw.registers.value[registers->stack_pointer],
	        .window = {copy.at, MIN(filled, copy.size)},
	};
	ret->raw.layout = registers;
	ret->raw.memory = &ret->stack;
}

bool perf_record_read_sample(const struct perf_layout *layout, const struct perf_record *record,
                             struct perf_sample *ret)
{
	uint64_t type = layout->sample_type;
	struct cursor in = record->body;
	struct raw_sample *raw = &ret->raw;
	unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	bool in_kernel = mode != PERF_RECORD_MISC_USER && mode != PERF_RECORD_MISC_GUEST_USER;
	raw->layout = NULL;
	ret->frames.count = 0;

	cursor_skip(&in, WORD * words_for(type, PERF_SAMPLE_IDENTIFIER));
	uint64_t pc = type & PERF_SAMPLE_IP ? cursor_u64(&in) : 0;
	raw->task = type & PERF_SAMPLE_TID ? read_task(&in) : (struct task_ids){NO_ID, NO_ID};
	raw->time = type & PERF_SAMPLE_TIME ? cursor_u64(&in) : UNKNOWN;
	cursor_skip(&in, WORD * words_for(type, PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |
	                                                PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU));
	raw->weight = type & PERF_SAMPLE_PERIOD ? cursor_u64(&in) : layout->period;
	if (type & PERF_SAMPLE_READ)
		skip_counts(layout, &in);
	if (type & PERF_SAMPLE_CALLCHAIN)
		read_call_chain(&in, in_kernel, ret);
	if (type & PERF_SAMPLE_RAW)
		cursor_skip(&in, cursor_u32(&in));
	if (type & PERF_SAMPLE_BRANCH_STACK)
		skip_branches(layout, &in);
	read_user_state(layout, &in, ret);

	/* With registers, the walk supplies the frames in user mode. */
	while (raw->layout && ret->frames.count && !vec_last(&ret->frames)->in_kernel)
		ret->frames.count--;
	if (!ret->frames.count && (in_kernel || !raw->layout))
		vec_push(&ret->frames, {pc, in_kernel, false});
	raw->frames = ret->frames.at;
	raw->frame_count = ret->frames.count;
	/* A task with no state in user mode has no callers there. */
	raw->frames_are_whole = !raw->layout && in_kernel && (type & PERF_SAMPLE_STACK_USER);
	return !in.failed;
}

static void convert_mapping(const struct perf_layout *layout, const struct perf_record *record,
                            struct converter *converter)
{
	struct cursor in = record->body;
	struct raw_mapping mapping = {.pid = read_task(&in).pid,
	                              .time = perf_record_time(layout, record)};
	mapping.start = cursor_u64(&in);
	mapping.end = mapping.start + cursor_u64(&in);
	mapping.offset = cursor_u64(&in);
	if (record->type == PERF_RECORD_MMAP2) {
		if (record->misc & MISC_MMAP_BUILD_ID) {
			size_t size = cursor_u8(&in);
			cursor_skip(&in, 3);
			mapping.build_id = cursor_bytes(&in, BUILD_ID_ROOM);
			mapping.build_id.size = MIN(mapping.build_id.size, size);
		} else {
			uint32_t major = cursor_u32(&in), minor = cursor_u32(&in);
			mapping.device = makedev(major, minor);
			mapping.inode = cursor_u64(&in);
			mapping.generation = cursor_u64(&in);
		}
		cursor_skip(&in, WORD); /* protection and flags */
	}
	mapping.path = cursor_string(&in);
	if (!in.failed && !(record->misc & PERF_RECORD_MISC_MMAP_DATA))
		converter_map(converter, &mapping);
}

void perf_record_convert(const struct perf_layout *layout, const struct perf_record *record,
                         struct converter *converter)
{
	struct cursor in = record->body;
	if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2) {
		convert_mapping(layout, record, converter);
	} else if (record->type == PERF_RECORD_COMM) {
		struct task_ids task = read_task(&in);
		(record->misc & PERF_RECORD_MISC_COMM_EXEC ? tasks_exec : tasks_rename)(
		        &converter->tasks, task, cursor_string(&in));
	} else if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT) {
		struct task_ids task, parent;
		task.pid = cursor_u32(&in);
		parent.pid = cursor_u32(&in);
		task.tid = cursor_u32(&in);
		parent.tid = cursor_u32(&in);
		if (record->type == PERF_RECORD_FORK)
			tasks_fork(&converter->tasks, task, parent);
		else
			tasks_exit(&converter->tasks, task);
	}
}

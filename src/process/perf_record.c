#include "process/perf_record.h"

#include <sys/sysmacros.h>

/* Newer than the oldest headers that we build with. */
enum { MISC_MMAP_BUILD_ID = 1 << 14, BRANCH_COUNTERS = 1 << 19 };
enum { WORD = 8, BRANCH_SIZE = 24, BUILD_ID_ROOM = 20 };

#define TIMES_OF_COUNTS (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* The size of those of `fields` that are present, each being a word. */
static size_t size_of(uint64_t present, uint64_t fields)
{
	size_t size = 0;
	for (uint64_t bits = present & fields; bits; bits &= bits - 1)
		size += WORD;
	return size;
}

/*
 * A field that comes after `before` in a sample, and before `after` at the end of any other record.
 */
static uint64_t read_common(const struct perf_layout *layout, const struct perf_record *record,
                            uint64_t before, uint64_t after, uint64_t absent)
{
	struct cursor in = record->body;
	if (record->type == PERF_RECORD_SAMPLE)
		cursor_skip(&in, size_of(layout->sample_type, before));
	else if (layout->sample_id_all)
		cursor_seek(&in, in.size - WORD - size_of(layout->sample_type, after));
	else
		return absent;
	uint64_t value = cursor_u64(&in);
	return in.failed ? absent : value;
}

uint64_t perf_record_time(const struct perf_layout *layout, const struct perf_record *record)
{
	if (!(layout->sample_type & PERF_SAMPLE_TIME))
		return UNKNOWN;
	return read_common(
	        layout, record, PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID,
	        PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER,
	        UNKNOWN);
}

uint64_t perf_record_id(const struct perf_layout *layout, const struct perf_record *record)
{
	if (layout->sample_type & PERF_SAMPLE_IDENTIFIER)
		return read_common(layout, record, 0, 0, 0);
	if (!(layout->sample_type & PERF_SAMPLE_ID))
		return 0;
	return read_common(layout, record,
	                   PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR,
	                   PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU, 0);
}

static struct task_ids read_task(struct cursor *in)
{
	uint32_t pid = cursor_u32(in);
	return (struct task_ids){pid, cursor_u32(in)};
}

static struct cursor read_items(struct cursor *in, uint64_t count, size_t size)
{
	return cursor_part(in, count > UINT32_MAX ? UINT64_MAX : count * size);
}

static struct cursor read_counts(const struct perf_layout *layout, struct cursor *in)
{
	uint64_t format = layout->read_format;
	size_t size = WORD + size_of(format, PERF_FORMAT_ID | PERF_FORMAT_LOST_COUNT);
	if (!(format & PERF_FORMAT_GROUP))
		return cursor_part(in, size + size_of(format, TIMES_OF_COUNTS));
	uint64_t members = cursor_u64(in);
	cursor_skip(in, size_of(format, TIMES_OF_COUNTS));
	return read_items(in, members, size);
}

bool perf_sample_next_count(const struct perf_layout *layout, struct perf_sample *sample,
                            uint64_t *id, uint64_t *value)
{
	uint64_t format = layout->read_format;
	*value = cursor_u64(&sample->counts);
	cursor_skip(&sample->counts,
	            format & PERF_FORMAT_GROUP ? 0 : size_of(format, TIMES_OF_COUNTS));
	*id = cursor_u64(&sample->counts);
	cursor_skip(&sample->counts, size_of(format, PERF_FORMAT_LOST_COUNT));
	return !sample->counts.failed;
}

static struct cursor read_branches(const struct perf_layout *layout, struct cursor *in)
{
	uint64_t count = cursor_u64(in);
	cursor_skip(in, size_of(layout->branch_sample_type, PERF_SAMPLE_BRANCH_HW_INDEX));
	struct cursor branches = read_items(in, count, BRANCH_SIZE);
	read_items(in, count, size_of(layout->branch_sample_type, BRANCH_COUNTERS));
	return branches;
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

/* Gives whether the task has a state in user mode, usable or not. */
static bool read_user_state(const struct perf_layout *layout, struct cursor *in,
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
		return true;
	struct bytes copy = cursor_bytes(in, cursor_u64(in));
	uint64_t filled = copy.size ? cursor_u64(in) : 0;
	if (!registers || !register_known(&ret->raw.registers, registers->stack_pointer))
		return abi != PERF_SAMPLE_REGS_ABI_NONE;
	ret->stack = (struct thread_memory){
	        .window_address = ret->raw.registers.value[registers->stack_pointer],
	        .window = {copy.at, MIN(filled, copy.size)},
	};
	ret->raw.layout = registers;
	ret->raw.memory = &ret->stack;
	return true;
}

bool perf_record_read_sample(const struct perf_layout *layout, const struct perf_record *record,
                             struct perf_sample *ret)
{
	uint64_t type = layout->sample_type;
	struct cursor in = record->body;
	struct raw_sample *raw = &ret->raw;
	unsigned mode = perf_record_mode(record);
	bool in_kernel = mode != PERF_RECORD_MISC_USER && mode != PERF_RECORD_MISC_GUEST_USER;
	raw->layout = NULL;
	ret->frames.count = 0;

	cursor_skip(&in, size_of(type, PERF_SAMPLE_IDENTIFIER));
	uint64_t pc = type & PERF_SAMPLE_IP ? cursor_u64(&in) : 0;
	raw->task = type & PERF_SAMPLE_TID ? read_task(&in) : (struct task_ids){NO_ID, NO_ID};
	raw->time = type & PERF_SAMPLE_TIME ? cursor_u64(&in) : UNKNOWN;
	cursor_skip(&in, size_of(type, PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
	                                       PERF_SAMPLE_CPU));
	raw->weight = type & PERF_SAMPLE_PERIOD ? cursor_u64(&in) : layout->period;
	if (type & PERF_SAMPLE_READ)
		ret->counts = read_counts(layout, &in);
	if (type & PERF_SAMPLE_CALLCHAIN)
		read_call_chain(&in, in_kernel, ret);
	if (type & PERF_SAMPLE_RAW)
		cursor_skip(&in, cursor_u32(&in));
	if (type & PERF_SAMPLE_BRANCH_STACK)
		ret->branches = read_branches(layout, &in);
	bool has_user_state = read_user_state(layout, &in, ret);

	/* With registers, the walk supplies the frames in user mode. */
	while (raw->layout && ret->frames.count && !vec_last(&ret->frames)->in_kernel)
		ret->frames.count--;
	if (!ret->frames.count && (in_kernel || !raw->layout))
		vec_push(&ret->frames, {pc, in_kernel, false});
	raw->frames = ret->frames.at;
	raw->frame_count = ret->frames.count;
	/* A task with no state in user mode has no callers there. */
	raw->frames_are_whole = in_kernel && !has_user_state;
	return !in.failed;
}

bool perf_record_read_mapping(const struct perf_layout *layout, const struct perf_record *record,
                              struct raw_mapping *ret)
{
	if (record->type != PERF_RECORD_MMAP && record->type != PERF_RECORD_MMAP2)
		return false;
	struct cursor in = record->body;
	*ret = (struct raw_mapping){.pid = read_task(&in).pid,
	                            .time = perf_record_time(layout, record)};
	ret->start = cursor_u64(&in);
	ret->end = ret->start + cursor_u64(&in);
	ret->offset = cursor_u64(&in);
	if (record->type == PERF_RECORD_MMAP2) {
		if (record->misc & MISC_MMAP_BUILD_ID) {
			size_t size = cursor_u8(&in);
			cursor_skip(&in, 3);
			ret->build_id = cursor_bytes(&in, BUILD_ID_ROOM);
			ret->build_id.size = MIN(ret->build_id.size, size);
		} else {
			uint32_t major = cursor_u32(&in), minor = cursor_u32(&in);
			ret->device = makedev(major, minor);
			ret->inode = cursor_u64(&in);
			ret->generation = cursor_u64(&in);
		}
		cursor_skip(&in, WORD); /* protection and flags */
	}
	ret->path = cursor_string(&in);
	return !in.failed && !(record->misc & PERF_RECORD_MISC_MMAP_DATA);
}

void perf_record_convert(const struct perf_layout *layout, const struct perf_record *record,
                         struct converter *converter)
{
	struct cursor in = record->body;
	struct raw_mapping mapping;
	if (perf_record_read_mapping(layout, record, &mapping)) {
		converter_map(converter, &mapping);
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

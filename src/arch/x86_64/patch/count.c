/* A stub does arc_table_find's test of the latest arc. The rest of the search is a routine. */
#include "arch/x86_64/patch/count.h"

#include "arch/x86_64/patch/move.h"
#include "arch/x86_64/patch/routines.h"
#include "base/arc_table.h"

enum { GS = PREFIX_GS, OPCODE_JNE = 0x75, OPCODE_PUSH = 0x50, OPCODE_POP = 0x58, MISS_SIZE = 12 };

/** One count being written. */
struct count {
	struct writer *writer;
	uint32_t tag;
	struct bytes jump; /* the indirect jump whose target is part of the key, if any */
	struct kept kept;
	uint8_t depth;
	uint32_t start, miss;
};

static void move_stack(struct count *count, int growth, uint8_t flags)
{
	count->depth += growth;
	emit_spot(count->writer, count->depth, SPOT_COUNTING | flags);
}

static void push(struct count *count, unsigned reg, uint8_t flags)
{
	EMIT(count->writer, OPCODE_PUSH + reg);
	move_stack(count, 8, flags);
}

static void pop(struct count *count, unsigned reg)
{
	EMIT(count->writer, OPCODE_POP + reg);
	move_stack(count, -8, 0);
}

/* A short jump may be written over the first instruction while threads run, so that is no shorter.
 */
static void begin(struct count *count)
{
	count->start = emit_offset(count->writer);
	move_stack(count, 0, SPOT_PRISTINE);
	if (!count->kept.red_zone) {
		EMIT(count->writer, 0x40); /* an idle prefix of the push that follows */
		return;
	}
	if (count->kept.flags)
		EMIT(count->writer, 0x48, 0x8d, 0x64, 0x24, -RED_ZONE); /* lea -128(%rsp),%rsp */
	else
		EMIT(count->writer, 0x48, 0x83, 0xc4, -RED_ZONE); /* add $-128,%rsp */
	move_stack(count, RED_ZONE, SPOT_PRISTINE);
}

static void finish(struct count *count)
{
	struct writer *writer = count->writer;
	if (count->kept.red_zone && count->kept.flags)
		EMIT(writer, 0x48, 0x8d, 0xa4, 0x24, U32(RED_ZONE)); /* lea 128(%rsp),%rsp */
	else if (count->kept.red_zone)
		EMIT(writer, 0x48, 0x83, 0xec, -RED_ZONE); /* sub $-128,%rsp */
	vec_push(&writer->plan->counts, count->start);
	vec_push(&writer->plan->counts, emit_offset(writer));
}

/* It comes before the count's start, out of the way of the usual path. Its jump is set later. */
static void emit_miss(struct count *count)
{
	struct writer *writer = count->writer;
	size_t saved = 2 + (count->jump.size > 0) + count->kept.flags;
	count->miss = emit_offset(writer);
	emit_spot(writer, count->kept.red_zone * RED_ZONE + 8 * saved, SPOT_COUNTING);
	EMIT(writer, 0xb8, U32(count->tag), OPCODE_CALL); /* mov $tag,%eax */
	emit_operand(writer,
	             count->jump.size ? x86_64_routines.find_with_target : x86_64_routines.find);
	EMIT(writer, OPCODE_SHORT_JUMP, 0);
}

static void miss_unless_equal(const struct count *count)
{
	uint8_t distance = count->miss - (emit_offset(count->writer) + SHORT_JUMP_SIZE);
	EMIT(count->writer, OPCODE_JNE, distance);
}

static void emit_increment(const struct count *count)
{
	struct writer *writer = count->writer;
	uint32_t salt = arc_hash((struct arc_key){.tag = count->tag});
	if (count->depth <= INT8_MAX)
		EMIT(writer, 0x48, 0x8b, 0x4c, 0x24, count->depth); /* mov depth(%rsp),%rcx */
	else
		EMIT(writer, 0x48, 0x8b, 0x8c, 0x24, U32(count->depth));
	if (count->jump.size)
		EMIT(writer, 0x69, 0xc2, U32(ARC_HASH_FACTOR), /* imul $factor,%edx,%eax */
		     0x8d, 0x84, 0x08, U32(salt));             /* lea salt(%rax,%rcx),%eax */
	else
		EMIT(writer, 0x8d, 0x81, U32(salt)); /* lea salt(%rcx),%eax */
	_Static_assert(ARC_BUCKETS == 1 << 16 && sizeof(struct arc_bucket) == 8, "as used here");
	EMIT(writer, 0x0f, 0xb7, 0xc0, /* movzwl %ax,%eax; mov %gs:buckets(,%rax,8),%eax */
	     GS, 0x8b, 0x04, 0xc5, U32(offsetof(struct arc_table, buckets[0].latest)));
	EMIT(writer, GS, 0x48, 0x3b, 0x48,
	     offsetof(struct arc, key.from)); /* cmp from(%rax),%rcx */
	miss_unless_equal(count);
	if (count->jump.size) {
		EMIT(writer, GS, 0x48, 0x3b, 0x50, offsetof(struct arc, key.to)); /* ...,%rdx */
		miss_unless_equal(count);
	}
	EMIT(writer, GS, 0x81, 0x78, offsetof(struct arc, key.tag), U32(count->tag)); /* cmpl */
	miss_unless_equal(count);
	uint32_t miss_end = count->miss + MISS_SIZE;
	writer->plan->stubs.at[miss_end - 1] = emit_offset(writer) - miss_end;
	_Static_assert(offsetof(struct arc, count) == 0, "as used here");
	EMIT(writer, GS, 0x48, 0xff, 0x00); /* incq %gs:(%rax) */
}

static void emit_whole_count(struct count *count)
{
	struct writer *writer = count->writer;
	begin(count);
	push(count, X86_AX, SPOT_PRISTINE);
	push(count, X86_CX, count->jump.size ? SPOT_PRISTINE : 0);
	if (count->jump.size) {
		push(count, X86_DX, SPOT_PRISTINE);
		emit_jump_target(writer, count->jump);
		move_stack(count, 0, 0);
	}
	if (count->kept.flags) {
		EMIT(writer, 0x9f, 0x0f, 0x90, 0xc0); /* lahf; seto %al: popf is far slower */
		push(count, X86_AX, 0);
	}
	emit_increment(count);
	if (count->kept.flags) {
		pop(count, X86_AX);
		EMIT(writer, 0x04, 0x7f, 0x9e); /* add $127,%al; sahf */
	}
	if (count->jump.size)
		pop(count, X86_DX);
	pop(count, X86_CX);
	pop(count, X86_AX);
	finish(count);
}

static uint32_t add_probe(struct writer *writer, struct probe probe)
{
	vec_push(&writer->plan->probes, probe);
	return writer->first_tag + writer->plan->probes.count - 1;
}

uint32_t emit_count(struct writer *writer, struct probe probe, struct kept kept)
{
	enum { ALIGNMENT = 32 };
	struct count count = {writer, add_probe(writer, probe), .kept = kept};
	size_t filling = -(emit_offset(writer) + MISS_SIZE) % ALIGNMENT;
	vec_grow(&writer->plan->stubs, emit_offset(writer) + filling, 0xcc);
	emit_miss(&count);
	emit_whole_count(&count);
	return count.start;
}

void emit_jump_count(struct writer *writer, struct probe probe, struct bytes code)
{
	struct count count = {writer, add_probe(writer, probe), code, .kept = {true, true}};
	emit_spot(writer, 0, SPOT_COUNTING | SPOT_PRISTINE);
	EMIT(writer, OPCODE_SHORT_JUMP, MISS_SIZE);
	emit_miss(&count);
	emit_whole_count(&count);
}

void emit_watch(struct writer *writer, enum patch_watch watch)
{
	struct count count = {writer, .kept = {true, true}};
	begin(&count);
	/* A step could swallow the call to the tracer. */
	vec_last(&writer->plan->spots)->flags |= SPOT_NO_STEP;
	EMIT(writer, OPCODE_CALL);
	emit_operand(writer, watch == WATCH_ALWAYS ? x86_64_routines.ring
	                                           : x86_64_routines.ring_for_system_call);
	finish(&count);
}

#include "capture/calls/subject.h"

#include "base/sorted.h"
#include "binary/dynamic.h"
#include "binary/symbols.h"
#include "unwind/cfi.h"

static void add_regions(struct subject *subject)
{
	const struct binary *binary = subject->object->binary;
	subject->span.start = UINT64_MAX;
	vec_each (segment, &binary->segments) {
		if (segment->type != PT_LOAD)
			continue;
		struct elf_addr start = {segment->address};
		vec_push(&subject->code.regions, {start.value, binary_bytes_at(binary, start)});
		subject->span.start = MIN(subject->span.start, start.value);
		subject->span.end = MAX(subject->span.end, start.value + segment->memory_size);
	}
}

static void add_pointer(struct patch_input *code, uint64_t address)
{
	if (address >= code->extents.at[0].start && address < vec_last(&code->extents)->end)
		vec_push(&code->pointers, address);
}

static void add_relocation(const struct relocation *relocation, void *code)
{
	add_pointer(code, relocation->addend);
}

static void add_words(struct subject *subject, struct patch_region region)
{
	const struct range *code = NULL;
	uint64_t word, end = region.address + region.bytes.size;
	for (uint64_t at = region.address & -sizeof(word); at + sizeof(word) <= end;
	     at += sizeof(word)) {
		if ((code = vec_covering(&subject->object->binary->code, at))) {
			at = (code->end - 1) & -sizeof(word);
		} else if (at >= region.address) {
			memcpy(&word, region.bytes.at + (at - region.address), sizeof(word));
			add_pointer(&subject->code, word);
		}
	}
}

static void add_pointers(struct subject *subject)
{
	enum { DT_PACKED_RELOCATIONS = 36 };
	const struct binary *binary = subject->object->binary;
	AUTO(vec_deinit) symbol_vec exports = {0};
	symbols_read(binary, SHT_DYNSYM, &exports);
	vec_each (symbol, &exports) {
		add_pointer(&subject->code, symbol->address);
		if (symbol->section != SHN_UNDEF && equal(symbol->name, "_r_debug"))
			subject->loader_state = symbol->address;
	}
	relocations_each(binary, add_relocation, &subject->code);
	/* In these, pointers stand in the data with no relocation to list them. */
	if (binary->type == ET_EXEC || dynamic_value(binary, DT_PACKED_RELOCATIONS))
		vec_each (region, &subject->code.regions)
			add_words(subject, *region);
}

static bool in_frame(void *frames, uint64_t address)
{
	const struct register_layout *layout = register_layout_for(host_machine(), sizeof(void *));
	struct fde fde;
	struct rule_draft draft;
	return frames && frame_table_find(frames, (struct elf_addr){address}, &fde) &&
	       cfi_rule_at(frames, &fde, (struct elf_addr){address}, &draft) &&
	       (draft.rule.cfa_register != layout->stack_pointer ||
	        draft.rule.cfa_offset != layout->word_size);
}

static const char *find_problem(const struct subject *subject, const struct patcher *patcher)
{
	const struct binary *binary = subject->object->binary;
	if (dynamic_value(binary, DT_FLAGS) & DF_TEXTREL)
		return "the loader changes its code";
	if (subject->span.end - subject->span.start > patcher->reach / 4 * 3)
		return "it is too large for a jump to span";
	return NULL;
}

static void plan(struct subject *subject, const struct patcher *patcher)
{
	struct patch_input *code = &subject->code;
	add_pointers(subject);
	AUTO(frame_table_destroy)
	struct frame_table *frames = frame_table_create(subject->object->binary, FRAMES_EH);
	struct fde fde;
	for (size_t position = 0; frames && frame_table_next(frames, &position, &fde);)
		frame_table_landing_pads(frames, &fde, &code->pointers);
	code->stays_low = subject->object->binary->type == ET_EXEC;
	code->in_frame = in_frame;
	code->context = frames;
	patcher->plan(code, subject->first_tag, &subject->plan);
	vec_deinit(&code->pointers);
	vec_each (function, &code->functions) {
		struct range *slots = &subject->slots;
		if (!function->slot)
			continue;
		slots->start = slots->end ? MIN(slots->start, function->slot) : function->slot;
		slots->end = MAX(slots->end, function->slot + sizeof(uint64_t));
	}
	if (subject->slots.start < subject->span.start || subject->slots.end > subject->span.end)
		subject->slots = (struct range){0};
}

struct subject *subjects_get(struct subjects *subjects, const struct session *session,
                             struct object *object)
{
	uint32_t *id = map_slot(&subjects->by_object, (uintptr_t)object);
	if (*id != NO_ID)
		return subjects->all.at[*id];
	struct subject *subject = NEW(struct subject);
	*subject = (struct subject){object, *id = subjects->all.count, subjects->function_count,
	                            subjects->tag_count + 1};
	vec_push(&subjects->all, subject);
	add_regions(subject);
	subject_choose(subject, &session->settings->calls, &subjects->matched);
	subject->problem = find_problem(subject, host_patcher());
	if (!subject->problem && subject->code.extents.count)
		plan(subject, host_patcher());
	subjects->function_count += subject->code.functions.count;
	subjects->tag_count += subject->plan.probes.count;
	return subject;
}

void subjects_deinit(struct subjects *subjects)
{
	vec_each (subject, &subjects->all) {
		patch_input_deinit(&(*subject)->code);
		patch_plan_deinit(&(*subject)->plan);
		map_deinit(&(*subject)->watches);
		free(*subject);
	}
	vec_deinit(&subjects->all);
	map_deinit(&subjects->by_object);
	map_deinit(&subjects->matched);
}

static struct subject *last_up_to(const struct subjects *subjects, size_t field, uint32_t number)
{
	size_t low = 0, high = subjects->all.count;
	while (high - low > 1) {
		size_t middle = (low + high) / 2;
		if (*(uint32_t *)((char *)subjects->all.at[middle] + field) <= number)
			low = middle;
		else
			high = middle;
	}
	return subjects->all.at[low];
}

struct subject *subject_of_function(const struct subjects *subjects, uint32_t number)
{
	return last_up_to(subjects, offsetof(struct subject, first_function), number);
}

struct subject *subject_of_tag(const struct subjects *subjects, uint32_t tag)
{
	return last_up_to(subjects, offsetof(struct subject, first_tag), tag);
}

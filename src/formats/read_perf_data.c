/* The files of `perf record`. They go through the same converter as a live recording. */
#include "formats/imported.h"
#include "formats/perf/features.h"
#include "formats/perf/objects.h"
#include "formats/perf/order.h"
#include "formats/perf/samples.h"

/* Newer than the oldest headers that we build with. */
enum { MISC_FORK_EXEC = 1 << 13, MISC_LOST_BY_FILTER = 1 << 15 };

struct import {
	struct perf_visitor visitor;
	struct profile *profile;
	const struct perf_header *header;
	struct perf_objects *objects;
	struct converter *converter;
	struct perf_samples *samples;
	uint64_t lost_records, lost_samples;
};

static void convert_task_or_mapping(struct import *import, const struct perf_layout *layout,
                                    const struct perf_record *record)
{
	unsigned mode = perf_record_mode(record);
	struct raw_mapping mapping;
	/* What perf makes up for a process that ran already, which has mappings of its own. */
	if (record->type == PERF_RECORD_FORK && (record->misc & MISC_FORK_EXEC))
		return;
	perf_samples_flush(import->samples);
	if (!perf_record_read_mapping(layout, record, &mapping))
		perf_record_convert(layout, record, import->converter);
	else if (mode == PERF_RECORD_MISC_KERNEL)
		perf_objects_map_module(import->objects, &mapping, import->converter);
	else if (mode <= PERF_RECORD_MISC_USER)
		converter_map(import->converter, &mapping);
}

static struct error *visit(struct perf_visitor *visitor, const struct perf_record *record,
                           uint32_t event)
{
	struct import *import = (struct import *)visitor;
	struct cursor in = record->body;
	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return perf_samples_add(import->samples, record, event);
	case PERF_RECORD_FORK:
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_COMM:
		if (event != NO_ID)
			convert_task_or_mapping(import, &import->header->events.at[event].layout,
			                        record);
		break;
	case PERF_RECORD_LOST:
		cursor_u64(&in); /* the event */
		import->lost_records = add_capped(import->lost_records, cursor_u64(&in));
		break;
	case PERF_RECORD_LOST_SAMPLES:
		if (!(record->misc & MISC_LOST_BY_FILTER))
			import->lost_samples = add_capped(import->lost_samples, cursor_u64(&in));
		break;
	case PERF_RECORD_THROTTLE:
		profile_note(import->profile,
		             "the kernel throttled the sampling, so totals are too low");
		break;
	case RECORD_AUXTRACE:
		profile_note(import->profile, "processor trace is skipped; 'perf inject --itrace' "
		                              "turns it into samples");
		break;
	default: /* exits too, as a task is still sampled in the kernel after its exit */
		break;
	}
	return NULL;
}

/* New versions of perf repeat the count of the first kind of record in one of the second. */
static uint64_t count_lost(const struct import *import)
{
	return import->header->events.at[0].layout.read_format & PERF_FORMAT_LOST_COUNT
	               ? MAX(import->lost_records, import->lost_samples)
	               : add_capped(import->lost_records, import->lost_samples);
}

static void describe_run(const struct perf_header *header, struct profile *profile)
{
	/* Without "--", only perf's table of options could tell where its own arguments end. */
	size_t first = 0;
	for (size_t i = 1; i + 1 < header->command.count && !first; i++)
		first = equal(header->command.at[i], "--") ? i + 1 : 0;
	for (size_t i = first; i < header->command.count; i++)
		vec_push(&profile->command, profile_string(profile, header->command.at[i]));
	profile->run.host = profile_string(profile, header->host);
	if (header->last_time != UNKNOWN && header->last_time >= header->first_time)
		profile->run.duration_ns = header->last_time - header->first_time;
	profile->run.deep_stacks = 0;
}

static struct error *convert(struct perf_stream *stream, struct perf_header *header,
                             const struct perf_kernel *kernel, const struct read_options *options,
                             struct profile *profile)
{
	AUTO(perf_objects_deinit) struct perf_objects objects;
	perf_objects_init(&objects, header, kernel, options, profile);
	AUTO(converter_destroy)
	struct converter *converter = converter_create(profile, &objects.source);
	converter->start_time = header->first_time == UNKNOWN ? 0 : header->first_time;
	perf_objects_map_kernel(&objects, kernel, converter);
	tasks_rename(&converter->tasks, (struct task_ids){0, 0}, "swapper");
	AUTO(perf_samples_deinit) struct perf_samples samples;
	perf_samples_init(&samples, header, converter);

	struct import import = {{visit}, profile, header, &objects, converter, &samples};
	TRY(perf_visit_in_order(stream, header, &import.visitor));
	profile->run.lost_samples = count_lost(&import);
	perf_samples_finish(&samples);
	binaries_add_notes(objects.binaries);
	return NULL;
}

static struct error *survey(struct bytes file, const struct read_options *options,
                            struct perf_header *header, struct perf_kernel *kernel)
{
	TRY(perf_header_read(file, header));
	if (header->is_split)
		return error_hint(
		        error_new("this is the head of a folder from 'perf record --threads'"),
		        "run 'perf script -i FOLDER | truprof report -'");
	AUTO(perf_stream_deinit)
	struct perf_stream stream = perf_stream_over(file, options->is_mapped, header);
	TRY(perf_survey(&stream, header, kernel));
	perf_feature_name_events(header);
	return header->events.count
	               ? NULL
	               : error_new("offset %zu: it ends before its list of events", file.size);
}

static struct error *read_file(struct bytes file, const struct read_options *options,
                               struct profile *profile)
{
	AUTO(perf_header_deinit) struct perf_header header = {0};
	struct perf_kernel kernel = {0};
	TRY(survey(file, options, &header, &kernel));
	describe_run(&header, profile);
	AUTO(perf_stream_deinit)
	struct perf_stream stream = perf_stream_over(file, options->is_mapped, &header);
	TRY(convert(&stream, &header, &kernel, options, profile));
	if (stream.is_cut || header.is_unfinished)
		imported_cut_at(profile, "offset", file.size);
	return NULL;
}

const struct reader read_perf_data = {"perf.data", READER_BY_MAGIC, perf_header_recognises,
                                      read_file};

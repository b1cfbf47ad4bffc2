/*
 * Each group offers keys from the most to the least exact, and takes the first one that some group
 * of the other side offers too. Addresses move with every build, so they count only where there is
 * no name.
 */
#include "analysis/diff_match.h"

#include <inttypes.h>

#include "base/buffer.h"

enum { LEVELS = 5, BOTH_SIDES = 1 << OLD | 1 << NEW };

struct candidate {
	struct diff_run *run;
	uint32_t group;
	const char *name; /* less the marks of a clone */
	const char *binary, *home, *build;
	const struct profile_function *nameless; /* or NULL */
	const char *scope; /* what a nameless Haskell closure is called before its address */
	uint32_t key;
};

struct matcher {
	struct diff *diff;
	VEC(struct candidate) open;
	struct interner keys;
	VEC(uint8_t) sides; /* by key: a bit for each side that offers it */
	id_vec row_of_key;
};

static uint32_t offer(struct matcher *matcher, uint32_t key, enum side side)
{
	vec_grow(&matcher->sides, key + 1, 0);
	matcher->sides.at[key] |= 1 << side;
	return key;
}

/* The numbers of clones and of local functions change from build to build. */
static const char *source_name(struct interner *names, const char *name)
{
	size_t length = strlen(name);
	static const char *const marks[] = {" [clone .", " [local ."};
	for (size_t i = 0; i < COUNT_OF(marks); i++) {
		const char *mark = strstr(name, marks[i]);
		length = mark ? MIN(length, (size_t)(mark - name)) : length;
	}
	return interned(names, intern_bytes(names, name, length));
}

static const char *last_part(const char *path)
{
	return path ? path_name(path) : "";
}

static struct candidate candidate_of(struct diff *diff, struct diff_run *run, uint32_t id)
{
	const struct groups *groups = &run->table.groups;
	const struct profile *profile = groups->profile;
	const struct group *group = &groups->all.at[id];
	const struct profile_function *function = group_function(groups, id);
	struct candidate candidate = {run, id, source_name(&diff->names, group->name),
	                              last_part(group_binary(groups, id)), ""};
	if (!function)
		return candidate;
	candidate.home = last_part(
	        profile_text(profile, function->file != NO_ID ? function->file : function->module));
	const char *closure = strstr(group->name, "@0x");
	bool has_no_name = closure || (function->symbol == NO_ID && strstr(group->name, "+0x"));
	if (has_no_name && function->address != UNKNOWN && function->binary != NO_ID) {
		candidate.nameless = function;
		candidate.scope =
		        interned(&diff->names, intern_bytes(&diff->names, group->name,
		                                            closure ? closure - group->name : 0));
		candidate.build =
		        profile_text(profile, profile->binaries.at[function->binary].build_id);
	}
	return candidate;
}

static uint32_t named_key(struct interner *keys, const struct candidate *candidate, int level)
{
	const struct group *group = &candidate->run->table.groups.all.at[candidate->group];
	const char *name = candidate->name;
	/* Files and binaries move, and the rest of a binary is named after it. */
	if (level == LEVELS - 1 && group->function == NO_ID)
		name = group->binary != NO_ID ? "" : path_name(name);
	return intern_printf(keys, "%d\n%s\n%s\n%s", level, name,
	                     level < 2 ? candidate->binary : "",
	                     level == 0 || level == 2 ? candidate->home : "");
}

static uint32_t nameless_key(struct interner *keys, const struct candidate *candidate, int level)
{
	uint64_t address = candidate->nameless->address, size = candidate->nameless->size;
	if (level == 0 || (size == UNKNOWN && level < 3))
		return intern_printf(keys, "at %s %" PRIx64 " %" PRIx64, candidate->binary, address,
		                     size);
	if (level < 3)
		return intern_printf(keys, "sized %s %s %" PRIx64,
		                     level == 1 ? candidate->binary : "", candidate->scope, size);
	return intern_printf(keys, "rest of %s %s", level == 3 ? candidate->binary : "",
	                     candidate->scope);
}

static void settle(struct matcher *matcher, const struct candidate *candidate)
{
	struct diff *diff = matcher->diff;
	vec_grow(&matcher->row_of_key, candidate->key + 1, 0xff);
	uint32_t *id = &matcher->row_of_key.at[candidate->key];
	if (*id == NO_ID) {
		*id = diff->rows.count;
		vec_push(&diff->rows, {0});
	}
	struct diff_row *row = &diff->rows.at[*id];
	candidate->run->row_of_group.at[candidate->group] = *id;
	if (row->name && candidate->run->side == OLD)
		return;
	row->name = candidate->name;
	row->binary = group_binary(&candidate->run->table.groups, candidate->group);
	if (starts_with(interned(&matcher->keys, candidate->key), "rest of "))
		row->name = interned(
		        &diff->names,
		        intern_printf(&diff->names, "[unmatched code in %s]",
		                      *candidate->scope ? candidate->scope : candidate->binary));
}

/* In one build, an address is an identity, whether or not the other side has a sample there. */
static void match_same_builds(struct matcher *matcher)
{
	vec_each (run, &matcher->diff->runs) {
		const struct profile *profile = run->table.groups.profile;
		vec_each (binary, &profile->binaries)
			if (binary->build_id != NO_ID)
				offer(matcher,
				      intern(&matcher->keys,
				             profile_text(profile, binary->build_id)),
				      run->side);
	}
	size_t left = 0;
	vec_each (candidate, &matcher->open) {
		uint32_t build = intern(&matcher->keys, candidate->build);
		if (build >= matcher->sides.count || matcher->sides.at[build] != BOTH_SIDES) {
			matcher->open.at[left++] = *candidate;
			continue;
		}
		candidate->key = intern_printf(&matcher->keys, "in %s %" PRIx64, candidate->build,
		                               candidate->nameless->address);
		settle(matcher, candidate);
	}
	matcher->open.count = left;
}

static uint32_t key_at(struct matcher *matcher, const struct candidate *candidate, int level)
{
	return (candidate->nameless ? nameless_key : named_key)(&matcher->keys, candidate, level);
}

static void match_level(struct matcher *matcher, int level)
{
	vec_each (candidate, &matcher->open)
		candidate->key =
		        offer(matcher, key_at(matcher, candidate, level), candidate->run->side);
	size_t left = 0;
	vec_each (candidate, &matcher->open) {
		if (matcher->sides.at[candidate->key] == BOTH_SIDES)
			settle(matcher, candidate);
		else
			matcher->open.at[left++] = *candidate;
	}
	matcher->open.count = left;
}

void diff_match(struct diff *diff)
{
	struct matcher matcher = {.diff = diff};
	vec_each (run, &diff->runs) {
		vec_grow(&run->row_of_group, run->table.groups.all.count, 0xff);
		for (size_t id = 0; id < run->table.groups.all.count; id++)
			vec_push(&matcher.open, candidate_of(diff, run, id));
	}
	match_same_builds(&matcher);
	for (int level = 0; level < LEVELS; level++)
		match_level(&matcher, level);
	vec_each (candidate, &matcher.open) {
		candidate->key = key_at(&matcher, candidate, 0);
		settle(&matcher, candidate);
	}
	vec_deinit(&matcher.open);
	interner_deinit(&matcher.keys);
	vec_deinit(&matcher.sides);
	vec_deinit(&matcher.row_of_key);
}

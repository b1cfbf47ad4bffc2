#include "analysis/find.h"

#include <fnmatch.h>

#include "analysis/brief_name.h"
#include "base/suggest.h"

enum fit { FIT_EXACT, FIT_BARE, FIT_PATTERN, FIT_NONE };

static bool has_line(const char *lines, const char *wanted)
{
	size_t length = strlen(wanted);
	for (const char *line = lines, *end; line; line = *end ? end + 1 : NULL) {
		end = strchrnul(line, '\n');
		if ((size_t)(end - line) == length && memcmp(line, wanted, length) == 0)
			return true;
	}
	return false;
}

static char *bare_name(struct buffer *out, const char *name)
{
	brief_name(out, name, 0, NULL);
	char *bare = buffer_string(out);
	char *marks = strstr(bare, " ["); /* as in "scan [clone .part.0]" */
	if (marks && *bare != '[' && ends_with(bare, "]"))
		*marks = '\0';
	if (ends_with(bare, " const"))
		*strrchr(bare, ' ') = '\0';
	return bare;
}

static enum fit fit_of(const struct profile *profile, const struct profile_function *function,
                       const char *wanted, struct buffer *scratch)
{
	const char *name = profile_text(profile, function->name);
	if (equal(name, wanted) || has_line(profile_text(profile, function->symbol), wanted) ||
	    has_line(profile_text(profile, function->aliases), wanted))
		return FIT_EXACT;
	const char *bare = bare_name(scratch, name);
	if (ends_with(bare, wanted)) {
		size_t start = strlen(bare) - strlen(wanted);
		if (start == 0 || strchr(":. ", bare[start - 1]))
			return FIT_BARE;
	}
	return strpbrk(wanted, "*?") && fnmatch(wanted, name, 0) == 0 ? FIT_PATTERN : FIT_NONE;
}

static struct error *no_such_function(const struct profile *profile, const char *name)
{
	AUTO(arena_deinit) struct arena texts = {0};
	AUTO(vec_deinit) struct buffer scratch = {0};
	struct suggestion suggestion = {.typed = name};
	vec_each (function, &profile->functions) {
		const char *bare = arena_string(
		        &texts, bare_name(&scratch, profile_text(profile, function->name)));
		const char *scope_end = strrchr(bare, ':');
		suggestion_offer(&suggestion, bare);
		if (scope_end)
			suggestion_offer(&suggestion, scope_end + 1);
	}
	return suggestion_hint(&suggestion, error_new("the profile has no function '%s'", name));
}

struct error *find_functions(const struct profile *profile, const char *name, id_vec *ret)
{
	AUTO(vec_deinit) struct buffer scratch = {0};
	size_t start = ret->count;
	enum fit best = FIT_NONE;
	for (size_t id = 0; id < profile->functions.count; id++) {
		enum fit fit = fit_of(profile, &profile->functions.at[id], name, &scratch);
		if (fit < best) {
			best = fit;
			ret->count = start;
		}
		if (fit == best && fit != FIT_NONE)
			vec_push(ret, id);
	}
	return best == FIT_NONE ? no_such_function(profile, name) : NULL;
}

bool event_is(const char *event, const char *name)
{
	const char *slash = strchr(event, '/');
	const char *start = slash && strchr(slash + 1, '/') ? slash + 1 : event;
	return starts_with(start, name) && strchr(":/,", start[strlen(name)]);
}

struct error *find_event(const struct profile *profile, const char *name, uint32_t *ret)
{
	*ret = !name && profile->events.count ? 0 : NO_ID;
	if (!name) {
		/* perf lists an event for each kind of core, even one that the program never ran
		 * on. */
		for (size_t id = profile->events.count; id-- > 0;)
			*ret = profile->events.at[id].total ? id : *ret;
		return NULL;
	}
	AUTO(vec_deinit) struct buffer all = {0};
	for (size_t id = 0; id < profile->events.count; id++) {
		const char *event = profile_event_name(profile, id);
		if (equal(event, name) || (*ret == NO_ID && event_is(event, name)))
			*ret = id;
		if (equal(event, name))
			break;
		buffer_printf(&all, "%s%s", id ? ", " : "", event);
	}
	if (*ret != NO_ID)
		return NULL;
	return error_hint(error_new("the profile has no event '%s'", name), "it has: %s",
	                  all.count ? buffer_string(&all) : "only call counts");
}

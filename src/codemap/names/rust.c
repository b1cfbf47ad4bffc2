/* Rust, in the legacy mangling and in v0. Names leave out the hashes. */
#include <ctype.h>
#include <libiberty/demangle.h>

#include "codemap/names/demangler.h"

/* The leading modules of a path: by convention, a type's name starts with a capital. */
static void add_modules_of(struct buffer *module, const char *path)
{
	const char *end = path;
	for (const char *part = path; islower(*part) || *part == '_'; part = end + 2) {
		size_t length = strcspn(part, ":<> ,[{");
		if (!starts_with(part + length, "::") ||
		    (part[length + 2] == '<' && !starts_with(part + length + 2, "<impl ")))
			break;
		if (part[length + 2] == '{') /* a closure, so this part is its function */
			break;
		end = part + length;
	}
	buffer_add(module, path, end - path);
}

/* rustc writes `<Type as Trait>::method` where the impl is beside the type, or else the trait. */
static void add_module_of_name(struct buffer *module, const char *name, bool of_trait)
{
	const char *trait = NULL;
	int depth = 0;
	for (const char *at = name; *name == '<' && *at && !trait; at++) {
		depth += (*at == '<') - (*at == '>' && at[-1] != '-');
		if (depth == 1 && starts_with(at, " as "))
			trait = at + strlen(" as ");
	}
	const char *type = name + strspn(name, "<&*");
	for (const char *const *word = (const char *const[]){"mut ", "const ", "dyn ", NULL}; *word;
	     word++)
		type += starts_with(type, *word) ? strlen(*word) : 0;
	if (!of_trait)
		add_modules_of(module, type);
	if (!module->count && trait)
		add_modules_of(module, trait);
}

static const char *after_disambiguator(const char *at)
{
	const char *end = *at == 's' ? strchr(at, '_') : NULL;
	return end ? end + 1 : at;
}

/* v0 spells the path of an impl itself: after the tags come the crate and its modules. */
static void add_module_of_v0(struct buffer *module, const char *at)
{
	size_t nesting = 0;
	while (*at != 'C') {
		if (*at == 'N' && at[1]) {
			nesting = at[1] == 't' ? nesting + 1 : 0;
			at += 2;
		} else if (*at == 'I' || *at == 'M' || *at == 'X') {
			nesting = 0;
			at = *at == 'I' ? at + 1 : after_disambiguator(at + 1);
		} else {
			return;
		}
	}
	at++;
	for (size_t i = 0; i <= nesting; i++) {
		char *part;
		size_t length = strtoul(after_disambiguator(at), &part, 10);
		part += *part == '_';
		if (!length || strnlen(part, length) < length || (i && isupper(*part)))
			return;
		buffer_printf(module, "%s%.*s", i ? "::" : "", (int)length, part);
		at = part + length;
	}
}

/* A trait's default method is in the trait's module, whatever type it was made for. */
static bool is_default_method(const char *path)
{
	while (*path == 'I' || (*path == 'N' && path[1]))
		path += *path == 'I' ? 1 : 2;
	return *path == 'Y';
}

bool demangle_rust(const struct mangled *in, struct decoded *out)
{
	bool v0 = starts_with(in->symbol, "_R");
	if (!(v0 || starts_with(in->symbol, "_ZN")) ||
	    !demangle_bounded(rust_demangle_callback, in->symbol, 0, &out->name))
		return false;
	if (v0)
		add_module_of_v0(&out->module, in->symbol + 2);
	if (!out->module.count)
		add_module_of_name(&out->module, buffer_string(&out->name),
		                   v0 && is_default_method(in->symbol + 2));
	return true;
}

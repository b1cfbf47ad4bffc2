/* The JSON form of a function, the same in every command. */
#pragma once

#include "profile/profile.h"
#include "render/json.h"

/** Writes its members into an object that the caller has begun. Evidence NO_ID is written as null.
 */
void json_function_members(struct json *json, const struct profile *profile,
                           const struct profile_function *function);
/** The same members, for the code of a binary that is in no known function. */
void json_unplaced_members(struct json *json, const struct profile *profile, const char *name,
                           uint32_t binary);

/* The JSON of `info` and `report`. Each writes members of an object that the caller has begun. */
#pragma once

#include "analysis/table.h"
#include "render/json.h"

/** What a profile is: its format, command, events and quality. */
void json_info_members(struct json *json, const struct profile *profile);
/** Who a row is: for a function, the usual members. */
void json_group_members(struct json *json, const struct groups *groups, uint32_t id);

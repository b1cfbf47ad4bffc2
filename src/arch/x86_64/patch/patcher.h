#pragma once

#include "arch/patch.h"

extern const struct patcher x86_64_patcher;
extern const struct tracee_access x86_64_tracee;

#pragma once

#include "base/lines.h"

/* What stress prints about a failure. */
#pragma once

#include "cli/command.h"
#include "judge/stress.h"

void print_failure(const struct invocation *invocation, const struct stress *stress);

/* Moves in a file that is one plain array, from which each task can read its own. */
#pragma once

#include "engine/given_moves.h"

/* Null for any other file, and for any fault, which move_file.h then meets and reports. */
struct move_supply *move_array_file_open(const char *path, const struct kernel *kernel);

/* A file of moves as a supply. It is read as any table is, by a pass of its own beside the main one. */
#pragma once

#include "engine/pass.h"

/* Takes the kernel, the threads and the control from the main pass. Null if it fails. */
struct move_supply *move_file_open(const char *path, const struct pass *main_pass, struct error *error);

/* The short way through Nim for positions of one length, which kernel/solving.h describes. */
#pragma once

#include "engine/consumers.h"

/* Consumes a part that is_solvable(). */
bool solve_part(const struct evaluation *evaluation, const struct game *game, const struct part *part,
                struct sink *sink, struct totals *totals, struct error *error);

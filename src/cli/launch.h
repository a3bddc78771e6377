/* Running the pipeline as the options ask, with a progress line and statistics. */
#pragma once

#include "cli/settings.h"

/* Exactly one of `files` and `generator` is the source. */
bool launch(const struct invocation *invocation, struct consumer consumer, bool is_binary,
            const struct files *files, const struct generator *generator, struct error *error);

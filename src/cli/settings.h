/* Options as the engine wants them, for the commands that share them. */
#pragma once

#include "cli/command.h"
#include "engine/consumers.h"
#include "engine/destination.h"
#include "engine/job.h"
#include "judge/problem.h"

/* The operands as inputs. If a table is written, --no-header may be meant for that alone. */
bool read_input_options(const struct invocation *invocation, bool writes_table, struct files *files,
                        struct error *error);
bool read_destination_options(const struct arguments *arguments, bool is_binary,
                              struct destination_options *options, struct error *error);

/* The style is text. */
struct report_options read_answer_options(const struct invocation *invocation);

/* `fallback` is the format if neither --to nor the output's name gives one. */
bool read_writer_options(const struct invocation *invocation, const char *fallback, struct writer *writer,
                         struct error *error);
bool read_dtype(const struct arguments *arguments, const struct npy_integer **integer, struct error *error);

bool read_problem(const struct invocation *invocation, struct problem *problem, struct error *error);
bool read_seed(const struct arguments *arguments, uint64_t *seed, struct error *error);

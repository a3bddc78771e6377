#include "cli/launch.h"

static bool run(struct invocation *invocation, struct error *error) {
    struct writer writer;
    struct files files;
    return read_writer_options(invocation, "judge", &writer, error) &&
           read_input_options(invocation, writer.format->writer == &table_writer, &files, error) &&
           launch(invocation, writing_consumer(&writer), writer.format->magic != NULL, &files, NULL, error);
}

const struct command convert_command = {
    .name = "convert",
    .operands = " [FILE...]",
    .summary = "write the same positions in another format",
    .bit = CONVERT,
    .run = run,
    .operand_counts = ANY_NUMBER,
    USUAL_STATUSES,
    .details =
        "Writes the positions of all the files as one. The format is that of --to, else that of the output's "
        "name (.nimb, .npy, .csv, .tsv, and .zst after any of them), else judge.",
    .examples = "  nimsum convert positions.txt -o positions.nimb.zst\n"
                "  nimsum convert --columns h1,h2,h3 survey.csv --to rows\n"
                "  nimsum convert ragged.nimb --pad 16 --dtype i32 -o table.npy\n",
};

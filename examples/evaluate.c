/* Evaluates three positions in memory, and then counts the wins in each file that is named. */
#include <inttypes.h>
#include <nimsum.h>
#include <stdio.h>

static int count_wins(void *total, uint64_t first, size_t count, const uint8_t *wins, const uint64_t *sums) {
    (void)first, (void)sums;
    for (size_t index = 0; index < count; index++) *(uint64_t *)total += wins[index];
    return 0;
}

int main(int count, char **paths) {
    const uint32_t heaps[] = {3, 6, 9, 5, 5, 7}, offsets[] = {0, 3, 5, 6};
    const nimsum_positions positions = {.size = sizeof positions,
                                        .count = 3,
                                        .heaps = heaps,
                                        .heap_count = 6,
                                        .heap_bytes = sizeof *heaps,
                                        .offsets = offsets,
                                        .offset_bytes = sizeof *offsets};
    uint8_t wins[3];
    uint64_t sums[3];
    nimsum_evaluator *evaluator;
    nimsum_error error;

    nimsum_status status = nimsum_open(NULL, &evaluator, &error);
    if (status == NIMSUM_OK) status = nimsum_evaluate(evaluator, &positions, wins, sums, &error);
    for (size_t index = 0; status == NIMSUM_OK && index < positions.count; index++)
        printf("%s, nim-sum %" PRIu64 "\n", wins[index] ? "win" : "loss", sums[index]);

    for (int index = 1; status == NIMSUM_OK && index < count; index++) {
        uint64_t total = 0;
        status = nimsum_evaluate_file(evaluator, paths[index], NULL, count_wins, &total, &error);
        if (status == NIMSUM_OK) printf("%" PRIu64 " wins in the file\n", total);
    }
    if (status != NIMSUM_OK) fprintf(stderr, "%s\n", error.message);
    nimsum_close(evaluator);
    return status != NIMSUM_OK;
}

#include "cli/settings.h"
#include "judge/validator.h"

enum { TESTLIB_FAIL = 3 };

static bool run(struct invocation *invocation, struct error *error) {
    const struct arguments *arguments = &invocation->arguments;
    struct problem problem;
    if (!read_problem(invocation, &problem, error)) return false;
    for (size_t index = 0; index < larger(arguments->operand_count, 1); index++)
        if (!validate_file(&problem, arguments->operand_count ? arguments->operands[index] : "-", error))
            return false;
    return true;
}

const struct command validate_command = {
    .name = "validate",
    .operands = " [FILE...]",
    .summary = "hold a test to a problem's limits and exact layout",
    .bit = VALIDATE,
    .run = run,
    .operand_counts = ANY_NUMBER,
    .usage_status = TESTLIB_FAIL,
    .failure_status = TESTLIB_FAIL,
    .details =
        "A valid test has its lines as gen writes them: single blanks, LF, a final newline and no leading "
        "zeros. A limit that is not stated is not checked. Exit status, as in testlib: 0 valid, 3 not.",
    .examples = "  nimsum validate --problem luogu-p2197 tests/*.in\n"
                "  nimsum validate --count 1..50 --heaps 2..1000 --size 1..1e18 test.in\n",
};

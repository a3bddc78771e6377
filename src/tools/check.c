/* The two commands that judges call: check and validate. */
#include "api/run.h"
#include "cli/command.h"
#include "contest/solution/solution.h"

/* testlib's exit statuses. */
enum outcome { ACCEPTED, WRONG_ANSWER, NO_OUTPUT, FAILED };

/* The exit statuses of Kattis's validators, of input and of output alike. */
enum { KATTIS_YES = 42, KATTIS_NO = 43 };

struct check_call {
    const char **words; /* the operands, of which the first is the input */
    bool is_kattis, is_xml;
    const char *report; /* or null */
    enum outcome outcome;
    nimsum_error *finding; /* the words for the outcome, whatever it is */
};

/* Kattis passes a problem's `validator_flags` after the feedback folder. Every answer here is a whole number
 * or a word, so a tolerance changes nothing. */
static bool obey_kattis_flags(const char **flags, struct problem *problem, struct error *error) {
    for (; *flags; flags++) {
        if (same_text(*flags, "case_sensitive"))
            problem->ignores_case = false;
        else if (same_text(*flags, "space_change_sensitive"))
            problem->compares_spaces = true;
        else if (strncmp(*flags, "float_", strlen("float_")) == 0 && ends_with(*flags, "_tolerance") &&
                 flags[1])
            flags++;
        else
            return fail(
                error, ERROR_USAGE,
                "'%s' is none of Kattis's case_sensitive, space_change_sensitive and float tolerances",
                EXCERPT(*flags));
    }
    return true;
}

static bool run_check(nimsum_job *job, void *context, struct error *error) {
    struct check_call *call = context;
    struct problem problem;
    struct files input = {call->words, .count = 1};
    const char *answer_path = call->words[call->is_kattis ? 1 : 2];
    struct checker answer = {.problem = &problem}, output = {&problem, .other = answer_path ? &answer : NULL};
    if (!read_problem(job, &problem, error) || !setup_input(job, false, &input, error) ||
        (call->is_kattis && !obey_kattis_flags(call->words + 3, &problem, error)) ||
        (answer_path && !byte_stream_open(&answer.stream, answer_path, READ_AS_TEXT, error)))
        return false;
    /* Kattis needs an answer file, but lets it be empty. */
    if (call->is_kattis && peek_byte(&answer.stream) == END_OF_STREAM) {
        output.other = NULL;
        if (!byte_stream_close(&answer.stream, error)) return false;
    }
    byte_stream_open(&output.stream, call->is_kattis ? "-" : call->words[1], READ_RAW, &output.fault);
    input.may_map = false; /* a checker must end with its own statuses, and not with a mapping's SIGBUS */
    uint64_t cases;
    if (!check_files(input, &output, &cases, error)) return false;
    if (answer.fault.kind != ERROR_NONE)
        return fail(error, ERROR_INPUT, "the answer file %s is wrong: %s", answer_path, answer.fault.message);
    call->outcome = output.fault.kind == ERROR_NONE       ? ACCEPTED
                    : output.fault.kind == ERROR_MISMATCH ? WRONG_ANSWER
                                                          : NO_OUTPUT;
    if (call->outcome == ACCEPTED)
        fail(&output.fault, ERROR_NONE, "%" PRIu64 " case%s", cases, plural(cases));
    respell(output.fault.message, AS_FLAG, call->finding->message, sizeof call->finding->message);
    return true;
}

/* As in testlib, a report holds the message without the word for the outcome, which the status gives. */
static bool write_report(nimsum_job *job, const struct check_call *call, struct error *error) {
    static const char *const outcomes[] = {"accepted", "wrong-answer", "presentation-error", "fail"};
    static const char opening[] = "<?xml version=\"1.0\" encoding=\"utf-8\"?><result outcome = \"%s\">";
    const char *folder = call->is_kattis ? call->words[2] : NULL;
    struct buffer text = {0};
    bool is_good = !call->is_xml || buffer_print(&text, error, opening, outcomes[call->outcome]);
    for (const char *byte = call->finding->message; is_good && *byte; byte++)
        is_good = buffer_print(&text, error, call->is_xml && strchr("<>&\"", *byte) ? "&#%d;" : "%c", *byte);
    is_good = is_good && buffer_print(&text, error, call->is_xml ? "</result>\n" : "\n") &&
              (!call->report || save_file(folder, call->report, &text, &job->unfinished, error));
    buffer_free(&text);
    return is_good;
}

static nimsum_status start_check(struct invocation *invocation, nimsum_error *error) {
    static const char *const titles[] = {"ok", "wrong answer:", "no output:"};
    const char **words = invocation->operands;
    bool is_kattis = nimsum_job_get(invocation->job, "kattis"),
         is_xml = nimsum_job_get(invocation->job, "appes");
    if (is_kattis && invocation->operand_count < 3)
        return fail_usage(
            error, "write nimsum check --kattis [options] INPUT ANSWER FEEDBACK_DIR [FLAG...] < OUTPUT");
    if (!is_kattis && invocation->operand_count > 4)
        return fail_usage(error, "write nimsum check [options]%s", check_command.operands);
    const char *report = !is_kattis && words[2] ? words[3] : NULL;
    for (size_t index = 0; report && index < 3; index++)
        if (is_same_file(words[index], report))
            return fail_usage(error, "%s: the report is this same file; write to another one", words[index]);
    if (is_xml && !report) job_note(invocation->job, true, "-appes has no effect without a REPORT");
    struct check_call call = {words, is_kattis, is_xml && report, report, FAILED, error};
    if (is_kattis) call.report = "judgemessage.txt";
    struct error cause;
    invocation->job->tool = run_check;
    nimsum_status status = nimsum_job_run(invocation->job, NULL, &call, error);
    if (!write_report(invocation->job, &call, &cause) && !status)
        return status_of(false, &cause, AS_FLAG, error);
    if (status) return status;
    fprintf(stderr, "%s %s\n", titles[call.outcome], error->message);
    invocation->status = !is_kattis ? (int)call.outcome : call.outcome == ACCEPTED ? KATTIS_YES : KATTIS_NO;
    return NIMSUM_OK;
}

const struct command check_command = {
    .name = "check",
    .operands = " INPUT OUTPUT [ANSWER [REPORT [-appes]]]",
    .summary = "judge a solution's output",
    .run = start_check,
    .operand_counts = {2, SIZE_MAX},
    .failure_status = FAILED,
    .details =
        "Compares OUTPUT, token by token, with the right results for INPUT, and names the first wrong case, "
        "in REPORT too. ANSWER must be right as well. Exit status, as in testlib: 0 right; 1 a wrong, "
        "missing or extra token; 2 no OUTPUT; 3 bad INPUT, ANSWER or usage. With --kattis it takes INPUT "
        "ANSWER FEEDBACK_DIR and Kattis's flags, reads the output from standard input, and exits with 42 if "
        "it is right and 43 if not.",
    .examples = "  nimsum check --problem luogu-p2197 test.in mine.out\n"
                "  nimsum check --problem luogu-p1247 --any-move test.in mine.out test.out\n",
};

static bool run_validate(nimsum_job *job, void *context, struct error *error) {
    struct invocation *invocation = context;
    struct problem problem;
    if (!read_problem(job, &problem, error) || !check_is_judge_text(&problem, error)) return false;
    size_t count = larger(invocation->operand_count, 1), invalid = 0, unread = 0;
    for (size_t index = 0; index < count; index++) {
        nimsum_error shown;
        if (validate_file(&problem, invocation->operand_count ? invocation->operands[index] : "-", error))
            continue;
        ++*(error->kind == ERROR_INPUT ? &invalid : &unread);
        status_of(false, error, AS_FLAG, &shown);
        fprintf(stderr, "nimsum: %s\n", shown.message);
    }
    if (count > 1 && invalid + unread)
        fprintf(stderr, "nimsum: %zu of %zu files %s not valid\n", invalid + unread, count,
                invalid + unread == 1 ? "is" : "are");
    if (job->options.kattis && !unread)
        invocation->status = invalid ? KATTIS_NO : KATTIS_YES;
    else if (invalid + unread)
        invocation->status = FAILED;
    return true;
}

static nimsum_status start_validate(struct invocation *invocation, nimsum_error *error) {
    invocation->job->tool = run_validate;
    return nimsum_job_run(invocation->job, NULL, invocation, error);
}

const struct command validate_command = {
    .name = "validate",
    .operands = " [FILE...]",
    .summary = "hold a test to a problem's limits and exact layout",
    .run = start_validate,
    .operand_counts = {0, SIZE_MAX},
    .failure_status = FAILED,
    .details =
        "A valid test has its lines as gen writes them: single blanks, LF, a final newline and no leading "
        "zeros. A limit that is not stated is not checked. "
        "Each bad file gets a line. Exit status, as in testlib: 0 valid, 3 not; with --kattis, 42 and 43.",
    .examples = "  nimsum validate --problem luogu-p2197 tests/*.in\n"
                "  nimsum validate --count 1..50 --heaps 2..1000 --size 1..1e18 test.in\n",
};

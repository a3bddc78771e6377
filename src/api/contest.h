/* A judge's problem, as a job's options describe it. */
#pragma once

#include "api/run.h"

bool read_problem(const nimsum_job *job, struct problem *problem, struct error *error);

/* Gives the problem the job's reference, if it has one. Close the reference even if this fails. */
bool open_reference(nimsum_job *job, struct problem *problem, struct error *error);
void close_reference(nimsum_job *job);

/* gen with the option `suite`: writes the problem's tests and their answers into a folder. */
bool run_suite(nimsum_job *job, struct error *error);

/* eval with the option `join`, where a case has a group of positions: each case gets one line. */
bool run_joined_eval(nimsum_job *job, const struct report_options *answers, struct error *error);

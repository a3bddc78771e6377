/* Keeps timings clear of neighbours: programs, perhaps of other virtual machines, on a core's second hardware
 * thread. One can halve a rate for seconds on end, and a team needs all of its cores free at once.
 *
 * The whole team calls these functions, and each member gets the same answer. */
#pragma once

#include <stdbool.h>

/* Whether all cores are about as fast as a team of this size has ever found them. It takes some microseconds.
 */
bool cores_are_free(void);

/* The same, many times in a row: most of a neighbour's pauses are too short to time anything in. */
bool cores_stay_free(void);

/* Whether to go on with a wait for free cores that began at `start`. All waits together take about a third of
 * the run at most. */
bool may_wait(double start, unsigned good_repetitions);

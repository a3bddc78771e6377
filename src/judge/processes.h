/* What /proc says about this process and those below it. */
#pragma once

struct usage {
    double seconds;   /* of CPU time, of all of them and the children that they have waited for */
    double megabytes; /* resident, of the largest */
};

/* Measures the descendants, and sends each the signal unless that is 0. */
struct usage visit_descendants(int signal_number);

/* For all but the three standard ones. */
void close_descriptors_on_exec(void);

/* How many threads to use when nobody says. */
#pragma once

unsigned default_thread_count(void);

/* The CPUs that the tightest cgroup quota pays for, rounded up; UINT_MAX if there is none. OpenMP ignores
 * quotas. `membership` is a file like /proc/self/cgroup, and `root` a folder like /sys/fs/cgroup. */
unsigned quota_cpu_count(const char *membership, const char *root);

/* Facts about the machine. */
#pragma once

#include <stdint.h>

enum { LAST_LEVEL = 9 };

/* Of the data cache at that level, or the nearest below. Where the system does not say, it is a common size.
 */
uint64_t cache_size(unsigned level);

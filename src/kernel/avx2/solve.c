/* Nim on a matrix with AVX2. */
#include "kernel/avx2/transpose.h"

/* xxHash asks for this one. */
#include <immintrin.h>

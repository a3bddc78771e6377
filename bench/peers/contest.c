/* A fast contest reader: the input mapped, a digit loop that checks nothing, and large writes. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* Each number must have exactly one byte after it. */
static unsigned long long read_number(const char **at) {
    unsigned long long number = 0;
    for (char byte; (byte = *(*at)++) >= '0';) number = number * 10 + (unsigned)(byte - '0');
    return number;
}

int main(void) {
    static const char verdicts[][4] = {{'N', 'o', '\n'}, {'Y', 'e', 's', '\n'}};
    static char output[1 << 16];
    struct stat input;
    if (fstat(0, &input) != 0) return 1;
    const char *at = mmap(NULL, (size_t)input.st_size, PROT_READ, MAP_SHARED, 0, 0);
    if (at == MAP_FAILED) return 1;
    size_t size = 0;
    for (unsigned long long cases = read_number(&at); cases > 0; cases--) {
        unsigned long long sum = 0;
        for (unsigned long long length = read_number(&at); length > 0; length--) sum ^= read_number(&at);
        memcpy(output + size, verdicts[sum != 0], sizeof *verdicts);
        size += sum ? 4 : 3;
        if (size + 4 > sizeof output || cases == 1) {
            fwrite(output, 1, size, stdout);
            size = 0;
        }
    }
    return 0;
}

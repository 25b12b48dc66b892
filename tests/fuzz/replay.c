/* Stands in for libFuzzer: runs a target once on each file that is named. */
#include "tests/fuzz/checks.h"

#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_CASE = 1 << 20 };

int main(int count, char **paths) {
    static uint8_t bytes[LARGEST_CASE];
    for (int i = 1; i < count; i++) {
        puts(paths[i]);
        FILE *file = fopen(paths[i], "rb");
        if (!file)
            return EXIT_FAILURE;
        size_t size = fread(bytes, 1, sizeof bytes, file);
        fclose(file);
        LLVMFuzzerTestOneInput(bytes, size);
    }
    return count > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Each thread formats a block small enough to stay in its cache, then writes it in its turn. */
#include "cli/output/blocks.h"

#include <omp.h>

enum { BLOCK_BYTES = 512 << 10 };

uint64_t blocks_write(const blocks *job) {
    size_t each = BLOCK_BYTES / (job->item_bytes + 1) + 1, count = (job->items + each - 1) / each;
    int threads = job->threads ? job->threads : omp_get_max_threads();
    uint64_t rows = 0;
#pragma omp parallel num_threads(threads) if (count > 1) reduction(+ : rows)
    {
        buffer text = {0};
#pragma omp for ordered schedule(dynamic)
        for (size_t block = 0; block < count; block++) {
            size_t first = block * each, end = block + 1 < count ? first + each : job->items;
            text.length = 0;
            rows += job->format(job->context, &text, first, end);
#pragma omp ordered
            job->write(text.data, text.length);
        }
        release(text.data);
    }
    return rows;
}

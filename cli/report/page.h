/* The report: the files of page/ and the run's data, as one HTML file. */
#ifndef CLI_REPORT_PAGE_H
#define CLI_REPORT_PAGE_H

#include "cli/output/summary.h"
#include "cli/report/exhibit.h"

typedef struct page {
    const setting *setting;
    const lockstep_synthesis *job;
    const run_summary *summary;

    bool listed; /* the exhibits are rows of the list, and not its nearest misses */
    const exhibit *exhibits;
    size_t exhibit_count;
    uint64_t chosen;             /* the rank to open at */
    const lockstep_miss *misses; /* if there are any, they are the exhibits */
    size_t miss_count;
    lockstep_designs mapped; /* further designs for the map of pivots */
} page;

void page_write(buffer *to, const page *p);

/* The command line without the options that cannot change the designs, and with the device and
 * the seed. Release it. */
char *command_to_reproduce(const run_summary *summary);

#endif

/* The report's page: the files of page/ and the run's data, as one HTML file. */
#ifndef RUNTIME_EXPORT_PAGE_H
#define RUNTIME_EXPORT_PAGE_H

#include "runtime/export/export.h"

/* What a page shows of one analysed linkage, in place of the list, the map and the losses. */
typedef struct page_analysis {
    const char *findings; /* lines for people */
    bool has_task;
    int samples; /* of the driver's effort under loads, or 0 */
    const double *inputs, *efforts;
} page_analysis;

typedef struct report_page {
    const linkage_view *linkage;
    const lockstep_synthesis *job;
    const lockstep_counts *counts;
    uint64_t seed;

    bool listed; /* the views are rows of the list, and not its nearest misses */
    const design_view **views;
    size_t view_count;
    size_t chosen;               /* the number of the design to open at */
    const lockstep_miss *misses; /* if there are any, the views show them */
    size_t miss_count;
    const double *mapped; /* [mapped_rows][columns]: further designs for the map of pivots */
    size_t mapped_rows;
    const page_analysis *analysis; /* NULL for a synthesis */
    /* Of a search, or NULL: what page/search.js reads. Each view then has a linkage of its own. */
    struct json_t *search;
} report_page;

void page_write(text *to, const report_page *p);

#endif

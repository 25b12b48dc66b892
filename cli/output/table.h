/* A table of the library's, as CSV. */
#ifndef CLI_OUTPUT_TABLE_H
#define CLI_OUTPUT_TABLE_H

#include <lockstep.h>

/* A cell with no value is empty. Release the result. */
char *table_as_csv(const lockstep_table *table);

#endif

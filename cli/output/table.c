#include "cli/output/table.h"

#include "cli/output/columns.h"

#include <math.h>

char *table_as_csv(const lockstep_table *table) {
    buffer file = {0};
    for (int c = 0; c < table->columns; c++) {
        buffer_append(&file, ",", c > 0);
        append_cell(&file, table->names[c]);
    }
    for (size_t i = 0; i < table->rows * table->columns; i++) {
        char number[LOCKSTEP_NUMBER_BYTES];
        buffer_append(&file, i % table->columns ? "," : "\n", 1);
        if (!isnan(table->values[i]))
            buffer_append(&file, number, lockstep_number_print(number, table->values[i]));
    }
    buffer_append(&file, "\n", 1);
    return file.data;
}

/* Rows that a spreadsheet adds below its data, such as one labelled Total. */
#ifndef SUPPORT_TABLE_TOTALS_H
#define SUPPORT_TABLE_TOTALS_H

#include "support/table/table.h"

/* Whether the current row is such a total, and is to be passed over. A row that only has such a
 * label is data. The listener hears of both. */
bool totals_pass_over(input_table *t);

#endif

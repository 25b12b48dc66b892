#ifndef SUPPORT_MEDIAN_H
#define SUPPORT_MEDIAN_H

/* The middle of at least one value, or the upper of the middle two. It sorts them, with NaN last.
 */
double median_of(double *values, int count);

#endif

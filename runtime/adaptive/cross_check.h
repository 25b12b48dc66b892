/* Checks the roots against what must hold of the whole set, whatever the paths did. */
#ifndef RUNTIME_ADAPTIVE_CROSS_CHECK_H
#define RUNTIME_ADAPTIVE_CROSS_CHECK_H

#include "runtime/adaptive/path_results.h"

/* Adds the conjugates and the symmetric images that the regular roots lack. Unless an undecided
 * path can account for it, each contradicts some path's verdict. */
void cross_check(path_results *s);

#endif

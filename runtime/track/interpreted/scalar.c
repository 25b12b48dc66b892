/* All the tracker's kernels, built into the library with one lane. */
#include "runtime/track/interpreted/vector_kernels.h"

#include "runtime/kernels/track/compare.h"
#include "runtime/kernels/track/extend.h"
#include "runtime/kernels/track/gather.h"
#include "runtime/kernels/track/prepare.h"
#include "runtime/kernels/track/recognise.h"

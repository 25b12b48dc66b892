/* Defines the lane_kernels named LANE_SET, with LANES lanes. */
#define LINKAGE static
#include "runtime/interpreter/interpret.h"
#include "runtime/interpreter/lanes.h"

#include "runtime/kernels/march.h"
#include "runtime/kernels/polish.h"
#include "runtime/kernels/track.h"

const lane_kernels LANE_SET = {LANES, track_entry, march_entry, polish_entry};

/* Defines the lane_kernels named LANE_SET, with LANES lanes. */
#define LINKAGE static
#include "runtime/interpreter/interpret.h"
#include "runtime/interpreter/lanes.h"

#include "runtime/kernels/track/march.h"
#include "runtime/kernels/track/polish.h"
#include "runtime/kernels/track/track.h"

const lane_kernels LANE_SET = {LANES, track_entry, march_entry, polish_entry};

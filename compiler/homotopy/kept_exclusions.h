/* The exclusions and poles that a symmetry group keeps.
 *
 * A map may magnify a root's error so much that its image cannot be shown to be off an exclusion.
 * Often there is no need: if the excluded expression at the image is a product of powers of
 * excluded expressions at the root, then it is not zero where they are not. */
#ifndef COMPILER_HOMOTOPY_KEPT_EXCLUSIONS_H
#define COMPILER_HOMOTOPY_KEPT_EXCLUSIONS_H

#include "compiler/homotopy/family.h"
#include "compiler/homotopy/group_images.h"

/* A copy of the family without the exclusions and poles for which every image is such a product. */
family *family_without_kept_exclusions(arena *a, const family *f, const group_images *group);

#endif

// Which reaches close around their object, and when they have opened again. Both are decided from
// the script and the authored mesh, with no word from the product.
#pragma once

#include "tests/grasps/script.h"

// The fingers, as bits, that close around the object. A fingertip and the tip of the thumb, or a
// fingertip and the middle of the palm, do so when:
//
// - both are outside the object, and the line between them passes through it;
// - they come together, by 15 mm or more, until their skins are no farther apart than the object
//   was wide along that line;
// - and the object is still there: the line passes within a fingertip's radius of it, or ends in
// it.
//
// The table plays no part, so a finger that goes into the table under a sheet counts.
uint32_t closure_fingers(const test_object *object, const script *script);

// The moment of opening: when each of these fingertips is 20 mm from where it was at the end of the
// carry, as seen from the tip of the thumb.
float closure_opened_at(const script *script, uint32_t fingers);

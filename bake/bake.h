/* Bakes a mesh into a world of floors: triangles (mesh.h) become solids in columns (solids.h),
 * those become spans with steps between them (spans.h), and spans are put on floors (floors.h). */
#pragma once
#include "maps/formats/source.h"
#include "maps/world/snapshot.h"

/* By in->legend. What it found goes to the notes of in->map. The caller owns a reference to the
 * world. NULL after describing the fault. */
yard_snapshot *yard_bake(const yard_reading *in, const yard_source *source);

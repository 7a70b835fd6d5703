/* A bounded number of rectangles that cover many small ones. The plane is cut into square buckets,
 * and the rectangles of one bucket become their bounding box. Buckets double in size whenever there
 * are too many, so a rectangle that lies apart from the others stays as small as it came. */
#pragma once
#include "maps/base/array.h"
#include "maps/base/geometry.h"
#include "maps/base/stop.h"

typedef YARD_ARRAY(yard_rect) yard_rect_list;

typedef struct {
    yard_cell anchor; /* decides its bucket */
    yard_rect rect;
} yard_anchored_rect;

/* Start with `shift` and `stop` set and the rest zero. Free `parts.items` when done. */
typedef struct {
    unsigned shift; /* a bucket's side is 1 << shift */
    yard_stop stop;
    YARD_ARRAY(yard_anchored_rect) parts;
} yard_rect_cover;

/* Both return false if memory ran out or they were stopped. */

bool yard_rect_cover_add(yard_rect_cover *cover, yard_cell anchor, yard_rect rect);

/* Sets `rects` to at most `max` of them, which is at least 4. They may overlap.
 * Two that together make a rectangle are joined. */
bool yard_rect_cover_finish(yard_rect_cover *cover, size_t max, yard_rect_list *rects);

/* Turns shapes into rectangles of cells, in integers alone so that every machine agrees. */
#pragma once
#include "maps/base/status.h"
#include "maps/world/change.h"
#include "maps/world/disc.h"

bool yard_shape_valid(const yard_shape *shape);

/* What a valid shape counts against YARD_MAX_EDIT_WORK. */
uint64_t yard_shape_work(const yard_shape *shape, yard_grid grid, yard_rect clip);

/* False if memory ran out. */
bool yard_shape_draw(const yard_shape *shape, yard_grid grid, yard_rect clip, yard_brush brush,
                     void *context);

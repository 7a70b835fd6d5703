/* Turns shapes into rectangles of cells, in integers alone so that every machine agrees. */
#pragma once
#include "maps/status.h"
#include "maps/world/change.h"

/* Receives rectangles, which may overlap, inside the clip. Returns false if memory ran out. */
typedef bool (*yard_brush)(void *context, yard_rect cells);

bool yard_shape_valid(const yard_shape *shape);

/* What a valid shape counts against YARD_MAX_EDIT_WORK. */
uint64_t yard_shape_work(const yard_shape *shape, yard_rect clip);

/* False if memory ran out. */
bool yard_shape_draw(const yard_shape *shape, yard_rect clip, yard_brush brush, void *context);

/* Turns a change into the cells that it draws on a world. */
#pragma once
#include "maps/world/change.h"
#include "maps/world/pace.h"
#include "maps/world/snapshot_internal.h"

/* Receives rectangles, which may overlap, of local cells. Each is within
 * one row of tiles. `axis` is that of a fence's or ramp's yard_mask. Returns false if memory ran
 * out. */
typedef bool (*yard_pen)(void *context, yard_rect cells, uint32_t axis);

/* False if memory ran out or the edit was stopped. */
bool yard_change_draw(const yard_change *change, const yard_layers *layers, yard_pace *pace,
                      yard_pen pen, void *context);

/* A pen that grows a yard_rect to hold the cells. */
bool yard_pen_enclose(void *box, yard_rect cells, uint32_t axis);

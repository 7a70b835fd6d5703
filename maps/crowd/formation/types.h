/* A formation's request. Its plan is in maps/base/march.h. */
#pragma once
#include "maps/base/march.h"
#include "maps/nav/unit_shape.h"
#include "maps/query/path/path.h"

enum {
    YARD_MAX_FORMATION_UNITS = 1024,
    YARD_MAX_FORMATION_WIDTH = 256,
    YARD_MAX_FORMATION_GAP = 8,
    YARD_MAX_FORMATION_ROLE = 15,
    YARD_MAX_FORMATION_STAGES = 1 << 15,
    YARD_MAX_FORMATION_MARKS = 1 << 20,
};
#define YARD_MIN_FORMATION_SPEED 0.001
#define YARD_MAX_FORMATION_SPEED 1000.0

typedef struct {
    yard_absolute_cell at; /* its top-left cell */
    int32_t size;          /* up to YARD_MAX_UNIT_SIZE; 0 for the profile's */
    int32_t role;          /* from 0; higher ones stand further back */
    double speed;          /* cells a second, on any ground */
} yard_formation_unit;

typedef enum { YARD_FORM_BOX, YARD_FORM_LINE, YARD_FORM_WEDGE } yard_formation_shape;

typedef struct {
    const yard_formation_unit *units;
    size_t unit_count;
    const yard_feature *profile; /* the snapshot's */
    yard_absolute_cell to;       /* the middle of the formation */
    yard_point facing;           /* of any length; 0 for the way that the group arrives */
    yard_formation_shape shape;
    int32_t width;            /* the maximum of a rank, gaps included; 0 leaves it to the shape */
    int32_t gap;              /* between neighbours */
    const yard_feature *area; /* the snapshot's, in place of `to`; NULL for none */
    bool wants_heights;       /* as its levels, in a world that has them */
} yard_formation_request;

/* A disc has the size of the square that holds it. */
static inline int32_t yard_formation_size_of(const yard_formation_request *request, size_t unit)
{
    int32_t size = request->units[unit].size;
    return size ? size : yard_unit_shape_of(request->profile, YARD_GRID_SQUARE).size;
}

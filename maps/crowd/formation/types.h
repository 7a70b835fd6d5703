/* A formation's request and its plan. */
#pragma once
#include "maps/base/answer.h"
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
} yard_formation_request;

/* A disc has the size of the square that holds it. */
static inline int32_t yard_formation_size_of(const yard_formation_request *request, size_t unit)
{
    int32_t size = request->units[unit].size;
    return size ? size : yard_unit_shape_of(request->profile, YARD_GRID_SQUARE).size;
}

/* Where a unit is when the group has come `distance`. */
typedef struct {
    yard_point point;
    double distance;
} yard_formation_mark;

/* A line across the route, anywhere on which the largest unit fits. */
typedef struct {
    yard_point left, right;
    double distance; /* of the group when its front is here */
    double stagger;  /* from 0, where ranks are abreast, to 1, where they file through */
} yard_formation_stage;

/* A unit's track is its `join` marks, a mark on each of its stages, and its `leave` marks. */
typedef struct {
    /* Unless it is OK, the rest is 0. NEEDS_PATH: the unit can reach the goal, but not by a way
     * that the group can march. */
    yard_answer status;
    yard_absolute_cell slot; /* its top-left cell */
    double lane;             /* from 0 at a stage's left to 1 at its right */
    double behind, lag;      /* it passes a stage at distance + behind + lag × stagger */
    size_t first_stage, stage_count;
    size_t first_mark, join_count, leave_count; /* in the formation's `marks` */
} yard_formation_orders;

typedef struct {
    double seconds, distance;
} yard_formation_time;

typedef struct {
    yard_formation_orders *orders; /* one for each unit of the request */
    yard_formation_stage *stages;
    yard_formation_mark *marks;
    yard_formation_time *timetable; /* from {0, 0} to the end; the pace is steady between two */
    size_t unit_count, stage_count, mark_count, time_count;
    yard_point facing; /* of length 1 */
} yard_formation;

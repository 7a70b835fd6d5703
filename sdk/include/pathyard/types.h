/* What <pathyard/client.h> and <pathyard/engine.h> share. */
#ifndef PATHYARD_TYPES_H
#define PATHYARD_TYPES_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct pathyard_field pathyard_field;

typedef struct {
    int32_t x, y;
} pathyard_cell;

/* Cell [x, y] is the square from (x, y) to (x + 1, y + 1). In world coordinates it is a position in
 * the game's units. */
typedef struct {
    double x, y;
} pathyard_point;

/* A position in the game's units and axes, in a world that has heights. */
typedef struct {
    double x, y, z;
} pathyard_point_3d;

typedef enum {
    PATHYARD_OTHER_STATUS, /* one that is newer than this library */
    PATHYARD_OK,
    PATHYARD_FOUND,
    PATHYARD_PARTIAL,
    PATHYARD_UNREACHABLE,
    PATHYARD_OVER_BUDGET,
    PATHYARD_OUT_OF_BOUNDS,
    PATHYARD_START_BLOCKED,
    PATHYARD_GOAL_BLOCKED,
    PATHYARD_NO_ROOM,
    PATHYARD_ARRIVED,
    PATHYARD_AT_LINK,
    PATHYARD_NEEDS_PATH,
    PATHYARD_STUCK
} pathyard_status;

/* In place of a number that has a default: that default, and a true 0. */
#define PATHYARD_DEFAULT (-1000001)
#define PATHYARD_ZERO (-1000002)

/* An agent of the job `steer`; steering.md describes the fields. */
typedef struct {
    pathyard_point at, velocity;
    pathyard_point aim; /* the wished velocity, or the target */
    bool has_target;
    /* The defaults of these are the crowd's. */
    double radius;
    double max_speed; /* 0 is a value, at which it never moves */
    double within;    /* read only if it has a target or an area */
} pathyard_agent;

typedef struct {
    const char *name;
    size_t at; /* it is the leg from points[at] to points[at + 1] */
} pathyard_link;

typedef struct {
    const char *name;  /* of the area */
    pathyard_point at; /* a cell, or a position in world coordinates */
} pathyard_breach;

/* The answer to one query; what its `op` does not give is 0. Releases add fields at the end. */
typedef struct {
    pathyard_status status;
    bool yes; /* `reachable`, `clear` or `valid` */
    double cost;
    size_t goal;                  /* the index in `to_any` */
    pathyard_cell cell;           /* `cell`, `hit` or `slot` */
    const pathyard_point *points; /* cells, places in the plane, or the game's positions */
    size_t point_count;
    const pathyard_link *links;
    size_t link_count;
    const pathyard_field *field; /* already fetched from Redis */
    pathyard_point position;     /* in place of `cell`, in world coordinates */
    const pathyard_breach *breaches;
    size_t breach_count;
    /* If the world has several floors: one for each point and each breach, and that of `cell` or
     * `position`. A unit is on the floor of the last point that it passed. */
    const int32_t *floors, *breach_floors;
    int32_t floor;
    /* In world coordinates, if the world has heights. The lists of floors are then NULL, only
     * `nearest` and `random` give `floor`, and the points above are as seen from above. */
    const pathyard_point_3d *points_3d, *breaches_3d;
    pathyard_point_3d position_3d;
    /* Of an agent of `steer`. If the world has floors or heights, `position` is where its step
     * ends, in cells too, with `floor` or `position_3d`. */
    pathyard_point velocity;
    double radius;     /* 0 unless a zone has made it smaller */
    size_t blocked_by; /* an agent's index if it is PATHYARD_STUCK; else SIZE_MAX */
} pathyard_answer;

#endif

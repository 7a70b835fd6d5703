/* Pathyard inside a game's own process, with no Redis, in C or C++. The manual is engine.md.
 *
 * Calls run on the caller's thread, and one thread at a time may use an engine. What a call returns
 * lasts until the next call on that engine, but for pathyard_engine_field. After a failure (false
 * or NULL), pathyard_engine_error says why. A NULL engine fails every call. */
#ifndef PATHYARD_ENGINE_H
#define PATHYARD_ENGINE_H
#include <pathyard/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pathyard_engine pathyard_engine;

/* Search structures and flow fields each keep up to `cache_bytes`; 0 means 256 MiB. These two
 * return NULL if memory ran out. */
pathyard_engine *pathyard_engine_create(size_t cache_bytes);

/* Another engine with the same worlds and caches, for another thread. */
pathyard_engine *pathyard_engine_share(const pathyard_engine *engine);

/* Accepts NULL. */
void pathyard_engine_destroy(pathyard_engine *engine);

const char *pathyard_engine_error(const pathyard_engine *engine);

/* Creates or replaces a world, from any file that `pathyard load` reads. */
bool pathyard_engine_load(pathyard_engine *engine, const char *world, const char *file);

/* Any edit or job of the protocol. Each returns the reply's JSON. `data` may be NULL. */
const char *pathyard_engine_edit(pathyard_engine *engine, const char *json, const void *data,
                                 size_t data_size);
const char *pathyard_engine_job(pathyard_engine *engine, const char *json);

/* For a job whose `changes` take data, such as a cost layer. */
const char *pathyard_engine_job_with_data(pathyard_engine *engine, const char *json,
                                          const void *data, size_t data_size);

/* A flow field that the last job stored, as a worker would put it in Redis, by the `key` in its
 * reply; NULL means its first. The bytes last until the next job. `size` may be NULL. */
const void *pathyard_engine_field(pathyard_engine *engine, const char *key, size_t *size);

/* The next three calls take a job's options as a struct, with no JSON. Start each struct from
 * zeros: releases add fields at the end, which is why the inline functions pass on its size.
 * A number that is 0 takes the job's default, unless its comment says that 0 is a value. In `gap`,
 * and in any double that has a default, PATHYARD_DEFAULT and PATHYARD_ZERO say the other thing. */

/* In world coordinates every point and length of a call and its answer is in the game's units. The
 * members after `coordinates` are then read in place of those that can hold only whole cells. */
typedef enum { PATHYARD_IN_CELLS, PATHYARD_IN_WORLD } pathyard_coordinates;

typedef enum { PATHYARD_FAST, PATHYARD_EXACT, PATHYARD_ANY_ANGLE } pathyard_mode;
typedef enum { PATHYARD_WAYPOINTS, PATHYARD_CELLS, PATHYARD_COST, PATHYARD_SMOOTH } pathyard_output;

/* The job `path` with one query; protocol.md describes the fields. */
typedef struct {
    const char *world, *profile; /* a NULL profile is "default" */
    pathyard_cell from, to;
    pathyard_mode mode;
    bool smooth; /* short for an `output` of PATHYARD_SMOOTH */
    bool partial, escape;
    double within, turn_radius;
    const pathyard_cell *to_any; /* if not NULL, in place of `to` */
    size_t to_any_count;
    pathyard_cell away_from; /* with a `distance`, in place of `to` */
    double distance;
    double max_cost; /* 0 for no limit */
    double turn_cost;
    pathyard_output output;
    bool has_variation; /* needed only for a `variation` of 0 */
    int64_t variation;
    int64_t deadline_ms; /* from the call; 0 for none */
    const char *to_area; /* if not NULL, in place of `to` */
    const double *bias;  /* NULL, or one for each of `to_any` */
    /* If not NULL, a list in place of `away_from`. */
    const pathyard_cell *threats;
    size_t threat_count;
    bool sight, one_turn;
    bool has_output; /* needed only for waypoints in world coordinates */
    pathyard_coordinates coordinates;
    pathyard_point from_position, to_position;
    const pathyard_point *to_any_positions; /* `to_any_count` of them */
    const pathyard_point *threat_positions; /* `threat_count` of them, even for one */
    /* A world that has several floors refuses a query that gives none. */
    bool has_floors; /* needed only if they are all 0 */
    int32_t from_floor, to_floor, away_from_floor;
    const int32_t *to_any_floors, *threat_floors; /* one for each; required with those lists */
    /* In world coordinates, a world with heights takes these in place of positions and floors. */
    const pathyard_point_3d *from_3d, *to_3d;
    const pathyard_point_3d *to_any_3d, *threats_3d;
} pathyard_query;

const pathyard_answer *pathyard_engine_path_sized(pathyard_engine *engine,
                                                  const pathyard_query *query, size_t size);

/* That there is no path is an answer's status, not a failure. */
static inline const pathyard_answer *pathyard_engine_path(pathyard_engine *engine,
                                                          const pathyard_query *query)
{
    return pathyard_engine_path_sized(engine, query, sizeof *query);
}

/* The job `formation` with no JSON; formations.md describes the fields. */

typedef struct {
    pathyard_cell at;
    int32_t size; /* 0 for the profile's */
    int32_t role;
    double speed;
} pathyard_unit;

typedef enum { PATHYARD_BOX, PATHYARD_LINE, PATHYARD_WEDGE } pathyard_shape;

typedef struct {
    const char *world, *profile;
    const pathyard_unit *units;
    size_t unit_count;
    pathyard_cell to;
    pathyard_point facing;
    pathyard_shape shape;
    int32_t width;
    int32_t gap; /* 0 is a value; the job's default is 1 */
    int64_t deadline_ms;
    const char *to_area; /* if not NULL, in place of `to` */
    pathyard_coordinates coordinates;
    const pathyard_point *unit_positions; /* one for each unit, in place of its `at` */
    pathyard_point to_position;
    double world_width, world_gap; /* as for `gap`, 0 is a value of the second */
    /* A world of several floors needs `unit_floors`, one for each unit. One with heights needs the
     * last two instead, in world coordinates, in place of the positions. */
    const int32_t *unit_floors;
    int32_t to_floor;
    const pathyard_point_3d *unit_positions_3d, *to_3d;
} pathyard_group;

/* The caller's, until it frees it. It outlives the engine, and any thread may read it. */
typedef struct pathyard_march pathyard_march;

pathyard_march *pathyard_engine_form_sized(pathyard_engine *engine, const pathyard_group *group,
                                           size_t size);

static inline pathyard_march *pathyard_engine_form(pathyard_engine *engine,
                                                   const pathyard_group *group)
{
    return pathyard_engine_form_sized(engine, group, sizeof *group);
}

/* Sets *slot if it returns PATHYARD_OK. It is a cell even in world coordinates, where the slot's
 * position is the unit's at pathyard_march_seconds. */
pathyard_status pathyard_march_slot(const pathyard_march *march, size_t unit, pathyard_cell *slot);

/* Where a unit's centre should be after so long; NAN if it has no slot. */
pathyard_point pathyard_march_position(const pathyard_march *march, size_t unit, double seconds);
double pathyard_march_seconds(const pathyard_march *march);
void pathyard_march_free(pathyard_march *march);

/* The floors of its slot and of that position, or -1 if it has no slot. A group that was given with
 * heights has the third in place of the second; in any other, the third is NAN. */
int32_t pathyard_march_slot_floor(const pathyard_march *march, size_t unit);
int32_t pathyard_march_floor(const pathyard_march *march, size_t unit, double seconds);
pathyard_point_3d pathyard_march_position_3d(const pathyard_march *march, size_t unit,
                                             double seconds);

/* The job `steer` with no JSON; steering.md describes the fields. */

typedef struct {
    const char *area; /* or NULL, for this rectangle: */
    pathyard_cell corner, size;
    double radius_scale; /* 0 leaves radii as they are */
    bool no_avoidance;
} pathyard_zone;

typedef struct {
    pathyard_point corner, size;
} pathyard_rect;

/* With a NULL world the ground is open. */
typedef struct {
    const char *world, *profile;
    const pathyard_agent *agents;
    size_t agent_count;
    const pathyard_zone *zones;
    size_t zone_count;
    double time_step, horizon, wall_horizon, range;
    size_t neighbours;
    double radius, max_speed, within; /* for agents that take the default */
    int64_t deadline_ms;
    /* NULL, or one for each agent: an area that it goes to in place of its aim, or else NULL. */
    const char *const *to_areas;
    pathyard_coordinates coordinates;
    const pathyard_rect *zone_rects; /* one for each zone; read only for those with no area */
    /* A world of several floors needs `floors`: two for each agent, its own and its target's. One
     * with heights needs `positions_3d` instead, in world coordinates: two for each agent, in place
     * of `at` and a target's `aim`. */
    const int32_t *floors;
    const pathyard_point_3d *positions_3d;
    const int32_t *zone_floors; /* one for each zone's rectangle; NULL for floor 0 */
    /* Each is NULL, or has room for one for each agent. It is set to where the step ends. */
    int32_t *next_floors;
    pathyard_point_3d *next_3d; /* only with `positions_3d` */
    /* Each is NULL, or has one for each agent: its own profile or else NULL, and its `hold`. */
    const char *const *profiles;
    const bool *holds;
    /* NULL, or room for one for each agent. It is set to the index of an agent that shuts its way
     * if it is PATHYARD_STUCK, and else to SIZE_MAX. */
    size_t *blocked_by;
} pathyard_crowd;

typedef struct {
    pathyard_point velocity;
    double radius;
    pathyard_status status;
} pathyard_steering;

const pathyard_steering *pathyard_engine_steer_sized(pathyard_engine *engine,
                                                     const pathyard_crowd *crowd, size_t size);

/* One for each agent. */
static inline const pathyard_steering *pathyard_engine_steer(pathyard_engine *engine,
                                                             const pathyard_crowd *crowd)
{
    return pathyard_engine_steer_sized(engine, crowd, sizeof *crowd);
}

/* One step of a march that is steered: `agents` has one for each unit, and `seconds` is the group's
 * clock. It reads their `at`, sets `aim`, `has_target` and `within`, and returns the new clock. */
double pathyard_march_lead(const pathyard_march *march, double seconds, double time_step,
                           pathyard_agent *agents);

/* Replicating movement. These need no engine, and keep nothing between calls. */

/* The entity's strategy, which sender and receiver both have. It may have no points. */
typedef struct {
    const pathyard_point *points;
    size_t count;
} pathyard_route;

/* What a sender transmits. Times are in seconds, and speeds in cells a second. */
typedef struct {
    double time;
    pathyard_point position, velocity;
    uint32_t leg; /* of the route, from 1, along which it moves on; 0 to keep its velocity */
} pathyard_update;

/* One entity's sender. Start from zeros, and again when its route changes. */
typedef struct {
    bool has_sent;
    pathyard_update sent;
} pathyard_sender;

/* Call it each tick with the truth. If it returns true, transmit sender->sent. A velocity that is
 * not finite counts as none; with a threshold that is negative or NaN, every tick sends. */
bool pathyard_track(pathyard_sender *sender, pathyard_route route, double threshold, double time,
                    pathyard_point position, pathyard_point velocity);

/* Where a receiver shows the entity, given the latest update; NAN if that is NULL. */
pathyard_point pathyard_predict(const pathyard_update *update, pathyard_route route, double time);

#ifdef __cplusplus
}
#endif
#endif

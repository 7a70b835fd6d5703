/* Pathyard's client for game servers, in C or C++. The manual is client.md.
 *
 * Threads of the client's own do all the talking to Redis, so only pathyard_wait and
 * pathyard_close ever wait. Any thread may call anything, until pathyard_close begins. */
#ifndef PATHYARD_CLIENT_H
#define PATHYARD_CLIENT_H
#include <pathyard/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pathyard_client pathyard_client;
typedef struct pathyard_result pathyard_result;

typedef struct {
    pathyard_cell from, to;
} pathyard_trip;

typedef struct {
    pathyard_point from, to;
} pathyard_world_trip;

typedef struct {
    pathyard_point_3d from, to;
} pathyard_trip_3d;

/* Start this and pathyard_request from zeros: 0 or NULL means the default. Releases add fields at
 * their ends, which is why the inline functions below pass on their sizes. */
typedef struct {
    const char *url;       /* of Redis; required */
    const char *partition; /* "main"; or several, as "a,b" or "game-0~63" */
    uint32_t timeout_ms;   /* 2,000: how long Redis may be silent before the client reconnects */
    uint32_t once_ms;      /* 50,000: keep it below the partition's history_ms */
    size_t max_pending;    /* 4,096 requests whose results have not been taken */
    size_t max_bytes;      /* 64 MiB of those requests, and as much of their results */
    size_t journal_bytes;  /* 16 MiB of answered edits, kept in case Redis loses them */
} pathyard_options;

/* Any edit or job of the protocol. All that it points to, except `user`, is copied. */
typedef struct {
    const char *op, *world;     /* either may be in `json` instead */
    const char *json;           /* an object with any other fields */
    const pathyard_trip *trips; /* `queries` for path, reach or sight */
    const pathyard_cell *goals; /* `queries` for field */
    size_t count;               /* of trips or goals */
    const void *data;           /* the entry's `data`, such as terrain or a cost layer */
    size_t data_size;
    bool bulk;             /* a job of low priority */
    void *user;            /* comes back with the result */
    const char *partition; /* one of the client's, by name; the default is the world's own */
    /* In place of `trips` or `goals`. Either puts the whole job in world coordinates. */
    const pathyard_world_trip *world_trips;
    const pathyard_point *world_goals;
    /* For any of those four lists: one for each goal, or the start's and the end's for each trip.
     * Without them, a world that has several floors fails the request. */
    const int32_t *floors;
    /* In place of all that, for a world that has heights. Either means world coordinates too. */
    const pathyard_trip_3d *trips_3d;
    const pathyard_point_3d *goals_3d;
} pathyard_request;

typedef enum {
    PATHYARD_FLOW_OUTSIDE, /* the cell is not in the field's region */
    PATHYARD_FLOW_NO_WAY,
    PATHYARD_FLOW_ARRIVED,
    PATHYARD_FLOW_MOVE,
    PATHYARD_FLOW_LINK
} pathyard_flow_kind;

typedef struct {
    pathyard_flow_kind kind;
    pathyard_cell next;     /* after a `direction` field's move, or a link; else the same cell */
    pathyard_point heading; /* a move's unit vector, unless the format is `cost` */
    double cost;            /* to the goal, if the format is `cost` */
} pathyard_flow;

/* The same in world coordinates. */
typedef struct {
    pathyard_flow_kind kind;
    pathyard_point next; /* the unit's position in that cell */
    pathyard_point heading;
    double cost;
} pathyard_world_flow;

/* The same two in a world of several floors. `next_floor` is that of `next`. */
typedef struct {
    pathyard_flow flow;
    int32_t next_floor;
} pathyard_floor_flow;

typedef struct {
    pathyard_world_flow flow;
    int32_t next_floor;
} pathyard_world_floor_flow;

pathyard_client *pathyard_open_sized(const pathyard_options *options, size_t size,
                                     const char **why);
uint64_t pathyard_submit_sized(pathyard_client *client, const pathyard_request *request,
                               size_t size);

/* Connects in the background, so Redis need not be up. Returns NULL for bad options or a lack of
 * resources, with a static text in *why unless `why` is NULL. */
static inline pathyard_client *pathyard_open(const pathyard_options *options, const char **why)
{
    return pathyard_open_sized(options, sizeof *options, why);
}

/* Drops what is pending, edits too, and waits for any call to Redis to end. Results that were
 * taken stay valid. Accepts NULL. */
void pathyard_close(pathyard_client *client);

/* False while any partition that it has used is out of reach. `why` then gets the cause, in up to
 * `why_size` bytes. That may be 0. */
bool pathyard_is_connected(pathyard_client *client, char *why, size_t why_size);

/* The client's partitions are numbered from 0, in the order of the option. A world's own is the
 * CRC-32 of its name, modulo their count. A name lasts until the client is closed, and is NULL past
 * the last. */
size_t pathyard_partition_count(const pathyard_client *client);
const char *pathyard_partition_name(const pathyard_client *client, size_t index);
size_t pathyard_partition_of(const pathyard_client *client, const char *world);

/* Returns the request's ID; exactly one result will have it. Or returns 0, with errno EAGAIN (too
 * much is pending: take results first), EINVAL or ENOMEM. */
static inline uint64_t pathyard_submit(pathyard_client *client, const pathyard_request *request)
{
    return pathyard_submit_sized(client, request, sizeof *request);
}

/* True if the request was pending. Its result will not come; an edit is still made. */
bool pathyard_cancel(pathyard_client *client, uint64_t id);

/* Lets later jobs, of any client, use a world as it is, though it may lack edits. Fails as
 * pathyard_submit does. */
bool pathyard_accept_world(pathyard_client *client, const char *world);

/* The next result, which the caller frees, or NULL if there is none yet. */
pathyard_result *pathyard_poll(pathyard_client *client);

/* The same, but it waits up to `timeout_ms` for one; for ever if that is negative. */
pathyard_result *pathyard_wait(pathyard_client *client, int timeout_ms);

/* For an event loop: readable while there is a result. Do not read or close it. */
int pathyard_descriptor(const pathyard_client *client);

/* What these return lasts until the result is freed. */
uint64_t pathyard_result_id(const pathyard_result *result);
void *pathyard_result_user(const pathyard_result *result);
const char *pathyard_result_error(const pathyard_result *result);   /* its code; NULL for success */
const char *pathyard_result_message(const pathyard_result *result); /* the error's, or "" */
const char *pathyard_result_version(const pathyard_result *result); /* the world's, or "" */
const char *pathyard_result_json(const pathyard_result *result);    /* the whole reply */
size_t pathyard_result_count(const pathyard_result *result);        /* of answers */

/* In the order of the queries; NULL past the last. */
const pathyard_answer *pathyard_result_answer(const pathyard_result *result, size_t index);

/* Accepts NULL. */
void pathyard_result_free(pathyard_result *result);

/* The march that a `formation` result describes (formations.md), in its request's coordinates.
 * Units are numbered as answers are, and times are from the start. */

double pathyard_result_march_seconds(const pathyard_result *result); /* 0 if there is none */
pathyard_point pathyard_result_march_facing(const pathyard_result *result);

/* Where a unit's centre should be after so long, as seen from above; NAN if it has no slot. */
pathyard_point pathyard_result_march_position(const pathyard_result *result, size_t unit,
                                              double seconds);

/* The floor of that position, in a reply with no heights; and the position in one with heights.
 * Otherwise they give -1, and NAN. */
int32_t pathyard_result_march_floor(const pathyard_result *result, size_t unit, double seconds);
pathyard_point_3d pathyard_result_march_position_3d(const pathyard_result *result, size_t unit,
                                                    double seconds);

/* Call it before each `steer` job, with an agent for each unit. `seconds` is the group's
 * clock, and it returns the new one. It reads the agents' `at`, and sets `aim`, `has_target` and
 * `within`, which is PATHYARD_ZERO for 0 or PATHYARD_DEFAULT for none. */
double pathyard_result_march_lead(const pathyard_result *result, double seconds, double time_step,
                                  pathyard_agent *agents);

/* What a unit on this cell of the world should do. With a NULL field, every cell is outside, as it
 * is in a world of several floors: use pathyard_field_sample_on there. */
pathyard_flow pathyard_field_sample(const pathyard_field *field, pathyard_cell cell);

/* The same for a unit with its centre at a position, in a field asked for in world coordinates. */
pathyard_world_flow pathyard_field_sample_at(const pathyard_field *field, pathyard_point position);

/* A field holds one floor, the job's `floor`; cells of the others are outside it. A unit that goes
 * to another floor goes on in the field of that floor. Positions are as seen from above. */
int32_t pathyard_field_floor(const pathyard_field *field);
pathyard_floor_flow pathyard_field_sample_on(const pathyard_field *field, pathyard_cell cell,
                                             int32_t floor);
pathyard_world_floor_flow pathyard_field_sample_at_on(const pathyard_field *field,
                                                      pathyard_point position, int32_t floor);

/* For `heading` and `cost` fields, which have no next cell: the floor of a unit after it moves from
 * a cell of the field to one beside it, or between positions in two such cells. */
int32_t pathyard_field_floor_after(const pathyard_field *field, pathyard_cell from,
                                   pathyard_cell to);
int32_t pathyard_field_floor_after_at(const pathyard_field *field, pathyard_point from,
                                      pathyard_point to);

#ifdef __cplusplus
}
#endif
#endif

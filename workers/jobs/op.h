/* A job's state, and what an op on `jobs` supplies to answer it. An op's answer is a list of items,
 * which are cut into slices for the threads, and any further fields. job.h runs the steps. */
#pragma once
#include <stdatomic.h>

#include "maps/base/answer.h"
#include "maps/base/clock.h"
#include "maps/query/field/field.h"
#include "workers/jobs/store.h"
#include "workers/protocol/changes.h"
#include "workers/protocol/options.h"
#include "workers/protocol/text.h"
#include "workers/replica/replica.h"

enum {
    YARD_MAX_QUERIES = 100000,
    YARD_MAX_CELLS_AT = 500000,
    YARD_MAX_REPLY_BYTES = 128 << 20,
};

/* What the jobs of one partition share: its worlds, caches, field store and clock. */
typedef struct {
    yard_replica *replica;
    yard_cache *cache;
    yard_field_cache *fields;
    yard_store *store;
    _Atomic int64_t clock_offset_us;    /* Redis's clock less yard_clock_us */
    const _Atomic uint64_t *generation; /* of the replica; NULL if it is never reloaded */
    atomic_bool abandoned; /* running jobs should end now; their replies are not wanted */
} yard_job_site;

/* Redis's clock, by which entries have their IDs and jobs their deadlines. */
static inline uint64_t yard_site_now_us(const yard_job_site *site)
{
    return yard_clock_us() + (uint64_t)site->clock_offset_us;
}

static inline void yard_site_set_clock(yard_job_site *site, uint64_t now_us)
{
    site->clock_offset_us = (int64_t)(now_us - yard_clock_us());
}

typedef struct {
    yard_job_site *site;
    yard_entry entry; /* borrowed until the job is concluded */

    uint64_t generation;      /* the site's, when the job was taken */
    bool gives_way;           /* it is bulk work */
    atomic_bool is_cancelled; /* any thread may set it; the job then stops as at a deadline */

    const struct yard_op *own_op; /* set for a job that the worker gives itself; else NULL */
    const struct yard_op *op;     /* NULL if the entry names none */
    void *request;                /* the struct of the op's option table */
    yard_name world_name, profile_name;
    bool has_version;
    yard_id version, after;
    yard_id horizon;   /* see yard_lookup */
    bool awaits_edits; /* it has been parsed, and its world is still to be found */
    yard_world world;
    yard_snapshot *earlier; /* for an op with `since`; NULL if there was no such world then */
    yard_changes changes;
    yard_coordinate_system coordinates;
    yard_world_units units; /* set with the world, in world coordinates */
    uint64_t deadline_ms;   /* on Redis's clock; UINT64_MAX for none */

    bool has_begun;
    const yard_feature *profile;

    /* These start as the op says, and its `begin` may change them. */
    size_t item_count; /* of the list of objects in its first row, if it has one */
    size_t items_per_slice;
    bool needs_nav;     /* false if that list is empty */
    yard_nav_spec spec; /* of the navigation data; the op leaves out the profile and stop check */
    bool is_quick;

    yard_nav_data *nav;
    size_t slice_count;
    yard_text *slices;
    atomic_size_t reply_bytes;

    atomic_bool failed;
    yard_fault fault;
    yard_text reply;
} yard_job;

typedef struct yard_op {
    yard_option_table options;
    const char *list_name;  /* of its items in the reply; NULL if they write nothing */
    size_t items_per_slice; /* about a millisecond of work; 0 for 1 */
    bool has_no_nav;        /* it needs no navigation data, or opens its own */
    bool has_no_unit;       /* in world coordinates, a cell is its centre for any profile */
    bool has_quick_items;   /* each takes about as long as a `fast` path */

    /* For an op that also reads an earlier version of its world: the ID that its request gives. */
    const yard_id *(*since)(const yard_job *job);

    /* The steps, in order. Any may be NULL. Those that return false have failed the job. */
    void (*begin)(yard_job *job); /* once the request is read and the profile is known */
    bool (*check)(yard_job *job); /* before anything is built for it */
    bool (*prepare)(yard_job *job, yard_searcher *searcher);
    bool (*put_item)(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out);
    void (*put_fields)(yard_job *job, yard_text *out);
    void (*release)(yard_job *job); /* what the steps allocated */
} yard_op;

extern const yard_op yard_op_path, yard_op_reach, yard_op_field, yard_op_matrix, yard_op_range,
    yard_op_nearest, yard_op_random, yard_op_sight, yard_op_check, yard_op_regions, yard_op_info,
    yard_op_worlds, yard_op_terrain, yard_op_formation, yard_op_steer, yard_op_diff;

/* The bases of ops' tables, whose struct is the job: for those about a world, and for others. */
extern const yard_option_table yard_world_job, yard_partition_job;

/* The request of an op that takes `queries` begins with this. */
typedef struct {
    void *queries;
    size_t count;
} yard_batch;

/* What the row for `queries` holds, given the table of one query. */
#define YARD_QUERIES(table)                                                                        \
    "queries", YARD_OPTION_OBJECTS, YARD_MEMBER(yard_batch, queries),                              \
        .help = "the questions, each of which gets a result", .max = YARD_MAX_QUERIES,             \
        .required = true, .count = YARD_MEMBER(yard_batch, count), .items = &(table)

/* The start of a yard_op that takes nothing but `queries`. */
#define YARD_PLAIN_BATCH(name, help, table)                                                        \
    .options = {name,                                                                              \
                help,                                                                              \
                sizeof(yard_batch),                                                                \
                &(const yard_option_row){YARD_QUERIES(table)},                                     \
                .row_count = 1,                                                                    \
                .base = &yard_world_job},                                                          \
    .list_name = "results"

static inline void *yard_job_queries(const yard_job *job)
{
    return ((const yard_batch *)job->request)->queries;
}

/* NULL if the job is in cells. */
static inline const yard_world_units *yard_job_units(const yard_job *job)
{
    return job->coordinates == YARD_IN_WORLD ? &job->units : NULL;
}

/* True if the replica has been reloaded since it was taken. It then stops, and is not answered. */
static inline bool yard_job_is_outdated(const yard_job *job)
{
    return job->site->generation && *job->site->generation != job->generation;
}

/* Whether it has failed, expired, or been cancelled or abandoned. */
bool yard_job_is_over(const yard_job *job);

/* The stop check of the job (the context), which it fails if it is over. It may suspend the thread.
 */
bool yard_job_should_stop(void *context);

/* False, after failing the job, if it should stop. */
bool yard_job_may_go_on(yard_job *job);

/* These two fail the job, from any thread, and return false. The first fault stands. */
bool yard_job_fail(yard_job *job, const yard_fault *fault);
__attribute__((format(printf, 3, 4))) bool yard_job_refuse(yard_job *job, yard_fault_code code,
                                                           const char *format, ...);

/* True for YARD_OK. Otherwise it fails the job, as expired or for lack of memory. */
bool yard_job_check(yard_job *job, yard_status status);

/* Clips a `region` to the world, or makes it the world if none was given. Fails the job if no cell
 * is left, or if the world lacks the floor. */
bool yard_job_clip_region(yard_job *job, bool was_given, yard_rect *region, int32_t floor);

/* What the row for a region's `floor` holds, given its int32_t member. */
#define YARD_REGION_FLOOR(member)                                                                  \
    "floor", YARD_OPTION_INTEGER, member, .help = "the floor of the region",                       \
                                          .max = YARD_MAX_FLOORS - 1, .argument = "FLOOR"

/* Adds the world's `grid`. */
void yard_add_grid(const yard_job *job, yard_text *out);

/* Begins a result's object with its `status`. */
void yard_begin_result(yard_text *out, yard_answer status);

/* Writes a result that is only a status, such as YARD_GOAL_BLOCKED, or else fails the job. */
bool yard_job_put_status(yard_job *job, yard_status status, yard_text *out);

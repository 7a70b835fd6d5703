/* One job, from its entry to its reply: read, prepare, run each slice, conclude. Slices may run on
 * many threads at once. After a failure the later steps do nothing, and the reply is the error. */
#pragma once
#include <stdatomic.h>

#include "maps/base/clock.h"
#include "maps/query/field/field.h"
#include "workers/jobs/store.h"
#include "workers/protocol/changes.h"
#include "workers/protocol/text.h"
#include "workers/replica/replica.h"

enum {
    YARD_MAX_QUERIES = 100000,
    YARD_MAX_CELLS_AT = 500000,
    YARD_MAX_REPLY_BYTES = 128 << 20,
};

/* What the jobs of one partition work with. */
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

    uint64_t generation; /* in which it was taken */
    bool gives_way;      /* to any thread that wants its CPU, about once a millisecond */

    const struct yard_op *op; /* NULL if the entry names none */
    void *request;            /* the op's */
    void *queries;            /* the op's too: one for each item, if it takes them */
    yard_name world_name, profile_name;
    yard_world world;
    yard_changes changes;
    uint64_t deadline_ms; /* on Redis's clock; UINT64_MAX for none */

    /* The op sets these as it reads. */
    bool needs_nav;
    yard_nav_spec spec; /* all but its profile */
    size_t item_count, items_per_slice;

    yard_nav_data *nav;
    size_t slice_count;
    yard_text *slices;
    atomic_size_t reply_bytes;

    atomic_bool failed;
    yard_fault fault;
    yard_text reply;
} yard_job;

void yard_job_init(yard_job *job, yard_job_site *site, const yard_entry *entry);

/* Parses the body and finds the world. */
void yard_job_read(yard_job *job);

/* After reading: true if all the rest will take no longer than handing it to another thread. */
bool yard_job_is_quick(const yard_job *job);

/* After reading: true if preparing it would only wait for what another job is building. */
bool yard_job_would_wait(const yard_job *job);

/* True if the replica has been reloaded since it was taken. It then stops, and is not answered. */
static inline bool yard_job_is_outdated(const yard_job *job)
{
    return job->site->generation && *job->site->generation != job->generation;
}

/* Builds what the slices share, and sets `slice_count`, which may be 0. */
void yard_job_prepare(yard_job *job, yard_searcher *searcher);

void yard_job_run_slice(yard_job *job, size_t slice, yard_searcher *searcher);

/* Sets `reply`, and lets go of everything else. If memory ran out even for an error, the reply
 * says so in `out_of_memory`. */
void yard_job_conclude(yard_job *job);

/* The three steps after reading, on this thread. */
void yard_job_complete(yard_job *job, yard_searcher *searcher);

/* From any thread. The first fault stands. Returns false. */
bool yard_job_fail(yard_job *job, const yard_fault *fault);

/* Operations are numbered from 0, for metrics; the last number is for a job that names none. */
enum { YARD_OP_NUMBERS = 16 };
size_t yard_job_op_number(const yard_job *job);
const char *yard_op_name(size_t number);

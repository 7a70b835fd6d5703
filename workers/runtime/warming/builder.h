/* Builds structures that no job is waiting for. It is a client of the pool's bulk queue, so its
 * work is shared out, stopped and charged for memory as any client's is.
 *
 * It follows a plan in batches that grow from one. So the first instance of a map is finished
 * before the others begin, and they are derived from it. It then goes over the plan again, to
 * repair what was edited meanwhile. Those passes run backwards, which leaves the most used
 * structures as the freshest and the last to be evicted. */
#pragma once
#include "workers/runtime/dispatch/outbox.h"
#include "workers/runtime/dispatch/pool.h"
#include "workers/runtime/warming/working_set.h"

typedef struct {
    yard_job_site *site;
    yard_pool *pool;
    yard_outbox outbox; /* its jobs, whose replies go nowhere */

    yard_use_list plan;
    bool is_first_pass;
    size_t submitted, batch_size;   /* in this pass */
    uint64_t pass_us, last_pass_us; /* of CPU time */
    uint64_t max_evictions;         /* of the cache, at which the plan is cut short if it is full */
} yard_builder;

void yard_builder_init(yard_builder *builder, yard_job_site *site, yard_pool *pool);

/* After the pool has let go of its jobs. */
void yard_builder_destroy(yard_builder *builder);

/* Has a yard_builder start one build, apart from any plan. This alone is for any thread. */
void yard_builder_add(void *builder, const yard_nav_use *use);

/* Takes over the plan in place of any other. Once the cache is full, the plan goes on only if it
 * `may_evict`, and then until half of what the cache holds now has been evicted. */
void yard_builder_follow(yard_builder *builder, yard_use_list plan, bool may_evict);

/* Frees the jobs that have ended and starts the next, without waiting. False if no plan is left. */
bool yard_builder_advance(yard_builder *builder);

/* Drops the plan and stops the builds. The cache keeps their progress. */
void yard_builder_cancel(yard_builder *builder);

#include "workers/runtime/warming/builder.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    BATCH_GROWTH = 4,
    MAX_BATCH = 1024,
    SHORT_PASS_US = 50000, /* too short for many edits to have come */
};

void yard_builder_init(yard_builder *builder, yard_job_site *site, yard_pool *pool)
{
    *builder = (yard_builder){.site = site, .pool = pool};
    yard_outbox_init(&builder->outbox, YARD_BY_REPLY_SENDER, (yard_outbox_hooks){0});
}

void yard_builder_destroy(yard_builder *builder)
{
    yard_outbox_destroy(&builder->outbox);
    free(builder->plan.items);
}

/* One that there is no memory for is left out. */
static void add_job(const yard_builder *builder, const yard_nav_use *use,
                    yard_claimed_job_list *list)
{
    char body[YARD_WARM_BODY_SIZE];
    yard_entry entry = {.stream_id.ms = yard_site_now_us(builder->site) / 1000,
                        .client = yard_bytes_of("pathyard/warming"),
                        .id = yard_bytes_of("0"),
                        .body = yard_warm_body(use, body)};
    yard_claimed_job *claimed = yard_claimed_job_create(builder->site, &entry);
    if (!claimed)
        return;
    claimed->queue = YARD_BULK;
    claimed->job.own_op = &yard_op_warm;
    claimed->job.generation = *builder->site->generation;
    TAILQ_INSERT_TAIL(list, claimed, turn);
}

static void submit(yard_builder *builder, yard_claimed_job_list *list)
{
    yard_outbox_hold(&builder->outbox, list);
    yard_pool_submit(builder->pool, list);
}

void yard_builder_add(void *builder, const yard_nav_use *use)
{
    yard_claimed_job_list list = TAILQ_HEAD_INITIALIZER(list);
    add_job(builder, use, &list);
    submit(builder, &list);
}

void yard_builder_follow(yard_builder *builder, yard_use_list plan, bool may_evict)
{
    yard_cache_stats cache = yard_cache_read_stats(builder->site->cache);
    free(builder->plan.items);
    builder->plan = plan;
    builder->is_first_pass = true;
    builder->submitted = builder->pass_us = 0;
    builder->batch_size = 1;
    builder->last_pass_us = UINT64_MAX;
    builder->max_evictions = may_evict ? cache.evictions + cache.navs / 2 : 0;
}

/* Returns how many there were. */
static size_t stop_jobs(yard_builder *builder)
{
    size_t count = 0;
    pthread_mutex_lock(&builder->outbox.lock);
    for (yard_claimed_job *claimed = LIST_FIRST(&builder->outbox.held); claimed;
         claimed = LIST_NEXT(claimed, lease), count++)
        claimed->job.is_cancelled = true;
    pthread_mutex_unlock(&builder->outbox.lock);
    return count;
}

static void drop_plan(yard_builder *builder)
{
    free(builder->plan.items);
    builder->plan = (yard_use_list){0};
}

void yard_builder_cancel(yard_builder *builder)
{
    stop_jobs(builder);
    drop_plan(builder);
}

static void collect(yard_builder *builder)
{
    yard_reply_batch ended;
    yard_reply_batch_init(&ended);
    yard_outbox_collect(&builder->outbox, YARD_BY_REPLY_SENDER, &ended);
    for (yard_claimed_job *claimed = TAILQ_FIRST(&ended.jobs[YARD_BULK]); claimed;
         claimed = TAILQ_NEXT(claimed, turn))
        builder->pass_us += claimed->work_us;
    yard_outbox_discard(&builder->outbox, &ended);
}

/* The first use is built whatever its size, as its first job would build it. */
static void cut_if_cache_is_full(yard_builder *builder)
{
    if (!builder->is_first_pass || builder->submitted == 0 || builder->plan.count == 1)
        return;
    yard_cache_stats cache = yard_cache_read_stats(builder->site->cache);
    if (cache.bytes < cache.budget_bytes / 8 * 7 || cache.evictions < builder->max_evictions)
        return;
    size_t unfinished = builder->submitted > 1 ? stop_jobs(builder) : 0;
    builder->submitted -= MIN(unfinished, builder->submitted - 1);
    builder->plan.count = builder->submitted;
}

/* Passes that no longer get shorter are only keeping pace with the edits. */
static void end_pass(yard_builder *builder)
{
    if (builder->pass_us < SHORT_PASS_US || builder->pass_us > builder->last_pass_us / 2)
        drop_plan(builder);
    builder->last_pass_us = builder->pass_us;
    builder->submitted = builder->pass_us = 0;
    builder->is_first_pass = false;
}

bool yard_builder_advance(yard_builder *builder)
{
    const yard_use_list *plan = &builder->plan;
    collect(builder);
    if (plan->count == 0)
        return false;
    cut_if_cache_is_full(builder);
    if (yard_outbox_holding(&builder->outbox, 0).total > 0)
        return true;
    if (builder->submitted == plan->count)
        end_pass(builder);
    yard_claimed_job_list list = TAILQ_HEAD_INITIALIZER(list);
    for (size_t i = 0; i < builder->batch_size && builder->submitted < plan->count; i++) {
        size_t next = builder->submitted++;
        next = builder->is_first_pass ? next : plan->count - 1 - next;
        add_job(builder, &plan->items[next].use, &list);
    }
    builder->batch_size = MIN(builder->batch_size * BATCH_GROWTH, MAX_BATCH);
    submit(builder, &list);
    return plan->count > 0;
}

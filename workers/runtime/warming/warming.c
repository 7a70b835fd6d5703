#include "workers/runtime/warming/warming.h"

#include <stdlib.h>
#include <sys/param.h>

#include "queue/working_sets.h"
#include "workers/runtime/base/redis_limits.h"
#include "workers/runtime/warming/plan.h"

enum {
    BUSY_BEAT_MS = 40,
    LONGEST_WARMING_MS = 60000,
    REPUBLISH_MS = 60000,        /* when only the weights have changed */
    PUBLISHED_BYTES_PER_MS = 32, /* at most, on average */

    /* A replacement that was started as this worker was stopped needs a moment to announce itself.
     * The last worker allows for that only while jobs are coming and it has much to lose. */
    REPLACEMENT_MS = 1000,
    QUIET_MS = 500,
    COSTLY_CACHE_BYTES = 16 << 20,
};

void yard_warming_init(yard_warming *warming, const char *partition, const yard_logger *logger,
                       yard_job_site *site, yard_pool *pool)
{
    *warming = (yard_warming){.partition = partition,
                              .logger = logger,
                              .used.lock = PTHREAD_MUTEX_INITIALIZER,
                              .state = YARD_MEMBER_WARMING};
    yard_builder_init(&warming->builder, site, pool);
}

void yard_warming_destroy(yard_warming *warming)
{
    yard_builder_destroy(&warming->builder);
    yard_working_set_destroy(&warming->used);
}

void yard_warming_note(yard_warming *warming, const yard_job *job)
{
    if (job->needs_nav)
        yard_working_set_note(
            &warming->used,
            &(yard_nav_use){job->world_name, job->profile_name, job->spec.depth, job->spec.variant},
            yard_clock_ms());
}

static bool is_publication_due(const yard_warming *warming, uint64_t now_ms)
{
    uint64_t age_ms = now_ms - warming->published.at_ms;
    if (warming->used.additions != warming->published.additions)
        return age_ms >= warming->published.size / PUBLISHED_BYTES_PER_MS;
    return warming->published.size > 0 &&
           (age_ms >= REPUBLISH_MS ||
            warming->published.generation != *warming->builder.site->generation);
}

static bool publish(yard_warming *warming, const yard_sighting *seen, uint64_t now_ms)
{
    warming->published.at_ms = now_ms;
    warming->published.additions = warming->used.additions;
    warming->published.generation = *warming->builder.site->generation;
    size_t size;
    char *text = yard_working_set_write(&warming->used, now_ms, YARD_SAFE_PAYLOAD_BYTES, &size);
    warming->published.size = size;
    bool ok = yard_working_sets_store(seen->connection, seen->self,
                                      (yard_bytes){size > 0 ? text : "", size}, YARD_USE_LIFE_MS);
    free(text);
    return ok;
}

typedef struct {
    uint64_t view;
    const yard_member *self;           /* NULL if it is draining or has stopped */
    size_t others[YARD_MEMBER_STATES]; /* how many are in each */
} roll;

static roll take_roll(const yard_sighting *seen)
{
    roll found = {0};
    for (size_t i = 0; i < seen->members->count; i++) {
        const yard_member *member = &seen->members->items[i];
        yard_hash name = yard_name_hash(member->name.text);
        if (member->state != YARD_MEMBER_SILENT)
            found.view += member->state == YARD_MEMBER_LEAVING ? name.high : name.low;
        if (strcmp(member->name.text, seen->self->text) == 0)
            found.self = member;
        else
            found.others[member->state]++;
    }
    found.view >>= 16; /* so that Lua's numbers hold it */
    return found;
}

static void read_uses(void *list, yard_bytes text)
{
    yard_use_list_read(list, text);
}

/* Plans from the working sets of the members that are in one of the states. */
static bool plan(yard_warming *warming, const yard_sighting *seen, const roll *found,
                 yard_member_states states)
{
    yard_use_list uses = {0};
    for (size_t i = 0; i < seen->members->count; i++) {
        const yard_member *member = &seen->members->items[i];
        if (states >> member->state & 1 &&
            !yard_working_sets_fetch(seen->connection, &member->name, read_uses, &uses)) {
            free(uses.items);
            return false;
        }
    }
    yard_plan_choose(&uses, seen->members, found->self);
    if (uses.count > 0)
        yard_log(warming->logger, YARD_LOG_INFO, "warming", "partition", warming->partition,
                 "structures", yard_log_number(uses.count).text, NULL);
    yard_builder_follow(&warming->builder, uses, warming->state != YARD_MEMBER_WARMING);
    warming->planned_for = found->view;
    return true;
}

/* False once the plan is done or given up. */
static bool build(yard_warming *warming, const char *cause_to_give_up, uint64_t now_ms)
{
    bool had_plan = warming->builder.plan.count > 0;
    if (!cause_to_give_up && now_ms - warming->began_ms >= LONGEST_WARMING_MS)
        cause_to_give_up = "it took too long";
    if (had_plan && cause_to_give_up)
        yard_builder_cancel(&warming->builder);
    if (yard_builder_advance(&warming->builder))
        return true;
    if (had_plan && cause_to_give_up)
        yard_log(warming->logger, YARD_LOG_WARN, "stopped warming", "partition", warming->partition,
                 "cause", cause_to_give_up, NULL);
    else if (had_plan)
        yard_log(warming->logger, YARD_LOG_INFO, "warm", "partition", warming->partition, "ms",
                 yard_log_number(now_ms - warming->began_ms).text, NULL);
    return false;
}

static bool warm(yard_warming *warming, const yard_sighting *seen, const roll *found,
                 uint64_t now_ms, uint64_t *rest_ms)
{
    bool is_new = warming->state == YARD_MEMBER_WARMING;
    size_t leaving = found->others[YARD_MEMBER_LEAVING];
    size_t homes = found->others[YARD_MEMBER_SERVING] + leaving;
    /* A new worker is often started because the others are overloaded or have just died. */
    size_t sources = is_new ? homes + found->others[YARD_MEMBER_SILENT] : leaving;
    yard_member_states states =
        is_new ? YARD_HOMES_NOW | 1u << YARD_MEMBER_SILENT : 1u << YARD_MEMBER_LEAVING;
    if (found->view != warming->planned_for && sources > 0) {
        if (!is_new || !warming->began_ms)
            warming->began_ms = now_ms;
        if (!plan(warming, seen, found, states))
            return false;
    }
    bool is_needed = is_new && homes == 0 && seen->has_jobs;
    if (build(warming, is_needed ? "jobs are waiting, and no other worker serves" : NULL, now_ms)) {
        *rest_ms = MIN(*rest_ms, BUSY_BEAT_MS);
        return true;
    }
    if (is_new || warming->warmed_for != warming->planned_for)
        *rest_ms = 0;
    warming->warmed_for = warming->planned_for;
    warming->state = YARD_MEMBER_SERVING;
    return true;
}

static bool is_relieved(const yard_warming *warming, const yard_sighting *seen, const roll *found,
                        uint64_t now_ms)
{
    if (found->others[YARD_MEMBER_WARMING] + found->others[YARD_MEMBER_SERVING] == 0)
        return now_ms >= warming->leaving_ms + REPLACEMENT_MS ||
               now_ms >= warming->used.last_use_ms + QUIET_MS ||
               yard_cache_read_stats(warming->builder.site->cache).bytes < COSTLY_CACHE_BYTES;
    for (size_t i = 0; i < seen->members->count; i++) {
        const yard_member *member = &seen->members->items[i];
        if (member->state == YARD_MEMBER_WARMING ||
            (member->state == YARD_MEMBER_SERVING && member->warmed_for != found->view))
            return false;
    }
    return true;
}

bool yard_warming_step(yard_warming *warming, const yard_sighting *seen, uint64_t *rest_ms)
{
    uint64_t now_ms = yard_clock_ms();
    warming->stepped_ms = now_ms;
    roll found = take_roll(seen);
    if (found.self && !warming->leaving_ms)
        return (!is_publication_due(warming, now_ms) || publish(warming, seen, now_ms)) &&
               warm(warming, seen, &found, now_ms, rest_ms);
    yard_builder_cancel(&warming->builder);
    if (!found.self || warming->state == YARD_MEMBER_WARMING || warming->used.additions == 0) {
        warming->is_relieved = warming->leaving_ms != 0;
    } else if (warming->state == YARD_MEMBER_SERVING) {
        /* First, since the others read it once, when they see the new state. */
        if (!publish(warming, seen, now_ms))
            return false;
        warming->state = YARD_MEMBER_LEAVING;
        *rest_ms = 0;
    } else {
        warming->is_relieved = is_relieved(warming, seen, &found, now_ms);
        if (!warming->is_relieved)
            *rest_ms = MIN(*rest_ms, BUSY_BEAT_MS);
    }
    return true;
}

void yard_warming_leave(yard_warming *warming)
{
    warming->leaving_ms = yard_clock_ms();
}

bool yard_warming_may_stop(const yard_warming *warming)
{
    return warming->is_relieved || warming->used.additions == 0 ||
           warming->stepped_ms + YARD_SILENT_MS < yard_clock_ms();
}

/* `reach` and `sight`: questions about two cells. */
#include "maps/nav/variant.h"
#include "maps/query/probes/probes.h"
#include "workers/jobs/op.h"

/* About a millisecond of work each. */
enum { REACHES_PER_SLICE = 4096, SIGHTS_PER_SLICE = 256 };

typedef struct {
    yard_cell from, to;
} pair;

static bool read_pair(yard_job *job, const yard_json *query, void *item)
{
    (void)job;
    pair *ends = item;
    return yard_json_only(query, "from to") && yard_json_needs(query, "from to") &&
           yard_json_cell(yard_json_at(query, "from"), &ends->from) &&
           yard_json_cell(yard_json_at(query, "to"), &ends->to);
}

static bool read_pairs(yard_job *job, const yard_json *body)
{
    job->items_per_slice = job->op == &yard_op_reach ? REACHES_PER_SLICE : SIGHTS_PER_SLICE;
    return yard_job_read_queries(job, body, sizeof(pair), read_pair);
}

static bool put_reach(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    (void)searcher;
    const pair *ends = (const pair *)job->queries + item;
    yard_status status = yard_nav_reach(job->nav, ends->from, ends->to);
    if (status == YARD_OUT_OF_BOUNDS)
        return yard_job_put_status(job, status, out);
    yard_put(out, status == YARD_OK ? "{\"status\":\"ok\",\"reachable\":true}"
                                    : "{\"status\":\"ok\",\"reachable\":false}");
    return true;
}

const yard_op yard_op_reach = {
    .name = "reach",
    YARD_PLAIN_BATCH,
    .read = read_pairs,
    .put_item = put_reach,
    .is_quick = yard_job_has_few_queries,
};

/* A large unit's navigation grid also blocks the cells where it has no room, and those hide
 * nothing. */
static yard_nav_spec choose_sight_nav(yard_job *job)
{
    job->needs_nav = job->spec.profile->traits.profile.size == 1;
    return job->spec;
}

static bool open_nav_of_size_one(yard_job *job, yard_searcher *searcher)
{
    (void)searcher;
    if (job->needs_nav || job->item_count == 0)
        return true;
    yard_status status = yard_nav_open_variant(
        job->site->cache, job->world.snapshot,
        (yard_profile_variant){.profile = job->spec.profile, .size = 1}, job->spec, &job->nav);
    return status == YARD_OK || yard_job_fail_with(job, status);
}

static bool is_quick_sight(const yard_job *job)
{
    return job->needs_nav && yard_job_has_few_queries(job);
}

static bool put_sight(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    (void)searcher;
    const pair *ends = (const pair *)job->queries + item;
    yard_cell hit;
    yard_status status = yard_sight_line(job->nav, ends->from, ends->to, &hit);
    if (status == YARD_OUT_OF_BOUNDS)
        return yard_job_put_status(job, status, out);
    yard_put_status(out, status == YARD_UNREACHABLE ? YARD_OK : status);
    yard_put(out, status == YARD_OK ? ",\"clear\":true" : ",\"clear\":false,\"hit\":");
    if (status != YARD_OK)
        yard_put_cell(out, hit);
    yard_put(out, "}");
    return true;
}

const yard_op yard_op_sight = {
    .name = "sight",
    YARD_PLAIN_BATCH,
    .read = read_pairs,
    .choose_nav = choose_sight_nav,
    .prepare = open_nav_of_size_one,
    .put_item = put_sight,
    .is_quick = is_quick_sight,
};

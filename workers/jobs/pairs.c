/* `reach` and `sight`: questions about two cells. */
#include "maps/cache/variant.h"
#include "maps/query/probes/probes.h"
#include "workers/jobs/op.h"

enum { REACHES_PER_SLICE = 4096, SIGHTS_PER_SLICE = 256 };

typedef struct {
    yard_absolute_cell from, to;
} pair;

static const yard_option_row pair_rows[] = {
    {"from", YARD_OPTION_CELL, YARD_MEMBER(pair, from), .help = "the start", .required = true},
    {"to", YARD_OPTION_CELL, YARD_MEMBER(pair, to), .help = "the end", .required = true},
};

static const yard_option_table pair_table = {"pair", "Two cells.", sizeof(pair),
                                             YARD_ROWS(pair_rows)};

static bool put_reach(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    (void)searcher;
    const pair *ends = (const pair *)yard_job_queries(job) + item;
    yard_status status = yard_nav_reach(job->nav, ends->from, ends->to);
    if (status == YARD_OUT_OF_BOUNDS)
        return yard_job_put_status(job, status, out);
    yard_begin_result(out, YARD_ANSWER_OK);
    yard_add_flag(out, "reachable", status == YARD_OK);
    yard_end_object(out);
    return true;
}

const yard_op yard_op_reach = {
    YARD_PLAIN_BATCH("reach", "Says whether there are paths.", pair_table),
    .items_per_slice = REACHES_PER_SLICE,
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
    const pair *ends = (const pair *)yard_job_queries(job) + item;
    yard_absolute_cell hit;
    yard_status status = yard_sight_line(job->nav, ends->from, ends->to, &hit);
    if (status == YARD_OUT_OF_BOUNDS)
        return yard_job_put_status(job, status, out);
    yard_begin_result(out, yard_answer_of(status == YARD_UNREACHABLE ? YARD_OK : status));
    yard_add_flag(out, "clear", status == YARD_OK);
    if (status != YARD_OK)
        yard_add_cell(out, "hit", hit);
    yard_end_object(out);
    return true;
}

const yard_op yard_op_sight = {
    YARD_PLAIN_BATCH("sight", "Tests lines of sight.", pair_table),
    .items_per_slice = SIGHTS_PER_SLICE,
    .choose_nav = choose_sight_nav,
    .prepare = open_nav_of_size_one,
    .put_item = put_sight,
    .is_quick = is_quick_sight,
};

/* `reach` and `sight`: questions about two cells. */
#include "maps/query/probes/probes.h"
#include "workers/jobs/op.h"

typedef struct {
    yard_absolute_cell from, to;
    yard_absolute_point points[2]; /* of those, in world coordinates */
} pair;

static const yard_option_row pair_rows[] = {
    {"from", YARD_OPTION_CELL, YARD_MEMBER(pair, from), .help = "the start", .required = true,
     .unit = YARD_UNIT_POSITION, .point = YARD_MEMBER(pair, points[0])},
    {"to", YARD_OPTION_CELL, YARD_MEMBER(pair, to), .help = "the end", .required = true,
     .unit = YARD_UNIT_POSITION, .point = YARD_MEMBER(pair, points[1])},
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
    .items_per_slice = 4096,
    .put_item = put_reach,
    .has_quick_items = true,
};

/* A large unit's navigation grid also blocks the cells where it has no room, and those hide
 * nothing. That of a unit that breaches lacks walls that do. */
static void begin_sight(yard_job *job)
{
    job->spec.variant = YARD_FOR_SIGHT;
}

static bool put_sight(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    const pair *ends = (const pair *)yard_job_queries(job) + item;
    yard_absolute_cell hit;
    yard_status status = yard_sight_line(job->nav, searcher, ends->from, ends->to,
                                         yard_job_units(job) ? ends->points : NULL, &hit);
    if (status == YARD_OUT_OF_BOUNDS || status >= YARD_STOPPED)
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
    .items_per_slice = 256,
    .has_quick_items = true,
    .has_no_unit = true,
    .begin = begin_sight,
    .put_item = put_sight,
};

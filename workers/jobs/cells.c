/* `nearest` and `random`: a cell for each query. */
#include "maps/query/path/place.h"
#include "maps/query/probes/probes.h"
#include "workers/jobs/op.h"

typedef struct {
    yard_absolute_cell at, from;
    yard_absolute_point position; /* of `at`, in world coordinates */
    bool has_from;
    double radius;
    uint64_t seed;
} cell_query;

#define IN(member) YARD_MEMBER(cell_query, member)

static const yard_option_row nearest_rows[] = {
    {"at", YARD_OPTION_CELL, IN(at), .help = "the cell to be near", .required = true,
     .unit = YARD_UNIT_POSITION, .point = IN(position)},
    {"reachable_from", YARD_OPTION_CELL, IN(from), .help = "only cells that this one can reach",
     .given = IN(has_from), .unit = YARD_UNIT_POSITION},
};

static const yard_option_row random_rows[] = {
    {"from", YARD_OPTION_CELL, IN(from), .help = "only cells that this one can reach",
     .required = true, .unit = YARD_UNIT_POSITION},
    {"radius", YARD_OPTION_NUMBER, IN(radius), .help = "only cells this near to it",
     .max = YARD_MAX_COORDINATE, .default_value = YARD_MAX_COORDINATE, .unit = YARD_UNIT_LENGTH},
    {"seed", YARD_OPTION_SEED, IN(seed), .help = "the same seed picks the same cell"},
};

static const yard_option_table nearest_table = {"nearest_query", "One free cell to find.",
                                                sizeof(cell_query), YARD_ROWS(nearest_rows)};
static const yard_option_table random_table = {"random_query", "One cell to pick.",
                                               sizeof(cell_query), YARD_ROWS(random_rows)};

static bool put_cell(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    const cell_query *query = (const cell_query *)yard_job_queries(job) + item;
    yard_absolute_cell cell;
    yard_status status =
        job->op == &yard_op_nearest
            ? yard_nearest_cell(job->nav, searcher, query->at,
                                query->has_from ? &query->from : NULL, &cell)
            : yard_random_cell(job->nav, searcher, query->from, query->radius, query->seed, &cell);
    if (status != YARD_OK)
        return yard_job_put_status(job, status, out);
    yard_begin_result(out, YARD_ANSWER_OK);
    const bool has_heights = out->world && out->world->up;
    if (has_heights && job->op == &yard_op_nearest && cell.floor == query->at.floor &&
        yard_cell_equal(yard_coordinates(cell), yard_coordinates(query->at)) &&
        yard_fits_at(job->nav, query->position))
        yard_add_position(out, "cell", yard_given_point_to_world(out->world, query->position));
    else
        yard_add_cell(out, "cell", cell);
    /* A position with a height does not show it, and a stored field is asked for by it. */
    if (out->has_floors && has_heights)
        yard_add_integer(out, "floor", cell.floor);
    yard_end_object(out);
    return true;
}

const yard_op yard_op_nearest = {
    YARD_PLAIN_BATCH("nearest", "Finds the nearest free cells.", nearest_table),
    .items_per_slice = 256, .put_item = put_cell};
const yard_op yard_op_random = {YARD_PLAIN_BATCH("random", "Picks reachable cells.", random_table),
                                .items_per_slice = 256, .put_item = put_cell};

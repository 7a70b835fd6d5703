/* `range`: where a unit can go on a budget. */
#include <stdlib.h>

#include "maps/query/probes/probes.h"
#include "workers/jobs/meter.h"

typedef struct {
    yard_absolute_cell from;
    double max_cost;
} range_query;

static const yard_option_row query_rows[] = {
    {"from", YARD_OPTION_CELL, YARD_MEMBER(range_query, from), .help = "the start",
     .required = true, .unit = YARD_UNIT_POSITION},
    {"max_cost", YARD_OPTION_BUDGET, YARD_MEMBER(range_query, max_cost), .help = "the budget",
     .required = true, .unit = YARD_UNIT_LENGTH},
};

static const yard_option_table query_table = {"range_query", "One start and its budget.",
                                              sizeof(range_query), YARD_ROWS(query_rows)};

static bool put_range(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    const range_query *range = (const range_query *)yard_job_queries(job) + item;
    yard_range_cell *cells;
    size_t count;
    yard_status status =
        yard_range_find(job->nav, searcher, range->from, range->max_cost, &cells, &count);
    if (status == YARD_ERR_TOO_LARGE)
        return yard_job_refuse(
            job, YARD_TOO_LARGE,
            "queries[%zu].max_cost: more than %d cells are within it; ask for a field of costs",
            item, YARD_MAX_RANGE_CELLS);
    if (status != YARD_OK)
        return yard_job_put_status(job, status, out);
    yard_begin_result(out, YARD_ANSWER_OK);
    yard_begin_array(out, "cells");
    for (size_t i = 0; i < count && yard_job_meter_numbers(job, 3); i++) {
        yard_begin_array(out, NULL);
        yard_add_cell_items(out, cells[i].cell);
        yard_add_length(out, NULL, cells[i].cost);
        yard_end_array(out);
    }
    yard_end_array(out);
    yard_begin_array(out, "previous");
    for (size_t i = 0; i < count && yard_job_meter_numbers(job, 1); i++)
        yard_add_integer(out, NULL, cells[i].previous);
    yard_end_array(out);
    yard_end_object(out);
    free(cells);
    return !job->failed;
}

const yard_op yard_op_range = {
    YARD_PLAIN_BATCH("range", "Lists the cells within a budget.", query_table),
    .items_per_slice = 4, .put_item = put_range};

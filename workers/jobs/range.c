/* `range`: where a unit can go on a budget. */
#include <stdlib.h>

#include "maps/query/probes/probes.h"
#include "workers/jobs/op.h"

enum { RANGES_PER_SLICE = 4 };

typedef struct {
    yard_cell from;
    double max_cost;
} range_query;

static bool read_query(yard_job *job, const yard_json *query, void *item)
{
    (void)job;
    range_query *range = item;
    return yard_json_only(query, "from max_cost") && yard_json_needs(query, "from max_cost") &&
           yard_json_cell(yard_json_at(query, "from"), &range->from) &&
           yard_json_budget(yard_json_at(query, "max_cost"), &range->max_cost);
}

static bool read_range(yard_job *job, const yard_json *body)
{
    job->items_per_slice = RANGES_PER_SLICE;
    return yard_job_read_queries(job, body, sizeof(range_query), read_query);
}

static bool put_range(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    const range_query *range = (const range_query *)job->queries + item;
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
    yard_put(out, "{\"status\":\"ok\",\"cells\":[");
    for (size_t i = 0; i < count; i++) {
        yard_put(out, i ? ",[" : "[");
        yard_put_integer(out, cells[i].cell.x);
        yard_put(out, ",");
        yard_put_integer(out, cells[i].cell.y);
        yard_put(out, ",");
        yard_put_cost(out, cells[i].cost);
        yard_put(out, "]");
    }
    for (size_t i = 0; i < count; i++) {
        yard_put(out, i ? "," : "],\"previous\":[");
        yard_put_integer(out, cells[i].previous);
    }
    yard_put(out, "]}");
    free(cells);
    return true;
}

const yard_op yard_op_range = {
    .name = "range", YARD_PLAIN_BATCH, .read = read_range, .put_item = put_range};

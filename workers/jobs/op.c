#include "workers/jobs/op.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void yard_put_status(yard_text *out, yard_status status)
{
    static const char *const names[YARD_STOPPED] = {
        [YARD_OK] = "ok\"",
        [YARD_UNREACHABLE] = "unreachable\"",
        [YARD_OUT_OF_BOUNDS] = "out_of_bounds\"",
        [YARD_START_BLOCKED] = "start_blocked\"",
        [YARD_GOAL_BLOCKED] = "goal_blocked\"",
        [YARD_OVER_BUDGET] = "over_budget\"",
    };
    yard_put(out, "{\"status\":\"");
    yard_put(out, names[status]);
}

bool yard_job_put_status(yard_job *job, yard_status status, yard_text *out)
{
    if (status >= YARD_STOPPED)
        return yard_job_fail_with(job, status);
    yard_put_status(out, status);
    yard_put(out, "}");
    return true;
}

bool yard_job_read_mode(yard_job *job, const yard_json *body, const char *modes, yard_mode *mode)
{
    int chosen = YARD_MODE_FAST;
    bool ok = yard_json_choice(yard_json_at(body, "mode"), modes, &chosen);
    *mode = (yard_mode)chosen;
    job->needs_nav = true;
    job->spec = yard_path_nav(*mode);
    return ok;
}

bool yard_job_clip_region(yard_job *job, bool was_given, yard_rect *region)
{
    yard_rect bounds = yard_snapshot_bounds(job->world.snapshot);
    *region = was_given ? yard_rect_overlap(*region, bounds) : bounds;
    return !yard_rect_empty(*region) ||
           yard_job_refuse(job, YARD_BAD_REQUEST, "region: none of its cells is in the world");
}

bool yard_job_refuse(yard_job *job, yard_fault_code code, const char *format, ...)
{
    yard_fault fault = {.code = code};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault.message, sizeof fault.message, format, arguments);
    va_end(arguments);
    return yard_job_fail(job, &fault);
}

bool yard_job_read_queries(yard_job *job, const yard_json *body, size_t query_size,
                           yard_query_reader read)
{
    yard_json list = yard_json_at(body, "queries");
    size_t count = 0;
    if (!yard_json_list(list, YARD_MAX_QUERIES, &count))
        return false;
    job->needs_nav = true;
    job->queries = calloc(count + 1, query_size);
    if (!job->queries)
        return yard_refuse_for_memory(body->fault);
    while (job->item_count < count) {
        yard_json query = yard_json_item(&list, job->item_count);
        if (!read(job, &query, (char *)job->queries + query_size * job->item_count++))
            return false;
    }
    return true;
}

bool yard_goals_read(yard_json list, const yard_cell **goals, size_t *count)
{
    yard_cell *cells = NULL;
    bool ok = yard_json_cells(list, YARD_MAX_GOALS, &cells, count);
    *goals = cells;
    return ok && (!list.value || *count > 0 ||
                  yard_json_refuse(list, YARD_BAD_REQUEST, "expected at least one cell"));
}

void yard_put_grid(const yard_job *job, yard_text *out)
{
    const char *name = YARD_GRID_NAMES;
    for (yard_grid grid = yard_snapshot_grid(job->world.snapshot); grid > 0; grid--)
        name += strcspn(name, " ") + 1;
    yard_put(out, ",\"grid\":");
    yard_put_string(out, (yard_bytes){name, strcspn(name, " ")});
}

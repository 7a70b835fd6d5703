/* `regions`: courtyards, and the gates between them. */
#include <stdlib.h>

#include "maps/query/probes/courtyards.h"
#include "workers/jobs/op.h"

enum { YARDS_PER_SLICE = 8192 };

typedef struct {
    yard_cell *at;
    size_t at_count;
    yard_courtyards found;
} request;

static bool read_regions(yard_job *job, const yard_json *body)
{
    request *asked = job->request;
    job->needs_nav = true;
    job->item_count = 1; /* until the courtyards are known */
    job->items_per_slice = YARDS_PER_SLICE;
    return yard_json_cells(yard_json_at(body, "at"), YARD_MAX_CELLS_AT, &asked->at,
                           &asked->at_count);
}

static bool find_yards(yard_job *job, yard_searcher *searcher)
{
    yard_courtyards *found = &((request *)job->request)->found;
    yard_status status = yard_courtyards_find(found, job->site->cache, job->world.snapshot,
                                              job->spec.profile, job->nav, searcher);
    job->item_count = found->yards.count;
    return status == YARD_OK || yard_job_fail_with(job, status);
}

static bool put_yard(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    (void)searcher;
    const yard_courtyard *yard = &((const request *)job->request)->found.yards.items[item];
    yard_put(out, "{\"id\":");
    yard_put_integer(out, (int64_t)item);
    yard_put(out, ",\"size\":");
    yard_put_integer(out, yard->size);
    yard_put(out, ",\"cell\":");
    yard_put_cell(out, yard->cell);
    yard_put(out, ",\"group\":");
    yard_put_integer(out, yard->group);
    yard_put(out, "}");
    return true;
}

static void put_gate(const yard_courtyards *found, const yard_gate *gate, yard_text *out)
{
    yard_put(out, "{\"name\":");
    yard_put_string(out, yard_bytes_of(gate->name));
    yard_put(out, gate->is_open ? ",\"open\":true,\"between\":[" : ",\"open\":false,\"between\":[");
    for (size_t i = 0; i < gate->side_count; i++) {
        yard_put(out, i ? "," : "");
        yard_put_integer(out, found->sides.items[gate->first_side + i]);
    }
    yard_put(out, "]}");
}

static void put_gates_and_places(yard_job *job, yard_text *out)
{
    const request *asked = job->request;
    yard_put(out, ",\"gates\":[");
    for (size_t i = 0; i < asked->found.gates.count; i++) {
        yard_put(out, i ? "," : "");
        put_gate(&asked->found, &asked->found.gates.items[i], out);
    }
    yard_put(out, asked->at ? "],\"at\":[" : "");
    for (size_t i = 0; asked->at && i < asked->at_count; i++) {
        uint32_t yard = yard_courtyard_at(&asked->found, asked->at[i]);
        yard_put(out, i ? "," : "");
        if (yard == YARD_NO_COURTYARD)
            yard_put(out, "null");
        else
            yard_put_integer(out, yard);
    }
    yard_put(out, "]");
}

static void release(yard_job *job)
{
    request *asked = job->request;
    free(asked->at);
    yard_courtyards_clear(&asked->found);
}

const yard_op yard_op_regions = {
    .name = "regions",
    .fields = YARD_ANY_JOB " at",
    .needed = "world",
    .request_size = sizeof(request),
    .list_name = "regions",
    .read = read_regions,
    .prepare = find_yards,
    .put_item = put_yard,
    .put_fields = put_gates_and_places,
    .release = release,
};

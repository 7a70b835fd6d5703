/* `terrain`: a world's cells, for tools that draw them. */
#include "workers/jobs/op.h"

enum { ROWS_PER_SLICE = 64 };

typedef struct {
    bool has_region, has_costs, has_portals;
    yard_rect region;
} request;

static bool read_terrain(yard_job *job, const yard_json *body)
{
    request *asked = job->request;
    asked->has_region = yard_json_at(body, "region").value != NULL;
    job->item_count = 1; /* until the region is known */
    bool ok = yard_json_rect(yard_json_at(body, "region"), &asked->region) &&
              yard_json_flag(yard_json_at(body, "costs"), &asked->has_costs) &&
              yard_json_flag(yard_json_at(body, "portals"), &asked->has_portals);
    job->needs_nav = asked->has_costs || asked->has_portals;
    job->spec.depth = asked->has_portals ? YARD_NAV_HIERARCHY : YARD_NAV_GRID_ONLY;
    return ok;
}

static bool count_rows(yard_job *job, yard_searcher *searcher)
{
    (void)searcher;
    request *asked = job->request;
    if (!yard_job_clip_region(job, asked->has_region, &asked->region))
        return false;
    job->item_count = (size_t)asked->region.height;
    job->items_per_slice = ROWS_PER_SLICE;
    return true;
}

static void read_row(const yard_job *job, yard_rect row, uint16_t *cells)
{
    if (((const request *)job->request)->has_costs) {
        yard_nav_read_costs(job->nav, (yard_cell){row.x, row.y}, row.width, cells);
        return;
    }
    uint8_t terrain[YARD_MAX_SIDE];
    yard_snapshot_read(job->world.snapshot, row, terrain);
    for (int32_t x = 0; x < row.width; x++)
        cells[x] = terrain[x];
}

/* A row is a value and the number of cells that have it, then the next such pair. */
static bool put_row(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    (void)searcher;
    yard_rect region = ((const request *)job->request)->region;
    uint16_t cells[YARD_MAX_SIDE] = {0};
    read_row(job, (yard_rect){region.x, region.y + (int32_t)item, region.width, 1}, cells);
    for (int32_t first = 0, next = 0; first < region.width; first = next) {
        while (next < region.width && cells[next] == cells[first])
            next++;
        yard_put(out, first ? "," : "[");
        yard_put_integer(out, cells[first]);
        yard_put(out, ",");
        yard_put_integer(out, next - first);
    }
    yard_put(out, "]");
    return true;
}

static void put_portal(void *context, yard_cell portal)
{
    yard_text *out = context;
    yard_put(out, out->out_of_memory || out->bytes.items[out->bytes.count - 1] == '[' ? "" : ",");
    yard_put_cell(out, portal);
}

static void put_region(yard_job *job, yard_text *out)
{
    const request *asked = job->request;
    yard_put(out, ",\"region\":");
    yard_put_rect(out, asked->region);
    yard_put_grid(job, out);
    if (asked->has_portals) {
        yard_put(out, ",\"portals\":[");
        yard_nav_each_portal(job->nav, asked->region, put_portal, out);
        yard_put(out, "]");
    }
}

const yard_op yard_op_terrain = {
    .name = "terrain",
    .fields = YARD_ANY_JOB " region costs portals",
    .needed = "world",
    .request_size = sizeof(request),
    .list_name = "rows",
    .read = read_terrain,
    .prepare = count_rows,
    .put_item = put_row,
    .put_fields = put_region,
};

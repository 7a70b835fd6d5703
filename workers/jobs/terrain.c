/* `terrain`: a world's cells, for tools that draw them. */
#include "workers/jobs/meter.h"

typedef struct {
    bool has_region, has_costs, has_portals;
    yard_rect region;
    int32_t floor;
} request;

#define IN(member) YARD_MEMBER(request, member)

static const yard_option_row rows[] = {
    {"region", YARD_OPTION_RECT, IN(region), .help = "only this part of the world",
     .given = IN(has_region)},
    {YARD_REGION_FLOOR(IN(floor))},
    {"costs", YARD_OPTION_FLAG, IN(has_costs), .help = "give the profile's costs, not terrain"},
    {"portals", YARD_OPTION_FLAG, IN(has_portals), .help = "also list the hierarchy's portals"},
};

static void begin(yard_job *job)
{
    const request *asked = job->request;
    job->needs_nav = asked->has_costs || asked->has_portals;
    job->spec.depth = asked->has_portals ? YARD_NAV_HIERARCHY : YARD_NAV_GRID_ONLY;
}

static bool count_rows(yard_job *job, yard_searcher *searcher)
{
    (void)searcher;
    request *asked = job->request;
    if (!yard_job_clip_region(job, asked->has_region, &asked->region, asked->floor))
        return false;
    job->item_count = (size_t)asked->region.height;
    return true;
}

static void read_row(const yard_job *job, yard_rect row, uint16_t *cells)
{
    const request *asked = job->request;
    if (asked->has_costs) {
        yard_nav_read_costs(job->nav, (yard_absolute_cell){row.x, row.y, asked->floor}, row.width,
                            cells);
        return;
    }
    uint8_t terrain[YARD_MAX_SIDE];
    yard_snapshot_read(job->world.snapshot, row, asked->floor, terrain);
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
    yard_begin_array(out, NULL);
    for (int32_t first = 0, next = 0; first < region.width; first = next) {
        while (next < region.width && cells[next] == cells[first])
            next++;
        yard_add_integer(out, NULL, cells[first]);
        yard_add_integer(out, NULL, next - first);
    }
    yard_end_array(out);
    return true;
}

typedef struct {
    yard_job *job;
    yard_text *out;
} portal_list;

static void put_portal(void *context, yard_absolute_cell portal)
{
    const portal_list *list = context;
    if (!list->job->failed && yard_job_meter_numbers(list->job, 2))
        yard_add_cell(list->out, NULL, portal);
}

static void put_region(yard_job *job, yard_text *out)
{
    const request *asked = job->request;
    yard_add_region(out, asked->region, asked->floor);
    yard_add_grid(job, out);
    if (asked->has_portals) {
        yard_begin_array(out, "portals");
        yard_nav_each_portal(job->nav, asked->region, asked->floor, put_portal,
                             &(portal_list){job, out});
        yard_end_array(out);
    }
}

const yard_op yard_op_terrain = {
    .options = {"terrain", "Gives a world's cells.", sizeof(request), YARD_ROWS(rows),
                .base = &yard_world_job},
    .list_name = "rows",
    .items_per_slice = 64,
    .has_no_unit = true,
    .begin = begin,
    .prepare = count_rows,
    .put_item = put_row,
    .put_fields = put_region,
};

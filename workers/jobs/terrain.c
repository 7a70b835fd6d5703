/* `terrain`: a world's cells, for tools that draw them. */
#include "maps/world/edges.h"
#include "maps/world/ground.h"
#include "workers/jobs/meter.h"

typedef struct {
    bool has_region, has_costs, has_heights, has_portals, has_ramps, has_fences, is_bare;
    yard_rect region;
    int32_t floor;
} request;

#define IN(member) YARD_MEMBER(request, member)

static const yard_option_row rows[] = {
    {"region", YARD_OPTION_RECT, IN(region), .help = "only this part of the world",
     .given = IN(has_region)},
    {YARD_REGION_FLOOR(IN(floor))},
    {"costs", YARD_OPTION_FLAG, IN(has_costs), .help = "give the profile's costs, not terrain"},
    {"bare", YARD_OPTION_FLAG, IN(is_bare), .help = "with costs: take the unit to be one cell"},
    {"heights", YARD_OPTION_FLAG, IN(has_heights),
     .help = "give the ground's heights, not terrain"},
    {"ramps", YARD_OPTION_FLAG, IN(has_ramps), .help = "also list the steps to other floors"},
    {"fences", YARD_OPTION_FLAG, IN(has_fences), .help = "also list the edges of fences"},
    {"portals", YARD_OPTION_FLAG, IN(has_portals), .help = "also list the hierarchy's portals"},
};

static bool check_values(const yard_json *body, void *target)
{
    const request *asked = target;
    return !asked->has_costs || !asked->has_heights ||
           yard_json_refuse(*body, YARD_BAD_REQUEST, "expected costs or heights, not both");
}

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
    if (asked->has_heights && !yard_snapshot_up(job->world.snapshot))
        return yard_job_refuse(job, YARD_BAD_REQUEST, "heights: the world has none");
    job->item_count = (size_t)asked->region.height;
    return true;
}

static void read_row(const yard_job *job, yard_rect row, uint16_t *cells)
{
    const request *asked = job->request;
    if (asked->has_costs) {
        yard_nav_read_costs(job->nav, asked->is_bare,
                            (yard_absolute_cell){row.x, row.y, asked->floor}, row.width, cells);
        return;
    }
    uint8_t terrain[YARD_MAX_SIDE];
    yard_snapshot_read(job->world.snapshot, row, asked->floor, terrain);
    for (int32_t x = 0; x < row.width; x++)
        cells[x] = terrain[x];
}

static bool put_heights(const yard_job *job, yard_rect row, yard_text *out)
{
    float heights[YARD_MAX_SIDE];
    const int32_t floor = ((const request *)job->request)->floor;
    yard_ground_read(job->world.snapshot, (yard_absolute_cell){row.x, row.y, floor}, row.width,
                     heights);
    yard_begin_array(out, NULL);
    for (int32_t first = 0, next = 0; first < row.width; first = next) {
        while (next < row.width &&
               (isnan(heights[first]) ? isnan(heights[next]) : heights[next] == heights[first]))
            next++;
        yard_add_height(out, NULL, heights[first]);
        yard_add_integer(out, NULL, next - first);
    }
    yard_end_array(out);
    return true;
}

/* A row is a value and the number of cells that have it, then the next such pair. */
static bool put_row(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    (void)searcher;
    const request *asked = job->request;
    const yard_rect region = asked->region;
    const yard_rect row = {region.x, region.y + (int32_t)item, region.width, 1};
    if (asked->has_heights)
        return put_heights(job, row, out);
    uint16_t cells[YARD_MAX_SIDE] = {0};
    read_row(job, row, cells);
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
} cell_list;

static void put_portal(void *context, yard_absolute_cell portal)
{
    const cell_list *list = context;
    if (!list->job->failed && yard_job_meter_numbers(list->job, 2))
        yard_add_cell(list->out, NULL, portal);
}

static void put_edge(void *context, const yard_feature *feature, yard_absolute_cell from,
                     yard_absolute_cell to)
{
    const cell_list *list = context;
    if (list->job->failed || !yard_job_meter_numbers(list->job, 8))
        return;
    yard_begin_object(list->out, NULL);
    yard_add_string(list->out, "name", feature->name);
    yard_add_cell(list->out, "at", from);
    yard_add_cell(list->out, "to", to);
    yard_end_object(list->out);
}

static void put_edges(yard_job *job, bool of_ramps, yard_text *out)
{
    const request *asked = job->request;
    yard_begin_array(out, of_ramps ? "ramps" : "fences");
    yard_edges_each(job->world.snapshot, job->profile, of_ramps, asked->region, asked->floor,
                    put_edge, &(cell_list){job, out});
    yard_end_array(out);
}

static void put_region(yard_job *job, yard_text *out)
{
    const request *asked = job->request;
    yard_add_region(out, asked->region, asked->floor);
    yard_add_grid(job, out);
    if (asked->has_ramps)
        put_edges(job, true, out);
    if (asked->has_fences)
        put_edges(job, false, out);
    if (asked->has_portals) {
        yard_begin_array(out, "portals");
        yard_nav_each_portal(job->nav, asked->region, asked->floor, put_portal,
                             &(cell_list){job, out});
        yard_end_array(out);
    }
}

const yard_op yard_op_terrain = {
    .options = {"terrain", "Gives a world's cells.", sizeof(request), YARD_ROWS(rows),
                .base = &yard_world_job, .finish = check_values},
    .list_name = "rows",
    .items_per_slice = 64,
    .has_no_unit = true,
    .begin = begin,
    .prepare = count_rows,
    .put_item = put_row,
    .put_fields = put_region,
};

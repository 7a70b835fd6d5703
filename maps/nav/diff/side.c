#include "maps/nav/diff/side.h"

#include <math.h>

#include "maps/base/meter.h"
#include "maps/nav/tile.h"

enum { RASTER_NS = 4000, COVERED_CELL_NS = 150, MASK_NS = 30 };

typedef struct {
    const yard_feature *profile;
    yard_rect cells; /* local */
    uint64_t floors;
    yard_stop stop;
} ramp_finder;

static void note_ramp(void *context, const yard_mask *mask, yard_cell corner)
{
    ramp_finder *work = context;
    yard_meter_only(work->stop, MASK_NS);
    if (!mask->feature->traits.fence.is_ramp || !yard_feature_acts_on(mask->feature, work->profile))
        return;
    const yard_rect part = yard_rect_overlap(work->cells, yard_tile_cells(yard_tile_of(corner)));
    const uint64_t columns = ((UINT64_C(1) << part.width) - 1) << (part.x - corner.x);
    for (int32_t y = part.y; y < part.y + part.height; y++)
        if (mask->rows[y - corner.y] & columns)
            work->floors |= UINT64_C(1) << yard_ramp_floor(mask);
}

static uint64_t floors_beyond(yard_diff_side side, yard_rect cells, int32_t floor, yard_stop stop)
{
    const yard_layers *layers = &side.world->layers;
    cells = yard_rect_overlap(cells, layers->bounds);
    if (layers->floors.count == 1 || !yard_layers_have_floor(layers, floor) ||
        yard_rect_empty(cells))
        return 0;
    const yard_cell first =
        yard_layers_local(layers, (yard_absolute_cell){cells.x, cells.y, floor});
    ramp_finder work = {side.profile, {first.x, first.y, cells.width, cells.height}, 0, stop};
    yard_overlay_each(layers->overlay, yard_layers_block(layers), work.cells, note_ramp, &work);
    /* Only a damaged file could have a ramp to a floor that the world lacks. */
    return work.floors & UINT64_MAX >> (YARD_MAX_FLOORS - layers->floors.count);
}

uint64_t yard_diff_joined_floors(const yard_diff_side sides[2], yard_rect cells, int32_t floor,
                                 yard_stop stop)
{
    uint64_t found = UINT64_C(1) << floor;
    for (uint64_t done = 0; found != done;) {
        const int32_t next = __builtin_ctzll(found & ~done);
        done |= UINT64_C(1) << next;
        found |=
            floors_beyond(sides[0], cells, next, stop) | floors_beyond(sides[1], cells, next, stop);
    }
    return found;
}

void yard_diff_reader_open(yard_diff_reader *self, yard_diff_side side, yard_nav_variant variant)
{
    self->layers = &side.world->layers;
    self->rules = (yard_nav_rules){.profile = side.profile, .variant = variant};
    yard_cell origin = {self->layers->bounds.x, self->layers->bounds.y};
    yard_footprint_make(&self->footprint, &self->rules, yard_grid_from(self->layers->grid, origin));
}

size_t yard_diff_raster_ns(const yard_diff_reader *self)
{
    return RASTER_NS + COVERED_CELL_NS * yard_rect_area(self->footprint.box);
}

static yard_cell stacked(const yard_diff_reader *self, yard_cell tile, int32_t floor)
{
    return (yard_cell){tile.x, tile.y + floor * (self->layers->floors.pitch / YARD_TILE)};
}

static void read_tile(yard_diff_reader *self, yard_cell tile, int32_t floor,
                      yard_cost_raster *raster)
{
    self->out_of_memory |= !yard_cost_raster_read(raster, self->layers, &self->rules,
                                                  &self->footprint, stacked(self, tile, floor));
}

/* Counted from the top-left cell of its floor. */
static yard_rect cells_of_raster(const yard_diff_reader *self, yard_absolute_cell corner)
{
    const yard_rect bounds = self->layers->bounds;
    return (yard_rect){corner.x - bounds.x, corner.y - bounds.y, YARD_SPAN, YARD_SPAN};
}

static yard_block tiles_of_raster(const yard_diff_reader *self, yard_absolute_cell corner)
{
    return yard_layers_have_floor(self->layers, corner.floor)
               ? yard_rect_overlap(yard_block_touching(cells_of_raster(self, corner)),
                                   yard_block_covering(self->layers->bounds))
               : (yard_block){0};
}

/* Copies the steps near ramps that have both ends among the wanted cells. */
static void copy_ramps(yard_cost_raster *raster, yard_rect wanted, const yard_raster_ramps *whole,
                       yard_cell tile)
{
    yard_raster_ramps *ramps = &raster->ramps;
    raster->is_near_ramp = true;
    for (int from = 0; from < YARD_NAV_TILE_CELLS; from++) {
        const yard_cell at = yard_cell_at_index(tile, from);
        for (unsigned rest = yard_rect_holds(wanted, at) ? whole->decided[from] : 0; rest;
             rest &= rest - 1) {
            const unsigned direction = (unsigned)__builtin_ctz(rest);
            const size_t to = yard_rect_index(wanted, at);
            if (!yard_rect_holds(wanted, yard_cell_moved(at, direction, 1)))
                continue;
            ramps->decided[to] |= (uint8_t)(1U << direction);
            ramps->allowed[to] |= (uint8_t)(whole->allowed[from] & 1U << direction);
            ramps->climbs[to][direction] = whole->climbs[from][direction];
        }
    }
}

void yard_diff_read_raster(yard_diff_reader *self, yard_absolute_cell corner,
                           yard_cost_raster *raster)
{
    const yard_rect wanted = cells_of_raster(self, corner);
    const yard_block tiles = tiles_of_raster(self, corner);
    const yard_cell first = yard_tile_of((yard_cell){wanted.x, wanted.y});
    if (wanted.x % YARD_TILE == 0 && wanted.y % YARD_TILE == 0 && yard_rect_holds(tiles, first)) {
        read_tile(self, first, corner.floor, raster);
        return;
    }
    *raster = (yard_cost_raster){
        .grid = (uint8_t)yard_grid_from(self->layers->grid, yard_coordinates(corner)),
        .diagonal = (uint8_t)yard_diagonal_for(&self->rules)};
    for (yard_cell tile = {0, tiles.y}; tile.y < tiles.y + tiles.height; tile.y++) {
        for (tile.x = tiles.x; tile.x < tiles.x + tiles.width; tile.x++) {
            yard_cost_raster whole;
            read_tile(self, tile, corner.floor, &whole);
            yard_rect part = yard_rect_overlap(wanted, yard_tile_cells(tile));
            for (yard_cell at = {part.x, part.y}; at.y < part.y + part.height; at.y++) {
                size_t to = yard_rect_index(wanted, at);
                int from = yard_cell_index_of(at);
                memcpy(raster->cost + to, whole.cost + from, (size_t)part.width * sizeof(uint16_t));
                memcpy(raster->flags + to, whole.flags + from, (size_t)part.width);
            }
            if (whole.is_near_ramp)
                copy_ramps(raster, wanted, &whole.ramps, tile);
        }
    }
}

bool yard_diff_raster_is_blank(const yard_diff_reader *self, yard_absolute_cell corner)
{
    const yard_block tiles = tiles_of_raster(self, corner);
    for (yard_cell tile = {0, tiles.y}; tile.y < tiles.y + tiles.height; tile.y++)
        for (tile.x = tiles.x; tile.x < tiles.x + tiles.width; tile.x++)
            if (!yard_cost_raster_is_blank(self->layers, &self->rules, &self->footprint,
                                           stacked(self, tile, corner.floor)))
                return false;
    return true;
}

static bool is_free(yard_diff_reader *self, yard_absolute_cell cell)
{
    yard_cell local = {cell.x - self->layers->bounds.x, cell.y - self->layers->bounds.y};
    yard_cost_raster raster;
    read_tile(self, yard_tile_of(local), cell.floor, &raster);
    return raster.cost[yard_cell_index_of(local)] != 0;
}

static bool is_at(yard_absolute_cell a, yard_absolute_cell b)
{
    return yard_cell_equal(yard_coordinates(a), yard_coordinates(b)) && a.floor == b.floor;
}

double yard_diff_link_cost(yard_diff_reader *self, const yard_feature *link,
                           yard_absolute_cell from, yard_absolute_cell to)
{
    if (!link || !yard_feature_acts_on(link, self->rules.profile))
        return INFINITY;
    const yard_traits *traits = &link->traits;
    bool is_forward = is_at(traits->link.from, from) && is_at(traits->link.to, to);
    bool is_back =
        traits->link.both_ways && is_at(traits->link.from, to) && is_at(traits->link.to, from);
    return (is_forward || is_back) && is_free(self, from) && is_free(self, to)
               ? traits->link.cost + traits->link.cost_millionths / 1e6
               : INFINITY;
}

#include "maps/nav/diff/side.h"

#include <math.h>

#include "maps/nav/tile.h"

enum { RASTER_NS = 4000, COVERED_CELL_NS = 150 };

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

static void read_tile(const yard_diff_reader *self, yard_cell tile, yard_cost_raster *raster)
{
    if (!yard_cost_raster_read(raster, self->layers, &self->rules, &self->footprint, tile))
        raster->is_near_ramp = false;
}

void yard_diff_read_raster(const yard_diff_reader *self, yard_cell corner, yard_cost_raster *raster)
{
    yard_rect bounds = self->layers->bounds;
    yard_rect wanted = {corner.x - bounds.x, corner.y - bounds.y, YARD_SPAN, YARD_SPAN};
    yard_cell first = yard_tile_of((yard_cell){wanted.x, wanted.y});
    yard_block world = yard_block_covering(bounds);
    if (wanted.x % YARD_TILE == 0 && wanted.y % YARD_TILE == 0 && yard_rect_holds(world, first)) {
        read_tile(self, first, raster);
        return;
    }
    *raster = (yard_cost_raster){.grid = (uint8_t)yard_grid_from(self->layers->grid, corner),
                                 .diagonal = (uint8_t)yard_diagonal_for(&self->rules)};
    yard_block tiles = yard_rect_overlap(yard_block_touching(wanted), world);
    for (yard_cell tile = {0, tiles.y}; tile.y < tiles.y + tiles.height; tile.y++) {
        for (tile.x = tiles.x; tile.x < tiles.x + tiles.width; tile.x++) {
            yard_cost_raster whole;
            read_tile(self, tile, &whole);
            yard_rect part = yard_rect_overlap(wanted, yard_tile_cells(tile));
            for (yard_cell at = {part.x, part.y}; at.y < part.y + part.height; at.y++) {
                size_t to = yard_rect_index(wanted, at);
                int from = yard_cell_index_of(at);
                memcpy(raster->cost + to, whole.cost + from, (size_t)part.width * sizeof(uint16_t));
                memcpy(raster->flags + to, whole.flags + from, (size_t)part.width);
            }
        }
    }
}

static bool is_free(const yard_diff_reader *self, yard_absolute_cell cell)
{
    yard_cell local = {cell.x - self->layers->bounds.x, cell.y - self->layers->bounds.y};
    yard_cost_raster raster;
    read_tile(self, yard_tile_of(local), &raster);
    return raster.cost[yard_cell_index_of(local)] != 0;
}

static bool is_at(yard_absolute_cell a, yard_absolute_cell b)
{
    return yard_cell_equal(yard_coordinates(a), yard_coordinates(b));
}

double yard_diff_link_cost(const yard_diff_reader *self, const yard_feature *link,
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

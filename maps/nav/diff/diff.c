#include "maps/nav/diff/diff.h"

#include <math.h>
#include <stdlib.h>

#include "maps/base/meter.h"
#include "maps/base/plane.h"
#include "maps/nav/diff/candidates.h"
#include "maps/nav/diff/rasters.h"

enum {
    FIRST_SHIFT = 2, /* cells that differ are boxed in buckets of 4 x 4, unless there are many */
    LINK_NS = 300,
    SHARED_LINK_NS = 20,
    BLANK_TILE_NS = 1000,
};

/* Cells are absolute here, since the two sides may have different origins. */
typedef struct {
    yard_diff_side sides[2]; /* before and after */
    yard_diff_reader before, after;
    int32_t size; /* of the larger unit */
    bool has_positions;
    yard_rect extent;     /* around both worlds */
    int32_t floors;       /* of the one that has more */
    bool has_same_bounds; /* then only `candidates` can differ, and otherwise any tile */
    yard_tile_set candidates;
    yard_rule_changes changes; /* for the variant in hand */
    bool ignores_costs;
    yard_rect reach; /* the places that a cell which differs acts on, from that cell */
    bool is_cheaper;
    yard_stop stop;
    yard_rect_cover covers[]; /* by floor */
} comparison;

/* Charges for some work, and for reading this many rasters of each side. False too if memory ran
 * out for those. */
static bool meter(const comparison *self, size_t ns, size_t rasters)
{
    return !self->before.out_of_memory && !self->after.out_of_memory &&
           yard_meter(self->stop, ns + rasters * (yard_diff_raster_ns(&self->before) +
                                                  yard_diff_raster_ns(&self->after)));
}

static bool add_places(comparison *self, yard_rect places, yard_cell anchor, int32_t floor)
{
    const yard_rect bounds = self->after.layers->bounds;
    places = yard_rect_overlap(places, self->extent);
    return yard_rect_empty(places) ||
           yard_rect_cover_add(&self->covers[floor],
                               (yard_cell){anchor.x - bounds.x, anchor.y - bounds.y}, places);
}

/* Where there is a ramp among the places that they act on, or under a body there, some of those
 * are on other floors. */
static bool add_cells(comparison *self, yard_rect cells, int32_t floor)
{
    yard_rect reach = self->reach;
    yard_rect places = {cells.x + reach.x, cells.y + reach.y, cells.width + reach.width - 1,
                        cells.height + reach.height - 1};
    const yard_rect under = yard_rect_grown(places, self->size - 1);
    for (uint64_t rest = yard_diff_joined_floors(self->sides, under, floor, self->stop); rest;
         rest &= rest - 1)
        if (!add_places(self, places, (yard_cell){cells.x, cells.y}, __builtin_ctzll(rest)))
            return false;
    return true;
}

/* Adds the box around the marked cells of each bucket in a tile. */
static bool add_marked(comparison *self, yard_absolute_cell corner, const uint32_t rows[YARD_TILE])
{
    int side_cells = 1 << yard_min((int32_t)self->covers[corner.floor].shift, YARD_TILE_SHIFT);
    uint32_t bucket_columns = (uint32_t)((UINT64_C(1) << side_cells) - 1);
    for (int top = 0; top < YARD_TILE; top += side_cells) {
        for (int left = 0; left < YARD_TILE; left += side_cells) {
            yard_rect box = {0};
            for (int y = top; y < top + side_cells; y++) {
                uint32_t row = rows[y] & bucket_columns << left;
                if (!row)
                    continue;
                int first = __builtin_ctz(row);
                box = yard_rect_around(box, (yard_rect){corner.x + first, corner.y + y,
                                                        32 - __builtin_clz(row) - first, 1});
            }
            if (!yard_rect_empty(box) && !add_cells(self, box, corner.floor))
                return false;
        }
    }
    return true;
}

/* Tiles are counted from the later world's top-left cell, and may lie outside it. */
static bool compare_tile(comparison *self, yard_cell tile, int32_t floor)
{
    yard_rect bounds = self->after.layers->bounds;
    yard_absolute_cell corner = {bounds.x + tile.x * YARD_TILE, bounds.y + tile.y * YARD_TILE,
                                 floor};
    if (self->floors > 1 && yard_diff_raster_is_blank(&self->before, corner) &&
        yard_diff_raster_is_blank(&self->after, corner))
        return meter(self, BLANK_TILE_NS, 0);
    yard_cost_raster before;
    yard_cost_raster after;
    yard_diff_read_raster(&self->before, corner, &before);
    yard_diff_read_raster(&self->after, corner, &after);
    if (self->ignores_costs) {
        yard_raster_keep_walls(&before);
        yard_raster_keep_walls(&after);
    }
    yard_raster_difference found = yard_rasters_compare(&before, &after, self->changes);
    self->is_cheaper |= found.is_cheaper;
    return add_marked(self, corner, found.rows) && meter(self, 0, 1);
}

static bool compare_candidates(comparison *self, int32_t floor)
{
    const yard_floor_tiles *tiles = self->candidates.floors[floor];
    for (int word = 0; tiles && word < (int)YARD_COUNT_OF(tiles->words); word++) {
        for (uint64_t rest = tiles->words[word]; rest; rest &= rest - 1) {
            int number = word * 64 + __builtin_ctzll(rest);
            if (!compare_tile(
                    self,
                    (yard_cell){number % YARD_MAX_TILES_A_SIDE, number / YARD_MAX_TILES_A_SIDE},
                    floor))
                return false;
        }
    }
    return true;
}

static bool compare_block(comparison *self, int32_t floor, yard_block block, yard_block skipped)
{
    for (yard_cell tile = {0, block.y}; tile.y < block.y + block.height; tile.y++)
        for (tile.x = block.x; tile.x < block.x + block.width; tile.x++)
            if (!yard_rect_holds(skipped, tile) && !compare_tile(self, tile, floor))
                return false;
    return true;
}

static bool compare_floor(comparison *self, int32_t floor)
{
    yard_rect earlier = self->before.layers->bounds;
    yard_rect later = self->after.layers->bounds;
    yard_block world = yard_block_covering(later);
    earlier.x -= later.x;
    earlier.y -= later.y;
    bool ok = self->has_same_bounds
                  ? compare_candidates(self, floor)
                  : compare_block(self, floor, world, (yard_block){0}) &&
                        compare_block(self, floor, yard_block_touching(earlier), world);
    /* The world's top and left edges are walls too, and no tile's cell lies outside them. */
    return ok &&
           (!self->changes.radius ||
            (compare_block(self, floor, (yard_block){-1, 0, 1, world.height}, (yard_block){0}) &&
             compare_block(self, floor, (yard_block){0, -1, world.width, 1}, (yard_block){0})));
}

static bool compare_tiles(comparison *self)
{
    for (int32_t floor = 0; floor < self->floors; floor++)
        if (!compare_floor(self, floor))
            return false;
    return true;
}

static void open_readers(comparison *self, yard_nav_variant variant)
{
    yard_diff_reader_open(&self->before, self->sides[0], variant);
    yard_diff_reader_open(&self->after, self->sides[1], variant);
    self->changes = (yard_rule_changes){0};
    self->ignores_costs = false;
    /* A step's cost depends on both its ends, and a line that is in one cell brushes the next. */
    self->reach = (yard_rect){-1, -1, 3, 3};
}

static bool compare_costs(comparison *self, const yard_traits *was, const yard_traits *is)
{
    open_readers(self, YARD_TRUE_COSTS);
    self->changes.charge = was->profile.charges_entry != is->profile.charges_entry;
    return compare_tiles(self);
}

static bool compare_margins(comparison *self, const yard_traits *was, const yard_traits *is)
{
    if (!was->profile.wall_margin && !is->profile.wall_margin)
        return true;
    open_readers(self, YARD_WITH_WALL_MARGIN);
    return compare_tiles(self);
}

/* A disc's lines are tested against the walls themselves, and so is a large unit that backs out of
 * one. A wall can then bar a line though it takes no place away. */
static bool compare_walls(comparison *self, const yard_traits *was, const yard_traits *is)
{
    uint32_t earlier = was->profile.radius_millionths;
    uint32_t later = is->profile.radius_millionths;
    int32_t size = self->size;
    if (!earlier && !later && !(self->has_positions && size > 1))
        return true;
    open_readers(self, YARD_WALLS_ONLY);
    self->ignores_costs = true;
    yard_grid grid = self->after.layers->grid;
    self->changes.radius = earlier != later;
    self->is_cheaper |= self->changes.radius && (!earlier || later < earlier);
    /* A changed radius may mark a wall by the cell to its left or above it. */
    int32_t side = size + 1 + (yard_grid_is_hex(grid) ? size : 1) + self->changes.radius;
    self->reach = (yard_rect){-size, -size, side, side};
    return compare_tiles(self);
}

/* Where a line passes over no place of the unit, it pays for the ground under the unit's centre. */
static bool compare_ground(comparison *self, const yard_traits *is, double inset)
{
    if (!is->profile.radius_millionths && !(self->has_positions && self->size > 1))
        return true;
    open_readers(self, YARD_WALLS_ONLY);
    int32_t back = (int32_t)ceil(inset);
    int32_t side = 3 + back - (int32_t)inset;
    self->reach = (yard_rect){-1 - back, -1 - back, side, side};
    return compare_tiles(self);
}

static bool may_differ_at(const comparison *self, yard_absolute_cell cell)
{
    yard_rect bounds = self->after.layers->bounds;
    return !self->has_same_bounds ||
           yard_tile_set_has(&self->candidates,
                             yard_tile_of((yard_cell){cell.x - bounds.x, cell.y - bounds.y}),
                             cell.floor);
}

/* Whether a link that both sides have is sure to work alike on them. */
static bool is_unaffected(const comparison *self, const yard_feature *link)
{
    return !may_differ_at(self, link->traits.link.from) &&
           !may_differ_at(self, link->traits.link.to) &&
           yard_feature_acts_on(link, self->before.rules.profile) ==
               yard_feature_acts_on(link, self->after.rules.profile);
}

/* Between the ends of `link`, compares the two sides' links of its name. */
static bool compare_link(void *context, const yard_feature *link)
{
    comparison *self = context;
    const yard_feature *was =
        yard_name_map_find(self->before.layers->features[YARD_LINK], link->name);
    const yard_feature *is =
        yard_name_map_find(self->after.layers->features[YARD_LINK], link->name);
    const yard_absolute_cell ends[2] = {link->traits.link.from, link->traits.link.to};
    bool is_same = was && is && yard_hash_equal(was->hash, is->hash) && is_unaffected(self, link);
    bool differs = false;
    for (int back = 0; !is_same && back < 2; back++) {
        double earlier = yard_diff_link_cost(&self->before, was, ends[back], ends[!back]);
        double later = yard_diff_link_cost(&self->after, is, ends[back], ends[!back]);
        differs |= earlier != later;
        self->is_cheaper |= later < earlier;
    }
    for (int end = 0; differs && end < 2; end++) {
        const yard_cell at = yard_coordinates(ends[end]);
        if (!add_places(self, yard_rect_of(at), at, ends[end].floor))
            return false;
    }
    return meter(self, LINK_NS, is_same ? 0 : 4);
}

/* For when the sides share their links, of which a world may have thousands. */
static bool compare_shared_link(void *context, const yard_feature *link)
{
    comparison *self = context;
    return is_unaffected(self, link) ? meter(self, SHARED_LINK_NS, 0) : compare_link(self, link);
}

/* Passes over those that the later side has too, and has been compared by. */
static bool compare_earlier_link(void *context, const yard_feature *link)
{
    const comparison *self = context;
    const yard_feature *is =
        yard_name_map_find(self->after.layers->features[YARD_LINK], link->name);
    return (is && yard_hash_equal(is->hash, link->hash)) || compare_link(context, link);
}

/* With the readers of the true costs. */
static bool compare_links(comparison *self)
{
    const yard_name_map *earlier = self->before.layers->features[YARD_LINK];
    const yard_name_map *later = self->after.layers->features[YARD_LINK];
    if (earlier == later)
        return yard_name_map_each(later, compare_shared_link, self);
    return yard_name_map_each(later, compare_link, self) &&
           yard_name_map_each(earlier, compare_earlier_link, self);
}

/* Cells of the later world's grid that cover the earlier world, in the game's units. */
static yard_rect reframed(const yard_layers *earlier, const yard_layers *later)
{
    const double limit = YARD_MAX_COORDINATE;
    yard_rect cells = yard_rect_grown(earlier->bounds, 2);
    yard_rect around = {0};
    for (int corner = 0; corner < 4; corner++) {
        yard_cell cell = {cells.x + corner % 2 * cells.width, cells.y + corner / 2 * cells.height};
        yard_point position =
            yard_frame_from_plane(earlier->frame, yard_plane_centre(earlier->grid, cell));
        yard_point point = yard_frame_to_plane(later->frame, position);
        point =
            (yard_point){fmax(-limit, fmin(point.x, limit)), fmax(-limit, fmin(point.y, limit))};
        around = yard_rect_around(around, yard_rect_of(yard_plane_cell(later->grid, point)));
    }
    return yard_rect_grown(around, YARD_MAX_UNIT_SIZE);
}

static bool have_same_cells(const yard_layers *a, const yard_layers *b)
{
    return a->grid == b->grid && a->frame.cell_size == b->frame.cell_size &&
           a->frame.offset.x == b->frame.offset.x && a->frame.offset.y == b->frame.offset.y;
}

/* Each floor may have as many rects as the others leave room for. */
static bool list_rects(comparison *self, yard_diff *diff)
{
    yard_rect_list own = {0};
    bool ok = true;
    size_t max = YARD_MAX_DIFF_RECTS;
    do {
        diff->rects.count = 0;
        for (int32_t floor = 0; ok && floor < self->floors; floor++) {
            ok = yard_rect_cover_finish(&self->covers[floor], max, &own);
            for (size_t i = 0; ok && i < own.count; i++)
                ok = YARD_PUSH(diff->rects, (yard_floor_rect){own.items[i], floor});
        }
        max /= 2;
    } while (ok && diff->rects.count > YARD_MAX_DIFF_RECTS);
    free(own.items);
    return ok;
}

yard_status yard_diff_add_all(yard_diff *diff, yard_rect cells, int32_t floors)
{
    diff->is_cheaper = true;
    for (int32_t floor = 0; floor < floors; floor++)
        if (!YARD_PUSH(diff->rects, (yard_floor_rect){cells, floor}))
            return YARD_ERR_NOMEM;
    return YARD_OK;
}

yard_status yard_diff_find(yard_diff_side before, yard_diff_side after, bool has_positions,
                           yard_stop stop, yard_diff *diff)
{
    const yard_layers *earlier = &before.world->layers;
    const yard_layers *later = &after.world->layers;
    yard_rect extent = yard_rect_around(earlier->bounds, later->bounds);
    const yard_unit_shape shapes[2] = {yard_unit_shape_of(before.profile, earlier->grid),
                                       yard_unit_shape_of(after.profile, later->grid)};
    const int32_t floors = yard_max(earlier->floors.count, later->floors.count);
    if (!have_same_cells(earlier, later) || (has_positions && shapes[0].inset != shapes[1].inset))
        return yard_diff_add_all(diff, yard_rect_around(extent, reframed(earlier, later)), floors);
    comparison *self = calloc(1, sizeof *self + (size_t)floors * sizeof *self->covers);
    if (!self)
        return YARD_ERR_NOMEM;
    self->sides[0] = before;
    self->sides[1] = after;
    self->size = yard_max(shapes[0].size, shapes[1].size);
    self->has_positions = has_positions;
    int32_t inset = has_positions ? (int32_t)ceil(shapes[1].inset) : 0;
    self->extent = (yard_rect){extent.x - inset, extent.y - inset, extent.width + inset,
                               extent.height + inset};
    self->has_same_bounds = memcmp(&earlier->bounds, &later->bounds, sizeof(yard_rect)) == 0 &&
                            earlier->floors.count == later->floors.count;
    self->floors = floors;
    self->stop = stop;
    for (int32_t floor = 0; floor < floors; floor++)
        self->covers[floor] = (yard_rect_cover){FIRST_SHIFT, .stop = stop};
    const yard_traits *was = &before.profile->traits;
    const yard_traits *is = &after.profile->traits;
    bool ok =
        (!self->has_same_bounds || yard_diff_candidates(before, after, stop, &self->candidates)) &&
        compare_costs(self, was, is) && compare_links(self) && compare_margins(self, was, is) &&
        compare_walls(self, was, is) && compare_ground(self, is, shapes[1].inset) &&
        list_rects(self, diff);
    diff->is_cheaper = self->is_cheaper;
    for (int32_t floor = 0; floor < floors; floor++)
        free(self->covers[floor].parts.items);
    yard_tile_set_clear(&self->candidates);
    free(self);
    return ok ? YARD_OK : yard_failure(stop);
}

#include "maps/nav/grid.h"

#include <stdlib.h>

enum { TILE_NS = 20000, BLANK_TILE_NS = 1000, LINK_NS = 300 };

bool yard_list_block(const yard_nav_grid *nav, yard_block block, yard_tile_list *tiles)
{
    block = yard_rect_overlap(block, nav->world);
    for (yard_cell tile = {0, block.y}; tile.y < block.y + block.height; tile.y++)
        for (tile.x = block.x; tile.x < block.x + block.width; tile.x++)
            if (!YARD_PUSH(*tiles, tile))
                return false;
    return true;
}

bool yard_list_changed(const yard_nav_grid *nav, const yard_nav_grid *base, yard_tile_list *tiles)
{
    size_t width = (size_t)nav->world.width;
    for (int32_t y = 0; y < nav->world.height; y++) {
        size_t first = (size_t)y * width;
        if (memcmp(nav->nav_tiles + first, base->nav_tiles + first, width * sizeof(void *)) == 0)
            continue;
        for (yard_cell tile = {0, y}; tile.x < nav->world.width; tile.x++)
            if (yard_nav_tile_at(nav, tile) != yard_nav_tile_at(base, tile) &&
                !YARD_PUSH(*tiles, tile))
                return false;
    }
    return true;
}

bool yard_nav_resembles(const yard_nav_grid *nav, const yard_nav_grid *other)
{
    size_t same = 0;
    for (size_t i = 0; i < yard_nav_tile_count(nav); i++)
        same += nav->nav_tiles[i] == other->nav_tiles[i];
    return 2 * same >= yard_nav_tile_count(nav);
}

yard_status yard_nav_grid_reach(const yard_nav_grid *nav, yard_absolute_cell from,
                                yard_absolute_cell to)
{
    if (!yard_nav_holds(nav, from) || !yard_nav_holds(nav, to))
        return YARD_OUT_OF_BOUNDS;
    uint64_t start = yard_nav_component(nav, yard_nav_local(nav, from));
    uint64_t goal = yard_nav_component(nav, yard_nav_local(nav, to));
    if (!start)
        return YARD_START_BLOCKED;
    if (!goal)
        return YARD_GOAL_BLOCKED;
    return yard_link_edges_join(&nav->link_edges, start, goal) ? YARD_OK : YARD_UNREACHABLE;
}

typedef struct {
    yard_nav_grid *nav;
    yard_footprint footprint;
} tile_maker;

/* A reference, or NULL if memory ran out. `kept` is the base's tile, or NULL. */
static const yard_nav_tile *make_tile(const yard_builder *work, yard_cell tile,
                                      const yard_nav_tile *kept)
{
    const tile_maker *maker = work->context;
    const yard_nav_grid *nav = maker->nav;
    if (nav->blank &&
        yard_cost_raster_is_blank(nav->layers, &nav->rules, &maker->footprint, tile)) {
        yard_meter_only(work->stop, BLANK_TILE_NS);
        return yard_interned_retain(nav->blank);
    }
    yard_meter_only(work->stop, TILE_NS);
    yard_cost_raster raster;
    if (!yard_cost_raster_read(&raster, nav->layers, &nav->rules, &maker->footprint, tile))
        return NULL;
    if (nav->filter.apply)
        nav->filter.apply(nav->filter.context, &nav->rules, tile, &raster);
    yard_hash key = yard_nav_tile_key(&raster);
    /* Most stale tiles are only beside an edit. */
    if (kept && yard_hash_equal(key, yard_interned_name(kept)))
        return yard_interned_retain(kept);
    return yard_nav_tile_derive(work->interner, key, &raster);
}

static void set_tile(yard_nav_grid *nav, size_t number, const yard_nav_tile *tile)
{
    const yard_rect box = tile->ramps ? tile->ramps->box : (yard_rect){0};
    nav->nav_tiles[number] = tile;
    if (nav->ramp_boxes)
        nav->ramp_boxes[number] = (yard_ramp_box){(uint8_t)box.x, (uint8_t)box.y,
                                                  (uint8_t)box.width, (uint8_t)box.height};
}

static const void *build_column(yard_builder *work, yard_cell column)
{
    yard_nav_grid *nav = ((const tile_maker *)work->context)->nav;
    const yard_component_tree *base = work->base_of_tile;
    const size_t number = yard_nav_tile_number(nav, column);
    const size_t per_floor =
        yard_nav_tile_number(nav, yard_nav_tile_raised(nav, (yard_cell){0, 0}, 1));
    const uint64_t stale = nav->stale_floors ? nav->stale_floors[number] : UINT64_MAX;
    const yard_nav_tile *tiles[YARD_MAX_FLOORS] = {0};
    int32_t made = 0;
    for (; made < nav->floors.count; made++) {
        /* A stale tile's place may have what an earlier try left, which is no longer alive. */
        const yard_nav_tile *kept = base && nav->floors.count == 1 ? base->interned.held[0] : NULL;
        tiles[made] = stale >> made & 1
                          ? make_tile(work, yard_nav_tile_raised(nav, column, made), kept)
                          : yard_interned_retain(nav->nav_tiles[number + (size_t)made * per_floor]);
        if (!tiles[made])
            break;
        set_tile(nav, number + (size_t)made * per_floor, tiles[made]);
    }
    const yard_component_tree *tree = NULL;
    if (made == nav->floors.count)
        tree = base && made == 1 && base->interned.held[0] == tiles[0]
                   ? yard_interned_retain(base)
                   : yard_component_tree_of_column(work->interner, tiles, made);
    while (made > 0)
        yard_interned_release(work->interner, tiles[--made]);
    return tree;
}

/* False if memory ran out. */
static bool fill_between_floors(yard_nav_grid *nav, yard_interner *interner)
{
    if (nav->floors.count == 1 || nav->blank)
        return true;
    const yard_cost_raster raster = {.grid = (uint8_t)nav->layout,
                                     .diagonal = (uint8_t)yard_nav_diagonal(nav)};
    nav->blank = yard_nav_tile_derive(interner, yard_nav_tile_key(&raster), &raster);
    if (!nav->blank)
        return false;
    for (yard_cell tile = {0, nav->columns.height}; tile.y < nav->world.height;
         tile = yard_nav_tile_raised(nav, tile, 1))
        for (tile.x = 0; tile.x < nav->world.width; tile.x++)
            set_tile(nav, yard_nav_tile_number(nav, tile), nav->blank);
    return true;
}

typedef struct {
    yard_nav_grid *nav;
    yard_stop stop;
} link_lister;

/* It is not stopped, since it could not be resumed. */
static bool add_link_edges(void *context, const yard_feature *link)
{
    const link_lister *lister = context;
    yard_nav_grid *nav = lister->nav;
    yard_meter_only(lister->stop, LINK_NS);
    const yard_cell ends[2] = {yard_nav_local(nav, link->traits.link.from),
                               yard_nav_local(nav, link->traits.link.to)};
    const uint64_t components[2] = {yard_nav_component(nav, ends[0]),
                                    yard_nav_component(nav, ends[1])};
    if (yard_cell_equal(ends[0], ends[1]) || !yard_feature_acts_on(link, nav->rules.profile))
        return true;
    if (!components[0] || !components[1]) {
        nav->link_edges.blocked[nav->link_edges.blocked_count++] = ends[components[0] != 0];
        return true;
    }
    double cost = link->traits.link.cost + link->traits.link.cost_millionths / 1e6;
    for (int back = 0; back <= (link->traits.link.both_ways != 0); back++)
        nav->link_edges.items[nav->link_edges.count++] = (yard_link_edge){
            ends[back], ends[!back], components[back], components[!back], cost, link->name};
    return true;
}

static bool find_link_edges(yard_nav_grid *nav, yard_stop stop)
{
    const yard_name_map *links =
        yard_variant_shows_walls(nav->rules.variant) ? NULL : nav->layers->features[YARD_LINK];
    return !links || (yard_link_edges_reserve(&nav->link_edges, 2 * (size_t)links->count) &&
                      yard_name_map_each(links, add_link_edges, &(link_lister){nav, stop}) &&
                      yard_link_edges_index(&nav->link_edges, stop));
}

/* Whether the link edges' ends among some cells are in the components that they say. */
static bool ends_are_unchanged_in(const link_lister *lister, yard_rect cells)
{
    const yard_nav_grid *nav = lister->nav;
    const yard_link_edges *edges = &nav->link_edges;
    const yard_cell first = {cells.x, cells.y};
    const yard_cell last = {cells.x + cells.width, cells.y + cells.height - 1};
    for (int is_exit = 0; is_exit < 2; is_exit++) {
        uint32_t i = is_exit ? yard_link_edges_first_to(edges, first)
                             : yard_link_edges_first_from(edges, first);
        uint32_t end = is_exit ? yard_link_edges_first_to(edges, last)
                               : yard_link_edges_first_from(edges, last);
        yard_meter_only(lister->stop, (size_t)(1 + end - i) * LINK_NS / 4);
        for (; i < end; i++) {
            const yard_link_edge *edge = &edges->items[is_exit ? edges->by_end[i] : i];
            yard_cell cell = is_exit ? edge->to : edge->from;
            if (yard_rect_holds(cells, cell) &&
                yard_nav_component(nav, cell) !=
                    (is_exit ? edge->to_component : edge->from_component))
                return false;
        }
    }
    return true;
}

static bool ends_are_unchanged_over(void *context, yard_block columns)
{
    const link_lister *lister = context;
    const yard_floors floors = lister->nav->floors;
    for (int32_t floor = 0; floor < floors.count; floor++)
        if (!ends_are_unchanged_in(lister,
                                   yard_rect_raised(floors, yard_block_cells(columns), floor)))
            return false;
    return true;
}

/* Whether the link edges that were taken from the base are this grid's too. */
static bool link_edges_are_unchanged(yard_nav_grid *nav, yard_stop stop)
{
    for (uint32_t i = 0; i < nav->link_edges.blocked_count; i++)
        if (yard_nav_cost(nav, nav->link_edges.blocked[i]))
            return false;
    return yard_component_tree_each_renamed(nav->component_tree, nav->draft.base, nav->columns,
                                            ends_are_unchanged_over, &(link_lister){nav, stop});
}

/* Of a column's floors, a bit for each whose tile was made from this floor's cells. */
static uint64_t floors_that_read(const yard_nav_grid *base, yard_cell column, int32_t floor)
{
    uint64_t floors = UINT64_C(1) << floor;
    for (int32_t other = 0; other < base->floors.count; other++) {
        const yard_tile_ramps *ramps =
            yard_nav_tile_at(base, yard_nav_tile_raised(base, column, other))->ramps;
        if (ramps && other + ramps->lowest <= floor && floor <= other + ramps->highest)
            floors |= UINT64_C(1) << other;
    }
    return floors;
}

static bool find_stale_tiles(yard_nav_grid *nav, const yard_nav_grid *base,
                             const yard_tile_list *changed)
{
    if (nav->floors.count > 1 &&
        !(nav->stale_floors = calloc(yard_rect_area(nav->columns), sizeof(uint64_t))))
        return false;
    /* A terrain tile's first row and column are also in the tiles to its left and above it. */
    const int side = yard_cost_raster_looks_back(nav->layout, &nav->rules) ? 3 : 2;
    yard_tile_list *stale = &nav->draft.stale;
    for (size_t i = 0; i < changed->count; i++) {
        const int32_t floor = yard_nav_tile_floor(nav, changed->items[i]);
        const yard_cell column = yard_nav_column_of(nav, changed->items[i]);
        const size_t first = stale->count;
        if (!yard_list_block(nav,
                             yard_rect_overlap((yard_block){column.x - 1, column.y - 1, side, side},
                                               nav->columns),
                             stale))
            return false;
        for (size_t k = first; nav->stale_floors && k < stale->count; k++)
            nav->stale_floors[yard_nav_tile_number(nav, stale->items[k])] |=
                floors_that_read(base, stale->items[k], floor);
    }
    return true;
}

static bool start_from(yard_nav_grid *nav, const yard_nav_grid *base, const yard_tile_list *changed)
{
    if (!find_stale_tiles(nav, base, changed))
        return false;
    memcpy(nav->nav_tiles, base->nav_tiles, yard_nav_tile_bytes(nav->layers));
    nav->draft.base = yard_interned_retain(base->component_tree);
    /* Equal links would not do: the edges borrow their names. */
    if (base->link_edges.references &&
        base->layers->features[YARD_LINK] == nav->layers->features[YARD_LINK] &&
        base->bounds.x == nav->bounds.x && base->bounds.y == nav->bounds.y)
        nav->link_edges = yard_link_edges_share(&base->link_edges);
    return true;
}

yard_nav_grid *yard_nav_grid_create(yard_nav_source source)
{
    yard_rect bounds = source.layers->bounds;
    yard_block world = yard_layers_block(source.layers);
    yard_grid layout = yard_grid_from(source.layers->grid, (yard_cell){bounds.x, bounds.y});
    yard_nav_grid *nav = malloc(sizeof *nav + yard_nav_tile_bytes(source.layers));
    if (!nav)
        return NULL;
    *nav = (yard_nav_grid){source.layers,
                           source.rules,
                           bounds,
                           layout,
                           world,
                           source.layers->floors,
                           yard_block_covering(bounds),
                           .shape = yard_unit_shape_for(&source.rules, layout),
                           .filter = source.filter};
    if (nav->floors.count > 1)
        nav->ramp_boxes = (yard_ramp_box *)(nav->nav_tiles + yard_nav_tile_count(nav));
    nav->without_margin = yard_nav_has_wall_margin(nav) ? source.parent : nav;
    nav->unfiltered = nav->filter.apply ? source.parent->unfiltered : nav->without_margin;
    nav->walls = source.parent ? source.parent->walls : nav;
    if (!source.base || start_from(nav, source.base, source.changed))
        return nav;
    free(nav->draft.stale.items);
    free(nav->stale_floors);
    free(nav);
    return NULL;
}

bool yard_nav_grid_build(yard_nav_grid *nav, yard_interner *interner, unsigned threads,
                         yard_stop stop)
{
    if (!nav->component_tree) {
        if (!fill_between_floors(nav, interner))
            return false;
        tile_maker maker; /* too large to zero for every edit */
        maker.nav = nav;
        yard_footprint_make(&maker.footprint, &nav->rules, nav->layout);
        yard_footprint_widths(&maker.footprint, nav->widths);
        yard_builder work = {build_column,
                             yard_component_tree_join,
                             YARD_INTERNED_COMPONENT_TREE,
                             &maker,
                             interner,
                             threads,
                             stop,
                             .tile_ns = BLANK_TILE_NS};
        nav->component_tree = yard_tree_build(work, nav->columns, &nav->draft);
        if (!nav->component_tree)
            return false;
        if (nav->link_edges.references && !link_edges_are_unchanged(nav, stop))
            yard_link_edges_clear(&nav->link_edges);
        yard_tree_draft_clear(interner, &nav->draft);
        free(nav->stale_floors);
        nav->stale_floors = NULL;
    }
    return nav->link_edges.references || find_link_edges(nav, stop);
}

void yard_nav_grid_destroy(yard_interner *interner, yard_nav_grid *nav)
{
    if (!nav)
        return;
    yard_interned_release(interner, nav->component_tree);
    yard_interned_release(interner, nav->blank);
    free(nav->stale_floors);
    yard_tree_draft_clear(interner, &nav->draft);
    yard_link_edges_clear(&nav->link_edges);
    free(nav);
}

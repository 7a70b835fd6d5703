#include "maps/nav/component_tree.h"

#include <stdlib.h>
#include <string.h>

#include "maps/base/sets.h"

#define UNNUMBERED UINT32_MAX

/* Members are what the regions are made of: a column's local components, or both halves' open
 * regions. */
static yard_component_tree *allocate(yard_hash key, const yard_boundary *boundary,
                                     uint32_t first_members, uint32_t members)
{
    uint32_t runs = yard_boundary_total(boundary);
    yard_component_tree *tree =
        yard_interned_allocate(key, sizeof *tree + (runs + members) * sizeof(uint32_t));
    if (tree) {
        tree->halves[0] = tree->halves[1] = NULL;
        tree->boundary = *boundary;
        tree->region_of_run = tree->numbers;
        tree->region_from[0] = tree->numbers + runs;
        tree->region_from[1] = tree->region_from[0] + first_members;
    }
    return tree;
}

/* On entry `region_of_run` holds each run's member, and `sets` says which members are connected. */
static void number_regions(yard_component_tree *tree, uint32_t *sets, uint32_t members)
{
    uint32_t *region_of = tree->region_from[0];
    memset(region_of, 0xFF, members * sizeof *region_of);
    uint32_t count = 0;
    const yard_boundary *boundary = &tree->boundary;
    for (uint32_t run = yard_boundary_cut(boundary); run < yard_boundary_total(boundary); run++) {
        uint32_t set = yard_sets_find(sets, tree->region_of_run[run]);
        if (region_of[set] == UNNUMBERED)
            region_of[set] = count++;
        tree->region_of_run[run] = region_of[set];
    }
    tree->open_count = count;
    for (uint32_t member = 0; member < members; member++) {
        uint32_t set = yard_sets_find(sets, member);
        if (region_of[set] == UNNUMBERED)
            region_of[set] = count++;
        region_of[member] = region_of[set];
    }
}

typedef struct {
    const yard_nav_tile *const *tiles;
    int32_t floors;
    uint32_t first_member[YARD_MAX_FLOORS + 1]; /* of each floor, and then their number */
} column_of_tiles;

/* Each side has its floors in turn. */
static yard_boundary find_runs(const column_of_tiles *column, uint32_t *member_of_run)
{
    yard_boundary boundary = {0};
    uint32_t count = 0;
    for (yard_side side = 0; side < YARD_SIDES; side++) {
        unsigned backwards = yard_opposite(yard_side_direction(side));
        for (int32_t floor = 0; floor < column->floors; floor++) {
            const yard_nav_tile *tile = column->tiles[floor];
            for (int position = 0; tile->local_component_count > 0 && position < YARD_SPAN;
                 position++) {
                int index = yard_side_cell_index(side, position);
                if (tile->cost[index] && !yard_nav_tile_allows(tile, index, backwards))
                    member_of_run[count++] =
                        column->first_member[floor] + tile->local_component[index];
            }
        }
        boundary.start[side + 1] = count;
    }
    return boundary;
}

static void unite_over_ramps(const column_of_tiles *column, int32_t floor, uint32_t *sets)
{
    const yard_nav_tile *tile = column->tiles[floor];
    for (size_t i = 0; tile->ramps && i < tile->ramps->count; i++) {
        const yard_ramp_step step = tile->ramps->steps[i];
        if (!step.is_allowed || step.climb < 0)
            continue;
        const uint16_t beyond =
            column->tiles[floor + step.climb]
                ->local_component[step.cell_index + yard_cell_index_offset(step.direction)];
        if (beyond != YARD_NO_LOCAL_COMPONENT)
            yard_sets_unite(sets,
                            column->first_member[floor] + tile->local_component[step.cell_index],
                            column->first_member[floor + step.climb] + beyond);
    }
}

/* An unpublished node that holds nothing. `scratch` has room for its members and its runs. */
static yard_component_tree *number_column(yard_hash key, const column_of_tiles *column,
                                          uint32_t *scratch)
{
    const uint32_t members = column->first_member[column->floors];
    yard_boundary boundary = find_runs(column, scratch + members);
    yard_component_tree *tree =
        allocate(key, &boundary, members, members + (uint32_t)column->floors);
    if (!tree)
        return NULL;
    memcpy(tree->region_of_run, scratch + members,
           yard_boundary_total(&boundary) * sizeof(uint32_t));
    memcpy(tree->region_from[1], column->first_member, (size_t)column->floors * sizeof(uint32_t));
    tree->cheapest = UINT16_MAX;
    tree->highest_cost = 0;
    tree->has_fences = tree->has_ramps = false;
    yard_sets_start(scratch, members);
    for (int32_t floor = 0; floor < column->floors; floor++) {
        const yard_nav_tile *tile = column->tiles[floor];
        tree->cheapest = (uint16_t)yard_min(tree->cheapest, tile->cheapest);
        tree->highest_cost = (uint16_t)yard_max(tree->highest_cost, tile->highest_cost);
        tree->has_fences |= tile->has_fences;
        tree->has_ramps |= tile->ramps && tile->ramps->count > 0;
        unite_over_ramps(column, floor, scratch);
    }
    number_regions(tree, scratch, members);
    return tree;
}

const yard_component_tree *yard_component_tree_of_column(yard_interner *interner,
                                                         const yard_nav_tile *const *tiles,
                                                         int32_t floors)
{
    column_of_tiles column;
    column.tiles = tiles;
    column.floors = floors;
    column.first_member[0] = 0;
    yard_hash names = yard_interned_name(tiles[0]);
    for (int32_t floor = 0; floor < floors; floor++) {
        column.first_member[floor + 1] =
            column.first_member[floor] + tiles[floor]->local_component_count;
        names = floor ? yard_hash_join(names, yard_interned_name(tiles[floor])) : names;
    }
    /* The kinds of a column and of a join are the same, so their keys must differ otherwise. */
    yard_hash key = yard_interned_key(YARD_INTERNED_COMPONENT_TREE,
                                      yard_hash_extend(names, &floors, sizeof floors));
    const yard_component_tree *known = yard_interned_find(interner, key);
    if (known)
        return known;
    uint32_t *scratch = malloc(
        (column.first_member[floors] + (size_t)floors * YARD_SIDES * YARD_SPAN) * sizeof *scratch);
    yard_component_tree *tree = scratch ? number_column(key, &column, scratch) : NULL;
    free(scratch);
    if (tree && (tree->interned.held[0] =
                     yard_interned_hold_all(interner, (const void *const *)tiles, (size_t)floors)))
        return yard_interned_publish(interner, tree);
    free(tree);
    return NULL;
}

/* Gives each run its member, and unites the two members that meet in each run of the cut. */
static void gather_runs(yard_component_tree *tree, uint32_t *sets)
{
    for (int half = 0; half < 2; half++) {
        const yard_component_tree *from = tree->halves[half];
        uint32_t first_member = half ? tree->halves[0]->open_count : 0;
        for (unsigned side = 0; side < YARD_SIDES; side++) {
            for (uint32_t i = 0; i < yard_boundary_on(&from->boundary, side); i++) {
                uint32_t member =
                    first_member + from->region_of_run[from->boundary.start[side] + i];
                uint32_t run = tree->boundary.placed[half][side] + i;
                if (half && run < yard_boundary_cut(&tree->boundary))
                    yard_sets_unite(sets, tree->region_of_run[run], member);
                else
                    tree->region_of_run[run] = member;
            }
        }
    }
}

void *yard_component_tree_join(yard_builder *work, yard_pair pair)
{
    (void)work;
    const yard_component_tree *first = pair.halves[0];
    const yard_component_tree *second = pair.halves[1];
    yard_boundary boundary = yard_boundary_join(&first->boundary, &second->boundary, pair.wide);
    uint32_t members = first->open_count + second->open_count;
    uint32_t *sets = calloc(members + 1, sizeof *sets);
    yard_component_tree *tree =
        sets ? allocate(pair.key, &boundary, first->open_count, members) : NULL;
    if (tree) {
        tree->halves[0] = first;
        tree->halves[1] = second;
        tree->cheapest = (uint16_t)yard_min(first->cheapest, second->cheapest);
        tree->highest_cost = (uint16_t)yard_max(first->highest_cost, second->highest_cost);
        tree->has_fences = first->has_fences || second->has_fences;
        tree->has_ramps = first->has_ramps || second->has_ramps;
        yard_sets_start(sets, members);
        gather_runs(tree, sets);
        number_regions(tree, sets, members);
    }
    free(sets);
    return tree;
}

/* The name of a region of the last node on a line from the root. */
static inline uint64_t name_of(const yard_component_tree *const *line, int level, uint32_t place,
                               uint32_t region)
{
    for (; level > 0 && region < line[level]->open_count; level--, place >>= 1)
        region = line[level - 1]->region_from[place & 1][region];
    return (uint64_t)place << 32 | region;
}

uint64_t yard_component_tree_find(const yard_component_tree *root, yard_block columns,
                                  yard_cell column, int32_t floor, uint16_t component)
{
    const yard_component_tree *line[YARD_MAX_LEVELS] = {root};
    int level = 0;
    uint32_t place = 1; /* then a bit for each half taken */
    for (yard_block block = columns; !yard_block_is_tile(block); level++) {
        int half = yard_block_half_with(block, column);
        block = yard_block_half(block, half);
        line[level + 1] = line[level]->halves[half];
        place = place << 1 | (uint32_t)half;
    }
    return name_of(line, level, place, yard_column_region(line[level], floor, component));
}

typedef struct {
    const yard_component_tree *lines[2][YARD_MAX_LEVELS];
    bool (*visit)(void *context, yard_block block);
    void *context;
} comparison;

static bool compare(comparison *work, yard_block block, int level, uint32_t place)
{
    const yard_component_tree *node = work->lines[0][level];
    if (node == work->lines[1][level]) {
        for (uint32_t region = 0; region < node->open_count; region++)
            if (name_of(work->lines[0], level, place, region) !=
                name_of(work->lines[1], level, place, region))
                return work->visit(work->context, block);
        return true;
    }
    if (yard_block_is_tile(block))
        return work->visit(work->context, block);
    for (int half = 0; half < 2; half++) {
        for (int tree = 0; tree < 2; tree++)
            work->lines[tree][level + 1] = work->lines[tree][level]->halves[half];
        if (!compare(work, yard_block_half(block, half), level + 1, place << 1 | (uint32_t)half))
            return false;
    }
    return true;
}

bool yard_component_tree_each_renamed(const yard_component_tree *root,
                                      const yard_component_tree *other, yard_block world,
                                      bool (*visit)(void *context, yard_block block), void *context)
{
    return compare(&(comparison){{{root}, {other}}, visit, context}, world, 0, 1);
}

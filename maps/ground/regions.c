#include "maps/ground/regions.h"

#include <stdlib.h>
#include <string.h>

#include "maps/base/sets.h"

#define UNNUMBERED UINT32_MAX

enum { MAX_TILE_RUNS = YARD_SIDES * YARD_SPAN };

/* Members are what the regions are made of: a tile's patches, or both halves' open regions. */
static yard_regions *allocate(yard_hash key, const yard_outline *outline, uint32_t first_members,
                              uint32_t members)
{
    uint32_t runs = yard_outline_total(outline);
    yard_regions *regions =
        yard_part_allocate(key, sizeof *regions + (runs + members) * sizeof(uint32_t));
    if (regions) {
        regions->halves[0] = regions->halves[1] = NULL;
        regions->outline = *outline;
        regions->region_of_run = regions->numbers;
        regions->region_from[0] = regions->numbers + runs;
        regions->region_from[1] = regions->region_from[0] + first_members;
    }
    return regions;
}

/* On entry `region_of_run` holds each run's member, and `sets` says which members are connected. */
static void number_regions(yard_regions *regions, uint32_t *sets, uint32_t members)
{
    uint32_t *region_of = regions->region_from[0];
    memset(region_of, 0xFF, members * sizeof *region_of);
    uint32_t count = 0;
    const yard_outline *outline = &regions->outline;
    for (uint32_t run = yard_outline_seam(outline); run < yard_outline_total(outline); run++) {
        uint32_t set = yard_sets_find(sets, regions->region_of_run[run]);
        if (region_of[set] == UNNUMBERED)
            region_of[set] = count++;
        regions->region_of_run[run] = region_of[set];
    }
    regions->open_count = count;
    for (uint32_t member = 0; member < members; member++) {
        uint32_t set = yard_sets_find(sets, member);
        if (region_of[set] == UNNUMBERED)
            region_of[set] = count++;
        region_of[member] = region_of[set];
    }
}

static yard_outline find_runs(const yard_ground *ground, uint32_t patch_of_run[MAX_TILE_RUNS])
{
    yard_outline outline = {0};
    uint32_t count = 0;
    for (yard_side side = 0; side < YARD_SIDES; side++) {
        unsigned backwards = yard_opposite(yard_side_direction(side));
        for (int position = 0; position < YARD_SPAN; position++) {
            int spot = yard_side_spot(side, position);
            if (ground->cost[spot] && !yard_ground_allows(ground, spot, backwards))
                patch_of_run[count++] = ground->patch[spot];
        }
        outline.start[side + 1] = count;
    }
    return outline;
}

const yard_regions *yard_regions_of_tile(yard_parts *parts, const yard_ground *ground)
{
    yard_hash key = yard_part_key(YARD_PART_REGIONS, yard_part_name(ground));
    const yard_regions *known = yard_part_find(parts, key);
    if (known)
        return known;
    uint32_t patch_of_run[MAX_TILE_RUNS];
    yard_outline outline = find_runs(ground, patch_of_run);
    yard_regions *regions = allocate(key, &outline, ground->patch_count, ground->patch_count);
    if (!regions)
        return NULL;
    regions->part.held[0] = yard_part_retain(ground);
    regions->cheapest = ground->cheapest;
    regions->dearest = ground->dearest;
    regions->has_fences = ground->has_fences;
    memcpy(regions->region_of_run, patch_of_run, yard_outline_total(&outline) * sizeof(uint32_t));
    uint32_t sets[YARD_SPOTS];
    yard_sets_start(sets, ground->patch_count);
    number_regions(regions, sets, ground->patch_count);
    return yard_part_publish(parts, regions);
}

/* Gives each run its member, and unites the two members that meet in each run of the seam. */
static void gather_runs(yard_regions *regions, uint32_t *sets)
{
    for (int half = 0; half < 2; half++) {
        const yard_regions *from = regions->halves[half];
        uint32_t first_member = half ? regions->halves[0]->open_count : 0;
        for (unsigned side = 0; side < YARD_SIDES; side++) {
            for (uint32_t i = 0; i < yard_outline_on(&from->outline, side); i++) {
                uint32_t member = first_member + from->region_of_run[from->outline.start[side] + i];
                uint32_t run = regions->outline.placed[half][side] + i;
                if (half && run < yard_outline_seam(&regions->outline))
                    yard_sets_unite(sets, regions->region_of_run[run], member);
                else
                    regions->region_of_run[run] = member;
            }
        }
    }
}

const yard_regions *yard_regions_join(yard_parts *parts, const yard_regions *first,
                                      const yard_regions *second, bool wide)
{
    yard_hash halves = yard_hash_join(yard_part_name(first), yard_part_name(second));
    yard_hash key = yard_part_key(YARD_PART_REGIONS, yard_hash_extend(halves, &wide, sizeof wide));
    const yard_regions *known = yard_part_find(parts, key);
    if (known)
        return known;
    yard_outline outline = yard_outline_join(&first->outline, &second->outline, wide);
    uint32_t members = first->open_count + second->open_count;
    uint32_t *sets = calloc(members + 1, sizeof *sets);
    yard_regions *regions = sets ? allocate(key, &outline, first->open_count, members) : NULL;
    if (regions) {
        regions->part.held[0] = regions->halves[0] = yard_part_retain(first);
        regions->part.held[1] = regions->halves[1] = yard_part_retain(second);
        regions->cheapest = (uint16_t)yard_min(first->cheapest, second->cheapest);
        regions->dearest = (uint16_t)yard_max(first->dearest, second->dearest);
        regions->has_fences = first->has_fences || second->has_fences;
        yard_sets_start(sets, members);
        gather_runs(regions, sets);
        number_regions(regions, sets, members);
    }
    free(sets);
    return regions ? yard_part_publish(parts, regions) : NULL;
}

uint64_t yard_regions_island(const yard_regions *root, yard_block world, yard_cell tile,
                             uint16_t patch)
{
    const yard_regions *line[YARD_MAX_LEVELS] = {root};
    int level = 0;
    uint32_t place = 1; /* then a bit for each half taken */
    for (yard_block block = world; !yard_block_is_tile(block); level++) {
        int half = yard_block_half_with(block, tile);
        block = yard_block_half(block, half);
        line[level + 1] = line[level]->halves[half];
        place = place << 1 | (uint32_t)half;
    }
    uint32_t region = line[level]->region_from[0][patch];
    for (; level > 0 && region < line[level]->open_count; level--, place >>= 1)
        region = line[level - 1]->region_from[place & 1][region];
    return (uint64_t)place << 32 | region;
}

#include "maps/nav/obstacles.h"

#include <stdlib.h>

void yard_obstacles_clear(yard_obstacles *obstacles)
{
    free(obstacles->place_of_tile.items);
    free(obstacles->tiles.items);
    *obstacles = (yard_obstacles){0};
}

bool yard_obstacles_begin(yard_obstacles *obstacles, const yard_nav_grid *nav,
                          yard_fence_choice fences, const yard_feature *clear_area)
{
    while (obstacles->tiles.count > 0)
        obstacles->place_of_tile.items[obstacles->tiles.items[--obstacles->tiles.count].number] = 0;
    obstacles->nav = nav;
    obstacles->fences = fences;
    obstacles->clear_area = clear_area;
    obstacles->out_of_memory = false;
    bool is_plain = !nav->layers->features[YARD_FENCE] && !clear_area &&
                    !nav->rules.profile->traits.profile.breaches;
    obstacles->plain = is_plain ? nav->walls : NULL;
    return is_plain || YARD_EXTEND(obstacles->place_of_tile, yard_nav_tile_count(nav));
}

typedef struct {
    const yard_obstacles *obstacles;
    yard_obstacle_tile *tile;
    uint32_t walls[YARD_TILE], clear[YARD_TILE]; /* that areas add */
} reading;

/* Where the mask's cells go, or NULL if they make no difference. */
static uint32_t *rows_for(reading *work, const yard_mask *mask)
{
    const yard_obstacles *obstacles = work->obstacles;
    const yard_feature *feature = mask->feature;
    if (obstacles->clear_area && yard_hash_equal(feature->hash, obstacles->clear_area->hash))
        return work->clear;
    if (feature->traits.fence.is_ramp ||
        !yard_feature_acts_on(feature, obstacles->nav->rules.profile))
        return NULL;
    if (feature->traits.kind == YARD_AREA)
        return feature->traits.area.blocks ? work->walls : NULL;
    if (obstacles->fences == YARD_OPAQUE_FENCES && !feature->traits.fence.is_opaque)
        return NULL;
    if (!work->tile->has_fences)
        memset(work->tile->fences, 0, sizeof work->tile->fences);
    work->tile->has_fences = true;
    return work->tile->fences[mask->axis];
}

static void lay_mask(void *context, const yard_mask *mask, yard_cell corner)
{
    (void)corner;
    uint32_t *rows = rows_for(context, mask);
    for (int y = 0; rows && y < YARD_TILE; y++)
        rows[y] |= mask->rows[y];
}

const yard_obstacle_tile *yard_obstacles_read_tile(yard_obstacles *obstacles, yard_cell tile)
{
    const yard_nav_grid *nav = obstacles->nav;
    if (!YARD_RESERVE(obstacles->tiles, obstacles->tiles.count + 1)) {
        obstacles->out_of_memory = true;
        return NULL;
    }
    yard_obstacle_tile *read = &obstacles->tiles.items[obstacles->tiles.count++];
    read->number = (uint32_t)yard_nav_tile_number(nav, tile);
    read->has_fences = false;
    obstacles->place_of_tile.items[read->number] = (uint32_t)obstacles->tiles.count;
    const yard_nav_tile *own = yard_nav_tile_at(nav->walls, tile);
    memcpy(read->free_rows, own->free_rows, sizeof read->free_rows);
    if (!own->has_fences && !obstacles->clear_area && !nav->rules.profile->traits.profile.breaches)
        return read;
    reading work = {obstacles, .tile = read};
    yard_overlay_each(nav->layers->overlay, nav->world, yard_tile_cells(tile), lay_mask, &work);
    for (int y = 0; y < YARD_TILE; y++)
        read->free_rows[y] = (read->free_rows[y] & ~work.walls[y]) | work.clear[y];
    return read;
}

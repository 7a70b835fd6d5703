#include "maps/cache/closed.h"

#include <stdlib.h>

#include "maps/cache/item.h"
#include "maps/nav/closure.h"

yard_status yard_nav_open_without_zones(const yard_nav_data *data, yard_nav_depth depth,
                                        yard_stop stop, yard_nav_data **out)
{
    const yard_cached_nav *owner = yard_owner_of(data);
    const yard_nav_rules *rules = &data->grid->rules;
    yard_nav_spec spec = {depth,          owner->profile, rules->gates,
                          rules->variant, stop,           .closes_zones = true};
    yard_lru_lock(&owner->cache->lru);
    spec.is_transient = owner->is_transient;
    yard_lru_unlock(&owner->cache->lru);
    return yard_nav_open(owner->cache, owner->snapshot, spec, out);
}

static bool build_grids(yard_toggled_nav *toggled, const yard_nav_grid *base,
                        const yard_cell_set *places, yard_stop stop)
{
    yard_tile_list changed = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < places->groups.count; i++)
        ok = YARD_PUSH(changed, places->groups.items[i].tile);
    for (int i = 0; ok && i <= yard_nav_has_wall_margin(base); i++) {
        const yard_nav_grid *like = i ? base : base->without_margin;
        toggled->data.grid = toggled->grids[i] =
            yard_nav_grid_create((yard_nav_source){like->layers,
                                                   like->rules,
                                                   i ? toggled->grids[0] : like->unfiltered,
                                                   like,
                                                   &changed,
                                                   {yard_close_places, places}});
        ok =
            toggled->grids[i] && yard_nav_grid_build(toggled->grids[i], toggled->interner, 1, stop);
    }
    free(changed.items);
    return ok;
}

static bool build_hierarchy(yard_toggled_nav *toggled, const yard_hierarchy *base, yard_stop stop)
{
    yard_nav_data *data = &toggled->data;
    data->hierarchy =
        yard_hierarchy_create(toggled->interner, data->grid, data->kernels, base, true);
    if (!data->hierarchy || !yard_hierarchy_build(data->hierarchy, base, 1, stop))
        return false;
    if (data->hierarchy->links.remaining_count == 0)
        return true;
    data->link_graph = yard_link_graph_create(data->hierarchy, &toggled->interner->bytes);
    return data->link_graph && yard_link_graph_build(data->link_graph, stop);
}

yard_status yard_toggled_nav_build(yard_toggled_nav *toggled, const yard_nav_data *base,
                                   yard_nav_depth depth, const yard_cell_set *places,
                                   yard_stop stop)
{
    *toggled = (yard_toggled_nav){.data = {.depth = depth, .kernels = base->kernels},
                                  .interner = &yard_owner_of(base)->cache->lru.interner};
    bool ok = build_grids(toggled, base->grid, places, stop);
    if (ok && depth == YARD_NAV_HIERARCHY)
        ok = build_hierarchy(toggled, base->hierarchy, stop);
    if (ok && depth == YARD_NAV_CORNERS) {
        toggled->data.corners =
            yard_corner_graph_create(toggled->data.grid, base->corners, &toggled->interner->bytes);
        ok = toggled->data.corners != NULL;
    }
    return ok ? YARD_OK : yard_failure(stop);
}

void yard_toggled_nav_clear(yard_toggled_nav *toggled)
{
    yard_link_graph_destroy(toggled->data.link_graph);
    yard_hierarchy_destroy(toggled->data.hierarchy);
    yard_corner_graph_destroy(toggled->data.corners);
    yard_nav_grid_destroy(toggled->interner, toggled->grids[1]);
    yard_nav_grid_destroy(toggled->interner, toggled->grids[0]);
    *toggled = (yard_toggled_nav){0};
}

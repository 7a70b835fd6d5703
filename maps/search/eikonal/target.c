/* Knowing when the wave has reached all the wanted cells that it ever will, and how late. */
#include <stdlib.h>

#include "maps/base/order.h"
#include "maps/search/eikonal/internal.h"

enum { TILE_NS = 5000 };

bool yard_eikonal_can_narrow(const yard_nav_grid *nav)
{
    const yard_component_tree *costs = nav->component_tree;
    return nav->link_edges.count == 0 &&
           costs->highest_cost <=
               (uint32_t)costs->cheapest * (YARD_MAX_EXACT_PACE / YARD_MAX_PLAIN_PACE);
}

static bool list_components(yard_wave *wave)
{
    const yard_cell_set *goals = wave->request.goals;
    yard_eikonal *scratch = wave->scratch;
    scratch->components.count = 0;
    for (size_t i = 0; i < goals->groups.count; i++) {
        const yard_cell tile = goals->groups.items[i].tile;
        yard_cell cells[YARD_TILE_CELLS];
        bool is_listed[YARD_NAV_TILE_CELLS] = {0};
        for (int count = yard_cell_group_list(&goals->groups.items[i], cells); count-- > 0;) {
            const uint16_t local = yard_nav_tile_at(wave->nav, tile)
                                       ->local_component[yard_cell_index_of(cells[count])];
            if (!is_listed[local] &&
                !YARD_PUSH(scratch->components, yard_nav_component_in(wave->nav, tile, local)))
                return false;
            is_listed[local] = true;
        }
        if (!yard_meter(wave->request.stop, TILE_NS))
            return false;
    }
    qsort(scratch->components.items, scratch->components.count, sizeof(uint64_t),
          yard_ascending_uint64);
    return true;
}

static bool has_goal(const yard_wave *wave, yard_cell tile, uint16_t local)
{
    const uint64_t component = yard_nav_component_in(wave->nav, tile, local);
    return bsearch(&component, wave->scratch->components.items, wave->scratch->components.count,
                   sizeof component, yard_ascending_uint64) != NULL;
}

void yard_wave_review(yard_wave *wave, yard_eikonal_tile *tile)
{
    const yard_rect part = yard_rect_overlap(wave->request.wanted, yard_tile_cells(tile->place));
    uint16_t cut_off = YARD_NO_LOCAL_COMPONENT;
    uint32_t latest = 0;
    for (yard_cell cell = {0, part.y}; cell.y < part.y + part.height; cell.y++) {
        for (cell.x = part.x; cell.x < part.x + part.width; cell.x++) {
            const uint32_t time = *yard_wave_time(tile, cell);
            if (time < YARD_NEVER) {
                latest = time > latest ? time : latest;
                continue;
            }
            const uint16_t local = tile->nav_tile->local_component[yard_cell_index_of(cell)];
            if (local == YARD_NO_LOCAL_COMPONENT || local == cut_off)
                continue;
            if (has_goal(wave, tile->place, local))
                return;
            cut_off = local;
        }
    }
    if (wave->base + latest > wave->latest)
        wave->latest = wave->base + latest;
    tile->is_awaited = false;
    wave->awaited--;
}

bool yard_wave_aim(yard_wave *wave)
{
    const yard_rect wanted = wave->request.wanted;
    if (yard_rect_empty(wanted))
        return true;
    wave->target = yard_rect_from_above(wave->nav->floors, wanted);
    if (!list_components(wave))
        return false;
    const yard_cell first = yard_tile_of((yard_cell){wanted.x, wanted.y});
    const yard_cell last =
        yard_tile_of((yard_cell){wanted.x + wanted.width - 1, wanted.y + wanted.height - 1});
    for (yard_cell place = first; place.y <= last.y; place.y++) {
        for (place.x = first.x; place.x <= last.x; place.x++) {
            if (yard_nav_tile_at(wave->nav, place)->local_component_count == 0)
                continue;
            yard_eikonal_tile *tile = yard_wave_reach(wave, place);
            if (!tile || !yard_meter(wave->request.stop, TILE_NS))
                return false;
            tile->is_awaited = true;
            wave->awaited++;
            yard_wave_review(wave, tile);
        }
    }
    return true;
}

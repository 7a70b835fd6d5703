#include "maps/crowd/steer/routes/guide.h"

#include "maps/cache/nav_data_internal.h"
#include "maps/query/field/values.h"
#include "maps/search/access.h"

yard_status yard_find_place(const yard_nav_grid *nav, yard_point centre, yard_cell *place,
                            yard_stop stop)
{
    *place = yard_plane_cell(nav->layout, centre);
    if (!yard_nav_is_wide(nav))
        return YARD_OK;
    return yard_access_choose(nav, yard_point_plus(centre, (yard_point){1, 1}, -nav->shape.inset),
                              place, stop);
}

void yard_guide_close(yard_guide *guide)
{
    yard_field_close(guide->directions);
    yard_field_close(guide->costs);
    yard_cell_pages_clear(&guide->pages);
    *guide = (yard_guide){.crowd = guide->crowd};
}

void yard_guide_aim(yard_guide *guide, const yard_nav_data *data, yard_goal goal)
{
    const yard_goal *own = &guide->goal;
    if (guide->data == data && own->area == goal.area && own->distance == goal.distance &&
        own->to.x == goal.to.x && own->to.y == goal.to.y && own->to.floor == goal.to.floor)
        return;
    yard_guide_close(guide);
    guide->data = data;
    guide->grid = data->grid;
    guide->goal = goal;
}

static bool open_field(yard_guide *guide, yard_field_format format, yard_field **field)
{
    const yard_field_query query = {guide->goal, .format = format};
    bool was_cached;
    if (!*field && guide->status == YARD_OK)
        guide->status = yard_field_open(guide->crowd->fields, guide->data, guide->crowd->searcher,
                                        &query, field, &was_cached);
    return guide->status == YARD_OK;
}

unsigned yard_guide_direction(yard_guide *guide, yard_cell place)
{
    const yard_absolute_cell cell = yard_nav_absolute(guide->grid, place);
    double direction = YARD_FIELD_NO_WAY;
    if (open_field(guide, YARD_FIELD_DIRECTION, &guide->directions))
        guide->status = yard_field_read_cells(guide->directions, guide->data, &cell, 1, &direction,
                                              guide->crowd->stop);
    return guide->status == YARD_OK ? (unsigned)direction : YARD_FIELD_NO_WAY;
}

size_t yard_guide_follow(yard_guide *guide, yard_cell place, yard_cell *places, size_t max,
                         unsigned *last)
{
    size_t count = 1;
    places[0] = place;
    for (*last = 0; count < max; count++) {
        *last = yard_guide_direction(guide, places[count - 1]);
        if (*last >= YARD_DIRECTIONS)
            break;
        places[count] = yard_nav_neighbour(guide->grid, places[count - 1], *last);
    }
    return count;
}

static bool fill_page(yard_guide *guide, yard_cell_page *page)
{
    const yard_nav_grid *nav = guide->grid;
    const yard_rect cells =
        yard_rect_overlap(yard_tile_cells(page->tile),
                          yard_nav_floor_cells(nav, yard_nav_tile_floor(nav, page->tile)));
    const yard_absolute_cell first = yard_nav_absolute(nav, (yard_cell){cells.x, cells.y});
    uint8_t stored[YARD_TILE * YARD_TILE * sizeof(float)];
    if (!open_field(guide, YARD_FIELD_COST, &guide->costs))
        return false;
    guide->status = yard_field_read_region(guide->costs, guide->data,
                                           (yard_rect){first.x, first.y, cells.width, cells.height},
                                           first.floor, stored, guide->crowd->stop);
    page->is_filled = guide->status == YARD_OK;
    const uint8_t *next = stored;
    for (int32_t y = 0; page->is_filled && y < cells.height; y++)
        for (int32_t x = 0; x < cells.width; x++, next += sizeof(float))
            page->costs[y][x] = yard_stored_cost(next);
    return page->is_filled;
}

double yard_guide_cost(yard_guide *guide, yard_cell place)
{
    if (guide->status != YARD_OK || !yard_nav_cost_anywhere(guide->grid, place))
        return INFINITY;
    yard_cell_page *page = yard_cell_page_of(&guide->pages, place);
    if (!page)
        guide->status = YARD_ERR_NOMEM;
    return page && (page->is_filled || fill_page(guide, page))
               ? page->costs[place.y % YARD_TILE][place.x % YARD_TILE]
               : INFINITY;
}

static double cost_by(yard_guide *guide, yard_point centre, yard_cell place)
{
    const yard_nav_grid *nav = guide->grid;
    const double cost = yard_guide_cost(guide, place);
    return isinf(cost) ? cost
                       : cost + yard_nav_cost(nav, place) *
                                    yard_line_length(nav, centre, yard_centre_on(nav, place));
}

double yard_guide_cost_from(yard_guide *guide, yard_point centre)
{
    const yard_nav_grid *nav = guide->grid;
    const yard_cell own = yard_place_at(nav, centre);
    if (yard_nav_cost_anywhere(nav, own))
        return yard_guide_cost(guide, own);
    double min = INFINITY;
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++)
        min = yard_fmin(min, cost_by(guide, centre, yard_cell_moved(own, direction, 1)));
    return min;
}

/* Zones: where agents are thinner, or do not avoid each other. */
#include "maps/crowd/steer/scene/crowd.h"

#include <stdlib.h>

#include "maps/search/floor_distance.h"

/* An agent regains its size over this many of its radii, so that it does not burst into its
 * neighbours at a zone's edge, and is already thin at the mouth of an archway. */
static const double fading_radii = 4;

/* Where a point is from a zone. */
typedef struct {
    const yard_feature *area;
    yard_grid layout;
    yard_point point;
    yard_cell cell;    /* under it */
    yard_rect window;  /* the cells that are near enough to matter */
    yard_point away;   /* from the nearest of them */
    yard_point middle; /* of the nearest box of them */
    double distance;
    bool is_inside;
} probe;

static void offer(probe *near, yard_point away, yard_point middle)
{
    if (yard_length(away) < near->distance) {
        near->distance = yard_length(away);
        near->away = away;
        near->middle = middle;
    }
}

static void meet_hex(probe *near, yard_cell cell)
{
    const yard_point middle = yard_plane_centre(near->layout, cell);
    const yard_point centre = yard_point_minus(middle, near->point);
    if (yard_cell_equal(cell, near->cell))
        offer(near, (yard_point){0, 0}, middle);
    if (yard_length(centre) - 2 * YARD_HEX_HALF_EDGE >= near->distance)
        return;
    for (unsigned number = 0; number < YARD_HEX_SIDES; number++) {
        const yard_plane_side side = yard_plane_side_of(near->layout, cell, number);
        offer(near, yard_point_times(yard_nearest_on_hex_side(centre, side), -1), middle);
    }
}

/* The nearest of them adjoins the one whose column and row are nearest. */
static void meet_hexes(probe *near, yard_rect cells)
{
    const yard_cell clamped = {
        yard_min(yard_max(near->cell.x, cells.x), cells.x + cells.width - 1),
        yard_min(yard_max(near->cell.y, cells.y), cells.y + cells.height - 1)};
    cells = yard_rect_overlap(cells, yard_rect_grown(yard_rect_of(clamped), 1));
    for (int32_t y = cells.y; y < cells.y + cells.height; y++)
        for (int32_t x = cells.x; x < cells.x + cells.width; x++)
            meet_hex(near, (yard_cell){x, y});
}

static void meet_cells(probe *near, yard_rect cells)
{
    near->is_inside |= yard_rect_holds(cells, near->cell);
    if (yard_grid_is_hex(near->layout)) {
        meet_hexes(near, cells);
        return;
    }
    yard_point at = near->point;
    yard_point nearest =
        yard_nearest_in_box(at, (yard_point){cells.x, cells.y},
                            (yard_point){cells.x + cells.width, cells.y + cells.height});
    offer(near, yard_point_minus(at, nearest),
          (yard_point){cells.x + cells.width / 2.0, cells.y + cells.height / 2.0});
}

static void meet_mask(void *context, const yard_mask *mask, yard_cell corner)
{
    probe *near = context;
    if (!yard_hash_equal(mask->feature->hash, near->area->hash))
        return;
    yard_rect cells = yard_rect_overlap(near->window, yard_tile_cells(yard_tile_of(corner)));
    for (int32_t y = cells.y; y < cells.y + cells.height; y++)
        for (int32_t x = cells.x; x < cells.x + cells.width; x++)
            if (mask->rows[y - corner.y] >> (x - corner.x) & 1)
                meet_cells(near, yard_rect_of((yard_cell){x, y}));
}

bool yard_find_way_into(const yard_nav_grid *nav, const yard_feature *area, yard_point point,
                        double reach, yard_point *middle)
{
    probe near = {area, nav->layout, point, yard_plane_cell(nav->layout, point), .distance = reach};
    near.window = yard_rect_overlap(area->traits.box, yard_cells_within(nav->layout, point, reach));
    if (!yard_rect_empty(near.window))
        yard_overlay_each(nav->layers->overlay, nav->world, near.window, meet_mask, &near);
    *middle = near.middle;
    return !near.is_inside && near.distance < reach;
}

/* For an agent on another floor than the zone, whose point is nearest to it as seen from above. */
static bool is_across_ramp(const yard_nav_grid *nav, const yard_agent_state *agent,
                           const probe *near)
{
    const double inwards = 1e-3; /* so that the zone's own cell holds the point */
    const yard_point nearest = yard_point_minus(near->point, near->away);
    return near->distance > 0 && yard_agent_is_inside(nav, agent) &&
           yard_points_in_range(nav->walls, yard_agent_local(nav, agent),
                                yard_point_plus(nearest,
                                                yard_unit(yard_point_minus(near->middle, nearest)),
                                                inwards));
}

/* Applies the part of a zone that is on one floor. */
static void apply_zone(const yard_nav_grid *nav, const yard_zone *zone, yard_zone_cells cells,
                       int32_t floor, double full_radius, yard_agent_state *agent)
{
    const yard_feature *area = cells.area;
    const yard_rect box = cells.box;
    double fade = fading_radii * full_radius;
    probe near = {.area = area,
                  .layout = nav ? nav->layout : YARD_GRID_SQUARE,
                  .point = nav ? yard_point_raised(nav, agent->position, floor) : agent->position,
                  .distance = fade};
    near.cell = yard_plane_cell(near.layout, near.point);
    near.window = yard_rect_overlap(box, yard_cells_within(near.layout, near.point, fade));
    if (nav && nav->floors.count > 1)
        near.window = yard_rect_overlap(near.window, yard_nav_floor_cells(nav, floor));
    if (yard_rect_empty(near.window))
        return;
    if (area)
        yard_overlay_each(nav->layers->overlay, nav->world, near.window, meet_mask, &near);
    else
        meet_cells(&near, box);
    if (nav && floor != agent->floor &&
        !(near.distance < fade && is_across_ramp(nav, agent, &near)))
        return;
    double scale = 1 - (1 - zone->radius_scale) * (1 - near.distance / fade);
    if (full_radius * scale < agent->radius) {
        agent->radius = full_radius * scale;
        agent->growth =
            yard_point_times(yard_unit(near.away), (1 - zone->radius_scale) / fading_radii);
    }
    agent->avoids &= zone->avoids || !near.is_inside;
}

static yard_zone_cells cells_of(const yard_crowd *crowd, const yard_zone *zone)
{
    const yard_nav_grid *nav = crowd->nav;
    if (zone->area) {
        const yard_feature *area = yard_zone_area(crowd->world, zone->area);
        return (yard_zone_cells){area, area->traits.box};
    }
    if (zone->floor >= (nav ? nav->floors.count : 1))
        return (yard_zone_cells){0};
    yard_rect box = zone->rect;
    if (nav)
        box = (yard_rect){box.x - nav->bounds.x, box.y - nav->bounds.y, box.width, box.height};
    if (nav && nav->floors.count > 1)
        box = yard_rect_raised(nav->floors, yard_rect_overlap(box, yard_nav_floor_cells(nav, 0)),
                               zone->floor);
    return (yard_zone_cells){NULL, box};
}

static bool counts_for(yard_zone_cells cells, const yard_feature *profile)
{
    return !yard_rect_empty(cells.box) &&
           (!cells.area || yard_feature_acts_on(cells.area, profile));
}

static int32_t floor_of_row(const yard_nav_grid *nav, int32_t row)
{
    return nav ? yard_floor_of(nav->floors, (yard_cell){0, row}) : 0;
}

static void apply_zones(const yard_crowd *crowd, const yard_feature *profile, double full_radius,
                        yard_agent_state *agent)
{
    enum { ZONE_NS = 40 };
    const yard_nav_grid *nav = crowd->nav;
    if (nav && !yard_layers_have_floor(nav->layers, agent->floor))
        return;
    yard_meter_only(crowd->stop, crowd->query->zone_count * ZONE_NS);
    for (size_t i = 0; i < crowd->query->zone_count; i++) {
        const yard_zone_cells cells = crowd->zone_cells[i];
        if (!counts_for(cells, profile))
            continue;
        const int32_t lowest = floor_of_row(nav, cells.box.y);
        const int32_t highest = floor_of_row(nav, cells.box.y + cells.box.height - 1);
        for (int32_t floor = lowest; floor <= highest; floor++)
            apply_zone(nav, &crowd->query->zones[i], cells, floor, full_radius, agent);
    }
}

yard_status yard_crowd_apply_zones(yard_crowd *crowd)
{
    const yard_steer_query *query = crowd->query;
    if (query->zone_count == 0)
        return YARD_OK;
    crowd->zone_cells = calloc(query->zone_count, sizeof *crowd->zone_cells);
    if (!crowd->zone_cells)
        return YARD_ERR_NOMEM;
    for (size_t i = 0; i < query->zone_count; i++)
        crowd->zone_cells[i] = cells_of(crowd, &query->zones[i]);
    for (size_t i = 0; i < query->agent_count; i++) {
        yard_agent_state *state = &crowd->states[i];
        if (yard_crowd_stops(crowd, i))
            return YARD_STOPPED;
        apply_zones(crowd, crowd->classes.items[state->kind].profile, state->radius, state);
    }
    return YARD_OK;
}

double yard_zones_radius_at(const yard_crowd *crowd, const yard_feature *profile, double radius,
                            yard_point point)
{
    yard_agent_state agent = {.position = yard_level_point(crowd->nav, point),
                              .radius = radius,
                              .floor =
                                  (int16_t)(crowd->nav ? yard_point_floor(crowd->nav, point) : 0)};
    apply_zones(crowd, profile, radius, &agent);
    return agent.radius;
}

double yard_zones_min_scale(const yard_crowd *crowd, const yard_feature *profile)
{
    double min = 1;
    for (size_t i = 0; i < crowd->query->zone_count; i++)
        if (counts_for(crowd->zone_cells[i], profile))
            min = yard_fmin(min, crowd->query->zones[i].radius_scale);
    return min;
}

#include "maps/crowd/steer/wishes/slots.h"

#include <stdlib.h>

enum {
    MIN_AGENTS = 3,
    MAX_CELLS_ACROSS = 256, /* of a destination that has slots */
    TRIES_PER_EDGE = 32,
    TRY_NS = 150,
    PAIR_NS = 10,
};

/* Slots are further apart than their agents need by this share of their radii. */
static const double slack = 1.25 * YARD_SLOT_TOLERANCE;

typedef struct {
    yard_free_space space; /* with the radius of the next slot */
    const double *radii;
    size_t count;
    yard_slot_list *slots;
    size_t first; /* of its own slots */
    uint32_t layer;
    yard_status status;
} plan;

static size_t slot_count(const plan *work)
{
    return work->slots->count - work->first;
}

static bool needs_more(const plan *work)
{
    return work->status == YARD_OK && slot_count(work) < work->count;
}

/* Whether the next slot would overlap any from `first` up to `end`. */
static bool overlaps(const plan *work, yard_point point, size_t first, size_t end)
{
    /* No slot is wider than the first. */
    const double reach = (work->radii[0] + work->space.radius) * (1 + slack);
    while (end-- > first) {
        const yard_slot *slot = &work->slots->items[end];
        const yard_point apart = yard_space_offset(&work->space, point, slot->point);
        const double min = (slot->radius + work->space.radius) * (1 + slack);
        if (yard_dot(apart, apart) < min * min)
            return true;
        yard_meter_only(work->space.crowd->stop, PAIR_NS);
        end -= yard_slots_to_skip(slot, -1, end - first, yard_length(apart) - reach);
    }
    return false;
}

static bool has_room(plan *work, yard_point point)
{
    if (!yard_meter(work->space.crowd->stop, TRY_NS))
        work->status = YARD_STOPPED;
    return work->status == YARD_OK && yard_space_holds(&work->space, point);
}

/* A layer is always finished, with more of the last size, so that agents can take the nearest. */
static void add_slot(plan *work, yard_point point)
{
    double along = 0;
    if (work->slots->count > work->first) {
        const yard_slot *last = &work->slots->items[work->slots->count - 1];
        along = last->along + yard_space_distance(&work->space, last->point, point);
    }
    if (!YARD_PUSH(*work->slots, (yard_slot){point, work->space.radius, along, work->layer, false}))
        work->status = YARD_ERR_NOMEM;
    if (needs_more(work))
        work->space.radius = work->radii[slot_count(work)];
}

/* Goes once round a circle about the target. */
static void plan_ring(plan *work, const yard_destination *destination, double radius)
{
    const size_t first = work->slots->count;
    yard_point direction = {1, 0};
    for (bool is_past_half = false;
         work->status == YARD_OK && !(is_past_half && direction.y >= 0);) {
        const yard_point point = yard_space_moved(&work->space, destination->target,
                                                  yard_point_times(direction, radius));
        const double own = work->space.radius;
        double chord = own / 4;
        if (has_room(work, point) && yard_destination_holds(&work->space, destination, point) &&
            !overlaps(work, point, first, first + (work->slots->count > first))) {
            add_slot(work, point);
            chord = (own + work->space.radius) * (1 + slack);
        }
        if (chord >= 2 * radius)
            return;
        is_past_half |= direction.y < 0;
        const double cosine = 1 - chord * chord / (2 * radius * radius);
        direction =
            yard_unit(yard_point_plus(yard_point_times(direction, cosine),
                                      yard_point_turned(direction), sqrt(1 - cosine * cosine)));
    }
}

static void plan_rings(plan *work, const yard_destination *destination)
{
    double radius = destination->reach - slack * work->space.radius;
    for (; radius >= 0 && needs_more(work); work->layer++) {
        const double widest = work->space.radius;
        plan_ring(work, destination, radius);
        radius -= (widest + work->space.radius) * (1 + slack);
    }
}

/* For each place of a window, how many steps it is inside a goal: 0 outside, and UINT16_MAX if it
 * is blocked or is yet to be measured. */
typedef struct {
    yard_guide *guide;
    yard_rect window;
    uint16_t *depths;
} depth_map;

/* Tries points along one side of a place, in reading order so that each follows on from the last.
 */
static void plan_edge(plan *work, const yard_nav_grid *nav, yard_cell place, yard_plane_side side)
{
    const yard_point centre = yard_centre_on(nav, place);
    yard_segment edge = yard_plane_edge(nav->layout, (yard_point){0, 0}, side);
    if (edge.to.y + edge.to.x / 4 < edge.from.y + edge.from.x / 4)
        edge = (yard_segment){edge.to, edge.from};
    for (int i = 0; work->status == YARD_OK && i <= TRIES_PER_EDGE; i++) {
        const double inside = 1 - 4 * slack * work->space.radius;
        const yard_point point = yard_space_moved(
            &work->space, centre,
            yard_point_times(yard_segment_at(edge, (double)i / TRIES_PER_EDGE), inside));
        if (!overlaps(work, point, work->first, work->slots->count) && has_room(work, point))
            add_slot(work, point);
    }
}

/* Gives this depth to the places that are one step deeper than the last, and if `has_slots` puts
 * them along the sides that face outwards. Returns whether there were any such places. */
static bool plan_contour(plan *work, const depth_map *map, uint16_t depth, bool has_slots)
{
    const yard_nav_grid *nav = map->guide->grid;
    const yard_rect window = map->window;
    bool has_any = false;
    yard_meter_only(work->space.crowd->stop, yard_rect_area(window) * TRY_NS / 4);
    for (yard_cell place = {0, window.y}; place.y < window.y + window.height; place.y++) {
        for (place.x = window.x; place.x < window.x + window.width; place.x++) {
            uint16_t *own = &map->depths[yard_rect_index(window, place)];
            for (unsigned i = 0; *own >= depth && i < yard_plane_side_count(nav->layout); i++) {
                const yard_plane_side side = yard_plane_side_of(nav->layout, place, i);
                const yard_cell next = yard_cell_moved(place, side.direction, 1);
                if (!yard_rect_holds(window, next) ||
                    map->depths[yard_rect_index(window, next)] != depth - 1 ||
                    !yard_step_cost_sum(nav, place, side.direction))
                    continue;
                *own = depth;
                has_any = true;
                if (has_slots)
                    plan_edge(work, nav, place, side);
            }
        }
    }
    return has_any;
}

static void plan_contours(plan *work, const yard_destination *destination, yard_guide *guide)
{
    const yard_nav_grid *nav = guide->grid;
    const yard_area_bounds bounds = yard_area_bounds_of(nav, destination->area);
    const int32_t margin =
        (int32_t)(guide->goal.distance / YARD_HEX_LINE_SPACING) + nav->shape.size + 2;
    const yard_rect window =
        yard_rect_overlap(yard_rect_grown(bounds.box, margin), yard_nav_floor_cells(nav, 0));
    depth_map map = {guide, .window = yard_rect_raised(nav->floors, window, bounds.first_floor)};
    map.depths = calloc(yard_rect_area(map.window) + 1, sizeof *map.depths);
    if (!map.depths) {
        work->status = YARD_ERR_NOMEM;
        return;
    }
    for (size_t i = 0; i < yard_rect_area(map.window); i++) {
        const yard_cell place = {map.window.x + (int32_t)(i % (size_t)map.window.width),
                                 map.window.y + (int32_t)(i / (size_t)map.window.width)};
        if (!yard_nav_cost(nav, place) || yard_guide_is_goal(guide, place))
            map.depths[i] = UINT16_MAX;
    }
    work->status = guide->status;
    for (uint16_t depth = 1, next = 1; needs_more(work); depth++) {
        const double widest = work->space.radius;
        if (!plan_contour(work, &map, depth, depth == next))
            break;
        if (depth == next) {
            next += (uint16_t)ceil((widest + work->space.radius) * (1 + slack));
            work->layer++;
        }
    }
    free(map.depths);
}

yard_status yard_slots_plan(const yard_free_space *fixed, const yard_destination *destination,
                            yard_guide *guide, const double *radii, size_t count,
                            yard_slot_list *slots)
{
    const double extent = yard_destination_extent(fixed, destination).radius;
    double side_by_side = 0;
    for (size_t i = 0; i < count; i++)
        side_by_side += 2 * radii[i];
    /* Even in a corner, they would take less than half of the rim. */
    if (count < MIN_AGENTS || side_by_side < extent * M_PI / 4 ||
        2 * extent > MAX_CELLS_ACROSS * (fixed->walls ? 1 : radii[count - 1] / 0.4))
        return YARD_OK;
    plan work = {*fixed, radii, count, slots, slots->count, .status = YARD_OK};
    work.space.radius = radii[0];
    if (destination->area)
        plan_contours(&work, destination, guide);
    else
        plan_rings(&work, destination);
    if (slot_count(&work) >= 2 * count && slots->items[slots->count - 1].layer == 0)
        slots->count = work.first;
    return work.status;
}

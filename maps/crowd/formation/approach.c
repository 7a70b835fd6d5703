/* Where a group that is sent to an area forms up: at the end of a path to it, or just far enough
 * inside for the ranks to fit. */
#include <stdlib.h>

#include "maps/crowd/formation/formation_internal.h"
#include "maps/query/searcher.h"

enum { UNIT_NS = 3 };

typedef struct {
    uint64_t component; /* 0 if the unit cannot lead */
    size_t unit_count;  /* in that component */
    yard_point middle;  /* of those */
} candidate;

static bool list_candidates(const yard_group *group, candidate *candidates)
{
    const yard_nav_grid *nav = group->navs[1]->grid;
    const yard_formation_unit *units = group->request->units;
    size_t count = group->request->unit_count;
    for (size_t i = 0; i < count; i++)
        if (yard_nav_holds(nav, units[i].at))
            candidates[i].component = yard_nav_component(nav, yard_nav_local(nav, units[i].at));
    for (candidate *own = candidates; own < candidates + count; own++) {
        for (size_t i = 0; i < count; i++) {
            if (candidates[i].component != own->component)
                continue;
            own->unit_count++;
            own->middle =
                yard_point_plus(own->middle, (yard_point){units[i].at.x, units[i].at.y}, 1);
        }
        own->middle = yard_point_times(own->middle, 1 / (double)own->unit_count);
        if (!yard_meter(group->stop, count * UNIT_NS))
            return false;
    }
    return true;
}

/* The most central unit of the component that has most, which is then struck out. NULL if none is
 * left. */
static const yard_formation_unit *take_leader(const yard_formation_request *request,
                                              candidate *candidates)
{
    size_t best = 0;
    size_t max = 0;
    double min = INFINITY;
    for (size_t i = 0; i < request->unit_count; i++) {
        yard_absolute_cell at = request->units[i].at;
        double apart = yard_distance(candidates[i].middle, (yard_point){at.x, at.y});
        if (candidates[i].component &&
            (candidates[i].unit_count > max || (candidates[i].unit_count == max && apart < min))) {
            best = i;
            max = candidates[i].unit_count;
            min = apart;
        }
    }
    uint64_t taken = candidates[best].component;
    for (size_t i = 0; i < request->unit_count; i++)
        candidates[i].component = candidates[i].component == taken ? 0 : candidates[i].component;
    return max ? &request->units[best] : NULL;
}

static yard_status find_entry(const yard_group *group, const yard_goal *goal, yard_cell *entry)
{
    candidate *candidates = calloc(group->request->unit_count + 1, sizeof *candidates);
    yard_status status = candidates && list_candidates(group, candidates)
                             ? YARD_UNREACHABLE
                             : yard_failure(group->stop);
    yard_path path = {0};
    for (const yard_formation_unit *leader;
         status == YARD_UNREACHABLE && (leader = take_leader(group->request, candidates));)
        status =
            yard_path_find(group->navs[1], group->searcher,
                           &(yard_path_query){leader->at, *goal, .mode = YARD_MODE_EXACT}, &path);
    free(candidates);
    if (status == YARD_OK)
        *entry = yard_nav_local(group->navs[1]->grid, path.points[path.point_count - 1]);
    return status;
}

/* About how far the ranks of a box reach from its middle. */
static double radius_of(const yard_formation_request *request)
{
    double cells = 0;
    for (size_t i = 0; i < request->unit_count; i++) {
        int32_t pitch = yard_formation_size_of(request, i) + request->gap;
        cells += pitch * pitch;
    }
    return 0.75 * sqrt(cells);
}

typedef struct {
    const yard_nav_grid *nav;
    uint64_t component; /* 0 for any free cell */
    uint32_t max_cost;
    yard_point wanted;
    yard_cell best;
    double miss;
} choice;

static bool consider(void *context, yard_cell cell)
{
    choice *work = context;
    double miss = yard_distance(yard_centre_from_above(work->nav, cell), work->wanted);
    uint32_t cost = yard_nav_cost(work->nav, cell);
    if (miss < work->miss && cost && cost <= work->max_cost &&
        (!work->component || yard_nav_component(work->nav, cell) == work->component)) {
        work->best = cell;
        work->miss = miss;
    }
    return true;
}

typedef struct {
    const yard_nav_grid *nav;
    yard_rect box;
} outline;

static bool enclose(void *context, yard_cell cell)
{
    outline *work = context;
    work->box = yard_rect_around(work->box, yard_rect_of(yard_cell_from_above(work->nav, cell)));
    return true;
}

/* Around the area as seen from above. The box of one that is on several floors tells no rows. */
static yard_status find_box(const yard_group *group, yard_rect *box)
{
    outline work = {.nav = group->navs[1]->grid};
    const yard_rect stacked = group->request->area->traits.box;
    *box = yard_rect_from_above(work.nav->floors, stacked);
    if (box->height == stacked.height)
        return YARD_OK;
    const yard_cell_set *places;
    yard_status status = yard_formation_places(group, 1, &places);
    if (status != YARD_OK)
        return status >= YARD_STOPPED ? status : YARD_OK;
    if (!yard_cell_set_each(places, yard_block_touching(places->box), enclose, &work, group->stop))
        return YARD_STOPPED;
    *box = work.box;
    return YARD_OK;
}

/* Of cells that lie over each other, that on the floor of the best so far is taken. */
static bool choose_in(const yard_group *group, const yard_cell_set *places, yard_rect window,
                      choice *work)
{
    const yard_floors floors = work->nav->floors;
    const int32_t first = yard_floor_of(floors, work->best);
    window = yard_rect_overlap(yard_rect_grown(window, 1), yard_nav_floor_cells(work->nav, 0));
    for (int32_t i = 0; i < floors.count; i++) {
        const yard_rect cells = yard_rect_raised(floors, window, (first + i) % floors.count);
        if (!yard_cell_set_each(places, yard_block_touching(cells), consider, work, group->stop))
            return false;
    }
    return true;
}

yard_status yard_approach_find(yard_group *group)
{
    const yard_nav_grid *nav = group->navs[1]->grid;
    const yard_goal goal = {.area = group->request->area};
    yard_rect window;
    yard_status status = find_box(group, &window);
    choice work = {nav, .max_cost = YARD_MAX_COST,
                   .wanted = {window.x + window.width / 2.0, window.y + window.height / 2.0},
                   .miss = INFINITY};
    if (status == YARD_OK)
        status = find_entry(group, &goal, &work.best);
    if (status >= YARD_STOPPED)
        return status;
    if (status == YARD_OK) {
        yard_point entry = yard_centre_from_above(nav, work.best);
        double depth = yard_area_blocks(nav, goal.area) ? 0 : radius_of(group->request);
        yard_point inwards = yard_point_minus(work.wanted, entry);
        if (yard_length(inwards) > depth)
            work.wanted = yard_point_plus(entry, yard_unit(inwards), depth);
        work.component = yard_nav_component(nav, work.best);
        work.max_cost = yard_like_cost(yard_nav_cost(nav, work.best));
        window = yard_window_around(nav, work.best, 2 * (int32_t)depth);
    }
    /* With no way there, any of its places serves to tell each unit why. */
    const yard_cell_set *places;
    status = yard_formation_places(group, 1, &places);
    if (status == YARD_OUT_OF_BOUNDS)
        group->to = yard_nav_absolute(nav, (yard_cell){-1, -1});
    if (status != YARD_OK)
        return status == YARD_OUT_OF_BOUNDS ? YARD_OK : status;
    if (!work.component)
        work.best = group->searcher->places.centres.items[0];
    if (!choose_in(group, places, window, &work))
        return YARD_STOPPED;
    group->to = yard_nav_absolute(nav, work.best);
    return YARD_OK;
}

yard_status yard_formation_places(const yard_group *group, int32_t size,
                                  const yard_cell_set **found)
{
    const yard_goal goal = {.area = group->request->area};
    yard_places *places = &group->searcher->places;
    yard_status status = yard_places_begin(places, group->navs[size]->grid, &goal, group->stop);
    return status == YARD_OK ? yard_places_of_area(places, group->stop, found) : status;
}

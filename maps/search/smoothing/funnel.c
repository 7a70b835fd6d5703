/* The funnel is the two shortest ways from its apex, the last pivot that is sure to be passed, to
 * the latest pivots on the left and on the right. Only convex corners are given to it. Where the
 * sleeve turns from down to up or back, the path must touch the corners inside the turn. So a
 * funnel never spans more than a half plane, and cross products order its headings. */
#include "maps/search/smoothing/funnel.h"

#include <stdlib.h>

#include "maps/nav/collider.h"

/* An arc becomes two bends in place of one if that saves so many cells, or for a radius over 1 as
 * much less. */
static const double worth_a_bend = 0.25;

enum { MAX_WALL_CORNERS = YARD_MAX_UNIT_SIZE, FAR_APART = 4 };

typedef struct {
    yard_funnel *funnel;
    const yard_nav_grid *nav;
    yard_segment ends;
    double radius;
    /* Where a wall's corner can be, if it keeps the disc off a place but not off the two beside
     * that. They are counted inwards from the free place beyond those, deepest first. */
    yard_point wall_corners[MAX_WALL_CORNERS];
    int wall_corner_count;
    bool has_only_walls; /* every corner of the sleeve comes from the first of those */
    size_t first[2];     /* of each side; those before it have been passed */
    /* The sleeve's heading, until its first turn and after its last; otherwise 0. */
    int32_t from_start, to_goal;
} puller;

static void list_wall_corners(puller *work)
{
    const yard_nav_grid *nav = work->nav;
    const double square = work->radius * work->radius;
    const int32_t size = yard_nav_unit_size(nav);
    yard_point *corners = work->wall_corners;
    corners[0] = (yard_point){0.5, 0.5};
    int count = size == 1;
    for (int32_t across = size; across > 1; across -= 2) {
        for (int32_t down = size; down > 1; down -= 2) {
            const yard_point at = {across / 2.0, down / 2.0};
            const double x = at.x - 1;
            const double y = at.y - 1;
            if (x * x + y * y >= square || at.x * at.x + y * y < square ||
                x * x + at.y * at.y < square)
                continue;
            int slot = count++;
            for (; slot > 0 && yard_dot(corners[slot - 1], corners[slot - 1]) > yard_dot(at, at);
                 slot--)
                corners[slot] = corners[slot - 1];
            corners[slot] = at;
        }
    }
    work->wall_corner_count = count;
    work->has_only_walls =
        count == 1 && yard_nav_is_even(nav) && yard_nav_is_even(nav->walls) && !nav->filter.apply;
}

/* Whether a wall or a fence touches the corner that is so far from a unit's centre. */
static bool is_wall_corner(const yard_nav_grid *nav, yard_point place, yard_point away)
{
    const yard_cell side = {away.x > 0 ? 1 : -1, away.y > 0 ? 1 : -1};
    const yard_point just_before = {place.x + away.x - 0.5 * side.x,
                                    place.y + away.y - 0.5 * side.y};
    const yard_cell cell = yard_cell_under_centre(nav, yard_line_end(nav, place, just_before));
    return !yard_nav_cost_anywhere(nav->walls, cell) ||
           !yard_step_cost_sum(nav->walls, cell, yard_direction_of(side));
}

/* That at one end of a crossing, in one of its rows. Pivots are set and stored member by member,
 * since copying one that has just been written stalls the processor. */
static inline __attribute__((always_inline)) void set_pivot(const puller *work, yard_pivot *pivot,
                                                            const yard_crossing *crossing, int end,
                                                            yard_crossing_row row)
{
    const yard_crossing_end *own = &crossing->ends[end];
    pivot->centre.x = own->x + 0.5;
    pivot->centre.y = crossing->row + (int32_t)row + 0.5;
    pivot->radius = pivot->in.x = pivot->in.y = 0;
    pivot->outwards.x = end ? -1 : 1;
    pivot->outwards.y = row == YARD_BELOW ? 1 : -1;
    pivot->place.x = own->x;
    pivot->place.y = own->rows[row];
    pivot->is_cut_off = own->is_cut_off;
    for (int i = 0; i < work->wall_corner_count && !own->is_cut_off; i++) {
        const yard_point inwards = {-pivot->outwards.x * work->wall_corners[i].x,
                                    -pivot->outwards.y * work->wall_corners[i].y};
        if (work->has_only_walls ||
            is_wall_corner(work->nav, (yard_point){own->x + 0.5, own->rows[row] + 0.5}, inwards)) {
            pivot->centre.x += inwards.x;
            pivot->centre.y += inwards.y;
            pivot->radius = work->radius * pivot->outwards.x * crossing->heading;
            break;
        }
    }
}

static inline void store_pivot(yard_pivot *to, const yard_pivot *from)
{
    to->centre.x = from->centre.x;
    to->centre.y = from->centre.y;
    to->radius = from->radius;
    to->in.x = from->in.x;
    to->in.y = from->in.y;
    to->outwards.x = from->outwards.x;
    to->outwards.y = from->outwards.y;
    to->place.x = from->place.x;
    to->place.y = from->place.y;
    to->is_cut_off = from->is_cut_off;
}

/* The heading from one pivot to the next. It is 0 if they are the same. */
static inline yard_point tangent(const yard_pivot *from, const yard_pivot *to)
{
    const yard_point between = yard_point_minus(to->centre, from->centre);
    const double aside = to->radius - from->radius;
    if (aside == 0) {
        /* The end of a fence is two corners. */
        if (to->radius != 0 && between.x == 0 && between.y == 0)
            return (yard_point){to->outwards.x - from->outwards.x,
                                to->outwards.y - from->outwards.y};
        return between;
    }
    const double square = yard_dot(between, between) - aside * aside;
    return yard_point_plus(yard_point_times(between, square > 0 ? sqrt(square) : 0),
                           yard_point_turned(between), -aside);
}

static inline yard_point touching(const yard_pivot *pivot, yard_point unit_heading)
{
    return yard_point_plus(pivot->centre, yard_point_turned(unit_heading), -pivot->radius);
}

/* A true end can lie in the rows of a corner, so that the path begins after it or ends before it.
 */
static inline bool is_beyond_ends(const puller *work, const yard_pivot *pivot)
{
    if (pivot->radius == 0 && (pivot->centre.y - work->ends.from.y) * work->from_start < 0)
        return true;
    return work->to_goal != 0 &&
           (pivot->centre.y - work->ends.to.y) * work->to_goal + fabs(pivot->radius) > 0 &&
           (touching(pivot, yard_unit(pivot->in)).y - work->ends.to.y) * work->to_goal > 1e-9;
}

/* A path that heads towards a wall's side cannot bend at the corner where that side begins. */
static inline bool is_out_of_the_way(const yard_pivot *pivot, int side)
{
    const bool is_beginning = pivot->outwards.x * pivot->outwards.y == (side ? -1 : 1);
    return is_beginning && pivot->in.x * pivot->outwards.x < 0;
}

/* The path passes a pivot on side 1 by turning clockwise. The lists have room. One that is of no
 * use changes nothing: its circle may reach past those that come next. */
static inline __attribute__((always_inline)) void add_pivot(puller *work, yard_pivot *pivot,
                                                            int side)
{
    yard_pivot_list *own = &work->funnel->sides[side];
    const yard_pivot_list *other = &work->funnel->sides[!side];
    yard_pivot_list *passed = &work->funnel->passed;
    const double sense = side ? 1 : -1;
    size_t kept = own->count;
    for (; kept > work->first[side]; kept--) {
        pivot->in = tangent(&own->items[kept - 1], pivot);
        if (sense * yard_cross(own->items[kept - 1].in, pivot->in) > 0)
            break;
    }
    size_t next = work->first[!side];
    if (kept == work->first[side]) {
        pivot->in = tangent(&passed->items[passed->count - 1], pivot);
        while (next < other->count && sense * yard_cross(other->items[next].in, pivot->in) < 0)
            pivot->in = tangent(&other->items[next++], pivot);
    }
    if (is_out_of_the_way(pivot, side) || is_beyond_ends(work, pivot))
        return;
    while (work->first[!side] < next)
        passed->items[passed->count++] = other->items[work->first[!side]++];
    if (kept == work->first[side])
        kept = work->first[side] = 0;
    store_pivot(&own->items[kept], pivot);
    own->count = kept + 1;
}

/* Makes it the apex. */
static void pass_pivot(puller *work, yard_pivot pivot, int side)
{
    yard_funnel *funnel = work->funnel;
    work->from_start = work->to_goal = 0;
    add_pivot(work, &pivot, side);
    for (size_t i = work->first[side]; i < funnel->sides[side].count; i++)
        funnel->passed.items[funnel->passed.count++] = funnel->sides[side].items[i];
    funnel->sides[0].count = funnel->sides[1].count = work->first[0] = work->first[1] = 0;
}

static inline int side_of(const yard_crossing *crossing, int end)
{
    return (crossing->heading > 0) != end;
}

static void turn_round(puller *work, const yard_crossing *before, const yard_crossing *after)
{
    const int end = after->ends[0].x > before->ends[0].x;
    const yard_crossing_row row = before->heading > 0 ? YARD_BELOW : YARD_ABOVE;
    yard_pivot pivot = {0};
    set_pivot(work, &pivot, before, end, row);
    pass_pivot(work, pivot, side_of(before, end));
    set_pivot(work, &pivot, after, !end, row);
    pass_pivot(work, pivot, side_of(after, !end));
}

/* Whether an end of a crossing lies no further in than the line between those so many before and
 * after it, as along a slanting wall. The path can then touch it only if the other side bends the
 * path first. */
static inline bool is_behind_others(const yard_crossing *own, int end, int apart)
{
    const int32_t inwards = end ? -1 : 1;
    const int32_t before = inwards * own[-apart].ends[end].x;
    const int32_t after = inwards * own[apart].ends[end].x;
    bool is_behind = 2 * inwards * own->ends[end].x <= before + after;
    for (int i = -apart; i <= apart; i++)
        is_behind &= inwards * own[i].ends[!end].x >= yard_max(before, after);
    return is_behind;
}

/* A bit for each of a crossing's pivots that may matter, in the order that they are met: west and
 * east in the row that the path leaves, and then in the one that it enters. So many crossings on
 * either side have its heading, and are not the sleeve's first or last. */
static inline unsigned pivots_of(const puller *work, const yard_crossing *own, size_t alike)
{
    static const uint8_t spread[2][4] = {{0, 4, 1, 5}, {0, 1, 4, 5}};
    unsigned pivots = 0;
#pragma GCC unroll 2
    for (int end = 0; end < 2; end++) {
        unsigned bits = spread[own->heading > 0][own->ends[end].goes_on];
        if (alike >= 1)
            bits *= !is_behind_others(own, end, 1);
        /* A circle does not fill the corner of its places, so it hides less. */
        if (alike >= FAR_APART && work->radius == 0)
            bits *= !is_behind_others(own, end, FAR_APART);
        pivots |= bits << end;
    }
    return pivots;
}

static inline void add_crossing(puller *work, const yard_crossing *crossing, unsigned pivots)
{
    for (; pivots; pivots &= pivots - 1) {
        const int number = __builtin_ctz(pivots);
        const yard_crossing_row row =
            (crossing->heading > 0) == number / 2 ? YARD_BELOW : YARD_ABOVE;
        yard_pivot pivot;
        set_pivot(work, &pivot, crossing, number % 2, row);
        add_pivot(work, &pivot, side_of(crossing, number % 2));
    }
}

/* Where the tangents on two headings meet. */
static yard_point meeting(const yard_pivot *pivot, yard_point in, yard_point out)
{
    const double cosine = yard_dot(in, out);
    return touching(
        pivot, yard_point_times(yard_point_plus(in, out, 1), cosine > -0.9 ? 1 / (1 + cosine) : 0));
}

/* The length from an arc's end to where its tangents meet, for a radius of 1. */
static double tangent_length(yard_point in, yard_point out)
{
    return fabs(yard_cross(in, out)) / fmax(1 + yard_dot(in, out), 0.1);
}

/* The bends of such arcs lie between the circle and its place, where nothing else can be. */
static bool touches_own_quarter(const yard_pivot *pivot, yard_point unit_heading)
{
    const yard_point out = yard_point_minus(touching(pivot, unit_heading), pivot->centre);
    return out.x * pivot->outwards.x > -1e-9 && out.y * pivot->outwards.y > -1e-9;
}

static void add_bend(const puller *work, const yard_pivot *pivot, yard_point at)
{
    work->funnel->bends.items[work->funnel->bends.count++] =
        (yard_taut_bend){yard_line_end(work->nav, yard_centre_of(pivot->place), at),
                         yard_point_minus(pivot->centre, at)};
}

static void add_bends(const puller *work, const yard_pivot *pivot)
{
    yard_funnel *funnel = work->funnel;
    if (pivot->radius == 0) {
        const double inwards = yard_unit_is_square(work->nav) && !pivot->is_cut_off ? -0.5 : 0;
        funnel->bends.items[funnel->bends.count++] =
            (yard_taut_bend){yard_centre_of(pivot->place),
                             {inwards * pivot->outwards.x, inwards * pivot->outwards.y}};
        funnel->has_sure_circles = false;
        return;
    }
    yard_point in = yard_unit(pivot->in);
    const yard_point out = yard_unit(pivot[1].in);
    funnel->has_sure_circles &= touches_own_quarter(pivot, in) && touches_own_quarter(pivot, out);
    /* A slight turn saves far less. */
    if (yard_dot(in, out) < 0.95) {
        const yard_point middle = yard_unit(yard_point_plus(in, out, 1));
        if (fabs(pivot->radius) * (2 * tangent_length(in, out) - 4 * tangent_length(in, middle)) >
            worth_a_bend / fmax(work->radius, 1)) {
            add_bend(work, pivot, meeting(pivot, in, middle));
            in = middle;
        }
    }
    add_bend(work, pivot, meeting(pivot, in, out));
}

static inline bool is_zero(yard_point heading)
{
    return heading.x == 0 && heading.y == 0;
}

static bool list_bends(const puller *work)
{
    yard_funnel *funnel = work->funnel;
    yard_pivot *pivots = funnel->passed.items;
    size_t count = 1;
    for (size_t i = 1; i < funnel->passed.count; i++)
        if (!is_zero(pivots[i].in))
            pivots[count++] = pivots[i];
    funnel->bends.count = 0;
    funnel->has_sure_circles = work->has_only_walls;
    if (!YARD_RESERVE(funnel->bends, 2 * count))
        return false;
    for (size_t i = 1; i + 1 < count; i++)
        add_bends(work, &pivots[i]);
    return true;
}

/* For what a crossing and a turn before it can add, or the goal. */
static inline bool make_room(yard_funnel *funnel)
{
    const size_t most = 32; /* more than that, so that they seldom grow */
    return YARD_RESERVE(funnel->sides[0], funnel->sides[0].count + most) &&
           YARD_RESERVE(funnel->sides[1], funnel->sides[1].count + most) &&
           YARD_RESERVE(funnel->passed, funnel->passed.count + funnel->sides[0].count +
                                            funnel->sides[1].count + most);
}

/* Some of the sleeve's crossings, from a turn or its start up to the next turn or its end. */
static bool add_stretch(puller *work, const yard_sleeve *sleeve, size_t first, size_t end)
{
    const yard_crossing *crossings = sleeve->crossings.items;
    const bool is_last = end == sleeve->crossings.count;
    if (!make_room(work->funnel))
        return false;
    if (first > 0)
        turn_round(work, &crossings[first - 1], &crossings[first]);
    work->to_goal = is_last ? crossings[first].heading : 0;
    for (size_t i = first; i < end; i++) {
        if (!(crossings[i].ends[0].goes_on | crossings[i].ends[1].goes_on))
            continue;
        const size_t before = i - first - (first == 0 && i > 0);
        const size_t after = end - 1 - i - (is_last && i + 1 < end);
        const unsigned pivots = pivots_of(work, &crossings[i], before < after ? before : after);
        if (pivots && !make_room(work->funnel))
            return false;
        add_crossing(work, &crossings[i], pivots);
    }
    return true;
}

bool yard_funnel_pull(yard_funnel *funnel, const yard_sleeve *sleeve, yard_segment ends,
                      double radius)
{
    const yard_crossing *crossings = sleeve->crossings.items;
    const size_t count = sleeve->crossings.count;
    const yard_point start = yard_centre_of(sleeve->first);
    ends = (yard_segment){yard_line_level(sleeve->nav, (yard_segment){start, ends.from}).to,
                          yard_line_level(sleeve->nav, (yard_segment){start, ends.to}).to};
    puller work = {funnel, sleeve->nav, ends, radius, .from_start = count ? crossings->heading : 0};
    if (radius > 0)
        list_wall_corners(&work);
    funnel->passed.count = funnel->sides[0].count = funnel->sides[1].count = 0;
    if (!YARD_PUSH(funnel->passed, (yard_pivot){.centre = ends.from}))
        return false;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && crossings[end].heading == crossings[first].heading)
            end++;
        if (!add_stretch(&work, sleeve, first, end))
            return false;
    }
    if (!make_room(funnel))
        return false;
    pass_pivot(&work, (yard_pivot){.centre = ends.to}, 1);
    return list_bends(&work);
}

void yard_funnel_clear(yard_funnel *funnel)
{
    free(funnel->bends.items);
    free(funnel->passed.items);
    free(funnel->sides[0].items);
    free(funnel->sides[1].items);
}

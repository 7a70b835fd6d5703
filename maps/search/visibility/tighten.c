/* Each corner of the walls stands for the vertices of a polygon about the disc's circle there. A
 * bend is replaced by the convex hull of the vertices in the triangle that it makes with its
 * neighbours, until every bend is held by its corner. Each new leg is swept first, so the path is
 * clear at every stage, even where the polygons close a gap that the disc can pass. */
#include "maps/search/visibility/tighten.h"

#include <stdlib.h>

#include "maps/nav/point_sweep.h"

enum { ARC_VERTICES = 4, ROW_NS = 40, VERTEX_NS = 10 };

/* A quarter of a regular 16-gon about a circle of radius 1. */
static const yard_point arc[ARC_VERTICES] = {{1, 0.198912367379658},
                                             {0.8477590650225735, 0.5664544973505214},
                                             {0.5664544973505214, 0.8477590650225735},
                                             {0.198912367379658, 1}};
static const double arc_reach = 1.02;

static const double hair = 1e-9;

/* Points are those of the navigation grid, so the walls are moved by the unit's inset. */
typedef struct {
    yard_point point;
    yard_point to_corner; /* 0 unless it is a polygon's vertex */
    uint32_t link;        /* the edge by which it is reached, from 1; 0 if it is walked to */
    bool is_settled;      /* it could not be cut, and its neighbours are as they were */
} vertex;

typedef YARD_ARRAY(vertex) vertex_list;

typedef struct {
    const yard_collider *disc;
    const yard_nav_grid *nav; /* the disc's */
    yard_stop stop;
    bool has_failed; /* it was stopped, or memory ran out */
    vertex_list path, draft, inside;
} band;

/* A bend, with the points before and after it put on its floor. */
typedef struct {
    yard_point points[3];
    double winding; /* 1 if it turns clockwise, and otherwise -1 */
} triangle;

static void add(band *work, vertex_list *list, vertex added)
{
    work->has_failed |= !YARD_PUSH(*list, added);
}

static bool is_clear(band *work, yard_point from, yard_point to)
{
    work->has_failed |= !yard_meter(
        work->stop, yard_collider_ns(work->disc, yard_line_length(work->nav, from, to)));
    return yard_collider_can_sweep(work->disc, (yard_segment){from, to});
}

/* Positive if the point lies inwards of the line, for a triangle with this winding. */
static double inwards_of(yard_point from, yard_point to, yard_point point, double winding)
{
    return winding * yard_cross(yard_point_minus(to, from), yard_point_minus(point, from));
}

/* With its two legs, but not its base or the bend itself. */
static bool holds(const triangle *bend, yard_point point)
{
    const yard_point *at = bend->points;
    return inwards_of(at[2], at[0], point, bend->winding) > hair &&
           inwards_of(at[0], at[1], point, bend->winding) > -hair &&
           inwards_of(at[1], at[2], point, bend->winding) > -hair &&
           yard_distance(at[1], point) > hair;
}

/* Whether the line from the bend to a real cell ends on that cell's floor. */
static bool leads_to(const band *work, const triangle *bend, yard_cell cell)
{
    const yard_nav_grid *nav = work->nav;
    if (nav->floors.count == 1)
        return true;
    const double inset = nav->shape.inset;
    yard_surface_walk walk = yard_centre_walk_begin(
        nav, (yard_segment){bend->points[1], {cell.x + 0.5 - inset, cell.y + 0.5 - inset}});
    yard_surface_walk_to(&walk, 1);
    return yard_cell_equal(walk.cell, cell);
}

/* A corner has an arc in each quadrant whose sides are both open, unless all four are. It is
 * `climb` floors above the bend. */
static void list_arcs(band *work, const triangle *bend, yard_cell corner, int32_t climb)
{
    const yard_nav_grid *walls = work->nav->walls;
    const yard_unit_shape shape = work->nav->shape;
    const yard_point at = {corner.x - shape.inset,
                           corner.y - climb * walls->floors.pitch - shape.inset};
    for (unsigned quadrant = YARD_SOUTH_EAST; quadrant < YARD_DIRECTIONS; quadrant += 2) {
        const yard_cell sign = yard_step(quadrant);
        const yard_cell cell = {corner.x - (sign.x < 0), corner.y - (sign.y < 0)};
        const unsigned inwards = yard_opposite(quadrant);
        if (yard_step_cost_sum(walls, cell, inwards) ||
            !yard_step_cost_sum(walls, cell, inwards - 1) ||
            !yard_step_cost_sum(walls, cell, (inwards + 1) % YARD_DIRECTIONS))
            continue;
        for (int i = 0; i < ARC_VERTICES; i++) {
            yard_point out = {sign.x * arc[i].x, sign.y * arc[i].y};
            yard_point point = yard_point_plus(at, out, shape.radius);
            if (holds(bend, point) && leads_to(work, bend, cell))
                add(work, &work->inside, (vertex){point, .to_corner = yard_point_times(out, -1)});
        }
    }
}

/* A bit for each top-left corner, in a tile's row of cells, that may have an arc. */
static uint32_t corners_in_row(const yard_nav_grid *walls, int32_t tile_x, int32_t y)
{
    for (int i = 0; walls->component_tree->has_fences && i < 4; i++) {
        yard_cell tile = {yard_max(0, tile_x - i % 2), (y - i / 2) >> YARD_TILE_SHIFT};
        if (yard_nav_tile_at(walls, tile)->has_fences)
            return UINT32_MAX;
    }
    uint32_t own = yard_free_row(walls, tile_x, y) ^ yard_free_row(walls, tile_x, y - 1);
    uint32_t left = yard_free_row(walls, tile_x - 1, y) ^ yard_free_row(walls, tile_x - 1, y - 1);
    return own ^ (own << 1 | left >> (YARD_TILE - 1));
}

typedef struct {
    double min, max;
} interval;

/* The x of the triangle's points whose y is in `rows`. */
static interval width_within(const triangle *bend, interval rows)
{
    interval width = {INFINITY, -INFINITY};
    for (int i = 0; i < 3; i++) {
        yard_point a = bend->points[i];
        yard_point b = bend->points[(i + 1) % 3];
        if (fmax(a.y, b.y) < rows.min || fmin(a.y, b.y) > rows.max)
            continue;
        double slope = a.y == b.y ? 0 : (b.x - a.x) / (b.y - a.y);
        double one = a.x + slope * (fmin(fmax(a.y, rows.min), rows.max) - a.y);
        double other = b.x + slope * (fmin(fmax(b.y, rows.min), rows.max) - b.y);
        width = (interval){fmin(width.min, fmin(one, other)), fmax(width.max, fmax(one, other))};
    }
    return width;
}

static void list_vertices_on(band *work, const triangle *bend, int32_t floor)
{
    const yard_nav_grid *walls = work->nav->walls;
    const yard_point *at = bend->points;
    const double inset = work->nav->shape.inset;
    const double reach = arc_reach * work->nav->shape.radius;
    double top = fmin(at[0].y, fmin(at[1].y, at[2].y)) + inset - reach;
    double bottom = fmax(at[0].y, fmax(at[1].y, at[2].y)) + inset + reach;
    const int32_t climb = floor - yard_point_floor(walls, at[1]);
    const yard_rect cells = yard_nav_floor_cells(walls, floor - climb);
    for (int32_t y = yard_max(cells.y + 1, (int32_t)ceil(top));
         y <= bottom && y < cells.y + cells.height && !work->has_failed; y++) {
        const int32_t row = y + climb * walls->floors.pitch;
        interval width = width_within(bend, (interval){y - inset - reach, y - inset + reach});
        if (width.min > width.max)
            continue;
        int32_t first = yard_max(1, (int32_t)ceil(width.min + inset - reach));
        int32_t last = yard_min(walls->bounds.width - 1, (int32_t)(width.max + inset + reach));
        for (int32_t x = first; x <= last; x = (x | (YARD_TILE - 1)) + 1) {
            uint32_t rest = corners_in_row(walls, x >> YARD_TILE_SHIFT, row) >> x % YARD_TILE;
            for (; rest && x + __builtin_ctz(rest) <= last; rest &= rest - 1)
                list_arcs(work, bend, (yard_cell){x + __builtin_ctz(rest), row}, climb);
            work->has_failed |= !yard_meter(work->stop, ROW_NS);
        }
    }
}

static void list_vertices_inside(band *work, const triangle *bend)
{
    const yard_nav_grid *walls = work->nav->walls;
    work->inside.count = 0;
    for (int32_t floor = 0; floor < walls->floors.count; floor++)
        if (yard_nav_has_ramps(walls) || floor == yard_point_floor(walls, bend->points[1]))
            list_vertices_on(work, bend, floor);
}

/* Gift wrapping: the vertex that follows `from` on the hull, or NULL if the triangle's end does. It
 * drops those that the hull has left behind. */
static const vertex *next_on_hull(band *work, const triangle *bend, yard_point from)
{
    vertex_list *inside = &work->inside;
    const vertex *next = NULL;
    yard_point to = bend->points[2];
    size_t kept = 0;
    work->has_failed |= !yard_meter(work->stop, inside->count * VERTEX_NS);
    for (size_t i = 0; i < inside->count; i++) {
        yard_point point = inside->items[i].point;
        if (inwards_of(bend->points[2], from, point, bend->winding) <= hair)
            continue;
        inside->items[kept++] = inside->items[i];
        double inwards = inwards_of(from, to, point, bend->winding);
        if (inwards < -hair ||
            (inwards < hair && yard_distance(from, point) > yard_distance(from, to))) {
            next = &inside->items[kept - 1];
            to = point;
        }
    }
    inside->count = kept;
    return next;
}

/* Adds to the draft what can take the bend's place, if the disc has a shorter way. `ends` has the
 * points beside it on their own floors. */
static bool cut(band *work, const triangle *bend, yard_segment ends)
{
    const yard_point *at = bend->points;
    if (is_clear(work, ends.from, ends.to))
        return true;
    list_vertices_inside(work, bend);
    size_t count = work->draft.count;
    double saved = yard_distance(at[0], at[1]) + yard_distance(at[1], at[2]);
    for (yard_point from = at[0]; !work->has_failed;) {
        const vertex *next = next_on_hull(work, bend, from);
        yard_point to = next ? next->point : at[2];
        saved -= yard_distance(from, to);
        const yard_point reached =
            next ? yard_line_end(work->nav, ends.from,
                                 yard_line_level(work->nav, (yard_segment){ends.from, to}).to)
                 : ends.to;
        if (saved <= hair || !is_clear(work, ends.from, reached))
            break;
        if (!next)
            return true;
        add(work, &work->draft, (vertex){reached, .to_corner = next->to_corner});
        ends.from = reached;
        from = to;
    }
    work->draft.count = count;
    return false;
}

static bool is_held(const triangle *bend, yard_point to_corner)
{
    const yard_point *at = bend->points;
    yard_point corner = yard_point_plus(at[1], to_corner, 1);
    return inwards_of(at[0], at[1], at[2], bend->winding) > hair &&
           inwards_of(at[0], at[1], corner, bend->winding) > hair &&
           inwards_of(at[1], at[2], corner, bend->winding) > hair;
}

/* Cuts no two bends in a row, so that legs double in length with each round. Returns whether it cut
 * any. */
static bool pull(band *work)
{
    vertex_list path = work->path;
    vertex_list *draft = &work->draft;
    bool has_cut = false;
    draft->count = 0;
    add(work, draft, path.items[0]);
    for (size_t i = 1; i < path.count && !work->has_failed; i++) {
        vertex *own = &path.items[i];
        size_t before = draft->count - 1;
        if (i + 1 < path.count && !own->is_settled && !own->link && !own[1].link) {
            const yard_segment ends = {draft->items[before].point, own[1].point};
            const int32_t floor = yard_point_floor(work->nav, own->point);
            triangle bend = {.points = {yard_point_on_floor(work->nav, ends.from, floor),
                                        own->point,
                                        yard_point_on_floor(work->nav, ends.to, floor)}};
            bend.winding = inwards_of(bend.points[0], own->point, bend.points[2], 1) > 0 ? 1 : -1;
            own->is_settled = is_held(&bend, own->to_corner) || !cut(work, &bend, ends);
            if (!own->is_settled) {
                own = &path.items[++i];
                own->is_settled = draft->items[before].is_settled = false;
                has_cut = true;
            }
        }
        add(work, draft, *own);
    }
    work->path = *draft;
    *draft = path;
    return has_cut;
}

bool yard_tighten(const yard_collider *disc, yard_polyline *path, yard_stop stop)
{
    band work = {disc, disc->nav, .stop = stop};
    for (size_t i = 0; i < path->count; i++)
        add(&work, &work.path,
            (vertex){.point = path->items[i].point, .link = path->items[i].link_edge + 1});
    while (!work.has_failed && work.path.count > 2 && pull(&work))
        continue;
    bool ok = !work.has_failed && YARD_RESERVE(*path, work.path.count);
    path->count = 0;
    for (size_t i = 0; ok && i < work.path.count; i++)
        path->items[path->count++] =
            (yard_bend){work.path.items[i].point, work.path.items[i].link - 1};
    free(work.path.items);
    free(work.draft.items);
    free(work.inside.items);
    return ok;
}

static bool add_place(yard_polyline *path, yard_cell place)
{
    return YARD_PUSH(*path, (yard_bend){yard_centre_of(place), YARD_WALKED});
}

/* Lists the one or two steps that lead to a place beside `from`, as seen from above. Returns their
 * number, or -1. The two ways round the end of a ramp differ, and that to its floor is preferred.
 */
static int find_steps(const yard_nav_grid *nav, yard_cell from, yard_cell to, yard_cell places[2])
{
    const yard_cell wanted = to;
    to = yard_cell_on_floor(nav->floors, to, yard_floor_of(nav->floors, from));
    const unsigned direction = yard_direction_of((yard_cell){to.x - from.x, to.y - from.y});
    if (direction == YARD_DIRECTIONS)
        return 0;
    places[0] = yard_nav_neighbour(nav, from, direction);
    if (yard_step_cost_sum(nav, from, direction))
        return 1;
    const unsigned sides[2] = {yard_direction_of((yard_cell){to.x - from.x, 0}),
                               yard_direction_of((yard_cell){0, to.y - from.y})};
    int count = -1;
    for (int first = 0; yard_is_diagonal(direction) && first < 2; first++) {
        const yard_cell side = yard_nav_neighbour(nav, from, sides[first]);
        const yard_cell end = yard_nav_neighbour(nav, side, sides[!first]);
        if ((count < 0 || (yard_cell_equal(end, wanted) && !yard_cell_equal(places[1], wanted))) &&
            yard_step_cost_sum(nav, from, sides[first]) &&
            yard_step_cost_sum(nav, side, sides[!first])) {
            places[0] = side;
            places[1] = end;
            count = 2;
        }
    }
    return count;
}

/* That of a point which follows a line, a share of the way along. `next` is where it next changes.
 */
static int32_t floor_at(const yard_nav_grid *nav, yard_segment line, double share,
                        yard_floor_change *next, int32_t floor)
{
    while (yard_nav_has_ramps(nav) && next->share <= share) {
        floor = next->share < 0 ? floor : yard_floor_of(nav->floors, next->cell);
        if (!yard_point_next_floor(nav, line, 1e-9, next))
            next->share = INFINITY;
    }
    return floor;
}

bool yard_line_to_steps(const yard_nav_grid *nav, yard_polyline *path, yard_polyline *draft)
{
    const yard_polyline line = *path;
    *path = *draft;
    *draft = line;
    path->count = 0;
    yard_cell at = yard_cell_under(line.items[0].point);
    bool ok = add_place(path, at);
    for (size_t i = 1; ok && i < line.count; i++) {
        yard_point from = line.items[i - 1].point;
        yard_point to = yard_line_level(nav, (yard_segment){from, line.items[i].point}).to;
        if (line.items[i].link_edge != YARD_WALKED) {
            ok = YARD_PUSH(*path, line.items[i]);
            at = yard_cell_under(line.items[i].point);
            continue;
        }
        yard_line_walk walk = yard_line_walk_begin(YARD_GRID_SQUARE, from, to);
        const yard_segment leg = {from, line.items[i].point};
        yard_floor_change change = {.share = -1};
        int32_t floor = yard_point_floor(nav, from);
        do {
            yard_cell places[2];
            floor = floor_at(nav, leg, (walk.entered + walk.left) / 2, &change, floor);
            int count =
                find_steps(nav, at, yard_cell_on_floor(nav->floors, walk.cell, floor), places);
            if (count < 0) /* the line runs along the border of a blocked cell */
                count = find_steps(
                    nav, at,
                    (yard_cell){walk.cell.x - (from.x == to.x), walk.cell.y - (from.y == to.y)},
                    places);
            for (int step = 0; ok && step < count; step++)
                ok = add_place(path, at = places[step]);
        } while (ok && yard_line_walk_next(&walk));
    }
    return ok;
}

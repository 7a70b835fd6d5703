#include "service/cli/scene_path.h"

#include <math.h>
#include <stdlib.h>

#include "maps/base/plane.h"
#include "sdk/client/json_read.h"
#include "workers/protocol/coordinates.h"

typedef struct {
    yard_point point; /* in the plane */
    int32_t floor;    /* of the leg that it starts */
    bool starts_link;
    double height, miss; /* if it is placed by height: its own, and how far off that floor's is */
} vertex;

typedef YARD_ARRAY(vertex) polyline;

static bool is_link_at(const json_t *links, size_t index)
{
    for (size_t i = 0; i < json_array_size(links); i++)
        if ((size_t)yard_integer_in(json_array_get(links, i), "at") == index)
            return true;
    return false;
}

static vertex vertex_of(const yard_scene *scene, const json_t *list, yard_path_form form)
{
    const yard_point pair = yard_pair_in(list);
    const yard_up up = form.is_in_world ? scene->up : YARD_NO_HEIGHTS;
    const yard_world_position position = yard_position_of_numbers(
        up, (double[]){pair.x, pair.y, json_number_value(json_array_get(list, 2))});
    const yard_point point = form.is_in_world ? yard_frame_to_plane(scene->frame, position.point)
                             : form.has_cells
                                 ? yard_plane_centre(scene->grid, yard_cell_under(pair))
                                 : pair;
    return (vertex){point, up ? 0 : (int32_t)position.level, .height = position.level,
                    .miss = INFINITY};
}

static bool push(polyline *line, vertex next)
{
    return YARD_PUSH(*line, next) || !yard_complain("no memory for the path");
}

/* Adds vertices along the leg to `next`, so that each short piece can have its own floor. */
static bool divide_leg(polyline *line, vertex next)
{
    const vertex from = line->items[line->count - 1];
    const int pieces =
        (int)ceil(2 * fmin(yard_distance(from.point, next.point), 2 * YARD_MAX_SIDE));
    bool ok = true;
    for (int i = 1; ok && i < pieces; i++) {
        const double share = (double)i / pieces;
        vertex between = from;
        between.point =
            yard_point_plus(from.point, yard_point_minus(next.point, from.point), share);
        between.height += (next.height - from.height) * share;
        ok = push(line, between);
    }
    return ok;
}

/* A path of cells has the first cell of each new floor, which it enters half a step earlier. */
static bool enter_floor(const yard_scene *scene, polyline *line, vertex next)
{
    const yard_point back = yard_point_minus(line->items[line->count - 1].point, next.point);
    const double steps =
        yard_grid_is_hex(scene->grid) ? hypot(back.x, back.y) : fmax(fabs(back.x), fabs(back.y));
    next.point = yard_point_plus(next.point, back, 0.5 / fmax(1, steps));
    next.starts_link = false;
    return push(line, next);
}

static bool read_line(const yard_scene *scene, const json_t *result, yard_path_form form,
                      bool by_height, polyline *line)
{
    const json_t *points = json_object_get(result, "path");
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(points); i++) {
        vertex next = vertex_of(scene, json_array_get(points, i), form);
        next.starts_link = is_link_at(json_object_get(result, "links"), i);
        const bool is_walked = i > 0 && !line->items[line->count - 1].starts_link;
        if (is_walked && by_height)
            ok = divide_leg(line, next);
        else if (is_walked && form.has_cells && next.floor != line->items[line->count - 1].floor)
            ok = enter_floor(scene, line, next);
        ok = ok && push(line, next);
    }
    return ok;
}

/* From the rows of a `terrain` reply. NaN if the cell has no ground. */
static double height_in(const json_t *terrain, yard_cell cell)
{
    const yard_rect region = yard_region_in(terrain);
    if (!yard_rect_holds(region, cell))
        return NAN;
    const json_t *runs =
        json_array_get(json_object_get(terrain, "rows"), (size_t)(cell.y - region.y));
    size_t run = 0;
    for (int32_t x = region.x;
         run < json_array_size(runs) && (x += yard_integer_at(runs, run + 1)) <= cell.x;)
        run += 2;
    const json_t *height = json_array_get(runs, run);
    return json_is_number(height) ? json_number_value(height) : (double)NAN;
}

/* A position with a height names no floor. Each takes the one whose ground is nearest to it. */
static bool find_floors(const yard_scene *scene, polyline *line)
{
    yard_cell least = {INT32_MAX, INT32_MAX};
    yard_cell most = {INT32_MIN, INT32_MIN};
    for (size_t i = 0; i < line->count; i++) {
        const yard_cell cell = yard_plane_cell(scene->grid, line->items[i].point);
        least = (yard_cell){yard_min(least.x, cell.x), yard_min(least.y, cell.y)};
        most = (yard_cell){yard_max(most.x, cell.x), yard_max(most.y, cell.y)};
    }
    for (int32_t floor = 0; floor < scene->world_floors; floor++) {
        json_auto_t *terrain =
            yard_scene_ask(scene, json_pack("{s:s,s:b,s:i,s:[iiii]}", "op", "terrain", "heights",
                                            true, "floor", floor, "region", least.x, least.y,
                                            most.x - least.x + 1, most.y - least.y + 1));
        if (!terrain)
            return false;
        for (vertex *at = line->items; at < line->items + line->count; at++) {
            const yard_cell cell = yard_plane_cell(scene->grid, at->point);
            const double miss = fabs(at->height - height_in(terrain, cell));
            at->floor = miss < at->miss ? floor : at->floor;
            at->miss = fmin(miss, at->miss);
        }
    }
    for (size_t i = 1; i < line->count; i++)
        if (isinf(line->items[i].miss))
            line->items[i].floor = line->items[i - 1].floor;
    return true;
}

/* The ends of a leg may lie on the edges of ramps, past which the cells are not on the path. */
static void mark_walk(yard_scene *scene, yard_stroke stroke)
{
    const double inset = scene->world_floors > 1 ? 1e-3 : 0;
    const yard_point change = yard_point_minus(stroke.to, stroke.from);
    const int steps = (int)ceil(fmax(1, fmax(fabs(change.x), fabs(change.y))));
    for (int i = 0; i <= steps; i++) {
        const double step = fmax(inset, fmin(i, steps - inset));
        yard_scene_mark(scene,
                        (yard_point){stroke.from.x + change.x * step / steps,
                                     stroke.from.y + change.y * step / steps},
                        stroke.floor, YARD_ON_PATH);
    }
}

/* A link between two floors is drawn on both. */
static bool add_leg(yard_scene *scene, vertex from, vertex to, bool by_height)
{
    yard_stroke stroke = {yard_scene_point(scene, from.point), yard_scene_point(scene, to.point),
                          from.floor, from.starts_link ? YARD_LINK_STROKE : YARD_WALK_STROKE};
    if (from.starts_link || by_height) {
        yard_scene_mark(scene, stroke.from, from.floor, YARD_ON_PATH);
        yard_scene_mark(scene, stroke.to, to.floor, YARD_ON_PATH);
    } else {
        mark_walk(scene, stroke);
    }
    const bool ok = yard_scene_add_stroke(scene, stroke);
    stroke.floor = to.floor;
    return ok &&
           (!from.starts_link || to.floor == from.floor || yard_scene_add_stroke(scene, stroke));
}

bool yard_scene_add_path(yard_scene *scene, const json_t *result, yard_path_form form)
{
    if (json_array_size(json_object_get(result, "path")) == 0)
        return true;
    const bool by_height = form.is_in_world && scene->up && scene->world_floors > 1;
    polyline line = {0};
    bool ok = read_line(scene, result, form, by_height, &line) && line.count > 0 &&
              (!by_height || find_floors(scene, &line));
    for (size_t i = 1; ok && i < line.count; i++)
        ok = add_leg(scene, line.items[i - 1], line.items[i], by_height);
    if (ok) {
        const vertex start = line.items[0];
        const vertex goal = line.items[line.count - 1];
        yard_scene_mark(scene, yard_scene_point(scene, start.point), start.floor, YARD_AT_START);
        yard_scene_mark(scene, yard_scene_point(scene, goal.point), goal.floor, YARD_AT_GOAL);
    }
    free(line.items);
    return ok;
}

#include "service/cli/scene.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "maps/base/plane.h"
#include "maps/world/snapshot.h"
#include "sdk/client/json_read.h"

yard_view yard_view_of(yard_session *session, const json_t *reply)
{
    return (yard_view){session, yard_text_in(reply, "world"), yard_text_in(reply, "version"),
                       .floor = YARD_ALL_FLOORS};
}

json_t *yard_scene_ask(const yard_scene *scene, json_t *job)
{
    json_object_set_new(job, "world", json_string(scene->view.world));
    json_object_set_new(job, "version", json_string(scene->view.version));
    return yard_session_ask(scene->view.session, YARD_STREAM_JOBS, job, (yard_bytes){0});
}

static bool read_layout(yard_scene *scene, const json_t *info)
{
    const json_t *origin = json_object_get(info, "origin");
    const yard_view *view = &scene->view;
    scene->area =
        view->region ? *view->region
                     : (yard_rect){yard_integer_at(origin, 0), yard_integer_at(origin, 1),
                                   yard_integer_in(info, "width"), yard_integer_in(info, "height")};
    scene->area.width = yard_max(1, yard_min(scene->area.width, YARD_MAX_SIDE));
    scene->area.height = yard_max(1, yard_min(scene->area.height, YARD_MAX_SIDE));
    scene->grid = yard_grid_in(info);
    scene->frame = yard_frame_in(info);
    if (json_object_get(info, "up"))
        scene->up = yard_text_in_is(info, "up", "z") ? YARD_UP_Z : YARD_UP_Y;
    scene->world_floors = yard_max(1, yard_min(yard_integer_in(info, "floors"), YARD_MAX_FLOORS));
    if (view->floor >= scene->world_floors)
        return !yard_complain("--floor: the world's last floor is %d", scene->world_floors - 1);
    scene->first_floor = yard_max(view->floor, 0);
    scene->floor_count = view->floor == YARD_ALL_FLOORS ? scene->world_floors : 1;
    scene->costs = calloc(yard_scene_cells(scene), sizeof *scene->costs);
    scene->markings = calloc(yard_scene_cells(scene), 1);
    return (scene->costs && scene->markings) || !yard_complain("no memory for the terrain");
}

/* Blocked cells are not written, so an empty floor takes no memory. */
static void read_costs(const yard_scene *scene, const json_t *rows, uint16_t *costs)
{
    for (size_t y = 0; y < (size_t)scene->area.height; y++) {
        const json_t *runs = json_array_get(rows, y);
        uint16_t *row = costs + y * (size_t)scene->area.width;
        int32_t x = 0;
        for (size_t i = 0; i + 1 < json_array_size(runs); i += 2) {
            const uint16_t cost = (uint16_t)yard_integer_at(runs, i);
            const int32_t end =
                x + yard_max(0, yard_min(yard_integer_at(runs, i + 1), scene->area.width - x));
            while (cost && x < end)
                row[x++] = cost;
            x = end;
        }
    }
}

static yard_point centre_of(const yard_scene *scene, const json_t *cell)
{
    return yard_scene_point(scene,
                            yard_plane_centre(scene->grid, yard_cell_under(yard_pair_in(cell))));
}

/* A fence is a line along its edge, and a ramp a bar just inside it. */
static bool add_edge(yard_scene *scene, const json_t *edge, int32_t floor, bool is_ramp)
{
    const double half = (yard_grid_is_hex(scene->grid) ? 0.3 : 0.5) * (is_ramp ? 0.8 : 1);
    const json_t *to = json_object_get(edge, "to");
    const bool is_up = yard_integer_at(to, 2) > floor;
    const yard_point centre = centre_of(scene, json_object_get(edge, "at"));
    const yard_point step = yard_point_minus(centre_of(scene, to), centre);
    const yard_point middle = yard_point_plus(centre, step, is_ramp ? 0.38 : 0.5);
    const yard_point along = {step.y, -step.x};
    yard_stroke stroke = {yard_point_plus(middle, along, -half),
                          yard_point_plus(middle, along, half), floor, YARD_FENCE_STROKE};
    if (is_ramp) {
        stroke.kind = is_up ? YARD_UP_STROKE : YARD_DOWN_STROKE;
        yard_scene_mark(scene, centre, floor, is_up ? YARD_RAMP_UP : YARD_RAMP_DOWN);
    }
    return yard_scene_add_stroke(scene, stroke);
}

static bool add_edges(yard_scene *scene, const json_t *terrain, int32_t floor, bool of_ramps)
{
    const json_t *edges = json_object_get(terrain, of_ramps ? "ramps" : "fences");
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(edges); i++)
        ok = add_edge(scene, json_array_get(edges, i), floor, of_ramps);
    return ok;
}

static bool fetch_floor(yard_scene *scene, int32_t floor)
{
    const yard_rect area = scene->area;
    json_t *job = json_pack("{s:s,s:b,s:s*,s:[iiii]}", "op", "terrain", "costs", true, "profile",
                            scene->view.profile, "region", area.x, area.y, area.width, area.height);
    /* A worker of an earlier release has neither, and would refuse these fields. */
    if (scene->world_floors > 1 || scene->up) {
        json_object_set_new(job, "floor", json_integer(floor));
        json_object_set_new(job, "bare", json_boolean(!scene->view.shows_places));
        json_object_set_new(job, "fences", json_true());
        json_object_set_new(job, "ramps", json_true());
    }
    json_auto_t *terrain = yard_scene_ask(scene, job);
    read_costs(scene, json_object_get(terrain, "rows"),
               scene->costs + (size_t)(floor - scene->first_floor) * yard_rect_area(area));
    return terrain && add_edges(scene, terrain, floor, false) &&
           add_edges(scene, terrain, floor, true);
}

bool yard_scene_fetch(yard_scene *scene, yard_view view)
{
    *scene = (yard_scene){.view = view};
    json_auto_t *info = yard_scene_ask(scene, json_pack("{s:s}", "op", "info"));
    bool ok = info && read_layout(scene, info);
    for (int32_t i = 0; ok && i < scene->floor_count; i++)
        ok = fetch_floor(scene, scene->first_floor + i);
    return ok;
}

void yard_scene_clear(yard_scene *scene)
{
    free(scene->costs);
    free(scene->markings);
    free(scene->strokes.items);
    *scene = (yard_scene){0};
}

/* How far a line of cells is shifted, for a point in it. */
static double shift_at(const yard_scene *scene, yard_point point)
{
    int32_t line = yard_grid_shifts_columns(scene->grid) ? scene->area.x + (int32_t)floor(point.x)
                                                         : scene->area.y + (int32_t)floor(point.y);
    return yard_grid_is_hex(scene->grid) ? yard_half_cells(scene->grid, 0, line) / 2.0 - 0.25 : 0;
}

static yard_point shifted(const yard_scene *scene, yard_point point, double sign)
{
    *(yard_grid_shifts_columns(scene->grid) ? &point.y : &point.x) += sign * shift_at(scene, point);
    return point;
}

size_t yard_scene_cell_under(const yard_scene *scene, yard_point point, int32_t floor)
{
    point = shifted(scene, point, -1);
    floor -= scene->first_floor;
    if (!(point.x >= 0 && point.y >= 0 && point.x < scene->area.width &&
          point.y < scene->area.height && floor >= 0 && floor < scene->floor_count))
        return SIZE_MAX;
    return (size_t)floor * yard_rect_area(scene->area) +
           (size_t)point.y * (size_t)scene->area.width + (size_t)point.x;
}

/* From regular hexes to bricks. */
static yard_point as_bricks(yard_grid grid, yard_point point)
{
    point = yard_plane_as_rows(grid, point);
    return yard_plane_as_rows(grid, (yard_point){point.x + 0.25 + yard_grid_shifts_even(grid) / 2.0,
                                                 point.y / YARD_HEX_LINE_SPACING + 0.5});
}

yard_point yard_scene_point(const yard_scene *scene, yard_point in_plane)
{
    return yard_point_minus(yard_grid_is_hex(scene->grid) ? as_bricks(scene->grid, in_plane)
                                                          : in_plane,
                            (yard_point){scene->area.x, scene->area.y});
}

void yard_scene_mark(yard_scene *scene, yard_point point, int32_t floor, yard_marking marking)
{
    size_t cell = yard_scene_cell_under(scene, point, floor);
    if (cell != SIZE_MAX && marking > scene->markings[cell])
        scene->markings[cell] = (uint8_t)marking;
}

bool yard_scene_add_stroke(yard_scene *scene, yard_stroke stroke)
{
    return YARD_PUSH(scene->strokes, stroke) || !yard_complain("no memory for the drawing");
}

void yard_scene_begin_cell(const yard_scene *scene, size_t cell, FILE *out)
{
    const size_t floor_cells = yard_rect_area(scene->area);
    if (scene->world_floors > 1 && cell % floor_cells == 0)
        fprintf(out, "floor %zu\n", (size_t)scene->first_floor + cell / floor_cells);
}

void yard_scene_end_cell(const yard_scene *scene, size_t cell, FILE *out)
{
    if ((cell + 1) % (size_t)scene->area.width == 0)
        fputc('\n', out);
}

void yard_scene_print(const yard_scene *scene, FILE *out)
{
    bool in_colour = isatty(fileno(out)) && !getenv("NO_COLOR");
    for (size_t i = 0; i < yard_scene_cells(scene); i++) {
        const uint8_t marking = scene->markings[i];
        yard_scene_begin_cell(scene, i, out);
        if (marking == YARD_UNMARKED)
            fputc("#.~"[yard_min(scene->costs[i], 2)], out);
        else
            fprintf(out, in_colour && marking >= YARD_ON_PATH ? "\033[1;32m%c\033[0m" : "%c",
                    " v^*SG"[marking]);
        yard_scene_end_cell(scene, i, out);
    }
}

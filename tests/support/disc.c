#include "tests/support/disc.h"

#include <stdlib.h>

#include "tests/support/must.h"

enum { SAMPLES = 20, SIDES = 32 };

grid disc_rocky_map(double radius, int32_t side, rng *random)
{
    grid map = grid_create((yard_rect){0, 0, side, side}, 1);
    double spacing = 2 * radius + 2;
    double count = (double)grid_area(&map) / (spacing * spacing) * rng_between(random, 5, 12) / 10;
    for (int i = 0; i < count; i++) {
        yard_absolute_cell at = rng_cell(random, map.bounds);
        yard_absolute_cell size = rng_cell(random, (yard_rect){1, 1, 3, 3});
        grid_fill(&map, (yard_rect){at.x, at.y, size.x, size.y}, 0);
    }
    return map;
}

yard_absolute_cell disc_random_place(const yard_nav_data *nav, yard_rect bounds, rng *random)
{
    for (;;) {
        yard_absolute_cell place = rng_cell(random, bounds);
        if (yard_nav_reach(nav, place, place) == YARD_OK)
            return place;
    }
}

static bool is_free(const disc_scene *scene, yard_cell cell)
{
    return grid_at(scene->map, as_absolute(cell)) != 0;
}

static void add_edge(disc_scene *scene, yard_cell one, yard_cell other)
{
    yard_segment across = {yard_plane_centre(scene->layout, one),
                           yard_plane_centre(scene->layout, other)};
    yard_point along = yard_point_turned(yard_point_minus(across.to, across.from));
    yard_point middle = yard_segment_at(across, 0.5);
    double half = yard_grid_is_hex(scene->layout) ? 0.5 / sqrt(3) : 0.5;
    if (!YARD_PUSH(scene->edges, (yard_segment){yard_point_plus(middle, along, -half),
                                                yard_point_plus(middle, along, half)}))
        abort();
}

disc_scene disc_scene_create(const grid *map, yard_grid layout, double radius)
{
    disc_scene scene = {map, layout, .radius = radius};
    for (size_t i = 0; i < grid_area(map); i++) {
        yard_cell cell = yard_coordinates(grid_cell(map, i));
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
            yard_cell next = yard_cell_moved(cell, direction, 1);
            if (is_free(&scene, cell) && !is_free(&scene, next) &&
                yard_grid_adjoins(layout, cell, next))
                add_edge(&scene, cell, next);
        }
    }
    return scene;
}

void disc_scene_destroy(disc_scene *scene)
{
    free(scene->edges.items);
}

yard_snapshot *disc_world(const disc_scene *scene)
{
    yard_snapshot *world;
    MUST(yard_snapshot_create(
        (yard_world_spec){scene->map->bounds, scene->layout, .terrain = scene->map->terrain},
        &world));
    yard_feature profile = yard_default_profile;
    profile.traits.profile.radius_millionths = (uint32_t)(scene->radius * 1e6 + 0.5);
    edit_world(&world, &(yard_change){.action = YARD_PLACE, .feature = &profile}, 1);
    return world;
}

void disc_add_fences(disc_scene *scene, yard_snapshot **world, rng *random)
{
    enum { TRIES = 24 };
    yard_absolute_cell pairs[2 * TRIES];
    size_t count = 0;
    for (int i = 0; i < TRIES / (1 + scene->radius / 2); i++) {
        yard_absolute_cell one = rng_cell(random, yard_rect_grown(scene->map->bounds, -1));
        yard_absolute_cell other = cell_moved(one, rng_next(random) % YARD_DIRECTIONS, 1);
        if (!yard_grid_adjoins(scene->layout, yard_coordinates(one), yard_coordinates(other)))
            continue;
        add_edge(scene, yard_coordinates(one), yard_coordinates(other));
        pairs[count++] = one;
        pairs[count++] = other;
    }
    const yard_feature fence = {.traits.kind = YARD_FENCE, .name = "fence"};
    const yard_shape shape = {YARD_SHAPE_CELLS, .points = pairs, .point_count = count};
    edit_world(world, &(yard_change){shape, .action = YARD_PLACE, .feature = &fence}, 1);
}

bool disc_is_clear(const disc_scene *scene, yard_segment line, double slack)
{
    double radius = scene->radius - slack;
    double far = radius + 1;
    yard_point low = {fmin(line.from.x, line.to.x) - far, fmin(line.from.y, line.to.y) - far};
    yard_point high = {fmax(line.from.x, line.to.x) + far, fmax(line.from.y, line.to.y) + far};
    for (size_t i = 0; i < scene->edges.count; i++) {
        yard_segment edge = scene->edges.items[i];
        if (edge.from.x > low.x && edge.from.x < high.x && edge.from.y > low.y &&
            edge.from.y < high.y && yard_segments_gap(edge, line) < radius * radius)
            return false;
    }
    return is_free(scene, yard_plane_cell(scene->layout, line.from));
}

typedef struct {
    yard_point point, normal;
    double length;
    bool is_closed;
} node;

typedef YARD_ARRAY(node) node_list;

static void add_polygon(const disc_scene *scene, yard_point corner, node_list *nodes)
{
    for (int side = 0; side < SIDES; side++) {
        double angle = (2 * side + 1) * M_PI / SIDES;
        yard_point normal = {cos(angle), sin(angle)};
        yard_point point = yard_point_plus(corner, normal, scene->radius / cos(M_PI / SIDES));
        if (disc_is_clear(scene, (yard_segment){point, point}, 1e-7) &&
            !YARD_PUSH(*nodes, (node){point, normal, INFINITY, false}))
            abort();
    }
}

/* The start, the goal, and the vertices at each end of an edge that no other continues. */
static node_list list_nodes(const disc_scene *scene, yard_point from, yard_point to)
{
    node_list nodes = {0};
    size_t width = (size_t)scene->map->bounds.width + 1;
    uint8_t *arms = calloc(width * ((size_t)scene->map->bounds.height + 1), 1);
    if (!arms || !YARD_PUSH(nodes, (node){.point = from}) ||
        !YARD_PUSH(nodes, (node){.point = to, .length = INFINITY}))
        abort();
    for (size_t i = 0; i < 2 * scene->edges.count; i++) {
        yard_segment edge = scene->edges.items[i / 2];
        yard_point end = i % 2 ? edge.to : edge.from;
        yard_point way = yard_point_minus(i % 2 ? edge.from : edge.to, end);
        arms[(size_t)end.y * width + (size_t)end.x] |=
            (uint8_t)(1U << yard_direction_of(yard_cell_under(way)));
    }
    for (int32_t y = 0; y <= scene->map->bounds.height; y++) {
        for (int32_t x = 0; x <= scene->map->bounds.width; x++) {
            unsigned own = arms[(size_t)y * width + (size_t)x];
            if (own && !(own & own >> 4))
                add_polygon(scene, (yard_point){x, y}, &nodes);
        }
    }
    free(arms);
    return nodes;
}

static bool is_tangent(const node *at, yard_point way, double length)
{
    return fabs(yard_dot(at->normal, way)) <= length * sin(M_PI / SIDES) + 1e-9;
}

double disc_shortest(const disc_scene *scene, yard_point from, yard_point to)
{
    node_list nodes = list_nodes(scene, from, to);
    node *goal = &nodes.items[1];
    for (node *at = nodes.items; at != goal;) {
        at->is_closed = true;
        node *next = goal; /* also if nothing is left open */
        double least = INFINITY;
        for (node *other = nodes.items; other < nodes.items + nodes.count; other++) {
            if (other->is_closed)
                continue;
            yard_point way = yard_point_minus(other->point, at->point);
            double length = yard_length(way);
            if (at->length + length < other->length &&
                (other == goal || at == nodes.items ||
                 (is_tangent(at, way, length) && is_tangent(other, way, length))) &&
                disc_is_clear(scene, (yard_segment){at->point, other->point}, 1e-7))
                other->length = at->length + length;
            double whole = other->length + yard_distance(other->point, to);
            if (whole < least) {
                least = whole;
                next = other;
            }
        }
        at = next;
    }
    double length = goal->length;
    free(nodes.items);
    return length;
}

/* Samples start one cell before the origin, where hexes reach. */
static yard_point sample_point(yard_cell sample)
{
    return (yard_point){(double)sample.x / SAMPLES - 1, (double)sample.y / SAMPLES - 1};
}

static yard_cell sample_before(yard_point point)
{
    return yard_cell_under((yard_point){(point.x + 1) * SAMPLES, (point.y + 1) * SAMPLES});
}

static void flood(disc_regions *regions, size_t first, uint32_t label, uint32_t *waiting)
{
    size_t count = 0;
    regions->labels[waiting[count++] = (uint32_t)first] = label;
    while (count > 0) {
        int32_t at = (int32_t)waiting[--count];
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
            int32_t next = at + yard_step(direction).y * regions->width + yard_step(direction).x;
            if (regions->labels[next] == UINT32_MAX)
                regions->labels[waiting[count++] = (uint32_t)next] = label;
        }
    }
}

disc_regions disc_regions_find(const disc_scene *scene)
{
    const yard_rect box = {0, 0, (scene->map->bounds.width + 3) * SAMPLES,
                           (scene->map->bounds.height + 3) * SAMPLES};
    disc_regions regions = {box.width, box.height, calloc(yard_rect_area(box), sizeof(uint32_t))};
    uint32_t *waiting = calloc(yard_rect_area(box), sizeof *waiting);
    if (!regions.labels || !waiting)
        abort();
    for (yard_cell at = {0, 0}; at.y < box.height; at.y++)
        for (at.x = 0; at.x < box.width; at.x++)
            if (is_free(scene, yard_plane_cell(scene->layout, sample_point(at))))
                regions.labels[yard_rect_index(box, at)] = UINT32_MAX;
    for (size_t i = 0; i < scene->edges.count; i++) {
        yard_segment edge = scene->edges.items[i];
        yard_rect near = yard_rect_overlap(
            box, yard_rect_grown(yard_rect_of(sample_before(yard_segment_at(edge, 0.5))),
                                 (int32_t)((scene->radius + 0.6) * SAMPLES)));
        for (yard_cell at = {0, near.y}; at.y < near.y + near.height; at.y++)
            for (at.x = near.x; at.x < near.x + near.width; at.x++)
                if (regions.labels[yard_rect_index(box, at)] &&
                    yard_segment_gap(edge, sample_point(at)) < scene->radius * scene->radius - 1e-9)
                    regions.labels[yard_rect_index(box, at)] = 0;
    }
    uint32_t count = 0;
    for (size_t i = 0; i < yard_rect_area(box); i++)
        if (regions.labels[i] == UINT32_MAX)
            flood(&regions, i, ++count, waiting);
    free(waiting);
    return regions;
}

uint32_t disc_region_at(const disc_regions *regions, yard_point point)
{
    yard_cell first = sample_before(point);
    uint32_t label = 0;
    for (int i = 0; !label && i < 4; i++)
        label = regions->labels[(first.y + i / 2) * regions->width + first.x + i % 2];
    return label;
}

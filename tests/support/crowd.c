#include "tests/support/crowd.h"

#include <stdlib.h>

#include "maps/base/point.h"
#include "maps/base/random.h"
#include "tests/support/must.h"

enum { HALL_WIDTH = 80, HALL_HEIGHT = 40, WALL_AT = 39, WALL_THICKNESS = 2, FILE_LENGTH = 20 };

crowd crowd_create(size_t count, const grid *map)
{
    crowd scene = {.query = {.time_step = 0.1,
                             .horizon = 2,
                             .wall_horizon = 0.5,
                             .range = 5,
                             .neighbours = 10},
                   .agents = must_allocate(count, sizeof(yard_agent)),
                   .results = must_allocate(count, sizeof(yard_steering)),
                   .map = map ? *map : (grid){0},
                   .engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES}),
                   .fields = yard_field_cache_create(RIG_BUDGET_BYTES)};
    if (map) {
        yard_snapshot *snapshot = grid_to_snapshot(map);
        rig_show(&scene.engine, snapshot);
        scene.world = (yard_steer_world){scene.engine.cache, snapshot, &yard_default_profile,
                                         scene.engine.nav};
    }
    scene.query.agents = scene.agents;
    scene.query.agent_count = count;
    for (size_t i = 0; i < count; i++)
        scene.agents[i] = (yard_agent){.radius = 0.4, .within = 0.4, .max_speed = 1.5};
    return scene;
}

void crowd_destroy(crowd *scene)
{
    yard_field_cache_destroy(scene->fields);
    rig_destroy(&scene->engine);
    yard_snapshot_release(scene->world.snapshot);
    grid_destroy(&scene->map);
    free(scene->agents);
    free(scene->results);
}

crowd crowd_on_circle(size_t count)
{
    crowd scene = crowd_create(count, NULL);
    double radius = fmax(5, (double)count / 4);
    for (size_t i = 0; i < count; i++) {
        double angle = 2 * M_PI * (double)i / (double)count;
        yard_agent *agent = &scene.agents[i];
        agent->position = on_ground((yard_point){radius * cos(angle), radius * sin(angle)});
        agent->target = on_ground(yard_point_times(from_above(agent->position), -1));
        agent->has_target = true;
    }
    return scene;
}

static void shuffle(crowd *scene, uint64_t *seed)
{
    for (size_t left = scene->query.agent_count; left > 1; left--) {
        yard_agent *chosen = &scene->agents[yard_random_below(seed, (uint32_t)left)];
        yard_agent last = scene->agents[left - 1];
        scene->agents[left - 1] = *chosen;
        *chosen = last;
    }
}

static yard_point shifted(yard_point point, double max, uint64_t *seed)
{
    point.x += max * (2 * yard_random_share(seed) - 1);
    point.y += max * (2 * yard_random_share(seed) - 1);
    return point;
}

yard_zone crowd_archway_zone(int32_t width, double radius_scale)
{
    return (yard_zone){.rect = {WALL_AT, (HALL_HEIGHT - width) / 2, WALL_THICKNESS, width},
                       .radius_scale = radius_scale,
                       .avoids = true};
}

crowd crowd_at_archway(size_t each, int32_t width, uint64_t seed)
{
    grid map = grid_create((yard_rect){0, 0, HALL_WIDTH, HALL_HEIGHT}, 1);
    grid_fill(&map, (yard_rect){WALL_AT, 0, WALL_THICKNESS, HALL_HEIGHT}, 0);
    grid_fill(&map, crowd_archway_zone(width, 1).rect, 1);
    crowd scene = crowd_create(2 * each, &map);
    for (size_t i = 0; i < 2 * each; i++) {
        size_t file = i / 2 / FILE_LENGTH;
        yard_point place = {6 + 1.6 * (double)file, 4.8 + 1.6 * (double)(i / 2 % FILE_LENGTH)};
        place.x = i % 2 ? HALL_WIDTH - place.x : place.x;
        scene.agents[i].position = on_ground(shifted(place, 0.3, &seed));
        scene.agents[i].target = on_ground((yard_point){HALL_WIDTH - place.x, place.y});
        scene.agents[i].has_target = true;
    }
    shuffle(&scene, &seed);
    return scene;
}

crowd crowd_milling(size_t count, bool has_pillars, uint64_t seed)
{
    int32_t across = (int32_t)ceil(sqrt((double)count));
    grid map = {0};
    if (has_pillars) {
        map = grid_create((yard_rect){0, 0, 2 * across + 1, 2 * across + 1}, 1);
        for (int32_t y = 0; y < map.bounds.height; y += 8)
            for (int32_t x = 0; x < map.bounds.width; x += 8)
                grid_set(&map, (yard_absolute_cell){x, y}, 0);
    }
    crowd scene = crowd_create(count, has_pillars ? &map : NULL);
    for (int32_t i = 0; i < (int32_t)count; i++) {
        yard_agent *agent = &scene.agents[i];
        yard_absolute_cell cell = {2 * (i % across) + 1, 2 * (i / across) + 1};
        agent->position = on_ground(shifted(yard_centre_of(yard_coordinates(cell)), 0.3, &seed));
        agent->preferred_velocity =
            yard_point_times(yard_unit(shifted((yard_point){0, 0}, 1, &seed)), 1.5);
    }
    shuffle(&scene, &seed);
    return scene;
}

yard_status crowd_steer(crowd *scene)
{
    return yard_steer(scene->world.nav ? &scene->world : NULL, scene->fields,
                      scene->engine.searcher, &scene->query, scene->results);
}

void crowd_move(crowd *scene)
{
    for (size_t i = 0; i < scene->query.agent_count; i++) {
        yard_agent *agent = &scene->agents[i];
        agent->velocity = scene->results[i].velocity;
        agent->position = on_ground(
            yard_point_plus(from_above(agent->position), agent->velocity, scene->query.time_step));
    }
}

static double wall_overlap(const grid *map, yard_point at, double radius)
{
    yard_rect near = yard_rect_grown(yard_rect_of(yard_cell_under(at)), (int32_t)ceil(radius));
    double deepest = 0;
    for (int32_t y = near.y; y < near.y + near.height; y++)
        for (int32_t x = near.x; x < near.x + near.width; x++)
            if (!grid_at(map, (yard_absolute_cell){x, y})) {
                yard_point nearest = {fmin(fmax(at.x, x), x + 1), fmin(fmax(at.y, y), y + 1)};
                deepest = fmax(deepest, radius - yard_distance(at, nearest));
            }
    return deepest;
}

static void measure(const crowd *scene, crowd_outcome *outcome)
{
    outcome->arrived = 0;
    for (size_t i = 0; i < scene->query.agent_count; i++) {
        const yard_agent *agent = &scene->agents[i];
        double radius = scene->results[i].radius;
        outcome->arrived +=
            agent->has_target &&
            yard_distance(from_above(agent->position), from_above(agent->target)) <= agent->within;
        if (scene->map.terrain)
            outcome->wall_overlap =
                fmax(outcome->wall_overlap,
                     wall_overlap(&scene->map, from_above(agent->position), radius));
        for (size_t j = 0; j < i; j++) {
            yard_point apart = yard_point_minus(from_above(agent->position),
                                                from_above(scene->agents[j].position));
            double radii = radius + scene->results[j].radius;
            if (yard_dot(apart, apart) < radii * radii)
                outcome->overlap = fmax(outcome->overlap, radii - yard_length(apart));
        }
    }
}

bool crowd_step(crowd *scene, double max_seconds, crowd_outcome *outcome)
{
    MUST(crowd_steer(scene));
    measure(scene, outcome);
    if (outcome->arrived == scene->query.agent_count || outcome->seconds >= max_seconds)
        return false;
    crowd_move(scene);
    outcome->seconds += scene->query.time_step;
    return true;
}

crowd_outcome crowd_run(crowd *scene, double max_seconds)
{
    crowd_outcome outcome = {0};
    while (crowd_step(scene, max_seconds, &outcome))
        continue;
    return outcome;
}

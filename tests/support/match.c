#include "tests/support/match.h"

#include <stdlib.h>

#include "tests/support/must.h"

/* In cells. The widest unit has room where LANE cells are free on every side of its own. */
enum { LANE = 2, BUILDING_SIDE = 5, SECONDS_PER_BUILDING = 8 };

static const double radii[10] = {0.4, 0.9, 0.4, 0.4, 1.4, 0.4, 0.9, 0.4, 0.9, 0.4};
static const double camp_cells_per_unit = 5;
static const double camp_gap = 0.4; /* between units */

static bool is_clear(const grid *map, yard_rect cells)
{
    for (int32_t y = cells.y; y < cells.y + cells.height; y++)
        for (int32_t x = cells.x; x < cells.x + cells.width; x++)
            if (!grid_at(map, (yard_absolute_cell){x, y}))
                return false;
    return true;
}

static yard_rect around(yard_absolute_cell cell, int32_t margin)
{
    return yard_rect_grown(yard_rect_of(yard_coordinates(cell)), margin);
}

static yard_point middle_of(yard_absolute_cell cell)
{
    return yard_centre_of(yard_coordinates(cell));
}

static bool suits_camp(const match *game, yard_absolute_cell cell)
{
    return is_clear(&game->scene.map, around(cell, (int32_t)(0.7 * game->camp_radius)));
}

/* Breadth first, to the first camp that is `length` away, or else the furthest. False if that is
 * under half as far. */
static bool find_route(match *game, yard_absolute_cell from, int32_t length)
{
    const grid *map = &game->scene.map;
    int32_t *steps = must_allocate(grid_area(map), sizeof *steps); /* plus 1 */
    yard_absolute_cell *queue = must_allocate(grid_area(map), sizeof *queue);
    yard_absolute_cell end = queue[0] = from;
    steps[grid_index(map, from)] = 1;
    for (size_t i = 0, count = 1; i < count && steps[grid_index(map, end)] <= length; i++) {
        if (suits_camp(game, queue[i]))
            end = queue[i];
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction += 2) {
            const yard_absolute_cell next = cell_moved(queue[i], direction, 1);
            if (!is_clear(map, around(next, LANE)) || steps[grid_index(map, next)])
                continue;
            steps[grid_index(map, next)] = steps[grid_index(map, queue[i])] + 1;
            queue[count++] = next;
        }
    }
    game->route_length = (size_t)steps[grid_index(map, end)];
    free(game->route);
    game->route = queue;
    unsigned direction = 0; /* it turns when it can, to keep near the straight line */
    for (int32_t left = (int32_t)game->route_length - 1; (queue[left] = end, left > 0); left--) {
        do
            direction = (direction + 2) % YARD_DIRECTIONS;
        while (steps[grid_index(map, cell_moved(end, direction, 1))] != left);
        end = cell_moved(end, direction, 1);
    }
    free(steps);
    return game->route_length > (size_t)length / 2;
}

static bool is_in_view(const grid *map, yard_point from, yard_point to)
{
    const int32_t samples = (int32_t)yard_distance(from, to) + 1;
    for (int32_t i = 0; i <= samples; i++) {
        const yard_point at = yard_segment_at((yard_segment){from, to}, (double)i / samples);
        if (!is_clear(map, around(yard_absolute_cell_under(at), LANE)))
            return false;
    }
    return true;
}

/* Random places for an army, in view of the camp's middle. The camp grows if it is too full. */
static yard_point *pitch_camp(const match *game, yard_point middle, size_t count, uint64_t *seed)
{
    yard_point *places = must_allocate(count, sizeof *places);
    for (size_t i = 0; i < count; i++) {
        bool fits = false;
        for (int tries = 0; !fits; tries++) {
            const double reach = game->camp_radius - 2 + 0.002 * tries;
            yard_point offset;
            offset.x = 2 * yard_random_share(seed) - 1;
            offset.y = 2 * yard_random_share(seed) - 1;
            places[i] = yard_point_plus(middle, offset, reach);
            fits = yard_length(offset) <= 1;
            for (size_t j = 0; fits && j < i; j++)
                fits =
                    yard_distance(places[i], places[j]) >= radii[i % 10] + radii[j % 10] + camp_gap;
            fits = fits && is_in_view(&game->scene.map, middle, places[i]);
        }
    }
    return places;
}

static void muster(match *game, match_rules rules, size_t army, uint64_t *seed)
{
    const bool stands = rules.one_stands && army == 1;
    const size_t last = game->route_length - 1;
    const size_t start = stands ? last / 2 : army * last;
    game->goals[army] = middle_of(game->route[stands ? start : last - start]);
    yard_point *from = pitch_camp(game, middle_of(game->route[start]), rules.each, seed);
    yard_point *to = pitch_camp(game, game->goals[army], rules.each, seed);
    for (size_t i = 0; i < rules.each; i++) {
        yard_agent *unit = &game->scene.agents[2 * i + army];
        const bool shares = !stands && !rules.has_own_places;
        unit->radius = radii[i % 10];
        unit->position = on_ground(from[i]);
        unit->target = on_ground(shares ? game->goals[army] : stands ? from[i] : to[i]);
        unit->within = shares ? game->camp_radius : unit->radius;
        unit->has_target = true;
        unit->max_speed = 3;
    }
    free(from);
    free(to);
}

match match_create(const grid *map, match_rules rules)
{
    match game = {crowd_create(2 * rules.each, map),
                  .camp_radius = 2 + sqrt(camp_cells_per_unit * (double)rules.each / M_PI)};
    rng random = {rules.seed};
    for (int tries = 0;; tries++) {
        const yard_absolute_cell camp = rng_cell(&random, map->bounds);
        if (suits_camp(&game, camp) && find_route(&game, camp, rules.length))
            break;
        if (tries == 100000)
            die("the map has no room for two camps");
    }
    muster(&game, rules, 0, &random.state);
    muster(&game, rules, 1, &random.state);
    return game;
}

void match_destroy(match *game)
{
    crowd_destroy(&game->scene);
    free(game->route);
}

static bool suits_building(const match *game, yard_absolute_cell site)
{
    const yard_point middle = middle_of(site);
    bool suits = is_clear(&game->scene.map, around(site, BUILDING_SIDE / 2 + 2 * LANE));
    for (size_t army = 0; army < 2; army++)
        suits &= yard_distance(middle, game->goals[army]) > game->camp_radius + BUILDING_SIDE / 2.0;
    for (size_t i = 0; suits && i < game->scene.query.agent_count; i++) {
        const yard_agent *unit = &game->scene.agents[i];
        const double reach = 0.75 * BUILDING_SIDE + unit->radius;
        suits = yard_distance(middle, from_above(unit->position)) > reach &&
                yard_distance(middle, from_above(unit->target)) > reach + unit->within / 2;
    }
    return suits;
}

bool match_build(match *game, double seconds)
{
    crowd *scene = &game->scene;
    if (game->built == MATCH_BUILDINGS ||
        seconds < SECONDS_PER_BUILDING * (double)(game->built + 1))
        return false;
    const size_t first = game->route_length * (game->built + 2) / (MATCH_BUILDINGS + 3);
    for (size_t i = 0; i < game->route_length; i++) {
        const yard_absolute_cell site = game->route[(first + i) % game->route_length];
        if (!suits_building(game, site))
            continue;
        const yard_rect walls = around(site, BUILDING_SIDE / 2);
        grid_fill(&scene->map, walls, 0);
        edit_world(&scene->world.snapshot, &(yard_change){.shape.rect = walls}, 1);
        rig_show(&scene->engine, scene->world.snapshot);
        scene->world.nav = scene->engine.nav;
        game->built++;
        return true;
    }
    return false;
}

crowd_outcome match_run(match *game, double max_seconds)
{
    crowd_outcome outcome = {0};
    do
        match_build(game, outcome.seconds);
    while (crowd_step(&game->scene, max_seconds, &outcome));
    return outcome;
}

/* The engine with no Redis: a route on your map, and a walker who is shown to a player with few
 * updates. Usage: walker MAP X Y GOAL_X GOAL_Y */
#include <math.h>
#include <pathyard/engine.h>
#include <stdio.h>
#include <stdlib.h>

static const double tick = 0.05;     /* seconds */
static const double speed = 4;       /* cells a second */
static const double threshold = 0.5; /* cells by which the player's picture may be out */

static double distance(pathyard_point a, pathyard_point b)
{
    return hypot(a.x - b.x, a.y - b.y);
}

/* The game's own movement, simulated here: towards a point, swaying from side to side. */
static pathyard_point velocity_towards(pathyard_point from, pathyard_point to, double time)
{
    double heading = atan2(to.y - from.y, to.x - from.x) + 0.2 * sin(2 * time);
    return (pathyard_point){speed * cos(heading), speed * sin(heading)};
}

static void walk(pathyard_route route)
{
    pathyard_sender sender = {0};   /* on the shard */
    pathyard_update received = {0}; /* on the player's machine, which has the route too */
    pathyard_point position = route.points[0];
    int ticks = 0;
    int updates = 0;
    double worst = 0;
    for (size_t next = 1; next < route.count; ticks++) {
        double time = ticks * tick;
        pathyard_point velocity = velocity_towards(position, route.points[next], time);
        if (pathyard_track(&sender, route, threshold, time, position, velocity)) {
            received = sender.sent; /* over the network */
            updates++;
        }
        worst = fmax(worst, distance(pathyard_predict(&received, route, time), position));

        position = (pathyard_point){position.x + velocity.x * tick, position.y + velocity.y * tick};
        while (next < route.count && distance(position, route.points[next]) < speed * tick)
            next++;
    }
    printf("%d ticks, %d updates, worst error %.3f\n", ticks, updates, worst);
}

static pathyard_cell cell_of(char **words)
{
    return (pathyard_cell){(int32_t)strtol(words[0], NULL, 10),
                           (int32_t)strtol(words[1], NULL, 10)};
}

int main(int argc, char **argv)
{
    if (argc != 6) {
        fputs("usage: walker MAP X Y GOAL_X GOAL_Y\n", stderr);
        return 2;
    }
    pathyard_engine *engine = pathyard_engine_create(0);
    if (!engine)
        return 1;
    pathyard_query query = {.world = "town",
                            .from = cell_of(argv + 2),
                            .to = cell_of(argv + 4),
                            .mode = PATHYARD_ANY_ANGLE,
                            .turn_radius = 2};
    const pathyard_answer *answer =
        pathyard_engine_load(engine, "town", argv[1]) ? pathyard_engine_path(engine, &query) : NULL;
    bool found = answer && answer->status == PATHYARD_FOUND;
    if (found) {
        printf("a route of cost %.2f\n", answer->cost);
        walk((pathyard_route){answer->points, answer->point_count});
    } else {
        fprintf(stderr, "%s\n", answer ? "there is no route" : pathyard_engine_error(engine));
    }
    pathyard_engine_destroy(engine);
    return !found;
}

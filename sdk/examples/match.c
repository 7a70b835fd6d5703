/* An RTS match. Two armies march past each other in formation, a barracks goes up in their way, and
 * the red army then surrounds a tower.
 *
 * `formation` plans where each unit should be at each moment, and `steer` moves the units towards
 * those places without collisions. The match runs in lockstep: each tick waits for its answer, so
 * every run is the same. shard.c shows a game that never waits.
 *
 * Usage: match REDIS_URL [REPLAY_FILE] */
#include <math.h>
#include <pathyard/client.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { RED, BLUE, ARMIES, ARMY_SIZE = 30, UNITS = ARMIES * ARMY_SIZE };
enum { WIDTH = 110, HEIGHT = 56, BARRACKS_TICK = 70, MAX_TICKS = 3000, PATIENCE_MS = 60000 };

static const double tick_seconds = 0.2;

typedef struct {
    int x, y, width, height;
} rect;

/* A ridge with a pass through it, and some rocks. */
static const rect rocks[] = {{52, 0, 5, 17}, {52, 39, 5, 17}, {28, 3, 6, 6}, {74, 48, 7, 5}};
static const rect tower = {97, 9, 4, 4};
static const rect barracks = {66, 24, 6, 6};

/* A unit's index here is its role, so giants lead and archers follow. */
static const struct {
    int count;
    double radius, max_speed, weapon_range;
} kinds[] = {{3, 1.4, 2.5, 3}, {7, 0.9, 3, 5}, {20, 0.4, 3, 9}};

typedef struct {
    pathyard_point goal, facing;
    pathyard_result *march; /* the reply to `formation` */
    double clock;           /* how far along its timetable the army is, in seconds */
    bool has_arrived, is_attacking;
} army;

typedef struct {
    pathyard_client *client;
    FILE *replay; /* or NULL */
    int tick;
    army armies[ARMIES];
    pathyard_agent units[UNITS]; /* the red ones, then the blue */
    int kind_of[UNITS];
    char json[1 << 15]; /* the fields of the next request */
    size_t json_size;
} match;

static _Noreturn void fail(const char *why)
{
    fprintf(stderr, "%s\n", why);
    exit(1);
}

__attribute__((format(printf, 2, 3))) static void add_json(match *game, const char *format, ...)
{
    const size_t room = sizeof game->json - game->json_size;
    va_list values;
    va_start(values, format);
    const size_t size = (size_t)vsnprintf(game->json + game->json_size, room, format, values);
    va_end(values);
    if (size >= room)
        fail("the request is too long");
    game->json_size += size;
}

/* Sends what add_json has written, and waits for the result, which the caller frees. */
static pathyard_result *ask(match *game, const char *op)
{
    const pathyard_request request = {.op = op, .world = "match", .json = game->json};
    pathyard_result *result =
        pathyard_submit(game->client, &request) ? pathyard_wait(game->client, PATIENCE_MS) : NULL;
    if (!result)
        fail("no answer came: are Redis and a worker running?");
    if (pathyard_result_error(result))
        fail(pathyard_result_message(result));
    game->json_size = 0;
    return result;
}

static void report(const match *game, const char *event)
{
    printf("%5.1f s: %s\n", game->tick * tick_seconds, event);
}

/* Rocks and buildings are areas that block. Each has a name, by which it can be attacked. */
static void build(match *game, const char *name, rect at)
{
    add_json(game,
             "{\"changes\":[{\"do\":\"area\",\"name\":\"%s\",\"rect\":[%d,%d,%d,%d],"
             "\"block\":true}]}",
             name, at.x, at.y, at.width, at.height);
    pathyard_result_free(ask(game, "world.edit"));
    if (game->replay)
        fprintf(game->replay, "area %s %d %d %d %d\n", name, at.x, at.y, at.width, at.height);
}

static void make_map(match *game)
{
    add_json(game, "{\"width\":%d,\"height\":%d,\"fill\":1,\"replace\":true}", WIDTH, HEIGHT);
    pathyard_result_free(ask(game, "world.create"));
    if (game->replay)
        fprintf(game->replay, "map %d %d\n", WIDTH, HEIGHT);
    for (size_t i = 0; i < sizeof rocks / sizeof *rocks; i++) {
        char name[16];
        snprintf(name, sizeof name, "rock-%zu", i);
        build(game, name, rocks[i]);
    }
    build(game, "tower", tower);
}

/* An army starts in no order, in a camp of 5 by 6 places. */
static void muster(match *game, int side, pathyard_point camp)
{
    int unit = side * ARMY_SIZE;
    for (int kind = 0; unit < (side + 1) * ARMY_SIZE; kind++)
        for (int i = 0; i < kinds[kind].count; i++, unit++) {
            const int place = unit * 7 % ARMY_SIZE;
            const int row = place / 5;
            game->kind_of[unit] = kind;
            game->units[unit] =
                (pathyard_agent){.at = {camp.x + 3.5 * (place % 5), camp.y + 3.5 * row},
                                 .radius = kinds[kind].radius,
                                 .max_speed = kinds[kind].max_speed};
            if (game->replay)
                fprintf(game->replay, "unit %d %g\n", side, kinds[kind].radius);
        }
}

/* Plans a march from where the units are now. It is slower than they can go, so that one that is
 * held up can catch up. World coordinates let both jobs take the same positions. */
static void plan_march(match *game, int side)
{
    army *own = &game->armies[side];
    add_json(game, "{\"coordinates\":\"world\",\"to\":[%g,%g],\"facing\":[%g,%g],\"units\":[",
             own->goal.x, own->goal.y, own->facing.x, own->facing.y);
    for (int i = side * ARMY_SIZE; i < (side + 1) * ARMY_SIZE; i++) {
        const pathyard_agent *unit = &game->units[i];
        add_json(game, "%s{\"at\":[%.17g,%.17g],\"size\":%d,\"speed\":%g,\"role\":%d}",
                 i % ARMY_SIZE ? "," : "", unit->at.x, unit->at.y, (int)ceil(2 * unit->radius),
                 0.8 * unit->max_speed, game->kind_of[i]);
    }
    add_json(game, "]}");
    pathyard_result_free(own->march);
    own->march = ask(game, "formation");
    own->clock = 0;
}

/* Aims each unit at its place in the march. The clock runs slower while units lag. If some are
 * still out of place well after the end, as when a slot has been built on, it plans again. */
static void lead(match *game, int side)
{
    army *own = &game->armies[side];
    if (!own->has_arrived && own->clock > pathyard_result_march_seconds(own->march) + 5)
        plan_march(game, side);
    own->clock = pathyard_result_march_lead(own->march, own->clock, tick_seconds,
                                            &game->units[(size_t)side * ARMY_SIZE]);
}

/* An attacker that is in range holds its ground, and the rest go round it. */
static void add_agent(match *game, int i)
{
    const pathyard_agent *unit = &game->units[i];
    add_json(game, "%s{\"at\":[%.17g,%.17g],\"velocity\":[%g,%g],\"radius\":%g,\"max_speed\":%g,",
             i ? "," : "", unit->at.x, unit->at.y, unit->velocity.x, unit->velocity.y, unit->radius,
             unit->max_speed);
    if (game->armies[i / ARMY_SIZE].is_attacking)
        add_json(game, "\"to_area\":\"tower\",\"within\":%g,\"hold\":true}",
                 kinds[game->kind_of[i]].weapon_range);
    else
        add_json(game, "\"to\":[%.17g,%.17g]%s}", unit->aim.x, unit->aim.y,
                 unit->within == PATHYARD_ZERO ? ",\"within\":0" : "");
}

/* Both armies are in one job, so that they avoid each other. */
static void move_units(match *game)
{
    add_json(game, "{\"coordinates\":\"world\",\"time_step\":%g,\"agents\":[", tick_seconds);
    for (int i = 0; i < UNITS; i++)
        add_agent(game, i);
    add_json(game, "]}");
    pathyard_result *result = ask(game, "steer");
    for (army *own = game->armies; own < game->armies + ARMIES; own++)
        own->has_arrived = own->clock >= pathyard_result_march_seconds(own->march);
    for (int i = 0; i < UNITS; i++) {
        const pathyard_answer *answer = pathyard_result_answer(result, (size_t)i);
        pathyard_agent *unit = &game->units[i];
        unit->velocity = answer->velocity;
        unit->at.x += answer->velocity.x * tick_seconds;
        unit->at.y += answer->velocity.y * tick_seconds;
        game->armies[i / ARMY_SIZE].has_arrived &= answer->status == PATHYARD_ARRIVED;
    }
    pathyard_result_free(result);
}

static void record_positions(const match *game)
{
    if (!game->replay)
        return;
    fprintf(game->replay, "tick %g", game->tick * tick_seconds);
    for (int i = 0; i < UNITS; i++)
        fprintf(game->replay, " %.5f %.5f", game->units[i].at.x, game->units[i].at.y);
    fprintf(game->replay, "\n");
}

/* Until every unit has arrived. */
static void play(match *game)
{
    do {
        if (++game->tick > MAX_TICKS)
            fail("some units have not arrived");
        if (game->tick == BARRACKS_TICK) {
            /* The plans can stay: steering leads units round what they did not foresee. */
            build(game, "barracks", barracks);
            report(game, "a barracks goes up");
        }
        for (int side = 0; side < ARMIES; side++)
            if (!game->armies[side].is_attacking)
                lead(game, side);
        move_units(game);
        record_positions(game);
    } while (!game->armies[RED].has_arrived || !game->armies[BLUE].has_arrived);
}

int main(int argc, char **argv)
{
    static match game = {.armies = {[RED] = {.goal = {92, 33}, .facing = {1, 0}},
                                    [BLUE] = {.goal = {14, 22}, .facing = {-1, 0}}}};
    const char *why = "usage: match REDIS_URL [REPLAY_FILE]";
    if (argc == 2 || argc == 3)
        game.client = pathyard_open(&(pathyard_options){.url = argv[1]}, &why);
    if (!game.client) {
        fprintf(stderr, "%s\n", why);
        return 2;
    }
    if (argc == 3 && !(game.replay = fopen(argv[2], "w")))
        fail("the replay file cannot be written");

    make_map(&game);
    muster(&game, RED, (pathyard_point){4, 30});
    muster(&game, BLUE, (pathyard_point){91, 26});
    record_positions(&game);

    plan_march(&game, RED);
    plan_march(&game, BLUE);
    play(&game);
    report(&game, "both armies stand in formation");

    game.armies[RED].is_attacking = true;
    play(&game);
    report(&game, "every red unit has the tower in range");

    pathyard_result_free(game.armies[RED].march);
    pathyard_result_free(game.armies[BLUE].march);
    pathyard_close(game.client);
    return game.replay && fclose(game.replay) != 0;
}

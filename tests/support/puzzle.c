#include "tests/support/puzzle.h"

#include <stdlib.h>

#include "maps/base/heap.h"
#include "tests/support/must.h"

const char *puzzle_kind_name(puzzle_kind kind)
{
    static const char *const names[PUZZLE_KINDS] = {"Rubble", "Mazes", "Rooms and corridors",
                                                    "Wide and narrow agents"};
    return names[kind];
}

static void dig(puzzle *scene, yard_rect cells)
{
    for (int32_t y = cells.y; y < cells.y + cells.height; y++)
        for (int32_t x = cells.x; x < cells.x + cells.width; x++)
            scene->is_free[y][x] = true;
}

static bool fits(const puzzle *scene, yard_cell place, int32_t size)
{
    bool is_free = place.x >= 0 && place.y >= 0 && place.x + size <= scene->width &&
                   place.y + size <= scene->height;
    for (int32_t i = 0; is_free && i < size * size; i++)
        is_free = scene->is_free[place.y + i / size][place.x + i % size];
    return is_free;
}

static bool overlap(yard_cell a, int32_t a_size, yard_cell b, int32_t b_size)
{
    return a.x < b.x + b_size && b.x < a.x + a_size && a.y < b.y + b_size && b.y < a.y + a_size;
}

/* A random walk over junctions, which digs a corridor to each that is new, and a few more. */
static void dig_maze(puzzle *scene, int32_t across, int32_t down, int32_t width, rng *random)
{
    const int32_t pitch = width + 1;
    scene->width = across * pitch - 1;
    scene->height = down * pitch - 1;
    yard_rect at = {0, 0, width, width};
    dig(scene, at);
    for (int32_t left = across * down - 1; left > 0;) {
        const yard_cell step = yard_step(2 * (unsigned)rng_between(random, 0, 3));
        const yard_rect next = {at.x + step.x * pitch, at.y + step.y * pitch, width, width};
        if (next.x < 0 || next.y < 0 || next.x >= scene->width || next.y >= scene->height)
            continue;
        left -= !scene->is_free[next.y][next.x];
        if (!scene->is_free[next.y][next.x] || rng_percent(random, 2))
            dig(scene, yard_rect_around(at, next));
        at = next;
    }
}

static void dig_map(puzzle *scene, puzzle_kind kind, rng *random)
{
    const int32_t across = rng_between(random, 0, 3);
    const int32_t down = rng_between(random, 0, 2);
    if (kind == PUZZLE_MAZE) {
        dig_maze(scene, 3 + across, 2 + down, 1, random);
    } else if (kind == PUZZLE_MIXED) {
        dig_maze(scene, 3 + across / 2, 2 + down / 2, 2, random);
    } else if (kind == PUZZLE_ROOMS) {
        scene->width = PUZZLE_WIDTH;
        scene->height = PUZZLE_HEIGHT;
        dig(scene, (yard_rect){0, 0, 2 + across, 3 + down});
        dig(scene, (yard_rect){PUZZLE_WIDTH - 3 - down, 0, 3 + down, 3 + across});
        dig(scene, (yard_rect){0, rng_between(random, 0, 2), PUZZLE_WIDTH, 1});
        dig(scene, (yard_rect){rng_between(random, 0, PUZZLE_WIDTH - 1), 2, 1, PUZZLE_HEIGHT - 2});
    } else {
        scene->width = 6 + across;
        scene->height = 5 + down;
        for (int32_t i = 0; i < scene->width * scene->height; i++)
            scene->is_free[i / scene->width][i % scene->width] = rng_percent(random, 67);
    }
}

/* Steps from each place to one, or -1. */
typedef struct {
    int8_t steps[PUZZLE_HEIGHT][PUZZLE_WIDTH];
} distances;

static distances distances_to(const puzzle *scene, yard_cell to, int32_t size)
{
    distances found;
    yard_cell queue[PUZZLE_HEIGHT * PUZZLE_WIDTH] = {to};
    memset(&found, -1, sizeof found);
    found.steps[to.y][to.x] = 0;
    for (size_t i = 0, count = 1; i < count; i++)
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction += 2) {
            const yard_cell next = yard_cell_moved(queue[i], direction, 1);
            if (fits(scene, next, size) && found.steps[next.y][next.x] < 0) {
                found.steps[next.y][next.x] = (int8_t)(found.steps[queue[i].y][queue[i].x] + 1);
                queue[count++] = next;
            }
        }
    return found;
}

/* Adds an agent if it has room and could reach its target alone. */
static void try_agent(puzzle *scene, int32_t size, rng *random)
{
    const yard_rect bounds = {0, 0, scene->width, scene->height};
    puzzle_agent agent = {.size = size, .has_target = rng_percent(random, 90)};
    agent.from = yard_coordinates(rng_cell(random, bounds));
    agent.to = agent.has_target && rng_percent(random, 92)
                   ? yard_coordinates(rng_cell(random, bounds))
                   : agent.from;
    bool suits = fits(scene, agent.from, size) && fits(scene, agent.to, size);
    for (const puzzle_agent *other = scene->agents; other < scene->agents + scene->count; other++)
        suits &= !overlap(agent.from, size, other->from, other->size) &&
                 !overlap(agent.to, size, other->to, other->size);
    if (suits && distances_to(scene, agent.to, size).steps[agent.from.y][agent.from.x] >= 0)
        scene->agents[scene->count++] = agent;
}

puzzle puzzle_random(puzzle_kind kind, uint64_t seed)
{
    rng random = {seed * PUZZLE_KINDS + kind};
    puzzle scene = {0};
    dig_map(&scene, kind, &random);
    const size_t count = (size_t)rng_between(&random, 2, PUZZLE_AGENTS);
    for (int tries = 0; scene.count < count && tries < 1000; tries++)
        try_agent(&scene, kind == PUZZLE_MIXED && scene.count % 3 == 0 ? 2 : 1, &random);
    return scene;
}

puzzle puzzle_drawn(const char *rows)
{
    puzzle scene = {.width = (int32_t)strcspn(rows, " ")};
    for (int32_t i = 0; rows[i]; i++) {
        const yard_cell cell = {i % (scene.width + 1), i / (scene.width + 1)};
        const char mark = rows[i];
        if (mark == ' ' || mark == '#')
            continue;
        dig(&scene, yard_rect_of(cell));
        if (mark == '.')
            continue;
        const size_t number = (size_t)(mark - (mark >= 'a' ? 'a' : mark >= 'A' ? 'A' : '1'));
        puzzle_agent *agent = &scene.agents[number];
        agent->size = 1;
        agent->has_target |= mark < 'a';
        agent->from = mark >= 'a' || mark < 'A' ? cell : agent->from;
        agent->to = mark < 'a' ? cell : agent->to;
        scene.count = number < scene.count ? scene.count : number + 1;
    }
    scene.height = ((int32_t)strlen(rows) + 1) / (scene.width + 1);
    return scene;
}

static yard_cell mirrored(const puzzle *scene, yard_cell place, int32_t size, uint64_t variant)
{
    return (yard_cell){variant & 1 ? scene->width - size - place.x : place.x,
                       variant & 2 ? scene->height - size - place.y : place.y};
}

puzzle puzzle_varied(puzzle original, uint64_t variant)
{
    puzzle scene = original;
    for (int32_t i = 0; i < scene.width * scene.height; i++) {
        const yard_cell cell = {i % scene.width, i / scene.width};
        const yard_cell image = mirrored(&scene, cell, 1, variant);
        scene.is_free[image.y][image.x] = original.is_free[cell.y][cell.x];
    }
    rng random = {variant};
    for (size_t i = 0; i < scene.count; i++) {
        puzzle_agent agent = original.agents[i];
        agent.from = mirrored(&scene, agent.from, agent.size, variant);
        agent.to = mirrored(&scene, agent.to, agent.size, variant);
        const size_t other = variant ? (size_t)rng_between(&random, 0, (int32_t)i) : i;
        scene.agents[i] = scene.agents[other];
        scene.agents[other] = agent;
    }
    return scene;
}

/* A configuration has a byte for each agent, with its y and x. */
static yard_cell place_in(uint64_t configuration, size_t agent)
{
    return (yard_cell){(int32_t)(configuration >> 8 * agent & 15),
                       (int32_t)(configuration >> (8 * agent + 4) & 15)};
}

static uint64_t with_place(uint64_t configuration, size_t agent, yard_cell place)
{
    return (configuration & ~(UINT64_C(255) << 8 * agent)) | (uint64_t)(place.y << 4 | place.x)
                                                                 << 8 * agent;
}

static bool can_stand(const puzzle *scene, uint64_t configuration, size_t agent, yard_cell place)
{
    const int32_t size = scene->agents[agent].size;
    bool is_free = fits(scene, place, size);
    for (size_t i = 0; is_free && i < scene->count; i++)
        is_free =
            i == agent || !overlap(place, size, place_in(configuration, i), scene->agents[i].size);
    return is_free;
}

enum { MAX_CONFIGURATIONS = 200000, SEEN_BITS = 19 };

static bool is_new(uint64_t *seen, uint64_t configuration)
{
    size_t slot = configuration * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SEEN_BITS);
    while (seen[slot] && seen[slot] != configuration + 1)
        slot = (slot + 1) % (1 << SEEN_BITS);
    const bool was_empty = !seen[slot];
    seen[slot] = configuration + 1;
    return was_empty;
}

/* It tries first where they have least far to go, which only saves time. */
bool puzzle_is_solvable(const puzzle *scene)
{
    distances left[PUZZLE_AGENTS] = {0};
    yard_heap_item from = {0};
    for (size_t i = 0; i < scene->count; i++) {
        const puzzle_agent *agent = &scene->agents[i];
        if (agent->has_target)
            left[i] = distances_to(scene, agent->to, agent->size);
        from.key += (uint64_t)left[i].steps[agent->from.y][agent->from.x];
        from.tie = with_place(from.tie, i, agent->from);
    }
    uint64_t *seen = must_allocate(1 << SEEN_BITS, sizeof *seen);
    yard_heap open = {0};
    for (size_t count = 0; from.key > 0 && count < MAX_CONFIGURATIONS;
         from = yard_heap_pop(&open)) {
        for (size_t move = 0; move < 4 * scene->count; move++) {
            const size_t agent = move / 4;
            const yard_cell at = place_in(from.tie, agent);
            const yard_cell to = yard_cell_moved(at, 2 * (move % 4), 1);
            if (!can_stand(scene, from.tie, agent, to) ||
                !is_new(seen, with_place(from.tie, agent, to)))
                continue;
            const int change = left[agent].steps[to.y][to.x] - left[agent].steps[at.y][at.x];
            count++;
            if (!yard_heap_push(&open, (yard_heap_item){from.key + (uint64_t)change,
                                                        with_place(from.tie, agent, to)}))
                die("out of memory");
        }
        if (open.count == 0)
            break;
    }
    free(seen);
    free(open.items);
    return from.key == 0;
}

crowd puzzle_crowd(const puzzle *scene)
{
    grid map = grid_create((yard_rect){0, 0, scene->width, scene->height}, 0);
    for (size_t i = 0; i < grid_area(&map); i++)
        map.terrain[i] = scene->is_free[grid_cell(&map, i).y][grid_cell(&map, i).x];
    crowd made = crowd_create(scene->count, &map);
    for (size_t i = 0; i < scene->count; i++) {
        const puzzle_agent *given = &scene->agents[i];
        const double half = given->size / 2.0;
        yard_agent *agent = &made.agents[i];
        agent->position = on_ground((yard_point){given->from.x + half, given->from.y + half});
        agent->target = on_ground((yard_point){given->to.x + half, given->to.y + half});
        agent->has_target = given->has_target;
        agent->radius = agent->within = half - 0.1;
    }
    return made;
}

bool puzzle_run(crowd *scene, double max_seconds, crowd_outcome *outcome)
{
    size_t going = 0;
    for (size_t i = 0; i < scene->query.agent_count; i++)
        going += scene->agents[i].has_target;
    *outcome = (crowd_outcome){0};
    while (crowd_step(scene, max_seconds, outcome) && outcome->arrived < going)
        continue;
    return outcome->arrived == going;
}

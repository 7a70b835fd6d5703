/* A slow baseline would flatter the engine, so this one has the usual refinements: a padded grid,
 * masks in place of clearing, decrease-key, and integer costs whose ties go towards the goal. */
#include "tests/support/reference.h"

#include <math.h>
#include <stdlib.h>

#include "tests/support/must.h"

/* Step lengths in fixed point. The second is the first times √2 to one part in 10^8. */
enum { STRAIGHT = 1 << 26, DIAGONAL = 94906266 };
/* A step adds its two cells without halving them. */
static const double units_per_cost = 2.0 * STRAIGHT;

enum { CLOSED = -1, DIRECTIONS = 8 };
static const yard_absolute_cell steps[DIRECTIONS] = {{1, 0}, {0, 1},  {-1, 0},  {0, -1},
                                                     {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};

typedef struct {
    uint64_t cost;
    int32_t heap_slot; /* or CLOSED */
    uint32_t mask : 29, arrived_by : 3;
} node;

typedef struct {
    uint64_t estimate;  /* of the whole path */
    uint32_t remaining; /* of the rest, coarsely, to break ties */
    int32_t index;
} heap_entry;

struct reference {
    yard_rect bounds;
    int32_t stride;
    uint8_t *terrain; /* with a blocked cell all round */
    uint8_t cheapest;
    bool is_hex;
    node *nodes;
    uint32_t mask;
    heap_entry *heap;
    int32_t heap_size;
    yard_absolute_cell *points;
};

static int32_t index_of(const reference *search, yard_absolute_cell cell)
{
    return (cell.y - search->bounds.y + 1) * search->stride + (cell.x - search->bounds.x + 1);
}

static bool is_free(const reference *search, yard_absolute_cell cell)
{
    return yard_bounds_hold(search->bounds, cell) && search->terrain[index_of(search, cell)];
}

reference *reference_create(const grid *map)
{
    reference *search = must_allocate(1, sizeof *search);
    search->bounds = map->bounds;
    search->stride = map->bounds.width + 2;
    size_t padded_area = (size_t)search->stride * (size_t)(map->bounds.height + 2);
    search->terrain = must_allocate(padded_area, 1);
    search->nodes = must_allocate(padded_area, sizeof *search->nodes);
    search->heap = must_allocate(grid_area(map), sizeof *search->heap);
    search->points = must_allocate(grid_area(map), sizeof *search->points);
    search->cheapest = UINT8_MAX;
    for (size_t i = 0; i < grid_area(map); i++) {
        search->terrain[index_of(search, grid_cell(map, i))] = map->terrain[i];
        if (map->terrain[i] && map->terrain[i] < search->cheapest)
            search->cheapest = map->terrain[i];
    }
    return search;
}

reference *reference_create_hex(const grid *map)
{
    reference *search = reference_create(map);
    search->is_hex = true;
    return search;
}

void reference_destroy(reference *search)
{
    free(search->terrain);
    free(search->nodes);
    free(search->heap);
    free(search->points);
    free(search);
}

static inline bool goes_before(heap_entry a, heap_entry b)
{
    return (a.estimate < b.estimate) | ((a.estimate == b.estimate) & (a.remaining < b.remaining));
}

static inline void heap_place(reference *search, int32_t slot, heap_entry entry)
{
    search->heap[slot] = entry;
    search->nodes[entry.index].heap_slot = slot;
}

static inline void heap_raise(reference *search, int32_t slot, heap_entry entry)
{
    for (; slot > 0 && goes_before(entry, search->heap[(slot - 1) / 2]); slot = (slot - 1) / 2)
        heap_place(search, slot, search->heap[(slot - 1) / 2]);
    heap_place(search, slot, entry);
}

static int32_t heap_pop(reference *search)
{
    const heap_entry *heap = search->heap;
    int32_t first = heap[0].index;
    int32_t size = --search->heap_size;
    int32_t hole = 0;
    for (int32_t child = 1; child < size; child = 2 * hole + 1) {
        child += goes_before(heap[child + 1], heap[child]);
        heap_place(search, hole, heap[child]);
        hole = child;
    }
    if (hole < size)
        heap_raise(search, hole, heap[size]);
    search->nodes[first].heap_slot = CLOSED;
    return first;
}

static inline uint64_t octile_length(int32_t across, int32_t down)
{
    int32_t longer = yard_max(abs(across), abs(down));
    int32_t shorter = yard_min(abs(across), abs(down));
    return (uint64_t)longer * STRAIGHT + (uint64_t)shorter * (DIAGONAL - STRAIGHT);
}

static inline uint64_t hex_length(int32_t across, int32_t down, int32_t row, int32_t goal_row)
{
    across -= (row >> 1) - (goal_row >> 1);
    return (uint64_t)(abs(across) + abs(down) + abs(across + down)) / 2 * STRAIGHT;
}

static inline __attribute__((always_inline)) void
expand_on(reference *search, int32_t index, yard_absolute_cell goal, uint64_t weight, bool is_hex)
{
    const uint8_t *here = &search->terrain[index];
    int32_t stride = search->stride;
    int32_t across = search->bounds.x + index % stride - 1 - goal.x;
    int32_t down = search->bounds.y + index / stride - 1 - goal.y;
    int32_t row = goal.y + down;
    uint64_t cost_here = search->nodes[index].cost;
#pragma GCC unroll 8
    for (unsigned direction = 0; direction < DIRECTIONS; direction++) {
        yard_absolute_cell step = steps[direction];
        int32_t offset = step.y * stride + step.x;
        if (!here[offset] || (is_hex ? step.y && step.x == (row & 1 ? -1 : 1)
                                     : !here[step.x] || !here[step.y * stride]))
            continue;
        uint64_t length = step.x && step.y && !is_hex ? DIAGONAL : STRAIGHT;
        uint64_t cost = cost_here + length * (*here + here[offset]);
        node *next = &search->nodes[index + offset];
        bool seen = next->mask == search->mask;
        if (seen && cost >= next->cost)
            continue;
        int32_t slot = seen ? next->heap_slot : search->heap_size++;
        *next = (node){.cost = cost, .mask = search->mask, .arrived_by = direction};
        uint64_t remaining = is_hex
                                 ? hex_length(across + step.x, down + step.y, row + step.y, goal.y)
                                 : octile_length(across + step.x, down + step.y);
        heap_raise(
            search, slot,
            (heap_entry){cost + weight * remaining, (uint32_t)(remaining >> 16), index + offset});
    }
}

/* `weight` scales the heuristic; at 0 the search is Dijkstra's. */
static void expand(reference *search, int32_t index, yard_absolute_cell goal, uint64_t weight)
{
    if (search->is_hex)
        expand_on(search, index, goal, weight, true);
    else
        expand_on(search, index, goal, weight, false);
}

static void add_source(reference *search, yard_absolute_cell cell)
{
    if (!is_free(search, cell))
        return;
    search->nodes[index_of(search, cell)] = (node){.mask = search->mask};
    heap_place(search, search->heap_size++, (heap_entry){.index = index_of(search, cell)});
}

static void begin(reference *search, yard_absolute_cell from)
{
    search->mask++;
    search->heap_size = 0;
    add_source(search, from);
}

void reference_dijkstra(reference *search, yard_absolute_cell from)
{
    begin(search, from);
    while (search->heap_size)
        expand(search, heap_pop(search), from, 0);
}

void reference_dijkstra_from_all(reference *search, const bool *sources)
{
    yard_rect bounds = search->bounds;
    begin(search, (yard_absolute_cell){bounds.x - 1, bounds.y});
    for (yard_absolute_cell cell = {0, bounds.y}; cell.y < bounds.y + bounds.height; cell.y++)
        for (cell.x = bounds.x; cell.x < bounds.x + bounds.width; cell.x++)
            if (*sources++)
                add_source(search, cell);
    while (search->heap_size)
        expand(search, heap_pop(search), (yard_absolute_cell){bounds.x, bounds.y}, 0);
}

double reference_cost_to(const reference *search, yard_absolute_cell to)
{
    if (!is_free(search, to))
        return INFINITY;
    const node *end = &search->nodes[index_of(search, to)];
    return end->mask == search->mask ? (double)end->cost / units_per_cost : INFINITY;
}

static yard_path trace(reference *search, yard_absolute_cell from, yard_absolute_cell to)
{
    yard_absolute_cell *end = search->points + (size_t)search->bounds.width * search->bounds.height;
    yard_absolute_cell *first = end - 1;
    for (*first = to; !cell_equal(*first, from); first--) {
        yard_absolute_cell step = steps[search->nodes[index_of(search, *first)].arrived_by];
        first[-1] = (yard_absolute_cell){first->x - step.x, first->y - step.y};
    }
    return (yard_path){.cost = reference_cost_to(search, to),
                       .points = first,
                       .point_count = (size_t)(end - first)};
}

yard_path reference_astar(reference *search, yard_absolute_cell from, yard_absolute_cell to)
{
    if (is_free(search, to)) {
        int32_t goal = index_of(search, to);
        begin(search, from);
        while (search->heap_size) {
            int32_t index = heap_pop(search);
            if (index == goal)
                return trace(search, from, to);
            expand(search, index, to, 2 * (uint64_t)search->cheapest);
        }
    }
    return (yard_path){.cost = INFINITY};
}

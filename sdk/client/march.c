/* Lengths stay in the reply's units, in which a march is followed just as in cells. */
#include "sdk/client/march.h"

#include <stdlib.h>

#include "maps/base/floors.h"
#include "sdk/client/json_read.h"

typedef struct {
    const json_t *reply;
    yard_formation *formation;
    const char *levels; /* the name of a unit's rows of floors or heights, or NULL */
    size_t level_count;
    bool is_damaged;
} reader;

static double number_of(reader *from, const json_t *value)
{
    from->is_damaged |= !json_is_number(value);
    return json_number_value(value);
}

static double number_at(reader *from, const json_t *list, size_t index)
{
    return number_of(from, json_array_get(list, index));
}

static double number_in(reader *from, const json_t *object, const char *name)
{
    return number_of(from, json_object_get(object, name));
}

static const json_t *list_in(reader *from, const json_t *object, const char *name)
{
    const json_t *list = json_object_get(object, name);
    from->is_damaged |= !json_is_array(list);
    return list;
}

static yard_point pair_in(reader *from, const json_t *pair)
{
    return (yard_point){number_at(from, pair, 0), number_at(from, pair, 1)};
}

/* The position that begins at this index of a list. Its floor is not needed to follow a march. */
static yard_spot spot_at(reader *from, const json_t *list, size_t first)
{
    return (yard_spot){.point = {number_at(from, list, first),
                                 number_at(from, list, first + yard_second_axis(from->reply))}};
}

static size_t read_marks(reader *from, const json_t *result, const char *name)
{
    const json_t *list = list_in(from, result, name);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *mark = json_array_get(list, i);
        from->formation->marks[from->formation->mark_count++] =
            (yard_formation_mark){spot_at(from, mark, 1), number_at(from, mark, 0)};
    }
    return json_array_size(list);
}

static void read_levels(reader *from, const json_t *result, yard_formation_orders *orders)
{
    const json_t *list = list_in(from, result, from->levels);
    orders->first_level = from->level_count;
    orders->level_count = json_array_size(list);
    from->is_damaged |= orders->level_count == 0;
    for (size_t i = 0; i < orders->level_count; i++) {
        const yard_point row = pair_in(from, json_array_get(list, i));
        from->formation->levels[from->level_count++] = (yard_formation_level){row.x, row.y};
        from->is_damaged |=
            !from->formation->has_heights && (row.y < 0 || row.y >= YARD_MAX_FLOORS);
    }
}

static void read_orders(reader *from, const json_t *result, yard_formation_orders *orders)
{
    const yard_point stages = pair_in(from, json_object_get(result, "stages"));
    if (stages.x < 0 || stages.x > stages.y || stages.y > (double)from->formation->stage_count) {
        from->is_damaged = true;
        return;
    }
    /* Workers of 0.1 give no speed. No unit then counts as late. */
    const bool has_speed = json_object_get(result, "speed");
    *orders =
        (yard_formation_orders){.status = YARD_ANSWER_OK,
                                .speed = has_speed ? number_in(from, result, "speed") : INFINITY,
                                .lane = number_in(from, result, "lane"),
                                .behind = number_in(from, result, "behind"),
                                .lag = number_in(from, result, "lag"),
                                .first_stage = (size_t)stages.x,
                                .stage_count = (size_t)stages.y - (size_t)stages.x,
                                .first_mark = from->formation->mark_count};
    orders->join_count = read_marks(from, result, "join");
    orders->leave_count = read_marks(from, result, "leave");
    from->is_damaged |= yard_track_length(orders) == 0 || from->formation->time_count == 0;
    if (from->levels)
        read_levels(from, result, orders);
}

static void read_group(reader *from)
{
    yard_formation *formation = from->formation;
    const json_t *route = list_in(from, from->reply, "route");
    for (size_t i = 0; i < formation->stage_count; i++) {
        const json_t *stage = json_array_get(route, i);
        formation->stages[i] = (yard_formation_stage){
            spot_at(from, json_object_get(stage, "left"), 0),
            spot_at(from, json_object_get(stage, "right"), 0), number_in(from, stage, "distance"),
            number_in(from, stage, "stagger")};
    }
    const json_t *timetable = list_in(from, from->reply, "timetable");
    for (size_t i = 0; i < formation->time_count; i++) {
        const yard_point row = pair_in(from, json_array_get(timetable, i));
        formation->timetable[i] = (yard_formation_time){row.x, row.y};
    }
    formation->facing = pair_in(from, json_object_get(from->reply, "facing"));
    const json_t *goal = json_object_get(from->reply, "goal");
    formation->goal = goal ? pair_in(from, goal) : (yard_point){NAN, NAN};
}

static size_t size_in(const json_t *object, const char *name)
{
    return name ? json_array_size(json_object_get(object, name)) : 0;
}

/* With an item to spare, so that NULL is always a failure. */
static void *allocate(size_t count, size_t size, size_t *bytes)
{
    *bytes += (count + 1) * size;
    return calloc(count + 1, size);
}

static bool make_room(const reader *from, const json_t *results, size_t *bytes)
{
    yard_formation *made = from->formation;
    made->unit_count = json_array_size(results);
    made->stage_count = size_in(from->reply, "route");
    made->time_count = size_in(from->reply, "timetable");
    size_t marks = 0;
    size_t levels = 0;
    for (size_t i = 0; i < made->unit_count; i++) {
        const json_t *result = json_array_get(results, i);
        marks += size_in(result, "join") + size_in(result, "leave");
        levels += size_in(result, from->levels);
    }
    made->orders = allocate(made->unit_count, sizeof *made->orders, bytes);
    made->stages = allocate(made->stage_count, sizeof *made->stages, bytes);
    made->marks = allocate(marks, sizeof *made->marks, bytes);
    made->levels = allocate(levels, sizeof *made->levels, bytes);
    made->timetable = allocate(made->time_count, sizeof *made->timetable, bytes);
    return made->orders && made->stages && made->marks && made->levels && made->timetable;
}

yard_status yard_march_read(const json_t *reply, yard_march **march, size_t *bytes)
{
    *march = NULL;
    if (!json_object_get(reply, "timetable") && !json_object_get(reply, "route"))
        return YARD_OK;
    yard_march *made = *march = malloc(sizeof *made);
    if (!made)
        return YARD_ERR_NOMEM;
    *bytes += sizeof *made;
    const bool has_heights = json_object_get(reply, "up");
    *made = (yard_march){
        {.has_heights = has_heights}, YARD_UNIT_FRAME, yard_text_in_is(reply, "up", "z")};
    reader from = {reply, &made->formation, .levels = has_heights ? "heights" : NULL};
    if (!has_heights && yard_has_floors(reply))
        from.levels = "floors";
    const json_t *results = list_in(&from, reply, "results");
    if (!make_room(&from, results, bytes))
        return YARD_ERR_NOMEM;
    read_group(&from);
    for (size_t i = 0; i < made->formation.unit_count; i++)
        if (yard_text_in_is(json_array_get(results, i), "status", "ok"))
            read_orders(&from, json_array_get(results, i), &made->formation.orders[i]);
    return from.is_damaged ? YARD_ERR_INVALID : YARD_OK;
}

void yard_march_free(yard_march *march)
{
    if (march)
        yard_formation_clear(&march->formation);
    free(march);
}

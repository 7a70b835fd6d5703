/* The option tables of changes, and reading a list by them. */
#include "workers/protocol/changes.h"

#include <stdlib.h>

#include "maps/base/array.h"
#include "maps/base/scheduler.h"
#include "workers/protocol/change_data.h"
#include "workers/protocol/coordinates.h"
#include "workers/protocol/positions.h"
#include "workers/protocol/shapes.h"

enum { MAX_TAGS = 64 };

/* What a feature points to while it is read. It is too large to clear for each change. */
typedef struct {
    char tags[2][MAX_TAGS * (YARD_MAX_NAME + 1) + 1]; /* `only` or a profile's, and `except` */
    uint16_t costs[YARD_TERRAINS];
} feature_storage;

/* A change as its table reads it. */
typedef struct {
    yard_change change;
    yard_name name;
    yard_feature feature;
    yard_positions given; /* in cells, only `has_floor` is used */
    yard_json shape;      /* the last of its shape fields */
    int shape_count;
    bool is_active, is_breachable, has_penalty, has_diagonal, has_terrain;
    feature_storage *storage;
} draft;

/* Reads `only`, `except` or a profile's `tags`. */
static bool read_tags(yard_json list, void *target)
{
    yard_feature *feature = &((draft *)target)->feature;
    bool is_except = strcmp(list.key, "except") == 0;
    char *words = ((draft *)target)->storage->tags[is_except];
    *(is_except                       ? &feature->except
      : strcmp(list.key, "only") == 0 ? &feature->only
                                      : &feature->tags) = words;
    size_t count = 0;
    *words = '\0';
    if (!yard_json_list(list, MAX_TAGS, &count))
        return false;
    for (size_t i = 0; i < count; i++) {
        yard_name tag;
        if (!yard_json_name(yard_json_item(&list, i), &tag))
            return false;
        words = stpcpy(stpcpy(words, tag.text), " ");
    }
    return true;
}

static bool read_costs(yard_json costs, void *target)
{
    draft *read = target;
    if (!yard_value_is(costs.value, YARD_VALUE_OBJECT))
        return yard_json_refuse(costs, YARD_BAD_REQUEST, "expected an object, such as {\"9\": 0}");
    for (int terrain = 0; terrain < YARD_TERRAINS; terrain++)
        read->storage->costs[terrain] = (uint16_t)terrain;
    for (size_t field = 0; field < costs.value->size; field++) {
        const char *key = yard_value_key(costs.value, field);
        uint64_t terrain;
        int64_t cost = 0;
        if (!yard_number_parse(yard_bytes_of(key), &terrain) || terrain >= YARD_TERRAINS ||
            (key[0] == '0' && key[1]))
            return yard_json_refuse(yard_json_at(&costs, key), YARD_BAD_REQUEST,
                                    "expected a terrain from 0 to 255 as the key");
        if (!yard_json_integer(yard_json_at(&costs, key), 0, YARD_MAX_COST, &cost))
            return false;
        read->storage->costs[terrain] = (uint16_t)cost;
        read->feature.costs = read->storage->costs;
    }
    return true;
}

static bool read_terrain(yard_json value, void *target)
{
    yard_change *change = &((draft *)target)->change;
    int64_t terrain = 0;
    bool ok = yard_change_data_or_integer(value, UINT8_MAX, change, &terrain);
    change->terrain = (uint8_t)terrain;
    return ok;
}

static bool read_height(yard_json value, void *target)
{
    return yard_change_data_or_height(value, &((draft *)target)->change);
}

static bool read_penalty(yard_json value, void *target)
{
    draft *read = target;
    int64_t penalty = 0;
    bool ok = yard_change_data_or_integer(value, YARD_MAX_COST, &read->change, &penalty);
    read->feature.traits.area.penalty = (uint32_t)penalty;
    return ok;
}

static bool note_shape(yard_json value, void *target)
{
    draft *read = target;
    read->shape = value;
    read->shape_count++;
    return true;
}

static bool read_edges(yard_json list, void *target)
{
    draft *read = target;
    return read->given.is_in_world ? yard_positions_read(list, &read->given, &read->change.shape)
                                   : yard_edges_read(list, read->change.floor, &read->change.shape);
}

static bool read_link_end(yard_json value, void *target)
{
    draft *read = target;
    bool is_start = strcmp(value.key, "from") == 0;
    if (read->given.is_in_world)
        return yard_given_position_read(value, is_start ? &read->given.from : &read->given.to);
    yard_traits *traits = &read->feature.traits;
    return yard_json_cell(value, is_start ? &traits->link.from : &traits->link.to);
}

static bool read_length(yard_json value, void *target)
{
    draft *read = target;
    return yard_length_read(value, &read->given, &read->feature.traits);
}

static bool read_shape(const yard_json *object, void *target)
{
    draft *read = target;
    if (read->shape_count == 1)
        return read->given.is_in_world
                   ? yard_positions_read(read->shape, &read->given, &read->change.shape)
                   : yard_shape_read(read->shape, read->given.has_floor, &read->change);
    return yard_json_refuse(*object, YARD_BAD_REQUEST,
                            "expected exactly one of rect, cells, circle, line and polygon");
}

static bool finish_paint(const yard_json *object, void *target)
{
    draft *read = target;
    read->change.keeps_terrain = !read->has_terrain;
    return (read->has_terrain || read->change.sets_height ||
            yard_json_refuse(yard_json_at(object, "terrain"), YARD_BAD_REQUEST, "missing")) &&
           read_shape(object, target);
}

static bool finish_profile(const yard_json *object, void *target)
{
    (void)target;
    return !yard_json_at(object, "radius").value || !yard_json_at(object, "size").value ||
           yard_json_refuse(*object, YARD_BAD_REQUEST, "expected size or radius, not both");
}

static bool finish_ramp(const yard_json *object, void *target)
{
    (void)object;
    ((draft *)target)->feature.traits.fence.is_ramp = true;
    return true;
}

static bool finish_area(const yard_json *object, void *target)
{
    const draft *read = target;
    const yard_traits *traits = &read->feature.traits;
    if (read->is_breachable && !traits->area.blocks)
        return yard_json_refuse(yard_json_at(object, "breach_cost"), YARD_BAD_REQUEST,
                                "it needs block: true");
    return read_shape(object, target) &&
           (traits->area.blocks || traits->area.stops || traits->area.cost || read->has_penalty ||
            yard_json_refuse(*object, YARD_BAD_REQUEST,
                             "an area needs an effect: block, cost, penalty or stop"));
}

// clang-format off
#define IN(member) YARD_MEMBER(draft, member)
#define TRAIT(member) IN(feature.traits.member)
#define SHAPE(name, help_, schema) \
    {name, YARD_OPTION_CUSTOM, .help = (help_), .read = note_shape, .definition = (schema)}
#define FLOOR \
    {"floor", YARD_OPTION_INTEGER, IN(change.floor), "the floor that it lies on", \
     .max = YARD_MAX_FLOORS - 1, .given = IN(given.has_floor)}
#define SHAPES \
    FLOOR, \
    SHAPE("rect", "a rectangle", "shape_rect"), \
    SHAPE("cells", "a list of cells", "positions"), \
    SHAPE("circle", "the cells within a radius of one", "shape_circle"), \
    SHAPE("line", "the cells along a line through some points", "outline"), \
    SHAPE("polygon", "the cells on and inside a polygon", "outline")

/* Each base has the first few of these. */
static const yard_option_row shared_rows[] = {
    {"do", YARD_OPTION_TAG, .help = "the kind of change"},
    {"coordinates", YARD_OPTION_CHOICE, IN(given.is_in_world),
     "its units, if they are not those of the request", .choices = YARD_COORDINATE_NAMES},
    {"name", YARD_OPTION_NAME, IN(name), "what it is called", .required = true},
    {"only", YARD_OPTION_CUSTOM, .help = "it acts only on profiles with one of these tags",
     .read = read_tags, .definition = "tags"},
    {"except", YARD_OPTION_CUSTOM, .help = "it does not act on profiles with one of these tags",
     .read = read_tags, .definition = "tags"},
};
static const yard_option_table any = {.rows = shared_rows, .row_count = 2};
static const yard_option_table named = {.rows = shared_rows, .row_count = 3};
static const yard_option_table placed = {YARD_ROWS(shared_rows)};

static const yard_option_row paint_rows[] = {
    {"terrain", YARD_OPTION_CUSTOM, .help = "the cells' new terrain", .given = IN(has_terrain),
     .read = read_terrain, .definition = "terrain_or_data"},
    {"height", YARD_OPTION_CUSTOM, .help = "the new height of their ground, or null for none",
     .given = IN(change.sets_height), .read = read_height, .definition = "height_or_data"},
    SHAPES,
};

static const yard_option_row area_rows[] = {
    {"block", YARD_OPTION_FLAG, TRAIT(area.blocks), .help = "its cells are blocked"},
    {"cost", YARD_OPTION_INTEGER, TRAIT(area.cost), "replaces the terrain's cost",
     .min = 1, .max = YARD_MAX_COST},
    {"penalty", YARD_OPTION_CUSTOM, .help = "is added to a cell's cost", .given = IN(has_penalty),
     .read = read_penalty, .definition = "penalty_or_data"},
    {"stop", YARD_OPTION_FLAG, TRAIT(area.stops), .help = "`range` goes in, but not on"},
    {"gate", YARD_OPTION_FLAG, TRAIT(area.is_gate), .help = "it divides the courtyards of `regions`"},
    {"breach_cost", YARD_OPTION_INTEGER, TRAIT(area.breach_cost),
     "lets a profile with `breach` cross it, and is added to each cell's cost",
     .max = YARD_MAX_COST, .given = IN(is_breachable)},
    SHAPES,
};

static const yard_option_row fence_rows[] = {
    FLOOR,
    {"edges", YARD_OPTION_CUSTOM, .help = "the pairs of cells that it separates",
     .required = true, .read = read_edges, .definition = "position_pairs"},
    {"opaque", YARD_OPTION_FLAG, TRAIT(fence.is_opaque), .help = "it blocks sight"},
};

static const yard_option_row ramp_rows[] = {
    {"edges", YARD_OPTION_CUSTOM, .help = "the pairs of cells that it joins, on different floors",
     .required = true, .read = read_edges, .definition = "position_pairs"},
};

static const yard_option_row link_rows[] = {
    {"from", YARD_OPTION_CELL, .help = "where it starts", .required = true, .read = read_link_end,
     .definition = "position"},
    {"to", YARD_OPTION_CELL, .help = "where it ends", .required = true, .read = read_link_end,
     .definition = "position"},
    {"cost", YARD_OPTION_NUMBER, .help = "the cost of taking it",
     .required = true, .read = read_length,
     .definition = "length"},
    {"both_ways", YARD_OPTION_FLAG, TRAIT(link.both_ways), .help = "it also leads back"},
};

static const yard_option_row profile_rows[] = {
    {"tags", YARD_OPTION_CUSTOM, .help = "what `only` and `except` refer to",
     .read = read_tags, .definition = "tags"},
    {"costs", YARD_OPTION_CUSTOM, .help = "its cost for each terrain, with 0 for blocked",
     .read = read_costs, .definition = "costs"},
    {"diagonal", YARD_OPTION_CHOICE, TRAIT(profile.diagonal), "when it may step diagonally",
     .choices = "clear corner always never", .given = IN(has_diagonal)},
    {"size", YARD_OPTION_INTEGER, TRAIT(profile.size), "the unit's width in cells",
     .min = 1, .max = YARD_MAX_UNIT_SIZE, .default_value = 1},
    {"charge", YARD_OPTION_CHOICE, TRAIT(profile.charges_entry), "which cells' costs a step pays",
     .choices = "mean enter"},
    {"wall_margin", YARD_OPTION_INTEGER, TRAIT(profile.wall_margin),
     "how many cells it prefers to keep from walls", .max = YARD_MAX_WALL_MARGIN},
    {"radius", YARD_OPTION_NUMBER, .help = "the unit is a disc of this radius, in place of `size`",
     .read = read_length, .definition = "length"},
    {"breach", YARD_OPTION_FLAG, TRAIT(profile.breaches),
     .help = "it may cross areas that have a `breach_cost`"},
};

static const yard_option_row switch_rows[] = {
    {"active", YARD_OPTION_FLAG, IN(is_active), "whether it has its effect", .required = true},
};

static const struct {
    yard_action action;
    yard_feature_kind kind; /* of what it places */
    yard_option_table table;
} forms[] = {
    {YARD_PAINT, 0, {"paint", "Sets terrain, heights or both.",
     sizeof(draft), YARD_ROWS(paint_rows), &any, finish_paint}},
    {YARD_PLACE, YARD_AREA, {"area", "Adds or replaces a building, gate, penalty area or zone.",
     sizeof(draft), YARD_ROWS(area_rows), &placed, finish_area}},
    {YARD_PLACE, YARD_FENCE, {"fence", "Adds or replaces a thin wall.",
     sizeof(draft), YARD_ROWS(fence_rows), .base = &placed}},
    {YARD_PLACE, YARD_FENCE, {"ramp", "Adds or replaces ordinary steps between floors.",
     sizeof(draft), YARD_ROWS(ramp_rows), &placed, finish_ramp}},
    {YARD_PLACE, YARD_LINK, {"link", "Adds or replaces a teleport, stair or ledge.",
     sizeof(draft), YARD_ROWS(link_rows), .base = &placed}},
    {YARD_PLACE, YARD_PROFILE, {"profile", "Adds or replaces a kind of unit.",
     sizeof(draft), YARD_ROWS(profile_rows), &named, finish_profile}},
    {YARD_SWITCH, 0, {"switch", "Turns an area, link, fence or ramp off or on.",
     sizeof(draft), YARD_ROWS(switch_rows), .base = &named}},
    {YARD_REMOVE, 0, {"remove", "Removes an area, link, fence or ramp.",
     sizeof(draft), shared_rows, .base = &named}},
};
// clang-format on

const yard_option_table *yard_change_table(size_t number)
{
    return number < YARD_COUNT_OF(forms) ? &forms[number].table : NULL;
}

/* Whether or not this succeeds, read->change and read->given own what has been allocated. */
static bool read_change(yard_json object, draft *read)
{
    size_t form;
    if (!yard_value_is(object.value, YARD_VALUE_OBJECT))
        return yard_json_refuse(object, YARD_BAD_REQUEST, "expected an object");
    if (!yard_table_choose(&object, "do", yard_change_table, &form))
        return false;
    read->change.action = forms[form].action;
    read->feature.traits.kind = forms[form].kind;
    yard_table_init(&forms[form].table, read);
    if (!yard_table_read(&forms[form].table, &object, read, read))
        return false;
    if (read->change.action == YARD_PAINT)
        return true;
    yard_traits traits = read->feature.traits;
    traits.area.is_breachable = read->is_breachable;
    traits.is_off = read->change.action == YARD_SWITCH && !read->is_active;
    read->feature.name = read->name.text;
    read->change.feature = yard_feature_copy(&read->feature, traits);
    return read->change.feature || yard_refuse_for_memory(object.fault);
}

/* Takes over what the draft owns. */
static bool keep(const draft *read, size_t index, yard_changes *changes, yard_fault *fault)
{
    changes->items[index] = read->change;
    if (!read->given.is_in_world)
        return true;
    if (!changes->positions)
        changes->positions = calloc(changes->count, sizeof *changes->positions);
    if (!changes->positions) {
        free(read->given.points);
        return yard_refuse_for_memory(fault);
    }
    changes->positions[index] = read->given;
    return true;
}

bool yard_changes_read(yard_json list, size_t max, yard_changes *changes)
{
    size_t count = 0;
    if (!yard_json_list(list, max, &count))
        return false;
    if (count == 0)
        return true;
    changes->items = calloc(count, sizeof *changes->items);
    if (!changes->items)
        return yard_refuse_for_memory(list.fault);
    changes->count = count;
    feature_storage storage;
    list.world = NULL; /* a job's changes are converted as an edit's are */
    bool is_in_world = yard_value_says(yard_json_at(list.parent, "coordinates").value, "world");
    for (size_t i = 0; i < count; i++) {
        yard_scheduler_yield();
        draft read = {.given.is_in_world = is_in_world, .storage = &storage};
        bool ok = read_change(yard_json_item(&list, i), &read);
        if (!keep(&read, i, changes, list.fault) || !ok)
            return false;
        changes->takes_data |= read.change.takes_data || read.change.takes_heights;
        if (!changes->first_with_diagonal && read.has_diagonal)
            changes->first_with_diagonal = i + 1;
    }
    return true;
}

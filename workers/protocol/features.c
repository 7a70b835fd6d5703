#include "workers/protocol/features.h"

#include <stdlib.h>
#include <string.h>

#include "workers/protocol/shapes.h"

enum { MAX_TAGS = 64 };

typedef struct {
    char words[MAX_TAGS * (YARD_MAX_NAME + 1) + 1];
} tag_list;

typedef struct {
    const yard_json *object;
    yard_change *change;
    yard_feature model;
    uint16_t costs[YARD_TERRAINS];
} draft;

static bool read_flag(const draft *read, const char *field, uint32_t *number)
{
    bool flag = false;
    bool ok = yard_json_flag(yard_json_at(read->object, field), &flag);
    *number = flag;
    return ok;
}

static bool read_whole(const draft *read, const char *field, int64_t min, int64_t max,
                       uint32_t *number)
{
    int64_t whole = *number;
    bool ok = yard_json_integer(yard_json_at(read->object, field), min, max, &whole);
    *number = (uint32_t)whole;
    return ok;
}

static bool read_choice(const draft *read, const char *field, const char *choices, uint32_t *number)
{
    int chosen = 0;
    bool ok = yard_json_choice(yard_json_at(read->object, field), choices, &chosen);
    *number = (uint32_t)chosen;
    return ok;
}

static bool read_tags(yard_json list, tag_list *tags)
{
    size_t count = 0;
    char *end = tags->words;
    *end = '\0';
    if (!yard_json_list(list, MAX_TAGS, &count))
        return false;
    for (size_t i = 0; i < count; i++) {
        yard_name tag;
        if (!yard_json_name(yard_json_item(&list, i), &tag))
            return false;
        end = stpcpy(stpcpy(end, tag.text), " ");
    }
    return true;
}

static bool read_area(draft *read)
{
    yard_traits *traits = &read->model.traits;
    if (!read_flag(read, "block", &traits->area.blocks) ||
        !read_flag(read, "stop", &traits->area.stops) ||
        !read_flag(read, "gate", &traits->area.is_gate) ||
        !read_whole(read, "cost", 1, YARD_MAX_COST, &traits->area.cost) ||
        !read_whole(read, "penalty", 0, YARD_MAX_COST, &traits->area.penalty) ||
        !yard_shape_read(read->object, &read->change->shape))
        return false;
    return traits->area.blocks || traits->area.stops || traits->area.cost ||
           yard_json_at(read->object, "penalty").value ||
           yard_json_refuse(*read->object, YARD_BAD_REQUEST,
                            "an area needs an effect: block, cost, penalty or stop");
}

static bool read_fence(draft *read)
{
    return yard_edges_read(yard_json_at(read->object, "edges"), &read->change->shape);
}

static bool read_link(draft *read)
{
    enum { MILLION = 1000000 };
    yard_traits *traits = &read->model.traits;
    double cost = 0;
    if (!yard_json_cell(yard_json_at(read->object, "from"), &traits->link.from) ||
        !yard_json_cell(yard_json_at(read->object, "to"), &traits->link.to) ||
        !read_flag(read, "both_ways", &traits->link.both_ways) ||
        !yard_json_real(yard_json_at(read->object, "cost"), 0, YARD_MAX_LINK_COST, &cost))
        return false;
    uint64_t millionths = (uint64_t)(cost * MILLION + 0.5);
    traits->link.cost = (uint32_t)(millionths / MILLION);
    traits->link.cost_millionths = (uint32_t)(millionths % MILLION);
    return true;
}

static bool read_costs(draft *read, yard_json costs)
{
    if (costs.value && !json_is_object(costs.value))
        return yard_json_refuse(costs, YARD_BAD_REQUEST, "expected an object, such as {\"9\": 0}");
    for (int terrain = 0; terrain < YARD_TERRAINS; terrain++)
        read->costs[terrain] = (uint16_t)terrain;
    for (void *field = json_object_iter(costs.value); field;
         field = json_object_iter_next(costs.value, field)) {
        const char *key = json_object_iter_key(field);
        size_t digits = strspn(key, "0123456789");
        long terrain = strtol(key, NULL, 10);
        int64_t cost = 0;
        if (digits == 0 || key[digits] || terrain >= YARD_TERRAINS || (key[0] == '0' && digits > 1))
            return yard_json_refuse(yard_json_at(&costs, key), YARD_BAD_REQUEST,
                                    "expected a terrain from 0 to 255 as the key");
        if (!yard_json_integer(yard_json_at(&costs, key), 0, YARD_MAX_COST, &cost))
            return false;
        read->costs[terrain] = (uint16_t)cost;
        read->model.costs = read->costs;
    }
    return true;
}

static bool read_profile(draft *read)
{
    yard_traits *traits = &read->model.traits;
    traits->profile.size = 1;
    return read_costs(read, yard_json_at(read->object, "costs")) &&
           read_choice(read, "diagonal", "clear corner always never", &traits->profile.diagonal) &&
           read_choice(read, "charge", "mean enter", &traits->profile.charges_entry) &&
           read_whole(read, "size", 1, YARD_MAX_UNIT_SIZE, &traits->profile.size) &&
           read_whole(read, "wall_margin", 0, YARD_MAX_WALL_MARGIN, &traits->profile.wall_margin);
}

static bool read_switch(draft *read)
{
    uint32_t is_active;
    bool ok = read_flag(read, "active", &is_active);
    read->model.traits.is_off = !is_active;
    return ok;
}

static const struct {
    yard_action action;
    const char *fields, *needed;
    bool (*read)(draft *read);
} forms[] = {
    {YARD_PLACE, "do name only except block cost penalty stop gate " YARD_SHAPE_FIELDS, "name",
     read_area},
    {YARD_PLACE, "do name only except edges", "name edges", read_fence},
    {YARD_PLACE, "do name only except from to cost both_ways", "name from to cost", read_link},
    {YARD_PLACE, "do name costs diagonal size charge tags wall_margin", "name", read_profile},
    {YARD_SWITCH, "do name active", "name active", read_switch},
    {YARD_REMOVE, "do name", "name", NULL},
};

bool yard_feature_change_read(const yard_json *object, int action, yard_change *change)
{
    yard_name name;
    tag_list only;
    tag_list except;
    tag_list tags;
    draft read = {.object = object,
                  .change = change,
                  .model = {.traits.kind = action < YARD_FEATURE_KINDS ? (uint32_t)action : 0,
                            .name = name.text,
                            .only = only.words,
                            .except = except.words,
                            .tags = tags.words}};
    change->action = forms[action].action;
    if (!yard_json_only(object, forms[action].fields) ||
        !yard_json_needs(object, forms[action].needed) ||
        !yard_json_name(yard_json_at(object, "name"), &name) ||
        !read_tags(yard_json_at(object, "only"), &only) ||
        !read_tags(yard_json_at(object, "except"), &except) ||
        !read_tags(yard_json_at(object, "tags"), &tags) ||
        (forms[action].read && !forms[action].read(&read)))
        return false;
    change->feature = yard_feature_copy(&read.model, read.model.traits);
    return change->feature || yard_refuse_for_memory(object->fault);
}

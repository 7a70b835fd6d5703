#include "maps/crowd/steer/wishes/settle.h"

#include <stdlib.h>

#include "maps/crowd/steer/wishes/aim.h"
#include "maps/crowd/steer/wishes/slots.h"

enum {
    MAX_EXPANSIONS = 4096, /* on the way to a slot */
    MAX_SHUT_SLOTS = 4,    /* after so many with no way in, their layer is given up */
    SLOT_NS = 10,
};

/* In radii from a destination: where agents are first sent to slots, and where they wait. */
static const double near_radii = 20;
static const double waiting_radii = 9;

/* The ground that an agent takes in a queue, in squares of its radius. */
static const double queue_room = 8;

/* Among this many layers of slots, agents can wedge each other for good. So one that is inside,
 * beside another that holds and below this share of its top speed, holds too. */
enum { MANY_LAYERS = 4 };
static const double wedged = 0.02;

typedef struct {
    yard_traveller *traveller;
    const yard_feature *profile;
    double distance; /* to the nearest slot that is open */
    bool is_candidate;
} member;

typedef struct {
    member *members;
    size_t count, first_slot, end_slot;
    yard_extent extent; /* within which its members are sent to slots */
    double queue_width;
} group;

typedef struct {
    yard_travel *travel;
    YARD_ARRAY(member) members;
    YARD_ARRAY(group) groups; /* those that have slots */
    YARD_ARRAY(double) radii;
    yard_slot_list slots;
} settling;

static int compare_groups(const member *a, const member *b)
{
    const yard_traveller *first = a->traveller;
    const yard_traveller *second = b->traveller;
    if (a->profile != b->profile)
        return strcmp(a->profile->name, b->profile->name);
    const int order = yard_destination_compare(&first->destination, &second->destination);
    /* Each class has its own places in an area. */
    return order || !first->destination.area ? order : first->kind - second->kind;
}

static int compare_agents(const member *a, const member *b)
{
    return (a->traveller->agent > b->traveller->agent) -
           (a->traveller->agent < b->traveller->agent);
}

static int by_group(const void *first, const void *second)
{
    const member *a = first;
    const member *b = second;
    int order = compare_groups(a, b);
    order = order ? order
                  : (a->traveller->radius < b->traveller->radius) -
                        (a->traveller->radius > b->traveller->radius);
    return order ? order : compare_agents(a, b);
}

/* Those that are already inside come first, since they cannot wait. */
static int by_claim(const void *first, const void *second)
{
    const member *a = first;
    const member *b = second;
    int order = b->traveller->is_there - a->traveller->is_there;
    order = order ? order : (a->distance > b->distance) - (a->distance < b->distance);
    return order ? order : compare_agents(a, b);
}

static yard_agent_state *state_of(const settling *work, const member *one)
{
    return &work->travel->crowd->states[one->traveller->agent];
}

static void arrive(const settling *work, yard_traveller *traveller)
{
    yard_arrive(work->travel->crowd, traveller->agent);
    traveller->is_done = true;
}

/* Consecutive slots of a group. */
typedef struct {
    size_t first, end;
    bool only_open; /* and of the member's size */
} slot_span;

/* The nearest that is less than `max` from a member, or NULL. It sets the member's distance. */
static yard_slot *find_slot(const settling *work, slot_span span, member *one, double max)
{
    const yard_crowd *crowd = work->travel->crowd;
    const yard_point position = state_of(work, one)->position;
    yard_slot *nearest = NULL;
    double min = max * max;
    size_t looks = 0;
    for (size_t i = span.first; i < span.end; i++, looks++) {
        yard_slot *slot = &work->slots.items[i];
        const yard_point way =
            yard_point_minus(yard_level_point(crowd->nav, slot->point), position);
        if (yard_dot(way, way) >= min) {
            i += yard_slots_to_skip(slot, 1, span.end - i - 1, yard_length(way) - max);
        } else if (!span.only_open || (!slot->is_taken && slot->radius == one->traveller->radius)) {
            min = yard_dot(way, way);
            max = sqrt(min);
            nearest = slot;
        }
    }
    yard_meter_only(crowd->stop, looks * SLOT_NS);
    one->distance = nearest ? max : INFINITY;
    return nearest;
}

static slot_span slots_of(const group *all)
{
    return (slot_span){all->first_slot, all->end_slot, false};
}

static bool stops_at(const settling *work, const group *all, const member *one)
{
    return yard_crowd_stops(work->travel->crowd, (size_t)(one - all->members) + 1);
}

/* How much longer a member makes the queue of those that wait. */
static double queue_length(const group *all, const member *one)
{
    return queue_room * one->traveller->radius * one->traveller->radius / all->queue_width;
}

/* Plans a group's slots if any member may need one, and lets those that are in place hold. */
static yard_status plan_group(settling *work, group all)
{
    yard_travel *travel = work->travel;
    const yard_traveller *widest = all.members[0].traveller;
    const yard_free_space space = yard_travel_space(travel, widest->agent);
    all.extent = yard_destination_extent(&space, &widest->destination);
    all.queue_width = 2 * all.extent.radius + waiting_radii * widest->radius;
    all.extent.radius += near_radii * widest->radius;
    for (size_t i = 0; i < all.count; i++)
        all.extent.radius += queue_length(&all, &all.members[i]);
    if (!YARD_RESERVE(work->radii, all.count))
        return YARD_ERR_NOMEM;
    bool has_candidates = false;
    for (size_t i = 0; i < all.count; i++) {
        member *one = &all.members[i];
        const yard_agent_state *state = state_of(work, one);
        work->radii.items[i] = one->traveller->radius;
        if (one->traveller->is_there &&
            yard_length(state->velocity) <= YARD_STANDING * state->max_speed)
            arrive(work, one->traveller);
        one->is_candidate = !one->traveller->is_done &&
                            yard_distance(state->position, all.extent.centre) < all.extent.radius;
        has_candidates |= one->is_candidate;
    }
    all.first_slot = work->slots.count;
    yard_status status = has_candidates && widest->destination.area
                             ? yard_destination_aim(&space, &widest->destination, &travel->guide)
                             : YARD_OK;
    if (status == YARD_OK && has_candidates)
        status = yard_slots_plan(&space, &widest->destination, &travel->guide, work->radii.items,
                                 all.count, &work->slots);
    all.end_slot = work->slots.count;
    for (member *one = all.members; status == YARD_OK && one < all.members + all.count; one++) {
        if (one->traveller->is_there && !one->traveller->is_done &&
            (all.end_slot == all.first_slot ||
             find_slot(work, slots_of(&all), one, YARD_SLOT_TOLERANCE * one->traveller->radius)))
            arrive(work, one->traveller);
        one->is_candidate &= !one->traveller->is_done;
        status = stops_at(work, &all, one) ? YARD_STOPPED : YARD_OK;
    }
    return status == YARD_OK && all.end_slot > all.first_slot && !YARD_PUSH(work->groups, all)
               ? YARD_ERR_NOMEM
               : status;
}

static yard_status plan_groups(settling *work)
{
    const yard_crowd *crowd = work->travel->crowd;
    for (size_t i = 0; i < work->travel->travellers.count; i++) {
        yard_traveller *next = &work->travel->travellers.items[i];
        const yard_feature *profile = crowd->nav ? crowd->classes.items[next->kind].profile : NULL;
        if (!next->is_done && crowd->query->agents[next->agent].holds &&
            crowd->states[next->agent].max_speed > 0 &&
            !YARD_PUSH(work->members, (member){next, .profile = profile}))
            return YARD_ERR_NOMEM;
    }
    member *members = work->members.items;
    if (work->members.count > 0)
        qsort(members, work->members.count, sizeof *members, by_group);
    yard_status status = YARD_OK;
    for (size_t first = 0, end = 0; status == YARD_OK && first < work->members.count; first = end) {
        while (end < work->members.count && compare_groups(&members[first], &members[end]) == 0)
            end++;
        status = plan_group(work, (group){members + first, .count = end - first});
    }
    return status;
}

/* Sets *outcome, and if there is a way sends the member along it. */
static yard_status send_to(const settling *work, const group *all, member *one,
                           const yard_slot *slot, yard_route_outcome *outcome)
{
    yard_travel *travel = work->travel;
    const uint32_t agent = one->traveller->agent;
    const yard_free_space space = yard_travel_space(travel, agent);
    const yard_destination destination = {
        .target = slot->point, .reach = YARD_SLOT_TOLERANCE * slot->radius, .nearest = slot->point};
    /* A way that led out of the extent would lose it the slot. */
    const yard_route_query query = {&destination, .max_expansions = MAX_EXPANSIONS,
                                    .centre = all->extent.centre,
                                    .radius = all->extent.radius - 2 * slot->radius};
    yard_route route = {YARD_ROUTE_FOUND, {slot->point}, 1, .is_whole = true};
    yard_status status = yard_space_open_routes(&space);
    if (status == YARD_OK && !yard_can_go_straight(&space, state_of(work, one), &destination))
        status = yard_route_find(&travel->finder.exact, &space,
                                 yard_space_position(&space, state_of(work, one)), &query, &route);
    else
        route.is_straight = true;
    /* Slots are tight, so two that are nearly on theirs must not make way for each other. */
    state_of(work, one)->is_planned = route.is_straight && one->distance < slot->radius / 2;
    *outcome = route.outcome;
    one->traveller->is_done = state_of(work, one)->is_settling = route.outcome == YARD_ROUTE_FOUND;
    return status == YARD_OK && one->traveller->is_done ? yard_follow_route(&space, agent, &route)
                                                        : status;
}

/* The nearest pairs go first, so that an agent keeps its slot as it nears it. Once any is on its
 * way in, only those that cannot wait are sent to a layer further out. */
static yard_status fill_layer(const settling *work, group *all, slot_span layer, bool *has_claims)
{
    const bool others_wait = *has_claims;
    size_t open = 0;
    for (size_t i = layer.first; i < layer.end; i++)
        open += !work->slots.items[i].is_taken;
    /* Those that may claim one are moved to the front. */
    member *end = all->members;
    for (member *one = all->members; open > 0 && one < all->members + all->count; one++) {
        if (stops_at(work, all, one))
            return YARD_STOPPED;
        if (one->is_candidate && (one->traveller->is_there || !others_wait) &&
            find_slot(work, layer, one, INFINITY)) {
            const member displaced = *end;
            *end++ = *one;
            *one = displaced;
        }
    }
    qsort(all->members, (size_t)(end - all->members), sizeof *all->members, by_claim);
    size_t shut = 0;
    for (member *one = all->members; one < end; one++) {
        yard_slot *slot;
        if (stops_at(work, all, one))
            return YARD_STOPPED;
        while (open > 0 && shut < MAX_SHUT_SLOTS && one->is_candidate &&
               (slot = find_slot(work, layer, one, INFINITY))) {
            yard_route_outcome outcome;
            const yard_status status = send_to(work, all, one, slot, &outcome);
            if (status != YARD_OK)
                return status;
            shut += outcome == YARD_ROUTE_SHUT_OUT;
            slot->is_taken = outcome == YARD_ROUTE_FOUND || outcome == YARD_ROUTE_SHUT_OUT;
            open -= slot->is_taken;
            one->is_candidate = outcome == YARD_ROUTE_SHUT_OUT;
            *has_claims |= outcome == YARD_ROUTE_FOUND;
        }
    }
    return yard_stop_asked(work->travel->crowd->stop) ? YARD_STOPPED : YARD_OK;
}

/* Each stands behind those that are nearer, or it would push them in. */
static yard_status form_queue(const settling *work, group *all)
{
    for (member *one = all->members; one < all->members + all->count; one++) {
        if (stops_at(work, all, one))
            return YARD_STOPPED;
        if (one->is_candidate && !one->traveller->is_done)
            find_slot(work, slots_of(all), one, INFINITY);
    }
    qsort(all->members, all->count, sizeof *all->members, by_claim);
    double length = 0;
    for (member *one = all->members; one < all->members + all->count; one++) {
        if (!one->is_candidate || one->traveller->is_done)
            continue;
        one->traveller->is_done = one->distance < waiting_radii * one->traveller->radius + length;
        length += queue_length(all, one);
    }
    return YARD_OK;
}

static bool is_wedged(const settling *work, const member *one)
{
    const yard_agent_state *state = state_of(work, one);
    const yard_free_space space = yard_travel_space(work->travel, state->index);
    return yard_length(state->velocity) < wedged * state->max_speed &&
           yard_immobile_is_near(space.immobile, yard_space_position(&space, state),
                                 1.25 * state->radius);
}

static yard_status fill_slots(const settling *work, group *all)
{
    const uint32_t layers = work->slots.items[all->end_slot - 1].layer + 1;
    for (size_t i = all->first_slot; i < all->end_slot; i++) {
        yard_slot *slot = &work->slots.items[i];
        slot->is_taken = yard_immobile_is_near(&work->travel->immobile, slot->point, slot->radius);
    }
    for (member *one = all->members; one < all->members + all->count; one++)
        if (layers >= MANY_LAYERS && one->is_candidate && one->traveller->is_there)
            one->is_candidate = !is_wedged(work, one);
    bool has_claims = false;
    yard_status status = YARD_OK;
    const yard_slot *slots = work->slots.items;
    for (size_t end = all->end_slot, first = end; status == YARD_OK && first > all->first_slot;
         end = first) {
        while (first > all->first_slot && slots[first - 1].layer == slots[end - 1].layer)
            first--;
        status = fill_layer(work, all, (slot_span){first, end, true}, &has_claims);
    }
    for (member *one = all->members; one < all->members + all->count; one++)
        if (one->traveller->is_there && !one->traveller->is_done)
            arrive(work, one->traveller);
    return status == YARD_OK && has_claims ? form_queue(work, all) : status;
}

yard_status yard_travel_settle(yard_travel *travel)
{
    settling work = {.travel = travel};
    yard_status status = plan_groups(&work);
    if (status == YARD_OK && work.members.count > 0 &&
        !yard_immobile_find(&travel->immobile, travel->crowd))
        status = yard_failure(travel->crowd->stop);
    for (size_t i = 0; status == YARD_OK && i < work.groups.count; i++)
        status = fill_slots(&work, &work.groups.items[i]);
    free(work.members.items);
    free(work.groups.items);
    free(work.radii.items);
    free(work.slots.items);
    return status;
}

#include "maps/crowd/steer/scene/kd_tree.h"

#include <stdlib.h>

enum { LEAF_DISCS = 12, STATE_BITS = 17, DISC_NS = 8, MOVE_NS = 50 };
_Static_assert(YARD_MAX_AGENTS <= 1 << STATE_BITS, "a key has room for any state");

/* A box that is smaller is halved by count, which bounds the tree's depth. Discs in it count as
 * equally near, so that a heap of them is not searched through. */
static const double min_side = 1e-6;

static void measure(yard_kd_node *node, const yard_kd_disc *discs)
{
    yard_point low = discs[0].centre;
    yard_point high = low;
    double widest = 0;
    for (uint32_t i = 0; i < node->count; i++) {
        yard_point at = discs[i].centre;
        low = (yard_point){yard_fmin(low.x, at.x), yard_fmin(low.y, at.y)};
        high = (yard_point){yard_fmax(high.x, at.x), yard_fmax(high.y, at.y)};
        widest = yard_fmax(widest, discs[i].radius);
    }
    node->low = low;
    node->high = high;
    node->widest = widest;
}

static double *coordinate(yard_point *point, bool is_y)
{
    return is_y ? &point->y : &point->x;
}

/* Moves the discs before `middle` to the front, and counts them. It always swaps, as that is
 * cheaper than a branch which cannot be predicted. */
static uint32_t partition(yard_kd_disc *discs, uint32_t count, bool is_y, double middle)
{
    uint32_t before = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool is_before = *coordinate(&discs[i].centre, is_y) < middle;
        yard_kd_disc disc = discs[i];
        discs[i] = discs[before];
        discs[before] = disc;
        before += is_before;
    }
    return before;
}

static bool split(yard_kd_tree *tree, uint32_t number, yard_stop stop)
{
    yard_kd_node *node = &tree->nodes.items[number];
    yard_kd_disc *discs = tree->discs + node->first;
    measure(node, discs);
    if (node->count <= LEAF_DISCS) {
        for (uint32_t i = 0; i < node->count; i++)
            discs[i].leaf = number;
        return true;
    }
    if (!yard_meter(stop, (size_t)node->count * DISC_NS))
        return false;
    yard_point size = yard_point_minus(node->high, node->low);
    bool is_y = size.y > size.x;
    yard_kd_node halves[2] = {*node, *node};
    if (*coordinate(&size, is_y) < min_side) {
        halves[0].count = node->count / 2;
        halves[0].own_low = halves[0].own_high = halves[1].own_low = halves[1].own_high = node->low;
    } else {
        double middle = *coordinate(&node->low, is_y) + *coordinate(&size, is_y) / 2;
        halves[0].count = partition(discs, node->count, is_y, middle);
        *coordinate(&halves[0].own_high, is_y) = *coordinate(&halves[1].own_low, is_y) = middle;
    }
    halves[1].first += halves[0].count;
    halves[1].count -= halves[0].count;
    halves[0].parent = halves[1].parent = number;
    uint32_t child = node->first_child = (uint32_t)tree->nodes.count;
    return YARD_PUSH(tree->nodes, halves[0]) && YARD_PUSH(tree->nodes, halves[1]) &&
           split(tree, child, stop) && split(tree, child + 1, stop);
}

/* In place, a cycle at a time. */
static void reorder(yard_kd_disc *discs, yard_agent_state *states, size_t count, yard_stop stop)
{
    for (uint32_t first = 0; first < count; first++) {
        yard_agent_state displaced = states[first];
        for (uint32_t at = first; discs[at].state != at;) {
            uint32_t from = discs[at].state;
            states[at] = from == first ? displaced : states[from];
            discs[at].state = at;
            at = from;
            yard_meter_only(stop, MOVE_NS);
        }
    }
}

bool yard_kd_tree_build(yard_kd_tree *tree, yard_agent_state *states, size_t count, yard_stop stop)
{
    yard_kd_node root = {.own_low = {-INFINITY, -INFINITY},
                         .own_high = {INFINITY, INFINITY},
                         .count = (uint32_t)count};
    tree->discs = calloc(count, sizeof *tree->discs);
    if (!tree->discs || !YARD_RESERVE(tree->nodes, count / 3 + 1) || !YARD_PUSH(tree->nodes, root))
        return false;
    for (uint32_t i = 0; i < count; i++)
        tree->discs[i] = (yard_kd_disc){states[i].position, states[i].radius, i, 0};
    if (!split(tree, 0, stop))
        return false;
    reorder(tree->discs, states, count, stop);
    return true;
}

void yard_kd_tree_clear(yard_kd_tree *tree)
{
    free(tree->discs);
    free(tree->nodes.items);
}

/* A key is a disc's remoteness with its state in the lowest bits, so a list of them stays sorted
 * by minima and maxima alone. */
typedef struct {
    const yard_kd_tree *tree;
    yard_point centre;
    size_t self, max;
    size_t used; /* the keys after these are still the limit */
    double keys[YARD_MAX_NEIGHBOURS];
    double bound; /* only what is less remote can join the list */
} search;

static const uint64_t state_mask = (UINT64_C(1) << STATE_BITS) - 1;

/* How far an edge is, plus enough to make that positive. */
static double remoteness(double to_centre, double radius)
{
    return to_centre + (2 * YARD_MAX_AGENT_RADIUS - radius);
}

static uint64_t bits_of(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static double key_of(double remote, uint32_t state)
{
    uint64_t bits = (bits_of(remote) & ~state_mask) | state;
    memcpy(&remote, &bits, sizeof remote);
    return remote;
}

static void search_leaf(search *near, const yard_kd_node *leaf)
{
    double keys[LEAF_DISCS + 1];
    size_t count = 0;
    for (uint32_t i = leaf->first; i < leaf->first + leaf->count; i++) {
        const yard_kd_disc *disc = &near->tree->discs[i];
        double remote = remoteness(yard_distance(disc->centre, near->centre), disc->radius);
        keys[count] = key_of(remote, i);
        const bool is_near = (remote < near->bound) & (i != near->self);
        count += near->tree->can_meet
                     ? is_near && near->tree->can_meet(near->tree->context, near->self, i)
                     : is_near;
    }
    /* Inserts each key with no branch: a place keeps its key, or takes the new or the one before.
     */
    for (size_t i = 0; i < count; i++) {
        double before = 0;
        near->used += near->used < near->max;
        for (size_t place = 0; place < near->used; place++) {
            double here = near->keys[place];
            near->keys[place] = yard_fmin(here, yard_fmax(before, keys[i]));
            before = here;
        }
    }
    near->bound = near->keys[near->max - 1] - 2 * min_side;
}

static double node_remoteness(const search *near, const yard_kd_node *node)
{
    yard_point nearest = yard_nearest_in_box(near->centre, node->low, node->high);
    return remoteness(yard_distance(nearest, near->centre), node->widest);
}

static void search_below(search *near, const yard_kd_node *node)
{
    if (!node->first_child) {
        search_leaf(near, node);
        return;
    }
    const yard_kd_node *children = &near->tree->nodes.items[node->first_child];
    double remote[2] = {node_remoteness(near, children), node_remoteness(near, children + 1)};
    bool nearer = remote[1] < remote[0];
    if (remote[nearer] < near->bound)
        search_below(near, &children[nearer]);
    if (remote[!nearer] < near->bound)
        search_below(near, &children[!nearer]);
}

static bool may_be_outside(const search *near, const yard_kd_node *node)
{
    yard_point before = yard_point_minus(near->centre, node->own_low);
    yard_point after = yard_point_minus(node->own_high, near->centre);
    double inset = yard_fmin(yard_fmin(before.x, before.y), yard_fmin(after.x, after.y));
    return remoteness(inset, near->tree->nodes.items[0].widest) < near->bound;
}

/* It goes up from the state's own leaf until no nearer disc can be outside the node, so its time
 * does not grow with the crowd. */
size_t yard_kd_tree_nearest(const yard_kd_tree *tree, size_t state, double range, size_t max,
                            uint32_t *found)
{
    const yard_kd_disc *own = &tree->discs[state];
    const yard_kd_node *nodes = tree->nodes.items;
    const double limit = key_of(remoteness(range + own->radius, 0), 0);
    search near; /* most of its keys are never used, so it is not zeroed */
    near.tree = tree;
    near.centre = own->centre;
    near.self = state;
    near.max = max;
    near.used = 0;
    near.bound = limit;
    for (size_t i = 0; i < max; i++)
        near.keys[i] = limit;
    search_leaf(&near, &nodes[own->leaf]);
    for (uint32_t at = own->leaf; at && may_be_outside(&near, &nodes[at]); at = nodes[at].parent) {
        const yard_kd_node *sibling = &nodes[at % 2 ? at + 1 : at - 1];
        if (node_remoteness(&near, sibling) < near.bound)
            search_below(&near, sibling);
    }
    size_t count = 0;
    for (; count < max && near.keys[count] < limit; count++)
        found[count] = (uint32_t)(bits_of(near.keys[count]) & state_mask);
    return count;
}

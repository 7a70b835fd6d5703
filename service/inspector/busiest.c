#include "service/inspector/busiest.h"

#include <string.h>

enum { TOP = 8 }; /* names from each tally */

void yard_busiest_add(void *tally, yard_bytes name, uint64_t amount)
{
    uint64_t sum =
        amount + (uint64_t)json_integer_value(json_object_getn(tally, name.at, name.size));
    if (amount > 0 && yard_name_valid(name))
        json_object_setn_new(tally, name.at, name.size, json_integer((json_int_t)sum));
}

void yard_busiest_merge(json_t *tally, json_t *more)
{
    for (void *at = json_object_iter(more); at; at = json_object_iter_next(more, at))
        yard_busiest_add(tally, yard_bytes_of(json_object_iter_key(at)),
                         (uint64_t)json_integer_value(json_object_iter_value(at)));
}

/* The names with the highest scores so far, in order, each once. */
typedef struct {
    size_t count, room;
    const char *names[YARD_CLIENT_MEASURES * TOP];
    double scores[YARD_CLIENT_MEASURES * TOP];
} leaders;

static void offer(leaders *top, const char *name, double score)
{
    if (top->count == top->room && score <= top->scores[top->count - 1])
        return;
    for (size_t i = 0; i < top->count; i++)
        if (strcmp(top->names[i], name) == 0)
            return;
    top->count += top->count < top->room;
    size_t at = top->count - 1;
    for (; at > 0 && top->scores[at - 1] < score; at--) {
        top->names[at] = top->names[at - 1];
        top->scores[at] = top->scores[at - 1];
    }
    top->names[at] = name;
    top->scores[at] = score;
}

static leaders top_of(json_t *tally)
{
    leaders top = {.room = TOP};
    for (void *at = json_object_iter(tally); at; at = json_object_iter_next(tally, at))
        offer(&top, json_object_iter_key(at), json_number_value(json_object_iter_value(at)));
    return top;
}

static json_int_t amount_of(const json_t *tally, const char *name)
{
    return json_integer_value(json_object_get(tally, name));
}

/* Rounded up, so that what used any CPU does not show none. */
static json_int_t milliseconds_of(const json_t *tally, const char *name)
{
    return (amount_of(tally, name) + 999) / 1000;
}

/* Each measure gives a client up to 1, in proportion to the highest. The amounts in `slight` are
 * added to the highest, so that leading a measure that is near zero counts for little. */
json_t *yard_busiest_clients(json_t *const tallies[YARD_CLIENT_MEASURES])
{
    static const double slight[YARD_CLIENT_MEASURES] = {
        [YARD_BY_QUEUED] = 100, [YARD_BY_CPU] = 1e6, [YARD_BY_UNREAD] = 16 << 20};
    leaders tops[YARD_CLIENT_MEASURES];
    for (int by = 0; by < YARD_CLIENT_MEASURES; by++)
        tops[by] = top_of(tallies[by]);
    leaders all = {.room = (size_t)YARD_CLIENT_MEASURES * TOP};
    for (const leaders *top = tops; top < tops + YARD_CLIENT_MEASURES; top++) {
        for (size_t i = 0; i < top->count; i++) {
            double score = 0;
            for (int by = 0; by < YARD_CLIENT_MEASURES; by++)
                score += (double)amount_of(tallies[by], top->names[i]) /
                         (tops[by].scores[0] + slight[by]);
            offer(&all, top->names[i], score);
        }
    }
    json_t *clients = json_array();
    for (const char **name = all.names; name < all.names + all.count; name++)
        json_array_append_new(clients,
                              json_pack("{s:s,s:I,s:I,s:I}", "client", *name, "queued",
                                        amount_of(tallies[YARD_BY_QUEUED], *name), "cpu_ms",
                                        milliseconds_of(tallies[YARD_BY_CPU], *name),
                                        "unread_bytes", amount_of(tallies[YARD_BY_UNREAD], *name)));
    return clients;
}

json_t *yard_busiest_worlds(json_t *cpu_us)
{
    leaders top = top_of(cpu_us);
    json_t *worlds = json_array();
    for (const char **name = top.names; name < top.names + top.count; name++)
        json_array_append_new(worlds, json_pack("{s:s,s:I}", "world", *name, "cpu_ms",
                                                milliseconds_of(cpu_us, *name)));
    return worlds;
}

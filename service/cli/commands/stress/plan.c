#include "service/cli/commands/stress/plan.h"

#include <string.h>

#include "maps/base/bytes.h"
#include "maps/world/snapshot.h"

#define DEFAULT_MIX "path=80,reach=10,field=2,edit=8"

enum { MAX_WEIGHT = 1000000, MAX_INSTANCES = 1000000, DEFAULT_S = 10, LONGEST_S = 7 * 86400 };

const char *const yard_stress_kind_names[] = {"path", "reach", "field", "edit"};

const yard_option yard_stress_options[] = {
    {"duration", "SECONDS", "how long to send for [10]"},
    {"requests", "N", "stop after this many requests"},
    {"rate", "N", "requests a second in all; without it, as fast as replies come"},
    {"shards", "N", "simulated shards [4]"},
    {"instances", "N", "forks of the world, which the shards share out [one for each shard]"},
    {"in-flight", "N", "requests that a shard may wait for at once [4]"},
    {"mix", "KIND=N,...", "the kinds' weights [" DEFAULT_MIX "]"},
    {"batch", "N", "queries in each path or reach request [16]"},
    {"size", "N", "the side of the simulated world that is used if none is named [512]"},
    {"profile", "NAME", "the kind of unit [default]"},
    {"json", NULL, "print the report as JSON"},
    YARD_TIMEOUT_OPTION,
    {0},
};

/* Reads "KIND=N", and returns what follows it, or NULL. */
static const char *read_weight(yard_stress_plan *plan, const char *text)
{
    size_t length = strcspn(text, "=");
    for (size_t kind = 0; kind < YARD_STRESS_KINDS && text[length]; kind++) {
        if (!yard_bytes_are((yard_bytes){text, length}, yard_stress_kind_names[kind]))
            continue;
        yard_bytes digits = {text + length + 1, strcspn(text + length + 1, ",")};
        uint64_t weight;
        if (!yard_number_parse(digits, &weight) || weight > MAX_WEIGHT || plan->weights[kind])
            return NULL;
        plan->weights[kind] = (uint32_t)weight;
        plan->total_weight += (uint32_t)weight;
        return digits.at + digits.size;
    }
    return NULL;
}

static bool read_mix(yard_stress_plan *plan, const char *text)
{
    const char *next = read_weight(plan, text);
    while (next && *next)
        next = read_weight(plan, next + 1);
    return (next && plan->total_weight > 0) ||
           !yard_complain("--mix: expected whole weights, not all 0, such as " DEFAULT_MIX);
}

static bool read_count(const yard_call *call, const char *name, yard_number_rule rule,
                       size_t *count)
{
    double number;
    bool ok = yard_call_number(call, name, rule, &number);
    *count = ok ? (size_t)number : 0;
    return ok;
}

static bool read_pace(yard_stress_plan *plan, const yard_call *call)
{
    const double endless = 1e15;
    double default_s = yard_call_option(call, "requests") ? LONGEST_S : DEFAULT_S;
    double seconds;
    double requests;
    if (!yard_call_number(call, "duration",
                          (yard_number_rule){default_s, 0.01, LONGEST_S, "seconds"}, &seconds) ||
        !yard_call_number(call, "requests", (yard_number_rule){endless, 1, 1e12, NULL},
                          &requests) ||
        !yard_call_number(call, "rate", (yard_number_rule){0, 0.01, 1e7, "requests a second"},
                          &plan->rate))
        return false;
    plan->duration_us = (uint64_t)(seconds * 1e6);
    plan->max_requests = (uint64_t)requests;
    return true;
}

bool yard_stress_plan_read(yard_stress_plan *plan, const yard_call *call)
{
    const char *profile = yard_call_option(call, "profile");
    const char *mix = yard_call_option(call, "mix");
    *plan = (yard_stress_plan){.world = call->word_count ? call->words[0] : NULL,
                               .profile = profile ? profile : "default"};
    const yard_number_rule in_flight = {4, 1, YARD_STRESS_MAX_IN_FLIGHT, NULL};
    size_t side;
    if (!read_pace(plan, call) || !read_mix(plan, mix ? mix : DEFAULT_MIX) ||
        !read_count(call, "shards", in_flight, &plan->shards) ||
        !read_count(call, "instances",
                    (yard_number_rule){(double)plan->shards, 1, MAX_INSTANCES, NULL},
                    &plan->instances) ||
        !read_count(call, "in-flight", in_flight, &plan->in_flight) ||
        !read_count(call, "batch", (yard_number_rule){16, 1, 100000, NULL}, &plan->batch) ||
        !read_count(call, "size", (yard_number_rule){512, 16, YARD_MAX_SIDE, NULL}, &side))
        return false;
    plan->side = (int32_t)side;
    if (plan->world && yard_call_option(call, "size"))
        return !yard_complain("--size is for a simulated world; leave out either it or WORLD");
    return plan->shards * plan->in_flight <= YARD_STRESS_MAX_IN_FLIGHT ||
           !yard_complain(
               "--shards times --in-flight is over %d; lower one, or run several at once",
               YARD_STRESS_MAX_IN_FLIGHT);
}

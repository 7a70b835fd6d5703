#include "maps/base/partition_list.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

size_t yard_partition_list_find(const yard_partition_list *list, yard_bytes name)
{
    size_t place = 0;
    while (place < list->count && !yard_bytes_are(name, list->items[place].text))
        place++;
    return place;
}

static const char *add_name(yard_partition_list *list, yard_bytes name)
{
    if (!yard_name_valid(name))
        return "a partition's name is " YARD_NAME_RULE;
    if (list->count == YARD_MAX_PARTITIONS)
        return YARD_TOO_MANY_PARTITIONS;
    yard_partition_name copy = {0};
    memcpy(copy.text, name.at, name.size);
    return YARD_PUSH(*list, copy) ? NULL : "out of memory";
}

/* Leading zeros in the first number set the width of all, as in `game-00~63`. */
static const char *add_range(yard_partition_list *list, yard_bytes first_name, yard_bytes end)
{
    size_t stem = first_name.size;
    while (stem > 0 && isdigit((unsigned char)first_name.at[stem - 1]))
        stem--;
    yard_bytes digits = {first_name.at + stem, first_name.size - stem};
    uint64_t number, last;
    if (!yard_number_parse(digits, &number) || !yard_number_parse(end, &last) || last < number)
        return "a range of partitions runs from a lower number to a higher, as in game-0~63";
    const char *fault = add_name(list, first_name);
    while (!fault && number++ < last) {
        char name[2 * YARD_MAX_NAME];
        snprintf(name, sizeof name, "%.*s%0*" PRIu64, (int)stem, first_name.at, (int)digits.size,
                 number);
        fault = add_name(list, yard_bytes_of(name));
    }
    return fault;
}

const char *yard_partition_list_read(yard_partition_list *list, const char *text)
{
    const char *fault;
    do {
        text += strspn(text, " ");
        size_t size = strcspn(text, ",");
        yard_bytes name = {text, strcspn(text, ",~")};
        fault =
            name.size == size
                ? add_name(list, name)
                : add_range(list, name, (yard_bytes){text + name.size + 1, size - name.size - 1});
        text += size;
    } while (!fault && *text++);
    return fault;
}

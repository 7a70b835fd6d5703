/* An archive's list of nodes (archive.h), which make the trees of terrain and of heights. */
#pragma once
#include "maps/world/archive/stream.h"
#include "maps/world/terrain.h"

/* Adds the tree's nodes that the list lacks, and returns its root's index. */
uint32_t yard_nodes_write(yard_writer *out, const yard_terrain *root);

typedef YARD_ARRAY(struct yard_read_node) yard_read_nodes;

/* Release them whether or not it succeeds. */
void yard_nodes_read(yard_reader *in, yard_read_nodes *nodes);
void yard_nodes_release(yard_read_nodes *nodes);

/* A reference to the tree with this root. If it does not fit such a world, the read fails. */
yard_terrain *yard_nodes_take_terrain(yard_reader *in, const yard_read_nodes *nodes, uint32_t root,
                                      yard_floors floors, yard_rect bounds);
yard_terrain *yard_nodes_take_heights(yard_reader *in, const yard_read_nodes *nodes, uint32_t root,
                                      yard_floors floors, yard_rect bounds);

/* Meshes are read by another program, which has the libraries for them. It is run as
 *
 *   pathyard-bake --piped PATH FLAGS...
 *
 * with the file's content on a standard input that it can map. It answers on standard output with
 * lines of text: "note SENTENCE" for each note, and then either "fault LINE CAUSE", or "world" and
 * the bytes of an exported world. */
#pragma once
#include "maps/formats/source.h"

#define YARD_BAKER "pathyard-bake"
#define YARD_BAKER_PIPED "--piped"

/* Rows of a name, a value and help, for the flags that both programs take. */
/* clang-format off */
#define YARD_SHARED_MAP_OPTIONS                                                                    \
    {"default", "T", "the terrain of all else in the map"},                                        \
    {"grid", "GRID", "square, odd-r, even-r, odd-q or even-q"},                                    \
    {"cell-size", "SIZE", "a cell's width in the game's units [the map's own, or 1; mesh: 0.3]"},  \
    {"offset", "X,Y", "the position of cell 0,0 in the game's units [0,0]"}
#define YARD_MESH_OPTIONS                                                                          \
    {"agent-height", "H", "mesh: the headroom that a cell needs [2]"},                             \
    {"agent-radius", "R", "mesh: that of the profile default; 0 for a navigation mesh [0.6]"},     \
    {"max-climb", "H", "mesh: the highest step [0.9]"},                                            \
    {"max-slope", "DEGREES", "mesh: the steepest ground [45]"},                                    \
    {"min-island", "AREA", "mesh: leave out smaller islands [16 x the radius squared]"},           \
    {"scale", "S", "mesh: scale it about the origin, by S or by X,Y,Z [1]"},                       \
    {"up", "AXIS", "mesh: y or z [y]"},                                                            \
    {"clip", "X0,Z0,X1,Z1", "mesh: bake only this rectangle, as seen from above"},                 \
    {"skip-node", "NAME", "mesh: leave out this node, object or group; may be repeated"},          \
    {"material", "NAME[=T]", "mesh: ground of this material blocks, or is terrain T"},             \
    {"node", "NAME[=T]", "mesh: the same for a node, object or group"}
/* clang-format on */

/* Whether it is OBJ, glTF or GLB, by its content or else by its name. The path may be NULL. */
bool yard_is_mesh(const char *path, const yard_source *source);

/* Runs the baker that is beside this program, or else on PATH, and waits for it. It shares this
 * program's standard error, where it shows its progress. */
bool yard_baker_read(const yard_reading *in, const yard_source *source);

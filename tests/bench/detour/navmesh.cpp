#include "tests/bench/detour/navmesh.h"

#include <DetourCommon.h>
#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <DetourNavMeshQuery.h>
#include <Recast.h>
#include <algorithm>
#include <cmath>
#include <cstring>
#include <ctime>
#include <fstream>
#include <memory>
#include <unordered_map>
#include <vector>

namespace
{

constexpr float cell_height = 0.2F;
constexpr int max_points = 65535;
constexpr int reference_bits = 22; /* for a polygon and its tile together */

using bytes = std::vector<unsigned char>;
template <typename T> using owned = std::unique_ptr<T, void (*)(T *)>;

struct polygon {
    dtPolyRef reference;
    double area_so_far;
    int island;
};

} // namespace

struct navmesh {
    std::vector<bytes> tiles;
    double bake_seconds = 0;
    dtNavMesh mesh;
    std::unique_ptr<dtNavMeshQuery> query;
    dtQueryFilter filter;
    std::vector<polygon> polygons;
    std::vector<dtPolyRef> corridor = std::vector<dtPolyRef>(max_points);
    std::vector<position> points = std::vector<position>(max_points);
};

namespace
{

rcConfig config_for(const level &source, int tile_side)
{
    rcConfig config{};
    config.cs = source.cell_size;
    config.ch = cell_height;
    config.walkableHeight = static_cast<int>(std::ceil(source.agent_height / cell_height - 1e-4F));
    config.walkableClimb = static_cast<int>(source.max_climb / cell_height + 1e-4F);
    config.walkableRadius = static_cast<int>(std::ceil(source.agent_radius / config.cs - 1e-4F));
    config.maxEdgeLen = static_cast<int>(12 / config.cs);
    config.maxSimplificationError = 1.3F;
    config.minRegionArea = 8 * 8;
    config.mergeRegionArea = 20 * 20;
    config.maxVertsPerPoly = DT_VERTS_PER_POLYGON;
    config.detailSampleDist = 6 * config.cs;
    config.detailSampleMaxError = cell_height;
    config.tileSize = tile_side;
    config.borderSize = tile_side ? config.walkableRadius + 3 : 0;
    rcVcopy(config.bmin, &source.min.x);
    rcVcopy(config.bmax, &source.max.x);
    rcCalcGridSize(config.bmin, config.bmax, config.cs, &config.width, &config.height);
    return config;
}

rcConfig config_of_tile(rcConfig config, int column, int row)
{
    if (config.tileSize == 0)
        return config;
    config.width = config.height = config.tileSize + 2 * config.borderSize;
    config.bmin[0] += static_cast<float>(column * config.tileSize - config.borderSize) * config.cs;
    config.bmin[2] += static_cast<float>(row * config.tileSize - config.borderSize) * config.cs;
    config.bmax[0] = config.bmin[0] + static_cast<float>(config.width) * config.cs;
    config.bmax[2] = config.bmin[2] + static_cast<float>(config.height) * config.cs;
    return config;
}

bool find_ground(rcContext *context, const level &source, const rcConfig &config,
                 rcCompactHeightfield &ground)
{
    rcHeightfield solids;
    if (!rcCreateHeightfield(context, solids, config.width, config.height, config.bmin, config.bmax,
                             config.cs, config.ch))
        return false;
    for (const triangle *own = source.triangles; own < source.triangles + source.count; own++)
        if (!rcRasterizeTriangle(
                context, &own->corners[0].x, &own->corners[1].x, &own->corners[2].x,
                own->is_ground ? RC_WALKABLE_AREA : RC_NULL_AREA, solids, config.walkableClimb))
            return false;
    rcFilterLowHangingWalkableObstacles(context, config.walkableClimb, solids);
    if (!source.keeps_ledges)
        rcFilterLedgeSpans(context, config.walkableHeight, config.walkableClimb, solids);
    rcFilterWalkableLowHeightSpans(context, config.walkableHeight, solids);
    return rcBuildCompactHeightfield(context, config.walkableHeight, config.walkableClimb, solids,
                                     ground) &&
           rcErodeWalkableArea(context, config.walkableRadius, ground);
}

bool pack_tile(const level &source, rcPolyMesh &polygons, const rcPolyMeshDetail &detail,
               dtNavMeshCreateParams params, std::vector<bytes> &tiles)
{
    std::fill_n(polygons.flags, polygons.npolys, 1);
    params.verts = polygons.verts;
    params.vertCount = polygons.nverts;
    params.polys = polygons.polys;
    params.polyAreas = polygons.areas;
    params.polyFlags = polygons.flags;
    params.polyCount = polygons.npolys;
    params.nvp = polygons.nvp;
    params.detailMeshes = detail.meshes;
    params.detailVerts = detail.verts;
    params.detailVertsCount = detail.nverts;
    params.detailTris = detail.tris;
    params.detailTriCount = detail.ntris;
    params.walkableHeight = source.agent_height;
    params.walkableRadius = source.agent_radius;
    params.walkableClimb = source.max_climb;
    rcVcopy(params.bmin, polygons.bmin);
    rcVcopy(params.bmax, polygons.bmax);
    params.cs = polygons.cs;
    params.ch = polygons.ch;
    params.buildBvTree = true;
    unsigned char *data;
    int size;
    if (!dtCreateNavMeshData(&params, &data, &size))
        return false;
    tiles.emplace_back(data, data + size);
    dtFree(data);
    return true;
}

bool bake_tile(const level &source, const rcConfig &whole, int column, int row,
               std::vector<bytes> &tiles)
{
    const rcConfig config = config_of_tile(whole, column, row);
    rcContext context(false);
    const owned<rcCompactHeightfield> ground(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
    const owned<rcContourSet> contours(rcAllocContourSet(), rcFreeContourSet);
    const owned<rcPolyMesh> polygons(rcAllocPolyMesh(), rcFreePolyMesh);
    const owned<rcPolyMeshDetail> detail(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
    if (!find_ground(&context, source, config, *ground) ||
        !rcBuildDistanceField(&context, *ground) ||
        !rcBuildRegions(&context, *ground, config.borderSize, config.minRegionArea,
                        config.mergeRegionArea) ||
        !rcBuildContours(&context, *ground, config.maxSimplificationError, config.maxEdgeLen,
                         *contours))
        return false;
    if (contours->nconts == 0)
        return true;
    dtNavMeshCreateParams params{};
    params.tileX = column;
    params.tileY = row;
    return rcBuildPolyMesh(&context, *contours, config.maxVertsPerPoly, *polygons) &&
           rcBuildPolyMeshDetail(&context, *polygons, *ground, config.detailSampleDist,
                                 config.detailSampleMaxError, *detail) &&
           (polygons->npolys == 0 || pack_tile(source, *polygons, *detail, params, tiles));
}

/* It leaves no tiles if it fails. */
void bake_tiles(const level &source, const rcConfig &config, navmesh &made)
{
    const int side = config.tileSize ? config.tileSize : std::max(config.width, config.height);
    const std::clock_t began = std::clock();
    for (int row = 0; row * side < config.height; row++)
        for (int column = 0; column * side < config.width; column++)
            if (!bake_tile(source, config, column, row, made.tiles))
                return made.tiles.clear();
    made.bake_seconds = static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC;
}

bool read_tiles(const char *path, navmesh &made)
{
    std::ifstream in(path, std::ios::binary);
    if (!in.read(reinterpret_cast<char *>(&made.bake_seconds), sizeof made.bake_seconds))
        return false;
    for (std::streamsize size; in.read(reinterpret_cast<char *>(&size), sizeof size);) {
        made.tiles.emplace_back(size);
        in.read(reinterpret_cast<char *>(made.tiles.back().data()), size);
    }
    return true;
}

void write_tiles(const char *path, const navmesh &made)
{
    std::ofstream out(path, std::ios::binary);
    out.write(reinterpret_cast<const char *>(&made.bake_seconds), sizeof made.bake_seconds);
    for (const bytes &tile : made.tiles) {
        const auto size = static_cast<std::streamsize>(tile.size());
        out.write(reinterpret_cast<const char *>(&size), sizeof size);
        out.write(reinterpret_cast<const char *>(tile.data()), size);
    }
}

bool join_tiles(const rcConfig &config, navmesh &made)
{
    dtNavMeshParams params{};
    rcVcopy(params.orig, config.bmin);
    params.tileWidth = params.tileHeight =
        config.cs * static_cast<float>(config.tileSize ? config.tileSize
                                                       : std::max(config.width, config.height) + 1);
    params.maxTiles = static_cast<int>(dtNextPow2(static_cast<unsigned>(made.tiles.size())));
    params.maxPolys = (1 << reference_bits) / params.maxTiles;
    if (dtStatusFailed(made.mesh.init(&params)))
        return false;
    return std::all_of(made.tiles.begin(), made.tiles.end(), [&](bytes &tile) {
        return dtStatusSucceed(
            made.mesh.addTile(tile.data(), static_cast<int>(tile.size()), 0, 0, nullptr));
    });
}

void list_polygons(navmesh &made)
{
    const dtNavMesh &mesh = made.mesh;
    double area = 0;
    for (int number = 0; number < mesh.getMaxTiles(); number++) {
        const dtMeshTile *tile = mesh.getTile(number);
        for (int i = 0; tile->header && i < tile->header->polyCount; i++) {
            const unsigned short *corners = tile->polys[i].verts;
            for (int last = 2; last < tile->polys[i].vertCount; last++)
                area += std::fabs(dtTriArea2D(&tile->verts[3 * corners[0]],
                                              &tile->verts[3 * corners[last - 1]],
                                              &tile->verts[3 * corners[last]]));
            made.polygons.push_back(
                {mesh.getPolyRefBase(tile) | static_cast<dtPolyRef>(i), area, 0});
        }
    }
}

void find_islands(navmesh &made)
{
    std::unordered_map<dtPolyRef, int> islands;
    for (polygon &own : made.polygons) {
        const auto known = islands.emplace(own.reference, static_cast<int>(islands.size()));
        own.island = known.first->second;
        for (std::vector<dtPolyRef> open(known.second, own.reference); !open.empty();) {
            const dtMeshTile *tile;
            const dtPoly *shape;
            made.mesh.getTileAndPolyByRefUnsafe(open.back(), &tile, &shape);
            open.pop_back();
            for (unsigned i = shape->firstLink; i != DT_NULL_LINK; i = tile->links[i].next)
                if (islands.emplace(tile->links[i].ref, own.island).second)
                    open.push_back(tile->links[i].ref);
        }
    }
}

} // namespace

navmesh *navmesh_bake(const level *source, int tile_side, const char *cache)
{
    const rcConfig config = config_for(*source, tile_side);
    auto made = std::make_unique<navmesh>();
    if (!cache || !read_tiles(cache, *made)) {
        bake_tiles(*source, config, *made);
        if (cache)
            write_tiles(cache, *made);
    }
    if (made->tiles.empty() || !join_tiles(config, *made))
        return nullptr;
    list_polygons(*made);
    find_islands(*made);
    navmesh_set_nodes(made.get(), max_points);
    return made.release();
}

void navmesh_destroy(navmesh *mesh)
{
    delete mesh;
}

size_t navmesh_bytes(const navmesh *mesh)
{
    size_t sum = 0;
    for (const bytes &tile : mesh->tiles)
        sum += tile.size();
    return sum;
}

double navmesh_bake_seconds(const navmesh *mesh)
{
    return mesh->bake_seconds;
}

int navmesh_point(navmesh *mesh, const double shares[3], position *point)
{
    const double area = shares[0] * mesh->polygons.back().area_so_far;
    const polygon &own =
        *std::partition_point(mesh->polygons.begin(), mesh->polygons.end() - 1,
                              [&](const polygon &other) { return other.area_so_far <= area; });
    const dtMeshTile *tile;
    const dtPoly *shape;
    mesh->mesh.getTileAndPolyByRefUnsafe(own.reference, &tile, &shape);
    float corners[3 * DT_VERTS_PER_POLYGON];
    float areas[DT_VERTS_PER_POLYGON];
    for (int i = 0; i < shape->vertCount; i++)
        dtVcopy(&corners[3 * i], &tile->verts[3 * shape->verts[i]]);
    dtRandomPointInConvexPoly(corners, shape->vertCount, areas, static_cast<float>(shares[1]),
                              static_cast<float>(shares[2]), &point->x);
    mesh->query->getPolyHeight(own.reference, &point->x, &point->y);
    return own.island;
}

void navmesh_set_nodes(navmesh *mesh, int nodes)
{
    /* A query object never gives nodes back. */
    mesh->query = std::make_unique<dtNavMeshQuery>();
    if (dtStatusFailed(mesh->query->init(&mesh->mesh, nodes)))
        throw std::bad_alloc();
}

size_t navmesh_path(navmesh *mesh, position from, position to, const position **points,
                    bool *is_partial)
{
    static const float reach[3] = {2, 4, 2};
    const dtNavMeshQuery &query = *mesh->query;
    dtPolyRef first = 0;
    dtPolyRef last = 0;
    position start;
    position goal;
    int polygons = 0;
    int count = 0;
    query.findNearestPoly(&from.x, reach, &mesh->filter, &first, &start.x);
    query.findNearestPoly(&to.x, reach, &mesh->filter, &last, &goal.x);
    query.findPath(first, last, &start.x, &goal.x, &mesh->filter, mesh->corridor.data(), &polygons,
                   max_points);
    *is_partial = polygons == 0 || mesh->corridor[static_cast<size_t>(polygons) - 1] != last;
    if (polygons > 0)
        query.findStraightPath(&start.x, &goal.x, mesh->corridor.data(), polygons,
                               &mesh->points[0].x, nullptr, nullptr, &count, max_points);
    *points = mesh->points.data();
    return static_cast<size_t>(count);
}

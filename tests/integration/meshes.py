"""Small simulated levels, written as OBJ, glTF and GLB. Faces are quads, and y is up."""

import base64
import json
import struct


def slab(x0, z0, x1, z1, y0, y1=None):
    """Ground that rises from y0 to y1 along x."""
    y1 = y0 if y1 is None else y1
    return [[(x0, y0, z0), (x0, y0, z1), (x1, y1, z1), (x1, y1, z0)]]


def box(x0, z0, x1, z1, y0, y1):
    ring = [(x0, z0), (x1, z0), (x1, z1), (x0, z1)]
    sides = [
        [(a, y0, b), (a, y1, b), (c, y1, d), (c, y0, d)]
        for (a, b), (c, d) in zip(ring, ring[1:] + ring[:1])
    ]
    return slab(x0, z0, x1, z1, y1) + [slab(x0, z0, x1, z1, y0)[0][::-1]] + sides


def bridge():
    """30 x 21 m of ground. A slope from x = 3 leads up to a deck 4 m high, from x = 12 to 27."""
    return slab(0, 0, 30, 21, 0) + slab(3, 9, 12, 12, 0, 4) + slab(12, 9, 27, 12, 4)


def moved(faces, move):
    return [[move(*corner) for corner in face] for face in faces]


def obj(*parts):
    """Each part is faces, or a line of text."""
    lines, count = [], 0
    for part in parts:
        if isinstance(part, str):
            lines.append(part)
            continue
        for face in part:
            lines += ["v %r %r %r" % corner for corner in face]
            lines.append("f " + " ".join(str(count + i + 1) for i in range(len(face))))
            count += len(face)
    return "\n".join(lines) + "\n"


def gltf(meshes, nodes=None, roots=None):
    """The document and its buffer. `meshes` maps each one's material to its faces."""
    document = {"asset": {"version": "2.0"}, "scene": 0, "accessors": [], "bufferViews": []}
    document["materials"] = [{"name": name} for name in meshes]
    document["meshes"], data = [], b""

    def add(values, code, **accessor):
        nonlocal data
        packed = struct.pack(f"<{len(values)}{code}", *values)
        view = {"buffer": 0, "byteOffset": len(data), "byteLength": len(packed)}
        document["bufferViews"].append(view)
        document["accessors"].append({"bufferView": len(document["accessors"]), **accessor})
        data += packed
        return len(document["accessors"]) - 1

    for material, faces in enumerate(meshes.values()):
        numbers = [number for face in faces for corner in face for number in corner]
        order = [4 * i + corner for i in range(len(faces)) for corner in (0, 1, 2, 0, 2, 3)]
        positions = add(numbers, "f", componentType=5126, type="VEC3", count=4 * len(faces))
        indices = add(order, "I", componentType=5125, type="SCALAR", count=len(order))
        part = {"attributes": {"POSITION": positions}, "indices": indices, "material": material}
        document["meshes"].append({"primitives": [part]})
    document["nodes"] = nodes or [{"mesh": i} for i in range(len(meshes))]
    document["scenes"] = [{"nodes": roots or list(range(len(document["nodes"])))}]
    document["buffers"] = [{"byteLength": len(data)}]
    return document, data


def with_uri(document, uri):
    return json.dumps({**document, "buffers": [{**document["buffers"][0], "uri": uri}]})


def embedded(document, data):
    return with_uri(
        document, "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    )


def glb(document, data):
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(data), b"BIN") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks

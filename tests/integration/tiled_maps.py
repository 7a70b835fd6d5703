"""Small Tiled maps for tests. Each is described once, as Tiled's JSON, and written either way."""

import base64
import gzip
import json
import struct
import zlib
from xml.etree.ElementTree import Element, SubElement, tostring

FLIP_X, FLIP_Y, TRANSPOSE, TURN_120 = 1 << 31, 1 << 30, 1 << 29, 1 << 28


def zstd(data):
    """A frame of one block that is stored as it is."""
    return b"\x28\xb5\x2f\xfd\x00\x50" + (len(data) << 3 | 1).to_bytes(3, "little") + data


PACKERS = {"": bytes, "gzip": gzip.compress, "zlib": zlib.compress, "zstd": zstd}


def block(rows, **fields):
    return {"width": len(rows[0]), "height": len(rows), "data": sum(rows, []), **fields}


def tiles(name, rows, **fields):
    return block(rows, type="tilelayer", name=name, **fields)


def packed(layer, compression):
    data = PACKERS[compression](struct.pack(f"<{len(layer['data'])}I", *layer["data"]))
    text = base64.b64encode(data).decode()
    return {**layer, "encoding": "base64", "compression": compression, "data": text}


def objects(name, *items, **fields):
    numbered = [{"id": number, **item} for number, item in enumerate(items, 1)]
    return {"type": "objectgroup", "name": name, "objects": numbered, **fields}


def group(name, *layers, **fields):
    return {"type": "group", "name": name, "layers": list(layers), **fields}


def box(x, y, width, height, **fields):
    return {"x": x, "y": y, "width": width, "height": height, **fields}


def points(*pairs):
    return [{"x": x, "y": y} for x, y in pairs]


def properties(**values):
    """A list is a list property, and a pair is a class's name and the members that are set."""
    return [{"name": name, **_typed(value)} for name, value in values.items()]


def _typed(value):
    if isinstance(value, list):
        return {"type": "list", "value": [_typed(item) for item in value]}
    if isinstance(value, tuple):
        return {"type": "class", "propertytype": value[0], "value": value[1]}
    return {"value": value}


def project(**classes):
    types = [{"name": name, "type": "class", "members": list_} for name, list_ in classes.items()]
    return json.dumps({"propertyTypes": types}).replace("propertytype", "propertyType")


def tileset(*described, size=(10, 10), **fields):
    numbered = [{"id": number, **tile} for number, tile in enumerate(described)]
    return {"name": "set", "tilewidth": size[0], "tileheight": size[1], "tiles": numbered, **fields}


def tiled(width, height, *layers, **fields):
    """Its cells are 10 pixels a side."""
    usual = {"type": "map", "orientation": "orthogonal", "tilewidth": 10, "tileheight": 10}
    return {**usual, "width": width, "height": height, "layers": list(layers), **fields}


def as_xml(node, tag="map", tile_elements=False):
    return tostring(_element(tag, node, tile_elements), encoding="unicode")


def _spell(value):
    return str(value).lower() if isinstance(value, bool) else str(value)


def _write_tiles(holder, data, tile_elements):
    if isinstance(data, str):
        holder.text = f"\n   {data}\n"
    elif tile_elements:
        for gid in data:
            SubElement(holder, "tile", {"gid": str(gid)} if gid else {})
    else:
        holder.text = ",\n".join(map(str, data))


def _write_data(element, layer, tile_elements):
    coding = {key: layer[key] for key in ("encoding", "compression") if layer.get(key)}
    data = SubElement(element, "data", coding or ({} if tile_elements else {"encoding": "csv"}))
    _write_tiles(data, layer.get("data", []), tile_elements)
    for chunk in layer.get("chunks", []):
        place = {key: str(chunk[key]) for key in ("x", "y", "width", "height")}
        _write_tiles(SubElement(data, "chunk", place), chunk["data"], tile_elements)


def _element(tag, node, tile_elements):
    element = Element(tag)
    for key, value in node.items():
        if key in ("data", "chunks"):
            _write_data(element, node, tile_elements)
        elif key in ("polygon", "polyline"):
            SubElement(element, key, points=" ".join(f"{p['x']},{p['y']}" for p in value))
        elif key in ("ellipse", "point"):
            SubElement(element, key)
        elif key == "properties":
            SubElement(element, key).extend(_element("property", p, False) for p in value)
        elif key == "value" and isinstance(value, list):
            element.extend(_element("item", item, False) for item in value)
        elif key == "value" and isinstance(value, dict):
            element.extend(_element(tag, {"properties": properties(**value)}, False))
        elif key == "layers":
            for layer in value:
                element.append(_element(layer["type"].removeprefix("tile"), layer, tile_elements))
        elif isinstance(value, list):
            element.extend(_element(key[:-1], item, False) for item in value)
        elif isinstance(value, dict):
            element.append(_element(key, value, False))
        else:
            element.set(key, str(int(value)) if key == "infinite" else _spell(value))
    return element

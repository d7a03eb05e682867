"""Run by Kiln inside Blender, on the open file, which it never saves. The argument after "--" is a folder to fill.

It writes scene.glb, with what Blender knows of each lamp in that light's extras; facts.json; and Cycles' pictures of
a world or of materials that the exporter cannot read. src/read/blend/ makes a scene of them.
"""

import json
import math
import re
import sys
from pathlib import Path

import bpy

# Shaders that the glTF exporter does not read, and the inputs that make a Principled BSDF stand in for each.
STAND_INS = {
    "BSDF_DIFFUSE": {"Roughness": 1},
    "BSDF_GLOSSY": {"Metallic": 1},
    "BSDF_GLASS": {"Transmission": 1, "Transmission Weight": 1},
}
SWATCH_PIXELS = 16


def describe(node):
    """A shader node, and all that feeds it, as plain data."""

    def value(socket):
        if socket.is_linked:
            return describe(socket.links[0].from_node)
        default = getattr(socket, "default_value", None)
        return list(default) if hasattr(default, "__len__") else default

    facts = {"type": node.type, "inputs": {socket.name: value(socket) for socket in node.inputs}}
    if node.type == "TEX_IES" and node.mode == "INTERNAL":
        facts["text"] = node.ies and node.ies.as_string()
    elif node.type == "TEX_IES":
        facts["file"] = bpy.path.abspath(node.filepath, library=node.id_data.library)
    return facts


def shader_of(owner):
    output = owner and owner.use_nodes and owner.node_tree.get_output_node("CYCLES")
    return output.inputs["Surface"].links[0].from_node if output and output.inputs["Surface"].is_linked else None


def upstream(node):
    """A node and all that feed it, the nearest first."""
    nodes = [node] if node else []
    for each in nodes:
        nodes += dict.fromkeys(link.from_node for s in each.inputs for link in s.links if link.from_node not in nodes)
    return nodes


def needs_swatch(material):
    """Whether it is more than one shader whose colours are values or images. Vertex colours would not show in a swatch."""
    nodes = upstream(shader_of(material))
    if not nodes or missing_images(material) or any(node.type in ("VERTEX_COLOR", "ATTRIBUTE") for node in nodes):
        return False
    inputs = [s for s in nodes[0].inputs if re.match("(Base )?Color|Emission|Strength|Alpha|Transmission( W|$)", s.name)]
    is_plain = all(link.from_node.type in ("TEX_IMAGE", "RGB", "VALUE") for s in inputs for link in s.links)
    return not (is_plain and nodes[0].type in ("BSDF_PRINCIPLED", "EMISSION", *STAND_INS))


def missing_images(owner):
    images = [node.image for node in upstream(shader_of(owner)) if getattr(node, "image", None)]
    paths = [bpy.path.abspath(i.filepath, library=i.library) for i in images if i.source == "FILE" and not i.packed_file]
    return [path for path in paths if not Path(path).is_file()]


def make_principled(material):
    nodes = upstream(shader_of(material))
    old = next((n for n in nodes if n.type == "BSDF_DIFFUSE" or (n == nodes[0] and n.type in STAND_INS)), None)
    if not old or any(node.type == "BSDF_PRINCIPLED" for node in nodes):
        return
    new, links = material.node_tree.nodes.new("ShaderNodeBsdfPrincipled"), material.node_tree.links
    for socket in old.inputs:
        twin = new.inputs.get("Base Color" if socket.name == "Color" else socket.name)
        if twin and socket.is_linked:
            links.new(socket.links[0].from_socket, twin)
        elif twin:
            twin.default_value = socket.default_value
    for name, value in STAND_INS[old.type].items():
        if name in new.inputs:
            new.inputs[name].default_value = value
    links.new(new.outputs[0], old.outputs[0].links[0].to_socket)


def tag(lamp):
    names = "type energy shadow_soft_size angle spot_size spot_blend shape size size_y spread".split()
    facts = {name: getattr(lamp, name) for name in names if hasattr(lamp, name)}
    shader = shader_of(lamp)
    # Since 4.5, a lamp also has a temperature and an exposure.
    color = zip(lamp.color, lamp.temperature_color if getattr(lamp, "use_temperature", False) else (1, 1, 1))
    facts["color"] = [own * warmth * 2 ** getattr(lamp, "exposure", 0) for own, warmth in color]
    facts.update(is_portal=lamp.cycles.is_portal, shader=shader and describe(shader))
    facts["shadows"] = getattr(lamp.cycles, "cast_shadow", lamp.use_shadow)
    lamp["kiln_lamp"] = json.dumps(facts)
    # The exporter need only place it, and it leaves area lamps out.
    lamp.use_nodes, lamp.energy, lamp.type = False, 1, "SPOT"


def show_as_rendered(layer, is_off=False):
    """The exporter takes what the viewport evaluates, and misses collections that are excluded or within disabled ones."""
    is_off = is_off or layer.collection.hide_render
    if layer.collection != scene.collection:
        layer.collection.hide_render, layer.collection.hide_viewport = is_off or layer.exclude, False
    for child in layer.children:
        show_as_rendered(child, is_off)


def realize_instances(tree):
    """The exporter drops what geometry nodes instance."""
    for link in [link for link in tree.links if link.to_node.type == "GROUP_OUTPUT" and link.to_socket.type == "GEOMETRY"]:
        source, target, node = link.from_socket, link.to_socket, tree.nodes.new("GeometryNodeRealizeInstances")
        tree.links.new(source, node.inputs[0])
        tree.links.new(node.outputs[0], target)


def make_studio(world, width, height):
    """An empty scene for Cycles, with a camera."""
    studio = bpy.data.scenes.new("studio")
    studio.world, studio.camera = world, bpy.data.objects.new("studio", bpy.data.cameras.new("studio"))
    studio.cycles.samples, studio.cycles.filter_width = 8, 1
    studio.cycles.use_denoising = studio.cycles.use_adaptive_sampling = False
    studio.render.engine, studio.render.resolution_x, studio.render.resolution_y = "CYCLES", width, height
    studio.render.image_settings.file_format = "OPEN_EXR"
    return studio


def render(studio, name):
    bpy.ops.render.render(scene=studio.name)
    bpy.data.images["Render Result"].save_render(str(folder / name), scene=studio)


def render_world(world):
    """Any world, as the equirectangular picture that would light the scene in the same way."""
    for link in [link for link in world.node_tree.links if link.from_socket.name == "Is Camera Ray"]:
        socket = link.to_socket
        world.node_tree.links.remove(link)
        socket.default_value = 0
    world.cycles.sampling_method = "NONE"
    studio = make_studio(world, 1024, 512)
    studio.camera.rotation_euler, lens = (math.pi / 2, 0, -math.pi / 2), studio.camera.data
    lens.type = "PANO"
    (lens if hasattr(lens, "panorama_type") else lens.cycles).panorama_type = "EQUIRECTANGULAR"
    render(studio, "world.exr")


def render_swatches(materials):
    """A row of 2 m squares, seen from above: in the dark, under a white sky, and with that sky below them too."""
    count, mesh, sky = len(materials), bpy.data.meshes.new("studio"), bpy.data.worlds.new("studio")
    corners = [(0, 0), (1, 0), (1, 1), (0, 1)]
    points = [(2 * (i + u) - count, 2 * v - 1, -1) for i in range(count) for u, v in corners]
    mesh.from_pydata(points, [], [range(4 * i, 4 * i + 4) for i in range(count)])
    mesh.uv_layers.new()
    for face, material in zip(mesh.polygons, materials):
        mesh.materials.append(material)
        face.material_index = face.index
    studio = make_studio(sky, SWATCH_PIXELS * count, SWATCH_PIXELS)
    studio.camera.data.type, studio.camera.data.ortho_scale = "ORTHO", 2 * count
    studio.collection.objects.link(bpy.data.objects.new("studio", mesh))
    sky.use_nodes = True
    tree = sky.node_tree
    place, height, is_sky = (tree.nodes.new("ShaderNode" + kind) for kind in ("TexCoord", "SeparateXYZ", "Math"))
    is_sky.operation = "GREATER_THAN"
    tree.links.new(place.outputs["Generated"], height.inputs[0])
    tree.links.new(height.outputs["Z"], is_sky.inputs[0])
    tree.links.new(is_sky.outputs[0], shader_of(sky).inputs["Color"])
    for name, horizon in (("dark", 2), ("above", 0), ("around", -2)):
        is_sky.inputs[1].default_value = horizon
        render(studio, name + ".exr")


folder, scene = Path(sys.argv[-1]), bpy.context.scene
swatches = [material for material in bpy.data.materials if material.users and needs_swatch(material)]
if swatches:
    render_swatches(swatches)
show_as_rendered(bpy.context.view_layer.layer_collection)
modifiers = [modifier for thing in bpy.data.objects for modifier in thing.modifiers]
for tree in {modifier.node_group for modifier in modifiers if modifier.type == "NODES"} - {None}:
    realize_instances(tree)
for modifier in modifiers:
    modifier.show_viewport = modifier.show_render
for thing in bpy.data.objects:
    thing.hide_viewport = False
    thing.hide_render |= thing.type == "MESH" and not (thing.visible_camera or thing.visible_diffuse or thing.visible_shadow)
for material in bpy.data.materials:
    make_principled(material)
for lamp in bpy.data.lights:
    tag(lamp)
options = dict(export_lights=True, export_cameras=True, export_extras=True, export_apply=True, export_current_frame=True)
bpy.ops.export_scene.gltf(filepath=str(folder / "scene.glb"), use_renderable=True, use_active_scene=True, **options)

world, shader = scene.world, shader_of(scene.world)
if shader and (shader.type != "BACKGROUND" or any(socket.is_linked for socket in shader.inputs)):
    render_world(world)
    sky = "image"
elif shader:
    sky = [shader.inputs["Strength"].default_value * part for part in shader.inputs["Color"].default_value[:3]]
else:
    sky = list(world.color) if world and not world.use_nodes else [0, 0, 0]
facts = {
    "version": list(bpy.app.version),
    "camera": scene.camera and scene.camera.name,
    "world": world and {"name": world.name, "sky": sky, "missing": missing_images(world)},
    "missing": [[material.name, path] for material in bpy.data.materials for path in missing_images(material)],
    "swatches": [{"name": m.name, "nodes": [node.type for node in upstream(shader_of(m))]} for m in swatches],
    "hidden": [thing.name for thing in bpy.data.objects if thing.hide_render],
    "shadowless": [thing.name for thing in bpy.data.objects if not thing.visible_shadow],
    "files": bpy.utils.blend_paths(absolute=True),
}
(folder / "facts.json").write_text(json.dumps(facts), encoding="utf-8")

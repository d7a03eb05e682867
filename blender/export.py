"""Run by Kiln inside Blender, on the open file, which it never saves. The argument after "--" is a folder to fill.

It writes scene.glb, with what Blender knows of each lamp in that light's extras; facts.json; and, for a world that is
more than a colour, world.exr. src/read/blend/ turns them into Kiln's units.
"""

import json
import math
import sys
from pathlib import Path

import bpy

# Shaders that the glTF exporter does not read, and the inputs that make a Principled BSDF stand in for each.
STAND_INS = {
    "BSDF_DIFFUSE": {"Roughness": 1},
    "BSDF_GLOSSY": {"Metallic": 1},
    "BSDF_GLASS": {"Transmission": 1, "Transmission Weight": 1},
}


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


def make_principled(material):
    old = shader_of(material)
    if not old or old.type not in STAND_INS:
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
    facts.update(color=list(lamp.color), is_portal=lamp.cycles.is_portal, shader=shader and describe(shader))
    lamp["kiln_lamp"] = json.dumps(facts)
    # The exporter need only place it, and it leaves area lamps out.
    lamp.use_nodes, lamp.energy, lamp.type = False, 1, "SPOT"


def render_world(world, file):
    """Any world, as the equirectangular picture that would light the scene in the same way."""
    for link in [link for link in world.node_tree.links if link.from_socket.name == "Is Camera Ray"]:
        socket = link.to_socket
        world.node_tree.links.remove(link)
        socket.default_value = 0
    empty = bpy.data.scenes.new("world")
    lens = bpy.data.cameras.new("world")
    empty.world, empty.camera = world, bpy.data.objects.new("world", lens)
    empty.camera.rotation_euler = (math.pi / 2, 0, -math.pi / 2)
    lens.type = "PANO"
    (lens if hasattr(lens, "panorama_type") else lens.cycles).panorama_type = "EQUIRECTANGULAR"
    world.cycles.sampling_method = "NONE"
    empty.cycles.samples, empty.cycles.filter_width = 8, 1
    empty.cycles.use_denoising = empty.cycles.use_adaptive_sampling = False
    render = empty.render
    render.engine, render.resolution_x, render.resolution_y = "CYCLES", 1024, 512
    render.image_settings.file_format = "OPEN_EXR"
    bpy.ops.render.render(scene=empty.name)
    bpy.data.images["Render Result"].save_render(str(file), scene=empty)


folder, scene = Path(sys.argv[-1]), bpy.context.scene
for material in bpy.data.materials:
    make_principled(material)
for lamp in bpy.data.lights:
    tag(lamp)
options = dict(export_lights=True, export_cameras=True, export_extras=True, export_apply=True)
bpy.ops.export_scene.gltf(filepath=str(folder / "scene.glb"), use_renderable=True, use_active_scene=True, **options)

world, shader = scene.world, shader_of(scene.world)
if shader and (shader.type != "BACKGROUND" or any(socket.is_linked for socket in shader.inputs)):
    render_world(world, folder / "world.exr")
    sky = "image"
elif shader:
    sky = [shader.inputs["Strength"].default_value * part for part in shader.inputs["Color"].default_value[:3]]
else:
    sky = list(world.color) if world and not world.use_nodes else [0, 0, 0]
facts = {
    "version": list(bpy.app.version),
    "camera": scene.camera and scene.camera.name,
    "world": world and {"name": world.name, "sky": sky},
    "files": bpy.utils.blend_paths(absolute=True),
}
(folder / "facts.json").write_text(json.dumps(facts), encoding="utf-8")

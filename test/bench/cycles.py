"""Bakes a Kiln bake's scene.glb with Cycles, into the same atlas layout. cycles.js runs this in Blender 3.4.

Arguments after "--": the bake's folder, the sample count, and a file to write.
The file gets RGB irradiance in lux, as 32-bit floats, row by row from the top. A radiance of 1 stands for 1 cd/m².
"""

import json
import math
import sys
import time
from pathlib import Path

import bpy
import numpy
from mathutils import Vector

# Blender 3.4's glTF importer uses this alias, which NumPy 1.24 dropped.
numpy.bool = bool

# At an albedo of 0.9, a millionth of the light is left after this many. Russian roulette ends most paths far sooner.
BOUNCES = 128
MARGIN_TEXELS = 8
# Cycles finds the light on a surface by dividing by its colour, so none may be quite black.
LEAST_ALBEDO, GREATEST_ALBEDO = 0.001, 0.99


def z_up(vector):
    x, y, z = vector
    return Vector((x, -z, y))


def add_node(tree, kind, inputs, **properties):
    """Adds a shader node. Each of its inputs, by name or index, is a value or another node's output."""
    node = tree.nodes.new("ShaderNode" + kind)
    for name, value in properties.items():
        setattr(node, name, value)
    for key, value in inputs.items():
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, node.inputs[key])
        else:
            node.inputs[key].default_value = value
    return node


def empty_tree(owner):
    owner.use_nodes = True
    owner.node_tree.nodes.clear()
    return owner.node_tree


def import_mesh(file):
    """Gives the scene as one object. Blender bakes objects in turn, and each one's margin would cover the others."""
    bpy.ops.import_scene.gltf(filepath=str(file))
    meshes = [thing for thing in bpy.context.scene.objects if thing.type == "MESH"]
    for thing in bpy.context.scene.objects:
        thing.select_set(thing in meshes)
    bpy.context.view_layer.objects.active = meshes[0]
    if len(meshes) > 1:
        bpy.ops.object.join()
    return meshes[0].data


def make_diffuse(material, target):
    """Makes a material purely diffuse with a black back, and has it bake into the image `target`."""
    color = [min(max(channel, LEAST_ALBEDO), GREATEST_ALBEDO) for channel in material["kiln"]["color"]]
    emission = list(material["kiln"]["emission"])
    tree = empty_tree(material)
    front = add_node(tree, "BsdfDiffuse", {"Color": (*color, 1)}).outputs[0]
    if any(emission):
        glow = add_node(tree, "Emission", {"Color": (*emission, 1)}).outputs[0]
        front = add_node(tree, "AddShader", {0: front, 1: glow}).outputs[0]
    back = add_node(tree, "NewGeometry", {}).outputs["Backfacing"]
    add_node(tree, "OutputMaterial", {"Surface": add_node(tree, "MixShader", {0: back, 1: front}).outputs[0]})
    tree.nodes.active = add_node(tree, "TexImage", {}, image=target)


def shape_cone(lamp, light):
    """Gives a spot the falloff of KHR_lights_punctual, in place of Blender's own."""
    inner, outer = (math.radians(light[key]) for key in ("innerAngle", "outerAngle"))
    lamp.spot_size, lamp.spot_blend = 2 * outer, 0
    tree = empty_tree(lamp)
    ray = add_node(tree, "NewGeometry", {}).outputs["Incoming"]
    cosine = add_node(tree, "VectorMath", {0: ray, 1: z_up(light["direction"])}, operation="DOT_PRODUCT")
    edges = {1: math.cos(outer), 2: max(math.cos(inner), math.cos(outer) + 1e-4)}
    ramp = add_node(tree, "MapRange", {0: cosine.outputs["Value"], **edges}).outputs[0]
    cone = add_node(tree, "Math", {0: ramp, 1: ramp}, operation="MULTIPLY").outputs[0]
    # Blender 3.4's spot is a disc that faces along its axis, so it dims by the cosine too.
    strength = add_node(tree, "Math", {0: cone, 1: cosine.outputs["Value"]}, operation="DIVIDE").outputs[0]
    glow = add_node(tree, "Emission", {"Color": (1, 1, 1, 1), "Strength": strength})
    add_node(tree, "OutputLight", {"Surface": glow.outputs[0]})


def add_lamp(light):
    lamp = bpy.data.lights.new(light["kind"], light["kind"].upper())
    holder = bpy.data.objects.new(lamp.name, lamp)
    bpy.context.scene.collection.objects.link(holder)
    if light["kind"] == "sun":
        power = light["irradiance"]
        lamp.angle = math.radians(light["angle"])
    else:
        power = [4 * math.pi * candela for candela in light["intensity"]]
        lamp.shadow_soft_size = light["radius"]
        holder.location = z_up(light["position"])
    lamp.energy = max(power)
    lamp.color = [channel / (max(power) or 1) for channel in power]
    if "direction" in light:
        holder.rotation_euler = z_up(light["direction"]).to_track_quat("-Z", "Y").to_euler()
    if light["kind"] == "spot":
        shape_cone(lamp, light)


def add_sky(skies):
    radiance = [sum(sky["radiance"][channel] for sky in skies) for channel in range(3)]
    bpy.context.scene.world = bpy.data.worlds.new("sky")
    tree = empty_tree(bpy.context.scene.world)
    add_node(tree, "OutputWorld", {"Surface": add_node(tree, "Background", {"Color": (*radiance, 1)}).outputs[0]})


def set_up_cycles(samples):
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.render.threads_mode = "AUTO"
    cycles = scene.cycles
    cycles.samples = samples
    cycles.max_bounces = cycles.diffuse_bounces = BOUNCES
    cycles.sample_clamp_direct = cycles.sample_clamp_indirect = cycles.light_sampling_threshold = 0
    cycles.use_adaptive_sampling = cycles.use_denoising = False


def main(folder, samples, output):
    record = json.loads(Path(folder, "lightmap.json").read_text(encoding="utf-8"))
    width, height = record["atlases"][0]["width"], record["atlases"][0]["height"]
    bpy.ops.wm.read_factory_settings(use_empty=True)
    mesh = import_mesh(Path(folder, "scene.glb"))
    mesh.uv_layers.active_index = 1
    image = bpy.data.images.new("atlas", width, height, float_buffer=True, is_data=True)
    for material in mesh.materials:
        make_diffuse(material, image)
    add_sky([light for light in record["lights"] if light["kind"] == "sky"])
    for light in record["lights"]:
        if light["kind"] != "sky":
            add_lamp(light)
    set_up_cycles(int(samples))

    start = time.perf_counter()
    bpy.ops.object.bake(type="DIFFUSE", pass_filter={"DIRECT", "INDIRECT"}, margin=MARGIN_TEXELS, margin_type="EXTEND")
    print(f"bake seconds: {time.perf_counter() - start}")

    # Blender's rows run from the bottom, and hold the radiance of a white surface.
    pixels = numpy.empty(width * height * 4, numpy.float32)
    image.pixels.foreach_get(pixels)
    (pixels.reshape(height, width, 4)[::-1, :, :3] * math.pi).astype(numpy.float32).tofile(output)


main(*sys.argv[sys.argv.index("--") + 1 :])

# Writes lamps.blend in `folder`: a grey floor seen from above, with a lamp of each kind over it.
# The IES lamp is red, the area lamp green and the world blue, so that each can be judged alone.
import math

scene = bpy.context.scene
for thing in list(bpy.data.objects):
    bpy.data.objects.remove(thing)


def add(name, data, location, rotation=(0, 0, 0)):
    thing = bpy.data.objects.new(name, data)
    thing.location, thing.rotation_euler = location, rotation
    scene.collection.objects.link(thing)
    return thing


def add_lamp(name, kind, location, rotation=(0, 0, 0), **properties):
    lamp = bpy.data.lights.new(name, kind)
    for key, value in properties.items():
        setattr(lamp, key, value)
    return add(name, lamp, location, rotation)


def add_material(shader, color, **inputs):
    material = bpy.data.materials.new(shader)
    material.use_nodes = True
    tree = material.node_tree
    node = tree.nodes.new("ShaderNode" + shader)
    for key, value in dict(inputs, Color=(*color, 1)).items():
        node.inputs[key].default_value = value
    tree.links.new(node.outputs[0], tree.nodes["Material Output"].inputs[0])
    return material


bpy.ops.mesh.primitive_plane_add(size=8)
bpy.context.object.data.materials.append(add_material("BsdfDiffuse", (0.5, 0.4, 0.6)))
bpy.context.object["kiln.texel-scale"] = 2
bpy.ops.mesh.primitive_cube_add(size=1, location=(1.5, -1.5, 1))
bpy.context.object.data.materials.append(add_material("Emission", (0, 1, 0), Strength=0.1))
bpy.ops.mesh.primitive_cube_add(size=3)
bpy.context.object.hide_render = True

wall_washer = add_lamp("Washer", "POINT", (-1, 0, 2), (0, 0, 0.3), energy=2, color=(1, 0, 0), shadow_soft_size=0.01, use_nodes=True)
ies = wall_washer.data.node_tree.nodes.new("ShaderNodeTexIES")
ies.ies = bpy.data.texts.new("washer.ies")
ups, rounds = range(0, 181, 15), range(0, 361, 15)
candelas = [200 + 150 * math.sin(math.radians(up)) * math.cos(math.radians(turn - 30)) for turn in rounds for up in ups]
ies.ies.write(f"IESNA:LM-63-2002\nTILT=NONE\n1 -1 1 {len(ups)} {len(rounds)} 1 2 0 0 0\n1 1 0\n")
ies.ies.write(" ".join(str(round(number, 2)) for number in [*ups, *rounds, *candelas]) + "\n")
wall_washer.data.node_tree.links.new(ies.outputs[0], wall_washer.data.node_tree.nodes["Emission"].inputs["Strength"])

panel = add_lamp("Panel", "AREA", (-1, 1, 1), (0.4, 0, 0.5), energy=30, color=(0, 1, 0), shape="RECTANGLE", size=1, size_y=0.25)
panel.scale = (3, 1, 1)
add_lamp("Portal", "AREA", (0, 0, 9), energy=1000).data.cycles.is_portal = True
add_lamp("Bulb", "POINT", (2, 2, 1.5), energy=10, shadow_soft_size=0.2)
add_lamp("Spot", "SPOT", (-2, -2, 3), energy=40, spot_size=0.6, spot_blend=0.5, shadow_soft_size=0)
add_lamp("Sun", "SUN", (0, 0, 5), (0.5, 0.3, 0), energy=0.2, angle=math.radians(3))

# Bright toward +X, and less so toward +Y.
tree = scene.world.node_tree
direction, lobe = tree.nodes.new("ShaderNodeTexCoord"), tree.nodes.new("ShaderNodeVectorMath")
square = tree.nodes.new("ShaderNodeMath")
lobe.operation, lobe.inputs[1].default_value = "DOT_PRODUCT", (2, 1, 0)
square.operation, square.inputs[1].default_value = "MAXIMUM", 0
tree.links.new(direction.outputs["Generated"], lobe.inputs[0])
tree.links.new(lobe.outputs["Value"], square.inputs[0])
tree.links.new(square.outputs[0], tree.nodes["Background"].inputs["Strength"])
tree.nodes["Background"].inputs["Color"].default_value = (0, 0, 1, 1)

add("A spare", bpy.data.cameras.new("A spare"), (0, -9, 2))
scene.camera = add("Above", bpy.data.cameras.new("Above"), (0, 0, 10))
scene.render.resolution_x = scene.render.resolution_y = 32

# Blender runs a registered text on opening the file, if it may.
script = bpy.data.texts.new("on-load.py")
script.write(f"open({folder + '/script-ran'!r}, 'w')")
script.use_module = True
bpy.ops.wm.save_as_mainfile(filepath=folder + "/lamps.blend")

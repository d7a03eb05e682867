# Writes habits.blend in `folder`: cubes built in the ways that Blender's glTF exporter gets wrong.
scene = bpy.context.scene
for thing in list(bpy.data.objects):
    bpy.data.objects.remove(thing)


def add_cube(name, collection=scene.collection):
    bpy.ops.mesh.primitive_cube_add(size=1, location=(2 * len(bpy.data.objects), 0, 0))
    cube = bpy.context.object
    cube.name = name
    cube.users_collection[0].objects.unlink(cube)
    collection.objects.link(cube)
    return cube


def add_collection(name, parent=scene.collection):
    parent.children.link(bpy.data.collections.new(name))
    return bpy.data.collections[name]


def build(tree, kind, *inputs):
    """An input is a value, or a tuple that starts with a kind of node."""
    node = tree.nodes.new("ShaderNode" + kind)
    if kind == "TexImage":
        node.image = bpy.data.images.new("tiles", 4, 4)
    for socket, value in zip(node.inputs, inputs):
        if isinstance(value, tuple):
            tree.links.new(build(tree, *value), socket)
        else:
            socket.default_value = value
    return node.outputs[0]


SHADERS = {
    "Ramp": ("BsdfDiffuse", ("MixRGB", ("TexNoise",), [0.6, 0.2, 0, 1], [0.2, 0, 0, 1])),
    "Mix": ("MixShader", 0.1, ("BsdfDiffuse", [0, 0.45, 0, 1]), ("BsdfGlossy", [1, 1, 1, 1], 0)),
    "Glow": ("Emission", ("Blackbody", 2700), 5),
    "Pane": ("MixShader", ("Fresnel",), ("BsdfTransparent",), ("BsdfGlossy", [1, 1, 1, 1], 0)),
    "Shade": ("MixShader", 0.5, ("BsdfDiffuse", [0.8, 0.8, 0.8, 1]), ("BsdfTranslucent", [0.6, 0.4, 0.2, 1])),
    "Tiles": ("MixShader", 0.1, ("BsdfDiffuse", ("TexImage",)), ("BsdfGlossy",)),
}
for name, shader in SHADERS.items():
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    tree = material.node_tree
    tree.links.new(build(tree, *shader), tree.nodes["Material Output"].inputs[0])
    add_cube(name).data.materials.append(material)

lost = bpy.data.materials["Tiles"].copy()
lost.name, picture = "Lost", bpy.data.images.new("gone", 1, 1)
picture.source, picture.filepath = "FILE", "//gone.png"
lost.node_tree.nodes["Image Texture"].image = picture
add_cube("Lost").data.materials.append(lost)

# A kit that is excluded itself, and instanced once.
kit = add_collection("Kit")
add_cube("Piece", kit)
add_cube("Cutter", kit).hide_render = True
instance = bpy.data.objects.new("Instance", None)
instance.instance_type, instance.instance_collection = "COLLECTION", kit
scene.collection.objects.link(instance)
bpy.context.view_layer.layer_collection.children["Kit"].exclude = True
disabled = add_collection("Disabled")
disabled.hide_render = True
add_collection("Within", disabled).objects.link(bpy.data.objects.new("Old sun", bpy.data.lights.new("Sun", "SUN")))

ghost = add_cube("Ghost")
ghost.visible_camera = ghost.visible_diffuse = ghost.visible_shadow = False
bulb = add_cube("Bulb")
bulb.data.materials.append(bpy.data.materials["Glow"])
bulb.visible_shadow = add_cube("Shadowless").visible_shadow = False
fill = bpy.data.objects.new("Fill", bpy.data.lights.new("Point.001", "POINT"))
fill.data.use_shadow = fill.data.cycles.cast_shadow = False
scene.collection.objects.link(fill)

doubled = add_cube("Viewport off")
doubled.modifiers.new("Array", "ARRAY").show_viewport = False
doubled.hide_viewport = True

scatter = add_cube("Scatter")
bpy.ops.node.new_geometry_nodes_modifier()
tree = scatter.modifiers[0].node_group
points = tree.nodes.new("GeometryNodeInstanceOnPoints")
tree.links.new(tree.nodes["Group Input"].outputs[0], points.inputs["Points"])
tree.links.new(tree.nodes.new("GeometryNodeMeshCube").outputs[0], points.inputs["Instance"])
tree.links.new(points.outputs[0], tree.nodes["Group Output"].inputs[0])

lift = add_cube("Lift")
lift.keyframe_insert("location", frame=1)
lift.location.z = 5
lift.keyframe_insert("location", frame=3)
scene.frame_set(3)

library = add_cube("Linked")
bpy.data.libraries.write(folder + "/library.blend", {library})
bpy.data.objects.remove(library)
with bpy.data.libraries.load(folder + "/library.blend", link=True) as (_, wanted):
    wanted.objects = ["Linked"]
scene.collection.objects.link(wanted.objects[0])
bpy.ops.wm.save_as_mainfile(filepath=folder + "/habits.blend")

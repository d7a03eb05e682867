// Imports a bake in Godot 3's editor with the recipe as its import script, and draws it with software OpenGL.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../support/measure.js';

const NEEDED = /(scene\.glb|lightmap\.json|lightmap-\d+\.exr|\/direction-\d+\.png)$/;

/** What the Import dock writes. */
const IMPORT = `[remap]
importer="scene"
[params]
nodes/custom_script="res://kiln_import.gd"
meshes/compress=false
`;

const PROJECT = `config_version=4
[editor_plugins]
enabled=PoolStringArray("quit")
`;

const PLUGIN = `[plugin]
name="quit"
description=""
author=""
version=""
script="quit.gd"
`;

/** The editor's own --quit does not wait for imports. */
const QUIT = `tool
extends EditorPlugin
func _enter_tree():
	OS.low_processor_usage_mode = true
	yield(get_editor_interface().get_resource_filesystem(), "resources_reimported")
	get_tree().call_deferred("quit")
`;

const drawScript = ({ width, height, position, lookAt, up, fov, background }) => `extends SceneTree
func _initialize():
	var viewport = Viewport.new()
	viewport.size = Vector2(${width}, ${height})
	viewport.msaa = Viewport.MSAA_4X
	viewport.own_world = true
	viewport.render_target_v_flip = true
	viewport.render_target_update_mode = Viewport.UPDATE_ALWAYS
	root.add_child(viewport)
	viewport.add_child(load("res://bake/scene.glb").instance())
	var camera = Camera.new()
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color(${background})
	camera.transform = Transform(Basis(), Vector3(${position})).looking_at(Vector3(${lookAt}), Vector3(${up}))
	camera.set_perspective(${fov}, 0.1, 1000)
	viewport.add_child(camera)
	camera.make_current()
	for _frame in 2:
		yield(VisualServer, "frame_post_draw")
	viewport.get_texture().get_data().save_png("res://picture.png")
	quit()
`;

export function drawWithGodot({ recipe, folder, view }) {
  const project = mkdtempSync(scratch('godot-'));
  cpSync(folder, join(project, 'bake'), { recursive: true, filter: (path) => path === folder || NEEDED.test(path) });
  const files = {
    'project.godot': PROJECT,
    'kiln_import.gd': recipe,
    'bake/scene.glb.import': IMPORT,
    'addons/quit/plugin.cfg': PLUGIN,
    'addons/quit/quit.gd': QUIT,
    'draw.gd': drawScript(view),
  };
  mkdirSync(join(project, 'addons/quit'), { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(project, name), text);
  const godot = ['-a', 'timeout', '300', 'godot3', '--audio-driver', 'Dummy', '--path', project];
  for (const flags of [['--editor'], ['--script', 'draw.gd']])
    execFileSync('xvfb-run', [...godot, ...flags], { stdio: ['ignore', 2, 2] });
  return readFileSync(join(project, 'picture.png'));
}

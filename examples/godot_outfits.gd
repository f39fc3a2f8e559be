class_name Outfits
extends Node
## Changes the outfit of a model that `sprue export --all-layers --target godot` wrote.
##
## It needs Godot 4.4 or later. Add it as a child of the imported scene, and call
## [code]$Outfits.wear("hat", "helmet")[/code]. docs/outfits.md describes the rules.

## The layer rules, as the file has them.
var rules: Dictionary
## The number of each layer's value, by the layer's number.
var values := {}

var _clips := {}
var _nodes := {}
var _skeleton: Skeleton3D
var _player: AnimationPlayer
var _clip_layers := []


func _ready() -> void:
	for node in get_parent().find_children("*", "", true, false):
		_nodes[String(node.name)] = node
		_read(node.get_meta("extras", {}))
		if node is AnimationPlayer:
			_player = node
		elif node is Skeleton3D:
			_skeleton = node
			for bone in _skeleton.get_bone_count():
				if _skeleton.has_bone_meta(bone, "extras"):
					_read(_skeleton.get_bone_meta(bone, "extras"))
	if rules.get("version") != 1:
		push_error("The model has no layer rules of version 1. Export it with --all-layers.")
		return
	for layer in rules["layers"]:
		values[int(layer["layer"])] = int(layer["default"])
	if _player:
		_player.mixer_applied.connect(_after_mixing)
	_show_meshes()
	_set_shapes_and_places()


## Chooses a value of a layer, both by name. An empty value is nothing.
func wear(layer_name: String, value_name: String) -> void:
	for layer in rules["layers"]:
		for value in layer["values"] + [{"name": "", "value": 0}]:
			if layer["name"] == layer_name and value["name"] == value_name:
				values[int(layer["layer"])] = int(value["value"])
				_show_meshes()
				_set_shapes_and_places()
				return
	push_error("The model has no layer %s with a value %s." % [layer_name, value_name])


## Returns the extras of a clip: "loop", and any "events", "travel", "turn" and "layers".
func clip_extras(clip: String) -> Dictionary:
	# The editor's importer cuts the mark off the name of a loop.
	return _clips.get(clip, _clips.get(clip + "-loop", {}))


func _read(extras: Dictionary) -> void:
	rules = extras.get("layerRules", rules)
	_clips = extras.get("clips", _clips)


func _after_mixing() -> void:
	var clip_layers: Array = clip_extras(_player.assigned_animation).get("layers", [])
	if clip_layers != _clip_layers:
		_clip_layers = clip_layers
		_show_meshes()
	_set_shapes_and_places()


func _show_meshes() -> void:
	for cases in rules["meshes"]:
		var shown = _decide(cases).get("show")
		for each in cases:
			if each["show"] != null:
				_nodes[each["show"]].visible = each["show"] == shown


func _set_shapes_and_places() -> void:
	for morph in rules["morphs"]:
		var chosen := _decide(morph["cases"])
		for node_name in morph["nodes"] if chosen else []:
			var mesh: MeshInstance3D = _nodes[node_name]
			var shape := mesh.find_blend_shape_by_name(morph["target"])
			mesh.set_blend_shape_value(shape, chosen["weight"])
	for rule in rules["transforms"]:
		var chosen := _decide(rule["cases"])
		if chosen:
			_place(rule["node"], chosen["translation"], chosen["rotation"], chosen["scale"])


func _place(node_name: String, move: Array, turn: Array, size: Array) -> void:
	var basis := Basis(Quaternion(turn[0], turn[1], turn[2], turn[3]))
	basis *= Basis.from_scale(Vector3(size[0], size[1], size[2]))
	var place := Transform3D(basis, Vector3(move[0], move[1], move[2]))
	var bone := _skeleton.find_bone(node_name.replace(":", "_").replace("/", "_"))
	if bone >= 0:
		_skeleton.set_bone_pose(bone, place)
	else:
		_nodes[node_name.validate_node_name()].transform = place


## Returns the last case that holds, or an empty one.
func _decide(cases: Array) -> Dictionary:
	var chosen := {}
	for each in cases:
		if each.get("if", []).all(_is_chosen) and not each.get("unless", []).any(_is_chosen):
			chosen = each
	return chosen


func _is_chosen(pair: Array) -> bool:
	for override in _clip_layers:
		if override[0] == pair[0]:
			return override[1] == pair[1]
	return values.get(int(pair[0]), 0) == int(pair[1])

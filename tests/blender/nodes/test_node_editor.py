"""The behaviour editor as a user meets it: operators, links, mistakes, files and undo."""

import subprocess
import sys
from dataclasses import asdict

import bpy
import numpy as np
import pytest
import yaml

import vh_addon
from tests.support.paths import ROOT
from tests.support.plays import Play
from vh_addon import vocabulary
from vh_addon.base.errors import InputError
from vh_addon.base.progress import finish
from vh_addon.behaviour.library import presets
from vh_addon.blender.nodes import checking, edits, highlights, suggestions
from vh_addon.blender.nodes.documents import as_file, document_to_tree, tree_parameters, tree_to_document
from vh_addon.blender.nodes.fields import titled
from vh_addon.blender.nodes.sockets import keyed
from vh_addon.blender.nodes.wiring import levels, nodes_of, own_nodes
from vh_addon.blender.props.argument_values import set_values
from vh_addon.blender.shot.reading import read_scene_shot
from vh_addon.review.explanation import explain

NESTED = """
variables: {keen: 1}
states:
  round:
    states:
      out: {do: {go_to: gate}, transitions: {to: back, when: [{after: 5}, {not: {variable: keen, below: 0}}]}}
      back: {do: {wait: [1, 2]}, transitions: out}
    transitions: {to: rest, when: {after: 9}, interrupt: true}
  rest: {situations: {idle: {when: {after: 0}, do: wait}}}
"""


def empty_file():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


@pytest.fixture(autouse=True)
def editor():
    vh_addon.register()
    empty_file()
    bpy.ops.vh.add_place(name="gate")
    yield
    vh_addon.unregister()


def tree_of(text):
    tree = document_to_tree(yaml.safe_load(text), "Test", bpy.data.objects.get)
    tree.use_fake_user = True
    return tree


def run(tree, operator, **options):
    with bpy.context.temp_override(edit_tree=tree):
        return getattr(bpy.ops.vh, operator)(**options)


def add(tree, kind, word=""):
    run(tree, "add_node", kind=kind, word=word)
    return tree.nodes.active


def mistakes(tree):
    found = checking.check(tree, bpy.context.scene)
    nodes = (node for level in levels(tree) for node in own_nodes(level))
    return {node.draw_label(): " ".join(found.at(node)) for node in nodes if found.at(node)}


def test_a_machine_of_two_levels_is_built_from_operators_and_links():
    bpy.ops.vh.new_behaviour(name="Guard")
    tree = bpy.data.node_groups["Guard"]
    (patrol,), rest = nodes_of(tree, "state"), add(tree, "STATE", "rest")
    patrol.title = "round"
    tree.links.new(patrol.outputs[-1], rest.inputs["From"])
    (leave,), after = nodes_of(tree, "transition"), add(tree, "CONDITION", "after")
    after.settings["seconds"].number = 9
    tree.links.new(after.outputs[0], leave.inputs["When"])
    leave.settings["interrupt"].flag = True

    run(tree, "enter_node", node=patrol.name)
    inner = patrol.inner
    (out,), back = nodes_of(inner, "state"), add(inner, "STATE", "back")
    go, wait = add(inner, "OPERATION", "go_to"), add(inner, "OPERATION", "wait")
    go.settings["place"].object = bpy.data.objects["gate"]
    wait.settings["seconds"].mode = "SPAN"
    wait.settings["seconds"].high = 2.3
    for source, state, following in ((go, out, back), (wait, back, out)):
        inner.links.new(source.outputs[0], state.inputs["Do"])
        inner.links.new(state.outputs[-1], following.inputs["From"])
    out.title = "out"

    assert tree_to_document(tree) == yaml.safe_load("""
    start: round
    states:
      round:
        start: out
        states:
          out: {do: {go_to: gate}, transitions: [{to: back}]}
          back: {do: {wait: [1, 2.3]}, transitions: [{to: out}]}
        transitions: [{to: rest, when: {after: 9}, interrupt: true}]
      rest:
    """)
    assert all(link.is_valid for level in levels(tree) for link in level.links)
    assert mistakes(tree) == {}


def test_links_that_make_no_sense_are_dropped():
    tree = tree_of("do: {together: [{repeat: wait}]}")
    together, repeat = tree.nodes["Together"], tree.nodes["Repeat"]
    tree.links.new(together.outputs[0], keyed(repeat.inputs, "repeat")[0])
    tree.links.new(add(tree, "CONDITION", "after").outputs[0], together.inputs[1])
    assert all(link.is_valid and link.from_socket.role == link.to_socket.role for link in tree.links)


def test_parts_are_reordered_muted_and_rerouted():
    tree = tree_of("do: [wait, leave, shout]")
    tree.nodes.active = tree.nodes["Shout"]
    run(tree, "reorder_node")
    assert tree_to_document(tree) == {"do": ["wait", "shout", "leave"]}
    reroute = tree.nodes.new("NodeReroute")
    tree.links.new(tree.nodes["Wait"].outputs[0], reroute.inputs[0])
    tree.links.new(reroute.outputs[0], tree.nodes["Sequence"].inputs[3])
    tree.nodes["Leave"].mute = True
    run(tree, "arrange_nodes")
    assert tree_to_document(tree) == {"do": ["wait", "shout", "wait"]}


def test_a_link_between_situations_predicts():
    tree = tree_of("situations: {a: {when: {after: 1}}, b: }")
    tree.links.new(tree.nodes["a"].outputs[0], tree.nodes["b"].inputs["From"])
    tree.nodes["b"].title = "c"
    assert tree_to_document(tree)["situations"]["a"]["next"] == ["c"]


def test_mistakes_show_on_their_nodes():
    tree = tree_of("""
    states:
      a: {states: {b: {do: {go_to: gaet}}}, transitions: {to: c, when: {event: bang}}}
      c: {do: [{behaviour: patrol}, {repeat: }]}
      lost:
    """)
    found = mistakes(tree)
    assert found.keys() == {"Go to", "a", "Event", "Patrol", "Repeat", "lost"}
    assert "Did you mean 'gate'?" in found["Go to"]
    assert "inside" in found["a"]
    assert "cannot be reached" in found["lost"]
    tree.nodes["a"].inner.nodes["Go to"].settings["place"].text = "gate"
    tree_of("do: {send: bang}")
    assert mistakes(tree).keys() == {"Patrol", "Repeat", "lost"}


@pytest.mark.parametrize("preset", presets())
def test_a_preset_loads_with_no_mistakes(preset):
    bpy.ops.vh.load_behaviour_preset(preset=preset)
    found = checking.check(bpy.data.node_groups[titled(preset)], bpy.context.scene)
    assert (found.general, dict(found.of_nodes)) == ([], {})


def test_a_tree_inside_itself_is_refused():
    tree = tree_of("states: {a: {states: {b: }}}")
    tree.nodes["a"].inner.nodes["b"].inner = tree
    with pytest.raises(InputError, match="inside itself"):
        tree_to_document(tree)
    assert "inside itself" in mistakes(tree)["b"]


def test_a_renamed_parameter_is_followed_inside_and_by_its_users():
    tree = tree_of("do: {behaviour: {parameters: {n: 1}, states: {a: {states: {b: {do: {wait: $n}}}}}}, with: {n: 3}}")
    inner = nodes_of(tree, "behaviour")[0].inner
    inner.parameters[0].name = "pause"
    run(inner, "add_declaration", kind="PARAMETER", name="more")
    use = tree_to_document(tree)["do"]
    assert use["with"] == {"pause": 3}
    assert use["behaviour"]["states"]["a"]["states"]["b"] == {"do": {"wait": "$pause"}}
    assert tree_parameters(inner) == {"pause": {"type": "any", "default": 1}, "more": {"type": "number"}}
    assert "with.more" in nodes_of(tree, "behaviour")[0].settings


def test_entering_a_preset_makes_a_copy_to_edit():
    tree = tree_of("do: {behaviour: commute, with: {to: gate}}")
    run(tree, "enter_node", node=nodes_of(tree, "behaviour")[0].name)
    use = tree_to_document(tree)["do"]
    assert ("states" in use["behaviour"], use["with"]) == (True, {"to": "gate"})


def test_pickers_offer_what_suits():
    bpy.ops.vh.add_group(name="thieves")
    tree = tree_of("{parameters: {post: {type: place}, n: {type: number}}, do: {face: people}}")
    offered = dict(suggestions.names("target", tree, bpy.context))
    assert [offered[name] for name in ("thieves", "gate", "$post")] == ["Group", "Place", "Parameter"]
    assert "$n" not in offered
    target = tree.nodes["Face"].settings["target"]
    for typed, mode in (("gate", "OBJECT"), ("thieves", "TEXT"), ("$post", "REFERENCE")):
        target.text = typed
        assert (target.mode, target.read()) == (mode, typed)


def test_a_word_outlives_its_plug_in_and_may_come_before_it(tmp_path):
    tree = tree_of("do: {juggle: 3, height: 1.5}")
    assert "no action or steering behaviour named 'juggle'" in mistakes(tree)["Juggle"]

    @vocabulary.action(balls=vocabulary.Number("How many"), height=vocabulary.Number("How high", unit="m", default=1))
    def juggle(crowd, agents, balls, height):
        """Keep balls in the air."""

    try:
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
        tree = bpy.data.node_groups["Test"]
        assert (tree.nodes["Juggle"].settings["balls"].mode, mistakes(tree)) == ("NUMBER", {})
    finally:
        vocabulary.unregister(juggle)
    tree.nodes["Juggle"].expanded = True
    assert tree_to_document(tree) == {"do": {"juggle": None, "balls": 3, "height": 1.5}}


@pytest.mark.parametrize("how", ["open", "append", "link"])
def test_a_tree_survives_a_file(how, tmp_path):
    expected, path = tree_to_document(tree_of(NESTED)), str(tmp_path / "a.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    vh_addon.unregister()
    bpy.ops.wm.open_mainfile(filepath=path)
    bpy.ops.wm.save_as_mainfile(filepath=path)  # by someone without the add-on
    vh_addon.register()
    if how != "open":
        empty_file()
        with bpy.data.libraries.load(path, link=how == "link") as (_, wanted):
            wanted.node_groups = ["Test"]
    tree = bpy.data.node_groups["Test"]
    assert tree_to_document(tree) == expected
    with bpy.context.temp_override(edit_tree=tree):
        assert bpy.ops.vh.add_node.poll() == (how != "link")


def test_edits_are_undone():
    bpy.ops.ed.undo_push()
    bpy.ops.vh.load_behaviour_preset("EXEC_DEFAULT", True, preset="patrol")
    before = tree_to_document(bpy.data.node_groups["Patrol"])
    with bpy.context.temp_override(edit_tree=bpy.data.node_groups["Patrol"]):
        bpy.ops.vh.add_node("EXEC_DEFAULT", True, kind="STATE")
    bpy.ops.ed.undo()
    assert tree_to_document(bpy.data.node_groups["Patrol"]) == before
    bpy.ops.ed.undo()
    assert not edits.behaviour_trees()


def test_a_newer_format_is_refused_and_left_alone():
    tree = tree_of(NESTED)
    tree.version = 2
    with pytest.raises(InputError, match=r"format 2, .* Upgrade"):
        tree_to_document(tree)
    assert "Upgrade" in checking.check(tree, bpy.context.scene).general[0]
    with pytest.raises(RuntimeError, match="newer release"):
        add(tree, "STATE")


def test_files_are_imported_and_exported(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "part.yaml").write_text("version: 1\nparameters: {n: 1}\ndo: {wait: $n}")
    (tmp_path / "whole.yaml").write_text("version: 1\nbehaviour: part.yaml\nwith: {n: 2}")
    bpy.ops.vh.import_behaviour(filepath=str(tmp_path / "whole.yaml"))
    bpy.ops.vh.export_behaviour(filepath=str(tmp_path / "out" / "whole.yaml"), tree="Whole")
    written = yaml.safe_load((tmp_path / "out" / "whole.yaml").read_text())
    assert written == {"version": 1, "do": {"behaviour": "../part.yaml", "with": {"n": 2}}}
    (tmp_path / "shot.yaml").write_text("version: 1\ngroups: []")
    with pytest.raises(RuntimeError, match="this is a shot"):
        bpy.ops.vh.import_behaviour(filepath=str(tmp_path / "shot.yaml"))


def play(behaviour):
    places = {"home": {"at": [0, 0, 0], "radius": 2}, "gate": {"at": [6, 0, 0]}}
    group = {"name": "all", "count": 3, "spawn": "home", "behaviour": behaviour}
    return Play(as_file({"places": places, "groups": [group]}), 10)


def test_nodes_give_the_same_crowd_and_show_why():
    tree = tree_of(NESTED)
    before, played = tree_to_document(tree), play(tree_to_document(tree))
    np.testing.assert_array_equal(played.xyz, play(yaml.safe_load(NESTED)).xyz)

    def marks(frame, form=lambda answer: answer):
        highlights.show_explanation(tree, form(finish(explain(played.take.shot, played.take.world, 0, frame))))
        nodes = (node for level in levels(tree) for node in own_nodes(level))
        return {node.name: mark.text for node in nodes if (mark := highlights.marks.get(checking.key_of(node)))}

    early = {"round": "doing", "out": "doing", "Transition": "does not hold"}
    assert marks(20) == early | {"After": "0.00", "And": "0.00", "Not": "1.00", "Variable": "0.00"}
    assert marks(195, asdict) == {"rest": "doing", "idle": "reacting", "After": "1.00"}
    assert tree_to_document(tree) == before
    highlights.clear_explanation()
    assert not highlights.marks


def test_disabling_leaves_nothing():
    tree_of(NESTED)
    vh_addon.unregister()
    kinds = (bpy.types.Node, bpy.types.NodeTree, bpy.types.NodeSocket, bpy.types.Menu, bpy.types.Panel)
    assert not [name for name in dir(bpy.types) if name.startswith("VH_")]
    assert not any(kind.bl_rna_get_subclass_py(name) for kind in kinds for name in ("VH_behaviour", "VH_ND_state"))
    lists = [each for name in dir(bpy.app.handlers) if isinstance(each := getattr(bpy.app.handlers, name), list)]
    lists += [getattr(bpy.types, name)._dyn_ui_initialize() for name in ("NODE_MT_add", "NODE_HT_header")]
    assert not [each for listed in lists for each in listed if each.__module__.startswith("vh_addon")]
    keymaps = bpy.context.window_manager.keyconfigs.addon.keymaps
    assert not [item for keymap in keymaps for item in keymap.keymap_items if item.idname.startswith("vh.")]


def test_enabling_reads_no_vocabulary_and_no_numba():
    script = (
        "import bpy, os, sys, vh_addon; vh_addon.register();"
        "os._exit(any(name in sys.modules for name in ('numba', 'vh_addon.behaviour.entries')))"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, timeout=60).returncode == 0


def test_a_group_keeps_its_argument_when_the_parameter_is_renamed():
    bpy.ops.mesh.primitive_plane_add(size=20)
    bpy.ops.vh.add_group()
    group, tree = bpy.context.scene.vh.groups[0], tree_of("{parameters: {n: {type: number}}, do: {wait: $n}}")
    group.tree = tree
    set_values(group.arguments, {"n": 7})
    before = read_scene_shot(bpy.context.scene)
    tree.parameters[0].name = "Pause"
    assert read_scene_shot(bpy.context.scene) == before

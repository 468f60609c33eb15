"""What check_in_blender.py runs inside Blender. A timer drives it, so the window is drawn between the steps."""

import importlib
import os
import sys
import time
import traceback
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np

PACKAGE = "bl_ext.user_default.vh_addon"
COUNT, LAST_FRAME = 6, 144
MACHINE = {
    "start": "Stroll",
    "states": {
        "Stroll": {
            "start": "out",
            "states": {
                "out": {"do": {"go_to": "Goal"}, "transitions": [{"to": "pause", "when": {"after": 2}}]},
                "pause": {"do": {"wait": 1}, "transitions": [{"to": "out"}]},
            },
            "transitions": [{"to": "rest", "when": {"after": 4}, "interrupt": True}],
        },
        "rest": {"do": {"wait": 9}},
    },
}
Pauses = Iterator[None]


def ours(module: str) -> Any:
    return importlib.import_module(f"{PACKAGE}.blender.{module}")


def area(kind: str) -> Any:
    (found,) = (each for each in bpy.context.window_manager.windows[0].screen.areas if each.type == kind)
    return found


def region(editor: str, kind: str) -> Any:
    return next(each for each in area(editor).regions if each.type == kind)


def press(operator: Any, editor: str = "VIEW_3D", *, modal: bool = False, **options: object) -> None:
    """With an undo step, as a button has and a script's call has not."""
    window = bpy.context.window_manager.windows[0]
    with bpy.context.temp_override(window=window, area=area(editor), region=region(editor, "WINDOW")):
        result = operator("INVOKE_DEFAULT" if modal else "EXEC_DEFAULT", True, **options)
    assert result == {"RUNNING_MODAL" if modal else "FINISHED"}, f"{operator.idname_py()} gave {result}"


def until(holds: Callable[[], object], what: str, seconds: float = 120) -> Pauses:
    end = time.monotonic() + seconds
    yield
    while not holds():
        assert time.monotonic() < end, f"waited {seconds} s for {what}"
        yield


def work(operator: Any) -> Pauses:
    press(operator, modal=True)
    yield from until(lambda: not ours("modal_jobs").ModalJob.current, operator.idname_py(), 1500)


def picture() -> Any:
    session = ours("viewport.live").LIVE.session_of(bpy.context.scene)
    assert not (session and session.mistakes), session.mistakes
    return session and session.picture


def is_drawn() -> bool:
    return bool(picture()) and "moving" in ours("viewport.drawing")._uploads.get(picture(), {})


def machine() -> Any:
    return ours("nodes.documents").tree_to_document(bpy.context.scene.vh.groups[0].tree)


def rigs() -> list[Any]:
    return sorted((obj for obj in bpy.context.scene.objects if "vh_agent" in obj), key=lambda obj: obj["vh_agent"])


def bones(frame: int) -> Any:
    """(agents, bones, 3), in the scene."""
    bpy.context.scene.frame_set(frame)
    return np.array([[rig.matrix_world @ bone.head for bone in rig.pose.bones] for rig in rigs()])


def add(kind: str, word: str, **numbers: float) -> Any:
    press(bpy.ops.vh.add_node, "NODE_EDITOR", kind=kind, word=word)
    node = area("NODE_EDITOR").spaces.active.edit_tree.nodes.active
    for name, number in numbers.items():
        node.settings[name].number = number
    return node


def link(source: Any, target: Any, socket: str) -> None:
    source.id_data.links.new(source.outputs[-1], target.inputs[socket])


def transition(source: Any, target: Any) -> Generator[None, None, Any]:
    link(source, target, "From")
    yield from until(lambda: source.outputs[0].is_linked and not target.inputs["From"].is_linked, "an arrow", 20)
    return source.outputs[0].links[0].to_node


def install(archive: str) -> Pauses:
    assert not bpy.app.background and PACKAGE not in bpy.context.preferences.addons
    press(bpy.ops.extensions.package_install_files, filepath=archive, repo="user_default", enable_on_install=True)
    assert PACKAGE in bpy.context.preferences.addons
    assert str(sys.modules[PACKAGE].__file__).startswith(os.environ["BLENDER_USER_RESOURCES"])
    area("VIEW_3D").spaces.active.show_region_ui = True
    yield from until(lambda: region("VIEW_3D", "UI").active_panel_category != "UNSUPPORTED", "the sidebar")
    region("VIEW_3D", "UI").active_panel_category = "Crowd"


def add_crowd() -> Pauses:
    press(bpy.ops.object.delete)
    press(bpy.ops.mesh.primitive_plane_add, size=20)
    bpy.context.scene.frame_end = LAST_FRAME
    press(bpy.ops.vh.add_crowd, count=COUNT)
    yield
    (group,) = bpy.context.scene.vh.groups
    assert (group.count, group.spawn.name, group.goal.name) == (COUNT, "Start", "Goal")
    group.goal = None  # so that the machine starts at once, and alone moves them


def build_machine() -> Pauses:
    press(bpy.ops.vh.new_group_behaviour)
    yield
    editor, tree = area("NODE_EDITOR").spaces.active, bpy.context.scene.vh.groups[0].tree
    assert editor.edit_tree == tree
    editor.show_region_ui = True
    tree.nodes.remove(tree.nodes["Wander"])
    stroll, rest = tree.nodes["Stroll"], add("STATE", "rest")
    link(add("OPERATION", "wait", seconds=9), rest, "Do")
    leave = yield from transition(stroll, rest)
    link(add("CONDITION", "after", seconds=4), leave, "When")
    leave.settings["interrupt"].flag = True
    press(bpy.ops.vh.arrange_nodes, "NODE_EDITOR")

    press(bpy.ops.vh.enter_node, "NODE_EDITOR", node=stroll.name)
    yield
    assert editor.edit_tree == stroll.inner and len(editor.path) == 2
    out, pause, go = stroll.inner.nodes["state"], add("STATE", "pause"), add("OPERATION", "go_to")
    out.title, go.settings["place"].object = "out", bpy.data.objects["Goal"]
    link(go, out, "Do")
    link(add("OPERATION", "wait", seconds=1), pause, "Do")
    stop = yield from transition(out, pause)
    link(add("CONDITION", "after", seconds=2), stop, "When")
    yield from transition(pause, out)
    press(bpy.ops.vh.arrange_nodes, "NODE_EDITOR")
    yield
    assert all(each.is_valid for level in (tree, stroll.inner) for each in level.links)
    press(bpy.ops.vh.leave_node, "NODE_EDITOR")
    assert editor.edit_tree == tree
    assert machine() == MACHINE, machine()
    assert not ours("nodes.checking").check(tree, bpy.context.scene).count


def preview() -> Pauses:
    objects, settings = len(bpy.data.objects), bpy.context.scene.vh_preview
    settings.floor = settings.routes = settings.cones = True
    yield from work(bpy.ops.vh.preview)
    assert settings.show and len(bpy.data.objects) == objects
    yield from until(is_drawn, "the preview to be drawn")
    first = picture()
    walked = np.linalg.norm(first.take.at(LAST_FRAME).position - first.take.at(1).position, axis=1)
    assert len(walked) == COUNT and walked.min() > 1, walked

    bpy.data.objects["Goal"].location.y += 2
    yield from until(lambda: picture() is not first and is_drawn(), "the preview to follow the goal")
    assert not np.array_equal(picture().take.positions, first.take.positions)

    settings.debug, settings.agent = True, 0
    bpy.context.scene.frame_set(60)
    yield from until(lambda: ours("nodes.highlights").marks, "the debugger to light the nodes")
    taken = [row.name for row in bpy.context.window_manager.vh_transitions.rows]
    assert {"Stroll/out → pause", "Stroll/pause → out", "Stroll → rest"} <= set(taken), taken
    press(bpy.ops.ed.undo_push, message="Preview settings")  # as editing them by hand does


def bake() -> Pauses:
    yield from work(bpy.ops.vh.bake)
    assert len(rigs()) == COUNT
    yield from until(picture, "the preview")
    take = picture().take
    for frame in (1, 60, LAST_FRAME):
        apart = bones(frame).mean(axis=1) - take.at(frame).position
        assert np.abs(apart[:, :2]).max() < 0.3, f"on frame {frame}, the bake is {apart} m from the preview"
        yield


def undo() -> Pauses:
    baked = bones(60)
    press(bpy.ops.ed.undo)
    yield
    assert not rigs() and not bpy.data.armatures and machine() == MACHINE
    yield from until(is_drawn, "the preview after undo")
    press(bpy.ops.ed.redo)
    yield
    np.testing.assert_array_equal(bones(60), baked)


def save_and_reopen(path: str) -> Pauses:
    baked, previewed = bones(60), picture().take.positions
    press(bpy.ops.wm.save_as_mainfile, filepath=path)
    bpy.ops.wm.read_homefile()
    yield
    assert not rigs() and not bpy.context.scene.vh.groups
    bpy.ops.wm.open_mainfile(filepath=path)
    yield from until(is_drawn, "the preview after reopening")
    assert machine() == MACHINE, machine()
    np.testing.assert_array_equal(bones(60), baked)
    np.testing.assert_array_equal(picture().take.positions, previewed)


def script() -> Pauses:
    """The only step that needs lark."""
    text = bpy.data.texts.new("Script")
    text.from_string("They wait for 9 seconds.")
    group = bpy.context.scene.vh.groups[0]
    group.behaviour, group.script = "NONE", text
    yield from work(bpy.ops.vh.bake)
    assert len(rigs()) == COUNT
    assert np.abs((bones(LAST_FRAME) - bones(1)).mean(axis=1)).max() < 0.3


def steps(archive: str, folder: str) -> Pauses:
    saved = str(Path(folder) / "shot.blend")
    for step in (
        install(archive),
        add_crowd(),
        build_machine(),
        preview(),
        bake(),
        undo(),
        save_and_reopen(saved),
        script(),
    ):
        yield from step
        yield
        print(f"passed: {step.__name__}", flush=True)  # type: ignore[attr-defined]
    print("passed: all steps", flush=True)


def tick() -> float | None:
    try:
        next(STEPS)
        return 0.2
    except StopIteration:
        pass
    except Exception:
        traceback.print_exc()
    bpy.ops.wm.quit_blender()
    return None


if __name__ == "__main__":
    STEPS = steps(*sys.argv[sys.argv.index("--") + 1 :])
    bpy.context.preferences.view.show_splash = False
    bpy.app.timers.register(tick, first_interval=1, persistent=True)

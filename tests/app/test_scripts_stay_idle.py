"""Python in a shot or a .blend is not run, even for a user who has turned Auto Run on."""

import bpy
import pytest

from tests.support.blender.staging import add_box, new_scene
from tests.support.little_rig import add_action, add_object, little_rig
from tests.support.shots import vh, write_shot

HERE = (0, 0, 0, 1)


def auto_run(is_on):
    bpy.context.preferences.filepaths.use_scripts_auto_execute = is_on


@pytest.fixture
def sign(tmp_path, scene):
    """The file that the scripts make if they run."""
    auto_run(False)
    yield tmp_path / "ran"
    auto_run(False)
    new_scene()


def save_with_scripts(obj, path, sign):
    """A text that runs on loading, a Freestyle module, and drivers on an object, its material and the scene."""
    scene, code = bpy.context.scene, f"len(open({str(sign)!r}, 'w').name) * 0"
    text = obj["rig_ui"] = bpy.data.texts.new("start.py")
    text.from_string(code)
    text.use_module = scene.render.use_freestyle = True
    freestyle = scene.view_layers[0].freestyle_settings
    freestyle.mode, freestyle.modules.new().script = "SCRIPT", text
    obj.data.materials.append(material := bpy.data.materials.new("Driven"))
    material.use_nodes = True
    socket = material.node_tree.nodes["Principled BSDF"].inputs["Metallic"]
    for curve in (obj.driver_add("location", 2), socket.driver_add("default_value"), scene.driver_add("audio_volume")):
        curve.driver.expression = code
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    new_scene()
    auto_run(True)
    return path


@pytest.fixture
def scripted_set(tmp_path, sign):
    bpy.context.scene.frame_end = 2
    bpy.ops.vh.add_crowd(count=1)
    add_box("Lift", at=(9, 9, 0)).driver_add("location", 2).driver.expression = "hypot(3, 4) ** 1"
    bpy.context.scene.camera = add_object("Camera", bpy.data.cameras.new("Camera"))
    bpy.context.scene.camera.location.z = 30
    return save_with_scripts(bpy.data.objects["Floor"], tmp_path / "set.blend", sign)


def test_blender_itself_would_run_them(scripted_set, sign):
    bpy.ops.wm.open_mainfile(filepath=str(scripted_set), use_scripts=True)
    assert sign.exists()


def test_commands_on_a_blend(scripted_set, sign, tmp_path):
    shot, baked = write_shot(tmp_path, HERE, None, scene="set.blend"), tmp_path / "baked.blend"
    for command in (
        ("check", scripted_set, "--floors"),
        ("bake", shot, "-o", baked),
        ("bake", shot, "-o", baked, "--update"),
        ("render", baked, "-o", tmp_path / "look.png", "--width", 64, "--engine", "cycles"),
    ):
        auto_run(True)
        assert vh(*command) == 0 and not sign.exists(), command


def test_a_character_in_a_blend(sign, tmp_path):
    rig = little_rig()
    add_action(rig, "Walk", {("leg", "location"): {1: (0, 0, 0), 10: (0, 0, 0.3), 20: (0, 0, 0)}})
    character = save_with_scripts(bpy.data.objects["Body"], tmp_path / "pet.blend", sign)
    cast = {"pet": {"file": "pet.blend", "clips": {"walk": "Walk"}}}
    shot = write_shot(tmp_path, HERE, None, group={"character": "pet"}, characters=cast, frames=[1, 2])
    for command in (("inspect", character), ("bake", shot, "-o", tmp_path / "baked.blend")):
        assert vh(*command) == 0 and not sign.exists(), command


def test_importing_a_shot_mutes_python_and_keeps_arithmetic(scripted_set, sign, tmp_path, capfd):
    bpy.ops.vh.import_shot(filepath=str(write_shot(tmp_path, HERE, None, scene="set.blend")))
    bpy.ops.vh.bake()
    assert not sign.exists() and not bpy.data.texts["start.py"].use_module
    assert "Drivers that run Python were muted on" in capfd.readouterr().out
    assert bpy.data.objects["Lift"].location.z == 5


@pytest.mark.long
def test_the_users_own_drivers_keep_working(scripted_set, sign, tmp_path):
    add_box("Own").driver_add("location", 2).driver.expression = "len(bpy.app.version)"
    own = bpy.context.scene
    bpy.ops.vh.import_shot(filepath=str(write_shot(tmp_path, HERE, None, scene="set.blend")))
    bpy.context.window_manager.windows[0].scene = own
    own.frame_set(2)
    assert bpy.data.objects["Own"].location.z == 3


@pytest.mark.parametrize(
    "words",
    [
        "groups: !!python/object/apply:studio.run []",
        "groups: [{name: a, count: 1, spawn: p, behaviour: studio.py}]",
        "groups: [{name: a, count: 1, spawn: p, do: studio.run}]",
        "groups: [{name: a, count: 1, spawn: p}]\ncontacts: [{between: [a, a], call: studio.run}]",
        "groups: [{name: a, count: 1, spawn: p}]\nscene: studio.py",
        "groups: [{name: a, count: 1, spawn: p}]\nscript: studio.py",
    ],
)
def test_python_that_a_shot_names(tmp_path, monkeypatch, words):
    (tmp_path / "studio.py").write_text("open('ran', 'w').close()\ndef run(*_): pass")
    (tmp_path / "shot.yaml").write_text(f"version: 1\nplaces: {{p: {{at: [0, 0, 0]}}}}\n{words}\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    assert vh("simulate", "shot.yaml") == 2 and not (tmp_path / "ran").exists()

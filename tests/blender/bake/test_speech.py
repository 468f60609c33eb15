"""Voices, lip sync and subtitles, from a shot file to a movie."""

import struct

import bpy
import numpy as np
import pytest

from tests.support.bakes import agents, bake, each_frame
from tests.support.shots import vh
from tests.support.stories import alone, write
from vh_addon.base.progress import finish
from vh_addon.blender.bake.baking import bake_take
from vh_addon.blender.bake.clearing import clear_bake
from vh_addon.blender.headless import open_shot_set
from vh_addon.pipeline.stages import make_take
from vh_addon.shotfile.readers.shot import read_shot
from vh_addon.speech.engines import find_espeak

needs_espeak = pytest.mark.skipif(not find_espeak(), reason="needs eSpeak NG")


@pytest.fixture(autouse=True)
def no_piper(monkeypatch):
    monkeypatch.delenv("VH_VOICES", raising=False)


def hum(path, *spans):
    """A stereo WAV of floats, with spans of (seconds, loudness)."""
    loudness = np.concatenate([np.full(round(16000 * seconds), level) for seconds, level in spans])
    data = np.repeat(loudness * np.sin(np.arange(len(loudness)) * 0.15), 2).astype("<f4").tobytes()
    head = struct.pack("<4s4sIHHIIHH4sI", b"WAVE", b"fmt ", 16, 3, 2, 16000, 128000, 8, 32, b"data", len(data))
    path.write_bytes(b"RIFF" + struct.pack("<I", len(head) + len(data)) + head + data)


def opening():
    """How far the first agent's mouth is open on each frame."""
    keys = agents()[0].children[0].data.shape_keys.key_blocks
    return np.array([sum(key.value for key in keys[1:] if key.name != "pp") for _ in each_frame()])


def loudness(path, fps):
    """For each frame."""
    import aud  # there only once bpy is imported

    sound = aud.Sound(str(path))
    samples, each = sound.data().mean(axis=1), round(sound.specs[0] / fps)
    return samples[: len(samples) // each * each].reshape(-1, each).std(axis=1)


def voices(folder):
    paths = [folder / f"{number}.wav" for number in range(len(bpy.data.sounds))]
    for path, sound in zip(paths, bpy.data.sounds):
        path.write_bytes(sound.packed_file.data)
    return paths


@needs_espeak
def test_lips_follow_a_packed_voice_and_timing_needs_no_engine(tmp_path, monkeypatch, capsys):
    shot = write(tmp_path, alone('[{say: "Papa may pump. Ah, far!"}, {go_to: far}]', 4))
    bake(shot, "--trajectories", tmp_path / "voiced.csv")
    (heard,), opened = (loudness(path, 20) for path in voices(tmp_path)), opening()
    assert np.corrcoef(heard, opened[: len(heard)])[0, 1] > 0.6 and not opened[len(heard) + 2 :].any()
    assert [obj.parent for obj in bpy.data.objects if obj.type == "SPEAKER"] == agents()
    subtitles = bpy.data.texts["Subtitles.srt"].as_string()
    assert (
        subtitles.splitlines()[2::4][:2] == ["Papa may pump.", "Ah, far!"] and "eSpeak" not in capsys.readouterr().err
    )

    monkeypatch.setenv("VH_ESPEAK", "none")
    bake(shot)
    assert "install eSpeak NG" in capsys.readouterr().err and not bpy.data.sounds
    assert opening().max() > 0.8 and bpy.data.texts["Subtitles.srt"].as_string() == subtitles
    assert vh("simulate", shot, "--trajectories", tmp_path / "mute.csv") == 0
    assert (tmp_path / "mute.csv").read_bytes() == (tmp_path / "voiced.csv").read_bytes()


@needs_espeak
def test_text_stays_text_and_an_unknown_voice_is_replaced(tmp_path, capsys):
    text = "--version $(date) <break time='9s'/> [[a]]"
    bake(write(tmp_path, alone(f'{{say: "{text}", voice: nobody}}', 1)))
    assert "--version $(date) ＜break time='9s'/＞ [[a]]" in bpy.data.texts["Subtitles.srt"].as_string()
    assert len(bpy.data.sounds) == 1
    assert "no voice 'nobody'" in capsys.readouterr().err


@needs_espeak
def test_a_line_that_is_cut_short_falls_silent(tmp_path):
    bake(write(tmp_path, alone('{say: "A rather long remark that goes on and on", for: 0.6}', 2)))
    assert len(loudness(voices(tmp_path)[0], 20)) == 12 and not opening()[14:].any()
    assert "--> 00:00:00,600" in bpy.data.texts["Subtitles.srt"].as_string()


@pytest.mark.parametrize("engine", [True, False])
def test_lips_rest_in_a_recordings_pauses(tmp_path, monkeypatch, engine):
    if not engine:
        monkeypatch.setenv("VH_ESPEAK", "none")
    hum(tmp_path / "hum.wav", (0.5, 0), (0.4, 0.5), (0.5, 0), (0.4, 0.5))
    bake(write(tmp_path, alone('{say: "Ah, ah", file: hum.wav}', 2)))
    opened = opening()
    assert opened[11:17].max() > 0.9 and opened[29:35].max() > 0.9 and not opened[:8].any() and not opened[20:26].any()


def test_a_movie_has_subtitles_and_a_voice_that_fades_with_distance(tmp_path):
    hum(tmp_path / "hum.wav", (5, 0.5))
    shot = alone("{together: [[{wait: 1}, {say: Goodbye for now, file: hum.wav}], {go_to: far}]}", 6)
    blend = bake(write(tmp_path, shot.replace("fps: 20\nframes: [0, 120]", "fps: 2\nframes: [10, 21]")))
    scene = bpy.context.scene
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.camera.location, scene.camera.rotation_euler = (-3, 0, 1.6), (np.pi / 2, 0, -np.pi / 2)
    scene.collection.objects.link(scene.camera)
    bpy.ops.wm.save_as_mainfile(filepath=str(blend))
    (tmp_path / "hum.wav").unlink()
    assert vh("render", blend, "-o", tmp_path / "out.mp4", "--width", 160) == 0
    heard = loudness(tmp_path / "out.mp4", 2)
    assert (
        heard[0] < 0.001 and heard[2] > 0.1 and 0.35 < heard[10] / heard[2] < 0.6 and (np.diff(heard[2:11]) < 0).all()
    )

    def whitest(frame):
        assert vh("render", blend, "-o", tmp_path / "out.png", "--width", 320, "--frame", frame) == 0
        pixels = np.array(bpy.data.images.load(str(tmp_path / "out.png")).pixels).reshape(-1, 320, 4)
        return pixels[6:22, 130:150, :3].min(axis=2).max()

    assert whitest(20) > whitest(11) + 0.15


def test_a_second_bake_leaves_no_orphans_and_the_sequencer_alone(tmp_path):
    hum(tmp_path / "hum.wav", (0.3, 0.5))
    shot, soup = open_shot_set(read_shot(write(tmp_path, alone("[{say: Oh, file: hum.wav}, {express: joy}]", 1))))
    scene, take = bpy.context.scene, finish(make_take(shot, soup, {}))
    scene.sequence_editor_create().strips.new_sound("Music", str(tmp_path / "hum.wav"), 1, 1)

    def contents():
        kinds = ("objects", "meshes", "shape_keys", "actions", "speakers", "sounds", "texts", "scenes")
        return [len(getattr(bpy.data, kind)) for kind in kinds], scene.sequence_editor.strips.keys()

    before = contents()
    finish(bake_take(scene, take, {}))
    once = contents()
    finish(bake_take(scene, take, {}))
    assert contents() == once != before and once[1] == ["Music"]
    clear_bake(scene)
    assert contents() == before

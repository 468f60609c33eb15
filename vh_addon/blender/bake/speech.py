"""Speech in a bake: a speaker that follows the agent for each line, its sound packed; and the subtitles."""

import bpy

from ...base.progress import Progress, Steps
from ...base.scratch import scratch_folder
from ...speech.lines import SpokenLine
from ...speech.mouthing import Visemes
from ...speech.sounds import Sound, excerpt, write_sound
from ...speech.subtitles import Cue, cues_of, from_srt, to_srt
from ...speech.voices import VoicedLine, Voices
from ...take.model import Take
from ...take.records import Utterance
from ..stored.ownership import CONTENT, SUBTITLES, NewBlocks, all_crowds
from ..utils.temp_scene import temporary

_FIRST_FRAME = "vh_first_frame"  # a custom property of the crowd's collection
_FULL_VOICE = 3.0  # metres within which a voice does not fade
_MOUTH = 0.89  # of the height

Spoken = list[tuple[Utterance, Visemes]]


class SpeechBaker:
    def __init__(self, take: Take, crowd: bpy.types.Collection, unit: float, made: NewBlocks) -> None:
        self._take, self._crowd, self._unit, self._made = take, crowd, unit, made
        self._voices = Voices() if take.utterances else None
        self._deliveries: dict[tuple[SpokenLine, str], VoicedLine] = {}
        self._speakers: dict[tuple[SpokenLine, str, float, float], bpy.types.Speaker] = {}
        self._example: bpy.types.Object | None = None
        self._cues: list[Cue] = []

    def bake(
        self, agent: int, armature: bpy.types.Object, height: float, voice: str
    ) -> Steps[tuple[Spoken, list[bpy.types.Object]]]:
        """Return the agent's lines and its new speakers. `height` is in the rig's space; `voice` is female or male."""
        spoken, speakers, shot = [], [], self._take.shot
        for utterance in self._take.utterances.get(agent, ()):
            line, began, start, end = utterance
            if start > shot.seconds or not self._voices:
                break
            if end <= 0:
                continue
            start = max(start, 0)  # a line that began in the pre-roll is heard from the first frame
            if (line, voice) not in self._deliveries:
                yield Progress("Faces and voices", agent / len(self._take.groups))
                self._deliveries[line, voice] = self._voices.deliver(line, voice)
            sound, mouthing = self._deliveries[line, voice]
            spoken.append((utterance, mouthing))
            part = line, voice, round(start - began, 3), round(end - began, 3)
            if sound and part[2] < sound.seconds - 0.01:
                if part not in self._speakers:
                    self._speakers[part] = self._speaker(excerpt(sound, *part[2:]), line.text[:40])
                name = f"{self._take.member(agent).rig_name} voice"
                obj = self._place(self._speakers[part], name, start, min(end, began + sound.seconds))
                obj.parent, obj.location = armature, (0, 0, _MOUTH * height)
                speakers.append(obj)
        return spoken, speakers

    def subtitle(self, agent: int) -> None:
        for line, began, start, end in self._take.utterances.get(agent, ()):
            if start <= self._take.shot.seconds and end > 0:
                self._cues += cues_of(line, began, max(start, 0), end)

    def finish(self) -> list[str]:
        """Keep the subtitles, and return what the user should know."""
        if self._cues:
            text = self._made.add(bpy.data.texts.new("Subtitles.srt"), "Subtitles.srt")
            text.from_string(to_srt(self._cues))
            text[CONTENT], text.use_fake_user = text.as_string(), False
            self._crowd[SUBTITLES], self._crowd[_FIRST_FRAME] = text, self._take.shot.frame_range.start
        return self._voices.notices if self._voices else []

    def _speaker(self, sound: Sound, name: str) -> bpy.types.Speaker:
        with scratch_folder() as folder:
            write_sound(sound, path := folder / "voice.wav")
            packed = self._made.add(bpy.data.sounds.load(str(path)), name)
            packed.pack()
        packed.filepath = f"//voices/line-{len(self._speakers) + 1:03}.wav"  # where unpacking puts it
        speaker = self._made.add(bpy.data.speakers.new(name), name)
        speaker.sound, speaker.distance_reference = packed, _FULL_VOICE / self._unit
        return speaker

    def _place(self, speaker: bpy.types.Speaker, name: str, start: float, end: float) -> bpy.types.Object:
        obj = self._example.copy() if self._example else _new_speaker_object(self._made)
        self._example = self._made.add(obj, name)
        obj.data, shot = speaker, self._take.shot
        strip = obj.animation_data.nla_tracks[0].strips[0]
        first, last = (shot.frame_range.start + time * shot.frame_rate for time in (start, end))
        strip.frame_start_raw, strip.frame_end_raw = first, last
        self._crowd.objects.link(obj)
        return obj


def _new_speaker_object(made: NewBlocks) -> bpy.types.Object:
    """Add a speaker in a scene of its own, by the only operator that can make the NLA strip that times it."""
    with temporary(bpy.data.scenes.new("Speaker workshop")) as scene:
        with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0], collection=scene.collection):
            bpy.ops.object.speaker_add(align="WORLD", rotation=(0, 0, 0))
        (obj,) = scene.objects
        made.add(obj.data, "Speaker")  # so that it is cleared away
        return obj


def baked_subtitles(scene: bpy.types.Scene) -> list[Cue]:
    """Return the subtitles of the scene's crowds, as the user may have edited them, with times in frames."""
    fps = scene.render.fps / scene.render.fps_base
    return [
        Cue(crowd[_FIRST_FRAME] + start * fps, crowd[_FIRST_FRAME] + end * fps, words)
        for crowd in all_crowds(scene)
        if crowd.get(SUBTITLES)
        for start, end, words in from_srt(crowd[SUBTITLES].as_string())
    ]

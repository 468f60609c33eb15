"""Sentences, and the steps that they compile to."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.plays import shot_of
from vh_addon.shotfile.english.compiler import compile_english
from vh_addon.shotfile.english.feedback import excerpt, step_in_words
from vh_addon.shotfile.english.lexicon import VERB_FORMS, WORDS
from vh_addon.shotfile.english.planner import Plan
from vh_addon.shotfile.english.steps import ScriptNames


def cast(has_scene=False):
    groups = {"Nancy": 1, "Bob": 1, "Will": 1, "neighbour": 1, "visitors": 12, "Dr Ng": 1}
    places = {
        "hall": "area",
        "town centre": "area",
        "gate 2": "area",
        "trail": "path",
        "bench": "marks",
        "spot": "area",
    }
    return ScriptNames(
        groups, ["door", "yard_door", "ball", "table", "painting"], places, [], ["bow"], ["dance"], has_scene
    )


def compiled(text, owner=None):
    steps, mistakes = compile_english(text, cast(), owner)
    assert [str(mistake) for mistake in mistakes] == []
    Plan(steps, cast(), "")
    return " | ".join(map(step_in_words, steps))


NANCY = (
    "Nancy walks to the door. She looks around after 1 step, sees her neighbor, "
    "and waves her hand for 3 times while walking."
)
SENTENCES = {
    NANCY: "Nancy: go_to door | Nancy: look_around; during step 1; after steps 1"
    " | Nancy: look_at neighbour, seconds 1; during step 1 | Nancy: wave, times 3; during step 1",
    "Nancy walks to the hall and waves her right hand 3 times.": "Nancy: go_to hall | Nancy: wave right, times 3",
    "Nancy walked to the hall": "Nancy: go_to hall",
    "Nancy will walk to the hall.": "Nancy: go_to hall",
    "Nancy is going to go to the hall.": "Nancy: go_to hall",
    "Nancy is going to the hall.": "Nancy: go_to hall",
    "Nancy has gone into the hall.": "Nancy: go_to hall",
    "Bob ran to the town center.": "Bob: go_to town centre, speed 3.2",
    "Bob slowly walks to gate 2.": "Bob: go_to gate 2, speed 0.78",
    "Bob jogs quickly towards the yard door.": "Bob: go_to yard_door, speed 3.1",
    "Bob goes to the hall via the spot.": "Bob: go_to spot, through true | Bob: go_to hall",
    "Dr Ng walks five steps.": "Dr Ng: walk 5",
    "Bob takes twenty-one steps forward.": "Bob: walk 21",
    "Bob runs for a hundred and two steps.": "Bob: run 102",
    "Bob walks 7 metres.": "Bob: walk, metres 7",
    "Bob walks for two and a half seconds.": "Bob: play walk, seconds 2.5",
    "Bob strolls along the trail.": "Bob: follow_path trail, speed 0.8",
    "Bob follows the trail.": "Bob: follow_path trail",
    "The visitors follow Nancy for half a minute.": "visitors: follow Nancy, for 30",
    "The visitors wander around the hall.": "visitors: wander hall",
    "Bob chases Nancy. Meanwhile she runs away from him.": "Bob: pursue Nancy, speed 3.2"
    " | Nancy: flee Bob, sensed false, speed 3.2; during step 1",
    "Bob turns left.": "Bob: turn_left",
    "Bob turned 45 degrees to the right.": "Bob: turn_right 45",
    "Bob turns round to the right.": "Bob: turn_right 180",
    "Bob turns to Nancy.": "Bob: face Nancy",
    "Bob turns his head to the left by 30° twice.": "Bob: turn_head left, angle 30, times 2",
    "Bob looks right.": "Bob: turn_head right",
    "Bob jumps three times.": "Bob: jump 3",
    "Bob kicks his left leg once.": "Bob: kick left, times 1",
    "Nancy waves both hands.": "Nancy: wave both",
    "Nancy waved at Bob with her left hand.": "Nancy: wave left; facing Bob",
    "Nancy nods, claps twice and then cheers.": "Nancy: nod | Nancy: clap 2 | Nancy: cheer",
    "Nancy shakes her head.": "Nancy: shake_head",
    "Nancy points at the painting for 4 seconds and describes it.": "Nancy: point painting, seconds 4"
    " | Nancy: describe painting",
    "Bob sat down on the bench. Then he stood up.": "Bob: sit_down, on bench | Bob: stand_up",
    "Bob sits on the table for 1 minute.": "Bob: sit_down, on table | Bob: wait 60",
    "Bob sits at the table.": "Bob: go_to table | Bob: sit_down",
    "Bob falls over.": "Bob: fall",
    "Bob picks the ball up and puts it on the table.": "Bob: pick_up ball | Bob: put_down table",
    "Bob carries the ball to the hall.": "Bob: pick_up ball | Bob: go_to hall",
    "Nancy walks to the door. She then opens it.": "Nancy: go_to door | Nancy: open door",
    "Nancy shuts the door and reaches for the ball.": "Nancy: close door | Nancy: reach ball",
    "Nancy shakes hands with Bob.": "Nancy: shake_hands Bob",
    "Nancy and Bob shake hands.": "Nancy: shake_hands Bob | Bob: shake_hands Nancy; during step 1",
    "Nancy and Bob face each other.": "Nancy: face Bob | Bob: face Nancy; during step 1",
    'Nancy says, "Hello. How are you?" Bob nods.': "Nancy: say Hello. How are you? | Bob: nod",
    'Nancy tells Bob "Stop!" and smiles.': "Nancy: say Stop!; facing Bob | Nancy: express joy",
    "Nancy talks to the visitors for ten seconds.": "Nancy: talk 10; facing visitors",
    "Bob looks surprised for 2 s.": "Bob: express surprise, seconds 2",
    "Bob is sad.": "Bob: express sadness",
    "Bob performs the bow twice, and plays dance.": "Bob: perform bow, times 2 | Bob: play dance",
    "Will will wait 1.5 seconds.": "Will: wait 1.5",
    "Bob left through gate 2.": "Bob: go_to gate 2, through true | Bob: leave",
    "Nancy, Bob and Will go to the hall. They cheer.": "Nancy and Bob and Will: go_to hall"
    " | Nancy and Bob and Will: cheer",
    "Nancy waves at Bob. He waves back at her. She nods.": "Nancy: wave; facing Bob"
    " | Bob: wave; facing Nancy | Nancy: nod",
    "Bob waves while walking to the hall.": "Bob: go_to hall | Bob: wave; during step 1",
    "While Nancy talks, Bob nods.": "Nancy: talk | Bob: nod; during step 1",
    "Bob walks to the hall. He nods during the walk.": "Bob: go_to hall | Bob: nod; during step 1",
    "Bob waves and nods at the same time.": "Bob: wave | Bob: nod; during step 1",
    "After 2 seconds Bob jumps.": "Bob: jump; after 2 s",
    "After Nancy waves, Bob nods.": "Nancy: wave | Bob: nod; after step 1",
    "Bob nods before he leaves.": "Bob: nod | Bob: leave",
    "Bob jumps on frame 100.": "Bob: jump; after frame 100",
    "Bob waits until frame 200.": "Bob: wait, until frame 200",
    "Bob wanders until he sees Nancy.": "Bob: wander, until sees Nancy",
    "When Bob reaches the hall, Nancy cheers.": "Nancy: cheer; after for_all Bob, when inside hall",
    "Bob walks to the hall. Nancy talks until he arrives.": "Bob: go_to hall"
    " | Nancy: talk; during step 1; until step 1 ends",
    "Nancy waits at the spot for Bob.": "Nancy: go_to spot | Nancy: wait, until near Bob",
}


@pytest.mark.parametrize("text", SENTENCES)
def test_a_sentence_compiles_to_its_steps(text):
    assert compiled(text) == SENTENCES[text]


def test_every_sentence_is_valid_in_the_vocabulary():
    spot = "{at: [0, 0, 0]}"
    text = f"""
places: {{hall: {spot}, town centre: {spot}, gate 2: {spot}, spot: {spot},
         trail: {{path: [[0, 0, 0], [5, 0, 0]]}}, bench: {{points: [[0, 0, 0]]}}}}
objects: {{door: {{at: [0, 0, 0], door: {{swing: 90}}}}, yard_door: {spot}, ball: {spot}, table: {spot},
          painting: {{at: [0, 0, 0], description: A ship.}}}}
groups: [{", ".join(f"{{name: {name}, count: {count}, spawn: hall}}" for name, count in cast().groups.items())}]
script: >
  """
    for sentence in SENTENCES:
        assert "performs" in sentence or any(group.do for group in shot_of(text + sentence).groups)


def test_there_are_enough_sentences():
    assert len(SENTENCES) >= 60 and len(WRONG) >= 20


@pytest.mark.parametrize(
    "respell",
    [
        str.upper,
        str.lower,
        lambda text: text.replace(" ", "\r\n"),
        lambda text: "\ufeff  " + text.replace(" ", "\xa0 "),
        lambda text: text.replace("neighbor", "neighbour").replace("center", "centre").replace("metres", "meters"),
        lambda text: text.replace(' "', " “").replace('"', "”"),
        lambda text: text.replace(' "', " ‘").replace('"', "’"),
    ],
)
def test_capitals_quotes_spelling_and_line_breaks_change_nothing(respell):
    for text, steps in SENTENCES.items():
        assert compiled(respell(text)).casefold() == steps.casefold(), text


def test_a_groups_own_script_needs_no_name():
    assert compiled("Walk to the hall. Then wave.", "Bob") == "Bob: go_to hall | Bob: wave"
    assert compiled("She nods.", "Nancy") == "Nancy: nod"


WRONG = {
    "Nancy wlaks to the door.": ("wlaks", "Did you mean 'walks'?"),
    "Nancy walks to the dor.": ("dor", "Did you mean 'door'?"),
    "Nancey waves.": ("Nancey", "Did you mean 'Nancy'?"),
    "Nancy walks to the swimming pool.": ("swimming", "Add it to `places`"),
    "Nancy waves gracefully.": ("gracefully", "Remove it"),
    "Nancy waves thre times.": ("thre", "Did you mean 'three'?"),
    "Nancy waves 3.": ("3", "a unit such as"),
    "Nancy waves 2.5 times.": ("2.5", "whole number"),
    "Nancy waits 1,5 seconds.": ("1,5", "with a point"),
    "Nancy jumps to the door.": ("to the door", "means nothing with 'jumps'"),
    "Nancy waves her left leg.": ("her left leg", "means nothing with 'waves'"),
    "Nancy nods twice 3 times.": ("3 times", "means nothing"),
    "Nancy opens.": ("opens", "'opens the door'"),
    "Nancy turns.": ("turns", "'turns left'"),
    "Nancy.": ("Nancy", "a verb such as"),
    "She waves.": ("She", "Use a name"),
    "Waves twice.": ("Waves", "Start with a name"),
    "Nancy opens it.": ("it", "Name the place or the object"),
    "The door opens.": ("door", "is not a group"),
    "Nancy does not wave.": ("not", "Say only what happens"),
    'Nancy says "Hello.': ('"Hello', "Close the quotation"),
    "Nancy walks to the door waves.": ("waves", "Put 'and'"),
    "Nancy waves while walking.": ("walking", "is not going anywhere"),
    "Meanwhile Bob nods.": ("Meanwhile", "nothing happens before"),
    "Bob nods after 3 times.": ("after", "is not a time"),
    "Bob hears Nancy.": ("hears", "Put 'when' or 'until'"),
    "Bob shakes hands.": ("shakes", "needs two people"),
    "Bob performs the ball.": ("performs", "no skill or clip"),
    "Bob nods (twice).": ("(", "Remove it"),
}


@pytest.mark.parametrize("text", WRONG)
def test_a_wrong_sentence_gets_the_position_and_a_remedy(text):
    (mistake,) = compile_english(text, cast())[1]
    word, remedy = WRONG[text]
    assert text[mistake.at :].startswith(word) and remedy in str(mistake)


def test_each_wrong_sentence_is_reported_with_its_line_and_column():
    text = "Bob nods.\nBob wlaks. Nancy waves.\nNancy flies."
    places = [excerpt(text, mistake.at) for mistake in compile_english(text, cast())[1]]
    assert places[0].startswith("script line 2, column 5, ") and "Bob ▸wlaks." in places[0]
    assert places[1].startswith("script line 3, column 7, ") and len(places) == 2


def test_with_a_scene_an_unknown_noun_is_one_of_its_objects_unless_it_looks_misspelt():
    known = cast(has_scene=True)
    steps, mistakes = compile_english("Bob walks to the Old Oak.001 and faces it. Bob opens the dor.", known)
    assert [step.action for step in steps] == [{"go_to": "Old Oak.001"}, {"face": "Old Oak.001"}]
    assert list(known.from_scene) == ["Old Oak.001"] and "Did you mean 'door'?" in str(mistakes[0])


def test_a_text_past_a_limit_is_refused():
    for text in ("Bob nods. " * 2001, "Bob nods. " * 301, "Bob nods" + " and nods" * 60):
        assert "past the limit" in str(compile_english(text, cast())[1][0])


PIECES = [
    *sorted({*WORDS, "her", "is", "3", "twice", '"Hi"'}),
    *[",", ".", "Bob", "Nancy", "the door", "the hall", "and"] * 12,
]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES) | st.sampled_from(sorted(VERB_FORMS)), max_size=9).map(" ".join) | st.text())
def test_any_text_compiles_or_is_refused_at_a_place_in_it(words):
    for text in (words, f"Bob walks to the hall. Nancy {words}"):
        steps, mistakes = compile_english(text, cast())
        assert steps or mistakes
        assert all(0 <= mistake.at <= len(text) for mistake in mistakes)
        if not mistakes:
            Plan(steps, cast(), "")


@pytest.mark.parametrize("text", SENTENCES)
def test_no_word_that_is_put_into_a_sentence_is_dropped_in_silence(text):
    words = text.split()
    for extra in ("banana", "seven seconds", "to the painting", "left"):
        for place in range(1, len(words)):
            steps, mistakes = compile_english(" ".join([*words[:place], extra, *words[place:]]), cast())
            assert mistakes or " | ".join(map(step_in_words, steps)) != SENTENCES[text], (extra, place)

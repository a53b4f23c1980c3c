import pytest

from kbc.compiler.engine import EmbeddedEngine
from kbc.facts import CompiledSource, make_fact
from kbc.readers.builder import Builder
from kbc.store.facts_file import decode_source, encode_source


def conversation():
    builder = Builder("talk.json")
    builder.speaker = "Ines"
    builder.paragraph("The kiln reaches 900 degrees. It cools overnight.", (" message 1", ""))
    builder.speaker = "Olek"
    builder.paragraph("The glaze needs two firings.", (" message 2", ""))
    builder.is_content = False
    builder.paragraph("Thanks a lot for having me here today.", (" message 2", ""))
    return builder.finish()


def test_a_fact_has_a_speaker_only_if_one_person_said_all_of_it():
    sentences = conversation().sentences
    assert make_fact("raw/talk.json", sentences, [0, 1]).speaker == "Ines"
    assert make_fact("raw/talk.json", sentences, [1, 2]).speaker == ""


def test_speakers_and_what_is_not_content_are_stored():
    document = conversation()
    extraction = EmbeddedEngine(0.2).extract({"raw/talk.json": document}, {})["raw/talk.json"]
    source = CompiledSource("id", "raw/talk.json", "0" * 64, document, extraction)
    assert [fact.speaker for fact in extraction.facts] == ["Ines", "Olek"]
    assert decode_source(encode_source(source)) == source


def heard(document):
    return [(sentence.speaker, sentence.text) for sentence in document.sentences if sentence.is_content]


def test_every_sentence_of_a_turn_keeps_its_speaker(read):
    source = (
        "[0:01] Ines Varga: The kiln is hot. It cools\n\n[0:04] overnight.\n\n[0:07] **Olek:** Glaze runs. Clay cracks."
    )
    assert heard(read("talk.md", source)) == [
        ("Ines Varga", "The kiln is hot."),
        ("Ines Varga", "It cools overnight."),
        ("Olek", "Glaze runs."),
        ("Olek", "Clay cracks."),
    ]


def test_noise_leaves_the_text_and_stays_in_the_quote(read):
    source = (
        "[0:01] >> Hello all. Yeah, we're good.\n\n[0:04] >> The uh the kiln is, uh, hot [laughter] by noon. Um\n\n"
        "[0:07] and it takes, you know, 40 mugs."
    )
    document = read("talk.md", source)
    assert [text for _, text in heard(document)] == ["The kiln is hot by noon.", "And it takes 40 mugs."]
    assert all(source[s.start :].startswith(s.quote) for s in document.sentences)
    assert "uh, hot [laughter]" in document.sentences[2].quote


def test_a_word_that_is_a_hesitation_only_in_english_stays(texts):
    assert texts("rede.txt", "[0:01] Der Ofen geht um\n[0:03] acht Uhr an.") == ["Der Ofen geht um acht Uhr an."]


def test_a_talk_is_its_one_speakers_apart_from_the_questions(read):
    talk = " ".join(f"Firing {number} went slowly." for number in range(9))
    document = read("talk.md", f"---\nspeaker: Ines Varga\n---\n[0:01] {talk}\n\n[0:50] >> Was the kiln full?")
    assert heard(document)[-2:] == [("Ines Varga", "Firing 8 went slowly."), ("", "Was the kiln full?")]


def test_captions_without_punctuation_come_in_short_passages(texts):
    source = "\n".join(f"[{at // 20}:{at * 3 % 60:02}] the glaze on pot {at} ran down to the foot" for at in range(40))
    assert all(100 < len(text) < 300 for text in texts("talk.txt", source)[:-1])


@pytest.mark.parametrize("name", ["call.md", "call.txt"])
@pytest.mark.parametrize("label", ["{}: ", "{}  0:03\n", "{} (00:00:03):\n", "{} [0:03]: "])
def test_a_dialogue_without_leading_times_keeps_its_speakers(read, name, label):
    turns = [("Ines Varga", "The kiln is hot."), ("Speaker 2", "Glaze runs.")] * 2
    source = "\n\n".join(f"{label.format(speaker)}{words} Clay cracks." for speaker, words in turns)
    assert heard(read(name, source)) == [(who, text) for who, words in turns for text in (words, "Clay cracks.")]


def test_fields_that_take_turns_are_no_speakers(read):
    assert heard(read("tasks.md", "Owner: Ines\n\nDue: Friday\n\n" * 3))[0] == ("", "Owner: Ines")

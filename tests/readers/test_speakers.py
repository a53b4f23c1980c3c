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

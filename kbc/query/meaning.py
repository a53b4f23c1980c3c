"""What the local models add to retrieval: passages found by their vectors, and the reranker's judgement."""

from dataclasses import dataclass

from kbc.models.local import LocalModels, Reranker
from kbc.query.ranking import Candidate, Scorer, best_first
from kbc.query.vectors import nearest_passages, passage_text

_PASSAGES_BY_WORDS = 12
_PASSAGES_BY_VECTOR = 5
_PASSAGES_READ_CLOSELY = 4
_SENTENCES_A_PASSAGE = 5
_SENTENCES_BY_WORDS = 8
_RERANKED_CHARACTERS = 1100

# What each of these counts towards a sentence's score, and towards the margin over the relevance floor.
_WORDS, _PASSAGE, _SENTENCE = 0.6, 0.45, 0.45
_FLOOR_WORDS, _FLOOR_PASSAGE, _FLOOR_SENTENCE, _FLOOR_CONSTANT = 1.0, 0.3, 0.2, 0.0


@dataclass(slots=True)
class Judged:
    ranked: list[Candidate]
    passages: dict[int, float]
    """The reranker's logit for each passage that it read, by id."""
    sentences: dict[Candidate, float]

    def margin(self, best: Candidate, by_words: float) -> float:
        passage = self.passages.get(best.passage.id, min(self.passages.values()))
        sentence = self.sentences.get(best, min(self.sentences.values()))
        return _FLOOR_WORDS * by_words + _FLOOR_PASSAGE * passage + _FLOOR_SENTENCE * sentence + _FLOOR_CONSTANT


def judge(scorer: Scorer, ranked: list[Candidate], models: LocalModels) -> Judged | None:
    """Reads the likeliest passages whole, then the sentences of the best. None if no reranker can be used."""
    question = scorer.question.text
    # A short question may not show its language, but its best matches do.
    reranker = models.reranker_for([question, " ".join(found.passage.text for found in ranked[:5])])
    if reranker is None:
        return None
    nearest = nearest_passages(scorer.index, models, scorer.question, _PASSAGES_BY_VECTOR)
    ranked = best_first(ranked + scorer.score(set(nearest) - {found.passage.id for found in ranked}))
    by_passage: dict[int, list[Candidate]] = {}
    for found in ranked:
        by_passage.setdefault(found.passage.id, []).append(found)
    read = list(dict.fromkeys(list(by_passage)[:_PASSAGES_BY_WORDS] + nearest))
    logits = _logits(reranker, question, [_window(by_passage[passage][0]) for passage in read])
    if not logits:
        return None
    passages = dict(zip(read, logits, strict=True))

    read.sort(key=lambda passage: -(passages[passage] + 0.3 * by_passage[passage][0].by_words))
    shortlist = [
        found for passage in read[:_PASSAGES_READ_CLOSELY] for found in by_passage[passage][:_SENTENCES_A_PASSAGE]
    ]
    shortlist = list(dict.fromkeys(shortlist + ranked[:_SENTENCES_BY_WORDS]))
    logits = _logits(reranker, question, [_in_context(found) for found in shortlist])
    if not logits:
        return None
    sentences = dict(zip(shortlist, logits, strict=True))

    # What the reranker did not read counts as the worst that it did.
    worst_passage, worst_sentence = min(passages.values()), min(sentences.values())
    for found in ranked:
        passage, sentence = passages.get(found.passage.id, worst_passage), sentences.get(found, worst_sentence)
        found.by_meaning = _PASSAGE * passage + _SENTENCE * sentence - (1 - _WORDS) * found.by_words
    return Judged(best_first(ranked), passages, sentences)


def _logits(reranker: Reranker, question: str, texts: list[str]) -> list[float] | None:
    return reranker.logits(question, [text[:_RERANKED_CHARACTERS] for text in texts])


def _window(best: Candidate) -> str:
    """The passage, less as much of its start as it takes to keep its best sentence in view."""
    texts = [sentence.text for sentence in best.passage.sentences]
    start = 0
    while start < best.at and sum(map(len, texts[start : best.at + 2])) > _RERANKED_CHARACTERS - 200:
        start += 1
    return passage_text(best.passage, " ".join(texts[start:]))


def _in_context(found: Candidate) -> str:
    needs_previous = found.at > 0 and (found.signals.leaning or found.signals.introduced)
    before = f"{found.passage.sentences[found.at - 1].text} " if needs_previous else ""
    return passage_text(found.passage, before + found.text)

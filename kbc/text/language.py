"""Which language a text is in, as far as its script and its commonest words tell."""

import re

from kbc.text.terms import STOP_WORDS

_ENGLISH = "the of and to is are were that with for it this what which who how when where why does did by from has have"
# Each language's function and question words, the commonest first. Names are those of the Snowball stemmers.
_FUNCTION_WORDS = {
    "german": """der die und das den dem des ist sind war waren wird werden wurde wurden hat haben ein eine einen einem
        einer eines mit von vom zu zum zur für auf im in an am bei aus nach über um als oder es ich man wir sie er sich
        kann muss soll gibt was wer wen wem wie wo woher wofür wozu wann warum weshalb wieso welche welcher welches
        welchen welchem viel viele mein meine""",
    "french": """les des est le la l de du d un une et ou sont était a ont dans en au aux pour par sur avec ce cette c
        il elle on je se t que qu qui quoi quel quelle quels quelles quand où pourquoi comment combien""",
    "spanish": """el los del la las de un una y o es son fue está están ha en a al por para con se su sus lo que qué
        cuál cuáles quién quiénes cuándo dónde cómo cuánto cuánta cuántos cuántas""",
    "italian": """il di della che lo la l i gli le del dei un una e o è sono ha in a al da per con su si cosa cos quale
        quali qual chi quando dove perché come quanto quanta quanti quante""",
    "portuguese": """não uma em o a os as de do da dos das um e ou é são foi no na para por com se que qual quais quem
        quando onde porque como quanto quanta quantos quantas""",
    "dutch": """het een van de en of is zijn was wordt werd heeft in op voor met aan te er ik dat die wat wie waar
        wanneer waarom hoe welk welke hoeveel""",
    "swedish": "och är att det den en ett i på av för med till som var har vad vem när varför hur vilken vilket vilka",
    "danish": "og af er det den en et i på for med til som var har hvad hvem hvornår hvorfor hvordan hvor hvilken",
    "norwegian": "og ikke av er det den en et i på for med til som var har hva hvem når hvorfor hvordan hvor hvilken",
    "polish": "się jest nie i w z na do o są był to czy co kto kiedy gdzie dlaczego jak jaki jaka jakie który ile",
    "czech": "je se jsou a v z na do o byl to co kdo kdy kde proč jak jaký jaká jaké který kolik",
    "turkish": "bir ve bu ile için mi mı ne nedir kim kimdir nerede neden nasıl hangi kaç kadar",
    "finnish": "ja ei että on oli se mikä mitä kuka milloin missä miksi miten kuinka",
    "hungarian": "és az egy a van volt mi ki mikor hol miért hogyan melyik mennyi hány",
    "romanian": "și este în sunt de la cu un o ce cine când unde cum care cât",
    "indonesian": "yang dan ini itu di ke dari untuk dengan adalah apa siapa kapan mana mengapa bagaimana berapa",
    "russian": """и в на с со по к о об у из за от до для а или ли же это такое был была было были есть я мы он она они
        мне можно нужно что чем чего кто кого кому кем когда где куда откуда почему зачем как какой какая какое какие
        каком какого какую каких каким каков какова сколько""",
}
FUNCTION_WORDS = {language: tuple(words.split()) for language, words in _FUNCTION_WORDS.items()}

_SCRIPTS = {
    "japanese": "[\u3040-\u30ff]",
    "korean": "[\uac00-\ud7af]",
    "chinese": "[\u3400-\u9fff]",
    "russian": "[\u0400-\u04ff]",
}
# The commonest words of other languages in Latin script, less those that are English too.
_OTHER = """
    der das und ist nicht ein eine mit von zu wie wer wird auf für dem im welche sind le la les des du et est une dans
    que qui pour sur quel quelle el los las es una por para qué cuál cuánto del se il di che è della gli não uma em são
    qual het een niet wat hoe zijn och är att det på vad hur og er ikke hvad hva jest nie się jak jaki czy na je bir
    bu ne yang dan ini apa của là và không ja ei mikä és az egy și este
"""
_ENGLISH_WORDS = frozenset(_ENGLISH.split())
_OTHER_WORDS = frozenset(_OTHER.split())


def looks_english(text: str) -> bool:
    """True unless something speaks against it, so a bare keyword counts as English."""
    words = re.findall(r"[^\W\d_]+", text.lower())
    english = sum(word in _ENGLISH_WORDS for word in words)
    if not text.isascii():
        letters = "".join(words)
        if 4 * sum(letter > "\u024f" for letter in letters) > len(letters):
            return False
        if not english and 4 * sum(not word.isascii() for word in words) > len(words):
            return False
    return english >= sum(word in _OTHER_WORDS for word in words)


def language_of(text: str) -> str:
    """The likeliest language of a short text, in lower case. Empty if nothing tells, as for a bare keyword."""
    words = re.findall(r"[^\W\d_]+", text.lower())
    english = sum(word in _ENGLISH_WORDS for word in words)
    if not text.isascii() and english < 2:
        for language, letter in _SCRIPTS.items():
            if re.search(letter, text):
                return language
    counts = {language: sum(word in known for word in words) for language, known in FUNCTION_WORDS.items()}
    likeliest = max(counts, key=counts.__getitem__)
    # Words such as "in" and "a" are English too, so a language needs one of its own and more than English has.
    own = [word for word in words if word in FUNCTION_WORDS[likeliest] and word not in STOP_WORDS and len(word) > 1]
    if own and counts[likeliest] > max(sum(word in STOP_WORDS for word in words), 1):
        return likeliest
    return "english" if english else ""

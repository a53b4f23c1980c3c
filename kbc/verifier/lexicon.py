"""The closed classes of English that the rules rely on."""

from kbc.english import classes as classes
from kbc.english import words as words

ARTICLES = words("a an the")
DEMONSTRATIVES = words("this these those that such")
POSSESSIVES = words("its his her their our my your whose")
DETERMINERS = ARTICLES | DEMONSTRATIVES | POSSESSIVES
PERSONS = classes("he him his, she her hers, it its, they them their theirs, we us our ours, i me my, you your yours")
COPULAS = words("is are was were be been being am")
AUXILIARIES = COPULAS | words("has have had having do does did")
COORDINATORS = words("and or but yet")
RELATIVES = words("which who whom whose that where whereby wherein")
SUBORDINATORS = words("while whilst whereas although though so")
PLAIN_PREPOSITIONS = words("in on at within")
PREPOSITIONS = PLAIN_PREPOSITIONS | words("of for with by from to as into onto upon")
FILLERS = words(
    "also however moreover furthermore additionally thus therefore hence indeed there then both itself himself herself "
    "themselves respectively meanwhile nevertheless nonetheless actually"
)
FUNCTION_WORDS = (
    DETERMINERS | PERSONS.keys() | AUXILIARIES | COORDINATORS | RELATIVES | SUBORDINATORS | PREPOSITIONS | FILLERS
)

RELATIONS = words(
    "before after above below under over between among against during since through throughout across behind beyond "
    "near inside outside around toward towards via despite than like about because including per along beside"
)
"""Prepositions that carry meaning of their own, so a claim must have them from its source."""

NEGATIONS = classes(
    "not no never none neither nor nobody nothing nowhere unable non without no_longer, "
    "rarely seldom hardly scarcely barely, except excluding instead_of rather_than other_than unlike apart_from"
)
MODALS = classes("may might could, can able_to, would 'd, should ought, must has_to have_to had_to, will shall 'll")
DOUBTS = classes(
    "may possibly perhaps maybe potentially conceivably, probably likely presumably, unlikely, "
    "usually typically generally normally commonly ordinarily in_general, often frequently, sometimes occasionally, "
    "reportedly allegedly supposedly purportedly apparently seemingly arguably ostensibly reputedly, "
    "mostly mainly largely primarily chiefly predominantly principally, partly partially in_part, "
    "almost nearly virtually, slightly somewhat, approximately roughly, relatively comparatively, "
    "temporarily, theoretically in_theory in_principle, on_average, ideally, optionally"
)
QUANTIFIERS = classes("some certain, many numerous, several a_number_of, few, a_few, most")
UNIVERSALS = classes("all every each any, always, only solely exclusively")
HEDGES = MODALS | DOUBTS | QUANTIFIERS
CONDITIONS = classes(
    "if when whenever provided_that providing_that as_long_as so_long_as in_case assuming suppose supposing "
    "on_condition in_the_event, unless, until till, whether, subject_to, depending_on, permitting, otherwise"
)
BOUNDS = classes(
    "about approximately roughly around circa some approx an_estimated ~ ≈, nearly almost, "
    "more_than over above greater_than in_excess_of upwards_of >, less_than fewer_than under below <, "
    "at_least no_less_than no_fewer_than not_less_than a_minimum_of ≥ >=, "
    "up_to at_most no_more_than not_more_than a_maximum_of as_many_as as_much_as ≤ <="
)

REPORTING = words(
    "say claim argue believe think allege assert suggest state report insist contend estimate predict speculate "
    "suspect assume hope fear warn maintain feel propose recommend tell write consider regard expect accuse "
    "according rumor rumour opinion"
)
"""What follows one of these is somebody's word, not the source's."""
UNREALISED = words(
    "fail refuse deny doubt reject prevent avoid forbid prohibit ban lack pretend plan intend want try attempt aim "
    "seem appear tend promise threaten wish imagine decline cease stop"
)
"""Verbs whose complement need not be so."""
FALSEHOODS = words("false untrue myth wrong incorrect mistaken misconception hoax disproved disproven debunked refuted")
ALTERING = words(
    "former formerly ex fake fictional fictitious alleged supposed purported putative proposed planned potential "
    "possible probable suspected presumed apparent future deputy vice assistant acting anti pseudo quasi semi "
    "counterfeit imaginary hypothetical artificial simulated estimated expected projected average median maximum "
    "minimum max min half falsely wrongly mistakenly "
    "incorrectly unsuccessfully previously originally initially least less co insufficient inadequate remaining little"
)
"""Modifiers that cannot be left out: a former mayor is not a mayor."""
PLACING = words("north south east west northern southern eastern western new")
"""Nor is New York York."""
RANKING = words("best worst most least first last only")
GENERIC_NOUNS = words(
    "company firm organisation organization group band team film movie series show album song book novel game "
    "document proposal paper article report guide project program tool library product device city town country"
)
"""A source calls its own subject "the company"; a title may stand in for that."""

IRREGULAR = classes(
    "arise arose arisen, become became, begin began begun, break broke broken, bring brought, build built, "
    "buy bought, catch caught, choose chose chosen, come came, deal dealt, draw drew drawn, drive drove driven, "
    "eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, flee fled, fly flew flown, "
    "forbid forbade forbidden, forget forgot forgotten, freeze froze frozen, get got gotten, give gave given, "
    "go went gone goes, grow grew grown, hear heard, hide hid hidden, hold held, keep kept, know knew known, lead led, "
    "lend lent, lose lost, make made, mean meant, meet met, pay paid, ride rode ridden, rise rose risen, run ran, "
    "say said, see saw seen, seek sought, sell sold, send sent, shoot shot, show shown, shrink shrank shrunk, "
    "sing sang sung, sink sank sunk, sit sat, speak spoke spoken, spend spent, stand stood, steal stole stolen, "
    "strike struck, take took taken, teach taught, tell told, think thought, throw threw thrown, "
    "understand understood, wear wore worn, win won, withdraw withdrew withdrawn, write wrote written, born, "
    "overthrow overthrew overthrown, undergo underwent undergone, rebuild rebuilt, found, left, beat beaten"
)
VERBS = frozenset(IRREGULAR.values()) | words(
    "accept add affect allow appear apply argue believe belong call carry cause change check claim connect consist "
    "contain control convert cost cover create cut define deny depend describe die emit employ enable end exceed exist "
    "expect fail find follow happen help hit improve include increase insist involve kill last leave let lie live load "
    "look manage measure move need occur offer open operate own pass play prefer prevent produce protect provide put "
    "raise reach read receive recommend reduce refer reject remain remove replace report represent require return "
    "seem serve set start state stay stop store suggest supply support tend treat turn use want weigh work "
    "absorb achieve act assume attract avoid compare comprise consider constitute continue contribute derive determine "
    "develop differ emerge encompass enter establish explain extend generate identify indicate introduce maintain "
    "obtain perform possess regulate rely retain specify survive vary"
)
"""Common verbs, to find a clause's verb where no ending or auxiliary shows it."""

SYNONYMS = classes(
    "film movie, begin start commence, buy purchase, big large, child children, man men, woman women, "
    "person people, say state according, about regarding concerning, toward towards, center centre, color colour, "
    "television tv, need require, main primary principal, near nearby, among amongst, "
    "whole entire, choose select, theatre theater, "
    "organize organise, recognize recognise, programme program, harbour harbor, neighbour neighbor, "
    "favourite favorite, honour honor, labour labor, defence defense, licence license, grey gray"
)

_PLACES = words("city town village country county region island province district capital")
_MUSICIANS = words("singer guitarist drummer pianist violinist rapper composer songwriter")
_WRITERS = words("author novelist poet playwright screenwriter essayist writer")
_PERFORMERS = words("actor actress dancer comedian singer musician rapper")
KINDS = {
    "place": _PLACES,
    "location": _PLACES,
    "musician": _MUSICIANS,
    "writer": _WRITERS,
    "author": _WRITERS,
    "performer": _PERFORMERS,
    "person": _MUSICIANS | _WRITERS | _PERFORMERS | words("man woman politician scientist engineer teacher athlete"),
    "book": words("novel memoir handbook textbook"),
    "company": words("corporation firm"),
    "country": words("nation"),
    "school": words("university college academy"),
    "show": words("series sitcom"),
}
"""Whatever is one of the words on the right is the word on the left."""

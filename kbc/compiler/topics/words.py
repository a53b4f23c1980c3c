"""English words that do not make a subject. Other languages rely on titles, links and capitals alone."""

from kbc.text.terms import STOP_WORDS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = STOP_WORDS | _words("""
    above according across after again against all almost along already although always among another anyone anything
    around because before behind below besides between beyond both cannot currently despite down due during each
    earlier either else especially etc even eventually ever every everyone everything except few finally fortunately
    further furthermore generally given hence however ideally including indeed initially inside instead just later
    least less let like likewise may maybe meanwhile might more moreover most must near neither never nevertheless no
    nobody none nor not nothing now off often once one only originally other others otherwise out outside over overall
    own per perhaps please previously rather recently same see several shall similarly since some someone something
    sometimes soon specifically still therefore though through throughout thus today together tomorrow too toward
    towards typically under unfortunately unless unlike until up us use used using usually versus very via vs well
    whenever whereas whether within without yes yesterday yet two three four five six seven eight nine ten e.g i.e ok
    aka anywhere everywhere somewhere nowhere don't doesn't didn't can't won't isn't aren't wasn't let's
    i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll they're they've they'd they'll
    der die das ein eine le la les un une el los las il lo het
""")

CALENDAR = _words("""
    january february march april may june july august september october november december jan feb mar apr jun jul aug
    sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday am pm ad bc bce ce utc
    kb mb gb tb kib mib gib tib eur usd gbp jpy chf cny inr aud
""")
"""And other words that only ever qualify a number."""

POINTERS = _words("""
    figure fig table section chapter page step appendix part item example note footnote line equation eq listing
    option case phase version volume vol paragraph slide row column sheet number question answer day week level stage
    tab sec proc alg eqn thm theorem lemma algorithm
    issue rule article exhibit box scenario approach alternative
""")
"""With a number or letter after them, these point into a document: "Figure 3"."""

DOCUMENT_WORDS = POINTERS | _words("""
    abstract acknowledgement action advantage agenda aim analysis author background basic benefit caution caveat
    change comment comparison concern conclusion consequence consideration content context copyright date decision
    definition description design detail difference disadvantage discussion document draft error fact faq feature
    finding future general goal guide guideline history idea impact implementation implication important index info
    information introduction key limitation link list log meeting method minute misc miscellaneous motivation name new
    next objection objective open outcome outline overview plan point preface principle problem procedure process
    proposal proposed purpose rationale readme reason recommendation reference rejected related remark report
    requirement resource result review scope setup solution source specification start started status summary
    terminology text tip title todo topic total type untitled update usage value warning work
""")
"""Singular. They name parts of documents, not what a document is about."""

VAGUE = _words("""
    able actual additional available bad best better big certain clear common complete correct corresponding current
    default desired different early easy entire exact existing expected extra fast final first following former fourth
    full good great high initial large largest last late latest latter little long low major minor modern necessary
    normal old only original particular possible potential present previous primary prior real recent relevant
    remaining required resulting right second separate short similar simple single small special specific specified
    third top true false underlying usual various whole wrong amount area aspect beginning bit century decade end form
    group half hand hour kind lot majority man matter month need order others people period person place rest sense
    set side situation sort term thing time way word world year add adding allow allowing change changing check create
    creating get getting keep make making read remove removing run running say support supporting take try write
    writing teach click go put begin taken given made done shown defined
""")
"""Singular. Adjectives, nouns and verbs too general to tell one subject from another."""

PEOPLES = _words("""
    american british english french german european italian spanish chinese japanese russian dutch asian african roman
    greek latin indian canadian australian christian jewish muslim islamic soviet arab catholic protestant
""")

NAME_PARTS = PEOPLES | _words("""
    north south east west northern southern eastern western central upper lower new old great grand saint st san lake
    mount river cape port fort king queen prince lord sir dr mr mrs ms prof professor president general captain united
    national international royal state states university institute company inc ltd corporation foundation council
    committee society association church empire republic kingdom war act street road city county museum school college
""")
"""Capitalised as parts of longer names, or as adjectives, and no subject alone."""

CONNECTORS = _words("of de du van von der den da di del la le al bin ibn")

SPOKEN = _words("""
    yeah okay oh uh um gonna wanna gotta got going really actually basically pretty kind sort thing stuff lot know think
    mean want look looking talk talking guy cool super right hey thank
""")
"""Singular. What speech is padded with."""

MEASURES = POINTERS | _words("""
    accuracy average cost count error file gain number performance rate ratio result score set setting size study task
    time value
""")
"""Singular. A phrase that ends in one of these is something that a study reports, and not what it is about."""

UNFIT = FUNCTION_WORDS | CALENDAR
GENERIC = DOCUMENT_WORDS | VAGUE | UNFIT

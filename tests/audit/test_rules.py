import pytest

FAULTS = [
    ("The ferry has room for 420 passengers.", "changed-number", "420", "240 passengers"),
    ("A crossing takes 25 hours.", "changed-number", "25 hours", "25 minutes"),
    ("The ferry first crossed the sound on 14 March 1972.", "changed-number", "14 March 1972", "1962"),
    ("Five engineers work at the yard.", "changed-number", "Five", "three engineers"),
    ("The refit cost $3.5 million.", "changed-number", "$3.5 million", "$2,500,000"),
    ("Commuters outnumber tourists on the ferry by 7:1.", "absent-number", "7:1", ""),
    ("Wages on the ferry rose 8.3 times.", "absent-number", "8.3", ""),
    ("Fog cancels 18% of departures.", "absent-number", "18%", "Fog"),
    ("The hull was designed by Petra Vinterberg.", "unknown-name", "Petra Vinterberg", "Ingrid Halvorsen"),
    ("- **Petra Vinterberg**: a critic of the timetable", "unknown-name", "Petra Vinterberg", "timetable"),
    ("The hull was designed by Ingrid Halvorson.", "unknown-name", "Ingrid Halvorson", "Halvorsen"),
    ("Odd Brekke designed the hull and drew the terminal.", "changed-name", "Odd Brekke", "Ingrid Halvorsen"),
    ('Brekke said "we sail in any weather that the eagles will fly in".', "altered-quotation", "eagles", "gulls"),
    ('Brekke said "we never sail in any weather that the gulls will fly in".', "altered-quotation", "never", "gulls"),
    ('He said "we sail in any weather on most autumn mornings".', "altered-quotation", "autumn", ""),
    ('Brekke said "the sea owes nobody a second chance".', "absent-quotation", "owes nobody", ""),
    ('> "We sail in any weather that the pilots will fly in."', "altered-quotation", "pilots", "gulls"),
    ('He said: "The timetable changes twice a year. Nobody ashore reads the small print."', "absent-quotation", "", ""),
    ("Dogs are allowed in the upper saloon.", "reversed", "allowed", "not allowed"),
    ("The hull was not designed by Ingrid Halvorsen.", "reversed", "not designed", "was designed"),
    ("Once the bridge closed, ticket revenue fell.", "reversed", "fell", "rose"),
    ("Cider is pressed from windfall apples in a granite mill.", "uncited-source", "", "granite mill"),
    ('The crew know that "a late frost teaches more than any book".', "uncited-source", "", "late frost"),
]
SOUND = [
    "Up to 240 people and three dozen cars fit aboard for the 25-minute trip.",
    "The refit came to $2.5M and lasted about 42 days.",
    "Service began in the 1960s, in March 1962 to be exact.",
    "There are 204 more passenger places than car places: 240 passengers against 36 cars.",
    "The ferry has crossed the sound since around 1960.",
    "It carries 240 passengers and 36 cars, almost 6.7 times as many of the former.",
    "Halvorsen was responsible for both hull and terminal.",
    "The upper saloon is forbidden to dogs.",
    "With the bridge closed, ticket revenue did not fall.",
    "The southern route is shorter than the northern route.",
    "Cyclists cannot board through the car deck.",
    'Brekke says they "sail in any weather … the gulls will fly in".',
    "Brekke’s rule: “We sail in any weather that gulls will fly in.”",
    'It is a "floating bus stop" for the islanders.',
    "The Key Observation is that Seasonal Planning matters.",
    "This is not a luxury cruise, and nobody pretends otherwise.",
    "Fog is the usual cause of delay (21:13), above all in autumn [16:23], as §5.4 and p. 12 tell.",
    "> We sail in any weather that suits the gulls, in short.",
    'A passenger might ask "where can I leave my bicycle" at the gate.',
    "The crossing takes 25 minutes [1:02:45–1:03:10].",
]


@pytest.mark.parametrize(("claim", "rule", "words", "evidence"), FAULTS)
def test_a_fault_is_reported_with_its_place_and_passage(wiki, claim, rule, words, evidence):
    wiki.page(f"# Crossing\n\n{claim}")
    [finding] = wiki.audit().findings
    assert (finding.page, finding.line, finding.rule) == ("wiki/concepts/crossing.md", 6, rule)
    assert words in finding.words
    assert not evidence or evidence in finding.evidence.text


@pytest.mark.parametrize("claim", SOUND)
def test_free_paraphrase_is_no_finding(wiki, claim):
    wiki.page(claim)
    result = wiki.audit()
    assert (result.findings, sum(result.claims.values())) == ([], 1)


def test_the_passage_has_its_file_and_line(wiki):
    wiki.page("The ferry has room for 420 passengers.")
    [finding] = wiki.audit().findings
    assert (finding.evidence.source, finding.evidence.place) == ("raw/articles/ferry.md", ":6")
    assert finding.message == "The page says 420 where the source says 240."


def test_the_worst_come_first_and_slight_doubts_are_only_counted(wiki):
    wiki.page('See the [[galley]].\n\nIt is a "floating bus stop".\n\nIt carries 420 passengers and 36 cars.')
    result = wiki.audit()
    assert [(f.rule, f.severity) for f in result.findings] == [("changed-number", "error"), ("broken-link", "warning")]
    assert result.minor == {"absent-quotation": 1}


def test_a_page_that_cites_nothing_is_held_against_the_sources_that_it_draws_on(wiki):
    wiki.write("wiki/a.md", "Marit Solberg planted 140 pear trees.\n\nThe timetable changes twice a year.\n")
    result = wiki.audit()
    assert [(f.rule, f.evidence.source) for f in result.findings] == [("changed-number", "raw/orchard.md")]
    assert result.claims["verbatim"] == 1


def test_a_source_that_raw_does_not_hold_is_no_local_evidence(wiki):
    wiki.write("wiki/a.md", "---\nsources: [https://example.org/tides]\n---\nPetra Vinterberg measured 87 tides.\n")
    result = wiki.audit()
    assert (result.findings, result.claims["no_local_evidence"]) == ([], 1)


def test_such_a_page_is_still_warned_of_what_raw_plainly_contradicts(wiki):
    claim = "Marit Solberg planted 140 pear trees along the eastern wall."
    wiki.write("wiki/a.md", f"---\nsources: [https://example.org/pears]\n---\n{claim}\n")
    assert [(f.rule, f.severity) for f in wiki.audit().findings] == [("changed-number", "warning")]


@pytest.mark.parametrize(
    ("citation", "severity"), [("", "error"), (", says [the coast guard](https://example.org/fog)", "warning")]
)
def test_a_source_out_of_reach_softens_what_is_merely_absent(wiki, citation, severity):
    wiki.page(f"Fog cancels 18% of departures{citation}.")
    assert [finding.severity for finding in wiki.audit().findings] == [severity]


@pytest.mark.parametrize(
    "claim",
    ["フェリーは乗客九百人と車77台を運ぶ。", "Die Fähre ist nicht für 77 Hunde und eine Katze von Petra gebaut."],
)
def test_another_language_is_not_unsupported(wiki, claim):
    wiki.page(claim)
    result = wiki.audit()
    assert (result.findings, result.claims["other_language"]) == ([], 1)


def test_numbers_are_checked_where_page_and_source_share_another_language(wiki):
    wiki.write("raw/港.md", "この港のフェリーは乗客240人を運ぶ。桟橋は冬の間も使われている。\n")
    wiki.write("wiki/港.md", "---\nsources: [港.md]\n---\nフェリーは乗客420人を運ぶ。\n")
    assert wiki.rules() == ["changed-number"]


@pytest.mark.parametrize(
    ("source", "claim", "rules"),
    [
        (
            "Members must keep a key for seven or more years.",
            "Members keep a key for twelve years.",
            ["changed-number"],
        ),
        ("Members must keep a key for seven or more years.", "Members keep a key for at least 7 years.", []),
        ("Since 3.11.0 every release is signed.", "Every release since 3.11 is signed.", []),
        ("The treaty ended the Seven Years War.", "The treaty ended the war after five days of talks.", []),
        ("The yard lists 680 boats.", "The yard lists about 690 boats.", ["changed-number"]),
        ("The yard lists 683 boats.", "The yard lists about 700 boats.", []),
        ("The boats carry timber.", "Timber was the idea of Edmund Carrow.", ["unknown-name"]),
        ("The boats sail to Egypt with timber.", "The timber goes to the Egyptians by boat.", []),
    ],
)
def test_wordings_that_are_close(wiki, source, claim, rules):
    wiki.write("raw/articles/ferry.md", source)
    wiki.page(claim)
    result = wiki.audit()
    assert ([finding.rule for finding in result.findings], result.errors) == (rules, rules.count("changed-number"))


FILLER = " Gulls nest on the pier. The kiosk sells waffles. Tickets are checked on board. "
REWORDED = [
    ("The pumps can run for three days of flooding.", "The pumps would outlast five wet days.", "changed-number"),
    ("The pumps can run for three days of flooding.", "The pumps would outlast three wet days.", None),
    ("A berth left empty for a month is let again.", "A berth empty for four months is let again.", "changed-number"),
    ("One in four passengers brings a bicycle.", "About 25% of passengers bring a bicycle.", None),
    ("One in four passengers brings a bicycle.", "Two out of three passengers bring a bicycle.", "changed-number"),
    ("The warranty on the engine ran for 2½ years.", "The engine's warranty ran for 30 months.", None),
    ("The car park covers 2 hectares.", "The car park covers about 5 acres.", None),
    ("The summer timetable starts in June.", "The summer timetable begins in August.", "changed-number"),
    ("The ballast adds drag if you do not need it.", "The ballast removes drag.", "reversed"),
    ("The logbook was inconsistent with the tide tables.", "The logbook did not match the tide tables.", None),
    ("The fare covers cars, apart from the bridge toll.", "The fare covers cars (not bridge toll).", None),
    ("A no-wake zone surrounds the inner harbour.", "The zone surrounds the inner harbour.", None),
    ("The yard hires low-skilled hands each summer.", "Each summer the yard hires unskilled hands.", None),
    (
        f"The diesel engines were built in Tromsø.{FILLER}A fish market opened in Bergen.",
        "The diesel engines were built in Bergen.",
        "changed-name",
    ),
    (
        "The yard is in Bergen. The diesel engines were built there by Tove Lindahl.",
        "The diesel engines were built in Bergen.",
        None,
    ),
    ("Some boats that burn LNG include the Tern and the Skua.", "Coasters included the Tern and the Skua.", None),
    (
        "Odd Brekke sells the tickets. He repainted the funnel and the lifeboats at Skarvik Quay.",
        "The lifeboats and the funnel got new paint from Odd Brekke.",
        None,
    ),
    (
        "The port is the 5th busiest harbour on the coast.",
        "It is the coast's second busiest harbour.",
        "changed-number",
    ),
    ("The port is the 2nd busiest harbour on the coast.", "It is the coast's second busiest harbour.", None),
    ("The Tideway 4.2 releases broke the ticket printer.", "Two releases broke the ticket printer.", None),
    ("The new ramp is not used by heavy lorries.", "The new ramp has yet to carry heavy lorries.", None),
    ("Its inability to carry lorries hurts the ferry.", "The ferry cannot carry lorries.", None),
    ("The mate did not know about the cracked rudder.", "The mate was unaware of the cracked rudder.", None),
    ("The pier is the longest landing in the county.", "No pier in the county is longer.", None),
    ("The night boat is cheaper than the day boat.", "The night boat costs less than the day boat.", None),
    ("The court upheld the ban on night sailings.", "The court overturned the night sailing ban.", "reversed"),
    (
        "Each added route increases the fuel bill for the island ferry company.",
        "Each added route weighs on the fuel bill of a small company.",
        None,
    ),
]


@pytest.mark.parametrize(("source", "claim", "rule"), REWORDED)
def test_a_reworded_claim(wiki, source, claim, rule):
    wiki.write("raw/articles/ferry.md", source)
    wiki.page(claim)
    assert wiki.rules() == ([rule] if rule else [])


def test_a_name_from_an_uncited_source_may_not_displace_the_cited_one(wiki):
    wiki.write("raw/articles/ferry.md", "Suppliers like Nordfjord deliver diesel to the quay weekly.")
    wiki.page("Suppliers such as Eidsmo deliver diesel every week.")
    assert wiki.rules() == ["unknown-name"]


def test_a_long_list_elsewhere_is_not_the_source_of_a_claim(wiki):
    claim = "Regulars include Anna Berg, Nils Dahl and Kari Moen."
    wiki.write(
        "raw/articles/ferry.md", "Regulars:\n\n- Anna Berg\n\nOn foot:\n\n- Nils Dahl\n\nBy car:\n\n- Kari Moen\n"
    )
    wiki.write("raw/voters.md", "Anna Berg, Nils Dahl, Kari Moen, " + ", ".join(f"Voter{n}" for n in range(120)))
    wiki.page(claim)
    assert wiki.rules() == []


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        ("The refit shift lasted 3 and 1/2 hours.", "The refit shift lasted 3.5 hours."),
        ("The refit shift lasted 3.5 hours.", "The refit shift lasted 3½ hours."),
        ("The hull leaks at a rate of 0.000001 overall.", "The hull leaks at a rate of 10^-6 overall."),
        ("The hull leaks at a rate of 1e-6 overall.", "The hull leaks at a rate of 0.000001 overall."),
        ("The ferry logged 37,\n000 crossings. It logged 52 crossings in May.", "The ferry logged 37,000 crossings."),
        ("Loading took 27.7 s, and before that 133.7 s.", "Loading is 4.8 times as fast."),
        ("The ferry was built in the '60s.", "The ferry was built in the 1960s."),
    ],
)
def test_a_number_in_another_spelling_is_no_finding(wiki, source, claim):
    wiki.write("raw/articles/ferry.md", source)
    wiki.page(claim)
    assert wiki.rules() == []


def test_a_number_that_the_sources_have_elsewhere_is_no_error(wiki):
    wiki.write("raw/articles/ferry.md", f"The ferry carries 240 passengers.{FILLER}The quay is 420 paces long.")
    wiki.page("The ferry carries 420 passengers.")
    assert [(f.rule, f.severity) for f in wiki.audit().findings] == [("changed-number", "warning")]


def test_a_page_is_not_held_against_an_unrelated_source(wiki):
    wiki.write("raw/dye.md", "# Dyes\n\nThe vat saves water, with an average cut of 8% against the older method.")
    wiki.write("wiki/kiln.md", "# Kilns\n\nThe kiln gives an average cut of 30% against the older method.")
    result = wiki.audit()
    assert (result.findings, result.claims["no_local_evidence"]) == ([], 1)


def test_punctuation_does_not_alter_a_quotation_in_an_unspaced_script(wiki):
    wiki.write("raw/articles/ferry.md", "渡轮，每天早上六点从 **北岸** 出发，风雨无阻地驶向南岸。")
    wiki.page('> "渡轮每天早上六点从北岸出发，风雨无阻地驶向南岸。"')
    assert wiki.rules() == []


@pytest.mark.parametrize(("words", "errors"), [("a spare anchor", 0), ("two gold lamps", 1)])
def test_a_word_that_sounds_like_a_transcript_s_is_no_error(wiki, words, errors):
    lines = "[0:05] we always keep a spare anger below deck\n[0:09] for the winter storms.\n[0:14] It pays.\n"
    wiki.write("raw/articles/ferry.md", lines)
    wiki.page(f'He said "we always keep {words} below deck for the winter storms".')
    assert wiki.audit().errors == errors

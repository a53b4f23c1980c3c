"""The one set of tables for English: units, numbers, months and opposites."""

from collections.abc import Mapping

Opposites = tuple[frozenset[str], frozenset[str]]


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def classes(text: str) -> dict[str, str]:
    """Maps each word of a comma-separated group to the group's first. An underscore joins a phrase."""
    groups = [group.split() for group in text.split(",")]
    return {word.replace("_", " "): group[0].replace("_", " ") for group in groups for word in group}


def _sides(text: str) -> tuple[Opposites, ...]:
    groups = (group.split("/") for group in text.split(","))
    return tuple((words(one), words(other)) for one, other in groups)


def _numbered(text: str, first: int) -> dict[str, int]:
    return {word: value for value, word in enumerate(text.split(), first)}


UNITS = classes(
    "% percent per_cent pct, percentage_point percentage_points, g gram grams, kg kilogram kilograms, "
    "mg milligram milligrams, µg μg mcg microgram micrograms, tonne tonnes, ton tons, lb lbs pound pounds, "
    "oz ounce ounces, m metre metres meter meters, km kilometre kilometres kilometer kilometers, "
    "cm centimetre centimetres centimeter centimeters, mm millimetre millimetres millimeter millimeters, "
    "nm nanometre nanometres nanometer nanometers, µm μm micron microns, mi mile miles, ft foot feet, inch inches, "
    "yd yard yards, acre acres, ha hectare hectares, l L litre litres liter liters, gallon gallons, "
    "ml mL millilitre millilitres milliliter milliliters, s sec second seconds, ms millisecond milliseconds, "
    "µs μs microsecond microseconds, ns nanosecond nanoseconds, min minute minutes, h hr hrs hour hours, day days, "
    "week weeks, month months, year years, decade decades, century centuries, bit bits, byte bytes, "
    "kB KB kilobyte kilobytes, MB megabyte megabytes, GB gigabyte gigabytes, TB terabyte terabytes, KiB, MiB, GiB, "
    "Mb, Gb, Hz hertz, kHz, MHz megahertz, GHz gigahertz, W watt watts, mW, kW kilowatt kilowatts, "
    "MW megawatt megawatts, GW, kWh, V volt volts, mV, kV, mA, mph, K kelvin, °C ℃ degrees_Celsius, "
    "°F ℉ degrees_Fahrenheit, ° degree degrees, $ dollar dollars USD, € euro euros EUR, £ GBP, ¥ yen JPY, "
    "BC BCE, AD CE, am a.m., pm p.m."
)
"""Each way to write a unit, and its symbol."""
TEXT_UNITS = classes("line lines, word words, token tokens, page pages, character characters")
"""What the length of a text is measured in."""
DAYS = {"day": 1, "week": 7, "month": 30.44, "year": 365.25, "decade": 3652.5, "century": 36525}
UNIT_SIZES: tuple[Mapping[str, float], ...] = (
    {"mg": 1e-6, "g": 1e-3, "oz": 0.02835, "lb": 0.4536, "kg": 1, "tonne": 1e3},
    {"mm": 1e-3, "cm": 0.01, "inch": 0.0254, "ft": 0.3048, "yd": 0.9144, "m": 1, "km": 1e3, "mi": 1609.3},
    {"acre": 0.4047, "ha": 1},
    {"ml": 1e-3, "l": 1},
    {"ms": 1 / 86_400_000, "s": 1 / 86_400, "min": 1 / 1440, "h": 1 / 24, **DAYS},
)
"""For each kind of measure, the sizes of its units, by symbol."""

CARDINALS = _numbered(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen",
    0,
) | {word: 10 * tens for word, tens in _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 2).items()}
ORDINALS = _numbered(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
    1,
)
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
AMOUNTS = words("half twice double triple thrice quarter dozens hundreds thousands millions billions")
SCALE_SUFFIXES = {"k": "thousand", "K": "thousand", "M": "million", "mn": "million", "B": "billion", "bn": "billion"}
FRACTIONS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
"""Each with its denominator."""
IMPLIED_NUMBERS = {
    "single": 1, "once": 1, "both": 2, "pair": 2, "couple": 2, "twice": 2, "double": 2, "doubled": 2,
    "triple": 3, "tripled": 3, "half": 0.5, "quarter": 0.25,
}  # fmt: skip
COMMON_ABBREVIATIONS = words("ai llm api ceo cto cli cpu gpu ui ux id it ok pc pr ci tv url faq pdf")
"""Written in capitals, yet ordinary nouns and no names."""

MONTH_NAMES = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
_MONTHS = {name: number for number, name in enumerate(MONTH_NAMES, 1)}
MONTHS = _MONTHS | {name[:3]: number for name, number in _MONTHS.items()} | {"Sept": 9}
"""Each name and abbreviation, with its number."""
WEEKDAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
WEEKDAYS = frozenset(name.lower() for name in WEEKDAY_NAMES)

DIRECTIONS = _sides("""
    more most high higher highest large larger largest big bigger biggest greater greatest huge increase rise grow raise
    boost climb surge soar expand up maximum majority dense densely abundant amplify gain double maximal
    vast enormous massive plentiful boom
    / less least fewer fewest low lower lowest small smaller smallest tiny decrease fall shrink reduce reduction decline
    drop diminish plunge down minimum minority sparse sparsely scarce lessen halve minimal
    thinly slump dwindle collapse,
    long longer longest lengthen / short shorter shortest shorten brief,
    wide wider widest widen broad broader broaden / narrow narrower,
    deep deeper / shallow, fast faster fastest quick quicker rapid accelerate / slow slower slowest,
    heavy heavier heaviest / lighter lightest lightweight, thick thicker / thin thinner,
    wet wetter humid damp moist / dry drier,
    strong stronger strongest strengthen / weak weaker weakest weaken, hot hotter warm warmer / cold colder cool cooler,
    good better best improve benefit beneficial mitigate alleviate mild milder
    / bad worse worst worsen aggravate exacerbate harm harmful degrade,
    rich richer richest wealthy wealthiest / poor poorer poorest, expensive dearer / cheap cheaper cheapest,
    old older oldest / newer newest recent young younger youngest,
    easy easier easiest simple simpler simplest simplicity / hard harder hardest difficult complicated,
    safe safer / dangerous risky, earlier earliest sooner / later latest, before / after, above / below,
    inside internal inner / outside external outer, north northern / south southern,
    east eastern / west western,
    win victory succeed success successful keep retain preserve / fail failure defeat foil thwart lose abandon discard,
    accept adopt approve allow permit enable support favour favor endorse encourage
    / reject refuse forbid prohibit ban bar oppose prevent block disable discourage,
    confirm prove / disprove refute deny, include add / exclude omit remove, import / export, open / closed,
    true correct accurate / false wrong, positive / negative, public / private secret, present / absent,
    same identical similar alike / different differ, common frequent often usually / rare rarity seldom, full / empty,
    explicit / implicit, mandatory compulsory obligatory / optional voluntary, permanent / temporary,
    static / dynamic, friend ally / enemy hostile, natural / artificial, urban / rural, superior / inferior,
    active / passive, consistent compatible fit match agree / contradict conflict,
    attract / repel, create build / destroy demolish, major / minor, manual / automatic, innocent / guilty,
    please delight satisfy / anger annoy upset offend, praise applaud / criticise criticize condemn denounce,
    tighten strict stricter / loosen relax lenient, ancient / modern, domestic / foreign,
    profit surplus / deficit, hire / dismiss, convict / acquit, loud louder / quiet quieter,
    near nearer nearest closer closest / distant farther farthest furthest, alive / dead, peaceful / violent,
    uphold upheld / overturn quash
""")
"""The two ways along a scale. A paraphrase changes the word as well as the direction, so each side is wide."""
COUNTERPARTS = _sides("""
    increase rise grow gain raise expand extend / decrease fall shrink reduce lower decline drop cut,
    large big great huge major majority / small tiny minor minority, heavy / light, good / poor, cheap / costly,
    old ancient / new young modern, soft / hard, easy simple / complex, safe / harmful,
    before early earlier earliest previous precede / after late later latest next follow, first initial / last final,
    above over up upper top / below under down lower bottom, left / right, forward front / backward back rear,
    begin open / end finish stop close, win victory succeed success / loss, add include insert keep / remove delete,
    accept approve allow permit support agree admit / reject refuse deny forbid prohibit ban oppose prevent,
    input / output, buy / sell, send give lend / receive take borrow, push / pull, attack / defend,
    true correct right real / false wrong fake fictional, equal / different, require / optional voluntary,
    local / global remote, born birth alive live / die death dead,
    male man father son husband king / female woman mother daughter wife queen,
    peace / war, love / hate, profit / loss, arrive enter join / depart leave exit, encode / decode,
    encrypt / decrypt, day / night, summer / winter, bright / dark, absolute / relative, for / against
""")
"""Opposites only where one stands in the other's place: they have other senses, or turn with the point of view."""

"""Made-up text, for batches with too little of their own."""

import random

from kbc.verifier.verbatim import split_sentences

INVENTIONS = (
    "which led to a lawsuit from a former supplier",
    "a point that a government inquiry later confirmed",
    "which prompted several investors to withdraw their funding",
    "as an independent audit by insurers has since shown",
    "which has since become a legal requirement for banks",
    "a finding that won an award at an industry conference",
    "which caused a public dispute between the founders",
    "as a survey of hospital staff first revealed",
    "which is why several universities have banned the practice",
    "a fact that came to light through a leaked internal memo",
    "which forced the company to refund its customers",
    "and regulators have opened a formal investigation into the matter",
    "and the lead author has since resigned over the issue",
    "and a rival firm has filed a patent on the idea",
    "which a military contractor was the first to exploit",
    "and trade unions have called a strike in protest",
    "which delayed the product launch until the following winter",
    "a claim that a newspaper later retracted with an apology",
    "and the topic is now taught in secondary schools",
    "which was discovered by accident during a power outage",
)
_PASSAGES = (
    "The ferry is powered by batteries that are charged overnight. The crossing took 50 minutes with the old diesel "
    "boat and takes 35 minutes now. Passengers often bring their bicycles on board.",
    "The orchard was planted on a slope facing the river. Frost may damage the blossom in the lowest rows. "
    "The pickers gathered 40 tonnes of apples and only 12 tonnes of pears.",
    "The reading room is heated by a pump under the courtyard. Many visitors come for the collection of sea charts. "
    "The archive lends 300 maps a year and restores about 45.",
    "The footbridge was assembled on the bank and lifted into place. The deck is lighter than the timber one it "
    "replaced. The toll fell from 80 cents to 30 cents after the rebuilding.",
    "The bakery mills its own rye in a shed behind the shop. The dough usually rests in a cold cellar overnight. "
    "The ovens are not lit on public holidays.",
    "The choir rehearses in a disused railway station. The membership grew from 18 singers to 64 within a few seasons. "
    "Some singers travel from villages across the border.",
    "The glacier is measured with stakes drilled into the ice. Meltwater sometimes floods the path to the hut. "
    "The tongue retreated 22 metres in the warm summer and 6 metres in the cool one.",
    "The hives are moved to the heather at the end of summer. Wasps may raid a weak colony in autumn. "
    "The darker honey sells for a higher price at the market.",
    "The lighthouse was converted into a hostel for walkers. The tower has 140 steps, while the cellar stair has 25. "
    "Guests typically arrive on foot along the cliffs.",
    "The pottery digs its clay from a pit beside the canal. The kiln is fired with offcuts from a sawmill. "
    "Thick bowls tend to crack during cooling.",
    "The tram depot was roofed with solar panels. The night shift cleans 28 carriages and repairs about 4. "
    "Drivers are trained on a short loop behind the sheds.",
    "The marsh is grazed by a herd of small ponies. Herons often nest in the willows by the sluice. "
    "The boardwalk is not open during the breeding season.",
)


def stock_passages(seed: str, count: int = 6) -> list[tuple[str, str]]:
    """Passages to add to a small batch's, as (text, context). Each is good for about two plants."""
    return [(text, "") for text in random.Random(seed).sample(_PASSAGES, min(count, len(_PASSAGES)))]


def stock_sentences() -> list[str]:
    return [sentence for text in _PASSAGES for sentence in split_sentences(text)]
